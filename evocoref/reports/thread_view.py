"""A resolved thread as the data that `threads.js` draws, in the offline page and in `review` alike.

Text is sent as strings and never as markup. Keys whose value would be empty are left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from evocoref import registry
from evocoref.document import Mention
from evocoref.formats.writers.records import shown, tree_order
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.reports.explanation import MENTION_WIDTH
from evocoref.resolution import Resolution
from evocoref.runtime.terminal import printable

Attributes = dict[Mention, dict[str, str]]  # for the SVG element of each mention in a drawn graph
Record = dict[str, Any]

GOLDEN_ANGLE = 137.5  # so that neighbouring chains get distant hues
ANAPHORS = ("pronoun", "possessive", "clitic")  # clickable even when unlinked
LONGEST_COMPARED = 3000  # words of a line; comparing is quadratic
_WORD = re.compile(r"\w+|\W")


def mention_id(mention: Mention) -> str:
    """Return an id within a thread, which stays the same when answers change the thread."""
    return f"{mention.sentence}.{mention.head}.{len(mention.words)}{mention.role}"


def clickable_mentions(resolution: Resolution) -> list[Mention]:
    """Return the mentions that a page can explain: those of chains, the anaphors and the answered ones."""
    alone = (m for m in resolution.mentions if m.kind in ANAPHORS or needs_name(resolution.document, m))
    return list(dict.fromkeys([*resolution.chain_of, *alone, *resolution.answers]))


class ThreadView:
    def __init__(self, resolution: Resolution, offered: Iterable[Mention] = ()) -> None:
        """`offered` are more mentions to put in the text, unmarked until they are offered as a name."""
        self._resolution, self._document = resolution, resolution.document
        self._chains = {
            m: number for number, chain in enumerate(resolution.chains, 1) for m in chain.mentions
        }
        self._clickable = set(clickable_mentions(resolution))
        self.mentions = sorted(self._clickable.union(offered), key=lambda mention: mention.order)
        self._depths = dict(tree_order(self._document))  # by each post's index
        self._places = {index: place for place, index in enumerate(self._depths)}

    def record(self) -> Record:
        """Return the view. Its posts are in tree order, and refer to each other by their place in that."""
        document = self._document
        return without_empty_values(
            id=printable(document.id),
            lang=printable(document.lang or ""),
            unresolved=printable(_why_unresolved(self._resolution)),
            posts=list(self._posts()),
        ) | {
            "chains": [
                [printable(c.label), len(c.mentions), _hue(n)] for n, c in enumerate(document.chains, 1)
            ],
            "mentions": {mention_id(mention): self._mention(mention) for mention in self.mentions},
        }

    def _mention(self, mention: Mention) -> Record:
        resolution, chain = self._resolution, self._chains.get(mention)
        return without_empty_values(
            text=printable(shown(self._document, mention, MENTION_WIDTH)),
            post=self._places[self._document.sentences[mention.sentence].post],
            chain=chain,
            noun=is_nominal(self._document, mention),
            doubtful=chain and mention in resolution.chains[chain - 1].doubtful,
            zero=not mention.words and not mention.variable,
            plain=mention not in self._clickable,
            answered=mention in resolution.answers and mention not in resolution.answered_by,
            llm=mention in resolution.answered_by,
        )

    def _posts(self) -> Iterator[Record]:
        document, spans, drawings = self._document, defaultdict(list), self._drawings()
        for mention in self.mentions:
            if not mention.variable:
                spans[document.sentences[mention.sentence].post].append(mention)
        places = {post.id: self._places[index] for index, post in enumerate(document.posts)}
        for index, depth in self._depths.items():
            post, resolved = document.posts[index], self._resolution.resolved_posts[index]
            yield without_empty_values(
                id=printable(post.id),
                index=index,
                author=printable(post.author or ""),
                depth=depth,
                parent=places.get(post.parent or ""),
                quoted=places.get(post.quoted or ""),
                resolved=resolved != post.text and _changes(post.text, resolved),
                drawings=drawings[index],
            ) | {"text": self._nested(post.text, spans[index])}

    def _nested(self, text: str, mentions: list[Mention]) -> list[Any]:
        """Split a text into strings and, for each mention, a list of its id and its parts.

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

        for mention in mentions:
            start, end = self._document.span(mention)
            advance(max(start, done))
            opened[-1][0].append(inner := [mention_id(mention)])
            opened.append((inner, max(done, min(end, opened[-1][1]))))
        advance(len(text))
        return whole

    def _drawings(self) -> defaultdict[int, list[str]]:
        nodes: defaultdict[int, Attributes] = defaultdict(dict)
        for mention in self.mentions:
            if mention.variable:
                nodes[mention.sentence][mention] = _attributes(mention, self._chains.get(mention))
        found = defaultdict(list)
        for index, sentence in enumerate(self._document.sentences):
            if sentence.graph and (draw := next(iter(registry.plugins(registry.DRAWINGS).values()), None)):
                found[sentence.post].append(str(draw(self._document, index, nodes[index])))
        return found


def without_empty_values(**values: Any) -> Record:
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


def _attributes(mention: Mention, chain: int | None) -> dict[str, str]:
    common = {"data-mention": mention_id(mention), "tabindex": "0", "role": "button"}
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
