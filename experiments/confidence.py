"""How often a name is right at each confidence, on the dev threads of Twitter and Reddit.

python experiments/confidence.py MODEL... [--plot FILE]
python experiments/confidence.py MODEL... --default

The shipped calibrations were fitted to these threads, so each fifth of them is scored here by a calibration
that was fitted without it. --default fits one calibration to all the models, for those that store none.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from conversations import THREADS, dev_sets, labelled_threads, real_replies
from names_scores import linker_of
from real_corpora import print_table, split

from evocoref import Document, Resolution, registry
from evocoref.resolving import calibration
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.scoring.names import Verdict, judge_names
from evocoref.training.calibrating import examples
from evocoref.training.corpus import load_gold

FOLDS, BINS = 5, 8
THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8)


class Named(NamedTuple):
    confidence: float
    right: bool
    rewritten: bool  # resolved text would replace it, however unsure


def is_rewritten(result: Resolution, verdict: Verdict) -> bool:
    assert verdict.chain
    written, verdict.chain.doubtful = result.edits, frozenset([verdict.mention])
    changed = registry.language(result.document.lang or "").rewriter.rewrite(result.document) != written
    verdict.chain.doubtful = frozenset()
    return changed


def verdicts(linker: VoteLinker, gold: Sequence[Document]) -> Iterator[tuple[Resolution, Verdict]]:
    for batch in batches(gold):
        for key, result in zip(batch, linker.pipe(batch), strict=True):
            yield from ((result, verdict) for verdict in judge_names(key, result.document))


def cross_validated(model: str) -> tuple[list[Named], int]:
    """The anaphors that the model names, and the number that have a name."""
    linker = linker_of(model)
    lang, default = linker.model.lang, replace(linker, model=replace(linker.model, calibration={}))
    others = [*labelled_threads(THREADS[lang][1:], "dev"), split(lang, "dev")]
    always = list(examples(linker, load_gold(others, lang, entities=True)))
    threads = real_replies(lang)
    folds = [threads[first::FOLDS] for first in range(FOLDS)]
    by_fold = [list(examples(linker, fold)) for fold in folds]
    named, nameable = [], 0
    for fold, held_out in zip(folds, by_fold, strict=True):
        rest = [example for other in by_fold if other is not held_out for example in other]
        fitted = calibration.fit(always + rest, default.calibration) if linker.model.calibration else {}
        for result, verdict in verdicts(
            replace(linker, model=replace(linker.model, calibration=fitted)), fold
        ):
            nameable += verdict.expected is not None
            if verdict.chain:
                sure = verdict.chain.confidences[verdict.mention]
                named.append(Named(sure, verdict.right, is_rewritten(result, verdict)))
    return named, nameable


def rows(results: dict[str, tuple[list[Named], int]]) -> Iterator[list[str]]:
    for model, (named, nameable) in results.items():
        for least in THRESHOLDS:
            kept = [naming for naming in named if naming.confidence >= least]
            right, rewrites = (
                sum(naming.right for naming in kept),
                [naming.right for naming in kept if naming.rewritten],
            )
            shares = right / max(len(kept), 1), right / nameable, sum(rewrites) / max(len(rewrites), 1)
            yield [model, f"{least:g}", *(f"{100 * share:.0f}" for share in shares), str(len(rewrites))]


def plot(results: dict[str, tuple[list[Named], int]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.2, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 100], [0, 100], ":", color="grey", label="perfect")
    for model, (named, _) in results.items():
        bins = np.array_split(
            100 * np.array(sorted(named, key=lambda naming: naming.confidence), float), BINS
        )
        axes.plot(*np.array([rows_of_bin.mean(0)[:2] for rows_of_bin in bins]).T, "o-", label=model)
    axes.set(xlabel="Confidence, %", ylabel="Names that are right, %", xlim=(0, 100), ylim=(0, 100))
    axes.set_title("Real replies, model-labelled; each point is an eighth", fontsize=10)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=130)


def default_calibration(models: Sequence[str]) -> dict[str, float]:
    """Only the terms that mean the same for any model and language."""
    found = []
    for linker in map(linker_of, models):
        for gold in dev_sets(linker.model.lang).values():
            found += [
                ({term: value for term, value in terms.items() if term in linker.calibration}, right)
                for terms, right in examples(linker, gold)
            ]
    return calibration.fit(found, {})


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    arguments.add_argument("--plot", type=Path)
    arguments.add_argument("--default", action="store_true")
    options = arguments.parse_args()
    if options.default:
        print(default_calibration(options.models))
        return
    results = {model: cross_validated(model) for model in options.models}
    header = ["Model", "Confidence from", "Names right", "Names found", "Rewrites right", "Rewrites"]
    print_table(header, rows(results))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
