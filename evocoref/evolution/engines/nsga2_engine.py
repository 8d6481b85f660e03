"""NSGA-II (Deb et al., 2002) on DEAP, which seeks the front of link precision against link recall."""

import numpy as np
from deap import tools
from numpy.typing import NDArray

from evocoref.evolution.engines import user_operators
from evocoref.evolution.engines.deap_engine import DeapEngine
from evocoref.evolution.engines.protocol import State
from evocoref.runtime.user_code import UserPart


class Nsga2Engine(DeapEngine):
    objectives = ("precision", "recall")

    def elite(self, state: State) -> list[int]:
        return []  # parents compete with their children in `tell`

    def select(self, state: State, count: int) -> list[int]:
        population = user_operators.individuals(state["chromosomes"], state["scores"])
        for individual, distance in zip(population, state["crowding"].tolist(), strict=True):
            individual.fitness.crowding_dist = distance
        if isinstance(self.settings.selection, UserPart):
            repeated = (population * count)[: max(count, len(population))]
            return user_operators.select(self.settings.selection, repeated, count)
        # DEAP draws its tournaments four at a time, and needs more individuals than it chooses.
        entrants = population * (count // len(population) + 4)
        return [parent.row for parent in tools.selTournamentDCD(entrants, count)[:count]]

    def tell(self, state: State, chromosomes: NDArray, scores: NDArray) -> State:
        if state:
            chromosomes = np.concatenate([chromosomes, state["chromosomes"]])
            scores = np.concatenate([scores, state["scores"]])
        # Many chromosomes choose the same links. Keep the newest of each score, or they fill the front.
        scores, rows = np.unique(scores, axis=0, return_index=True)
        candidates = [user_operators.Individual((), s, row) for row, s in enumerate(scores.tolist())]
        survivors = tools.selNSGA2(candidates, self.settings.population, nd="log")
        kept = [survivor.row for survivor in survivors]
        return {
            "chromosomes": chromosomes[rows[kept]],
            "scores": scores[kept],
            "crowding": np.array([survivor.fitness.crowding_dist for survivor in survivors]),
        }


ENGINE = Nsga2Engine
