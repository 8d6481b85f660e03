"""Whole runs with the user's parts, a front, and the choice between the fit and evolution."""

import csv
import json
import re
import shutil
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest

import evocoref
from evocoref import registry
from evocoref.model import Model
from evocoref.scoring import Metric, Scores
from evocoref.training import choosing
from evocoref.training.genome import Genome
from evocoref.training.plan import make_plan

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = "--lang", "en", "--population", 8, "--generations", 3, "--out", "run"
RESUME = "evolve", "--out", "run", "--resume"
MARKS_ITS_RUN = """from pathlib import Path
Path("ran").touch()
def score(counts):
    return counts.recall
def short(anaphor, candidate):
    return candidate.length == 1
"""


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("part", [("--fitness", "mine.py:score"), ("--add", "mine.py:short")])
def test_a_resumed_run_takes_its_code_only_from_the_command(cli, part):
    Path("mine.py").write_text(MARKS_ITS_RUN)
    assert cli("evolve", *QUICK, *part).code == 0
    Path("ran").unlink()
    refused = cli(*RESUME)
    assert refused.code == 2 and f"give it again: {part[0]} " in refused.err and part[1] in refused.err
    assert not Path("ran").exists()

    Path("moved").mkdir()
    shutil.move("mine.py", "moved")
    moved = part[0], f"moved/{part[1]}"
    assert cli(*RESUME, *moved, "--generations", 5).code == 0 and len(rows("run/history.csv")) == 6
    Path("moved/mine.py").write_text(MARKS_ITS_RUN.replace("recall", "f1").replace("== 1", "== 2"))
    assert "differs from the checkpoint's" in cli(*RESUME, *moved).err


@pytest.mark.parametrize(
    "stored", [{"engine": "mine.py:score"}, {"add": ["mine.py"]}, {"grid": {"fitness": ["mine.py:score"]}}]
)
def test_a_stored_sweep_never_runs_the_code_that_it_names(cli, stored):
    Path("mine.py").write_text(MARKS_ITS_RUN)
    Path("run").mkdir()
    Path("run/sweep.json").write_text(json.dumps({"format_version": 1, "grid": {}} | stored))
    assert "give it again" in cli("sweep", "--out", "run", "--resume").err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--engine", "absent.py:X"], "absent.py: there is no such Python file"),
        (["--fitness", f"{EXAMPLES}/my_parts.py:f_hlaf"], "does not define 'f_hlaf'. It has: .*f_half"),
        (["--engine", f"{EXAMPLES}/my_parts.py:mutate"], "--engine .*mutate raised TypeError"),
        (["--take", "2"], "needs --engine nsga2"),
    ],
)
def test_a_bad_part_leaves_no_folder(cli, arguments, cause):
    assert re.search(cause, cli("evolve", *QUICK, *arguments).err) and not Path("run").exists()


def test_an_installed_engine_is_chosen_by_name_and_resumes_by_it(cli, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    entry = EntryPoint("de", "my_parts:DifferentialEvolution", registry.ENGINES)
    monkeypatch.setitem(registry._entries(registry.ENGINES), "de", entry)
    assert "random, de, or FILE:NAME" in cli("evolve", *QUICK, "--engine", "df").err
    assert cli("evolve", *QUICK, "--engine", "de").code == 0
    assert cli(*RESUME, "--evaluations", 70).code == 0
    record = json.loads(Path("run/run.json").read_text())
    assert (record["engine"], record["evaluations"], rows("run/history.csv")[-1]["evaluations"]) == (
        "de",
        70,
        "70",
    )


def test_a_function_is_added_as_a_heuristic_and_its_votes_are_never_stale(tmp_path):
    def shorter_than(limit):
        def short(anaphor, candidate):
            return candidate.length < limit

        return short

    first, second = (make_plan({"lang": "en", "add": shorter_than(limit)}) for limit in (2, 3))
    assert first.train.ballots.nonzeros < second.train.ballots.nonzeros
    run = evocoref.evolve(lang="en", generations=2, add=shorter_than(2), out=tmp_path / "run")
    assert [row.name for row in run.added] == ["short"]
    assert run.worth["short"] == pytest.approx(run.added[0].worth)
    assert evocoref.load(run.folder, add=shorter_than(2))("Ana came. She sat.").mentions
    with pytest.raises(evocoref.InputError, match="add= in Python"):
        evocoref.evolve(out=run.folder, resume=True)


def test_nsga2_gives_a_front_from_which_a_point_is_taken(cli):
    assert cli("evolve", "--lang", "en", "--engine", "nsga2", "--generations", 10, "--out", "run").code == 0
    front = rows("run/front.csv")
    precision, recall, f1 = (
        np.array([float(row[n]) for row in front]) for n in ("precision", "recall", "f1")
    )
    assert len(front) > 5 and (np.diff(precision) < 0).all() and (np.diff(recall) > 0).all()
    assert [row["taken"] == "True" for row in front] == (f1 == f1.max()).tolist()
    assert (
        Path("run/front.png").exists() and "Precision against recall" in Path("run/report.html").read_text()
    )

    assert f"from 1 to {len(front)}" in cli(*RESUME, "--take", 99).err
    assert cli(*RESUME, "--take", 2).code == 0
    links = json.loads(Path("run/run.json").read_text())["scores"]["evolved"]["links"]
    assert links["precision"] == pytest.approx(float(front[1]["held_out_precision"]), abs=1e-3)
    assert [row["f1"] for row in rows("run/front.csv")] == [row["f1"] for row in front]


@pytest.mark.parametrize("fit_is_better", [True, False])
def test_the_worse_of_the_fit_and_evolution_is_not_saved(tmp_path, monkeypatch, fit_is_better):
    fitted = make_plan({"lang": "en", "start": "gradient"}).starting_weights()
    poor, search = np.where(fitted > 0, fitted, 0), Genome.search  # without its constraints
    start, evolved = (fitted, poor) if fit_is_better else (poor, fitted)
    monkeypatch.setattr("evocoref.training.plan.Plan.starting_weights", lambda plan: start)
    monkeypatch.setattr(
        Genome, "search", lambda *a, **options: replace(search(*a, **options), weights=evolved)
    )
    run = evocoref.evolve(lang="en", start="gradient", generations=1, out=tmp_path / "run")
    assert run.record["saved"] == ("start" if fit_is_better else "evolved")
    assert [Model.load(run.folder).weights[gene] for gene in run.weights] == pytest.approx(fitted)
    assert [list(run.stages[name].values()) for name in ("start", "evolved")] == [list(start), list(evolved)]
    page = (run.folder / "report.html").read_text("utf-8")
    assert ("the gradient fit is the saved model" in page) == fit_is_better
    assert page.index(">Hand<") < page.index(">Fitted<") < page.index(">Evolved<")
    assert sorted(run.worth, key=lambda name: page.index(f"<b>{name}</b>")) == list(run.worth)


@pytest.mark.parametrize(("fitness", "lost"), [("f1", True), ("conll", True), ("recall", False)])
def test_a_loss_in_names_counts_unless_the_fitness_asks_for_a_trade(fitness, lost):
    plan = make_plan({"lang": "en"})
    models = dict.fromkeys(("start", "evolved"), plan.model(plan.baseline()))
    scores = {"start": Scores(names=Metric(2, 2, 2, 2)), "evolved": Scores(names=Metric(1, 2, 1, 2))}
    assert choosing.evolution_lost(plan.held_out, models, scores, fitness) == lost
