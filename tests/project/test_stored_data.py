"""What earlier releases wrote still opens."""

import json
import shutil
from pathlib import Path

import evocoref

DATA = Path(__file__).parents[1] / "data"


def test_a_run_folder_of_format_1_opens_whole(cli):
    shutil.copytree(DATA / "run-1", "run")
    stored = json.loads(Path("run/model.json").read_text())["weights"]
    [decision] = evocoref.load("run")("The king came. He sat.").explain()
    votes = dict(decision.chosen.votes)
    assert votes["not_prepositional"] == stored["not_prepositional"]
    assert cli("plot", "run", "-o", "curve.png").code == 0
    assert cli("evolve", "--init", "run", "--generations", 1).code == 0
