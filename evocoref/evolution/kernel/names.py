"""The counts behind the `names` fitness. A label rests on every link's probability, so no row is left out."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import NONE, POINTS, TEMPERATURE, offsets_of
from evocoref.voting.naming import LEAST_PROBABILITY, Naming, choose_label, follow_links

register_jitable(follow_links)
register_jitable(choose_label)
_NEGLIGIBLE = 16 * POINTS / TEMPERATURE  # points below the best row, at which a probability is under 1e-6


class NameBallots(NamedTuple):
    """Some documents' rows: one for each edge, and then one for each mention's null antecedent."""

    row_starts: NDArray  # row r has row_terms[row_starts[r] : row_starts[r + 1]]
    row_terms: NDArray
    term_genes: NDArray
    term_values: NDArray
    null_points: NDArray  # one number: the threshold
    edge_offsets: NDArray
    antecedents: NDArray
    chain_traits: NDArray
    names: NDArray
    right_names: NDArray


def name_ballots(data: Labelled, documents: range) -> NameBallots:
    ballots, answers = data.select(documents)
    if answers.names is None or answers.right_names is None:
        raise EvocorefError("the names fitness needs answers with names, as `load_labelled` gives them")
    edges, columns = len(ballots.antecedents), ballots.links + ballots.alone
    firsts = offsets_of([len(column.genes) for column in columns])
    voted = [np.flatnonzero((column.values != 0)[column.codes]) for column in columns]
    rows = [voted_rows + edges * (number >= len(ballots.links)) for number, voted_rows in enumerate(voted)]
    row_starts = offsets_of(np.bincount(np.concatenate(rows), minlength=edges + ballots.mention_count))
    row_terms, ends = np.empty(row_starts[-1], np.int32), row_starts[:-1].copy()
    for column, first, placed, voted_rows in zip(columns, firsts, rows, voted, strict=False):
        row_terms[ends[placed]] = column.codes[voted_rows] + first
        ends[placed] += 1
    return NameBallots(
        row_starts,
        row_terms,
        np.concatenate([column.genes for column in columns]),
        np.concatenate([column.values for column in columns]),
        np.array([round(ballots.threshold * POINTS)]),
        ballots.offsets,
        ballots.antecedents,
        ballots.traits,
        answers.names,
        answers.right_names,
    )


def count_names(ballots: NameBallots, chromosomes: NDArray) -> NDArray:
    """How many anaphors each chromosome names, and how many of them rightly."""
    term_points = np.rint(chromosomes.T[ballots.term_genes] * ballots.term_values[:, None]).astype(np.int32)
    points = _row_points(ballots.row_starts, ballots.row_terms, np.ascontiguousarray(term_points))
    points[:, len(ballots.antecedents) :] += ballots.null_points[0]
    columns = [np.ascontiguousarray(ballots.names[name]) for name in ballots.names.dtype.names or ()]
    graph = ballots.edge_offsets, ballots.antecedents, ballots.chain_traits
    arguments = [*graph, *columns, ballots.right_names]
    return np.array([_count(chromosome_points, *arguments) for chromosome_points in points], np.int64).T


@cached_njit(nogil=True)
def _row_points(starts: NDArray, terms: NDArray, term_points: NDArray) -> NDArray:
    lanes = term_points.shape[1]
    points, total = np.empty((lanes, len(starts) - 1), np.int32), np.empty(lanes, np.int32)
    for row in range(len(starts) - 1):
        total[:] = 0
        for index in range(starts[row], starts[row + 1]):
            lane_points = term_points[terms[index]]
            for lane in range(lanes):
                total[lane] += lane_points[lane]
        points[:, row] = total
    return points


@cached_njit(nogil=True)
def _chains_and_edges(
    points: NDArray, offsets: NDArray, antecedents: NDArray, traits: NDArray
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each mention's chain, by its first mention, as `Ballots.guard` leaves it; and the likely edges."""
    count, edges = len(offsets) - 1, len(antecedents)
    chains, chain_traits = np.arange(count), traits.copy()
    kept_offsets, kept, probabilities = (
        np.zeros(count + 1, np.int64),
        np.empty_like(antecedents),
        np.empty(edges),
    )
    odds, end = np.empty(edges), 0
    for mention in range(count):
        best, chosen = points[edges + mention], NONE
        for edge in range(offsets[mention], offsets[mention + 1]):
            if points[edge] > best:
                best, chosen = points[edge], edge
        total = np.exp(TEMPERATURE / POINTS * (points[edges + mention] - best))
        for edge in range(offsets[mention], offsets[mention + 1]):
            gap = points[edge] - best
            odds[edge] = np.exp(TEMPERATURE / POINTS * gap) if gap > -_NEGLIGIBLE else 0.0
            total += odds[edge]
        for edge in range(offsets[mention], offsets[mention + 1]):
            if odds[edge] / total >= LEAST_PROBABILITY:
                kept[end], probabilities[end] = antecedents[edge], odds[edge] / total
                end += 1
        kept_offsets[mention + 1] = end
        if chosen != NONE:
            chain, clashes = chains[antecedents[chosen]], False
            for trait in range(traits.shape[1]):
                value, held = traits[mention, trait], chain_traits[chain, trait]
                clashes |= value != 0 and held != 0 and value != held
            if not clashes:
                chains[mention] = chain
                for trait in range(traits.shape[1]):
                    chain_traits[chain, trait] = max(chain_traits[chain, trait], traits[mention, trait])
    return chains, kept_offsets, kept, probabilities


@cached_njit(nogil=True)
def _count(
    points: NDArray,
    offsets: NDArray,
    antecedents: NDArray,
    traits: NDArray,
    wordings: NDArray,
    merits: NDArray,
    needs_name: NDArray,
    nominal: NDArray,
    judged: NDArray,
    referents: NDArray,
    gold: NDArray,
    right_names: NDArray,
) -> tuple[int, int]:
    chains, kept_offsets, kept, probabilities = _chains_and_edges(points, offsets, antecedents, traits)
    naming = Naming(wordings, merits, needs_name, kept_offsets, kept, probabilities)
    # A counting sort brings each chain's members together, in order.
    starts = np.zeros(len(chains) + 1, np.int64)
    asked, has_name = np.zeros(len(chains), np.bool_), np.zeros(len(chains), np.bool_)
    for mention, chain in enumerate(chains):
        starts[chain + 1] += 1
        asked[chain] |= judged[mention]
        has_name[chain] |= nominal[mention]
    starts = np.cumsum(starts)
    by_chain, ends = np.empty_like(chains), starts.copy()
    for mention, chain in enumerate(chains):
        by_chain[ends[chain]] = mention
        ends[chain] += 1

    named, right, chances = 0, 0, np.zeros(len(chains))
    for chain in np.flatnonzero(asked & has_name):
        members = by_chain[starts[chain] : starts[chain + 1]]
        source = choose_label(naming, chains, members, chances) if len(members) > 1 else NONE
        for mention in members:
            named += judged[mention] and len(members) > 1
            if judged[mention] and referents[mention] != 0 and source != NONE:
                pair = referents[mention] ^ wordings[source]
                place = np.searchsorted(right_names, pair)
                right += gold[mention] == gold[source] or (
                    place < len(right_names) and right_names[place] == pair
                )
    return named, right
