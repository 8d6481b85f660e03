"""The accuracy of frozen encoders in the hybrid on text.

python experiments/compare_encoders.py [--lang en] [--documents N] [NAME:LAYERS...]

Each gets two scorers. Scores are CoNLL fitness on dev, with the neural votes alone.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybrid_ablation import SCORES, fitted_score
from real_corpora import NAMES, print_table, split

from evocoref import registry
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled, load_gold
from evocoref_neural.hybrid import TextNetworks, linking_design
from evocoref_neural.linking.design import LinkingDesign

ENCODERS = {
    "en": [
        "FacebookAI/roberta-base:8",
        "distilbert/distilroberta-base:6",
        "google/flan-t5-base:8",
        "answerdotai/ModernBERT-base:13",
    ],
    "es": ["FacebookAI/xlm-roberta-base:10", "google-bert/bert-base-multilingual-cased:10"],
}


def rows(lang: str, encoders: Sequence[str], documents: int | None) -> Iterator[list[str]]:
    train, dev = (load_gold([split(lang, name)], lang, entities=True) for name in ("train", "dev"))
    train = train[:: max(len(train) // (documents or len(train)), 1)]
    hybrid = Voter(registry.language(lang), registry.vote_set(lang, "hybrid"))
    for encoder in encoders:
        name, _, layers = encoder.rpartition(":")
        shipped = (
            linking_design(lang) if name == linking_design(lang).encoder else LinkingDesign(name, int(layers))
        )
        design = replace(shipped, layers=int(layers), folds=2)
        voter = replace(hybrid, network=TextNetworks(design).prepare(train, hybrid, None, seed=0))
        fitted = fitted_score(voter, [labelled(gold, voter, cache=False) for gold in (train, dev)], SCORES)
        yield [f"`{name}`", layers, f"{fitted:.1f}"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("encoders", nargs="*")
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--documents", type=int, help="train on about so many")
    options = arguments.parse_args()
    found = rows(options.lang, options.encoders or ENCODERS[options.lang], options.documents)
    print_table(["Encoder", "Layers", f"{NAMES[options.lang]} dev"], found)


if __name__ == "__main__":
    main()
