"""What earlier releases wrote still opens."""

import gzip
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evocoref
from evocoref import registry, scoring
from evocoref.evolution import checkpoint, evaluate
from evocoref.model import Model
from evocoref.scoring.evaluation import judged
from evocoref.storage.upgrades.digests import earlier_fingerprint
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.plan import make_plan
from evocoref.training.settings import SETTING_NAMES
from evocoref.voting import heuristic, heuristics_in
from evocoref.voting.heuristics import heuristic_of

DATA = Path(__file__).parents[1] / "data"
STORED = DATA / "version-1"
REMOVED = {"full": "type_pair", "paper": "not_prepositional"}
MINE = "from evocoref.voting import heuristic\n@heuristic\ndef mine(a, c):\n    return c.length > 2\n"
QUICK = "--population", 6, "--generations", 3, "--out", "run"
RESUME = "evolve", "--out", "run", "--resume"


@heuristic(hand=0.25)
def one_word(anaphor, candidate):
    """The candidate is a single word."""
    return candidate.length == 1


@pytest.fixture
def next_version(monkeypatch):
    """Call it to install the next version of each set: a heuristic comes first, and another has gone."""

    def install(keep_earlier=True):
        for sets in (registry.language(lang).sets for lang in ("en", "es")):
            for name, removed in REMOVED.items():
                old = sets[name]
                heuristics = (one_word, *(h for h in old.heuristics if h.name != removed))
                earlier = (*old.earlier, replace(old, earlier=())) if keep_earlier else ()
                new = replace(old, heuristics=heuristics, version=old.version + 1, earlier=earlier)
                monkeypatch.setitem(sets, name, new)

    return install


@pytest.fixture(params=["today", "next version"])
def either_version(request, next_version):
    if request.param == "next version":
        next_version()


@pytest.fixture
def corpus(tmp_path):
    text = gzip.decompress(bundled_parses("en").read_bytes()).decode()
    (tmp_path / "corpus.conllu").write_text("# newdoc".join(text.split("# newdoc")[:16]), "utf-8")
    return tmp_path / "corpus.conllu"


def conll(model, corpus):
    pairs = judged(evocoref.load(model), evocoref.read_documents([corpus], gold=True))
    return scoring.score((key, result.document) for key, result in pairs).conll


def messages(done):
    return " ".join(done.err.split())


def saved():
    return checkpoint.read(Path("run/checkpoint.npz"))


def by_gene(genes, values):
    return dict(zip(genes, values.T.tolist(), strict=True))


