"""Ballots: the votes on every candidate link of some documents, as flat arrays.

This module also defines how votes select an antecedent, and the fitness kernel must select the same one.
Scores are whole numbers of points, so a sum does not depend on its order and ties break alike everywhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

POINTS = 1000  # points in a score of 1. Weights are rounded to this precision too.
NONE = -1  # in an array of indices: no edge, mention or chain
_INDEX_BITS = 32  # enough for the index of any edge
TEMPERATURE = 5.0  # a score times this is a logit


def snap(weights: NDArray) -> NDArray:
    """Round weights to whole points."""
    return np.rint(np.asarray(weights, np.float64) * POINTS) / POINTS


def ranges(starts: NDArray, ends: NDArray) -> NDArray:
    """Concatenate `range(start, end)` for each start and end."""
    lengths = ends - starts
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def offsets_of(lengths: Sequence[int] | NDArray) -> NDArray:
    """Where each of some consecutive runs starts, then where the last ends: [2, 3] gives [0, 2, 5]."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def narrow(codes: NDArray, count: int) -> NDArray:
    """Cast codes, which are all below `count`, to the smallest integer type that holds them."""
    return codes.astype(np.min_scalar_type(max(count - 1, 0)))


@dataclass(slots=True)
class Column:
    """One heuristic's votes. On row `r` it gives `values[codes[r]]` to the gene `genes[codes[r]]`.

    A code whose value is 0 stands for no vote, and its gene is only a placeholder.
    """

    name: str
    codes: NDArray  # unsigned, one for each row
    genes: NDArray  # int32, one for each code: an index into Ballots.genes
    values: NDArray  # float64, one for each code

    def points(self, weights: NDArray) -> NDArray:
        """The points that each code adds to a score, given weights rounded by `snap`."""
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
    links: list[Column]  # one row for each edge
    alone: list[Column]  # one row for each mention: the votes for "no antecedent"
    threshold: float  # what "no antecedent" scores before its votes
    traits: NDArray  # int32 (mentions, traits): a chain holds at most one non-zero value of each trait

    @property
    def mention_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def nonzeros(self) -> int:
        """The number of votes cast."""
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
        """Each edge's probability: a softmax over its anaphor's candidates and "no antecedent"."""
        anaphors = np.repeat(np.arange(self.mention_count), np.diff(self.offsets))
        best = alone.copy()
        np.maximum.at(best, anaphors, links)
        odds = np.exp(TEMPERATURE / POINTS * (links - best[anaphors]))
        null_odds = np.exp(TEMPERATURE / POINTS * (alone - best))
        return odds / (null_odds + np.bincount(anaphors, odds, self.mention_count))[anaphors]

    def with_edges(self, kept: NDArray) -> "Ballots":
        """The same ballots with only the edges for which `kept` is true."""
        edges = np.flatnonzero(kept)
        return replace(
            self,
            offsets=offsets_of(kept)[self.offsets],
            antecedents=self.antecedents[edges],
            links=[replace(column, codes=column.codes.take(edges)) for column in self.links],
        )

    def antecedents_of(self, chosen: NDArray) -> NDArray:
        """Each mention's antecedent, or NONE, given the edge that it chose."""
        return np.append(self.antecedents, NONE)[chosen]

    def guard(self, chosen: NDArray) -> NDArray:
        """Remove each chosen edge that would put clashing traits, such as "he" and "she", in one chain.

        Mentions are linked in order. One that clashes with its antecedent's chain so far starts a new chain.
        """
        kept = chosen.copy()
        # The mentions of a chain share one list, so a trait that is added to it shows on all of them.
        chain_traits = self.traits.tolist()
        linked = np.flatnonzero(chosen != NONE)
        antecedents = self.antecedents[chosen[linked]]
        for mention, antecedent in zip(linked.tolist(), antecedents.tolist(), strict=True):
            traits, chain = chain_traits[mention], chain_traits[antecedent]
            if any(traits):
                if any(a and b and a != b for a, b in zip(traits, chain, strict=True)):
                    kept[mention] = NONE
                    continue
                chain[:] = [a or b for a, b in zip(traits, chain, strict=True)]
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
        """The number of votes cast for each gene."""
        counts = np.zeros(len(self.genes), np.int64)
        for column in self.links + self.alone:
            uses = np.bincount(column.codes, minlength=len(column.genes))
            np.add.at(counts, column.genes, uses * (column.values != 0))
        return counts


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
    """Concatenate one heuristic's columns, giving each distinct (gene, value) a single code."""
    votes: dict[tuple[int, float], int] = {(0, 0.0): 0}
    recodings = []
    for column in columns:
        pairs = zip(column.genes.tolist(), column.values.tolist(), strict=True)
        recodings.append(np.array([votes.setdefault((g, v), len(votes)) if v else 0 for g, v in pairs]))
    codes = [narrow(new, len(votes))[column.codes] for new, column in zip(recodings, columns, strict=True)]
    genes, values = zip(*votes, strict=True)
    return Column(columns[0].name, np.concatenate(codes), np.array(genes, np.int32), np.array(values))


# How much the gold labels tell about a mention. Partly labelled corpora have all three.
JUDGED = 0  # its antecedent, or that it has none
AS_CANDIDATE = 1  # only whether a link to it is right
UNCOVERED = 2  # nothing

# What the names fitness needs for each mention. The first three fields are those of `naming.Naming`.
# `referent` is 0 unless its gold chain has a name, and `gold` numbers that chain within its document.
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
    coverage: NDArray | None = None  # uint8: JUDGED, AS_CANDIDATE or UNCOVERED. None if all are JUDGED.
    # Only the names fitness reads these:
    names: NDArray | None = None  # one NAME_ROW for each mention
    right_names: NDArray | None = None  # int64, sorted: `referent ^ wording` for each correct name
    nameable: NDArray | None = None  # int64: each document's gold anaphors with a name, detected or not

    def select(self, documents: Sequence[int] | NDArray, ballots: Ballots) -> "Answers":
        """The gold labels that match `ballots.select(documents)`."""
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
            None if self.coverage is None else self.coverage[mentions],
            None if self.names is None else self.names[mentions],
            self.right_names,
            None if self.nameable is None else self.nameable[picked],
        )
