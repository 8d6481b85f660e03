import hashlib
import io
import json
import os
import ssl
import subprocess
import sys
import tarfile
import threading
import traceback
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

import pytest
import typer
from typer.testing import CliRunner

from evocoref import registry
from evocoref.cli.models import models
from evocoref.errors import EvocorefError
from evocoref.frontends import SpacyModel
from evocoref.frontends.downloads import cached_folder, download_model, find_model
from evocoref.frontends.vocabulary import load_pipeline
from evocoref.storage import downloads
from evocoref.storage.downloads import downloading
from evocoref.training.datasets.download import TREEBANKS, download


def tar_zst(files):
    """A tar file in a Zstandard frame of one uncompressed block."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(content), 1_700_000_000
            tar.addfile(info, io.BytesIO(content))
    data = buffer.getvalue()
    return b"\x28\xb5\x2f\xfd\x00\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def conda_package():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        archive.writestr("info-x.tar.zst", tar_zst({"info/index.json": b"{}"}))
        archive.writestr("pkg-x.tar.zst", tar_zst({"site-packages/xx_tiny/xx_tiny-1.0/config.cfg": b"[nlp]"}))
    return buffer.getvalue()


PACKAGE = conda_package()
MODEL = SpacyModel("xx_tiny", "1.0", hashlib.sha256(PACKAGE).hexdigest())


class Channels(BaseHTTPRequestHandler):
    def do_GET(self):
        channel, _, file = self.path[1:].partition("/")
        if channel == "empty" or file != "noarch/spacy-model-xx_tiny-1.0-pyhd8ed1ab_0.conda":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(PACKAGE)))
        self.end_headers()
        if channel == "stalled":
            self.rfile.read()  # until the client hangs up
            return
        self.wfile.write({"good": PACKAGE, "cut": PACKAGE[:5000], "altered": PACKAGE[:-1] + b"!"}[channel])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOCOREF_CACHE", str(tmp_path))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")
    return tmp_path / "spacy"


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Channels) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


@pytest.fixture
def run(monkeypatch):
    """The command, with one language whose parser is the tiny package."""
    english = registry.language("en")
    language = replace(english, parsing=replace(english.parsing, spacy=MODEL))
    monkeypatch.setattr(registry, "languages", lambda: {"en": language})
    app = typer.Typer()
    app.command()(models)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_the_command_lists_fetches_and_fetches_once(run, server, cache):
    def parser_state():
        return [entry["state"] for entry in json.loads(run("--json")) if entry["kind"] == "parser"]

    assert parser_state() == ["missing"]
    assert "evocoref models download en" in run()
    assert (
        run("download", "--model", "plain", "--channel", f"{server.url}/good")
        .splitlines()[-1]
        .startswith("Saved")
    )
    assert parser_state() == ["downloaded"]
    assert [path.name for path in cache.iterdir()] == ["xx_tiny-1.0"]
    assert run("download", "--model", "plain", "--channel", f"{server.url}/empty").startswith("Already there")


def test_the_command_lists_shipped_models(run):
    shipped = {entry["name"] for entry in json.loads(run("list", "--json")) if entry["state"] == "shipped"}
    assert shipped == set(registry.language("en").models)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["fetch"], "expected"), (["download", "tlh"], "no plugin")]
)
def test_bad_usage_is_explained(run, arguments, cause):
    with pytest.raises(EvocorefError, match=cause):
        run(*arguments)


@pytest.mark.parametrize(("channel", "cause"), [("empty", "404"), ("altered", "SHA-256"), ("cut", "xx_tiny")])
def test_a_failed_download_leaves_nothing(server, cache, channel, cause):
    with pytest.raises(EvocorefError, match=cause):
        download_model(MODEL, f"{server.url}/{channel}")
    assert list(cache.iterdir()) == []


def test_a_stalled_download_is_given_up(server, cache, monkeypatch):
    monkeypatch.setattr(downloads, "STALL_SECONDS", 0.2)
    with pytest.raises(EvocorefError, match="timed out"):
        download_model(MODEL, f"{server.url}/stalled")
    assert list(cache.iterdir()) == []


def test_a_download_shows_its_progress_and_nothing_else(server, capfd):
    download_model(MODEL, f"{server.url}/good")
    out, err = capfd.readouterr()
    [line] = err.splitlines()
    assert "{0:.1f}/{0:.1f} kB".format(len(PACKAGE) / 1000) in line
    assert not out


def test_offline_the_error_says_what_to_do(server, cache):
    server.shutdown()
    server.socket.shutdown(2)  # still our port, but it refuses connections
    with pytest.raises(
        EvocorefError, match=r"(?s)Connection refused.*evocoref models download.*To work offline"
    ):
        download_model(MODEL, f"{server.url}/good")
    assert list(cache.iterdir()) == []


@pytest.mark.parametrize(
    "address",
    [
        "http://kim:s3cret@{}/empty",
        "http://kim:s3cret@s3cret@{}/empty",
        "http://s3cret@{}/empty",
        "http://{}/t/s3cret/empty",
        "http://{}/empty?token=s3cret",
        "http://kim:s3cret@{}x/empty",
    ],
)
@pytest.mark.parametrize("listening", [True, False])
def test_no_error_shows_a_password_or_token(server, address, listening):
    if not listening:
        server.shutdown()
        server.socket.shutdown(2)
    mirror = address.format(server.url.removeprefix("http://"))
    for fetch in (lambda: download_model(MODEL, mirror), lambda: download(TREEBANKS["gum"], None, mirror)):
        with pytest.raises(EvocorefError, match="Cannot fetch") as raised:
            fetch()
        assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("listening", [True, False])
def test_the_encoders_download_shows_no_password_either(server, tmp_path, listening):
    if not listening:
        server.shutdown()
        server.socket.shutdown(2)
    mirror = {"HF_ENDPOINT": server.url.replace("//", "//kim:s3cret@"), "HF_HOME": str(tmp_path)}
    script = "from evocoref_neural.encoder.files import encoder_folder; encoder_folder('some/encoder', None)"
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | mirror, capture_output=True, text=True
    )
    assert "Cannot fetch the encoder some/encoder" in done.stderr
    assert "s3cret" not in done.stdout + done.stderr


def test_the_users_certificate_bundle_is_trusted(server, tmp_path, monkeypatch):
    key, bundle = tmp_path / "key.pem", tmp_path / "bundle.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", bundle], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(bundle, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    channel = f"{server.url}/good".replace("http:", "https:")
    with pytest.raises(EvocorefError, match="CERTIFICATE_VERIFY_FAILED"):
        download_model(MODEL, channel)

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(bundle))
    environment = dict(os.environ)
    assert download_model(MODEL, channel).is_dir()
    with pytest.raises(EvocorefError, match="404"):
        download(TREEBANKS["gum"], None, channel)
    # Another library than requests, as Hugging Face's client is.
    with pytest.raises(EvocorefError, match="404"), downloading("it", ""):
        urlopen(channel, context=ssl.create_default_context())
    assert os.environ == environment


def test_a_cache_that_cannot_be_written_is_named(server, cache):
    cache.write_text("a file in the way")
    with pytest.raises(EvocorefError, match="EVOCOREF_CACHE"):
        download_model(MODEL, f"{server.url}/good")


def test_an_incomplete_folder_is_replaced(server):
    (cached_folder(MODEL) / "vocab").mkdir(parents=True)
    assert find_model(MODEL) is None
    assert [path.name for path in download_model(MODEL, f"{server.url}/good").iterdir()] == ["config.cfg"]


def test_a_damaged_model_names_its_folder():
    cached_folder(MODEL).mkdir(parents=True)
    (cached_folder(MODEL) / "config.cfg").write_text("")
    with pytest.raises(EvocorefError, match=r"xx_tiny-1\.0 cannot be loaded"):
        load_pipeline(MODEL)


def test_an_installed_model_comes_first(tmp_path, monkeypatch):
    for folder in (cached_folder(MODEL), installed := tmp_path / "site/xx_tiny/xx_tiny-0.9"):
        folder.mkdir(parents=True)
        (folder / "config.cfg").touch()
    (installed.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert find_model(MODEL) == installed


@pytest.mark.parametrize("inside", ["", "noarch"])
@pytest.mark.parametrize("written", [str, Path.as_uri])
def test_a_local_folder_is_a_channel(tmp_path, inside, written):
    (folder := tmp_path / "my channel" / inside).mkdir(parents=True)
    channel = written(tmp_path / "my channel")
    with pytest.raises(EvocorefError, match=r"holds no spacy-model-xx_tiny"):
        download_model(MODEL, channel)
    (package := folder / "spacy-model-xx_tiny-1.0-pyhd8ed1ab_0.conda").write_bytes(PACKAGE)
    assert (download_model(MODEL, channel) / "config.cfg").exists()
    assert package.read_bytes() == PACKAGE
