"""Build a document's chains from its links, and give each a label and each mention a confidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from evocoref.document import Chain, Document, Member, Mention
from evocoref.linguistics.anaphors import needs_name, wording_key
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import Link, NamingData, Resolution
from evocoref.resolving import calibration
from evocoref.resolving.split_antecedents import CONFIDENCE, SplitFinder
from evocoref.voting.naming import Naming, choose_label, follow_links


def build_resolution(
    document: Document,
    links: dict[Mention, Link],
    data: NamingData,
    answers: dict[Mention, Mention | None],
    rewriter: Rewriter,
    min_confidence: float,
    rewrite: str = "sentence",
) -> Resolution:
    """Join links into chains, name the chains, and rewrite the text. `document` is left as it is."""
    detected = [entry.mention for entry in data.features]
    splits = dict(SplitFinder(document, data.features, links, chain_roots(detected, links)).find(answers))
    links = {mention: link for mention, link in links.items() if mention not in splits}
    by_root = defaultdict(list)
    for mention, root in chain_roots(detected, links).items():
        by_root[root].append(mention)
    chains = [Chain(mentions) for root, mentions in by_root.items() if len(mentions) > 1 or root in splits]
    document = replace(document, chains=chains)
    namer = Namer(document, data, answers)
    for chain in chains:
        namer.name(chain, rewriter, min_confidence)
    for plural, people in splits.items():
        namer.name_split(plural, people, rewriter, min_confidence)
    confirmed = {*answers, *(mention for chain in chains for mention in chain.mentions)}
    confirmed.update(*splits.values())
    mentions = [entry.mention for entry in data.features if not entry.tentative or entry.mention in confirmed]
    edits = rewriter.rewrite(document, rewrite)
    return Resolution(document, mentions, links, edits, naming=data, answers=answers, rewrite=rewrite)


def chain_roots(mentions: Iterable[Mention], links: Mapping[Mention, Link]) -> dict[Mention, Mention]:
    """Map each mention to the one at which its links end."""
    roots: dict[Mention, Mention] = {}
    for mention in mentions:
        step = mention
        while step not in roots and step in links:
            step = links[step].antecedent
        roots[mention] = roots.get(step, step)
    return roots


def confidence_terms(resolution: Resolution) -> dict[Mention, Mapping[str, float]]:
    """Return the inputs of each calibrated confidence, to which a calibration is fitted."""
    if resolution.naming is None:
        return {}
    namer = Namer(resolution.document, resolution.naming, resolution.answers)
    return {mention: terms for chain in resolution.chains for mention, terms in namer.terms(chain).items()}


class Namer:
    """Works out labels and confidences for the chains of one document."""

    def __init__(
        self, document: Document, data: NamingData, answers: Mapping[Mention, Mention | None]
    ) -> None:
        """`answers` has the name, or None, that a user gave each of some anaphors."""
        self._document, self._answers = document, answers
        self._features, edges, self._direct_names, self._calibration, self._fixed = data
        self._mentions = [features.mention for features in data.features]
        self._numbers = {mention: number for number, mention in enumerate(self._mentions)}
        self._naming = Naming(
            [wording_key(document, mention) for mention in self._mentions],
            [0.0] * len(self._mentions),
            [needs_name(document, mention) for mention in self._mentions],
            *edges,
        )
        self._chances = [0.0] * len(self._mentions)
        self._chains = [-1] * len(self._mentions)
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
        terms, nameless = self.terms(chain), chain.named_by is None
        for mention, member in zip(chain.mentions, members, strict=True):
            if mention in self._fixed:
                chain.confidences[mention] = self._fixed[mention]
            elif mention in terms:
                chain.confidences[mention] = calibration.confidence(self._calibration, terms[mention])
            else:  # it is the label, or it needs a name and the chain has none
                chain.confidences[mention] = float(not (nameless and self._naming.needs_name[member]))
        chain.doubtful = frozenset(m for m, value in chain.confidences.items() if value < min_confidence)

    def name_split(
        self, plural: Mention, people: list[Mention], rewriter: Rewriter, min_confidence: float
    ) -> None:
        """Give the chain of a plural its members, and their names unless it has its own. Run `name` first."""
        document, members, confidence = self._document, [], CONFIDENCE
        for mention in people:
            if (number := self._chains[self._numbers[mention]]) < 0:
                members.append(Member(mention, rewriter.label(document, Chain([mention])), None))
            else:
                members.append(Member(mention, document.chains[number].label, number))
                confidence = min(confidence, document.chains[number].confidences[mention])
        chain = document.chains[self._chains[self._numbers[plural]]]
        chain.members = tuple(members)
        if chain.named_by is None:
            chain.label = rewriter.joined([member.label for member in members])
            numbers = self._members(chain)
            follow_links(self._naming, self._chains, numbers, self._numbers[plural], self._chances)
            for mention, number in zip(chain.mentions, numbers, strict=True):
                chain.confidences[mention] = round(confidence * min(self._chances[number], 1.0), 3)
            chain.doubtful = frozenset(m for m, value in chain.confidences.items() if value < min_confidence)

    def terms(self, chain: Chain) -> dict[Mention, Mapping[str, float]]:
        """Return the calibration's inputs for each mention of a chain, unless its confidence is 0 or 1."""
        members, naming = self._members(chain), self._naming
        source = self._numbers[chain.named_by] if chain.named_by else members[0]
        follow_links(naming, self._chains, members, source, self._chances)
        names = len({naming.wordings[member] for member in members} - {0})
        return {
            self._mentions[member]: self._terms(member, source, naming, self._chains, names)
            for member in members
            if member != source
            and self._mentions[member] not in self._answers
            and self._mentions[member] not in self._fixed
            and not 0 != naming.wordings[member] == naming.wordings[source]
            and (chain.named_by or not naming.needs_name[member])
        }

    def _terms(
        self, member: int, source: int, naming: Naming, chains: Sequence[int], names: int = 1
    ) -> dict[str, float]:
        """Return one mention's inputs. `follow_links` must have run with this source, naming and chains."""
        ends, direct = (self._features[member], self._features[source]), None
        if (given := self._direct_names.get(self._mentions[member])) is not None:
            direct = 0.0
            for name, probability in given.items():
                number = self._numbers[name]
                if naming.wordings[number] == naming.wordings[source]:
                    direct += probability
                elif chains[number] == chains[source]:
                    direct += probability * self._chances[number]
        return calibration.terms(self._chances[member], direct, *ends, naming.needs_name[member], names)

    def referring_to(
        self, sources: Collection[Mention], excluded: Collection[Mention] = ()
    ) -> dict[Mention, float]:
        """Return the confidence that each other mention corefers with `sources`, whichever its chain.

        The `excluded` mentions get none, and no link passes through them.
        """
        numbers, all_mentions = {self._numbers[mention] for mention in sources}, range(len(self._mentions))
        naming = self._naming._replace(wordings=[number in numbers for number in all_mentions])
        one_chain = [int(mention in excluded) for mention in self._mentions]
        members = [number for number in all_mentions if not one_chain[number]]
        self._chances = [0.0] * len(all_mentions)
        follow_links(naming, one_chain, members, min(numbers), self._chances)
        chains, found = {self._chains[number] for number in numbers} - {-1}, {}
        for number, chance in enumerate(self._chances):
            if chance > 0 and number not in numbers:
                calibrated = calibration.confidence(
                    self._calibration, self._terms(number, min(numbers), naming, one_chain)
                )
                # The calibration was fitted to members of chains, so it overrates a link that was not chosen.
                found[self._mentions[number]] = (
                    calibrated if self._chains[number] in chains else min(calibrated, round(chance, 3))
                )
        for anaphor in self._answers:
            found.pop(anaphor, None)
        for mention, confidence in self._fixed.items():  # it refers to the sources if its name does
            found.pop(mention, None)
            chain = self._document.chains[self._chains[self._numbers[mention]]]
            name = self._answers.get(mention, chain.named_by)
            if name and mention not in sources and (name in sources or name in found):
                found[mention] = round(confidence * found.get(name, 1.0), 3)
        return found
