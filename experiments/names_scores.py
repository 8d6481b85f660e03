"""The names score and CoNLL F1 of some models, on the dev threads and corpora of their language.

python experiments/names_scores.py MODEL...
"""

import argparse
from collections.abc import Iterator

from conversations import dev_sets
from real_corpora import print_table

import evocoref
from evocoref.scoring import score


def rows(models: list[str]) -> Iterator[list[str]]:
    for model in models:
        resolver = evocoref.load(model)
        for name, gold in dev_sets(resolver.lang or "").items():
            scores = score(zip(gold, (result.document for result in resolver.pipe(gold)), strict=True))
            figures = (*scores.names.to_json().values(), scores.conll)
            yield [model, name, f"{scores.names.key_total:,.0f}", *(f"{figure:.1f}" for figure in figures)]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    header = ["Model", "Dev", "Anaphors with a name", "Names precision", "Recall", "F1", "CoNLL F1"]
    print_table(header, rows(arguments.parse_args().models))


if __name__ == "__main__":
    main()
