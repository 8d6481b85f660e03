"""How many of the pronouns that mean a name `search` finds, on the dev threads of Twitter or Reddit.

python experiments/search_replies.py MODEL...

Each labelled referent with a proper name gives one query: that name's head. Only labelled anaphors count.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from conversations import real_replies
from real_corpora import print_table

import evocoref
from evocoref import Document, Mention, Resolution
from evocoref.scoring import Metric
from evocoref.search import search

THRESHOLDS = (0.05, 0.1, 0.2, 0.5)


def add_queries(metric: Metric, key: Document, result: Resolution, least: float) -> None:
    def place(mention: Mention) -> tuple[str, int]:
        return key.post_of(mention).id, key.span(mention)[0]

    labelled = {place(m) for chain in key.chains for m in chain.mentions if m not in key.antecedents_only}
    for chain in key.chains:
        heads = (key.sentences[m.sentence].words[m.head] for m in chain.mentions if m in key.antecedents_only)
        if name := next((head.form for head in heads if head.upos == "PROPN" and head.form.isalpha()), ""):
            wanted = labelled.intersection(map(place, chain.mentions))
            hits = search(name, [result], least)
            found = labelled & {(hit.post.id, evidence.start) for hit in hits for evidence in hit.evidence}
            metric.add((len(found & wanted), len(wanted)), (len(found & wanted), len(found)))


def rows(models: list[str]) -> Iterator[list[str]]:
    for model in models:
        resolver = evocoref.load(model)
        gold = real_replies(resolver.lang or "")
        metrics = {least: Metric() for least in (0, *THRESHOLDS)}
        for key, result in zip(gold, resolver.pipe(gold), strict=True):
            for least, metric in metrics.items():
                add_queries(metric, key, result if least else replace(result, naming=None), least)
        yield [model, *(f"{metric.recall:.0f} / {metric.precision:.0f}" for metric in metrics.values())]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    header = ["Recall / precision", "The best chain", *(f"Confidence from {least}" for least in THRESHOLDS)]
    print_table(header, rows(arguments.parse_args().models))


if __name__ == "__main__":
    main()
