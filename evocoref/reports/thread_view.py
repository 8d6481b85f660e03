"""A resolved thread as the data that `threads.js` draws, in the offline page and in `review` alike.

Text is sent as strings and never as markup. Keys whose value would be empty are left out.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from evocoref import registry
from evocoref.document import Mention
from evocoref.formats.writers.records import shown, tree_order
from evocoref.linguistics.anaphors import needs_name
from evocoref.reports.explanation import WIDEST, how_sure, note_on, probabilities
from evocoref.resolution import Option, Resolution, Vote
from evocoref.runtime.terminal import printable
from evocoref.search.names import ThreadNames
from evocoref.search.query import text_terms

Attributes = dict[Mention, dict[str, str]]  # for the SVG element of each mention in a drawn graph
Record = dict[str, Any]

GOLDEN_ANGLE = 137.5  # so that neighbouring chains get distant hues
ANAPHORS = ("pronoun", "possessive", "clitic")  # clickable even when unlinked
LONGEST_COMPARED = 3000  # words of a line; comparing is quadratic
_WORD = re.compile(r"\w+|\W")


class ThreadView:
    def __init__(
        self, resolution: Resolution, asked: Iterable[Mention] = (), offered: Iterable[Mention] = ()
    ) -> None:
        """Mark the mentions of chains, and those that `review` has `asked` about or `offered` as names."""
        self._resolution, self._document = resolution, resolution.document
        self._chains = {
            m: number for number, chain in enumerate(resolution.chains, 1) for m in chain.mentions
        }
        self._chain_of = {mention: chain for chain in resolution.chains for mention in chain.mentions}
        alone = (mention for mention in resolution.mentions if mention.kind in ANAPHORS)
        self._clickable = dict.fromkeys([*self._chains, *alone, *asked])
        self.numbers = {
            mention: number for number, mention in enumerate(self._clickable | dict.fromkeys(offered))
        }
        self.order = dict(tree_order(self._document))  # each post's index and depth
        self._places = {index: place for place, index in enumerate(self.order)}

    def record(self, names: ThreadNames) -> Record:
        document = self._document
        return _without_empty_values(
            id=printable(document.id),
            lang=printable(document.lang or ""),
            unresolved=printable(_why_unresolved(self._resolution)),
            posts=list(self._posts(names)),
        ) | {
            "chains": [
                [printable(c.label), len(c.mentions), _hue(n)] for n, c in enumerate(document.chains, 1)
            ],
            "mentions": list(map(self._mention, self.numbers)),
        }

    def place_of(self, post: int) -> int:
        """A post's place in the record, which is in tree order."""
        return self._places[post]

    def why(self, mention: Mention, cite: Callable[[Vote], Any]) -> list[Any]:
        """A note, and then each option: its text, its mention, its score, its votes and its percentage."""
        resolution = self._resolution
        if not resolution.decide:
            return [""]
        decision = resolution.decide(mention)
        chances = probabilities(resolution, decision)

        def row(option: Option) -> list[Any]:
            other = option.antecedent
            percent = round(100 * chances[other]) if chances else None
            place = (self._brief(other), self.numbers.get(other)) if other else (None, None)
            return [*place, option.score, list(map(cite, option.votes)), percent]

        return [
            printable(note_on(resolution, decision, chances, self._chain_of)),
            *map(row, (decision.chosen, *decision.runners_up)),
        ]

    def _brief(self, mention: Mention) -> str:
        return printable(shown(self._document, mention, WIDEST))

    def _mention(self, mention: Mention) -> Record:
        chain = self._chain_of.get(mention)
        return _without_empty_values(
            text=self._brief(mention),
            kind=mention.kind,
            post=self._places[self._document.sentences[mention.sentence].post],
            chain=self._chains.get(mention),
            sure=chain and mention in chain.confidences and printable(how_sure(chain, mention)),
            doubtful=chain and mention in chain.doubtful,
            zero=not mention.words and not mention.variable,
            plain=mention not in self._clickable,
            answered=mention in self._resolution.answers,
        )

    def _posts(self, names: ThreadNames) -> Iterator[Record]:
        document, spans, references = self._document, defaultdict(list), defaultdict(list)
        for mention in self.numbers:
            if not mention.variable:
                spans[document.sentences[mention.sentence].post].append(mention)
        for reference in names.references:
            references[reference.post].append(reference[1:])
        drawings, confidences = self._drawings(), self._confidences()
        places = {post.id: self._places[index] for index, post in enumerate(document.posts)}
        for index, depth in self.order.items():
            post, resolved = document.posts[index], self._resolution.resolved_posts[index]
            yield _without_empty_values(
                id=printable(post.id),
                author=printable(post.author or ""),
                depth=depth,
                parent=places.get(post.parent or ""),
                quoted=places.get(post.quoted or ""),
                resolved=resolved != post.text and _changes(post.text, resolved),
                drawings=drawings[index],
                words=" ".join(term.text for term in text_terms(post.text)),
                references=references[index],
                confidences=confidences[index],
            ) | {"text": self._nested(post.text, spans[index])}

    def _confidences(self) -> defaultdict[int, list[float]]:
        """List, by post, the confidence in the name of each pronoun and dropped subject."""
        found = defaultdict(list)
        for chain in self._resolution.chains:
            for mention, confidence in chain.confidences.items() if chain.named_by else ():
                if needs_name(self._document, mention):
                    found[self._document.sentences[mention.sentence].post].append(confidence)
        return found

    def _nested(self, text: str, mentions: list[Mention]) -> list[Any]:
        """Split a text into strings and, for each mention, a list of its number and its parts.

        A mention that crosses the end of another is cut short.
        """
        whole: list[Any] = []
        opened, done = [(whole, len(text) + 1)], 0

        def advance(offset: int) -> None:
            nonlocal done
            while True:
                parts, end = opened[-1]
                if piece := text[done : min(end, offset)]:
                    parts.append(printable(piece))
                done = min(end, offset)
                if end > offset:
                    return
                opened.pop()

        for mention in sorted(mentions, key=lambda m: m.order):
            start, end = self._document.span(mention)
            advance(max(start, done))
            opened[-1][0].append(inner := [self.numbers[mention]])
            opened.append((inner, max(done, min(end, opened[-1][1]))))
        advance(len(text))
        return whole

    def _drawings(self) -> defaultdict[int, list[str]]:
        nodes: defaultdict[int, Attributes] = defaultdict(dict)
        for mention, number in self.numbers.items():
            if mention.variable:
                nodes[mention.sentence][mention] = _attributes(number, self._chains.get(mention))
        found = defaultdict(list)
        for index, sentence in enumerate(self._document.sentences):
            if sentence.graph and (draw := next(iter(registry.plugins(registry.DRAWINGS).values()), None)):
                found[sentence.post].append(str(draw(self._document, index, nodes[index])))
        return found


