"""The compiled kernel against the plain definitions in `ballots` and `scoring`."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from evolution.synthetic import bounds_for, chosen_antecedents, plain_link_fitness, random_data
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from evocoref import scoring
from evocoref.document import Chain, Document, Mention, Post, Sentence, Word
from evocoref.errors import EvocorefError
from evocoref.evolution import Labelled, evaluate
from evocoref.evolution.fitness import count, make_shard
from evocoref.evolution.kernel.assignment import SCRATCH_ROWS, best_assignment
from evocoref.evolution.kernel.choice import choose
from evocoref.evolution.kernel.packing import pack, split
from evocoref.voting.ballots import NONE, POINTS, Column, offsets_of, snap

datasets = st.builds(
    random_data,
    seed=st.integers(0, 10_000),
    documents=st.integers(1, 6),
    mentions=st.integers(0, 60),
    links=st.integers(0, 8),
    alone=st.integers(0, 3),
    codes=st.integers(2, 6),
    genes=st.integers(1, 12),
    traits=st.sampled_from([0, 1, 3, 40]),
)


def population(data, size=8):
    """Half of the chromosomes take only a few values, so that ties are common."""
    weights = np.random.default_rng(1).uniform(*bounds_for(data), (size, len(data.ballots.genes)))
    weights[::2] = np.rint(weights[::2] * 2) / 2
    return snap(weights)


def relatives(data, size=8):
    """Chromosomes as evolution leaves them: each differs from one ancestor in a few genes."""
    rng, ancestor = np.random.default_rng(2), population(data)[len(data.ballots.genes) % 2]
    moves = rng.normal(0, 0.2, (size, len(ancestor))) * (rng.random((size, len(ancestor))) < 1 / size)
    return snap(np.clip(ancestor + moves, *bounds_for(data)))


populations = st.sampled_from([population, relatives])


def in_points(weights):
    return np.rint(weights * POINTS).astype(np.int16)


def assert_same_choices(data, weights, bounds=None):
    common, by_lane = choose(pack(data, range(len(data.ballots.documents) - 1), bounds), in_points(weights))
    for lane, row in enumerate(weights):
        choices = common.copy()
        choices[common < 0] = by_lane[~common[common < 0], lane]
        distances = choices >> 1
        antecedents = np.where(distances > 0, np.arange(len(choices)) - distances, NONE)
        np.testing.assert_array_equal(antecedents, chosen_antecedents(data.ballots, row))
    return by_lane


@given(datasets, populations, st.sampled_from([1, 2, 8, 64]), st.booleans())
def test_the_kernel_chooses_as_ballots_do_ties_included(data, make, size, pruned):
    assert_same_choices(data, make(data, size), bounds_for(data) if pruned else None)


@pytest.mark.parametrize("blocks", range(1, 19))
def test_the_kernel_sums_any_number_of_blocks(blocks):
    data = random_data(links=blocks, codes=40, genes=200)
    assert pack(data, range(6)).links.shape[1] == blocks
    assert_same_choices(data, relatives(data))


def test_a_close_population_leaves_few_mentions_undecided():
    data = random_data(documents=20, codes=40, genes=200)
    ancestor = population(data)[1]
    close = snap(ancestor + np.random.default_rng(0).normal(0, 0.002, (64, 200)))
    few, many = (len(assert_same_choices(data, weights)) for weights in (close, population(data, 64)))
    assert 0 < few < many / 5


@given(datasets, populations)
def test_link_f1_and_accuracy_follow_their_definitions(data, make):
    weights = make(data)
    scores = np.stack([evaluate(data, weights, "f1"), evaluate(data, weights, "accuracy")], axis=1)
    np.testing.assert_allclose(scores, [plain_link_fitness(data, row) for row in weights])


def as_documents(data, weights):
    """The gold and the predicted chains, over one word a mention."""
    ballots, answers = data
    roots = list(range(ballots.mention_count))
    for mention, antecedent in enumerate(chosen_antecedents(ballots, weights, guarded=True)):
        roots[mention] = mention if antecedent == NONE else roots[antecedent]
    gold = answers.chains.tolist()
    for chain, size in enumerate(answers.sizes):
        gold += [chain] * (size - gold.count(chain))  # the undetected mentions

    def document(labels):
        chains = {}
        for place, label in enumerate(labels):
            chains.setdefault(label, Chain([])).mentions.append(Mention(0, place, (place,)))
        chains.pop(NONE, None)
        words = [Word("x", place, place + 1) for place in range(len(gold))]
        return Document("d", [Post("1", "x" * len(gold))], None, [Sentence(0, words)], list(chains.values()))

    return document(gold), document(roots)


@given(datasets, populations)
def test_chain_fitness_is_the_scorers_figure(data, make):
    weights = make(data, 4)
    expected = [scoring.score([as_documents(data, row)]) for row in weights]
    np.testing.assert_allclose(evaluate(data, weights, "conll"), [s.conll for s in expected], atol=1e-5)
    np.testing.assert_allclose(evaluate(data, weights, "lea"), [s.lea.f1 for s in expected], atol=1e-5)


@given(st.integers(0, 10_000), st.integers(1, 14), st.integers(1, 14), st.sampled_from([2, 5, 1000]))
def test_the_assignment_is_the_heaviest(seed, rows, columns, heaviest):
    rng = np.random.default_rng(seed)
    for density in (0.1, 0.2, 0.4, 1):
        dense = rng.integers(1, heaviest + 1, (rows, columns)) * (rng.random((rows, columns)) < density)
        starts, targets = offsets_of((dense > 0).sum(axis=1)), np.nonzero(dense)[1].astype(np.uint32)
        scratch = rng.integers(-5, 5, (SCRATCH_ROWS, 15))
        total = best_assignment(rows, starts, targets, dense[dense > 0], scratch)
        assert total == dense[linear_sum_assignment(dense, maximize=True)].sum()


@given(datasets, st.integers(2, 9), st.sampled_from(["links", "chains"]))
def test_counts_do_not_depend_on_the_shards(data, parts, kernel):
    chromosomes = in_points(population(data))
    whole, shared = (
        sum(
            count(make_shard(data, documents, bounds_for(data)), chromosomes, kernel)
            for documents in split(data, number)
        )
        for number in (1, parts)
    )
    np.testing.assert_array_equal(whole, shared)


def test_rows_that_cannot_win_are_dropped():
    data = random_data(links=2, codes=3, window=30)
    genes = len(data.ballots.genes)
    everything, distinct, undominated = (
        len(pack(data, range(6), bounds).links)
        for bounds in (None, (-np.ones(genes), np.ones(genes)), (np.zeros(genes), np.ones(genes)))
    )
    assert len(data.ballots.antecedents) == everything > distinct > undominated


@pytest.mark.parametrize(("size", "kind"), [(0.1, np.int16), (1, np.int32)])
def test_sums_widen_only_when_they_might_overflow(size, kind):
    data = random_data(links=200, genes=3)
    weights = size * np.array([[1.0, 1, 1], [-1, -1, -1], [1, -1, 1]])
    assert assert_same_choices(data, weights).dtype == kind


def test_sums_far_from_zero_are_shifted_to_fit_16_bits():
    data = random_data(links=90, genes=1, codes=2)
    links = [replace(column, values=np.array([0, 0.7])) for column in data.ballots.links]
    data = Labelled(replace(data.ballots, links=links, threshold=44.1), data.answers)
    assert data.ballots.points(np.ones(1))[0].max() > np.iinfo(np.int16).max
    by_lane = assert_same_choices(data, np.array([[1], [0.9]]))
    assert by_lane.dtype == np.int16 and len(by_lane)


def test_a_far_antecedent_and_a_column_of_very_many_codes():
    data = random_data(seed=4, documents=1, mentions=30_000, window=12, traits=0)
    ballots, rng = data.ballots, np.random.default_rng(0)
    ballots.antecedents[-1] = 0
    edges = len(ballots.antecedents)
    assert ballots.mention_count > 1 << 14 and edges > 1 << 16
    genes = rng.integers(0, len(ballots.genes), edges).astype(np.int32)
    ballots.links.append(Column("dense", np.arange(edges, dtype=np.uint32), genes, rng.random(edges)))
    assert assert_same_choices(data, population(data), bounds_for(data)).dtype == np.int32


@pytest.mark.parametrize("make", [population, relatives])
def test_a_chromosomes_conll_fitness_does_not_depend_on_its_population(make):
    data = random_data()
    weights = make(data, 70)
    assert evaluate(data, weights, "conll").tolist() == [evaluate(data, row, "conll")[0] for row in weights]


def test_a_population_may_be_wider_than_a_vector():
    data = random_data()
    weights = population(data, 150)
    np.testing.assert_allclose(evaluate(data, weights), [plain_link_fitness(data, row)[0] for row in weights])


@pytest.mark.parametrize("weights", [np.zeros((2, 5)), np.full((1, 24), np.nan)])
def test_weights_that_do_not_fit_are_refused(weights):
    with pytest.raises(EvocorefError, match="24 finite numbers"):
        evaluate(random_data(), weights, "f1")


def test_settings_are_imported_without_numba():
    code = "import sys, evocoref.evolution.settings; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
