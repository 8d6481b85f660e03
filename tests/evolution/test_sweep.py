"""Sweeps over a slice of the bundled corpus, whose parses come with it."""

import csv
import gzip
import json
import signal
import threading
from dataclasses import asdict
from pathlib import Path

import pytest
import typer
from evolution.synthetic import tiny_data
from scipy.stats import ttest_rel
from typer.testing import CliRunner

from evocoref import registry
from evocoref.cli.sweep import sweep as command
from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.model import Model
from evocoref.storage.upgrades.digests import earlier_trial_keys
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.plan import set_up
from evocoref.training.run import evolve
from evocoref.training.sweeps import folder as sweep_folder
from evocoref.training.sweeps.running import sweep
from evocoref.training.sweeps.trials import DocumentPool

QUICK = {"lang": "en", "generations": 4, "population": 8}
GRID = {"pc": [0.2, 0.9], "share": [0.5, 1]}


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    """Eleven documents to train on, and four more."""
    folder = tmp_path_factory.mktemp("corpora")
    documents = gzip.decompress(bundled_parses("en").read_bytes()).decode().split("# newdoc")
    paths = folder / "train.conllu", folder / "dev.conllu"
    for path, part in zip(paths, (documents[1:12], documents[12:16]), strict=True):
        path.write_text("# newdoc".join([documents[0], *part]), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVOCOREF_CACHE", str(folder / "cache"))
        yield paths


@pytest.fixture
def run(corpora, tmp_path, monkeypatch):
    """A sweep without its plots, which take longer than its searches."""
    for plot in ("plot_curves", "plot_setting"):
        monkeypatch.setattr(sweep_folder, plot, lambda *_: None)
    return lambda out="sweep", **settings: sweep(corpora[0], out=tmp_path / out, **QUICK | settings)


def scores(finished):
    return [result._replace(search_seconds=0) for result in finished.runs]


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_writes_tables_and_plots(corpora, tmp_path):
    app = typer.Typer()
    app.command()(command)

    def invoke(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--out", str(tmp_path)], catch_exceptions=False)

    grid = ["--grid", "pm=0, 0.5", "--grid", "without=none,recency"]
    result = invoke(corpora[0], "--lang", "en", "--generations", 3, *grid, "--seeds", 1, "--folds", 2)
    assert result.exit_code == 0 and "±" in result.stdout and "8/8" in result.stderr
    results, summary = rows(tmp_path / "results.csv"), rows(tmp_path / "summary.csv")
    assert [(row["pm"], row["without"], row["fold"], row["genes"]) for row in results] == [
        (pm, without, fold, genes)
        for pm in ("0.0", "0.5")
        for without, genes in (("none", "11"), ("recency", "10"))
        for fold in "12"
    ]
    first, second = (float(row["conll"]) for row in results[:2])
    assert float(summary[0]["conll"]) == pytest.approx((first + second) / 2, abs=0.002)
    assert float(summary[0]["conll_sd"]) == pytest.approx(abs(first - second) / 2**0.5, abs=0.002)
    assert {path.stem for path in tmp_path.glob("*.png")} == {"curves", "pm", "without"}

    assert invoke("--resume", "--grid", "pm=0.5").exit_code == 0
    assert [row["f1"] for row in rows(tmp_path / "results.csv")] == [row["f1"] for row in results[4:6]]
    assert {path.stem for path in tmp_path.glob("*.png")} == {"curves"}


def test_a_run_scores_as_evolve_does(run, corpora, tmp_path):
    # With no later generation to choose on dev, the two train alike.
    settings = {"dev": corpora[1], "generations": 0, "seed": 5, "start": "gradient"}
    [swept] = run(seeds=1, grid={"without": ["recency"]}, **settings).runs
    evolved = evolve(corpora[0], out=tmp_path / "run", off=["recency"], **QUICK | settings)
    assert swept.train == evolved.history[-1].best
    assert swept.conll == pytest.approx(evolved.scores["evolved"].conll, abs=1e-4)


@pytest.mark.parametrize(
    "settings", [{"heuristics": "full"}, {"heuristics": "full", "fitness": "balanced"}, {"init": "en"}]
)
def test_a_run_with_a_second_pass_trains_the_model_that_evolve_does(run, corpora, tmp_path, settings):
    settings |= {"dev": corpora[1], "seed": 5}
    swept = run(seeds=1, grid={"without": ["none", "type_pair"]}, **settings).runs
    for result, off in zip(swept, ([], ["type_pair"]), strict=True):
        evolved = evolve(corpora[0], out=tmp_path / f"run-{len(off)}", off=off, **QUICK | settings)
        assert evolved.model.first_pass
        assert (result.genes, result.train) == (evolved.record["genes"], evolved.history[-1].best)


def test_the_first_pass_never_sees_the_held_out_fold(run, corpora, tmp_path):
    settings = {"heuristics": "full", "generations": 0}
    swept = run(seeds=1, folds=2, **settings).runs[0]
    pool = DocumentPool(set_up({"corpus": corpora[0], "lang": "en"}))
    for name, numbers in zip(("train", "dev"), pool.split(0, 1, 2, 1), strict=True):
        with open(tmp_path / f"{name}.conllu", "w", encoding="utf-8") as file:
            write_conllu([pool.documents[number] for number in numbers], file)
    evolved = evolve(
        tmp_path / "train.conllu", dev=tmp_path / "dev.conllu", out=tmp_path / "run", **QUICK | settings
    )
    assert swept.train == evolved.history[-1].best
    assert swept.conll == pytest.approx(evolved.scores["evolved"].conll, abs=1e-4)


def test_an_edit_of_a_second_pass_heuristic_makes_the_runs_again(run, tmp_path):
    def made(longest):
        path = tmp_path / f"mine{longest}.py"
        path.write_text(
            "from evocoref.voting import chain_of, heuristic\n"
            f"@heuristic(second_pass=True)\ndef mine(a, c):\n    return chain_of(c).size > {longest}\n"
        )
        new = []
        resume = (tmp_path / "sweep").exists()
        run(seeds=1, heuristics="full", add=path, resume=resume, on_run=lambda *_: new.append(1))
        return len(new)

    assert [made(1), made(1), made(2)] == [1, 0, 1]


def test_runs_under_their_earlier_names_are_reused(run, monkeypatch):
    def earlier_key(trial):
        return next(earlier_trial_keys(trial.pool.datasets, trial.pool.description, [trial.description]))

    with monkeypatch.context() as patch:
        patch.setattr("evocoref.training.sweeps.trials.Trial.key", property(earlier_key))
        first = run(grid=GRID, seeds=1, restart=0)
    assert run(resume=True, on_run=lambda *_: pytest.fail("a run was made again")).runs == first.runs


def test_the_earlier_names_never_change():
    """Release ed5ca83 computed these."""
    pool = {"weights": [[0.0], [1.0], [0.5]], "init": None, "gradient": {"l2": 50.0}, "second_pass": None}
    trial = {
        "train": [0],
        "held_out": [1],
        "without": None,
        "start": "hand",
        "search": asdict(SearchSettings()),
    }
    trials = [trial | {"chromosome": name} for name in ("weights", "scales")]
    assert list(earlier_trial_keys([tiny_data()], pool, trials)) == [
        "0237d64109b802bdc7a1a05d",
        "22e84166fd917e05440e8f96",
    ]
    others = [trial | {"chromosome": "weights"} for trial in (trial, trial | {"start": "gradient"})]
    others.append(trials[0] | {"search": asdict(SearchSettings(elite=2))})
    keys = earlier_trial_keys([tiny_data()], pool | {"second_pass": "digest"}, others)
    assert list(keys) == ["0237d64109b802bdc7a1a05d", None, None]


def test_an_earlier_two_pass_sweep_is_made_again_with_the_reason_and_loses_nothing(run, caplog, monkeypatch):
    def files(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:  # as the earlier release did
        patch.setattr("evocoref.training.plan.Plan.with_second_pass", lambda plan, cast: plan)
        folder = run(heuristics="full", grid={"pm": [0.01, 0.1]}, seeds=1).folder
    for number, path in enumerate(sorted((folder / "runs").iterdir())):
        record = json.loads(path.read_text())
        del record["budget_curve"]
        path.rename(path.with_stem(f"earlier-{number}")).write_text(json.dumps(record))
    (folder / "curves.png").write_bytes(b"the earlier plot")
    reports, runs = files(folder), files(folder / "runs")

    assert run(resume=True, on_run=interrupt).missing == 1
    assert "made again (2), since the release that made them did not fit the first pass" in caplog.text
    assert str(folder / "replaced" / "1") in caplog.text
    assert len(run(resume=True).runs) == 2
    assert files(folder / "replaced" / "1") == reports and runs.items() < files(folder / "runs").items()
    assert files(folder)["results.csv"] != reports["results.csv"]
    caplog.clear()
    run(resume=True, on_run=interrupt)
    assert "made again" not in caplog.text


@pytest.mark.parametrize("grid", [{"engine": ["deap", "cma", "random"]}, {"population": [4, 16]}])
def test_engines_and_populations_are_compared_on_one_budget(run, grid):
    budgeted = run(grid=grid, seeds=1)
    assert {result.evaluations for result in budgeted.runs} == {8 * 5}
    assert all(result.budget_curve[-1] == (40, result.train) for result in budgeted.runs)
    assert {result.evaluations for result in run(resume=True, evaluations=55).runs} == {55}
    assert len({result.evaluations for result in run("free", grid=grid, seeds=1, evaluations=0).runs}) > 1


def test_an_earlier_sweep_of_engines_keeps_its_runs(run, monkeypatch, caplog):
    def earlier_key(trial):
        return next(earlier_trial_keys(trial.pool.datasets, trial.pool.description, [trial.description]))

    with monkeypatch.context() as patch:
        patch.setattr("evocoref.training.sweeps.trials.Trial.key", property(earlier_key))
        first = run(grid={"engine": ["deap", "cma"]}, seeds=1, evaluations=0, restart=0)
    record = {name: value for name, value in first.record.items() if name not in ("budget", "restart")}
    (first.folder / "sweep.json").write_text(json.dumps({"format_version": 1} | record))
    caplog.clear()
    assert run(resume=True, on_run=lambda *_: pytest.fail("a run was made again")).runs == first.runs
    assert "give --evaluations" in caplog.text


def test_each_difference_has_the_interval_of_a_paired_t_test(run):
    swept = run(grid={"pm": [0.01, 0.5], "without": ["recency", "none", "pleonasm"]}, seeds=3, generations=2)
    table = rows(swept.folder / "differences.csv")
    assert [(row["value"], row["against"]) for row in table] == [
        *[("0.5", "0.01")] * 3,
        *[("recency", "none"), ("pleonasm", "none")] * 2,
    ]
    off, full = (
        [r.f1 for r in swept.runs if r.point == {"pm": 0.5, "without": w}] for w in ("pleonasm", "none")
    )
    interval = float(table[-1]["f1_low"]), float(table[-1]["f1_high"])
    assert interval == pytest.approx(tuple(ttest_rel(off, full).confidence_interval()), abs=0.001)


def test_a_grid_of_the_users_parts_gives_one_result_on_processes(run):
    engine = f"{Path(__file__).parents[2]}/examples/my_parts.py:DifferentialEvolution"
    settings = {"grid": {"engine": ["deap", engine]}, "seeds": 1, "fitness": lambda counts: counts.recall}
    assert scores(run("spread", jobs=2, **settings)) == scores(run(**settings))
    run(resume=True, on_run=lambda *_: pytest.fail("a run was made again"), **settings)


def test_folds_hold_each_document_out_once_and_shares_are_nested(corpora):
    pool = DocumentPool(set_up({"corpus": corpora[0], "lang": "en"}))
    splits = [pool.split(0, fold, 3, 1) for fold in (1, 2, 3)]
    assert sorted(document for _, held in splits for document in held) == list(range(11))
    assert all(sorted(train + held) == list(range(11)) for train, held in splits)
    assert pool.split(1, 1, 3, 1) != splits[0]
    (tiny, held), (half, same), (whole, _) = (pool.split(0, None, None, share) for share in (0.01, 0.55, 1))
    assert held == same and set(tiny) < set(half) < set(whole)
    assert list(map(len, (tiny, half, whole, held))) == [1, 5, 9, 2]


@pytest.mark.parametrize("backend", ["threads", "processes", "dask"])
def test_every_backend_gives_the_same_scores(backend, run):
    if backend == "dask":
        pytest.importorskip("distributed")
    spread = run("spread", grid=GRID, seeds=1, backend=backend, jobs=1 if backend == "dask" else 2)
    assert scores(spread) == scores(run(grid=GRID, seeds=1))


def test_an_interrupted_sweep_resumes_and_remakes_a_damaged_run(run):
    def interrupt(_, done, total):
        if done == 5:
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        stopped = run(grid=GRID, seeds=2, on_run=interrupt)
    finally:
        signal.signal(signal.SIGINT, before)
    assert (len(rows(stopped.folder / "results.csv")), stopped.missing) == (5, 3)
    next((stopped.folder / "runs").iterdir()).write_text('{"format_version": 1, "tr')
    counts = []
    resumed = sweep(out=stopped.folder, resume=True, on_run=lambda _, done, total: counts.append(done))
    assert counts == [5, 6, 7, 8] and scores(resumed) == scores(run("whole", grid=GRID, seeds=2))


def test_an_interrupted_sweep_stops_its_threads(run):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    stopped = run(grid={"generations": [1, 10**9]}, seeds=1, backend="threads", jobs=2, on_run=interrupt)
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()
    assert stopped.missing == 1


def test_resuming_reuses_only_runs_of_the_same_settings_and_data(run, corpora):
    def made(**settings):
        new = []
        run(resume=True, on_run=lambda result, *_: new.append((result.point["pc"], result.seed)), **settings)
        return new

    run(grid={"pc": [0.2]}, seeds=1)
    assert made(grid={"pc": [0.2, 0.9]}, seeds=2) == [(0.9, 0), (0.2, 1), (0.9, 1)]
    assert made(jobs=2, backend="threads") == []
    assert len(made(pm=0.3)) == len(made(off="recency")) == len(made(dev=corpora[1])) == 4
    with pytest.raises(EvocorefError, match="not empty"):
        run()


def test_a_grid_may_vary_the_model_and_the_start(run, tmp_path):
    names = [heuristic.name for heuristic in registry.vote_set("en", "paper").heuristics]
    silent, eager = tmp_path / "silent.json", tmp_path / "eager.json"
    Model("en", "paper", dict.fromkeys(names, 0.0), names).save(silent)
    Model("en", "paper", dict.fromkeys(names, 0.0) | {"pleonasm": 1.0}, names).save(eager)
    grid = {"init": [silent, eager], "start": ["init", "random"]}
    unlinked, random, linked, random_again = run(grid=grid, seeds=1, generations=0).runs
    assert unlinked.f1 == 0 < linked.f1 and random.curve == random_again.curve


def test_each_heuristic_is_switched_off_in_turn(run):
    full, *others = run(grid={"without": ["each"]}, seeds=1, generations=0).runs
    assert (full.point, full.genes) == ({"without": "none"}, 11)
    assert len({result.point["without"] for result in others}) == 11 and {
        result.genes for result in others
    } == {10}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"grid": {"pcc": [1]}}, "cannot vary 'pcc'. It can vary pc, "),
        ({"grid": {"seed": [1]}}, "Use --seeds"),
        ({"grid": {"pc": 0.5}}, "list of values"),
        ({"grid": {"pc": ["0;5"]}}, "takes numbers"),
        ({"grid": {"pc": [0.5, 7]}}, "--pc must be a probability"),
        ({"grid": {"share": [50]}}, "at most 1"),
        ({"grid": {"start": ["init"]}}, "add --init"),
        ({"grid": {"without": ["recent"]}}, "no heuristic 'recent'.* recency"),
        ({"seeds": 0}, "--seeds"),
        ({"folds": 1}, "--folds"),
        ({"folds": 12}, "the corpus has 11"),
        ({"folds": 2, "dev": "dev.conllu"}, "give one"),
        ({"resume": True}, "no sweep to resume"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(settings, cause, run, tmp_path):
    with pytest.raises(EvocorefError, match=cause):
        run(**settings)
    assert not list(tmp_path.iterdir())
