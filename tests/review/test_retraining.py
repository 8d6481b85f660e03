"""Retrain writes a run folder, as `evolve` does."""

import json
import shutil
from pathlib import Path

import pytest

import evocoref
from evocoref.errors import InputError
from evocoref.model import Model, find_model
from evocoref.resolving.loading import Models
from evocoref.resolving.settings import ResolverSettings
from evocoref.review.chosen_models import ChosenModels
from evocoref.review.retraining import _retrain, verdict
from evocoref.training.corpus import read_gold

THINGS = ("box", "car", "door", "phone", "chair", "truck", "book", "table", "bike", "window")


def retrained(cli, threads):
    """Retrain on labels that no model can learn: "her" is Ana and Nadia by turns."""
    forms = (
        "[Ana]{1} saw the %s. Nadia locked [her]{1} zorblat.",
        "Ana saw the %s. [Nadia]{1} locked [her]{1} zorblat.",
    )
    texts = (forms[number % 2] % thing for number, thing in enumerate(THINGS[:threads]))
    Path("labels.jsonl").write_text("\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts)))
    linker = evocoref.load("en").models.linker("en")
    summary = _retrain(linker, read_gold(["labels.jsonl"], "en"), Path("labels.jsonl"))
    return summary, Path(summary["folder"])


def test_the_folder_has_the_settings_and_the_scores_of_the_page(cli):
    summary, folder = retrained(cli, 10)
    record = json.loads((folder / "run.json").read_text())
    assert [scores["names"] for scores in record["scores"].values()] == summary["scores"] != []
    assert (record["train_documents"], record["held_out_documents"], record["lang"]) == (10, 10, "en")
    report = (folder / "report.html").read_text("utf-8")
    assert "Scores on 10 held-out documents" in report and "zorblat" not in report
    done = cli("evolve", "--out", folder, "--resume")
    assert done.code == 2 and "`evocoref review` began this run" in " ".join(done.err.split())


def test_wrong_held_out_names_lower_the_confidence(cli):
    shipped, model = Model.load("en"), Model.load(retrained(cli, 10)[1])
    assert model.calibration["pronoun"] < shipped.calibration["pronoun"] - 0.05


def test_one_thread_keeps_the_calibration_and_has_no_scores(cli):
    summary, folder = retrained(cli, 1)
    model, shipped = Model.load(folder), Model.load("en")
    assert model.calibration == pytest.approx(shipped.calibration) and model.weights != shipped.weights
    assert summary["scores"] == [] and json.loads((folder / "run.json").read_text())["scores"] == {}


@pytest.mark.parametrize(
    ("mended", "broken", "words"),
    [(0, 0, "too few answers"), (4, 1, "too few answers"), (15, 3, "it is better"), (2, 12, "it is worse")],
)
def test_the_verdict_counts_the_names_and_says_whether_it_could_be_chance(mended, broken, words):
    assert f"mended {mended} names and broke {broken}" in verdict(mended, broken)
    assert words in verdict(mended, broken)


def test_each_language_keeps_its_chosen_model_even_in_a_moved_folder(tmp_path):
    plain, before = ResolverSettings.from_user("plain"), tmp_path / "before"
    for lang in ("en", "es"):
        shutil.copytree(find_model(lang).parent, before / "runs" / f"{lang}-mine")
        ChosenModels(before / "labels.jsonl", plain).choose(lang, before / "runs" / f"{lang}-mine")
    after = before.rename(tmp_path / "after")

    def names(base):
        return list(map(Models(ChosenModels(after / "labels.jsonl", base).settings()).name, ("en", "es")))

    assert names(plain) == ["en-mine", "es-mine"]
    assert names(ResolverSettings.from_user("rules")) == ["en-rules", "es-rules"]
    shutil.rmtree(after / "runs" / "en-mine")
    assert names(plain) == ["en", "es-mine"]
    (after / "labels.models.json").write_text('{"evocoref_chosen_models": 1, "instead_of": {"plain": 3}}')
    with pytest.raises(InputError, match="no list of chosen models"):
        names(plain)


def test_version_1_of_the_chosen_models_opens(tmp_path):
    shutil.copytree(find_model("en").parent, tmp_path / "runs" / "mine")
    stored = '{"evocoref_chosen_models": 1, "instead_of": {"hybrid": {"en": "runs/mine"}}}'
    (tmp_path / "a.csv.labels.models.json").write_text(stored)
    chosen = ChosenModels(tmp_path / "a.csv.labels.jsonl", ResolverSettings())
    assert chosen.folders() == {"en": tmp_path / "runs" / "mine"}
