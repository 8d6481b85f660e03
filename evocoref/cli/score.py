"""`evocoref score`: compare a response's chains with a key's."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evocoref.cli.common import err, number_table, out
from evocoref.document import ROOT, Document
from evocoref.errors import InputError

if TYPE_CHECKING:
    from evocoref.scoring import Scores

Match = Annotated[Literal["head", "exact"], typer.Option(help="Pair mentions by heads or by whole spans.")]
Singletons = Annotated[bool, typer.Option("--singletons", help="Count chains of one mention.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")]
METRIC_TITLES = {
    "muc": "MUC",
    "b3": "B3",
    "ceafe": "CEAFe",
    "lea": "LEA",
    "links": "Adjacent links",
    "names": "Names",
}


def score(
    key: Annotated[Path, typer.Argument(help="The gold labels: CoNLL-U, CoNLL-2012, brackets or graphs.")],
    response: Annotated[Path, typer.Argument(help="The chains to score, over the same words.")],
    match: Match = "head",
    singletons: Singletons = False,
    as_json: AsJson = False,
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
    if match == "head" and any(mention.head == ROOT for chain in chains for mention in chain.mentions):
        err.print("Some mentions have neither a head nor a tree: those match by exact span.")
    print_scores(scoring.score(pairs, match, singletons), as_json)


def print_scores(scores: "Scores", as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(scores.to_json()))
        return
    table = number_table(["Metric"], "Precision", "Recall", "F1")
    for name, title in METRIC_TITLES.items():
        metric = getattr(scores, name)
        if name != "names" or metric.key_total or metric.response_total:  # a graph has no pronoun to name
            table.add_row(title, *(f"{value:.2f}" for value in metric.to_json().values()))
    table.add_row("CoNLL", "", "", f"{scores.conll:.2f}", style="bold")
    out.print(table)


def _read(path: Path, lang: str | None) -> list[Document]:
    from evocoref.formats import read_documents

    documents = list(read_documents([path], gold=True))
    if not any(document.marks for document in documents):
        return documents
    from evocoref.training.corpus import load_gold  # bracket labels need parsing to become mentions

    return load_gold([path], lang)
