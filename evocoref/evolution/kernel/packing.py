"""Ballots packed for speed, once before a search."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.evolution.kernel.blocks import merge_columns
from evocoref.evolution.kernel.dominance import contenders
from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import NONE, POINTS, offsets_of, ranges

RUN = 8  # terms are summed this many at a time


class Packed(NamedTuple):
    """The ballots of a run of documents. A term is a gene with the value of a vote for it.

    Each row is held twice: as one sub-row from each block, and as its list of terms. Mentions are sorted so
    that neighbours are alike, which suits the processor's caches and its guesses at the ends of loops.
    """

    order: NDArray  # the mention at each place
    offsets: NDArray  # the mention at place p has the link rows from offsets[p] to offsets[p + 1]
    links: NDArray  # (link rows, blocks): ids of sub-rows
    alone: NDArray  # (places, blocks): the rows for "no antecedent", numbered after the link rows
    tags: NDArray  # of each row: twice the distance to its antecedent in mentions, plus 1 if it is right
    sub_rows: NDArray  # sub-row s has the terms from sub_rows[s] to sub_rows[s + 1] of sub_row_terms
    sub_row_terms: NDArray
    rows: NDArray  # and likewise a whole row has runs of row_terms
    row_terms: NDArray  # (runs, RUN)
    genes: NDArray  # of each term
    values: NDArray  # of each term
    threshold: NDArray  # one number, in points
    farthest: NDArray  # one number: the largest tag


def split(data: Labelled, parts: int) -> list[range]:
    """At most `parts` runs of documents, with about as many rows in each."""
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
    tags = _link_tags(data, mentions, edges)
    links, alone, codes, widths = merge_columns(ballots, mentions, edges)
    columns = ballots.links + ballots.alone
    genes = np.concatenate([*(column.genes for column in columns), [0]]).astype(np.int32)
    values = np.concatenate([*(column.values for column in columns), [0.0]])  # the spare code is silence

    if bounds is not None:
        lower, upper = (np.asarray(bound, np.float64)[genes] for bound in bounds)
        kept = contenders(offsets, links, codes, widths, genes, values, lower, upper)
        links, tags, offsets = links[kept], tags[kept], offsets_of(kept)[offsets]
    order = np.lexsort([*alone.T[:1], np.diff(offsets)])
    moved = ranges(offsets[order], offsets[order + 1])
    links, alone = links[moved], alone[order]
    tags = np.concatenate([tags[moved], ~answers.anaphoric[mentions][order]], dtype=np.int32)

    terms, numbers = np.unique(genes + 1j * values, return_inverse=True)  # a complex number sorts as a pair
    voting = (values != 0)[codes]
    sub_rows = offsets_of(voting.sum(axis=1))
    sub_row_terms = numbers[codes[voting]].astype(np.uint16 if len(terms) <= 1 << 16 else np.uint32)
    runs = np.concatenate([_count_runs(links, sub_rows), _count_runs(alone, sub_rows)])
    rows = offsets_of(runs).astype(np.uint32)
    row_terms = np.full((rows[-1], RUN), numbers[-1], sub_row_terms.dtype)  # filled up with silence
    for ids, own_rows in ((links, rows), (alone, rows[len(links) :])):
        _spell_out(ids, sub_rows, sub_row_terms, own_rows, row_terms.ravel())
    return Packed(
        order=order.astype(np.uint32),
        offsets=offsets_of(np.diff(offsets)[order]),
        links=links,
        alone=alone,
        tags=tags,
        sub_rows=sub_rows,
        sub_row_terms=sub_row_terms,
        rows=rows,
        row_terms=row_terms,
        genes=terms.real.astype(np.uint32),
        values=terms.imag.copy(),
        threshold=np.array([round(ballots.threshold * POINTS)]),
        farthest=np.array([tags.max(initial=1)]),
    )


def _link_tags(data: Labelled, mentions: slice, edges: slice) -> NDArray:
    ballots, answers = data
    counts = np.diff(ballots.offsets[mentions.start : mentions.stop + 1])
    anaphors = np.repeat(np.arange(mentions.start, mentions.stop, dtype=np.int32), counts)
    antecedents, chains = ballots.antecedents[edges], answers.chains[anaphors]
    right = (chains != NONE) & (chains == answers.chains[antecedents])
    return (2 * (anaphors - antecedents) + right).astype(np.int32)


@njit(cache=True, nogil=True)
def _count_runs(ids: NDArray, sub_rows: NDArray) -> NDArray:
    runs = np.empty(len(ids), np.int64)
    for row in range(len(ids)):
        terms = 0
        for block in range(ids.shape[1]):
            terms += sub_rows[ids[row, block] + 1] - sub_rows[ids[row, block]]
        runs[row] = (terms + RUN - 1) // RUN
    return runs


@njit(cache=True, nogil=True)
def _spell_out(ids: NDArray, sub_rows: NDArray, terms: NDArray, rows: NDArray, spelled: NDArray) -> None:
    for row in range(len(ids)):
        end = rows[row] * RUN
        for block in range(ids.shape[1]):
            for place in range(sub_rows[ids[row, block]], sub_rows[ids[row, block] + 1]):
                spelled[end] = terms[place]
                end += 1
