"""A model's F1 on GAP's development set, from raw text, by gender.

python experiments/gap.py [--model en] [--first N]

A name counts as chosen when a mention headed inside it is in the pronoun's chain.
"""

import argparse
import csv
import gzip
from collections import defaultdict

from real_corpora import CORPORA, print_table

import evocoref
from evocoref.scoring import Metric


def head_offsets(result: evocoref.Resolution, chain: evocoref.Chain) -> list[int]:
    return [result.document.sentences[m.sentence].words[m.head].start for m in chain.mentions]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", default="en")
    arguments.add_argument("--first", type=int, help="only so many of the 2,000 pronouns")
    options = arguments.parse_args()
    with gzip.open(CORPORA / "en_gap" / "development.tsv.gz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[: options.first]

    metrics: dict[str, Metric] = defaultdict(Metric)
    for row, result in zip(rows, evocoref.load(options.model).pipe(row["Text"] for row in rows), strict=True):
        chains = (head_offsets(result, chain) for chain in result.chains)
        heads = next((offsets for offsets in chains if int(row["Pronoun-offset"]) in offsets), [])
        gender = "Masculine" if row["Pronoun"].lower() in ("he", "him", "his") else "Feminine"
        for name in "AB":
            start = int(row[f"{name}-offset"])
            chosen = any(start <= head < start + len(row[name]) for head in heads)
            true = row[f"{name}-coref"] == "TRUE"
            for group in ("All", gender):
                metrics[group].add((chosen and true, true), (chosen and true, chosen))
    figures = ([group, *(f"{x:.1f}" for x in metric.to_json().values())] for group, metric in metrics.items())
    print_table([f"{len(rows):,} pronouns", "Precision", "Recall", "F1"], figures)


if __name__ == "__main__":
    main()
