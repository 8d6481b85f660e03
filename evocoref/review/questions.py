"""What to ask about each pronoun, and which answers would mend the most names."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from evocoref.document import Chain, Document, Mention
from evocoref.formats.corpora.standoff import Span
from evocoref.linguistics.anaphors import is_nominal, needs_name, wording
from evocoref.resolution import Resolution

MOST_OPTIONS = 6
LEAST_CHANCE = 0.002


class Question(NamedTuple):
    anaphor: Mention
    # Names, or None for "nothing named", each with its chance. The first is the one that it has now.
    options: list[tuple[Mention | None, float]]
    worth: float  # the names that an answer is expected to mend; 0 once it is answered


def span_of(document: Document, mention: Mention) -> Span:
    return document.post_of(mention).id, *document.span(mention)


def questions_in(resolution: Resolution) -> Iterator[Question]:
    """A wrong link misleads every pronoun that hangs from it, so doubt is weighed by their number."""
    document = resolution.document
    chains = {mention: chain for chain in resolution.chains for mention in chain.mentions}
    asked = {
        own: None for own in resolution.mentions if needs_name(document, own) or own in resolution.answers
    }
    followers = Counter[Mention]()
    for mention in reversed(asked):
        if mention not in resolution.answers and (link := resolution.links.get(mention)):
            followers[link.antecedent] += 1 + followers[mention]
    for mention in asked if resolution.probabilities else ():
        options = _options(resolution, mention, chains)
        chain = chains.get(mention)
        sure = chain.confidences[mention] if chain and options[0][0] else options[0][1]
        worth = 0.0 if mention in resolution.answers else (1.001 - sure) * (1 + followers[mention])
        # The first chance is calibrated and the others are not, so they share what it leaves.
        share = (1 - sure) / max(1 - options[0][1], 1 - sure, LEAST_CHANCE)
        yield Question(
            mention, [(options[0][0], sure), *((name, share * own) for name, own in options[1:])], worth
        )


def _options(
    resolution: Resolution, anaphor: Mention, chains: dict[Mention, Chain]
) -> list[tuple[Mention | None, float]]:
    """A candidate that is a pronoun stands for its chain's name. Names worded alike are one option."""
    assert resolution.probabilities
    document = resolution.document

    def name_of(mention: Mention | None) -> Mention | None:
        if mention is None or is_nominal(document, mention):
            return mention
        source = chains[mention].named_by if mention in chains else None
        return source if source and is_nominal(document, source) else None

    def words(name: Mention | None) -> str | None:
        return (wording(document, name) or document.text(name)) if name else None

    present = resolution.answers.get(anaphor) or name_of(anaphor)
    names, chances = dict[str | None, Mention | None](), defaultdict[str | None, float](float)
    for candidate, chance in sorted(resolution.probabilities(anaphor).items(), key=lambda own: -own[1]):
        name = name_of(candidate)
        names.setdefault(words(name), name)
        chances[words(name)] += chance
    if anaphor in resolution.answers or words(present) not in names:
        names[words(present)] = present
    rivals = [own for own in names if own not in (None, words(present)) and chances[own] >= LEAST_CHANCE]
    order = [words(present), *sorted(rivals, key=lambda own: -chances[own])[: MOST_OPTIONS - 1]]
    return [(names[own], chances[own]) for own in order]
