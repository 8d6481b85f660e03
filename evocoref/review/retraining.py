"""The button "Retrain": a model adapted to the answers, in a new folder, and a report on it."""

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
from evocoref.runtime.terminal import printable

SHOWN = 8  # genes
MOST_CHANGES = 50


def retrain(session: Session, base: Resolver) -> list[Record]:
    """A report for each language. `base` has the models that the review began with, which saw no answer."""
    by_language = defaultdict(list)
    for thread, referents in session.labels.corrections().items():
        if (number := session.store.number_of(thread)) is not None:
            labels, document = StandoffLabels(), base.router.with_language(session.document(number))
            for referent in referents:
                labels.add(referent)
            if labels.mark(document):
                by_language[document.lang or ""].append(document)
    linkers = {lang: own for lang in by_language if isinstance(own := base.models.linker(lang), VoteLinker)}
    if not linkers:
        raise EvocorefError("there is no answer on this export to learn from yet")
    return [_retrain(linker, by_language[lang], session.labels.path) for lang, linker in linkers.items()]


def _retrain(linker: VoteLinker, gold: list[Document], labels: Path) -> Record:
    from evocoref.formats.corpora.anchoring import anchor_marks
    from evocoref.training import folder as files
    from evocoref.training.adapting import adapt
    from evocoref.training.caches.parses import parse_all

    assert linker.parser
    parse_all(gold, linker.parser, reparse=False, entities=False)
    answers = sum(len(document.marks) - len(document.antecedents_only) for document in gold)
    for document in gold:
        anchor_marks(document)
    old, found = linker.model, adapt(linker, gold)
    folder = files.new_folder(f"{old.lang}-reviewed")
    source = {"corpus": [labels.name], "documents": len(gold), "init": old.trained_on}
    if linker.voter.network:
        linker.voter.network.save(folder)
    replace(found.model, trained_on=source).save(folder / files.MODEL)
    moves = {gene: weight - old.weights.get(gene, 0.0) for gene, weight in found.model.weights.items()}
    moved = sorted((gene for gene in moves if round(moves[gene], 3)), key=lambda gene: -abs(moves[gene]))
    return {
        "lang": old.lang,
        "folder": folder.as_posix(),
        "answers": answers,
        "threads": len(gold),
        "scores": [own.names.to_json() for own in (found.before, found.after) if own],
        "learnedBefore": labels.name in old.trained_on.get("corpus", ()),
        "changed": len(found.changes),
        "changes": [
            [printable(x) if isinstance(x, str) else x for x in own] for own in found.changes[:MOST_CHANGES]
        ],
        "genes": [
            (printable(linker.in_words(gene) or gene), round(moves[gene], 3)) for gene in moved[:SHOWN]
        ],
    }
