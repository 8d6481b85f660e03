"""`evocoref evaluate`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import number_table, out
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Partial, Reading, Resolving
from evocoref.cli.score import AsJson, Match, Singletons, print_scores
from evocoref.errors import InputError


@with_flag_groups
def evaluate(
    *,
    gold: Annotated[list[Path], typer.Argument(help="Labelled files or folders.")],
    match: Match = "head",
    singletons: Singletons = False,
    kinds: Annotated[bool, typer.Option("--by-kind", help="Add link scores by kind of anaphor.")] = False,
    as_json: AsJson = False,
    partial: Partial = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Resolve labelled files without seeing their labels, and score the result."""
    from evocoref import scoring
    from evocoref.formats import read_documents
    from evocoref.reports.breakdown import by_kind
    from evocoref.scoring.evaluation import judged

    with reading.options() as options, resolving.resolver() as resolver:
        options.tally.detected = resolver.detected
        documents = list(read_documents(gold, gold=True, options=replace(options, partial=partial or ())))
        where = ", ".join(map(str, gold))
        if not any(document.chains or document.marks for document in documents):
            raise InputError(where, None, "no coreference labels to score against. Give labelled files")
        pairs = list(judged(resolver, documents, **resolving.workers))
    if not pairs:
        raise InputError(where, None, "no document is in a language that has a model")
    scores = scoring.score(((key, found.document) for key, found in pairs), match, singletons)
    found = by_kind(pairs).kinds if kinds else {}
    if as_json:
        extra = {"kinds": {kind: metric.to_json() for kind, metric in found.items()}} if kinds else {}
        print(json.dumps(scores.to_json() | extra))
        return
    print_scores(scores)
    if kinds:
        table = number_table(["Anaphor"], "Gold links", "Precision", "Recall", "F1")
        for kind, metric in found.items():
            table.add_row(kind, f"{metric.key_total:,.0f}", *(f"{x:.1f}" for x in metric.to_json().values()))
        out.print(table)