def evolve_as_first_release(cli, *arguments):
    """Write a run whose checkpoint has only what the first release stored. Returns it as it was before."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpoint, "fingerprint", earlier_fingerprint)
        patch.setattr(checkpoint, "CHECKPOINT_FORMAT", 1)
        assert cli("evolve", *arguments, *QUICK).code == 0
    whole = saved()
    with np.load("run/checkpoint.npz") as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    header = {name: value for name, value in header.items() if name not in ("genes", "inputs", "latest")}
    np.savez(
        "run/checkpoint.npz", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    return whole


@pytest.fixture
def first_release_genes(monkeypatch):
    """The first release had no final fit, and kept the genes of rare words."""
    monkeypatch.setattr("evocoref.training.privacy.rare_words", lambda documents: frozenset())
    monkeypatch.setattr("evocoref.training.run._with_final_fit", lambda plan, model: model)


def assert_carried_over(old, old_genes, part="chromosomes", share=1.0):
    new = saved()
    before, after = (
        by_gene(old_genes, old.progress.engine[part]),
        by_gene(new.genes, new.progress.engine[part]),
    )
    common = before.keys() & after.keys()
    assert len(common) >= 0.8 * len(before) and "one_word" in after
    assert sum(after[gene] == before[gene] for gene in common) >= share * len(common)
    assert new.history == old.history


def test_a_run_folder_of_format_1_opens_whole(cli):
    shutil.copytree(DATA / "run-1", "run")
    stored = json.loads(Path("run/model.json").read_text())["weights"]
    [decision] = evocoref.load("run")("The king came. He sat.").explain()
    votes = dict(decision.chosen.votes)
    assert votes["not_prepositional"] == stored["not_prepositional"]
    assert cli("plot", "run", "-o", "curve.png").code == 0
    assert cli("evolve", "--init", "run", "--generations", 1).code == 0


@pytest.mark.parametrize(
    ("name", "lang", "then"), [("en", "en", 84.26), ("es", "es", 80.83), ("hybrid", "en", 79.61)]
)
def test_an_old_model_resolves_as_well_as_it_did(either_version, name, lang, then):
    assert conll(STORED / name / "model.json.gz", bundled_parses(lang)) >= then - 1


def test_a_hybrid_with_networks_of_format_2_resolves_as_well_as_it_did():
    assert conll(DATA / "version-2" / "hybrid" / "model.json.gz", bundled_parses("en")) >= 77.17 - 1


def test_a_hybrid_with_a_network_of_format_3_resolves_as_well_as_it_did():
    assert conll(DATA / "version-3" / "hybrid" / "model.json.gz", bundled_parses("en")) >= 79.75 - 1


def test_the_old_english_model_keeps_its_score_on_gum(shared):
    assert conll(STORED / "en" / "model.json.gz", shared / "corpora/en_gum/dev.conllu.gz") >= 67.5 - 1


def test_an_old_model_takes_added_heuristics_and_switches_others_off(next_version, tmp_path):
    next_version()
    (tmp_path / "mine.py").write_text(MINE)
    model = Model.load(STORED / "en" / "model.json.gz")
    model = replace(model, weights={**model.weights, "mine": 0.5})
    votes = model.vote_set([tmp_path / "mine.py"], ["type_pair", "one_word"])
    assert votes.version == 1
    assert {h.name for h in votes.heuristics} == {*model.votes, "mine"} - {"type_pair"}


def test_a_package_adds_its_heuristics_to_every_version(next_version, monkeypatch, tmp_path):
    next_version()
    (tmp_path / "more_votes.py").write_text(f'LANGUAGES = ["en"]\n{MINE}')
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.plugins(registry.HEURISTICS), "more", __import__("more_votes"))
    for name in ("full", "hybrid"):
        votes = registry.vote_set("en", name)
        assert [old.version for old in votes.earlier] == list(range(1, votes.version))
        for version in (votes, *votes.earlier):
            assert "mine" in [h.name for h in version.heuristics]
            assert bool(version.network) == (name == "hybrid")


def test_a_model_of_an_unlisted_or_newer_version_is_refused(next_version):
    model = Model.load(STORED / "en" / "model.json.gz")
    with pytest.raises(evocoref.InputError, match=r"version 99 .* Upgrade"):
        replace(model, set_version=99).vote_set()
    next_version(keep_earlier=False)
    with pytest.raises(evocoref.InputError, match=r"evolved on version 1 .* evolve it again"):
        model.vote_set()


def test_an_old_model_starts_a_run_of_the_current_version(next_version, corpus, tmp_path):
    next_version()
    old = Model.load(STORED / "en" / "model.json.gz")
    run = evocoref.evolve(corpus, init=old.path, start="init", generations=0, out=tmp_path / "run")
    assert run.model.set_version == registry.vote_set("en", "full").version
    assert run.baseline["one_word"] == 0.25
    assert "type_pair" not in map(heuristic_of, run.weights)
    assert all(run.baseline[gene] == old.weights[gene] for gene in old.weights.keys() & run.baseline.keys())
    assert evocoref.load(run.folder, rewrite="all")("Nadia locked her bike.").resolved.endswith(
        "Nadia's bike."
    )


@pytest.mark.parametrize("name", ["full-run", "cma-run"])
def test_a_stored_run_resolves_with_its_own_weights(either_version, name):
    stored = json.loads((STORED / name / "model.json").read_text("utf-8"))["weights"]
    decisions = evocoref.load(STORED / name)("Nadia locked her bike.").explain(unlinked=True)
    votes = [vote for d in decisions for option in (d.chosen, *d.runners_up) for vote in option.votes]
    assert any(vote.score == stored.get(vote.gene) != 0 for vote in votes)


@pytest.mark.parametrize("name", ["full-run", "cma-run"])
def test_a_stored_run_resumes(cli, name):
    shutil.copytree(STORED / name, "run")
    history = Path("run/history.csv").read_text()
    assert cli(*RESUME, "--generations", 5).code == 0
    rows = Path("run/history.csv").read_text().splitlines()
    assert [row.rsplit(",", 2)[0] for row in rows[:5]] == history.splitlines()
    assert len(saved().history) == 6 and saved().genes == list(Model.load("run").weights)


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize(("name", "part"), [("full-run", "chromosomes"), ("cma-run", "mean")])
def test_a_stored_run_resumes_from_its_population_under_other_votes(cli, next_version, name, part, killed):
    shutil.copytree(STORED / name, "run")
    old, old_genes = saved(), list(Model.load("run").weights)
    if killed:
        Path("run/model.json").unlink()
    next_version()
    done = cli(*RESUME)
    assert done.code == 0 and "the votes differ" in messages(done)
    # Without the model, thousands of nameless genes are told apart by their weights alone.
    assert_carried_over(old, old_genes, part, 0.9 if killed and name == "full-run" else 1)

    record = json.loads(Path("run/run.json").read_text())
    plan = make_plan({name: record[name] for name in SETTING_NAMES if name != "evaluations"})
    progress = saved().progress
    assert progress.latest.best == progress.chosen_score == evaluate(plan.train, progress.chosen / 1000)[0]
    start = plan.baseline() if name == "cma-run" else plan.starting_weights()
    assert (progress.engine[part][..., 0] == round(1000 * start[0])).all()

    done = cli(*RESUME, "--generations", 5)
    assert done.code == 0 and "the votes differ" not in messages(done)
    assert saved().history[:4] == old.history and len(saved().history) == 6


def test_a_population_without_names_starts_again(cli, next_version):
    shutil.copytree(STORED / "cma-run", "run")
    Path("run/model.json").unlink()
    old = saved()
    next_version(keep_earlier=False)
    done = cli(*RESUME, "--generations", 5)
    assert done.code == 0 and "its population is lost" in messages(done)
    assert saved().history[:4] == old.history and len(saved().history) == 6


@pytest.mark.usefixtures("first_release_genes")
def test_a_run_with_init_finds_its_genes_among_those_of_its_model(cli, next_version, corpus, monkeypatch):
    init = STORED / "en" / "model.json.gz"
    old = evolve_as_first_release(cli, corpus, "--init", init, "--start", "init")
    assert len(old.genes) < len(Model.load("run").weights)
    next_version()
    # The earlier set now votes fewer genes than it did, so that only the model can name them.
    sets = registry.language("en").sets

    @heuristic
    def type_pair(anaphor, candidate):
        return candidate.length > 1

    earlier = [replace(e, heuristics=heuristics_in(e.heuristics, [type_pair])) for e in sets["full"].earlier]
    monkeypatch.setitem(sets, "full", replace(sets["full"], earlier=tuple(earlier)))
    assert "resumes from its population" in messages(cli(*RESUME))
    assert_carried_over(old, old.genes)


@pytest.mark.parametrize("engine", ["deap", "pygad", "cma"])
def test_a_new_checkpoint_needs_no_model_or_earlier_set(cli, next_version, corpus, engine):
    cli(
        "evolve",
        corpus,
        "--dev",
        corpus,
        "--lang",
        "en",
        "--engine",
        engine,
        "--off",
        "not_prepositional",
        *QUICK,
    )
    old = saved()
    Path("run/model.json").unlink()
    moved = corpus.rename("moved.conllu")
    next_version()
    assert "10 kept, 1 new, 0 dropped" in messages(cli(*RESUME, moved, "--dev", moved))
    assert_carried_over(old, old.genes, "mean" if engine == "cma" else "chromosomes")
    assert saved().progress.chosen_score == saved().progress.latest.dev
    assert cli(*RESUME, "--generations", 5).code == 0


@pytest.mark.parametrize("first_release", [False, True])
@pytest.mark.parametrize("change", ["--pc", "--off", "--generations", "corpus", "heuristic"])
def test_a_change_of_the_users_own_stays_refused(cli, next_version, corpus, change, first_release):
    Path("mine.py").write_text(MINE)
    if first_release:
        evolve_as_first_release(cli, corpus, "--lang", "en", "--add", "mine.py")
    else:
        cli("evolve", corpus, "--lang", "en", "--add", "mine.py", *QUICK)
    before = Path("run/checkpoint.npz").read_bytes()
    next_version()
    if change in ("corpus", "heuristic"):
        path, old, new = (
            (corpus, "Number=Sing", "Number=Plur") if change == "corpus" else (Path("mine.py"), "2", "3")
        )
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
        os.utime(path, (0, Path("run/checkpoint.npz").stat().st_mtime + 1))
    done = cli(
        *RESUME,
        *("--add", "mine.py"),
        *{"--pc": [change, 0.5], "--off": [change, "recency"], "--generations": [change, 1]}.get(change, []),
    )
    assert done.code == 2 and "without --resume" in messages(done)
    assert Path("run/checkpoint.npz").read_bytes() == before


def test_a_file_that_is_only_newer_is_no_change(cli, next_version, corpus):
    evolve_as_first_release(cli, corpus, "--lang", "en")
    os.utime(corpus, (0, Path("run/checkpoint.npz").stat().st_mtime + 1))
    next_version()
    assert "resumes from its population" in messages(cli(*RESUME))


def test_a_stored_sweep_makes_its_runs_again_only_under_other_votes(cli, next_version):
    def files():
        return {path.name: path.read_bytes() for path in Path("sweep/runs").iterdir()}

    shutil.copytree(STORED / "sweep", "sweep")
    stored, resume = files(), ("sweep", "--out", "sweep", "--resume")
    # Today's mentions are not quite those of the first release.
    assert "stored runs are made again (2)" in messages(cli(*resume))
    assert Path("sweep/replaced/1/results.csv").read_bytes() == (STORED / "sweep/results.csv").read_bytes()
    assert stored.items() < files().items()
    stored, results = files(), Path("sweep/results.csv").read_text()
    done = cli(*resume)
    assert done.code == 0 and files() == stored and "made again" not in messages(done)
    assert Path("sweep/results.csv").read_text() == results
    assert "made again" not in messages(cli(*resume, "--seeds", 2))

    stored = files()
    next_version()
    assert "stored runs are made again (4)" in messages(cli(*resume))
    assert stored.items() < files().items() and len(files()) == 10
    assert "made again" not in messages(cli(*resume))


@pytest.mark.parametrize("labels", ["labels.jsonl", "labels-with-digests.jsonl"])
def test_a_model_and_labels_of_version_2_open_whole(cli, labels):
    folder = DATA / "version-2"
    stored, model = (
        json.loads(gzip.decompress((folder / "model.json.gz").read_bytes())),
        Model.load(folder / "model.json.gz"),
    )
    assert all(getattr(model, key) == stored[key] != {} for key in ("weights", "first_pass", "calibration"))
    done = cli("evaluate", folder / "posts.jsonl", folder / labels, "--model", model.path, "--json")
    assert json.loads(done.out)["names"]["recall"] == 100
