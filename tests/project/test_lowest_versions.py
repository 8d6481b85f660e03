"""The base install, with the lowest version that we declare of each dependency."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import openpyxl
import pytest

ROOT = Path(__file__).parents[2]
EXPORT = ROOT / "examples" / "export.csv"
TEXT, RESOLVED = "Nadia came. She was tired.", "Nadia came. Nadia was tired."


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lowest")
    uv, python = [sys.executable, "-m", "uv", "--quiet"], folder / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    lowest = ["--resolution", "lowest-direct", "--only-binary", ":all:", "--no-binary", "evocoref"]
    # Editable, as only then are the project's dependencies direct ones.
    subprocess.run([*uv, "pip", "install", "--python", python, *lowest, "-e", f"{ROOT}[tables]"], check=True)
    return python


@pytest.fixture
def run(python, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))  # apart from that of the newer numba

    def run(*arguments):
        done = subprocess.run([python, "-m", "evocoref", *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_help(run):
    assert "resolve" in run("--help")
    assert "--posts-key" in run("resolve", "--help")


def test_resolving_with_the_default_model_and_no_language(run):
    assert run("resolve", "--text", TEXT).strip() == RESOLVED


def test_readers_and_a_table(run):
    book = openpyxl.Workbook()
    book.active.append(["id", "text"])
    book.active.append([1, TEXT])
    book.save("posts.xlsx")
    comment = {"id": "a", "link_id": "t3_b", "parent_id": "t3_b", "body": "**Omar** sold his car."}
    content = json.dumps(comment).encode()
    Path("dump.zst").write_bytes(
        b"\x28\xb5\x2f\xfd\x00\x38" + (len(content) << 3 | 1).to_bytes(3, "little") + content
    )
    run("resolve", "posts.xlsx", "dump.zst", "--model", "en", "--to", "parquet", "-o", "out.parquet")
    resolved = pytest.importorskip("pandas").read_parquet("out.parquet")["resolved"]
    assert sorted(resolved) == [RESOLVED, "Omar sold his car."]


def test_evolving(run):
    assert "Evolved weights" in run("evolve", "--generations", "2", "--out", "run")
    assert os.path.getsize("run/fitness.png")


def test_review(python, tmp_path):
    command = [python, "-m", "evocoref", "review", EXPORT, "--model", "plain"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<html" in direct.open(server.stdout.readline().strip()).read()
        finally:
            server.terminate()
