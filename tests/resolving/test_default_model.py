"""With no model named, each thread gets the hybrid of its language."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import spacy
import torch

import evocoref
from evocoref.resolving.plain_data import decode, encode
from evocoref.storage.folders import cache_dir
from evocoref_neural.encoder import reader
from evocoref_neural.encoder.files import FILES, encoder_folder
from evocoref_neural.encoder.onnx_runner import OnnxRunner
from evocoref_neural.naming.design import shipped_design

TEXTS = {"en": "Nadia came. She was tired.", "es": "Nadia llegó. Estaba cansada."}
MARKED = {"en": "[Nadia]{1} locked [her]{1} bike.", "es": "[Nadia]{1} llegó. []{1}Estaba cansada."}
RESOLVED = "Nadia came. Nadia was tired.\n"
HYBRIDS, PLAIN = {"en-hybrid", "es-hybrid"}, {"en", "es"}
ENGLISH = shipped_design("en", large=False)


def posts(texts):
    return [{"id": lang, "lang": lang, "text": text} for lang, text in texts.items()]


@pytest.fixture
def export(tmp_path):
    (path := tmp_path / "posts.json").write_text(json.dumps(posts(TEXTS)))
    return path


@pytest.fixture
def used(monkeypatch):
    """The names of the models that have given a result in this process."""
    names, stream = set(), evocoref.Resolver.in_batches

    def noting(*arguments, **options):
        for batch in stream(*arguments, **options):
            names.update(resolution.model for resolution in batch)
            yield batch

    monkeypatch.setattr(evocoref.Resolver, "in_batches", noting)
    return names


@pytest.mark.parametrize("command", ["resolve", "search Nadia", "entities", "explain", "evaluate"])
def test_each_command_uses_the_hybrid_of_each_thread(cli, export, used, command):
    export.write_text(json.dumps(posts(MARKED if command == "evaluate" else TEXTS)))
    assert cli(*command.split(), export).code == 0
    assert used == HYBRIDS


def test_so_does_review(cli, export, used, own_cache, monkeypatch):
    def until_both_are_resolved(*_):
        deadline = time.monotonic() + 300
        while len(used) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)

    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", until_both_are_resolved)
    assert cli("review", export).code == 0
    assert used == HYBRIDS


def test_so_does_python_also_when_it_detects_the_language():
    english, spanish = evocoref.load().pipe(TEXTS.values())
    assert (english.model, spanish.model) == ("en-hybrid", "es-hybrid")
    assert [chain.label for chain in english.chains + spanish.chains] == ["Nadia", "Nadia"]


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize(("model", "suffix"), [(None, "-hybrid"), ("hybrid", "-hybrid"), ("plain", "")])
def test_the_spacy_component_takes_the_model_of_its_pipeline_s_language(used, lang, model, suffix):
    nlp = spacy.blank(lang)
    nlp.add_pipe("evocoref", config={"model": model} if model else {})
    assert nlp(TEXTS[lang]).spans["coref_clusters_1"].attrs["label"] == "Nadia"
    assert used == {lang + suffix}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--model plain", PLAIN),
        ("--model en", PLAIN),
        ("--model es", PLAIN),
        ("--lang en", HYBRIDS),
        ("--model en-hybrid", HYBRIDS),
        ("--model mine", {"mine", "es-hybrid"}),
    ],
)
def test_the_other_language_gets_the_same_kind_or_else_the_default(cli, export, used, flags, expected):
    shutil.copytree(evocoref.registry.language("en").models["en"].parent, "mine")
    assert cli("resolve", export, *flags.split()).code == 0
    assert used == expected


@pytest.mark.parametrize(
    ("lang", "resolved"), [("en", RESOLVED), ("es", "Nadia llegó. Nadia estaba cansada.\n")]
)
def test_the_shipped_large_models_resolve_and_stay_small(cli, used, lang, resolved):
    assert cli("resolve", "--model", "large", "--lang", lang, "--text", TEXTS[lang]).out == resolved
    assert used == {f"{lang}-large"}
    folder = evocoref.registry.language(lang).models[f"{lang}-large"].parent
    assert sum(file.stat().st_size for file in folder.iterdir()) < 25 * 10**6
    reader.shared.cache_clear()  # so that later tests do not hold its weights


def test_large_gives_each_language_its_large_model_and_never_another(cli, export, tmp_path, monkeypatch):
    plain = {lang: evocoref.registry.language(lang).models[lang] for lang in TEXTS}
    shutil.copytree(plain["en"].parent, tmp_path / "en-large")
    shipped = {
        "en": {"en": plain["en"], "en-large": tmp_path / "en-large/model.json"},
        "es": {"es": plain["es"]},
    }
    monkeypatch.setattr(evocoref.Language, "models", property(lambda language: shipped[language.code]))
    assert evocoref.load("large")(posts(TEXTS)[:1]).model == "en-large"
    with pytest.raises(evocoref.EvocorefError, match="no large model for the language es"):
        evocoref.load("large", lang="es")
    for model in ("large", "en-large"):
        done = cli("resolve", export, "--model", model)
        assert (done.code, done.out) == (2, RESOLVED)
        assert "no large model for the language es" in done.err


def test_a_hybrid_s_resolution_survives_as_json():
    result = evocoref.load()(posts(TEXTS)[:1])
    copy = decode(json.loads(json.dumps(encode(result))))
    assert copy == result and copy.explain() == result.explain() != []
    assert copy.naming == result.naming and copy.naming.direct_names


def test_a_gpu_without_transformers_leaves_the_encoder_on_onnx_runtime(monkeypatch):
    batches, run = [], OnnxRunner.__call__
    monkeypatch.setattr(OnnxRunner, "__call__", lambda self, batch: batches.append(batch) or run(self, batch))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setitem(sys.modules, "transformers", None)
    reader.shared.cache_clear()  # so that the runner is chosen now
    assert evocoref.load(lang="en")(TEXTS["en"]).resolved == RESOLVED.strip()
    assert batches


class Hub(BaseHTTPRequestHandler):
    """Serves the English encoder as Hugging Face does. As a proxy, it notes a request and refuses it."""

    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        folder, _, name = self.path.rpartition("/")
        if folder != f"/{ENGLISH.encoder}/resolve/{ENGLISH.revision}" or name not in FILES:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("X-Repo-Commit", ENGLISH.revision)
        self.send_header("ETag", f'"{hashlib.sha1(name.encode()).hexdigest()}"')
        self.send_header("Content-Length", str((self.server.folder / name).stat().st_size))
        self.end_headers()
        if self.command == "GET":
            with (self.server.folder / name).open("rb") as file:
                shutil.copyfileobj(file, self.wfile)

    do_GET = do_POST = do_CONNECT = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.folder = encoder_folder(ENGLISH.encoder, ENGLISH.revision)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # not pytest's, which would keep the encoder's 0.5 GB
        yield Path(folder)


@pytest.fixture
def as_new_user(hub, home, tmp_path):
    """Runs a command as in the base install, with empty caches and `hub` as the only way out."""
    # Little is inherited, since importing our own package has switched telemetry off in this process.
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    network = {"HF_ENDPOINT": hub.url, "http_proxy": hub.url, "https_proxy": hub.url, "no_proxy": "127.0.0.1"}
    folders = {"HOME": home, "TMPDIR": home, "HF_HOME": home / "hub", "EVOCOREF_CACHE": home / "cache"}
    (home / "cache").mkdir()

    def run(*arguments, setup="", parsers=True, **variables):
        if parsers and not (home / "cache" / "spacy").exists():
            (home / "cache" / "spacy").symlink_to(cache_dir() / "spacy")
        script = f"import sys; sys.modules['torch'] = None\n{setup}\nfrom evocoref.cli import main; main()"
        return subprocess.run(
            [sys.executable, "-c", script, *arguments],
            env=inherited | network | folders | {"OMP_NUM_THREADS": "1"} | variables,
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )

    return run


LIST_MODULES = "import atexit; atexit.register(lambda: print(*sys.modules, file=open('modules', 'w')))"


def test_a_first_run_says_what_it_fetches_sends_no_telemetry_and_loads_no_graph_network(
    as_new_user, hub, home, tmp_path
):
    done = as_new_user("resolve", "--text", TEXTS["en"], setup=LIST_MODULES)
    assert (done.returncode, done.stdout) == (0, RESOLVED), done.stderr
    size = sum((hub.folder / name).stat().st_size for name in FILES) / 1e6
    assert f"Fetching the encoder {ENGLISH.encoder} from Hugging Face, once: {size:,.0f} MB" in done.stderr

    modules = (tmp_path / "modules").read_text().split()
    assert "onnxruntime" in modules
    # With telemetry, ONNX Runtime writes `.ses` in TMPDIR, and `deviceid` and `onnxruntime.db` under HOME.
    assert not [path for path in home.rglob("*") if path.name in (".ses", "deviceid", "onnxruntime.db")]
    assert {path.rpartition("/")[2] for path, _ in hub.requests} == set(FILES)
    assert not [agent for _, agent in hub.requests if "torch" in agent]
    assert not [name for name in modules if name.startswith("evocoref_amr")]


@pytest.mark.parametrize("command", ["resolve --to html -o out.html", "search Nadia"])
def test_a_default_run_on_files_imports_nothing_of_the_amr_package(as_new_user, hub, home, tmp_path, command):
    encoders = home / ".local" / "share" / "evocoref" / "encoders"
    encoders.mkdir(parents=True)
    (encoders / ENGLISH.encoder.rpartition("/")[2]).symlink_to(hub.folder)
    (tmp_path / "post.txt").write_text(f"#bikes\n(and/or so) {TEXTS['en']}")
    (tmp_path / "posts.jsonl").write_text(json.dumps({"id": "1", "text": TEXTS["en"]}))
    done = as_new_user(*command.split(), "post.txt", "posts.jsonl", setup=LIST_MODULES)
    assert done.returncode == 0, done.stderr
    modules = (tmp_path / "modules").read_text().split()
    assert "evocoref_neural.hybrid" in modules
    assert not [name for name in modules if name.startswith("evocoref_amr")]
    assert not hub.requests


@pytest.mark.parametrize(
    "command", ["resolve --to html", "resolve --to csv -o out.csv", "search Nadia --to csv -o out.csv"]
)
def test_offline_a_command_stops_names_the_plain_model_and_writes_nothing(as_new_user, hub, export, command):
    done = as_new_user(*command.split(), export, parsers=False, HF_HUB_OFFLINE="1")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--model plain" in done.stderr
    assert list(export.parent.iterdir()) == [export]
    assert not hub.requests


def test_the_plain_model_needs_no_encoder(as_new_user, hub):
    assert as_new_user("resolve", "--text", TEXTS["en"], "--model", "plain").stdout == RESOLVED
    assert not hub.requests


def test_evolving_on_the_bundled_threads_needs_no_download(as_new_user, hub):
    done = as_new_user("evolve", "--pc", "0.7", "--pm", "0.01", "--generations", "2", parsers=False)
    assert "Evolved weights" in done.stdout, done.stderr
    assert not hub.requests
