import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import typer
from labelled_samples import conllu
from typer.testing import CliRunner

from evocoref.cli.corpora import corpora
from evocoref.errors import EvocorefError
from evocoref.training.datasets.download import RELEASE

TREEBANK = conllu("# newdoc id = d\n1 Ann Entity=(e1--1)\n2 she Entity=(e1--1)").encode()
TRAIN, DEV = (f"/UD_English-GUM/{RELEASE}/en_gum-ud-{split}.conllu" for split in ("train", "dev"))


def run(*arguments):
    app = typer.Typer()
    app.command()(corpora)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """A loopback server. Its `replies` map a path to a body and the length that it claims."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in server.replies:
                return self.send_error(404)
            body, length = server.replies[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("EVOCOREF_CACHE", str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies = {TRAIN: (TREEBANK, None), DEV: (TREEBANK, None)}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_shows_the_licence_and_overwrites_nothing(mirror, tmp_path):
    assert "CC BY-NC-SA 4.0" in run("download", "gum", "--base-url", mirror.url, "--out", tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [TREEBANK] * 2
    mirror.replies.clear()
    assert run("download", "gum", "--base-url", mirror.url, "--out", tmp_path).count("Already there") == 2


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ({}, "404"),
        ({DEV: (TREEBANK, 9999)}, "IncompleteRead"),
        ({DEV: (b"<html>Sign in</html>", None)}, "10 columns"),
        ({DEV: (b"", None)}, "no coreference labels"),
    ],
)
def test_a_failed_download_leaves_nothing(mirror, tmp_path, replies, cause):
    mirror.replies = {TRAIN: (TREEBANK, None), **replies}
    with pytest.raises(EvocorefError, match=f"en_gum-ud-dev.conllu .*{cause}"):
        run("download", "gum", "--base-url", mirror.url, "--out", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_folder_can_be_the_mirror(tmp_path):
    for name in (TRAIN, DEV):
        path = tmp_path / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(TREEBANK)
    run("download", "gum", "--base-url", tmp_path.as_uri(), "--out", tmp_path / "out")
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [TREEBANK] * 2


def test_an_unknown_corpus(mirror):
    with pytest.raises(EvocorefError, match="gum or ancora"):
        run("download", "ontonotes", "--base-url", mirror.url)


def test_the_list_shows_what_is_bundled_and_what_is_fetched(mirror):
    run("download", "gum", "--base-url", mirror.url)
    files = {entry["name"]: len(entry["files"]) for entry in json.loads(run("list", "--json"))}
    assert (files["gum"], files["ancora"]) == (2, 0)
    assert files["bundled-es"] and files["bundled-en"]
    assert "model-written and model-labelled" in run()


def test_statistics_and_faults_of_bracket_labels(tmp_path):
    posts = [
        {"thread": "a", "id": "1", "lang": "es", "text": "[[Ana]{1}]{1} vio [[eso]{1}]{2} y []{1}rió"},
        {"thread": "b", "id": "2", "lang": "es", "text": "Beto{1} \x1b[2J] no"},
    ]
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(map(json.dumps, posts)))
    found = json.loads(run("stats", path, "--json"))
    counts = [found[name] for name in ("documents", "chains", "mentions", "links", "dropped_subjects")]
    assert (counts, found["languages"]) == ([2, 2, 5, 3, 1], ["es"])
    assert sorted((fault["kind"], fault["post"], fault["text"][:4]) for fault in found["faults"]) == [
        ("duplicate mention", "1", "Ana"),
        ("no labels", "2", "Beto"),
        ("singleton", "1", "eso"),
        ("span in two chains", "1", "eso"),
        ("stray number", "2", "Beto"),
    ]
    shown = run(path)
    assert "span in two chains: 1" in shown
    assert "\x1b[2J" not in shown


def test_crossing_mentions(tmp_path):
    path = tmp_path / "crossing.conllu"
    path.write_text(conllu("# sent_id = 1\n1 a Entity=(e1\n2 b Entity=(e2\n3 c Entity=e1)\n4 d Entity=e2)"))
    faults = json.loads(run(path, "--json"))["faults"]
    assert [fault["text"] for fault in faults if fault["kind"] == "crossing mentions"] == ["a b c / b c d"]
