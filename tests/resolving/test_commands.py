import json
import subprocess
import sys
from pathlib import Path

import pytest

from evocoref.training.datasets.bundled import bundled_threads

POSTS = Path(__file__).parents[1] / "data" / "threads" / "posts.jsonl"
GOOD = json.dumps({"id": "1", "text": "Nadia came. She was tired.", "lang": "en"}) + "\n"


def test_json_has_offsets_kinds_and_scores(cli):
    done = cli("resolve", "--model", "es", "--text", "Marta llegó. Estaba cansada.", "--to", "json")
    [chain] = json.loads(done.out)["chains"]
    name, zero = chain["mentions"]
    assert (chain["label"], name["start"], name["end"], name["score"]) == ("Marta", 0, 5, None)
    assert (zero["kind"], zero["start"], zero["end"], zero["text"]) == ("zero", 13, 13, "")


def test_evaluate_is_resolve_then_score(cli, tmp_path):
    gold = tmp_path / "gold.jsonl"
    lines = bundled_threads("es")[0].read_text("utf-8").splitlines(keepends=True)
    gold.write_text("".join(line for line in lines if json.loads(line)["thread"] < "es010"), "utf-8")
    evaluated = json.loads(cli("evaluate", gold, "--model", "plain", "--json", "--by-kind").out)
    assert {"muc", "b3", "ceafe", "lea", "links", "conll"} < set(evaluated)
    assert {"zero", "clitic"} < set(evaluated.pop("kinds"))

    from evocoref.formats.corpora.conllu_writer import write_conllu
    from evocoref.training.corpus import load_gold

    with open("key.conllu", "w", encoding="utf-8") as file:
        write_conllu(load_gold([gold]), file)
    assert (
        cli("resolve", "key.conllu", "--model", "plain", "--to", "conllu", "-o", "response.conllu").code == 0
    )
    scored = json.loads(cli("score", "key.conllu", "response.conllu", "--json").out)
    assert scored["conll"] == pytest.approx(evaluated["conll"], abs=0.01)


def test_explain_lists_votes_and_runners_up(cli):
    done = cli("explain", "--model", "en", "--text", "Nadia locked her bike.")
    assert '"her" (sentence 1) -> "Nadia"' in done.out
    assert "binding[possessive,own_subject]" in done.out
    assert "runner-up" in done.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["resolve", "--text", "Hallo", "--lang", "xx"], "no plugin for the language 'xx'"),
        (["resolve", "--text", "Hi", "--lang", "en", "--model", "es"], "this model is for es"),
        (["resolve", "--text", "Hi", "--model", "nothing"], "there is no model 'nothing'"),
        (["resolve", "--text", "Hi", "--model", "en", "--to", "pdf"], "no output format 'pdf'"),
        (["resolve", "--text", "Hi", "--model", "en", "--off", "nothing"], "no heuristic 'nothing'"),
        (["resolve", "--text", "Hi", "--model", "en", "--graphs", POSTS], "only by hybrid models"),
        (["resolve", "--text", "Hi", "--model", "en", "-o", "."], "is a folder"),
        (["resolve", "absent.csv"], "absent.csv: there is no such file"),
        (["resolve", POSTS, "--text", "Hi"], "not both"),
        (["evaluate", POSTS], "no coreference labels"),
    ],
)
def test_bad_usage_exits_2_with_the_fix(cli, arguments, message):
    done = cli(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_results_before_a_fault_are_kept_and_no_earlier_file_is_lost(cli):
    Path("cut.jsonl").write_text(GOOD + '{"id": "2", "te')
    done = cli("resolve", "cut.jsonl", "--model", "plain", "-o", "out.txt")
    assert done.code == 2
    assert "cut.jsonl, line 2" in done.err
    assert Path("out.txt").read_text() == "Nadia came. Nadia was tired.\n"

    Path("out.txt").write_text("earlier")
    assert "out.incomplete.txt" in cli("resolve", "cut.jsonl", "--model", "plain", "-o", "out.txt").err
    assert Path("out.txt").read_text() == "earlier"
    assert Path("out.incomplete.txt").read_text() == "Nadia came. Nadia was tired.\n"

    done = cli("resolve", "cut.jsonl", "--model", "plain", "--skip-bad")
    assert (done.code, done.out) == (0, "Nadia came. Nadia was tired.\n")
    assert "Skipped 1 fault" in done.err


def test_a_closed_pipe_ends_quietly_and_resolve_imports_nothing_heavy():
    script = """
import sys
from evocoref.cli import main
try:
    main()
finally:
    sys.stderr.write(" ".join({"numba", "deap", "transformers"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script, "resolve", "--model", "plain", "--to", "json"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1) as process:
        process.stdout.close()
        process.stdin.write(GOOD.encode())
        process.stdin.close()
        assert process.stderr.read() == b""
    assert process.returncode in (0, 1)


def test_help_imports_no_numerical_library():
    script = (
        "import sys, evocoref.cli as c; c.build_app(); print({'numpy', 'spacy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
