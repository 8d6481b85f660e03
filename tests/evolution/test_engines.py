"""One conformance suite for every engine, then what the genetic ones share."""

import random
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from evolution.synthetic import bounds_for, random_data
from hypothesis import given
from hypothesis import strategies as st

from evocoref.errors import EvocorefError
from evocoref.evolution import SearchSettings, check_engine, evaluate, objective, search
from evocoref.evolution.engines import make_engine
from evocoref.evolution.engines.randomness import seeded
from evocoref.evolution.settings import CHOICES
from evocoref.evolution.space import Space
from evocoref.voting.ballots import snap

DATA = random_data(documents=20)
BOUNDS = bounds_for(DATA)
GENETIC = ("deap", "pygad")


@pytest.fixture(params=CHOICES["engine"])
def settings(request):
    return SearchSettings(engine=request.param, population=20, generations=30, pm=0.1)


def test_every_engine_conforms(settings):
    check_engine(settings.engine)


@pytest.mark.parametrize("fitness", ["f1", "accuracy", "conll"])  # names need real mentions
def test_fitness_rises_and_the_best_is_never_lost(settings, fitness):
    seen = []
    result = search(DATA, *BOUNDS, replace(settings, fitness=fitness), on_generation=seen.append)
    best = [generation.best for generation in result.history]
    assert seen == result.history and [generation.generation for generation in seen] == list(range(31))
    assert best == sorted(best) and best[-1] > best[0] and result.generation == best.index(best[-1])
    assert all(0 <= generation.worst <= generation.mean <= generation.best <= 100 for generation in seen)
    assert evaluate(DATA, result.weights, fitness)[0] == best[-1]
    np.testing.assert_array_equal(result.weights, snap(result.weights))
    assert not result.interrupted and result.search_seconds > 0


def test_a_seed_repeats_and_the_global_generators_are_left_alone(settings):
    random.seed(5)
    np.random.seed(5)
    first = search(DATA, *BOUNDS, settings)
    assert (random.random(), np.random.rand()) == (random.Random(5).random(), np.random.RandomState(5).rand())
    again = search(DATA, *BOUNDS, settings, on_generation=lambda _: (random.random(), np.random.rand()))
    assert first.history == again.history and first.weights.tolist() == again.weights.tolist()
    assert search(DATA, *BOUNDS, replace(settings, seed=1)).history != first.history


def test_a_seed_repeats_while_another_thread_draws_random_numbers(settings):
    def draw():
        while not done.is_set():
            random.random()

    alone, done, interval = search(DATA, *BOUNDS, settings), threading.Event(), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    threading.Thread(target=draw).start()
    try:
        assert search(DATA, *BOUNDS, settings).history == alone.history
    finally:
        done.set()
        sys.setswitchinterval(interval)


@given(
    st.builds(
        SearchSettings,
        **{name: st.sampled_from(CHOICES[name]) for name in ("engine", "selection", "crossover", "mutation")},
        pc=st.floats(0, 1),
        pm=st.floats(0, 1),
        population=st.integers(2, 9),
        step=st.none() | st.floats(0.001, 2),
    ),
    st.integers(1, 6),
    st.booleans(),
    st.sampled_from([0, 100]),
)
def test_every_proposal_is_within_bounds(settings, genes, has_start, top):
    space = Space.of(genes, BOUNDS[0][:genes], BOUNDS[1][:genes], np.full(genes, 3.0) if has_start else None)
    engine, generator = make_engine(space, settings), np.random.default_rng(0)
    chromosomes, state = engine.ask({}, generator)
    for _ in range(15):
        assert chromosomes.shape == (settings.population, genes) and chromosomes.dtype == np.int16
        assert (space.lower <= chromosomes).all() and (chromosomes <= space.upper).all()
        shape = (len(chromosomes), 2) if settings.engine == "nsga2" else len(chromosomes)
        state = engine.tell(state, chromosomes, generator.uniform(0, top, shape))
        before = {name: array.copy() for name, array in state.items()}
        chromosomes, proposed = engine.ask(state, generator)
        np.testing.assert_equal(state, before)
        state = proposed


def test_a_start_is_in_the_first_population(settings):
    good = search(DATA, *BOUNDS, settings)
    result = search(DATA, *BOUNDS, replace(settings, generations=0, step=1), start=good.weights)
    assert result.history[0].best >= good.history[-1].best > result.history[0].worst


