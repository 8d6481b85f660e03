"""Every gene reads as a phrase, and explanations show probabilities."""

import json
from dataclasses import replace

import pytest

from evocoref import registry
from evocoref.model import Model, shipped_models
from evocoref.resolving.voter import Voter
from evocoref.rules.gene_phrases import GenePhrases
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses


def phrases_of(votes, language):
    return GenePhrases(votes.heuristics, getattr(language.grammar, "declarations", {}))


def without_words(genes, phrases):
    """A gene without labels may use its heuristic's description."""
    return [gene for gene in genes if not (phrases.from_clauses if "[" in gene else phrases)(gene)]


@pytest.mark.parametrize("name", shipped_models())
def test_every_gene_of_a_shipped_model_has_clauses(name):
    model = Model.load(name)
    phrases = phrases_of(model.vote_set(), model.language())
    assert without_words(model.weights, phrases) == []
    assert [gene for gene in model.weights if "{" in phrases(gene) and "{" not in gene] == []


@pytest.mark.parametrize("name", ["paper", "full"])
@pytest.mark.parametrize("lang", ["en", "es"])
def test_every_gene_that_a_set_votes_has_words(lang, name):
    language, votes = registry.language(lang), registry.vote_set(lang, name)
    voter = replace(Voter(language, votes), first_pass=Model.load(lang).first_pass)
    genes = voter.ballots(voter.graph(load_gold([bundled_parses(lang)], lang)[:20])).genes
    phrases = phrases_of(votes, language)
    assert without_words(genes, phrases) == []


def test_a_near_tie_is_flagged_and_votes_are_in_words(cli, tmp_path):
    (tmp_path / "mine.txt").write_text(
        "language: en\n-1 always\nhe: +2 if anaphor.type is he and pair.agree is yes"
    )
    tie, clear = (
        cli("explain", "--model", "mine.txt", "--text", f"{name} met Peter. He waved.").out
        for name in ("John", "Maria")
    )
    assert "near tie" in tie and "50%" in tie and "near tie" not in clear
    assert "they have no agreement clash" in " ".join(clear.split())
    done = cli("explain", "--model", "mine.txt", "--text", "John met Peter. He waved.", "--to", "json")
    assert '"he"' in json.dumps(json.loads(done.out))
