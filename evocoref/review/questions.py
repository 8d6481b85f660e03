"""Build a question about each anaphor, with a priority for the review queue."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention
from evocoref.formats.corpora.standoff import Span
from evocoref.linguistics.anaphors import is_nominal, needs_name, wording
from evocoref.resolution import Resolution

MAX_OPTIONS = 6
MIN_PROBABILITY = 0.002


class Question(NamedTuple):
    anaphor: Mention
    # Names, or None for "nothing named", each with its probability. The first is its current name.
    options: list[tuple[Mention | None, float]]
    priority: float  # how many names an answer is expected to correct; 0 once it is answered


def span_of(document: Document, mention: Mention) -> Span:
    return document.post_of(mention).id, *document.span(mention)


def questions_in(resolution: Resolution) -> Iterator[Question]:
    """Yield each anaphor's question. Its priority is its doubt, times the anaphors that its link affects."""
    document = resolution.document
    chains = {mention: chain for chain in resolution.chains for mention in chain.mentions}
    asked = {m: None for m in resolution.mentions if needs_name(document, m) or m in resolution.answers}
    followers = Counter[Mention]()
    for mention in reversed(asked):
        if mention not in resolution.answers and (link := resolution.links.get(mention)):
            followers[link.antecedent] += 1 + followers[mention]
    for mention in asked if resolution.decisions else ():
        options = _options(resolution, mention, chains)
        chain = chains.get(mention)
        confidence = chain.confidences[mention] if chain and options[0][0] else options[0][1]
        priority = 0.0 if mention in resolution.answers else (1.001 - confidence) * (1 + followers[mention])
        # Only the first probability is calibrated, so the others are scaled to share the remainder.
        share = (1 - confidence) / max(1 - options[0][1], 1 - confidence, MIN_PROBABILITY)
        yield Question(
            mention, [(options[0][0], confidence), *((name, share * p) for name, p in options[1:])], priority
        )


def _options(
    resolution: Resolution, anaphor: Mention, chains: dict[Mention, Chain]
) -> list[tuple[Mention | None, float]]:
    """Sum the candidates' probabilities by name. A pronoun counts for its chain's name."""
    document = resolution.document

    def name_of(mention: Mention | None) -> Mention | None:
        if mention is None or is_nominal(document, mention):
            return mention
        source = chains[mention].named_by if mention in chains else None
        return source if source and is_nominal(document, source) else None

    def words(name: Mention | None) -> str | None:
        return (wording(document, name) or document.text(name)) if name else None

    current = resolution.answers.get(anaphor) or name_of(anaphor)
    names, chances = dict[str | None, Mention | None](), defaultdict[str | None, float](float)
    for candidate, chance in sorted(resolution.probabilities(anaphor).items(), key=lambda item: -item[1]):
        name = name_of(candidate)
        names.setdefault(words(name), name)
        chances[words(name)] += chance
    if anaphor in resolution.answers or words(current) not in names:
        names[words(current)] = current
    rivals = [key for key in names if key not in (None, words(current)) and chances[key] >= MIN_PROBABILITY]
    order = [words(current), *sorted(rivals, key=lambda key: -chances[key])[: MAX_OPTIONS - 1]]
    return [(names[key], chances[key]) for key in order]
