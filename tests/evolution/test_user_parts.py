"""A user's operators, fitness and engine in the search."""

import random
import runpy
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import gauss

import numpy as np
import pytest
from deap import tools
from evolution.synthetic import bounds_for, random_data

from evocoref.errors import EvocorefError, InputError
from evocoref.evolution import SearchSettings, check_engine, evaluate, search
from evocoref.runtime.user_code import UserPart

EXAMPLE_FILE = Path(__file__).parents[2] / "examples" / "my_parts.py"
EXAMPLES = runpy.run_path(str(EXAMPLE_FILE))
DifferentialEvolution = EXAMPLES["DifferentialEvolution"]
DATA = random_data(documents=12)
BOUNDS = bounds_for(DATA)
SETTINGS = SearchSettings(population=12, generations=12, pm=0.1)


def run(checkpoint=None, resume=False, on_population=None, **settings):
    options = {"checkpoint": checkpoint, "resume": resume, "on_population": on_population}
    return search(DATA, *BOUNDS, replace(SETTINGS, **settings), **options)


def jitter(individual):
    individual[random.randrange(len(individual))] += np.random.normal(0, 0.3)
    return (individual,)


@pytest.mark.parametrize(
    "parts",
    [
        {"selection": partial(tools.selTournament, tournsize=5)},
        {"selection": tools.selRoulette},
        {"selection": tools.selStochasticUniversalSampling},
        {
            "selection": partial(
                tools.selDoubleTournament, fitness_size=3, parsimony_size=1, fitness_first=True
            )
        },
        {"selection": tools.selLexicase},
        {"crossover": tools.cxTwoPoint},
        {"crossover": partial(tools.cxUniform, indpb=0.5)},
        {"crossover": partial(tools.cxSimulatedBinaryBounded, eta=5)},
        {"mutation": partial(tools.mutGaussian, mu=0, sigma=2, indpb=0.2)},
        {"mutation": partial(tools.mutPolynomialBounded, eta=5)},
        {"mutation": jitter},
        {"mutation": lambda individual: ([weight + gauss(0, 0.1) for weight in individual],)},
        {"engine": "nsga2", "selection": partial(tools.selTournament, tournsize=2), "mutation": jitter},
        {"engine": DifferentialEvolution(scale=0.7)},
        {"engine": partial(DifferentialEvolution, scale=0.7)},
        {"fitness": lambda counts: (counts.right_links - counts.links,)},
    ],
)
def test_a_part_works_repeats_and_resumes(parts, tmp_path):
    random.seed(5)
    np.random.seed(5)
    seen = []
    whole = run(on_population=seen.append, **parts)
    assert (random.random(), np.random.rand()) == (random.Random(5).random(), np.random.RandomState(5).rand())
    assert whole.history[-1].best > whole.history[0].best
    assert all((BOUNDS[0] <= p.weights).all() and (p.weights <= BOUNDS[1]).all() for p in seen)
    run(tmp_path / "checkpoint.npz", generations=5, **parts)
    assert run(tmp_path / "checkpoint.npz", resume=True, **parts).history == whole.history != run().history


def test_deaps_operators_given_as_functions_match_the_named_ones():
    given = run(selection=partial(tools.selTournament, tournsize=5), crossover=tools.cxTwoPoint)
    assert given.history == run(tournament=5, crossover="two-point").history


def test_a_mutation_without_its_own_rate_gets_pm():
    seen = []
    mutation = partial(tools.mutGaussian, mu=0, sigma=0.01)
    run(on_population=seen.append, mutation=mutation, selection=lambda p, k: p[:k], pc=0, elite=0, pm=0.3)
    moved = np.diff([population.weights for population in seen], axis=0) != 0
    assert moved.mean() == pytest.approx(0.3, abs=0.04)


def test_a_users_operator_repeats_while_another_thread_draws_random_numbers():
    def mutation(individual):
        other = threading.Thread(target=lambda: [random.random() for _ in range(draws[0])])
        other.start()
        other.join()
        return tools.mutGaussian(individual, 0, random.random(), 0.1)

    draws = [0]
    alone = run(mutation=mutation)
    draws[0] = 3
    assert run(mutation=mutation).history == alone.history


@pytest.mark.parametrize("backend", ["threads", "processes", "dask"])
def test_users_parts_give_one_result_on_any_backend(backend):
    parts = {"mutation": jitter, "fitness": lambda counts: counts.precision + counts.lea}
    assert run(backend=backend, jobs=1 if backend == "dask" else 2, **parts).history == run(**parts).history


