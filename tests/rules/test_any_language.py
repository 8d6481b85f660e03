"""Languages without a plugin, from a labelled corpus alone."""

import json
from pathlib import Path

import pytest

from evocoref.model import Model


@pytest.mark.parametrize(("corpus", "command"), [("ru_rucor", "evolve"), ("ko_ecmt", "discover")])
def test_trees_alone_are_enough(cli, shared, corpus, command):
    train, dev = (shared / "corpora" / corpus / f"{name}.conllu.gz" for name in ("train", "dev"))
    quick = ("--generations", 0) if command == "evolve" else ("--rules", 15)
    assert cli(command, train, "--lang", corpus[:2], *quick, "--out", "run").code == 0
    assert Model.load("run").grammar["pronouns"]
    assert json.loads(cli("evaluate", dev, "--model", "run", "--json").out)["conll"] >= 45
    assert '"chains": [{' in cli("resolve", dev, "--model", "run", "--to", "json").out


def test_words_alone_are_parsed_by_the_languages_spacy_model(cli, shared):
    dev = shared / "corpora/nl_openboek/dev.conll.gz"
    assert cli("discover", dev, "--lang", "nl", "--rules", 10, "--out", "run").code == 0
    done = cli("resolve", "--model", "run", "--text", "Jan kwam thuis. Hij was moe.", "--to", "json")
    [chain] = json.loads(done.out)["chains"]
    assert [mention["text"] for mention in chain["mentions"]] == ["Jan", "Hij"]


def test_a_parser_that_does_not_exist_is_no_connection_fault(cli):
    Path("marked.txt").write_text("[Asha]{1} alikuja. [Yeye]{1} alikaa.")
    done = cli("discover", "marked.txt", "--lang", "sw")
    assert done.code == 2 and "--parser" in done.err and "connection" not in done.err.lower()