@pytest.mark.parametrize("settings", [e for e in CHOICES["engine"] if e != "random"], indirect=True)
def test_the_pull_keeps_weights_near_the_start(settings):
    start = snap(np.mean(BOUNDS, axis=0))
    free, held = (search(DATA, *BOUNDS, replace(settings, pull=pull), start=start) for pull in (0, 30))
    far, near = (np.square(result.weights - start).sum() for result in (free, held))
    assert near < far / 2
    assert held.history[-1].best == pytest.approx(evaluate(DATA, held.weights)[0] - 30 * near)


def test_dev_is_only_reported_unless_it_chooses(settings):
    dev = random_data(seed=3)
    blind, watched = search(DATA, *BOUNDS, settings), search(DATA, *BOUNDS, settings, dev=dev)
    assert blind.weights.tolist() == watched.weights.tolist() and blind.history[-1].dev is None
    scores = [generation.dev for generation in watched.history]
    assert evaluate(dev, watched.weights)[0] == scores[-1]
    chosen = search(DATA, *BOUNDS, settings, dev=dev, choose_on_dev=True)
    assert chosen.history == watched.history and chosen.generation == np.argmax(scores)
    assert evaluate(dev, chosen.weights)[0] == max(scores)


def test_patience_stops_a_search_that_gains_nothing(settings):
    result = search(DATA, *BOUNDS, replace(settings, generations=5000, patience=4))
    assert result.history[-1].generation == result.generation + 4 and not result.interrupted


def test_thousands_of_genes_are_usable(settings):
    data = random_data(documents=40, links=30, codes=250, genes=8000)
    result = search(data, *bounds_for(data), replace(settings, generations=15, pm=0.01))
    assert result.history[-1].best > result.history[0].best


def test_cma_finds_the_top_of_an_uneven_bowl():
    target, steepness = np.linspace(-900, 900, 30), np.logspace(0, 3, 30)
    engine = make_engine(Space.of(30, -np.ones(30), np.ones(30), None), SearchSettings(engine="cma"))
    generator = np.random.default_rng(0)
    chromosomes, state = engine.ask({}, generator)
    for _ in range(200):
        scores = -np.square(chromosomes - target) @ steepness
        chromosomes, state = engine.ask(engine.tell(state, chromosomes, scores), generator)
    assert np.abs(chromosomes.mean(axis=0) - target).max() < 15


def children(parents, **settings):
    """The offspring of equally fit parents, without the one that is kept."""
    genes = parents.shape[1]
    engine = make_engine(
        Space.of(genes, -np.ones(genes), np.ones(genes), None),
        SearchSettings(population=len(parents), **settings),
    )
    random.seed(0)
    state = engine.tell({}, parents.astype(np.int16), np.ones(len(parents)))
    return engine.ask(state, np.random.default_rng(0))[0][1:]


@pytest.mark.parametrize("engine", GENETIC)
@pytest.mark.parametrize("crossover", CHOICES["crossover"])
def test_pc_is_the_chance_that_a_pair_is_crossed(engine, crossover):
    parents = np.repeat(np.arange(-400, 401)[:, None], 200, axis=1)
    crossed = np.ptp(children(parents, engine=engine, crossover=crossover, pc=0.3, pm=0), axis=1) > 0
    assert crossed.mean() == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("engine", GENETIC)
@pytest.mark.parametrize("mutation", CHOICES["mutation"])
def test_pm_is_the_chance_that_a_gene_moves(engine, mutation):
    moves = children(np.zeros((100, 1000)), engine=engine, mutation=mutation, pm=0.05, step=0.2)
    assert (moves != 0).mean() == pytest.approx(0.05, abs=0.003)
    assert moves[moves != 0].std() == pytest.approx(200, rel=0.05)


@pytest.mark.parametrize("engine", GENETIC)
@pytest.mark.parametrize(("selection", "mean"), [("tournament", 3 / 4), ("roulette", 2 / 3), ("rank", 2 / 3)])
def test_selection_favours_the_fit_and_keeps_the_fittest(engine, selection, mean):
    settings = SearchSettings(engine=engine, selection=selection, population=400, pc=0, pm=0)
    parents = np.random.default_rng(0).permutation(400).astype(np.int16)[:, None]
    state = {"chromosomes": parents, "scores": parents[:, 0] / 4}
    random.seed(0)
    chosen, _ = make_engine(Space.of(1, [0], [1], None), settings).ask(state, np.random.default_rng(0))
    assert chosen[0, 0] == 399 and chosen.mean() / 400 == pytest.approx(mean, abs=0.04)


