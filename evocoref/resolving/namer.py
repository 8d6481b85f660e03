"""Naming the chains of one document, with a confidence for each mention."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention
from evocoref.linguistics.anaphors import needs_name, wording_key
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolving import calibration
from evocoref.resolving.calibration import Calibration
from evocoref.voting import Profile
from evocoref.voting.graph import DirectNames
from evocoref.voting.naming import Naming, choose_label, follow_links


class Edges(NamedTuple):
    """A document's likely links. Mention m has those from `offsets[m]` to `offsets[m + 1]`."""

    offsets: list[int]
    antecedents: list[int]
    probabilities: list[float]


class Namer:
    def __init__(
        self,
        document: Document,
        profiles: Sequence[Profile],
        edges: Edges,
        weights: Calibration,
        answers: Mapping[Mention, Mention | None],
        direct_names: DirectNames,
    ) -> None:
        """`answers` has the name, or None, that a user gave each of some anaphors."""
        self._document, self._profiles, self._weights, self._answers = document, profiles, weights, answers
        self._direct_names = direct_names
        self._mentions = [profile.mention for profile in profiles]
        self._numbers = {mention: number for number, mention in enumerate(self._mentions)}
        self._naming = Naming(
            [wording_key(document, mention) for mention in self._mentions],
            [0.0] * len(profiles),
            [needs_name(document, mention) for mention in self._mentions],
            *edges,
        )
        self._chances = [0.0] * len(profiles)
        self._chains = [-1] * len(profiles)
        for number, chain in enumerate(document.chains):
            for member in self._members(chain):
                self._chains[member] = number

    def _members(self, chain: Chain) -> list[int]:
        return [self._numbers[mention] for mention in chain.mentions]

    def name(self, chain: Chain, rewriter: Rewriter, min_confidence: float) -> None:
        """Set a chain's label and confidences, and note the mentions that resolved text must leave alone."""
        members = self._members(chain)
        for member in members:
            self._naming.merits[member] = rewriter.merit(self._document, self._mentions[member])
        source = choose_label(self._naming, self._chains, members, self._chances)
        answered = [self._answers[mention] for mention in chain.mentions if mention in self._answers]
        chain.named_by = answered[0] if answered else self._mentions[source] if source >= 0 else None
        chain.label = rewriter.label(self._document, chain)
        found, nameless = self.terms(chain), chain.named_by is None
        for mention, member in zip(chain.mentions, members, strict=True):
            if mention in found:
                chain.confidences[mention] = calibration.confidence(self._weights, found[mention])
            else:  # it is the label, or it needs a name and the chain has none
                chain.confidences[mention] = float(not (nameless and self._naming.needs_name[member]))
        chain.doubtful = frozenset(m for m, sure in chain.confidences.items() if sure < min_confidence)

    def terms(self, chain: Chain) -> dict[Mention, Mapping[str, float]]:
        """What each confidence in a chain rests on, but for those that are 0 or 1."""
        members, naming = self._members(chain), self._naming
        source = self._numbers[chain.named_by] if chain.named_by else members[0]
        follow_links(naming, self._chains, members, source, self._chances)
        names = len({naming.wordings[member] for member in members} - {0})
        return {
            self._mentions[member]: self._terms(member, source, naming, self._chains, names)
            for member in members
            if member != source
            and self._mentions[member] not in self._answers
            and not 0 != naming.wordings[member] == naming.wordings[source]
            and (chain.named_by or not naming.needs_name[member])
        }

    def _terms(
        self, member: int, source: int, naming: Naming, chains: Sequence[int], names: int = 1
    ) -> dict[str, float]:
        """The terms of one confidence, once `follow_links` has run with this source, naming and chains."""
        ends, direct = (self._profiles[member], self._profiles[source]), None
        if (given := self._direct_names.get(self._mentions[member])) is not None:
            direct = 0.0
            for name, probability in given.items():
                number = self._numbers[name]
                if naming.wordings[number] == naming.wordings[source]:
                    direct += probability
                elif chains[number] == chains[source]:
                    direct += probability * self._chances[number]
        return calibration.terms(self._chances[member], direct, *ends, naming.needs_name[member], names)

    def referring_to(self, sources: Collection[Mention]) -> dict[Mention, float]:
        """The confidence that each other mention means what some mentions do, whichever chain it joined."""
        numbers, everyone = {self._numbers[mention] for mention in sources}, range(len(self._mentions))
        naming = self._naming._replace(wordings=[number in numbers for number in everyone])
        one_chain = [0] * len(everyone)
        follow_links(naming, one_chain, everyone, min(numbers), self._chances)
        chains, found = {self._chains[number] for number in numbers} - {-1}, {}
        for number, chance in enumerate(self._chances):
            if chance > 0 and number not in numbers:
                sure = calibration.confidence(
                    self._weights, self._terms(number, min(numbers), naming, one_chain)
                )
                # Calibration saw only the members of chains, and would flatter a link that lost.
                found[self._mentions[number]] = (
                    sure if self._chains[number] in chains else min(sure, round(chance, 3))
                )
        for anaphor, name in self._answers.items():  # each is as sure as its name is
            found.pop(anaphor, None)
            if name and anaphor not in sources and (name in sources or name in found):
                found[anaphor] = found.get(name, 1.0)
        return found
