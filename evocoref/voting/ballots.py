"""Ballots: the votes on every candidate link of some documents, as flat arrays.

This module also defines how votes become a choice, and the fitness kernel must choose the same. A vote is
worth a whole number of points, so a sum does not depend on its order, and every machine breaks ties alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

POINTS = 1000  # in a score of 1; weights are kept to this precision too
NONE = -1
_INDEX_BITS = 32  # enough for the index of any edge
TEMPERATURE = 5.0  # a score times this is a logit


def snap(weights: NDArray) -> NDArray:
    """Weights rounded to whole points."""
    return np.rint(np.asarray(weights, np.float64) * POINTS) / POINTS


def ranges(starts: NDArray, ends: NDArray) -> NDArray:
    """Every index of the ranges from each start to its end, in order."""
    lengths = ends - starts
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def offsets_of(lengths: Sequence[int] | NDArray) -> NDArray:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def narrow(codes: NDArray, count: int) -> NDArray:
    """Codes below `count`, in the smallest type that holds them."""
    return codes.astype(np.min_scalar_type(max(count - 1, 0)))


@dataclass(slots=True)
class Column:
    """One heuristic's votes. On row `r` it gives `values[codes[r]]` to the gene `genes[codes[r]]`.

    A code whose value is 0 stands for no vote, and its gene is only a placeholder.
    """

    name: str
    codes: NDArray  # unsigned, one a row
    genes: NDArray  # int32, one a code: an index into Ballots.genes
    values: NDArray  # float64, one a code

    def points(self, weights: NDArray) -> NDArray:
        """What each code is worth under snapped weights."""
        return np.rint(np.rint(weights[self.genes] * POINTS) * self.values).astype(np.int32)


@dataclass(slots=True)
class Ballots:
    """A sparse matrix of votes, stored by heuristic, with a row for each candidate and for "no antecedent".

    Mentions are numbered through all the documents. A mention's candidates are earlier mentions of its own
    document, nearest first.
    """

    genes: list[str]
    documents: NDArray  # int64: document d has the mentions from documents[d] to documents[d + 1]
    offsets: NDArray  # int64: mention m has the edges from offsets[m] to offsets[m + 1]
    antecedents: NDArray  # int32: the candidate of each edge
    links: list[Column]  # a row an edge
    alone: list[Column]  # a row a mention: the votes for "no antecedent"
    threshold: float  # what "no antecedent" scores before its votes
    traits: NDArray  # int32 (mentions, traits): a chain holds at most one non-zero value of each trait

    @property
    def mention_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def nonzeros(self) -> int:
        return sum(int(np.count_nonzero((c.values != 0)[c.codes])) for c in self.links + self.alone)

    def points(self, weights: NDArray) -> tuple[NDArray, NDArray]:
        """The points of each edge, and of each mention's "no antecedent"."""
        links = np.zeros(len(self.antecedents), np.int32)
        alone = np.full(self.mention_count, round(self.threshold * POINTS), np.int32)
        for total, columns in ((links, self.links), (alone, self.alone)):
            for column in columns:
                total += column.points(weights).take(column.codes)
        return links, alone

    def choose(self, links: NDArray, alone: NDArray) -> NDArray:
        """Each mention's best edge, or NONE. "No antecedent" wins a tie, and then the nearest candidate."""
        chosen = np.full(self.mention_count, NONE, np.int64)
        anaphors = np.flatnonzero(np.diff(self.offsets))  # the mentions that have candidates
        if len(anaphors):
            # NumPy has a maximum for each mention's edges, but no argmax. So rank an edge by one number,
            # points * 2**32 - index: more points win, and with equal points the lower index, which is nearer.
            ranks = (links.astype(np.int64) << _INDEX_BITS) - np.arange(len(links))
            best_ranks = np.maximum.reduceat(ranks, self.offsets[anaphors])
            # The negated rank is index - points * 2**32, so its low 32 bits are the index.
            best = -best_ranks & ((1 << _INDEX_BITS) - 1)
            chosen[anaphors] = np.where(links[best] > alone[anaphors], best, NONE)
        return chosen

    def probabilities(self, links: NDArray, alone: NDArray) -> NDArray:
        """Each edge's share of a softmax over its mention's options, given their points."""
        anaphors = np.repeat(np.arange(self.mention_count), np.diff(self.offsets))
        best = alone.copy()
        np.maximum.at(best, anaphors, links)
        odds, null_odds = (
            np.exp(TEMPERATURE / POINTS * gap) for gap in (links - best[anaphors], alone - best)
        )
        return odds / (null_odds + np.bincount(anaphors, odds, self.mention_count))[anaphors]

    def with_edges(self, kept: NDArray) -> "Ballots":
        """The ballots of the edges that are marked in a boolean array."""
        edges = np.flatnonzero(kept)
        return replace(
            self,
            offsets=offsets_of(kept)[self.offsets],
            antecedents=self.antecedents[edges],
            links=[replace(column, codes=column.codes.take(edges)) for column in self.links],
        )

    def antecedents_of(self, chosen: NDArray) -> NDArray:
        """Each mention's antecedent under some chosen edges, or NONE."""
        return np.append(self.antecedents, NONE)[chosen]

    def guard(self, chosen: NDArray) -> NDArray:
        """The chosen edges, less each that would put clashing traits in one chain.

        Mentions join in order. One that clashes with its antecedent's chain so far starts a chain of its own.
        """
        kept = chosen.copy()
        # The mentions of a chain share one list, so a trait that is added to it shows on all of them.
        chain_traits = self.traits.tolist()
        linked = np.flatnonzero(chosen != NONE)
        for mention, antecedent in zip(
            linked.tolist(), self.antecedents[chosen[linked]].tolist(), strict=True
        ):
            own, chain = chain_traits[mention], chain_traits[antecedent]
            if any(own):
                if any(a and b and a != b for a, b in zip(own, chain, strict=True)):
                    kept[mention] = NONE
                    continue
                chain[:] = [a or b for a, b in zip(own, chain, strict=True)]
            chain_traits[mention] = chain
        return kept

    def select(self, documents: Sequence[int] | NDArray) -> "Ballots":
        """The ballots of some of the documents."""
        picked = np.asarray(documents, np.int64)
        mentions = ranges(self.documents[picked], self.documents[picked + 1])
        edges = ranges(self.offsets[mentions], self.offsets[mentions + 1])
        renumbered = np.zeros(self.mention_count, np.int32)
        renumbered[mentions] = np.arange(len(mentions))
        return replace(
            self,
            documents=offsets_of(np.diff(self.documents)[picked]),
            offsets=offsets_of(np.diff(self.offsets)[mentions]),
            antecedents=renumbered[self.antecedents[edges]],
            links=[replace(column, codes=column.codes[edges]) for column in self.links],
            alone=[replace(column, codes=column.codes[mentions]) for column in self.alone],
            traits=self.traits[mentions],
        )

    def with_genes(self, genes: Sequence[str]) -> "Ballots":
        """The same ballots over another list of genes. Votes for a gene outside it are dropped."""
        position = {gene: index for index, gene in enumerate(genes)}
        moved = np.array([position.get(gene, NONE) for gene in self.genes], np.int32)

        def move(column: Column) -> Column:
            target = moved[column.genes]
            return replace(
                column, genes=np.maximum(target, 0), values=np.where(target < 0, 0.0, column.values)
            )

        return replace(
            self, genes=list(genes), links=list(map(move, self.links)), alone=list(map(move, self.alone))
        )

    def gene_counts(self) -> NDArray:
        """On how many rows each gene is voted."""
        counts = np.zeros(len(self.genes), np.int64)
        for column in self.links + self.alone:
            uses = np.bincount(column.codes, minlength=len(column.genes))
            np.add.at(counts, column.genes, uses * (column.values != 0))
        return counts

    def matrix(self) -> "csr_array":
        """The votes for SciPy. A mention's rows start at `offsets[m] + m`, with "no antecedent" first."""
        from scipy.sparse import csr_array

        mentions = np.arange(self.mention_count)
        alone_rows = self.offsets[:-1] + mentions
        link_rows = np.arange(len(self.antecedents)) + np.repeat(mentions, np.diff(self.offsets)) + 1
        rows, genes, values = [], [], []
        for places, columns in ((link_rows, self.links), (alone_rows, self.alone)):
            for column in columns:
                voted = np.flatnonzero((column.values != 0)[column.codes])
                rows.append(places[voted].astype(np.int32))
                genes.append(column.genes[column.codes[voted]])
                values.append(column.values[column.codes[voted]].astype(np.float32))
        shape = (len(link_rows) + len(alone_rows), len(self.genes))
        return csr_array((np.concatenate(values), (np.concatenate(rows), np.concatenate(genes))), shape=shape)