@pytest.mark.parametrize("engine", GENETIC)
@pytest.mark.parametrize(("elite", "tournament"), [(0, 1), (5, 9)])
def test_the_elite_survives_and_a_larger_tournament_is_greedier(engine, elite, tournament):
    settings = SearchSettings(engine=engine, elite=elite, tournament=tournament, population=400, pc=0, pm=0)
    parents = np.arange(400, dtype=np.int16)[:, None]
    state = {"chromosomes": parents, "scores": parents[:, 0] / 4}
    with seeded(0, 0) as generator:
        chosen, _ = make_engine(Space.of(1, [0], [1], None), settings).ask(state, generator)
    assert len(chosen) == 400 and chosen[:elite, 0].tolist() == list(range(399, 399 - elite, -1))
    assert chosen.mean() / 400 == pytest.approx(tournament / (tournament + 1), abs=0.05)


def test_a_budget_is_spent_exactly_and_can_be_raised(settings, tmp_path):
    def run(budget, **options):
        return search(DATA, *BOUNDS, replace(settings, generations=None, evaluations=budget), **options)

    seen, path = [], tmp_path / "checkpoint.npz"
    whole = run(333, on_population=seen.append)
    assert whole.evaluations == whole.history[-1].evaluations == 333 and not whole.interrupted
    assert len(np.unique(np.vstack([population.weights for population in seen]), axis=0)) == 333
    assert run(111, checkpoint=path).evaluations == 111
    assert run(333, checkpoint=path, resume=True).history == whole.history
    with pytest.raises(EvocorefError, match="Raise --evaluations"):
        run(111, checkpoint=path, resume=True)


def test_a_budget_that_cannot_be_spent_ends_the_search(caplog):
    result = search(DATA, *BOUNDS, SearchSettings(pc=0, pm=0, generations=None, evaluations=1000))
    assert result.evaluations == 50 and not result.interrupted and "50 of 1,000" in caplog.text


def test_the_callback_sees_the_population_behind_each_row_of_the_history(settings):
    seen = []
    result = search(DATA, *BOUNDS, replace(settings, generations=3), on_population=seen.append)
    for population, row in zip(seen, result.history, strict=True):
        np.testing.assert_array_equal(population.fitness, evaluate(DATA, population.weights))
        assert (population.generation, population.genes) == (row.generation, DATA.ballots.genes)
        assert row.diversity == pytest.approx(population.weights.std(axis=0).mean())


def test_a_stalled_population_restarts_also_across_a_checkpoint(tmp_path):
    settings, path = SearchSettings(population=6, generations=40, pc=0, pm=0, restart=9), tmp_path / "c.npz"
    whole = search(DATA, *BOUNDS, settings)
    assert [row.evaluations for row in whole.history] == [6 * (1 + n // 10) for n in range(41)]
    for generations in (9, 15, 40):
        limited = replace(settings, generations=generations)
        resumed = search(DATA, *BOUNDS, limited, checkpoint=path, resume=path.exists())
    assert resumed.history == whole.history


def test_no_chromosome_is_scored_twice():
    assert search(DATA, *BOUNDS, SearchSettings(pc=0, pm=0, generations=20)).evaluations == 50


def test_forgetting_scores_changes_no_result(monkeypatch):
    settings = SearchSettings(generations=40)
    whole = search(DATA, *BOUNDS, settings)
    monkeypatch.setattr(objective, "CACHE_SIZE", 20)
    forgetful = search(DATA, *BOUNDS, settings)
    assert [row[:-1] for row in forgetful.history] == [row[:-1] for row in whole.history]
    assert forgetful.evaluations > whole.evaluations


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("pc", 1.5), ("pm", -0.1), ("pm", float("nan")), ("population", 1), ("generations", 2.5)],
        *[("engine", "neat"), ("fitness", "muc"), ("step", 0), ("pull", float("inf")), ("seed", -1)],
        *[("elite", 50), ("tournament", 0), ("evaluations", 49), ("restart", -1), ("generations", None)],
        *[("jobs", 0), ("backend", "mpi"), ("scheduler", "tcp://127.0.0.1:8786")],
    ],
)
def test_a_bad_setting_is_named_by_its_flag(name, value):
    with pytest.raises(EvocorefError, match=f"^--{name} "):
        SearchSettings(**{name: value})


@pytest.mark.parametrize(
    ("bounds", "options", "cause"),
    [
        (BOUNDS[::-1], {}, "lower bound"),
        (BOUNDS, {"start": np.zeros(3)}, "start must be 24"),
        (BOUNDS, {"choose_on_dev": True}, "--dev"),
        (BOUNDS, {"resume": True}, "--resume"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(bounds, options, cause):
    with pytest.raises(EvocorefError, match=cause):
        search(DATA, *bounds, SearchSettings(), **options)