def _without_empty_values(**values: Any) -> Record:
    return {key: value for key, value in values.items() if value or type(value) is int}


def _why_unresolved(resolution: Resolution) -> str:
    document = resolution.document
    if document.sentences:
        return ""
    if not any(post.text.strip() for post in document.posts):
        return "it has no text"
    return f"there is no model for the language {document.lang}. If that tag is wrong, use --force-lang"


def _hue(chain: int) -> int:
    return round(215 + (chain - 1) * GOLDEN_ANGLE) % 360


def _attributes(number: int, chain: int | None) -> dict[str, str]:
    common = {"data-mention": str(number), "tabindex": "0", "role": "button"}
    if chain is None:
        return common | {"class": "mention alone"}
    return common | {"class": "mention", "data-chain": str(chain), "style": f"--hue:{_hue(chain)}"}


def _changes(written: str, resolved: str) -> list[str]:
    """Split the resolved text into pieces that alternate between unchanged and changed."""
    pieces = [""]
    for old_line, new_line in zip_longest(written.splitlines(True), resolved.splitlines(True), fillvalue=""):
        old, new = _WORD.findall(old_line), _WORD.findall(new_line)
        if old == new or len(new) > 2 * LONGEST_COMPARED:
            pieces[-1] += new_line
            continue
        for step, _, _, first, stop in SequenceMatcher(None, old, new, autojunk=len(new) > 400).get_opcodes():
            text = "".join(new[first:stop])
            if step == "equal" or not text:
                pieces[-1] += text
            elif len(pieces) > 1 and not pieces[-1].strip(" "):
                pieces[-2:] = [pieces[-2] + pieces[-1] + text, ""]
            else:
                pieces += text, ""
    return list(map(printable, pieces))
