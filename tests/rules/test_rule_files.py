"""Rules as text: spelling them, loading a file of them, and what a slip is told."""

import re
from itertools import pairwise
from pathlib import Path
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocoref
from evocoref import registry
from evocoref.model import Model
from evocoref.rules.condition import Condition, parse, spell
from evocoref.rules.rule import Rule, rule_heuristics
from evocoref.rules.sentences import linking, sentence
from evocoref.rules.vocabulary import is_plain, is_searched

INTERNAL = re.compile(
    r"\b(UD|tie|core|tagged as|pattern|position|percent|first pass|participant|candidate|unknown|false that"
    r"|the group|the number of)\b|[_{}#\[]"
)
RULES = """language: en
-1 always
# a comment
named: +2 if anaphor.type is he and candidate.broad is name and pair.gender is not differ
"""
FEATURES = st.sampled_from(["anaphor.word", "pair.lemma", "own.mine.part"])
LABELS = st.lists(st.text(), min_size=1, max_size=3).map(tuple)
NUMBERS = st.integers(0, 999)
CONDITIONS = st.one_of(
    st.tuples(FEATURES, LABELS, st.booleans()).map(lambda parts: Condition(*parts)),
    st.builds(lambda name, least: Condition(name, least=least), FEATURES, NUMBERS),
    st.builds(lambda name, most: Condition(name, most=most), FEATURES, NUMBERS),
    st.builds(lambda name, a, b: Condition(name, least=a, most=a + b), FEATURES, NUMBERS, NUMBERS),
)


@given(st.lists(CONDITIONS, max_size=4))
def test_any_conditions_are_spelled_on_one_line_and_read_back(conditions):
    assert parse(spell(conditions)) == tuple(conditions)
    assert len(spell(conditions).splitlines()) <= 1


def heuristic_of(written, lang="en"):
    rule = Rule(parse(written), second_pass=True)
    return rule_heuristics({"mine": rule}, registry.catalogue(registry.language(lang)))[0]


@pytest.mark.parametrize(
    ("written", "link"),
    [
        ("", "by default"),
        (
            "pair.word is same and pair.number is not differ",
            "two mentions if they have the same head word and do not clash in number",
        ),
        ("candidate.function is subject, object", "to a subject or an object"),
        (
            "candidate.function is not subject, object",
            "to an antecedent that is neither a subject nor an object",
        ),
        (
            "anaphor.type is it, they and candidate.sentences_back < 1",
            'a form of "it" or "they" to an antecedent in the same sentence',
        ),
        (
            "anaphor.broad is name, noun and anaphor.function is subject and anaphor.animacy is inanimate",
            "an inanimate subject that is a name or a common noun to anything",
        ),
        (
            "anaphor.word is it and candidate.number is not Plur and pair.nearer_subjects <= 1",
            'an anaphor whose head word is "it" to a non-plural antecedent '
            "if at most 1 agreeing subject intervenes",
        ),
        (
            "candidate.type is name and candidate.sentences_back >= 11 and pair.gender is differ",
            "to a name more than 10 sentences back if the two clash in gender",
        ),
        ("chain.size from 2 to 5", "to an antecedent whose chain has from 2 to 5 mentions"),
        ("anaphor.position <= 499", "two mentions if the position of the head of the anaphor is at most 499"),
    ],
)
def test_a_rule_reads_as_a_sentence(written, link):
    assert heuristic_of(written).description == f"linking {link}"


def test_an_explanation_states_the_conditions_of_a_rule():
    written = "anaphor.type is name and anaphor.function is subject and pair.agree is no"
    clause = "the anaphor is a name and is a subject; and they have an agreement clash"
    assert heuristic_of(written).phrases == {"": [clause]}


