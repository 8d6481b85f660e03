"""Where a model is right and wrong: link scores by kind of anaphor, and typical errors."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from evocoref.document import Document, Mention
from evocoref.formats.writers.records import shown
from evocoref.linguistics.anaphors import is_nominal
from evocoref.resolution import Link, Resolution
from evocoref.scoring import Metric, align
from evocoref.scoring.names import NameKey

ERRORS = {
    "wrong": "linked to the wrong thing",
    "spurious": "linked, though it has no antecedent",
    "missed": "left alone, though it has an antecedent",
    "undetected": "never detected as a mention",
}
EXAMPLES = 3  # of each error and kind, from different documents
CONTEXT = 70  # characters on each side


class Excerpt(NamedTuple):
    """A mention with the text around it, to show in a report."""

    document: str
    before: str
    text: str
    after: str
    chosen: str  # the name of the chain that it joined, if any
    expected: str  # the name of its gold chain, if any


@dataclass(slots=True)
class Errors:
    count: int = 0
    examples: list[Excerpt] = field(default_factory=list)
    words: Counter[str] = field(default_factory=Counter)  # the anaphors' head words


@dataclass(slots=True)
class Breakdown:
    kinds: dict[str, Metric] = field(default_factory=lambda: defaultdict(Metric))
    # Keyed by the error and the kind of anaphor.
    errors: dict[tuple[str, str], Errors] = field(default_factory=lambda: defaultdict(Errors))


def by_kind(pairs: Iterable[tuple[Document, Resolution]]) -> Breakdown:
    """Judge the chosen links against gold documents. Kinds and errors come commonest first.

    A link is right when its antecedent is in the anaphor's gold chain, and recall is over all gold anaphors.
    """
    found = Breakdown()
    for gold, resolution in pairs:
        _add(found, gold, resolution)
    return Breakdown(
        dict(sorted(found.kinds.items(), key=lambda item: -item[1].key_total)),
        dict(sorted(found.errors.items(), key=lambda item: -item[1].count)),
    )


def _add(found: Breakdown, gold: Document, resolution: Resolution) -> None:
    document = resolution.document
    chains = [
        sorted(c.mentions, key=lambda mention: mention.order) for c in gold.chains if len(c.mentions) > 1
    ]
    chain_of = {mention: number for number, chain in enumerate(chains) for mention in chain}
    previous = {later: earlier for chain in chains for earlier, later in pairwise(chain)}
    # Chains are aligned first, as in scoring, so that a lone mention cannot take a linked one's partner.
    linked = dict.fromkeys(
        end for mention, link in resolution.links.items() for end in (mention, link.antecedent)
    )
    aligned = align(list(chain_of), list(linked))
    taken = set(aligned.values())
    aligned |= align(
        [m for m in chain_of if m not in taken], [m for m in resolution.mentions if m not in linked]
    )
    labels = NameKey(gold, document, resolution.mentions) if gold.partial else None
    names = {m: chain.label for chain in document.chains if chain.named_by for m in chain.mentions}

    def note(error: str, kind: str, source: Document, mention: Mention, key: Mention | None) -> None:
        errors = found.errors[error, kind]
        errors.count += 1
        errors.words[_head_word(source, mention)] += 1
        if len(errors.examples) < EXAMPLES and all(e.document != gold.id for e in errors.examples):
            link = resolution.links.get(mention) if source is document else None
            chosen = names.get(link.antecedent, "") or shown(document, link.antecedent) if link else ""
            expected = (
                _gold_name(gold, document, chains[chain_of[key]], key) if key and key in previous else ""
            )
            errors.examples.append(Excerpt(gold.id, *in_context(source, mention), chosen, expected))

    for mention in resolution.mentions:
        key, link = aligned.get(mention), resolution.links.get(mention)
        antecedent = aligned.get(link.antecedent) if link else None
        if labels and not (labels.is_labelled(mention) and _is_decidable(labels, link)):
            continue
        anaphoric = key in previous
        right = bool(anaphoric and key and antecedent and chain_of[key] == chain_of[antecedent])
        right = right or bool(labels and link and labels.is_right(mention, link.antecedent))
        if anaphoric or link:
            found.kinds[mention.kind].add((right, anaphoric), (right, link is not None))
            if not right:
                error = "missed" if link is None else "wrong" if anaphoric else "spurious"
                note(error, mention.kind, document, mention, key)
    detected = set(aligned.values())
    for key in (key for key in previous if key not in detected and key not in gold.antecedents_only):
        source = gold if gold.sentences[key.sentence].parsed else document  # a corpus may give only words
        kind = _kind_of(source, key)
        found.kinds[kind].add((0, 1), (0, 0))
        note("undetected", kind, gold, key, key)


def _gold_name(gold: Document, parsed: Document, chain: list[Mention], anaphor: Mention) -> str:
    """Return the chain's first name or noun phrase, which is more informative than a pronoun."""
    others = [mention for mention in chain if mention != anaphor]
    return shown(gold, next((mention for mention in others if is_nominal(parsed, mention)), others[0]))


def _is_decidable(labels: NameKey, link: Link | None) -> bool:
    """Whether partial labels can judge a link. They cannot if it goes to an unmarked pronoun."""
    return not link or link.antecedent in labels.aligned or is_nominal(labels.response, link.antecedent)


def _kind_of(document: Document, mention: Mention) -> str:
    if mention.variable:
        return "implicit" if mention.role else "node"
    if not mention.words:
        return "zero"
    sentence = document.sentences[mention.sentence]
    word = sentence.words[mention.head]
    if word.upos not in ("PRON", "DET"):
        return {"PROPN": "name", "VERB": "event", "AUX": "event"}.get(word.upos, "noun")
    if word.feats.get("Poss") == "Yes":
        return "possessive"
    if "Rel" in word.feats.get("PronType", ""):
        return "relative"
    attached = any(token.first <= mention.head <= token.last for token in sentence.tokens)
    return "clitic" if attached or word.feats.get("PrepCase") == "Npr" else "pronoun"


def _head_word(document: Document, mention: Mention) -> str:
    if mention.variable:
        return document.text(mention)
    return document.sentences[mention.sentence].words[mention.head].form.lower()


def in_context(document: Document, mention: Mention) -> tuple[str, str, str]:
    """Return the text before a mention, the mention, and the text after it."""
    if mention.variable:
        return "", shown(document, mention), f" in sentence {mention.sentence + 1}"
    text = document.post_of(mention).text
    start, end = document.span(mention)
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before.partition(" ")[2]
    if end + CONTEXT < len(text):
        after = after.rpartition(" ")[0] + "…"
    return before, text[start:end] or "∅ ", after
