"""Random labelled ballots, and slow plain versions of what the kernel computes."""

import numpy as np

from evocoref.evolution import Labelled
from evocoref.voting.ballots import NONE, Answers, Ballots, Column, narrow, offsets_of, ranges


def tiny_data(coverage=None):
    """Three mentions. Stored samples hold digests of them, so they must not change."""
    column = Column("vote", np.array([1, 0, 1], np.uint8), np.array([0, 1], np.int32), np.ones(2))
    antecedents, traits = np.array([0, 1, 0], np.int32), np.zeros((3, 0), np.int32)
    ballots = Ballots(
        ["a", "b"], np.array([0, 3]), np.array([0, 0, 1, 3]), antecedents, [column], [], 0.5, traits
    )
    answers = Answers(
        np.array([0, -1, 0], np.int32), np.arange(3) == 2, np.array([2], np.int32), np.arange(2), coverage
    )
    return Labelled(ballots, answers)


def random_data(seed=0, documents=6, mentions=40, window=8, links=6, alone=2, codes=5, genes=24, traits=2):
    """Ballots in which right links favour some codes, so that there is something to learn."""
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, mentions + 1, documents)
    firsts = offsets_of(lengths)
    chains, anaphoric, sizes, chain_counts = [], [], [], []
    for length in lengths:
        entities = rng.integers(0, max(length // 3, 1), length)
        entities[rng.random(length) < 0.3] = NONE
        numbers = {}
        for entity in np.unique(entities[entities != NONE]):
            size = np.count_nonzero(entities == entity) + rng.integers(0, 2)  # some go undetected
            if size > 1:
                numbers[entity] = len(sizes)
                sizes.append(size)
        chain_counts.append(len(numbers))
        chains += [numbers.get(entity, NONE) for entity in entities]
        anaphoric += [
            entity in numbers and entity in entities[:place] for place, entity in enumerate(entities)
        ]
    chains, anaphoric = np.array(chains, np.int32), np.array(anaphoric, bool)
    numbers = np.arange(len(chains))
    counts = np.minimum(numbers - np.repeat(firsts[:-1], lengths), rng.integers(0, window + 1, len(chains)))
    anaphors = np.repeat(numbers, counts)
    antecedents = (anaphors - 1 - ranges(np.zeros_like(counts), counts)).astype(np.int32)
    right = (chains[anaphors] != NONE) & (chains[anaphors] == chains[antecedents])

    def column(name, favoured):
        drawn = np.where(
            favoured & (rng.random(len(favoured)) < 0.4), 1, rng.integers(0, codes, len(favoured))
        )
        values = rng.choice([1.0, 1.0, 1.0, 0.5, 0.25, -1.0, 1 / 3], codes)
        values[0] = 0
        return Column(name, narrow(drawn, codes), rng.integers(0, genes, codes).astype(np.int32), values)

    ballots = Ballots(
        genes=[f"gene {number}" for number in range(genes)],
        documents=firsts,
        offsets=offsets_of(counts),
        antecedents=antecedents,
        links=[column(f"link {number}", right) for number in range(links)],
        alone=[column(f"alone {number}", ~anaphoric) for number in range(alone)],
        threshold=0.5,
        traits=(
            rng.integers(1, 4, (len(chains), traits))
            * (rng.random((len(chains), traits)) < 0.3 / max(traits / 4, 1))
        ).astype(np.int32),
    )
    return Labelled(ballots, Answers(chains, anaphoric, np.array(sizes, np.int32), offsets_of(chain_counts)))


def bounds_for(data, seed=0):
    """A mix of heuristics, constraints and free genes."""
    kinds = np.random.default_rng(seed).integers(0, 3, len(data.ballots.genes))
    return np.array([0.0, -1, -1])[kinds], np.array([1.0, 0, 1])[kinds]


def chosen_antecedents(ballots, weights, guarded=False):
    chosen = ballots.choose(*ballots.points(weights))
    return np.append(ballots.antecedents, NONE)[ballots.guard(chosen) if guarded else chosen]


def plain_link_fitness(data, weights):
    """Link F1 and accuracy."""
    ballots, answers = data
    antecedents = chosen_antecedents(ballots, weights)
    linked = antecedents != NONE
    right = sum(answers.chains[m] == answers.chains[antecedents[m]] != NONE for m in np.flatnonzero(linked))
    f1 = 200 * right / max(linked.sum() + (answers.sizes - 1).sum(), 1)
    return f1, 100 * (right + (~linked & ~answers.anaphoric).sum()) / max(len(linked), 1)
