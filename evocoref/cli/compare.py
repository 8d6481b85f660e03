"""`evocoref compare`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli.common import number_table, out
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Add, ParserName, Partial, Reading, Reparse, ResolvingJobs
from evocoref.cli.score import METRIC_TITLES
from evocoref.errors import EvocorefError, InputError
from evocoref.runtime.terminal import counted, printable

if TYPE_CHECKING:
    from evocoref.scoring.comparison import Difference, LinkChange

_OUTCOME_TITLES = {"mended": "mended", "broken": "broken", "still wrong": "changed, and still wrong"}
_FEW_DOCUMENTS = 10


@with_flag_groups
def compare(
    *,
    first: Annotated[str, typer.Argument(metavar="A", help="A shipped model, a run folder or a model file.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The model to compare with it.")],
    gold: Annotated[list[Path], typer.Argument(help="Labelled files or folders.")],
    show: Annotated[int, typer.Option(help="How many changed links to list of each kind.", min=0)] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every changed link.")] = False,
    partial: Partial = None,
    add: Add = None,
    parser: ParserName = "spacy",
    reparse: Reparse = False,
    jobs: ResolvingJobs = None,
    reading: Reading,
) -> None:
    """Score two models on the same labels, and show the difference, its interval and the changed links."""
    from evocoref.formats import read_documents
    from evocoref.resolving.resolver import load
    from evocoref.scoring.comparison import changes, differences
    from evocoref.scoring.evaluation import judged

    resolvers = [load(model, parser=parser, reparse=reparse, add=add or ()) for model in (first, second)]
    lang = resolvers[0].lang or resolvers[1].lang
    if lang is None:
        raise EvocorefError(f"name a model of one language, such as en-{first}")
    if resolvers[1].lang not in (None, lang):
        raise EvocorefError(f"{first} is a model for {lang}, and {second} for {resolvers[1].lang}")
    with reading.options() as options:
        documents = list(read_documents(gold, gold=True, options=replace(options, partial=partial or ())))
    documents = [replace(d, lang=lang) for d in documents if d.lang in (None, lang)]
    if not any(document.chains or document.marks for document in documents):
        cause = f"no coreference labels in {lang} to score against. Give labelled files"
        raise InputError(", ".join(map(str, gold)), None, cause)
    pairs = [list(judged(resolver, documents, jobs=jobs)) for resolver in resolvers]
    found, changed = differences(*pairs), list(map(_record, changes(*pairs)))
    if as_json:
        scores = {
            name: score._asdict() | {"difference": score.second - score.first}
            for name, score in found.items()
        }
        print(json.dumps({"documents": len(documents), "scores": scores, "changes": changed}))
        return
    _print_scores(found, first, second, len(documents))
    for outcome, title in _OUTCOME_TITLES.items():
        links = [change for change in changed if change["outcome"] == outcome]
        out.print(f"\n{counted(len(links), 'link')} {title}", style="bold")
        for change in links[:show]:
            old, new = (f'"{text}"' if text else "nothing" for text in (change["first"], change["second"]))
            context = " ".join(change["context"].split())
            out.print(printable(f"  {change['document']}: {context}\n    {old} -> {new}"), soft_wrap=True)


def _record(change: "LinkChange") -> dict[str, Any]:
    from evocoref.formats.writers.records import mention_record, shown
    from evocoref.reports.breakdown import in_context

    document = change.document
    return {
        "document": document.id,
        "mention": mention_record(document, change.mention),
        "context": "{}[{}]{}".format(*in_context(document, change.mention)),
        "first": change.first and shown(document, change.first),
        "second": change.second and shown(document, change.second),
        "outcome": change.outcome,
    }


def _print_scores(found: "dict[str, Difference]", first: str, second: str, documents: int) -> None:
    table = number_table(["F1"], printable(first), printable(second), "Difference", "95% interval")
    for name in ("conll", "names", "links", "muc", "b3", "ceafe", "lea"):
        title, score = METRIC_TITLES.get(name, "CoNLL"), found[name]
        interval = f"{score.low:+.2f} to {score.high:+.2f}" if documents > 1 else ""
        table.add_row(
            title, f"{score.first:.2f}", f"{score.second:.2f}", f"{score.second - score.first:+.2f}", interval
        )
    out.print(table)
    if documents == 1:
        return
    out.print(
        f"The interval is a paired bootstrap over {documents:,} documents. "
        "If it includes 0, the difference may be chance."
    )
    if documents < _FEW_DOCUMENTS:
        out.print("With so few documents, the interval itself is unreliable.")
