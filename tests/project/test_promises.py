"""A program that follows the manual keeps working: the names and flags that it teaches exist."""

import json
import pkgutil
import re
from pathlib import Path

import pytest
import typer

from evocoref import Document, Post, registry
from evocoref.cli import build_app
from evocoref_neural.linking.graph_encoder import GRAPH_ENCODERS

ROOT = Path(__file__).parents[2]
# What the guides and examples of a release import or name.
TAUGHT = {
    "evocoref": "EvocorefError InputError Language discover evolve load read_documents",
    "evocoref.document": "ROOT Document Post",
    "evocoref.formats": "ReadOptions documents_from read_documents",
    "evocoref.frontends": "Parsing SpacyModel load_parser",
    "evocoref.linguistics": "Grammar Lexicon Pronoun TextProfile Tree",
    "evocoref.linguistics.rewriting": "Rewriter",
    "evocoref.scoring": "score",
    "evocoref.scoring.pairing": "pair_documents",
    "evocoref.search": "Hit entities search",
    "evocoref.training.corpus": "load_gold load_labelled",
    "evocoref.training.genes": "bounds",
    "evocoref.training.sweeps": "sweep",
    "evocoref.voting": "Candidates Family Mentions VoteSet "
    "attribute by chain_of heuristic heuristics_in same",
    "evocoref.voting.paper": "PAPER",
    "evocoref.voting.phrases": "with_phrases",
    "evocoref.voting.universal": "CHAINS CONVERSATION UNIVERSAL",
    "evocoref_es.parsing": "PARSING",
}


@pytest.mark.parametrize("module", TAUGHT)
def test_the_names_that_a_release_taught_still_import(module):
    imported = pkgutil.resolve_name(module)
    assert [name for name in TAUGHT[module].split() if not hasattr(imported, name)] == []


def test_every_dotted_name_in_the_manual_exists():
    manual = "".join(page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    groups = {value for name, value in vars(registry).items() if name.isupper() and isinstance(value, str)}
    names = set(re.findall(r"`(evocoref\w*(?:\.\w+)+)[`(]", manual)) - groups - {GRAPH_ENCODERS}
    assert "evocoref.formats.ReadOptions" in names
    for name in names:
        pkgutil.resolve_name(name)


def test_no_command_or_flag_of_a_release_has_gone():
    flags, commands = {}, [("evocoref", typer.main.get_command(build_app()))]
    for name, command in commands:
        commands += [(f"{name} {word}", inner) for word, inner in getattr(command, "commands", {}).items()]
        flags[name] = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    for name, released in json.loads((ROOT / "tests" / "data" / "released-flags.json").read_text()).items():
        assert set(released) <= flags[name], name


def test_posts_and_documents_take_their_arguments_in_the_released_order():
    post = Post("2", "Hi", "1", "ana", None, "en", "Ana", "ben", {"likes": "3"})
    document = Document("t", [post], "en", [], [], [], "posts.csv", True)
    assert post.columns == {"likes": "3"} and document.partial and not document.labelled
