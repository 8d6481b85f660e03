"""Resolved text from a shipped model: its settings, its edits, and plurals with split antecedents."""

import csv
import io
import json
from functools import cache
from pathlib import Path

import pytest
import udapi

import evocoref
from evocoref.formats.writers.results import write_results, writer_for

SPLIT = "Rufus met Imogen at the station. They took a taxi."
shipped = cache(evocoref.load)


def written(text, to, lang="en", rows=None):
    file = io.StringIO()
    writer_for(to, rows)([shipped(lang)(text)], file)
    return file.getvalue()


def test_the_rewrite_flag(cli):
    command = "resolve", "--model", "en", "--text", "Nadia locked her bike."
    assert cli(*command).out == "Nadia locked her bike.\n"
    assert cli(*command, "--rewrite", "all").out == "Nadia locked Nadia's bike.\n"
    with pytest.raises(evocoref.EvocorefError, match="must be sentence or all, not 'most'"):
        evocoref.load("en", rewrite="most")


def test_edits_in_json_have_offsets_in_code_points():
    [post] = json.loads(written("🎉 Nadia came. She was tired.", "json"))["posts"]
    assert post["edits"] == [{"start": 14, "end": 17, "text": "Nadia", "original": "She"}]


def test_a_row_for_each_sentence():
    rows = csv.DictReader(io.StringIO(written(SPLIT, "csv", rows="sentences")))
    assert [
        [row[key] for key in ("sentence", "start", "original", "resolved", "refers_to")] for row in rows
    ] == [
        ["1", "0", "Rufus met Imogen at the station.", "Rufus met Imogen at the station.", ""],
        ["2", "33", "They took a taxi.", "Rufus and Imogen took a taxi.", "Rufus; Imogen"],
    ]


@pytest.mark.parametrize(
    ("lang", "opening", "text", "expected"),
    [
        ("en", "Tom called his sister.", "They argued.", "Tom and his sister argued."),
        ("en", "Nora came at noon. Felix came later.", "They ate.", "Nora and Felix ate."),
        ("es", "Pablo conoció a Irene en Cádiz.", "Se casaron ayer.", "Pablo e Irene se casaron ayer."),
    ],
)
def test_a_plural_joins_people_who_are_named_apart(lang, opening, text, expected):
    assert shipped(lang)(f"{opening} {text}").resolved == f"{opening} {expected}"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "Rufus showed Imogen the neighbours. They were asleep."),
        ("en", "Rufus and Imogen met. They left."),
        ("es", "Pablo se casó con Irene, así que no mientan."),
    ],
)
def test_other_plurals_have_no_members(lang, text):
    assert not any(chain.members for chain in shipped(lang)(text).chains)


def test_members_in_json_and_tables():
    [chain] = json.loads(written(SPLIT, "json"))["chains"]
    assert (chain["label"], [mention["text"] for mention in chain["mentions"]]) == (
        "Rufus and Imogen",
        ["They"],
    )
    assert [(m["label"], m["start"], m["chain"]) for m in chain["members"]] == [
        ("Rufus", 0, None),
        ("Imogen", 10, None),
    ]
    [row] = csv.DictReader(io.StringIO(written(SPLIT, "csv", rows="mentions")))
    assert (row["name"], row["members"]) == ("Rufus and Imogen", "Rufus; Imogen")


@pytest.mark.parametrize(
    ("lang", "text", "names"),
    [
        ("en", SPLIT, ["Rufus", "Imogen"]),
        ("es", "Pablo conoció a Irene. Se casaron ayer.", ["Pablo", "Irene"]),
    ],
)
def test_udapi_reads_the_split_antecedents(lang, text, names, tmp_path):
    path = Path(tmp_path, "split.conllu")
    path.write_text(written(text, "conllu", lang), "utf-8")
    [plural] = [entity for entity in udapi.Document(str(path)).coref_entities if entity.split_ante]
    assert sorted(entity.mentions[0].head.form for entity in plural.split_ante) == sorted(names)


@pytest.mark.parametrize("to", ["html", "graphml", "brackets", "jsonlines"])
def test_other_formats_take_a_chain_of_one_plural(to):
    file = io.StringIO()
    write_results([shipped("en")(SPLIT)], to, file)
    assert "They" in file.getvalue()
