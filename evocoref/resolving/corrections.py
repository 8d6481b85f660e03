"""A user's answers, laid over a model's links. Whatever hangs from a corrected mention follows it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evocoref.document import Chain, Document, Mark, Mention
from evocoref.formats.corpora.anchoring import Anchors
from evocoref.formats.corpora.standoff import ReferentLabel, Span, fitting, read_labels, warn_of_absent
from evocoref.linguistics.anaphors import is_nominal, wording
from evocoref.linguistics.text_profile import TextProfile
from evocoref.resolution import Link
from evocoref.resolving.namer import Edges
from evocoref.voting import Profile

Corrections = dict[str, list[ReferentLabel]]  # by thread


def read_corrections(path: Path) -> Corrections:
    return by_thread(read_labels(path))


def by_thread(referents: Iterable[ReferentLabel]) -> Corrections:
    found = defaultdict(list)
    for referent in referents:
        found[referent.thread].append(referent)
    return dict(found)


def checking_answers(documents: Iterable[Document], corrections: Corrections) -> Iterator[Document]:
    """Pass on a whole input, and then `warn_of_unplaced`."""
    answered = set()
    for document in documents:
        if document.id in corrections:
            answered.add(document.id)
        yield document
    warn_of_unplaced(corrections, answered.__contains__)


def warn_of_unplaced(corrections: Corrections, has_thread: Callable[[str], bool]) -> None:
    """Warn of the answers whose threads an input lacks, and of those that no digest ties to it."""
    referents = [referent for thread in corrections.values() for referent in thread]
    warn_of_absent([referent for referent in referents if not has_thread(referent.thread)])
    if unchecked := [r for r in referents if not r.digests and has_thread(r.thread)]:
        logging.getLogger("evocoref").warning(
            "%s: some answers have no digest of their text (%s). Check that they were given on this export",
            unchecked[0].source,
            f"{len(unchecked):,}",
        )


@dataclass
class Corrected:
    """One document's mentions and links once its answers are in."""

    profiles: list[Profile]
    links: dict[Mention, Link]
    edges: Edges
    answers: dict[Mention, Mention | None] = field(default_factory=dict)  # each anaphor's name, if any

    def chains(self) -> list[Chain]:
        members: dict[Mention, list[Mention]] = defaultdict(list)
        for mention, root in _roots([own.mention for own in self.profiles], self.links).items():
            members[root].append(mention)
        return [Chain(own) for own in members.values() if len(own) > 1]


def correct(document: Document, found: Corrected, referents: Sequence[ReferentLabel]) -> Corrected:
    """`found` is what the model made of the document."""
    mentions = [profile.mention for profile in found.profiles]
    locator = _Locator(document, mentions)
    links, answers, forced = (
        dict(found.links),
        dict[Mention, Mention | None](),
        dict[Mention, Mention | None](),
    )
    by_mention = {profile.mention: profile for profile in found.profiles}
    for referent in fitting(referents, document, lambda label: _disagreement(label, locator, by_mention)):
        anaphors, names = locator.all(referent.anaphors), locator.all(referent.names)
        name = min(
            (own for own in names if own not in anaphors), key=lambda m: m.kind != "name", default=None
        )
        for anaphor in anaphors:
            answers[anaphor] = name
            forced[anaphor] = name or (anaphors[0] if anaphor != anaphors[0] else None)
    added = [Profile(mention=own) for own in {*answers, *answers.values()} - {*mentions} if own]
    profiles = sorted([*found.profiles, *added], key=lambda own: own.mention.order)
    for anaphor in forced:
        links.pop(anaphor, None)
    cut = set()
    for anaphor, target in forced.items():
        if target and _root(target, links) == anaphor:  # the model had linked the name back to it
            cut.add(loop := next((own for own in _path(target, links) if own not in forced), target))
            del links[loop]
        if target:
            links[anaphor] = Link(target, 0.0)
    cut |= _cut_rival_names(document, [own.mention for own in profiles], links, answers)
    changed = forced | dict.fromkeys(cut)
    return Corrected(profiles, links, _edges(mentions, found.edges, profiles, changed), answers)


