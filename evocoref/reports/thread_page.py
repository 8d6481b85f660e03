"""Resolutions as one offline page: threads as trees, chains in colour, and votes on a click."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from markupsafe import Markup, escape

from evocoref import registry
from evocoref.document import Document, Mention
from evocoref.formats.writers.records import shown, tree_order
from evocoref.reports.explanation import TOP_VOTES, WIDEST, how_sure, in_words, note_on, probabilities
from evocoref.reports.pages import template
from evocoref.resolution import Option, Resolution, Vote
from evocoref.runtime.terminal import printable

Attributes = dict[Mention, dict[str, str]]
# Gives a sentence's graph as SVG, with each mention's attributes on the element that stands for it.
Drawing = Callable[[Document, int, Attributes], str]

DEEPEST_INDENT = 8
GOLDEN_ANGLE = 137.5  # so that neighbouring chains get distant hues
ANAPHORS = ("pronoun", "possessive", "clitic")  # worth a click even when left alone


def write_thread_page(resolutions: Iterable[Resolution], file: IO[str]) -> None:
    page: Any = template("threads.html").module
    votes: dict[Vote, int] = {}  # each is written once, at the foot of the page, and cited by its number
    phrases: dict[str, str] = {}
    file.write(page.opening())
    try:
        for number, resolution in enumerate(resolutions):
            known = len(votes)
            file.write(page.thread(number=number, **_thread(resolution, votes)))
            for gene, _ in islice(reversed(votes), len(votes) - known):
                phrases[gene] = printable(in_words(resolution, gene))
    finally:
        genes: dict[str, int] = {}
        rows = [(genes.setdefault(gene, len(genes)), score) for gene, score in votes]
        named = [(gene, phrases.get(gene, "")) for gene in genes]
        file.write(page.closing({"genes": named, "votes": rows, "topVotes": TOP_VOTES}))


def _thread(resolution: Resolution, votes: dict[Vote, int]) -> dict[str, Any]:
    document = resolution.document
    chains = {mention: number for number, chain in enumerate(document.chains) for mention in chain.mentions}
    alone = [mention for mention in resolution.mentions if mention.kind in ANAPHORS and mention not in chains]
    numbers = {mention: number for number, mention in enumerate([*chains, *alone])}
    attributes = {mention: _attributes(number, chains.get(mention)) for mention, number in numbers.items()}
    sure = {m: printable(how_sure(chain, m)) for chain in document.chains for m in chain.confidences}
    for mention in (m for chain in document.chains for m in chain.doubtful):
        attributes[mention]["class"] += " doubtful"

    def option_record(option: Option, chances: dict[Mention | None, float]) -> list[Any]:
        cited = [votes.setdefault(vote, len(votes)) for vote in option.votes]
        text = _brief(document, option.antecedent) if option.antecedent else None
        number = numbers.get(option.antecedent) if option.antecedent else None
        return [
            text,
            number,
            option.score,
            cited,
            round(100 * chances[option.antecedent]) if chances else None,
        ]

    def record(mention: Mention) -> list[Any]:
        decision = resolution.decide(mention) if resolution.decide else None
        options = [decision.chosen, *decision.runners_up] if decision else []
        chances = probabilities(resolution, decision) if decision else {}
        note = printable(note_on(resolution, decision, chances)) if decision else ""
        return [
            _brief(document, mention),
            mention.kind,
            note,
            sure.get(mention, ""),
            *(option_record(option, chances) for option in options),
        ]

    return {
        "document": document,
        "chains": [(chain, _hue(number)) for number, chain in enumerate(document.chains)],
        "posts": _posts(resolution, attributes),
        "mentions": [record(mention) for mention in numbers],
    }


def _brief(document: Document, mention: Mention) -> str:
    return printable(shown(document, mention, WIDEST))


def _hue(chain: int) -> int:
    return round(215 + chain * GOLDEN_ANGLE) % 360


def _attributes(number: int, chain: int | None) -> dict[str, str]:
    common = {"data-mention": str(number), "tabindex": "0", "role": "button"}
    if chain is None:
        return common | {"class": "mention alone"}
    return common | {"class": "mention", "data-chain": str(chain), "style": f"--hue:{_hue(chain)}"}


def _posts(resolution: Resolution, attributes: Attributes) -> Iterator[dict[str, Any]]:
    document = resolution.document
    spans: dict[int, Attributes] = defaultdict(dict)
    nodes: dict[int, Attributes] = defaultdict(dict)
    for mention, own in attributes.items():
        if mention.variable:
            nodes[mention.sentence][mention] = own
        else:
            spans[document.sentences[mention.sentence].post][mention] = own
    drawings = defaultdict(list)
    for index, sentence in enumerate(document.sentences):
        if sentence.graph and (draw := _drawing()):
            drawings[sentence.post].append(Markup(draw(document, index, nodes[index])))
    places = {post.id: index for index, post in enumerate(document.posts)}
    for index, depth in tree_order(document):
        post, resolved = document.posts[index], resolution.resolved_posts[index]
        yield {
            "index": index,
            "post": post,
            "depth": depth,
            "indent": min(depth, DEEPEST_INDENT),
            "parent": places.get(post.parent or ""),
            "quoted": places.get(post.quoted or ""),
            "text": Markup("".join(_marked(document, post.text, spans[index]))),
            "resolved": resolved if resolved != post.text else "",
            "drawings": drawings[index],
        }


def _drawing() -> Drawing | None:
    return next(iter(registry.plugins(registry.DRAWINGS).values()), None)


def _marked(document: Document, text: str, attributes: Attributes) -> Iterator[str]:
    """A post's text with an element around each mention. One that crosses another ends with it."""
    done = 0
    ends: list[int] = []

    def advance(offset: int) -> Iterator[str]:
        nonlocal done
        while ends and ends[-1] <= offset:
            yield escape(printable(text[done : ends[-1]]))
            done = ends.pop()
            yield "</span>"
        yield escape(printable(text[done:offset]))
        done = offset

    for mention in sorted(attributes, key=lambda mention: mention.order):
        start, end = document.span(mention)
        yield from advance(max(start, done))
        own = attributes[mention]
        if not mention.words:
            own = own | {"class": f"{own['class']} zero", "aria-label": "dropped subject"}
        yield "<span " + " ".join(f'{key}="{escape(value)}"' for key, value in own.items()) + ">"
        ends.append(max(done, min([end, *ends[-1:]])))
    yield from advance(len(text))
