"""Apply a model's weights to ballots, which gives each mention's link and the votes behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Mention
from evocoref.linguistics.text_profile import TextProfile
from evocoref.resolution import Decision, LikelyEdges, Link, MentionFeatures, Option, Vote
from evocoref.resolving.calibration import attributes_of
from evocoref.voting import Profile
from evocoref.voting.ballots import NONE, POINTS, Ballots, narrow, offsets_of, snap
from evocoref.voting.graph import MentionGraph
from evocoref.voting.naming import LEAST_PROBABILITY

RUNNERS_UP = 3
VETOED = "its best candidate's chain holds another sex or another speaker"


@dataclass(eq=False)
class PackedDecisions(Mapping[Mention, Decision]):
    """A document's decisions as arrays, which take far less memory and time to send than objects.

    Each `offsets` array gives where the rows of each mention, or option, start in the arrays that follow it.
    """

    mentions: list[Mention]
    vetoed: NDArray  # whether each mention's best candidate was refused
    edge_offsets: NDArray
    candidates: NDArray  # indices into `mentions`
    probabilities: NDArray
    option_offsets: NDArray  # a mention's chosen option comes first, and then its runners-up
    antecedents: NDArray  # indices into `mentions`, or a negative number for "no antecedent"
    points: NDArray
    vote_offsets: NDArray
    vote_numbers: NDArray  # indices into `votes`
    votes: list[Vote]

    def __iter__(self) -> Iterator[Mention]:
        return iter(self.mentions)

    def __len__(self) -> int:
        return len(self.mentions)

    @cached_property
    def _numbers(self) -> dict[Mention, int]:
        return {mention: number for number, mention in enumerate(self.mentions)}

    def __getitem__(self, mention: Mention) -> Decision:
        number = self._numbers[mention]
        chosen, *runners_up = map(self._option, range(*self.option_offsets[number : number + 2]))
        edges = slice(*self.edge_offsets[number : number + 2])
        rows = zip(self.candidates[edges].tolist(), self.probabilities[edges].tolist(), strict=True)
        probabilities: dict[Mention | None, float] = {self.mentions[other]: p for other, p in rows}
        probabilities[None] = max(1 - sum(probabilities.values()), 0.0)
        return Decision(mention, chosen, runners_up, VETOED if self.vetoed[number] else "", probabilities)

    def _option(self, option: int) -> Option:
        antecedent = self.mentions[self.antecedents[option]] if self.antecedents[option] >= 0 else None
        numbers = self.vote_numbers[slice(*self.vote_offsets[option : option + 2])].tolist()
        return Option(antecedent, int(self.points[option]) / POINTS, [self.votes[n] for n in numbers])


class Decoder:
    """The choices for a batch of documents. Methods take a document's number in the batch."""

    def __init__(self, graph: MentionGraph, ballots: Ballots, weights: Mapping[str, float]) -> None:
        self._ballots, self._profiles = ballots, graph.profiles
        self._weights = snap(np.array([weights.get(gene, 0.0) for gene in ballots.genes]))
        self._mentions = [profile.mention for profile in graph.profiles]
        self._link_scores, self._no_antecedent_scores = ballots.points(self._weights)
        self._best = ballots.choose(self._link_scores, self._no_antecedent_scores)
        self._chosen = ballots.guard(self._best)
        self._probabilities = ballots.probabilities(self._link_scores, self._no_antecedent_scores)

    def _mentions_of(self, document: int) -> slice:
        return slice(*self._ballots.documents[document : document + 2].tolist())

    def features(self, document: int) -> list[MentionFeatures]:
        return list(map(_features, self._profiles[self._mentions_of(document)]))

    def likely_edges(self, document: int) -> LikelyEdges:
        mentions = self._mentions_of(document)
        offsets, edges = _rows(self._ballots.offsets, mentions)
        kept = self._probabilities[edges] >= LEAST_PROBABILITY
        return LikelyEdges(
            offsets_of(kept)[offsets].tolist(),
            (self._ballots.antecedents[edges][kept] - mentions.start).tolist(),
            self._probabilities[edges][kept].tolist(),
        )

    def links(self, document: int) -> dict[Mention, Link]:
        mentions = self._mentions_of(document)
        linked = np.flatnonzero(self._chosen[mentions] != NONE) + mentions.start
        edges = self._chosen[linked]
        rows = (
            linked.tolist(),
            self._ballots.antecedents[edges].tolist(),
            (self._link_scores[edges] / POINTS).tolist(),
        )
        return {self._mentions[m]: Link(self._mentions[a], score) for m, a, score in zip(*rows, strict=True)}

    def decisions(self, document: int) -> PackedDecisions:
        """Cut one document's part out of the batch's decisions."""
        batch, mentions = self._batch_decisions, self._mentions_of(document)
        edge_offsets, edges = _rows(batch.edge_offsets, mentions)
        option_offsets, options = _rows(batch.option_offsets, mentions)
        vote_offsets, votes = _rows(batch.vote_offsets, options)
        distinct, vote_numbers = np.unique(batch.vote_numbers[votes], return_inverse=True)
        return PackedDecisions(
            batch.mentions[mentions],
            batch.vetoed[mentions],
            edge_offsets,
            batch.candidates[edges] - mentions.start,
            batch.probabilities[edges],
            option_offsets,
            batch.antecedents[options] - mentions.start,
            batch.points[options],
            vote_offsets,
            narrow(vote_numbers, len(distinct)),
            [batch.votes[number] for number in distinct.tolist()],
        )

    @cached_property
    def _batch_decisions(self) -> PackedDecisions:
        ballots, numbers = self._ballots, np.arange(len(self._mentions))
        # A row for every option: "no antecedent" comes before the edges, so it wins a tie in a stable sort.
        anaphors = np.concatenate([numbers, np.repeat(numbers, np.diff(ballots.offsets))])
        edges = np.concatenate([np.full(len(numbers), NONE), np.arange(len(ballots.antecedents))])
        points = np.concatenate([self._no_antecedent_scores, self._link_scores])
        ranked = np.lexsort((-points, edges != self._chosen[anaphors], anaphors))
        counts = np.diff(ballots.offsets) + 1
        ranks = np.arange(len(ranked)) - np.repeat(offsets_of(counts)[:-1], counts)
        options = ranked[ranks <= RUNNERS_UP]
        return PackedDecisions(
            self._mentions,
            self._best != self._chosen,
            ballots.offsets,
            ballots.antecedents,
            self._probabilities,
            offsets_of(np.minimum(counts, 1 + RUNNERS_UP)),
            ballots.antecedents_of(edges[options]),
            points[options],
            *self._votes_on(anaphors[options], edges[options]),
        )

    def _votes_on(self, anaphors: NDArray, edges: NDArray) -> tuple[NDArray, NDArray, list[Vote]]:
        """Collect the non-zero votes on some options, as the last three fields of `PackedDecisions`."""
        ballots = self._ballots
        unlinked, linked = np.flatnonzero(edges == NONE), np.flatnonzero(edges != NONE)
        votes = [Vote("threshold", ballots.threshold)]
        voted_on = [unlinked if ballots.threshold else unlinked[:0]]
        numbers = [np.zeros(len(voted_on[0]), np.int32)]
        sides = (ballots.alone, unlinked, anaphors[unlinked]), (ballots.links, linked, edges[linked])
        for columns, options, rows in sides:
            for column in columns:
                points, codes = column.points(self._weights), column.codes[rows]
                counted = np.flatnonzero(points[codes])
                voted_on.append(options[counted])
                numbers.append(codes[counted].astype(np.int32) + len(votes))
                genes = map(ballots.genes.__getitem__, column.genes.tolist())
                votes += map(Vote, genes, (points / POINTS).tolist())
        option_of_vote = np.concatenate(voted_on)
        offsets = offsets_of(np.bincount(option_of_vote, minlength=len(edges)))
        return offsets, np.concatenate(numbers)[np.argsort(option_of_vote, kind="stable")], votes


def _features(profile: Profile) -> MentionFeatures:
    sex = profile.traits[0] if profile.traits else ""
    features = MentionFeatures(profile.mention, bool(profile.tentative), attributes_of(profile), sex)
    if isinstance(profile, TextProfile) and profile.type == "name" and profile.category == "person":
        return features._replace(listed_gender=profile.gender if profile.listed else "")
    return features


def _rows(offsets: NDArray, owners: slice) -> tuple[NDArray, slice]:
    """Return the offsets of some consecutive owners, counted from 0, and the rows that they cover."""
    part = offsets[owners.start : owners.stop + 1]
    return part - part[0], slice(part[0], part[-1])
