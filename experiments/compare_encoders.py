"""The accuracy and the speed of frozen encoders in the hybrid on text.

python experiments/compare_encoders.py [--lang en] [--documents N] [NAME:LAYERS...]

Each gets two scorers, without the VGAE. Scores are CoNLL fitness on dev, with the neural votes alone.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hybrid_ablation import SCORES, scores
from real_corpora import NAMES, print_table, split

from evocoref import Document, registry
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled, load_gold
from evocoref_amr.text import TextNetworks
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.inputs import frozen_encoder

ENCODERS = {
    "en": [
        "FacebookAI/roberta-base:9",
        "google-bert/bert-base-cased:9",
        "sentence-transformers/all-MiniLM-L12-v2:9",
    ],
    "es": [
        "FacebookAI/xlm-roberta-base:9",
        "google-bert/bert-base-multilingual-cased:9",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2:9",
    ],
}


def words_a_second(design: TextDesign, documents: Sequence[Document]) -> float:
    encoder = replace(frozen_encoder(design), cache=False)
    texts = [[word.form for sentence in own.sentences for word in sentence.words] for own in documents]
    encoder(texts[0])
    start = time.process_time()
    return sum(len(encoder(words)) for words in texts) / (time.process_time() - start)


def rows(lang: str, encoders: Sequence[str], documents: int | None) -> Iterator[list[str]]:
    gold = [load_gold([split(lang, name)], lang, entities=True)[:documents] for name in ("train", "dev")]
    hybrid = Voter(registry.language(lang), registry.vote_set(lang, "hybrid"))
    for encoder in encoders:
        name, _, layers = encoder.rpartition(":")
        design = TextDesign(encoder=name, layers=int(layers), latent=0, folds=2, epochs=5)
        voter = replace(hybrid, network=TextNetworks(design).prepare(gold[0], hybrid, None, seed=0))
        fitted, _ = scores(voter, [labelled(own, voter, cache=False) for own in gold], SCORES, seed=0)
        yield [f"`{name}`", layers, f"{fitted:.1f}", f"{words_a_second(design, gold[1][:5]):,.0f}"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("encoders", nargs="*")
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--documents", type=int, help="train on only so many")
    options = arguments.parse_args()
    found = rows(options.lang, options.encoders or ENCODERS[options.lang], options.documents)
    print_table(["Encoder", "Layers", f"{NAMES[options.lang]} dev", "Words a second"], found)


if __name__ == "__main__":
    main()
