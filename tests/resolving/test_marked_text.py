"""Marks that are no words: quoted lines, Markdown and a treebank's escapes."""

import csv
import io
from pathlib import Path

import pytest

import evocoref

MISREADS = Path(__file__).parents[1] / "data" / "misreads"


def test_reddit_s_markdown(cli):
    done = cli(
        "resolve", MISREADS / "reddit-quote.jsonl", "--model", "plain", "--to", "csv", "--rows", "mentions"
    )
    rows = list(csv.DictReader(io.StringIO(done.out.lstrip("\ufeff"))))
    names = {(row["id"], row["start"]): row["name"].lstrip("'") for row in rows}
    assert names["b", "2"] == "@ana"
    assert not any("[" in row["mention"] or "200B" in row["text"] for row in rows)


@pytest.mark.parametrize(
    ("lang", "first", "reply"),
    [("en", "I sold my car.", "I like my bike."), ("es", "Yo vendí mi coche.", "Yo quiero mi bici.")],
)
@pytest.mark.parametrize("source_is_here", [True, False])
def test_a_quoted_first_person_is_not_the_one_who_quotes(lang, first, reply, source_is_here):
    posts = [
        {"id": "1", "author": "ana", "text": first if source_is_here else "..."},
        {"id": "2", "author": "bo", "parent": "1", "text": f"> {first}\n\n{reply}"},
    ]
    result = evocoref.load(lang)(posts)
    sentences = result.document.sentences
    chains = [{mention.sentence for mention in chain.mentions} for chain in result.chains]
    quoted = next(n for n, sentence in enumerate(sentences) if sentence.post == 1)
    assert {len(sentences) - 1} in chains
    assert not any({quoted, len(sentences) - 1} <= chain for chain in chains)
    assert any({0, quoted} <= chain for chain in chains) == source_is_here


def test_a_treebank_s_escapes_are_parsed_as_marks_and_written_back(cli):
    done = cli("resolve", MISREADS / "onto.conll", "--model", "en", "--to", "conllu")
    tags = {cells[1]: cells[3] for line in done.out.splitlines() if len(cells := line.split("\t")) == 10}
    assert [tags[form] for form in ("-LRB-", "-RRB-", "/.", "/?")] == ["PUNCT"] * 4