def test_a_fitness_function_gets_the_counts_behind_the_built_in_ones():
    weights = np.random.default_rng(0).uniform(*BOUNDS, (5, len(BOUNDS[0])))
    for name, function in {
        "precision": lambda c: 100 * c.right_links / c.links,
        "recall": lambda c: 100 * c.right_links / c.gold_links,
        "accuracy": lambda c: 100 * c.right_choices / c.mentions,
        "f1": lambda c: 2 * c.precision * c.recall / (c.precision + c.recall),
        "conll": lambda c: (c.muc + c.b3 + c.ceafe) / 3,
    }.items():
        np.testing.assert_allclose(evaluate(DATA, weights, function), evaluate(DATA, weights, name))


def scaled(factor):
    return lambda counts: factor * counts.f1


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("selection", partial(tools.selTournament, tournsize=5), partial(tools.selTournament, tournsize=4)),
        ("selection", tools.selBest, "tournament"),
        ("fitness", lambda counts: counts.f1 + 1, lambda counts: counts.f1 + 2),
        ("fitness", scaled(1), scaled(2)),
        ("engine", DifferentialEvolution(0.5), DifferentialEvolution(0.6)),
    ],
)
def test_resuming_with_another_part_is_refused(name, first, second, tmp_path):
    run(tmp_path / "checkpoint.npz", generations=1, **{name: first})
    with pytest.raises(InputError, match=f"differs from the checkpoint's in --{name}"):
        run(tmp_path / "checkpoint.npz", resume=True, **{name: second})


def test_a_part_is_recognised_in_another_process():
    script = (
        "import runpy, sys; from evocoref.runtime.user_code import UserPart as P\n"
        "e = runpy.run_path(sys.argv[1])\n"
        "print(*map(P.from_object, [e['mutate'], e['f_half'], e['DifferentialEvolution']()]))"
    )
    there = subprocess.check_output([sys.executable, "-c", script, EXAMPLE_FILE], text=True).split()
    here = EXAMPLES["mutate"], EXAMPLES["f_half"], DifferentialEvolution()
    assert there == list(map(UserPart.from_object, here))


class Pickling(DifferentialEvolution):
    def tell(self, state, chromosomes, scores):
        return {"model": object()}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"selection": lambda population, k: population[:2]}, "must return k of the individuals"),
        ({"selection": tools.selTournament}, "--selection .*selTournament.* raised TypeError.*tournsize"),
        ({"crossover": lambda first, second: first}, "--crossover .* must return a tuple"),
        ({"mutation": lambda individual: (individual[1:],)}, "each of 24 finite numbers"),
        ({"mutation": lambda individual: ([np.nan] * 24,)}, "each of 24 finite numbers"),
        ({"fitness": lambda counts: 1 / 0}, r"test_user_parts.py, line \d+: --fitness .* ZeroDivisionError"),
        ({"fitness": lambda counts: counts.f2}, "no 'f2'. They have: links"),
        ({"fitness": lambda counts: None}, "one finite number, not None"),
        ({"fitness": lambda counts: -1, "selection": "roulette"}, "negative fitness"),
        ({"engine": "cma", "mutation": jitter}, "cannot call your --mutation"),
        ({"engine": object()}, "no method setup"),
        ({"engine": Pickling}, "'model' does not"),
    ],
)
def test_a_faulty_part_is_named_with_its_cause(parts, cause):
    with pytest.raises(EvocorefError, match=cause):
        run(**parts)


class KeepsStateOnItself(DifferentialEvolution):
    def ask(self, state, generator):
        self.scale *= 0.95
        return super().ask(state, generator)


class DrawsUnseeded(DifferentialEvolution):
    def ask(self, state, generator):
        return super().ask(state, np.random.default_rng())


class IgnoresTheStart(DifferentialEvolution):
    def setup(self, space, settings):
        super().setup(replace(space, start=None), settings)


class NeverMoves(DifferentialEvolution):
    def ask(self, state, generator):
        return (state["chromosomes"], state) if state else super().ask(state, generator)


@pytest.mark.parametrize(
    ("engine", "rule"),
    [
        (KeepsStateOnItself, "a resumed run"),
        (DrawsUnseeded, "one seed"),
        (IgnoresTheStart, "space.start"),
        (NeverMoves, "must rise"),
    ],
)
def test_the_conformance_test_names_the_broken_rule(engine, rule):
    with pytest.raises(EvocorefError, match=rule):
        check_engine(engine)
