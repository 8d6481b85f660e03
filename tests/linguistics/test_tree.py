import pytest
from parsed_threads import parsed

from evocoref.linguistics import Tree


@pytest.fixture(scope="module")
def tree():
    [sentence] = parsed("en", "Anna said that the old dog has tried to escape.").sentences
    return Tree(sentence, 0, 0)


def test_subtrees_and_depths(tree):
    at = tree.forms.index
    assert tree.forms[tree.first[at("dog")] : tree.last[at("dog")] + 1] == ["the", "old", "dog"]
    assert [tree.depths[at(form)] for form in ("said", "tried", "dog", "old")] == [0, 1, 2, 3]


def test_an_infinitive_shares_the_clause_and_the_subject_of_its_verb(tree):
    at = tree.forms.index
    clauses = [tree.forms[tree.clauses[at(form)]] for form in ("anna", "old", "escape")]
    assert clauses == ["said", "tried", "tried"]
    assert tree.subject(at("escape")) == at("dog")
    assert tree.subject(at("old")) is None


def test_the_finite_verb_may_be_an_auxiliary(tree):
    at = tree.forms.index
    assert [tree.finite(at(form)) for form in ("said", "tried", "escape")] == [at("said"), at("has"), None]


def test_children_and_lemmas(tree):
    at = tree.forms.index
    assert tree.child(at("dog"), "amod", "det") == at("the")
    assert tree.child(at("dog"), "case") is None
    assert tree.lemma(at("tried")) == "try"
