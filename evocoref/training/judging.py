"""The end of any run: scoring its models on the same documents, and noting what it was trained on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evocoref import scoring
from evocoref.document import Document
from evocoref.model import Model
from evocoref.reports.breakdown import Breakdown, by_kind
from evocoref.resolution import Resolution
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import VoteLinker
from evocoref.training.settings import RunSettings


def judge(
    linkers: Mapping[str, VoteLinker], gold: Sequence[Document]
) -> tuple[dict[str, scoring.Scores], list[Resolution], Breakdown]:
    """The scores of each, and the last one's resolutions and errors."""
    scores, resolutions = {}, []
    for name, linker in linkers.items():
        resolutions = [resolution for batch in batches(gold) for resolution in linker.pipe(batch)]
        scores[name] = scoring.score(zip(gold, (own.document for own in resolutions), strict=True))
    return scores, resolutions, by_kind(zip(gold, resolutions, strict=True))


def trained_on(settings: RunSettings, documents: Sequence[Document], init: Model | None) -> dict[str, Any]:
    return {
        "corpus": ["/".join(Path(path).parts[-2:]) for path in settings.corpus] or ["bundled"],
        "documents": len(documents),
        "words": sum(len(sentence.words) for document in documents for sentence in document.sentences),
        "parser": settings.parser.partition(":")[0],
        "reparse": settings.reparse,
        "init": init and init.trained_on,
    }
