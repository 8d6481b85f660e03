"""How the names score grows as `review` is answered, in the queue's order and at random.

python experiments/review_queue.py MODEL... [--plot FILE] [--corpus NAME]

The export is the dev threads of Twitter or Reddit, or another dev set, and its labels give the answers. The
score is that of the whole export, with the answers in place and no retraining. "Retrain" is measured apart:
each half of the threads is answered in turn, and the other half is scored.
"""

import argparse
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from confidence import linker_of
from conversations import dev_sets, real_replies
from real_corpora import print_table

from evocoref import Document, Resolution
from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.formats.corpora.standoff import Referent, StandoffLabels
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker, without_labels
from evocoref.review.questions import Question, questions_in, span_of
from evocoref.scoring import Metric, score
from evocoref.scoring.names import NameKey
from evocoref.training.adapting import RememberingVoter, adapt

ANSWERS, SEEDS = 200, 3
SHOWN = (0, 25, 50, 100, 200)


def gold_answer(key: Document, result: Resolution, question: Question) -> Referent | None:
    """The first right option, or else the gold name itself. None is a skip: the labels say nothing."""
    names, anaphor = NameKey(key, result.document, result.mentions), question.anaphor
    if not names.is_labelled(anaphor):
        return None
    offered = (name for name, _ in question.options if name and names.is_right(anaphor, name))
    name = next(offered, None) or names.expected(anaphor)
    spans = [span_of(result.document, own) for own in (anaphor, name) if own]
    return Referent(key.id, spans[:1], spans[1:], "", 0)


def review(linker: VoteLinker, gold: Sequence[Document], seed: int | None) -> tuple[list[float], VoteLinker]:
    """Names F1 after each answer or skip, and the linker with the answers. No seed means the queue."""
    linker, rng = replace(linker, corrections={}), random.Random(seed)
    results, metrics, questions, asked = {}, {}, {}, set()

    def resolve(number: int) -> None:
        [results[number]] = linker.pipe([gold[number]])
        metrics[number] = score([(gold[number], results[number].document)]).names
        questions[number] = [own for own in questions_in(results[number]) if own.worth]

    def names_f1() -> float:
        total = Metric()
        for own in metrics.values():
            total.add((own.found, own.key_total), (own.right, own.response_total))
        return total.f1

    for number in range(len(gold)):
        resolve(number)
    curve = [names_f1()]
    for _ in range(ANSWERS):
        open_ = [(n, own) for n in questions for own in questions[n] if (n, own.anaphor) not in asked]
        number, question = max(open_, key=lambda own: own[1].worth) if seed is None else rng.choice(open_)
        asked.add((number, question.anaphor))
        if answer := gold_answer(gold[number], results[number], question):
            linker.corrections.setdefault(answer.thread, []).append(answer)
            resolve(number)
        curve.append(names_f1())
    return curve, linker


def answered(linker: VoteLinker, gold: Sequence[Document]) -> Iterator[Document]:
    for document in map(without_labels, gold):
        labels = StandoffLabels()
        for referent in linker.corrections.get(document.id, ()):
            labels.add(referent)
        if labels.mark(document):
            anchor_marks(document)
            yield document


def retraining(
    plain: VoteLinker, linker: VoteLinker, gold: Sequence[Document], seed: int | None
) -> list[float]:
    """Names F1 of the other half after retraining, and the seconds that one retraining takes."""
    pairs, seconds = list[tuple[Document, Document]](), 0.0
    for reviewed, unseen in ((gold[::2], gold[1::2]), (gold[1::2], gold[::2])):
        labelled = list(answered(review(linker, reviewed, seed)[1], reviewed))
        began = time.process_time()
        adapted = replace(linker, model=adapt(plain, labelled).model)
        seconds += (time.process_time() - began) / 2
        results = (own.document for batch in batches(unseen, 1) for own in adapted.pipe(batch))
        pairs += zip(unseen, results, strict=True)
    return [score(pairs).names.f1, seconds]


def plot(curves: dict[str, tuple[np.ndarray, np.ndarray]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.6, 4.2), layout="constrained")
    axes = figure.subplots()
    for model, (queue, at_random) in curves.items():
        [line] = axes.plot(queue, label=f"{model}, the queue")
        axes.plot(at_random, "--", color=line.get_color(), label=f"{model}, at random")
    axes.set(xlabel="Answers", ylabel="Names F1 of the export", title="Real replies, model-labelled")
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8)
    figure.savefig(path, dpi=130)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("models", nargs="+")
    arguments.add_argument("--plot", type=Path)
    arguments.add_argument("--corpus", help="such as Chat")
    options = arguments.parse_args()
    curves, rows = {}, []
    for model in options.models:
        plain = linker_of(model)
        linker, lang = replace(plain, voter=RememberingVoter.of(plain.voter)), plain.model.lang
        gold = dev_sets(lang)[options.corpus] if options.corpus else real_replies(lang)
        queue = np.array(review(linker, gold, None)[0])
        at_random = np.mean([review(linker, gold, seed)[0] for seed in range(SEEDS)], axis=0)
        curves[model] = queue, at_random
        for order, curve, seed in (("The queue", queue, None), ("At random", at_random, 0)):
            reached = next((str(n) for n, f1 in enumerate(curve) if f1 >= at_random[-1]), "More")
            retrained, seconds = retraining(plain, linker, gold, seed)
            rows.append(
                [
                    model,
                    order,
                    *(f"{curve[n]:.1f}" for n in SHOWN),
                    reached,
                    f"{retrained:.1f}",
                    f"{seconds:.0f}",
                ]
            )
    columns = "Answers to reach the random order's 200", "Unseen threads, retrained", "Seconds to retrain"
    print_table(["Model", "Order", *map(str, SHOWN), *columns], rows)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
