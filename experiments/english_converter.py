"""Attachment scores of spaCy's English trees against GUM's, with relations renamed and fully converted.

python experiments/english_converter.py $EVOCOREF_DATA/corpora/en_gum/dev.conllu.gz [--confusions 30]
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from evocoref.document import Document, Word
from evocoref.formats.corpora.conllu import read_conllu
from evocoref.frontends import Parsing, Vocabulary, load_parser
from evocoref.runtime.files import read_lines
from evocoref_en.parsing import PARSING
from evocoref_en.parsing.ud_trees import RENAMED

NOMINAL = "NOUN", "PROPN", "PRON", "DET"
FEATURES = {
    **dict.fromkeys(["Number", "Person", "Gender", "PronType", "Poss", "Reflex", "Definite"], NOMINAL),
    "VerbForm": ("VERB", "AUX"),
}


def rename_only(words: list[Word], vocabulary: Vocabulary) -> None:
    for word in words:
        word.deprel = "compound" if word.deprel == "nmod" else RENAMED.get(word.deprel, word.deprel)


def words_of(documents: list[Document]) -> list[Word]:
    return [word for document in documents for sentence in document.sentences for word in sentence.words]


def gold_and_parsed(path: Path, parsing: Parsing, step: int) -> list[tuple[Word, Word]]:
    documents = list(islice(read_conllu(read_lines(path), str(path)), None, None, step))
    gold = [replace(word) for word in words_of(documents)]
    load_parser(parsing).parse(documents, reparse=True)
    return list(zip(gold, words_of(documents), strict=True))


def scores(pairs: list[tuple[Word, Word]]) -> dict[str, float]:
    """As in the CoNLL 2018 shared task, punctuation counts and LAS ignores subtypes."""
    attached = [(gold, word) for gold, word in pairs if gold.head == word.head]
    counts = {
        "UPOS": sum(gold.upos == word.upos for gold, word in pairs),
        "UAS": len(attached),
        "LAS": sum(gold.deprel.split(":")[0] == word.deprel.split(":")[0] for gold, word in attached),
        "LAS with subtypes": sum(gold.deprel == word.deprel for gold, word in attached),
    }
    return {name: 100 * count / len(pairs) for name, count in counts.items()}


def feature_scores(pairs: list[tuple[Word, Word]]) -> dict[str, float]:
    """The F1 of each feature that coreference reads, over the words that gold or the parser gives it to."""
    found = {}
    for name, tags in FEATURES.items():
        values = [[w.feats.get(name) if w.upos in tags else None for w in pair] for pair in pairs]
        right = sum(gold == guess for gold, guess in values if gold)
        found[name] = 200 * right / max(sum(bool(value) for pair in values for value in pair), 1)
    return found


def print_confusions(pairs: list[tuple[Word, Word]], limit: int) -> None:
    forms: dict[str, Counter[str]] = {}
    for gold, word in pairs:
        if (gold.head, gold.deprel) != (word.head, word.deprel):
            fault = f"{gold.deprel} as {word.deprel}{'' if gold.head == word.head else ', wrong head'}"
            forms.setdefault(fault, Counter())[gold.form.lower()] += 1
    for fault, counts in sorted(forms.items(), key=lambda item: -item[1].total())[:limit]:
        print(f"{counts.total():6} {fault:42}", *(f"{form}:{n}" for form, n in counts.most_common(6)))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus", type=Path)
    options.add_argument("--confusions", type=int, default=0, help="list this many of the commonest faults")
    options.add_argument("--step", type=int, default=1, help="take every Nth document")
    arguments = options.parse_args()
    for name, parsing in [("renamed", replace(PARSING, convert=rename_only)), ("converted", PARSING)]:
        pairs = gold_and_parsed(arguments.corpus, parsing, arguments.step)
        print(
            f"{name:10} {len(pairs)} words", *(f" {key} {value:.1f}" for key, value in scores(pairs).items())
        )
        print(" " * 10, *(f" {key} {value:.1f}" for key, value in feature_scores(pairs).items()))
    print_confusions(pairs, arguments.confusions)


if __name__ == "__main__":
    main()
