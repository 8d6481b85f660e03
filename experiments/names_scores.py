"""The names score and CoNLL F1 of some models, on the dev threads and corpora of their language.

python experiments/names_scores.py MODEL...

A second table counts what became of the dropped subjects in the threads on many topics.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from conversations import dev_sets
from real_corpora import print_table

import evocoref
from evocoref import Document
from evocoref.resolving.batches import batches
from evocoref.resolving.calibration import MIN_CONFIDENCE
from evocoref.resolving.linker import VoteLinker
from evocoref.scoring import score
from evocoref.scoring.names import NameKey, Verdict, judge_names

FATES = ("Right", "Wrong name", "No name", "No mention", "Named, but has no name")


def linker_of(model: str) -> VoteLinker:
    """For parsed documents. What its network makes of them is kept on disk."""
    resolver = evocoref.load(model, min_confidence=0)
    linker = resolver.models.linker(resolver.lang or "")
    assert isinstance(linker, VoteLinker)
    if network := linker.voter.network:
        linker = replace(linker, voter=replace(linker.voter, network=network.for_training()))  # type: ignore[attr-defined]
    return replace(linker, parser=None)


def fate(verdict: Verdict, detected: bool) -> str:
    right, wrong, nameless, undetected, false = FATES
    if verdict.expected is None:
        return false if verdict.chain else ""
    return right if verdict.right else wrong if verdict.chain else nameless if detected else undetected


def rows(model: str, fates: Counter[str]) -> Iterator[list[str]]:
    linker = linker_of(model)
    for name, gold in dev_sets(linker.model.lang).items():
        results = [result for batch in batches(gold) for result in linker.pipe(batch)]
        pairs: list[tuple[Document, Document]] = [(k, r.document) for k, r in zip(gold, results, strict=True)]
        scores, sure = score(pairs), []
        for key, result in zip(gold, results, strict=True):
            found = {*result.mentions, *NameKey(key, result.document, result.mentions).aligned.values()}
            for verdict in judge_names(key, result.document):
                if verdict.chain and verdict.chain.confidences[verdict.mention] >= MIN_CONFIDENCE:
                    sure.append(verdict.right)
                if verdict.mention.zero and name in ("Topics", "Unseen source"):
                    fates[fate(verdict, verdict.mention in found)] += 1
        wanted = scores.names.key_total
        figures = [f"{figure:.1f}" for figure in (*scores.names.to_json().values(), scores.conll)]
        at_default = f"{100 * sum(sure) / max(len(sure), 1):.0f} / {100 * sum(sure) / wanted:.0f}"
        yield [model, name, f"{wanted:,.0f}", *figures, at_default]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    fates = {model: Counter[str]() for model in arguments.parse_args().models}
    header = ["Model", "Dev", "Anaphors with a name", "Names precision", "Recall", "F1", "CoNLL F1"]
    found = (row for model, counts in fates.items() for row in rows(model, counts))
    print_table([*header, f"From {MIN_CONFIDENCE}: right / found"], found)
    print()
    counted = ([model, *(str(counts[name]) for name in FATES)] for model, counts in fates.items() if counts)
    print_table(["Dropped subjects", *FATES], counted)


if __name__ == "__main__":
    main()
