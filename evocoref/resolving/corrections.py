"""Apply a user's answers to a resolution. The mentions that are linked to a corrected one follow it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from evocoref.document import Document, Mark, Mention
from evocoref.formats.corpora.anchoring import Anchors
from evocoref.formats.corpora.standoff import ReferentLabel, Span, fitting, warn_of_absent
from evocoref.linguistics.anaphors import is_nominal, wording
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import LikelyEdges, Link, MentionFeatures, Resolution
from evocoref.resolving.namer import build_resolution, chain_roots

Corrections = dict[str, list[ReferentLabel]]  # by thread


def by_thread(referents: Iterable[ReferentLabel]) -> Corrections:
    found = defaultdict(list)
    for referent in referents:
        found[referent.thread].append(referent)
    return dict(found)


def checking_answers(documents: Iterable[Document], corrections: Corrections) -> Iterator[Document]:
    """Yield the documents, and then warn of the answers that may not belong to them."""
    answered = set()
    for document in documents:
        if document.id in corrections:
            answered.add(document.id)
        yield document
    warn_of_unplaced(corrections, answered.__contains__)


def warn_of_unplaced(corrections: Corrections, has_thread: Callable[[str], bool]) -> None:
    """Warn of answers whose threads are not in the input, and of those whose text cannot be checked."""
    referents = [referent for thread in corrections.values() for referent in thread]
    warn_of_absent([referent for referent in referents if not has_thread(referent.thread)])
    if unchecked := [r for r in referents if not r.digests and has_thread(r.thread)]:
        logging.getLogger("evocoref").warning(
            "%s: some answers have no digest of their text (%s). Check that they were given on this export",
            unchecked[0].source,
            f"{len(unchecked):,}",
        )


def correct(
    resolution: Resolution,
    referents: Sequence[ReferentLabel],
    rewriter: Rewriter,
    min_confidence: float,
    rewrite: str = "sentence",
) -> Resolution:
    """Return a copy of a model's resolution with some answers applied. It needs neither model nor votes."""
    if resolution.naming is None or not referents:
        return resolution
    document, naming = resolution.document, resolution.naming
    detected = [features.mention for features in naming.features]
    answers, targets = _locate_answers(document, naming.features, referents)
    added = [MentionFeatures(m) for m in {*answers, *answers.values()} - {*detected} if m]
    features = sorted([*naming.features, *added], key=lambda entry: entry.mention.order)
    mentions = [entry.mention for entry in features]
    links = {mention: link for mention, link in resolution.links.items() if mention not in targets}
    cut = set()
    for anaphor, target in targets.items():
        if target:
            if (path := _path(target, links))[-1] == anaphor:  # the model had linked the name back to it
                cut.add(in_cycle := next((mention for mention in path if mention not in targets), target))
                del links[in_cycle]
            links[anaphor] = Link(target, 0.0)
    cut |= _cut_rival_names(document, mentions, links, answers)
    edges = _corrected_edges(detected, naming.edges, mentions, targets | dict.fromkeys(cut))
    naming = naming._replace(features=features, edges=edges)
    corrected = build_resolution(document, links, naming, answers, rewriter, min_confidence, rewrite)
    return replace(
        corrected, decisions=resolution.decisions, phrases=resolution.phrases, model=resolution.model
    )


def _locate_answers(
    document: Document, detected: list[MentionFeatures], referents: Sequence[ReferentLabel]
) -> tuple[dict[Mention, Mention | None], dict[Mention, Mention | None]]:
    """Return each answered anaphor's name, and the antecedent that it must take. Either may be None."""
    # A post in another language is not parsed, so no answer can point into it.
    parsed = {sentence.post for sentence in document.sentences}
    posts = [post if n in parsed else replace(post, text="") for n, post in enumerate(document.posts)]
    features = {entry.mention: entry for entry in detected}
    locator, answers, targets = _SpanLocator(document, list(features)), {}, {}
    for referent in fitting(
        referents, replace(document, posts=posts), partial(_disagreement, locator, features)
    ):
        anaphors, names = locator.all(referent.anaphors), locator.all(referent.names)
        name = min((m for m in names if m not in anaphors), key=lambda m: m.kind != "name", default=None)
        for anaphor in anaphors:
            answers[anaphor] = name
            targets[anaphor] = name or (anaphors[0] if anaphor != anaphors[0] else None)
    return answers, targets


def _disagreement(
    locator: "_SpanLocator", features: dict[Mention, MentionFeatures], label: ReferentLabel
) -> str | None:
    """Check an answer that has no digest by its words. Return why it seems to be about another text."""
    if label.digests:
        return None
    anaphors, names = locator.all(label.anaphors), locator.all(label.names)
    if any(anaphor not in features and anaphor.kind == "noun" for anaphor in anaphors):
        return "it has no digest of its text, and its anaphor is not a mention here"
    pronouns = {features[anaphor].sex for anaphor in anaphors if anaphor in features} - {""}
    # Only a gender from the word lists counts, since users often correct the model's guesses.
    genders = {features[name].listed_gender for name in names if name in features} - {""}
    if pronouns and genders and pronouns.isdisjoint(genders):
        return "it has no digest of its text, and its pronoun and name differ in gender here"
    return None


def _path(mention: Mention, links: dict[Mention, Link]) -> list[Mention]:
    path = [mention]
    while path[-1] in links:
        path.append(links[path[-1]].antecedent)
    return path


def _cut_rival_names(
    document: Document,
    mentions: list[Mention],
    links: dict[Mention, Link],
    answers: dict[Mention, Mention | None],
) -> set[Mention]:
    """Remove the links that would give an answered mention a second name, and return their anaphors."""
    cut, roots = set(), chain_roots(mentions, links)
    unnamed = {roots[anaphor] for anaphor, name in answers.items() if name is None}
    names, labels = set(answers.values()), dict[Mention, str]()
    for mention in mentions:
        root = roots[mention] = roots[links[mention].antecedent] if mention in links else mention
        if mention not in answers and (mention in names or is_nominal(document, mention)):
            words = wording(document, mention)
            if mention in links and (
                root in unnamed or (mention in names and labels.get(root, words) != words)
            ):
                del links[mention]
                cut.add(root := mention)
                roots[mention] = mention
            if mention in names:
                labels.setdefault(root, words)
    return cut


def _corrected_edges(
    detected: list[Mention],
    edges: LikelyEdges,
    mentions: list[Mention],
    changed: dict[Mention, Mention | None],
) -> LikelyEdges:
    """Renumber the edges of `detected` for `mentions`. A changed mention gets one certain link, or none."""
    old = {mention: range(*edges.offsets[number : number + 2]) for number, mention in enumerate(detected)}
    numbers = {mention: number for number, mention in enumerate(mentions)}
    new = LikelyEdges([0], [], [])
    for mention in numbers:
        if target := changed.get(mention):
            new.antecedents.append(numbers[target])
            new.probabilities.append(1.0)
        for edge in () if mention in changed else old.get(mention, ()):
            new.antecedents.append(numbers[detected[edges.antecedents[edge]]])
            new.probabilities.append(edges.probabilities[edge])
        new.offsets.append(len(new.antecedents))
    return new


class _SpanLocator:
    """Finds the mention that a span stands for: a detected one if it can, and else a new one."""

    def __init__(self, document: Document, mentions: list[Mention]) -> None:
        self._document, self._anchors = document, Anchors(document)
        self._posts = {post.id: index for index, post in enumerate(document.posts)}
        self._by_span = {(document.post_of(m).id, *document.span(m)): m for m in mentions}
        self._by_head = {(m.sentence, m.head, bool(m.words)): m for m in mentions}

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
