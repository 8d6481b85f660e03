"""An edit of a run's rules file takes effect, and is never lost."""

import shutil
from pathlib import Path

import pytest

from evocoref.model import Model

DISCOVER = "discover", "--lang", "en", "--rules", 3, "--generations", 1, "--out", "run"
EDIT = "mine: +3.000 if pair.lemma is same\n"


def edit(path):
    Path(path).write_text(Path(path).read_text("utf-8") + EDIT, "utf-8")


def test_an_edit_takes_effect_and_outlives_later_runs(cli):
    assert cli(*DISCOVER).code == 0
    assert cli("discover", "--out", "run", "--resume", "--take", 3).code == 0
    assert Model.load("run").path == Path("run/model.json") and not list(Path("run").rglob("*kept*"))

    edit("run/rules.txt")
    done = cli("discover", "--out", "run", "--resume", "--take", 3)
    assert done.code == 2 and "you have edited it" in done.err
    assert Model.load("run").weights["mine"] == 3

    edit(front := min(Path("run/front").iterdir()))
    assert cli(*DISCOVER, "--overwrite").code == 0
    assert "mine" not in Model.load("run").weights
    for kept in ("run/rules-kept-1.txt", front.with_stem(f"{front.stem}-kept-1")):
        assert Model.load(kept).weights["mine"] == 3


@pytest.mark.parametrize("base", ["model.json", "."])
def test_an_edit_of_a_file_without_a_checksum_takes_effect(cli, base):
    shutil.copytree(Path(__file__).parents[1] / "data/version-2/discovery", "run")
    assert Model.load("run") == Model.load("run/model.json")
    rules = Path("run/rules.txt")
    rules.write_text(rules.read_text("utf-8").replace("with: model.json", f"with: {base}") + EDIT, "utf-8")
    assert "mine" in cli("explain", "--model", "run", "--text", "The dog ran. The dog sat.").out
