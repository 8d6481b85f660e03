"""Ballots packed for speed, once before a search."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.compiling import cached_njit
from evocoref.evolution.kernel.blocks import merge_columns
from evocoref.evolution.kernel.dominance import undominated
from evocoref.evolution.kernel.encoding import NULL_DISTANCE, encode_choices
from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import NONE, POINTS, offsets_of, ranges

TILE = 8  # a row's terms are summed this many at a time


class Packed(NamedTuple):
    """The ballots of some consecutive documents. A term is a gene with the value of a vote for it.

    The rows of the links come first, and then each mention's row for the null antecedent. A row is held
    twice: as one sub-row from each block, for `shortlist`, and as its list of terms, for `choice`.

    Mentions are sorted by their number of candidates, and then by their first null sub-row. Similar
    neighbours suit the processor's caches and its branch prediction. A position is an index in that order.
    """

    order: NDArray  # the mention at each position
    offsets: NDArray  # the mention at position p has the link rows from offsets[p] to offsets[p + 1]
    links: NDArray  # (link rows, blocks): ids of sub-rows
    nulls: NDArray  # (positions, blocks): the same for the null antecedent
    choices: NDArray  # the choice that each row stands for: see `encoding`
    sub_rows: NDArray  # sub-row s has sub_row_terms[sub_rows[s] : sub_rows[s + 1]]
    sub_row_terms: NDArray
    rows: NDArray  # row r has tiles[rows[r] : rows[r + 1]]
    tiles: NDArray  # (tiles, TILE): terms; a row's last tile is padded with a term worth 0
    genes: NDArray  # of each term
    values: NDArray  # of each term
    threshold: NDArray  # one number, in points
    largest_choice: NDArray  # one number


def split(data: Labelled, parts: int) -> list[range]:
    """At most `parts` ranges of documents, with about as many rows in each."""
    ballots = data.ballots
    rows = ballots.offsets[ballots.documents] + ballots.documents
    cuts = np.abs(rows - np.linspace(0, rows[-1], parts + 1)[1:-1, None]).argmin(axis=1)
    ends = sorted({0, *cuts.tolist(), len(rows) - 1})
    return [range(first, end) for first, end in pairwise(ends)] or [range(0)]


def pack(data: Labelled, documents: range, bounds: tuple[NDArray, NDArray] | None = None) -> Packed:
    """Pack some documents. Given the bounds of the weights, leave out the rows that cannot win."""
    ballots, answers = data
    mentions = slice(*ballots.documents[[documents.start, documents.stop]].tolist())
    offsets = ballots.offsets[mentions.start : mentions.stop + 1].astype(np.int64)
    edges = slice(int(offsets[0]), int(offsets[-1]))
    offsets -= edges.start
    choices = _link_choices(data, mentions, edges)
    links, nulls, codes, widths = merge_columns(ballots, mentions, edges)
    columns = ballots.links + ballots.alone
    # The gene and the value of each code. One more code, worth 0, serves as padding.
    genes = np.concatenate([*(column.genes for column in columns), [0]]).astype(np.int32)
    values = np.concatenate([*(column.values for column in columns), [0.0]])

    if bounds is not None:
        lower, upper = (np.asarray(bound, np.float64)[genes] for bound in bounds)
        kept = undominated(offsets, links, codes, widths, genes, values, lower, upper)
        links, choices, offsets = links[kept], choices[kept], offsets_of(kept)[offsets]
    order = np.lexsort([*nulls.T[:1], np.diff(offsets)])
    moved = ranges(offsets[order], offsets[order + 1])
    links, nulls = links[moved], nulls[order]
    null_choices = encode_choices(NULL_DISTANCE, right=~answers.anaphoric[mentions][order])
    choices = np.concatenate([choices[moved], null_choices])

    term_genes, term_values, term_of_code = _distinct_terms(genes, values)
    voting = (values != 0)[codes]
    sub_rows = offsets_of(voting.sum(axis=1))
    sub_row_terms = term_of_code[codes[voting]].astype(np.uint16 if len(term_genes) <= 1 << 16 else np.uint32)
    tile_counts = np.concatenate([_count_tiles(links, sub_rows), _count_tiles(nulls, sub_rows)])
    rows = offsets_of(tile_counts).astype(np.uint32)
    padding = term_of_code[-1]
    tiles = np.full((rows[-1], TILE), padding, sub_row_terms.dtype)
    for ids, row_starts in ((links, rows), (nulls, rows[len(links) :])):
        _fill_tiles(ids, sub_rows, sub_row_terms, row_starts, tiles.ravel())
    return Packed(
        order=order.astype(np.uint32),
        offsets=offsets_of(np.diff(offsets)[order]),
        links=links,
        nulls=nulls,
        choices=choices,
        sub_rows=sub_rows,
        sub_row_terms=sub_row_terms,
        rows=rows,
        tiles=tiles,
        genes=term_genes,
        values=term_values,
        threshold=np.array([round(ballots.threshold * POINTS)]),
        largest_choice=np.array([choices.max(initial=1)]),
    )


def _distinct_terms(genes: NDArray, values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The genes and the values of the distinct pairs, and the number of each given pair among them."""
    pairs = genes + 1j * values  # NumPy sorts complex numbers as pairs: by real part, then by imaginary
    distinct, numbers = np.unique(pairs, return_inverse=True)
    return distinct.real.astype(np.uint32), distinct.imag.copy(), numbers


def _link_choices(data: Labelled, mentions: slice, edges: slice) -> NDArray:
    ballots, answers = data
    counts = np.diff(ballots.offsets[mentions.start : mentions.stop + 1])
    anaphors = np.repeat(np.arange(mentions.start, mentions.stop, dtype=np.int32), counts)
    antecedents, chains = ballots.antecedents[edges], answers.chains[anaphors]
    right = (chains != NONE) & (chains == answers.chains[antecedents])
    return encode_choices(anaphors - antecedents, right)


@cached_njit(nogil=True)
def _count_tiles(ids: NDArray, sub_rows: NDArray) -> NDArray:
    counts = np.empty(len(ids), np.int64)
    for row in range(len(ids)):
        terms = 0
        for block in range(ids.shape[1]):
            terms += sub_rows[ids[row, block] + 1] - sub_rows[ids[row, block]]
        counts[row] = (terms + TILE - 1) // TILE
    return counts


@cached_njit(nogil=True)
def _fill_tiles(ids: NDArray, sub_rows: NDArray, terms: NDArray, rows: NDArray, flat_tiles: NDArray) -> None:
    """Write out the terms of each row's sub-rows, from the start of its first tile."""
    for row in range(len(ids)):
        end = rows[row] * TILE
        for block in range(ids.shape[1]):
            for index in range(sub_rows[ids[row, block]], sub_rows[ids[row, block] + 1]):
                flat_tiles[end] = terms[index]
                end += 1
