"""Names F1 on the dev topics against the share of their threads that a language model is asked about.

python experiments/ask_curve.py questions FOLDER     writes en.questions.jsonl and es.questions.jsonl
python experiments/ask_curve.py score FOLDER PLOT    reads their replies: en.replies.jsonl and so on
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from conversations import TOPICS, labelled_threads
from real_corpora import print_table

import evocoref
from evocoref import Document, Resolution, registry
from evocoref.asking.answering import Answering, choose_requests
from evocoref.asking.batch_files import batch_record
from evocoref.asking.requests import Request
from evocoref.reports.plots import BLUE, ORANGE, new_figure, save_figure, style_axes
from evocoref.resolving.calibration import MIN_CONFIDENCE
from evocoref.resolving.corrections import correct
from evocoref.resolving.plain_data import decode, encode
from evocoref.review.labels import LabelsFile
from evocoref.scoring import score
from evocoref.scoring.names import Verdict, judge_names
from evocoref.training.corpus import load_gold

SHARES = range(0, 101, 10)


def dev_threads(lang: str, folder: Path) -> list[tuple[Document, Resolution]]:
    """Each labelled thread, and the default model's resolution of it, which is kept in the folder."""
    gold = load_gold(labelled_threads(TOPICS[lang], "dev"), lang, entities=True)
    if not (path := folder / f"{lang}.resolved.json").exists():
        texts = (Document(thread.id, thread.posts, lang) for thread in gold)
        path.write_text(json.dumps(encode(list(evocoref.load(lang=lang, force_lang=True).pipe(texts)))))
    return list(zip(gold, decode(json.loads(path.read_text())), strict=True))


def ranked_requests(threads: list[tuple[Document, Resolution]], folder: Path) -> list[Request]:
    no_answers = LabelsFile(folder / "none.labels.jsonl")
    return choose_requests((result for _, result in threads), no_answers, sys.maxsize, every=False)[0]


def write_questions(lang: str, folder: Path) -> None:
    requests = ranked_requests(dev_threads(lang, folder), folder)
    with (folder / f"{lang}.questions.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(batch_record(r, r.body("", 0))) + "\n" for r in requests)


def outcome(verdict: Verdict, result: Resolution) -> tuple[str, str]:
    """Where an anaphor's name came from, and whether it is right."""
    if verdict.mention in result.answers:
        source = "answered"
    else:
        follows = result.naming and verdict.mention in result.naming.fixed_confidences
        source = (
            "follows an answer" if follows else "ours" if verdict.mention in result.mentions else "undetected"
        )
    if not verdict.chain:
        return source, "no name given" if verdict.expected else ""
    return source, "right" if verdict.right else "wrong name" if verdict.expected else "has no name"


def curve(lang: str, folder: Path) -> Iterator[float]:
    """Yield the names F1 at each of `SHARES`, and print what became of the anaphors at a half and at all."""
    threads, rewriter = dev_threads(lang, folder), registry.language(lang).rewriter
    order = list(dict.fromkeys(request.thread.id for request in ranked_requests(threads, folder)))
    with tempfile.TemporaryDirectory() as scratch:
        answering = Answering(LabelsFile(Path(scratch, "labels.jsonl")))
        answering.read(folder / f"{lang}.replies.jsonl", (result.document for _, result in threads), None)
        answers = answering.labels.corrections()
    print(f"{lang}: {len(order)} of {len(threads)} threads have questions. {answering.summary()}")
    corrected = [correct(r, answers.get(r.document.id, []), rewriter, MIN_CONFIDENCE) for _, r in threads]
    for share in SHARES:
        asked = set(order[: len(threads) * share // 100])
        pairs = [(k, new if k.id in asked else old) for (k, old), new in zip(threads, corrected, strict=True)]
        yield score([(key, result.document) for key, result in pairs]).names.f1
        if share in (50, 100):
            counts = Counter(outcome(v, r) for key, r in pairs for v in judge_names(key, r.document))
            print(f"  at {share}%:", {", ".join(kind): n for kind, n in sorted(counts.items()) if kind[1]})


def plot(curves: dict[str, list[float]], path: Path) -> None:
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    for (lang, scores), colour in zip(curves.items(), (BLUE, ORANGE), strict=True):
        axes.plot(SHARES, scores, "o-", color=colour, label=registry.language(lang).name)
    axes.set(xlabel="Threads asked about, in percent", ylabel="Names F1")
    axes.legend(frameon=False)
    style_axes(axes, "y")
    save_figure(figure, path)


if __name__ == "__main__":
    step, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    if step == "questions":
        for lang in TOPICS:
            write_questions(lang, folder)
    else:
        curves = {lang: list(curve(lang, folder)) for lang in TOPICS}
        rows = ([lang, *(f"{f1:.1f}" for f1 in scores)] for lang, scores in curves.items())
        print_table(["Threads asked", *(f"{share}%" for share in SHARES)], rows)
        plot(curves, Path(sys.argv[3]))
