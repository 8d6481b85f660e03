"""Ballots packed for speed, once before a search."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evocoref.ballots import NONE, POINTS, offsets_of, ranges
from evocoref.evolution.blocks import merge_columns, stack
from evocoref.evolution.dominance import contenders
from evocoref.evolution.records import Labelled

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
    first, end = ballots.documents[[documents.start, documents.stop]].tolist()
    edges = slice(int(ballots.offsets[first]), int(ballots.offsets[end]))
    offsets = ballots.offsets[first : end + 1].astype(np.int64) - edges.start
    anaphors = np.repeat(np.arange(first, end, dtype=np.int32), np.diff(offsets))
    antecedents = ballots.antecedents[edges]
    chains = answers.chains[anaphors]
    right = (chains != NONE) & (chains == answers.chains[antecedents])
    tags = (2 * (anaphors - antecedents) + right).astype(np.int32)

    columns = ballots.links + ballots.alone
    firsts = offsets_of([len(column.genes) for column in columns])
    genes = np.concatenate([*(column.genes for column in columns), [0]]).astype(np.int32)
    values = np.concatenate([*(column.values for column in columns), [0.0]])  # the spare code is padding
    link_blocks = list(merge_columns(ballots.links, edges, firsts))
    alone_blocks = list(merge_columns(ballots.alone, slice(first, end), firsts[len(ballots.links) :]))
    blocks = link_blocks + alone_blocks
    starts = offsets_of([len(block.codes) for block in blocks])
    kind = np.uint16 if starts[-1] <= 1 << 16 else np.uint32
    links = stack(link_blocks, starts[: len(link_blocks)], len(tags), kind)
    alone = stack(alone_blocks, starts[len(link_blocks) : -1], end - first, kind)
    widths = np.array([block.codes.shape[1] for block in blocks], np.int64)
    codes = np.full((starts[-1], widths.max(initial=0)), len(values) - 1, np.int32)
    for block, start, width in zip(blocks, starts, widths, strict=False):
        codes[start : start + len(block.codes), :width] = block.codes

    if bounds is not None:
        lower, upper = (np.asarray(bound, np.float64)[genes] for bound in bounds)
        kept = contenders(offsets, links, codes, widths, genes, values, lower, upper)
        links, tags, offsets = links[kept], tags[kept], offsets_of(kept)[offsets]
    order = np.lexsort([*alone.T[:1], np.diff(offsets)])
    moved = ranges(offsets[order], offsets[order + 1])
    links, alone = links[moved], alone[order]

    terms, numbers = np.unique(genes + 1j * values, return_inverse=True)
    voting = (values != 0)[codes]
    sub_rows = offsets_of(voting.sum(axis=1))
    sub_row_terms = numbers[codes[voting]].astype(np.uint16 if len(terms) <= 1 << 16 else np.uint32)
    rows, row_terms = _spell_out(links, alone, sub_rows, sub_row_terms, numbers[-1])
    return Packed(
        order=order.astype(np.uint32),
        offsets=offsets_of(np.diff(offsets)[order]),
        links=links,
        alone=alone,
        tags=np.concatenate([tags[moved], ~answers.anaphoric[first:end][order]], dtype=np.int32),
        sub_rows=sub_rows,
        sub_row_terms=sub_row_terms,
        rows=rows,
        row_terms=row_terms,
        genes=terms.real.astype(np.uint32),
        values=terms.imag.copy(),
        threshold=np.array([round(ballots.threshold * POINTS)]),
        farthest=np.array([tags.max(initial=1)]),
    )


@njit(cache=True, nogil=True)
def _spell_out(
    links: NDArray, alone: NDArray, sub_rows: NDArray, terms: NDArray, silence: int
) -> tuple[NDArray, NDArray]:
    """The terms of each row, filled up with silence to whole runs."""
    rows, row = np.zeros(len(links) + len(alone) + 1, np.int64), 0
    for ids in (links, alone):
        for own in ids:
            count = 0
            for sub_row in own:
                count += sub_rows[sub_row + 1] - sub_rows[sub_row]
            rows[row + 1], row = rows[row] + (count + RUN - 1) // RUN, row + 1
    spelled, row = np.full(rows[-1] * RUN, silence, terms.dtype), 0
    for ids in (links, alone):
        for own in ids:
            end, row = rows[row] * RUN, row + 1
            for sub_row in own:
                for place in range(sub_rows[sub_row], sub_rows[sub_row + 1]):
                    spelled[end] = terms[place]
                    end += 1
    return rows, spelled.reshape(len(spelled) // RUN, RUN)
