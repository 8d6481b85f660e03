"""The precision and recall of the posts that `search` finds, on model-labelled dev threads.

python experiments/search_posts.py MODEL...

`labels/targets` lists the posts of a thread that mention a named thing in any way. The query is its name as
that thread writes it. The rules and the default were chosen on one half of the threads.
The last column judges hits by the labels of anaphors, which cover more threads but no other mention.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from conversations import LABELS, labelled_threads
from names_scores import linker_of
from real_corpora import print_table

from evocoref import Document, Resolution
from evocoref.resolving.batches import batches
from evocoref.search import Hit, search
from evocoref.search.evidence import WRITTEN
from evocoref.search.query import fold
from evocoref.training.corpus import load_gold

SOURCES = {
    "en": ("en_posts", "en_reddit_mtcsd", "en_reddit_music"),
    "es": ("es_posts", "es_youtube_chile", "es_newscom"),
}
HALVES = ("choose", "check")
THRESHOLDS = (0.2, 0.5, 0.6, 0.7)


class Target(NamedTuple):
    half: str  # "choose" or "check"
    hits: list[Hit]  # at the lowest threshold
    posts: set[str]
    anaphors: frozenset[tuple[str, int]] = frozenset()  # if only these are labelled, each post and offset


def hits_for(query: str, result: Resolution) -> list[Hit]:
    return list(search(query, [result], min(THRESHOLDS)))


def targets(model: str) -> Iterator[Target]:
    linker = linker_of(model)
    for source in SOURCES[linker.model.lang]:
        gold = load_gold(labelled_threads((source,), "dev"), linker.model.lang, entities=True)
        yield from targets_of(
            source, gold, [result for batch in batches(gold) for result in linker.pipe(batch)]
        )


def targets_of(source: str, gold: list[Document], results: list[Resolution]) -> Iterator[Target]:
    lines = (LABELS / "targets" / f"{source[:2]}.jsonl").read_text("utf-8").splitlines()
    labels = [label for label in map(json.loads, lines) if label["source"] == source]
    for number, (key, result) in enumerate(zip(gold, results, strict=True)):
        texts, half = {post.id: post.text for post in key.posts}, HALVES[number % 2]
        for label in (label for label in labels if label["thread"] == key.id):
            (post, start, end), half = label["name"], label["half"]
            yield Target(half, hits_for(texts[post][start:end], result), set(label["posts"]))
        yield from anaphor_targets(half, key, result)


def anaphor_targets(half: str, key: Document, result: Resolution) -> Iterator[Target]:
    """Make a target of each proper name that the labels of anaphors give."""
    posts, anaphors = defaultdict[str, set[str]](set), set()
    for chain in key.chains:
        places = {
            (key.post_of(m).id, key.span(m)[0]) for m in chain.mentions if m not in key.antecedents_only
        }
        anaphors |= places
        for mention in (m for m in chain.mentions if m in key.antecedents_only):
            head = key.sentences[mention.sentence].words[mention.head]
            if head.upos == "PROPN" and head.form.isalpha():
                posts[fold(head.form)] |= {post for post, _ in places}
    return (
        Target(half, hits_for(name, result), found, frozenset(anaphors))
        for name, found in posts.items()
        if found
    )


def anaphor_precision(chosen: Iterable[Target], threshold: float) -> str:
    """Judge the hits through a chain whose strongest evidence is a labelled anaphor."""
    right = [
        hit.id in target.posts
        for target in chosen
        for hit in target.hits
        if hit.match == "chain"
        and hit.confidence >= threshold
        and (hit.id, hit.evidence[0].start) in target.anaphors
    ]
    return f"{sum(right)} of {len(right)}, {sum(right) / max(len(right), 1):.0%}"


def figures(chosen: Iterable[Target], threshold: float) -> list[str]:
    found, right, wanted = Counter[str](), Counter[str](), 0
    for target in chosen:
        wanted += len(target.posts)
        for hit in (hit for hit in target.hits if hit.confidence >= threshold):
            match = "written" if hit.match in WRITTEN.values() else hit.match
            found[match] += 1
            right[match] += hit.id in target.posts
    return [
        f"{wanted:,}",
        f"{100 * right['written'] / found['written']:.0f} / {100 * right['written'] / wanted:.0f}",
        f"{100 * right.total() / found.total():.0f} / {100 * right.total() / wanted:.0f}",
        f"{right['alias']} of {found['alias']}",
        f"{right['chain']} of {found['chain']}, {right['chain'] / max(found['chain'], 1):.0%}",
    ]


def rows(model: str, labelled: list[Target], halves: Iterable[str] = HALVES) -> Iterator[list[str]]:
    for half, threshold in product(halves, THRESHOLDS):
        whole = (target for target in labelled if target.half == half and not target.anaphors)
        partial = (target for target in labelled if target.half == half and target.anaphors)
        yield [model, half, str(threshold), *figures(whole, threshold), anaphor_precision(partial, threshold)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    header = ["Model", "Half", "From", "Posts", "Keywords: precision / recall", "Search"]
    found = (row for model in arguments.parse_args().models for row in rows(model, list(targets(model))))
    print_table([*header, "Right by another name", "Through a chain", "Labelled anaphors"], found)


if __name__ == "__main__":
    main()
