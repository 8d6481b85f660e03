"""The fitness of a set of rules, as `evolve` would measure it."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.fitness import evaluate
from evocoref.evolution.records import Labelled
from evocoref.evolution.rules.problem import Problem
from evocoref.evolution.rules.table import CodedRule
from evocoref.evolution.settings import BY_NAMES
from evocoref.voting.ballots import POINTS, TEMPERATURE, Column, narrow
from evocoref.voting.naming import LEAST_PROBABILITY

SHIFTS = np.array([0, -50, 50, -100, 100, -150, 150, -200, 200]) / POINTS  # of the threshold; the least first


def fitness_of(problem: Problem, rules: dict[CodedRule, float], fitness: str, shifts: NDArray) -> NDArray:
    """The fitness of some rules, once for each of `shifts`, which is added to every link's score."""
    ballots, answers = problem.data
    points = problem.link_points(rules)
    linked = np.flatnonzero(np.diff(ballots.offsets))
    best = np.zeros(ballots.mention_count, points.dtype)
    best[linked] = np.maximum.reduceat(points, ballots.offsets[linked]) if len(linked) else 0
    # Only the best link can be chosen, but the names score depends on every likely link.
    reach = np.log(10 / LEAST_PROBABILITY) * POINTS / TEMPERATURE if fitness in BY_NAMES else 0
    kept = points >= (best - int(reach))[problem.table.edges.anaphors]
    shift = Column(
        "shift", np.ones(ballots.mention_count, np.uint8), np.ones(2, np.int32), np.array([0, -1.0])
    )
    ballots = replace(
        ballots.with_edges(kept),
        genes=["points", "shift"],
        links=[_column(points[kept])],
        alone=[_column(problem.points[1]), shift],
        threshold=0.0,
    )
    return evaluate(Labelled(ballots, answers), np.column_stack([np.ones(len(shifts)), shifts]), fitness)


def with_best_threshold(
    problem: Problem, rules: dict[CodedRule, float], fitness: str
) -> tuple[dict[CodedRule, float], float]:
    """Shift the rules' threshold to maximise a fitness, and return them with that fitness."""
    scores = fitness_of(problem, rules, fitness, SHIFTS)
    return rules | {(): rules[()] + TEMPERATURE * float(SHIFTS[scores.argmax()])}, float(scores.max())


def _column(points: NDArray) -> Column:
    values, codes = np.unique(points, return_inverse=True)
    return Column("points", narrow(codes, len(values)), np.zeros(len(values), np.int32), values / POINTS)
