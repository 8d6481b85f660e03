"""What training stores gives away no rare word, and no folder of the user's."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import evocoref
from evocoref.evolution import checkpoint
from evocoref.model import Model
from evocoref.training.adapting import adapt
from evocoref.training.corpus import load_gold
from evocoref.training.learning_grammar import learn_grammar
from evocoref.training.privacy import PrivateWords
from evocoref_neural import state_cache

PRIVATE = Path(__file__).parents[1] / "data" / "private.jsonl"
SECRET = re.compile(
    r"(?i)5550142|leukaemia|vexmorrow|drosk|zintharist|embezzler|glorpmobile|yelverstoke|nurse"
)


def secrets_in(weights, before=None):
    return [gene for gene in weights if SECRET.search(gene) and weights[gene] != (before or {}).get(gene)]


def threads(*texts):
    Path("marked.jsonl").write_text("\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts)))
    return "marked.jsonl"


@pytest.mark.parametrize("flags", [("--init", "en"), ("--heuristics", "full")])
def test_evolve_stores_no_rare_word_and_its_page_no_folder(cli, tmp_path, flags):
    corpus = shutil.copy(PRIVATE, tmp_path)
    assert (
        cli("evolve", corpus, *flags, "--weight", f"{corpus}=2", "--generations", 1, "--out", "run").code == 0
    )
    model, shipped = Model.load("run"), Model.load("en")
    assert not secrets_in(model.weights, shipped.weights) + secrets_in(model.first_pass, shipped.first_pass)
    genes = checkpoint.read(Path("run/checkpoint.npz")).genes
    assert "type_pair[he,name]" in genes and not any(map(SECRET.search, genes))
    page = Path("run/report.html").read_text("utf-8")
    assert "private.jsonl" in page and tmp_path.name not in page


def test_retraining_stores_no_rare_word():
    linker = evocoref.load("en").models.linker("en")
    weights = adapt(linker, load_gold([PRIVATE], "en", entities=True)).model.weights
    assert weights != linker.model.weights and not secrets_in(weights, linker.model.weights)


@pytest.mark.parametrize(("copies", "stored"), [(7, False), (8, True)])
def test_a_word_is_stored_once_eight_threads_hold_it(cli, copies, stored):
    ill = "The doctor found [the leukaemia]{1} in the report on the ward. [It]{1} is new."
    other = "[The doctor]{2} found the {} in the report on the ward. It is new, [he]{2} says."
    corpus = threads(*[ill] * copies, *(other.replace("{}", noun) for noun in ("cough", "rash", "cold")))
    flags = corpus, "--dev", corpus, "--lang", "en"
    assert cli("evolve", *flags, "--heuristics", "full", "--generations", 0, "--out", "run").code == 0
    assert bool(secrets_in(Model.load("run").weights)) == stored


def test_a_rare_amount_is_not_stored_though_commas_part_it(cli):
    corpus = threads("[The debt]{1} is 41,73 and [it]{1} grows.", "[Ann]{1} paid, and [she]{1} left.")
    gold = load_gold([corpus], "en")
    private = PrivateWords(gold, evocoref.load("en").models.linker("en").voter)
    assert private._has_rare_label("no,41,73") and not private._has_rare_label("no,41,12")


def test_no_rule_asks_for_a_rare_word(cli):
    text = "The {0} and the {1} were there. [It]{{1}} was seen."
    nouns = ["cough", "rash", "cold", "fever", "ache", "wound"]
    pairs = [("[leukaemia]{1}", noun)[:: 1 if n % 2 else -1] for n, noun in enumerate(nouns)]
    corpus = threads(*(text.format(*pair) for pair in pairs))
    assert cli("discover", corpus, "--dev", corpus, "--lang", "en", "--rules", 5, "--out", "run").code == 0
    for path in (*Path("run").rglob("*.txt"), *Path("run").glob("*.json")):
        assert not SECRET.search(path.read_text("utf-8")), path


def test_a_learned_grammar_holds_no_rare_word(cli):
    gold = load_gold([threads(*["[Ann]{1} says [she]{1} won and [she]{1} left."] * 8)], "en")
    for word in gold[0].sentences[0].words:
        word.form = word.form.replace("she", "vexmorrow")
    assert list(learn_grammar(gold)["pronouns"]) == ["she PRON"]


def test_caches_of_words_are_closed_to_other_users(cli, own_cache):
    (own_cache / "parses").mkdir(mode=0o755)
    assert cli("evolve", PRIVATE, "--generations", 0).code == 0
    state_cache.write("digest", np.zeros((1, 1)))
    for folder in (own_cache / name for name in ("parses", "ballots", "states")):
        files = list(folder.rglob("*.*"))
        assert files and all(path.stat().st_mode & 0o077 == 0 for path in (folder, *files))
