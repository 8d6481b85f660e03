"""The review's "Retrain": adapts each language's model to the answers, and writes it as a run folder."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.formats.corpora.standoff import StandoffLabels
from evocoref.reports.thread_view import Record
from evocoref.resolving.linker import VoteLinker
from evocoref.resolving.resolver import Resolver
from evocoref.review.session import Session
from evocoref.runtime.terminal import counted

GENES_SHOWN, CHANGES_SHOWN = 8, 50
SIGNIFICANCE = 0.05
NO_VERDICT = "All the answers are in one thread, so there is nothing to test it on. Answer in others."


def retrain(session: Session, base: Resolver) -> list[Record]:
    """Retrain the models that the review began with, from `base`, and return a summary of each."""
    by_language = defaultdict(list)
    for thread, referents in session.labels.corrections().items():
        if (number := session.store.number_of(thread)) is not None:
            labels, document = StandoffLabels(), base.router.with_language(session.document(number))
            for referent in referents:
                labels.add(referent)
            if labels.mark(document):
                by_language[document.lang or ""].append(document)
    linkers = {
        lang: linker for lang in by_language if isinstance(linker := base.models.linker(lang), VoteLinker)
    }
    if not linkers:
        raise EvocorefError("there is no answer on this export to learn from yet")
    return [_retrain(linker, by_language[lang], session.labels.path) for lang, linker in linkers.items()]


def _retrain(linker: VoteLinker, gold: list[Document], labels: Path) -> Record:
    from evocoref.formats.corpora.anchoring import anchor_marks
    from evocoref.training.adapting import ADAPTING_PULL, adapt
    from evocoref.training.caches.parses import parse_all
    from evocoref.training.lifecycle import open_run

    assert linker.parser
    parse_all(gold, linker.parser, reparse=False, entities=False)
    answers = sum(len(document.marks) - len(document.antecedents_only) for document in gold)
    for document in gold:
        anchor_marks(document)
    old, found = linker.model, adapt(linker, gold)
    source = {"corpus": [labels.name], "documents": len(gold), "init": old.trained_on}
    settings = {
        "corpus": [str(labels.absolute())],
        "lang": old.lang,
        "heuristics": old.heuristics,
        "init": old.path and str(old.path.absolute()),
        "pull": ADAPTING_PULL,
    }
    with open_run("review") as run:
        run.begin(f"{old.lang}-reviewed", settings)
        run.finish(
            replace(linker, model=replace(found.model, trained_on=source)),
            found.evaluation,
            {"train_documents": len(gold), "answers": answers, "final_fit": found.evaluation.held_out},
            breakdown=None,  # its examples would put the export's text in a folder that users pass around
            # New genes are left out too, since they are named after the export's words.
            weights={gene: found.model.weights[gene] for gene in old.weights},
            stages={"init": old.weights, "start": found.model.weights},
        )
    moves = {gene: weight - old.weights.get(gene, 0.0) for gene, weight in found.model.weights.items()}
    moved = sorted((gene for gene in moves if round(moves[gene], 3)), key=lambda gene: -abs(moves[gene]))
    mended = sum(change.is_right and not change.was_right for change in found.changes)
    broken = sum(change.was_right and not change.is_right for change in found.changes)
    scores = [scores.names.to_json() for scores in found.evaluation.scores.values()]
    return {
        "lang": old.lang,
        "folder": run.folder.as_posix(),
        "answers": answers,
        "threads": len(gold),
        "scores": scores,
        "verdict": verdict(mended, broken) if scores else NO_VERDICT,
        "is_worse": broken > mended or (bool(scores) and scores[1]["f1"] < scores[0]["f1"] - 1),
        "learned_before": labels.name in old.trained_on.get("corpus", ()),
        "changed": len(found.changes),
        "changes": found.changes[:CHANGES_SHOWN],
        "genes": [(linker.in_words(gene) or gene, moves[gene]) for gene in moved[:GENES_SHOWN]],
    }


def verdict(mended: int, broken: int) -> str:
    """Say in words whether a model is better, by a sign test on the held-out names that it changed."""
    from scipy.stats import binomtest

    counts = f"It mended {counted(mended, 'name')} and broke {broken:,}."
    if mended == broken or binomtest(mended, mended + broken).pvalue > SIGNIFICANCE:
        return f"{counts} That could be chance: there are too few answers to tell whether it is better."
    better = "better" if mended > broken else "worse"
    return f"{counts} There are enough answers to tell: it is {better} on words like those that you answered."