def concatenate(parts: Sequence[Ballots]) -> Ballots:
    """Join ballots that the same heuristics cast on different documents."""
    genes = list(dict.fromkeys(gene for part in parts for gene in part.genes))
    parts = [part.with_genes(genes) for part in parts]
    firsts = offsets_of([part.mention_count for part in parts])
    return Ballots(
        genes=genes,
        documents=offsets_of(np.concatenate([np.diff(part.documents) for part in parts])),
        offsets=offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
        antecedents=np.concatenate([p.antecedents + np.int32(firsts[i]) for i, p in enumerate(parts)]),
        links=[_join(columns) for columns in zip(*(part.links for part in parts), strict=True)],
        alone=[_join(columns) for columns in zip(*(part.alone for part in parts), strict=True)],
        threshold=parts[0].threshold,
        traits=np.concatenate([part.traits for part in parts]),
    )


def _join(columns: Sequence[Column]) -> Column:
    votes: dict[tuple[int, float], int] = {(0, 0.0): 0}
    recodings = [
        np.array(
            [votes.setdefault((g, v), len(votes)) if v else 0 for g, v in zip(genes, values, strict=True)]
        )
        for genes, values in ((column.genes.tolist(), column.values.tolist()) for column in columns)
    ]
    codes = [narrow(new, len(votes))[column.codes] for new, column in zip(recodings, columns, strict=True)]
    genes, values = zip(*votes, strict=True)
    return Column(columns[0].name, np.concatenate(codes), np.array(genes, np.int32), np.array(values))


