"""A question about each anaphor, with its priority in the queues of `review` and `ask`."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from evocoref.document import Document, Mention
from evocoref.formats.corpora.standoff import Span
from evocoref.linguistics.anaphors import needs_name
from evocoref.resolution import Resolution
from evocoref.resolving.name_choices import NameChoices

WORTH_ASKING = 0.5  # the least priority of a question that is counted as worth an answer


class Question(NamedTuple):
    anaphor: Mention
    confidence: float  # in its present name, or in its having none
    priority: float  # how many names an answer is expected to correct; 0 once a person has answered


def span_of(document: Document, mention: Mention) -> Span:
    return document.post_of(mention).id, *document.span(mention)


def questions_in(resolution: Resolution, tentative: bool = False) -> Iterator[Question]:
    """Yield each anaphor's question. Its priority is its doubt, times the anaphors that its link affects.

    With `tentative`, the dropped subjects that were detected only tentatively are asked about too.
    """
    mentions = resolution.mentions
    if tentative and resolution.naming:
        mentions = [features.mention for features in resolution.naming.features]
    asked = [m for m in mentions if needs_name(resolution.document, m)] if resolution.decisions else []
    followers, choices = Counter[Mention](), NameChoices(resolution)
    for mention in reversed(asked):
        if mention not in resolution.answers and (link := resolution.links.get(mention)):
            followers[link.antecedent] += 1 + followers[mention]
    for mention in asked:
        confidence = choices.of(mention)[0].probability
        by_person = mention in resolution.answers and mention not in resolution.answered_by
        yield Question(mention, confidence, (1.001 - confidence) * (1 + followers[mention]) * (not by_person))
