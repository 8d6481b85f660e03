"""Apply a user's answers to a resolution. The mentions that are linked to a corrected one follow it."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from evocoref.document import Document, Mark, Mention
from evocoref.formats.corpora.anchoring import Anchors
from evocoref.formats.corpora.standoff import ReferentLabel, Span, fitting, warn_of_absent
from evocoref.linguistics.anaphors import is_nominal, needs_name, wording
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import LikelyEdges, Link, MentionFeatures, Resolution
from evocoref.resolving.namer import build_resolution, chain_roots

Corrections = dict[str, list[ReferentLabel]]  # by thread

LLM_CONFIDENCE = 0.9  # of a name that a language model gave; a person's has 1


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
    answers, targets, answered_by = _locate_answers(document, naming.features, referents)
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
    fixed = _fixed_confidences(resolution, links, answers, answered_by)
    naming = naming._replace(features=features, edges=edges, fixed_confidences=fixed)
    corrected = build_resolution(document, links, naming, answers, rewriter, min_confidence, rewrite)
    return replace(
        corrected,
        decisions=resolution.decisions,
        phrases=resolution.phrases,
        model=resolution.model,
        answered_by=answered_by,
        neural_votes=resolution.neural_votes,
    )


def _fixed_confidences(
    resolution: Resolution,
    links: dict[Mention, Link],
    answers: dict[Mention, Mention | None],
    answered_by: dict[Mention, str],
) -> dict[Mention, float]:
    """Return the confidence of each mention that was given a name, and of the pronouns that follow one.

    The model's confidence in a follower was about the old name, so it no longer applies. What counts is how
    sure the model was that the two corefer: the probability of all the follower's links into their chain.
    """
    assert resolution.naming
    detected, edges = [entry.mention for entry in resolution.naming.features], resolution.naming.edges
    roots = chain_roots(detected, resolution.links)
    fixed = {
        mention: LLM_CONFIDENCE if mention in answered_by else 1.0
        for mention, name in answers.items()
        if name not in (None, mention)
    }
    for number, mention in enumerate(detected):
        link = None if mention in answers else links.get(mention)
        if link and link.antecedent in fixed and needs_name(resolution.document, mention):
            into_chain = sum(
                edges.probabilities[edge]
                for edge in range(*edges.offsets[number : number + 2])
                if roots[detected[edges.antecedents[edge]]] == roots[mention]
            )
            fixed[mention] = round(min(into_chain, 0.99) * fixed[link.antecedent], 3)
    return fixed


def _locate_answers(
    document: Document, detected: list[MentionFeatures], referents: Sequence[ReferentLabel]
) -> tuple[dict[Mention, Mention | None], dict[Mention, Mention | None], dict[Mention, str]]:
    """Return each answered mention's name, the antecedent that it must take, and any model that answered.

    A pronoun that refers to nothing has the name None. A name or noun phrase is then its own name.
    """
    # A post in another language is not parsed, so no answer can point into it.
    parsed = {sentence.post for sentence in document.sentences}
    posts = [post if n in parsed else replace(post, text="") for n, post in enumerate(document.posts)]
    features = {entry.mention: entry for entry in detected}
    locator, answers, targets, answered_by = _SpanLocator(document, list(features)), {}, {}, {}
    for referent in fitting(
        referents, replace(document, posts=posts), partial(_disagreement, locator, features)
    ):
        anaphors, names = locator.all(referent.anaphors), locator.all(referent.names)
        name = min((m for m in names if m not in anaphors), key=lambda m: m.kind != "name", default=None)
        name = name or next((m for m in anaphors if m in features and is_nominal(document, m)), None)
        for anaphor in anaphors:
            answers[anaphor], target = name, name or anaphors[0]
            targets[anaphor] = None if target == anaphor else target
            if referent.llm:
                answered_by[anaphor] = referent.llm
    return answers, targets, answered_by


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
        if answers.get(mention, mention) == mention and (mention in names or is_nominal(document, mention)):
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
