import json

import pytest
import typer
from labelled_samples import conllu
from typer.testing import CliRunner

from evocoref.cli.score import score
from evocoref.errors import EvocorefError

KEY = conllu("""
    # newdoc id = a
    1 the DET 2 det Entity=(e1--2
    2 dog NOUN 3 nsubj Entity=e1)
    3 licked VERB 0 root
    4 itself PRON 3 obj Entity=(e1--1)
""")
HEADS_ONLY = KEY.replace("Entity=(e1--2", "_").replace("=e1)", "=(e1--1)")
OTHER = conllu("# newdoc id = b\n1 Ann Entity=(e2--1)\n2 she Entity=(e2--1)")
CONLL_2012 = "#begin document (a); part 0\na 0 0 the (1\na 0 1 dog 1)\na 0 2 licked -\na 0 3 itself (1)\n"


@pytest.fixture
def run(tmp_path):
    app = typer.Typer()
    app.command()(score)

    def run(key, response, *options, suffix="conll"):
        paths = [tmp_path / f"{name}.{suffix}" for name in ("key", "response")]
        for path, text in zip(paths, (key, response), strict=True):
            path.write_text(text, encoding="utf-8")
        return CliRunner().invoke(app, [*map(str, paths), *options], catch_exceptions=False)

    return run


def conll(result):
    return json.loads(result.stdout)["conll"]


def test_head_match_is_the_default(run):
    assert conll(run(KEY, HEADS_ONLY, "--json")) == 100
    assert conll(run(KEY, HEADS_ONLY, "--json", "--match", "exact")) == pytest.approx(25)


def test_the_table(run):
    rows = [line.split() for line in run(KEY, HEADS_ONLY, "--match", "exact").stdout.splitlines()]
    assert ["CEAFe", "50.00", "50.00", "50.00"] in rows
    assert ["CoNLL", "25.00"] in rows


def test_documents_pair_by_id(run):
    assert conll(run(KEY + OTHER, OTHER + KEY, "--json")) == 100


def test_unknown_heads_come_from_the_other_side_s_tree_or_match_by_span(run):
    assert conll(run(CONLL_2012, HEADS_ONLY, "--json")) == 100
    result = run(CONLL_2012, CONLL_2012, "--json")
    assert conll(result) == 100
    assert "exact span" in result.stderr


def test_bracket_files_are_parsed(run):
    key = "[The old mayor]{1} said that [she]{1} would resign."
    response = "The old [mayor]{7} said that [she]{7} would resign."
    assert conll(run(key, response, "--json", "--lang", "en", suffix="txt")) == 100


@pytest.mark.parametrize(
    ("key", "response", "cause"),
    [
        (KEY + OTHER, KEY, "2 documents and the response has 1. The response lacks b"),
        (
            KEY,
            KEY.replace("dog", "cat"),
            "word 2 of sentence 1 is 'dog' in the key and 'cat' in the response",
        ),
        (KEY, KEY + conllu("1 more"), "1 sentences and the response has 2"),
        (conllu("# sent_id = 1\n1 Ann"), KEY, "no coreference labels"),
    ],
)
def test_files_that_do_not_line_up(run, key, response, cause):
    with pytest.raises(EvocorefError, match=cause):
        run(key, response)


def test_a_response_without_labels_scores_zero(run):
    result = run(KEY, "the dog licked itself", "--json", suffix="txt")
    assert conll(result) == 0
    assert "no coreference labels" in result.stderr