JUDGED = 0  # the labels say what the mention refers back to, if anything
AS_CANDIDATE = 1  # they say only whether a link to it is right
UNSAID = 2

# For each mention: what `naming` reads, and what the names score makes of it. `referent` is 0 unless its
# gold chain has a name, and `gold` numbers that chain within its document.
NAME_ROW = np.dtype(
    [
        ("wording", np.int64),
        ("merit", np.float64),
        ("needs_name", bool),
        ("nominal", bool),
        ("judged", bool),
        ("referent", np.int64),
        ("gold", np.int32),
    ]
)


@dataclass(slots=True)
class Answers:
    """The gold labels of some ballots' mentions. Only fitness and training see them.

    Gold singletons are left out, and chains are numbered through all the documents.
    """

    chains: NDArray  # int32: each mention's gold chain, or NONE
    anaphoric: NDArray  # bool: the mention is in a gold chain and is not its first
    sizes: NDArray  # int32: the mentions in each gold chain, detected or not
    documents: NDArray  # int64: document d has the gold chains from documents[d] to documents[d + 1]
    said: NDArray | None = None  # uint8: how much the labels say of each mention. None is JUDGED for all.
    # Only the names fitness reads these:
    names: NDArray | None = None  # a NAME_ROW a mention
    right_names: NDArray | None = None  # int64, sorted: `referent ^ wording` for each right pair of them
    nameable: NDArray | None = None  # int64: each document's gold anaphors with a name, detected or not

    def select(self, documents: Sequence[int] | NDArray, ballots: Ballots) -> "Answers":
        """The answers to `ballots.select(documents)`."""
        picked = np.asarray(documents, np.int64)
        mentions = ranges(ballots.documents[picked], ballots.documents[picked + 1])
        chains = ranges(self.documents[picked], self.documents[picked + 1])
        renumbered = np.full(len(self.sizes) + 1, NONE, np.int32)  # an extra last item maps NONE to NONE
        renumbered[chains] = np.arange(len(chains))
        return Answers(
            renumbered[self.chains[mentions]],
            self.anaphoric[mentions],
            self.sizes[chains],
            offsets_of(np.diff(self.documents)[picked]),
            None if self.said is None else self.said[mentions],
            None if self.names is None else self.names[mentions],
            self.right_names,
            None if self.nameable is None else self.nameable[picked],
        )