@pytest.mark.parametrize("lang", ["en", "es"])
def test_each_condition_that_a_search_may_use_reads_plainly_and_unlike_its_denial(lang):
    catalogue = registry.catalogue(registry.language(lang))
    for feature in map(catalogue.get, filter(is_searched, catalogue.names)):
        declared = feature.declared
        if declared.kind == "number":
            conditions = [Condition(feature.name, most=2), Condition(feature.name, least=3)]
        else:
            labels = [label for label in declared.values if is_plain(feature, label)]
            labels = labels if declared.kind == "label" else ["yes"]
            conditions = [Condition(feature.name, (label,), no) for label in labels for no in (False, True)]
        links = [linking([(condition, feature)]) for condition in conditions]
        assert all(stated != denied for stated, denied in zip(links[::2], links[1::2], strict=True))
        assert [link for link in links if INTERNAL.search(link)] == []


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_shipped_rules_are_short_and_plain_with_round_numbers_and_sensible_signs(lang):
    model = Model.load(f"{lang}-rules")
    lines = model.path.with_name("rules.txt").read_text("utf-8").splitlines()
    sentences = {line.partition(":")[0]: above for above, line in pairwise(lines) if line.startswith("rule_")}
    links = {heuristic.name: heuristic.description for heuristic in model.vote_set().heuristics}
    assert sentences == {name: f"# {sentence(weight, links[name])}" for name, weight in model.weights.items()}
    lengths = [len(text.split()) - 1 for text in sentences.values()]
    assert max(lengths) <= 40 and median(lengths) <= 20
    assert [text for text in sentences.values() if INTERNAL.search(text[2:])] == []
    numbers = {number for text in sentences.values() for number in re.findall(r" (\d+) ", text)}
    assert numbers <= {"1", "2", "3", "4", "5", "10", "20", "50"}
    clash = re.compile(r"pair.(number|gender|person|animacy) is (differ|not same)|pair.agree is no")
    assert all(
        model.weights[name] < 0 for name, rule in model.rules.items() if clash.search(spell(rule.conditions))
    )


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_file_written_by_hand_is_a_model(tmp_path, encoding, newline):
    (tmp_path / "mine.txt").write_text(RULES, encoding, newline=newline)
    [decision] = evocoref.load(tmp_path / "mine.txt")("Maria met Peter. She waved.").explain()
    assert decision.chosen.antecedent.words == (0,)
    assert dict(decision.chosen.votes) == {"named": 2, "line_2": -1}


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("+1 if anaphor.numbr is Sing", "anaphor.number"),
        ("+1 if anaphor.number is plural", "Plur"),
        ("+1 if anaphor.length is long", "is a number"),
        ("+1 if anaphor.type >= 2", "is not a number"),
        ("+1 if pair.agree is true", "yes"),
        ("+1 if pair.lemma is same or pair.word is same", "The forms are"),
        ("+1 if pair.words_between from 5 to 2", "lower one first"),
        ("+1 if chain.size > 2", "[second pass]"),
        ("+1 if own.mine is yes", "--add"),
        ("+1,5 if pair.lemma is same", "expected a rule"),
        ("+99 always", "a weight must be"),
        ("named: +1 always", "line 4 has the name named"),
    ],
)
def test_a_slip_gets_its_line_and_the_choices(cli, line, told):
    Path("mine.txt").write_text(f"{RULES}{line}\n")
    done = cli("resolve", "--model", "mine.txt", "--text", "Maria came.")
    message = " ".join(done.err.split())
    assert done.code == 2 and "mine.txt, line 5" in message and told in message


def test_a_file_adds_rules_to_a_shipped_model(tmp_path):
    (tmp_path / "mine.txt").write_text("with: en\nnever: -3 if anaphor.type is it\n")
    model, shipped = Model.load(tmp_path / "mine.txt"), Model.load("en")
    assert model.weights == {**shipped.weights, "never": -3}
    text = "The new phone arrived. It is heavy."
    assert evocoref.load("en")(text).chains and not evocoref.load(tmp_path / "mine.txt")(text).chains
