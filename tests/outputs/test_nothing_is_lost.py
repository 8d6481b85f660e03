"""No command replaces its input, and no run takes another's place."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import evocoref
from evocoref.errors import EvocorefError
from evocoref.runtime.guards import sole_writer

EXAMPLES = Path(__file__).parents[2] / "examples"
POSTS = "id,text,lang\n1,Nadia came. She was tired.,en\n"
QUICK = ("--generations", "2", "--population", "6")


@pytest.fixture
def export(tmp_path):
    (tmp_path / "data").mkdir()
    (path := tmp_path / "data" / "in.csv").write_text(POSTS)
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    return path


@pytest.mark.parametrize("command", [["resolve"], ["search", "Nadia"], ["entities"]])
@pytest.mark.parametrize("output", ["data/in.csv", "data/../data/in.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize("given", ["data/in.csv", "data"])
def test_an_output_may_not_be_an_input(cli, export, command, given, output):
    done = cli(*command, given, "-o", output)
    assert (done.code, export.read_text()) == (2, POSTS)
    assert "would be lost" in done.err


def test_nor_may_a_redirected_stream(export):
    with export.open() as source:
        command = [sys.executable, "-m", "evocoref", "resolve", "-o", export]
        done = subprocess.run(command, stdin=source, capture_output=True, text=True)
    assert (done.returncode, export.read_text()) == (2, POSTS)


def test_an_output_keeps_its_mode_and_its_link(cli, export, tmp_path):
    (target := tmp_path / "private.txt").write_text("old")
    target.chmod(0o600)
    (link := tmp_path / "link.txt").symlink_to(target)
    assert cli("resolve", export, "--model", "plain", "-o", link).code == 0
    assert link.is_symlink()
    assert "Nadia was tired" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_fault_replaces_no_earlier_file(cli, export, tmp_path):
    export.write_text(POSTS + '2,"cut')
    for name in ("out.txt", "out.incomplete.txt"):
        (tmp_path / name).write_text(name)
    assert cli("resolve", export, "--model", "plain", "-o", "out.txt").code == 2
    assert all((tmp_path / name).read_text() == name for name in ("out.txt", "out.incomplete.txt"))
    assert "Nadia was tired" in (tmp_path / "out.incomplete-2.txt").read_text()


@pytest.mark.parametrize("command", ["evolve", "discover"])
def test_one_run_holds_a_folder(tmp_path, command):
    second = [sys.executable, "-m", "evocoref", command, "--out", tmp_path / "run", "--overwrite"]
    with sole_writer(tmp_path / "run"):
        done = subprocess.run(second, capture_output=True, text=True)
    assert done.returncode == 2
    assert "another run is writing here" in done.stderr


def test_an_overwritten_run_that_dies_leaves_no_old_model(cli, tmp_path):
    assert cli("evolve", *QUICK, "--out", "run").code == 0
    (tmp_path / "run" / "notes.txt").write_text("mine")

    with pytest.raises(SystemExit):
        evocoref.evolve(seed=7, out="run", overwrite=True, on_start=sys.exit)
    assert {path.name for path in (tmp_path / "run").iterdir()} == {"run.json", "notes.txt"}


def test_resuming_recalls_how_the_input_was_read(cli, tmp_path):
    renamed = (EXAMPLES / "labelled.jsonl").read_text().replace('"text"', '"words"') + "{broken\n"
    (tmp_path / "own.jsonl").write_text(renamed)
    flags = "--text-column", "words", "--skip-bad"
    assert cli("evolve", "own.jsonl", *flags, *QUICK, "--out", "run").code == 0
    assert cli("evolve", "--resume", "--out", "run", "--generations", "3").code == 0
    assert json.loads((tmp_path / "run" / "run.json").read_text())["generations"] == 3


def test_a_checkpoint_with_an_unknown_compression(cli, tmp_path):
    assert cli("evolve", *QUICK, "--out", "run").code == 0
    content = bytearray((checkpoint := tmp_path / "run" / "checkpoint.npz").read_bytes())
    for method in (99, 12, 14):  # none, bzip2 and LZMA
        content[content.index(b"PK\x01\x02") + 10] = method
        checkpoint.write_bytes(content)
        done = cli("evolve", "--resume", "--out", "run")
        assert done.code == 2
        assert "checkpoint is damaged" in done.err


def test_a_population_beyond_memory(cli):
    done = cli("evolve", "--population", "100000000")
    assert done.code == 2
    assert "at most 1,000,000" in done.err


def test_compiling_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in the way stops root too
    shutil.copy(Path(evocoref.__file__).parent / "evolution" / "compiling.py", tmp_path)
    script = "from compiling import cached_njit\n@cached_njit()\ndef twice(n): return 2 * n\nprint(twice(21))"
    (tmp_path / "twice.py").write_text(script)
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    done = subprocess.run(
        [sys.executable, tmp_path / "twice.py"], env=os.environ | nowhere, capture_output=True
    )
    assert done.stdout.strip() == b"42"


def test_misuse_in_python():
    with pytest.raises(EvocorefError, match="item 2 is None"):
        list(evocoref.load("en").pipe(["a", None]))
    text = "Omar met Ivan. He smiled."
    one, listed = (evocoref.load("en", off=off)(text) for off in ("gender", ["gender"]))
    assert one.explain() == listed.explain() != evocoref.load("en")(text).explain()
