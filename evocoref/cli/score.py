"""`evocoref score`: compare a response's chains with a key's."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evocoref.cli.common import err, out
from evocoref.document import ROOT, Document
from evocoref.errors import InputError

if TYPE_CHECKING:
    from evocoref.scoring import Scores


class Match(StrEnum):
    HEAD = "head"
    EXACT = "exact"


def score(
    key: Annotated[Path, typer.Argument(help="The gold labels: CoNLL-U, CoNLL-2012, brackets or graphs.")],
    response: Annotated[Path, typer.Argument(help="The chains to score, over the same words.")],
    match: Annotated[
        Match, typer.Option(help="Pair mentions by their heads or by whole spans.")
    ] = Match.HEAD,
    singletons: Annotated[bool, typer.Option("--singletons", help="Count chains of one mention.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
    lang: Annotated[str | None, typer.Option(help="The language of bracket files that name none.")] = None,
) -> None:
    """Score predicted chains against gold labels: MUC, B³, CEAFe, LEA, links and CoNLL."""
    from evocoref import scoring
    from evocoref.scoring.pairing import pair_documents

    keys = _read(key, lang)
    if not any(document.chains for document in keys):
        raise InputError(key, None, "the key has no coreference labels. Give the labelled file first")
    responses = _read(response, lang)
    pairs = pair_documents(keys, responses)
    if not any(document.chains for document in responses):
        err.print("The response has no coreference labels, so every score is 0.")
    chains = (chain for document in (*keys, *responses) for chain in document.chains)
    if match == Match.HEAD and any(mention.head == ROOT for chain in chains for mention in chain.mentions):
        err.print("Some mentions have neither a head nor a tree: those match by exact span.")
    scores = scoring.score(pairs, match.value, singletons)
    if as_json:
        print(json.dumps(scores.to_json()))
    else:
        print_scores(scores)


def print_scores(scores: "Scores") -> None:
    from rich import box
    from rich.table import Column, Table

    columns = (Column(name, justify="right") for name in ("Precision", "Recall", "F1"))
    table = Table("Metric", *columns, box=box.SIMPLE)
    metrics = {
        "MUC": scores.muc,
        "B3": scores.b3,
        "CEAFe": scores.ceafe,
        "LEA": scores.lea,
        "Adjacent links": scores.links,
    }
    if scores.names.key_total or scores.names.response_total:  # a graph has no pronoun to name
        metrics["Names"] = scores.names
    for name, metric in metrics.items():
        table.add_row(name, *(f"{value:.2f}" for value in (metric.precision, metric.recall, metric.f1)))
    table.add_row("CoNLL", "", "", f"{scores.conll:.2f}", style="bold")
    out.print(table)


def _read(path: Path, lang: str | None) -> list[Document]:
    from evocoref.formats import read_documents

    documents = list(read_documents([path], gold=True))
    if not any(document.marks for document in documents):
        return documents
    from evocoref.training.corpus import load_gold  # bracket labels need parsing to become mentions

    return load_gold([path], lang)