def _disagreement(label: ReferentLabel, locator: "_Locator", profiles: dict[Mention, Profile]) -> str | None:
    """Check an answer that has no digest by its words. Return why it seems to be about another text."""
    if label.digests:
        return None
    anaphors, names = locator.all(label.anaphors), locator.all(label.names)
    if any(anaphor not in profiles and anaphor.kind == "noun" for anaphor in anaphors):
        return "it has no digest of its text, and its anaphor is not a mention here"
    pronouns = {profiles[anaphor].traits[0] for anaphor in anaphors if anaphor in profiles} - {""}
    # Only a gender from the word lists counts, since users often correct the model's guesses.
    people = [profile for name in names if isinstance(profile := profiles.get(name), TextProfile)]
    genders = {p.gender for p in people if p.type == "name" and p.category == "person" and p.listed} - {""}
    if pronouns and genders and pronouns.isdisjoint(genders):
        return "it has no digest of its text, and its pronoun and name differ in gender here"
    return None


def _path(mention: Mention, links: dict[Mention, Link]) -> list[Mention]:
    path = [mention]
    while path[-1] in links:
        path.append(links[path[-1]].antecedent)
    return path


def _root(mention: Mention, links: dict[Mention, Link]) -> Mention:
    return _path(mention, links)[-1]


def _roots(mentions: list[Mention], links: dict[Mention, Link]) -> dict[Mention, Mention]:
    roots: dict[Mention, Mention] = {}
    for mention in mentions:
        step = mention
        while step not in roots and step in links:
            step = links[step].antecedent
        roots[mention] = roots.get(step, step)
    return roots


def _cut_rival_names(
    document: Document,
    mentions: list[Mention],
    links: dict[Mention, Link],
    answers: dict[Mention, Mention | None],
) -> set[Mention]:
    """A chain has one label, so the model's links may not bring a second name to an answered mention."""
    cut, roots = set(), _roots(mentions, links)
    unnamed = {roots[anaphor] for anaphor, name in answers.items() if name is None}
    names, labels = set(answers.values()), dict[Mention, str]()
    for mention in mentions:
        root = roots[mention] = roots[links[mention].antecedent] if mention in links else mention
        if mention not in answers and (mention in names or is_nominal(document, mention)):
            own = wording(document, mention)
            if mention in links and (root in unnamed or (mention in names and labels.get(root, own) != own)):
                del links[mention]
                cut.add(root := mention)
                roots[mention] = mention
            if mention in names:
                labels.setdefault(root, own)
    return cut


def _edges(
    mentions: list[Mention], edges: Edges, profiles: list[Profile], changed: dict[Mention, Mention | None]
) -> Edges:
    """The likely links, renumbered. A changed mention has one sure link, or none."""
    old = {mention: range(*edges.offsets[number : number + 2]) for number, mention in enumerate(mentions)}
    numbers = {profile.mention: number for number, profile in enumerate(profiles)}
    new = Edges([0], [], [])
    for mention in numbers:
        if target := changed.get(mention):
            new.antecedents.append(numbers[target])
            new.probabilities.append(1.0)
        for edge in () if mention in changed else old.get(mention, ()):
            new.antecedents.append(numbers[mentions[edges.antecedents[edge]]])
            new.probabilities.append(edges.probabilities[edge])
        new.offsets.append(len(new.antecedents))
    return new


class _Locator:
    """Finds the mention that a span stands for: a detected one if it can, and else a new one."""

    def __init__(self, document: Document, mentions: list[Mention]) -> None:
        self._document, self._anchors = document, Anchors(document)
        self._posts = {post.id: index for index, post in enumerate(document.posts)}
        self._by_span = {(document.post_of(own).id, *document.span(own)): own for own in mentions}
        self._by_head = {(own.sentence, own.head, bool(own.words)): own for own in mentions}

    def all(self, spans: list[Span]) -> list[Mention]:
        found = {self._by_span.get(span) or self._nearest(span) for span in spans}
        return sorted(found, key=lambda mention: mention.order)

    def _nearest(self, span: Span) -> Mention:
        post, start, end = span
        mention = self._anchors.mention(Mark(self._posts[post], start, end, ""))
        head = self._document.sentences[mention.sentence].words[mention.head]
        kind = {"PROPN": "name", "PRON": "pronoun"}.get(head.upos, "noun") if mention.words else "zero"
        return self._by_head.get(
            (mention.sentence, mention.head, bool(mention.words)), replace(mention, kind=kind)
        )
