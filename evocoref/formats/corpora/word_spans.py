"""Building mentions from word numbers that count from the start of the document."""

from collections.abc import Iterable, Sequence

from evocoref.document import Chain, Mention, Sentence
from evocoref.formats.corpora.heads import span_head

Span = tuple[int, int]  # the first word and the last, counting from 0


class WordIndex:
    """Finds each of a document's words in its sentence."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._places = [
            (number, word) for number, sentence in enumerate(sentences) for word in range(len(sentence.words))
        ]

    def mention(self, parts: Sequence[Span], head: int | None = None) -> Mention:
        """Build a mention. One that runs on into another sentence is cut at the end of its first.

        Without a `head` among its words, it takes its head from the tree once it is parsed.
        """
        sentence = self._places[min(parts)[0]][0]
        positions = sorted({position for first, last in parts for position in range(first, last + 1)})
        words = {at: self._places[at][1] for at in positions if self._places[at][0] == sentence}
        span = tuple(words.values())
        if head is not None and head in words:
            return Mention(sentence, words[head], span)
        return Mention(sentence, span_head(self._sentences[sentence], span), span)


def chain_of(mentions: Iterable[Mention]) -> Chain:
    return Chain(sorted(mentions, key=lambda mention: mention.order))
