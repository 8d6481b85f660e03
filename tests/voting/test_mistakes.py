"""Attributes are declared, and a mistake in a heuristic or a word list is reported."""

import logging
import runpy
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from evocoref import registry
from evocoref.errors import EvocorefError
from evocoref.formats import documents_from
from evocoref.frontends import load_parser
from evocoref.linguistics import Grammar, Lexicon, TextProfile
from evocoref.resolving.voter import Voter
from evocoref.voting import Heuristic, Profile, VoteSet, agreement, attribute, band, by, cases, mistakes
from evocoref.voting.attributes import declared_on
from evocoref.voting.heuristics import heuristic_of
from evocoref_en.grammar import GRAMMAR, EnglishGrammar

ROOT = Path(__file__).parents[2]
STORY = "Nadia sold her old bike to the neighbours. They love it."
LONE = "Nadia left. She ran."
PLURAL = "plural"


@pytest.fixture
def warnings(caplog, monkeypatch):
    mistakes.warn_once.cache_clear()
    monkeypatch.setattr(mistakes, "_occurred", set())
    monkeypatch.setattr(logging.getLogger("evocoref"), "propagate", True)
    return lambda: [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]


@cache
def parsed(text, lang="en"):
    documents = documents_from(text)
    load_parser(registry.language(lang).parsing).parse(documents)
    return documents


def vote(function, text=STORY, grammar=GRAMMAR, pairwise=False):
    votes = VoteSet("", (Heuristic("mine", "", function, pairwise=pairwise),), semantic=False)
    voter = Voter(replace(registry.language("en"), grammar=grammar), votes)
    return voter.ballots(voter.graph(parsed(text)))


def is_plural(mention):
    return mention.number == "plural"


def through_a_variable(anaphor, candidate):
    number = candidate.number
    return number == "plural"


IN_BOTH = [
    (lambda a, c: c.number == "plural", "The nearest is 'Plur'. The choices are: Sing, Plur."),
    (lambda a, c: c.gender != "female", "nearest is 'Fem'"),
    (lambda a, c: c.number == PLURAL, "nearest is 'Plur'"),
    (lambda a, c: is_plural(c), "nearest is 'Plur'"),
    (through_a_variable, "nearest is 'Plur'"),
    (lambda a, c: c.route == "ancestors", "nearest is 'ancestor'"),
    (lambda a, c: c.relation == "subj", "nearest is 'csubj'"),
    (lambda a, c: a.pattern == "wether", "nearest is 'weather'"),
    (lambda a, c: a.person == 3, "nearest is '3'"),
    (lambda a, c: a.word == 3, "a label is one string"),
    (lambda a, c: c.quoted == "yes", "quoted with the string 'yes'"),
    (lambda a, c: c.length != "2", "It is a number"),
    (lambda a, c: c.sentences_back == "0", "sentences_back with the string '0'"),
]
IN_ARRAYS = [
    (lambda a, c: a.type.isin("he", "thay"), "nearest is 'they'"),
    (lambda a, c: a.type.isin(("he", "they")), "not one of its values"),
    (lambda a, c: agreement(a.number, c.number) == "different", "nearest is 'differ'"),
    (lambda a, c: cases(near=c.sentences_back == 0).isin("neer"), "The choices are: near, other."),
    (lambda a, c: band(c.length, 1, 2, 5) == "2", "nearest is '2+'"),
    (lambda a, c: by(c.length), "band("),
    (lambda a, c: a.names == c.names, "overlaps"),
]
IN_PAIRS = [
    (lambda a, c: a.type in ("he", "thay"), "nearest is 'they'"),
    (lambda a, c: a.type not in {"he", "thay"}, "nearest is 'they'"),
    (lambda a, c: a.quoted and c.function == "subjet", "nearest is 'subject'"),
]


@pytest.mark.parametrize(
    ("function", "expected", "pairwise"),
    [(*mistake, False) for mistake in IN_BOTH + IN_ARRAYS]
    + [(*mistake, True) for mistake in IN_BOTH + IN_PAIRS],
)
def test_a_mistake_is_reported_once_and_the_vote_is_still_cast(function, expected, pairwise, warnings):
    for text in (STORY, LONE):
        assert vote(function, text, pairwise=pairwise).genes
    [message] = warnings()
    assert "test_mistakes.py, line" in message
    assert "the heuristic mine" in message
    assert expected in message


@pytest.mark.parametrize("pairwise", [False, True])
@pytest.mark.parametrize(
    "function",
    [
        lambda a, c: c.number == "Plur",
        lambda a, c: c.number == "Dual",
        lambda a, c: c.gender == "Fem,Masc",
        lambda a, c: c.gender != "",
        lambda a, c: c.relation == "nsubj:pass",
        lambda a, c: c.word == "zebra",
        lambda a, c: c.route == "quote",
        lambda a, c: a.category == c.lemma,
        lambda a, c: c.length == 2,
        lambda a, c: (a.number if len("x") else a.gender) == "Sing",
    ],
)
def test_a_valid_value_that_the_text_lacks_is_no_mistake(function, pairwise, warnings):
    vote(function, LONE, pairwise=pairwise)
    assert warnings() == []


def test_by_takes_zeros_and_ones_but_warns_of_other_numbers(warnings):
    by(np.array([0, 1, 1]))
    assert warnings() == []
    [labels] = by([0, 1, 2, 7]).labels
    assert [labels.names[code] for code in labels.codes] == ["no", "yes", "yes", "yes"]
    assert "band(" in warnings()[0]


@pytest.mark.parametrize("pairwise", [False, True])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (
            lambda a, c: c.gendr,
            "no attribute 'gendr'. The nearest is 'gender'. The choices are: adjectives, ",
        ),
        (lambda a, c: a.route, "only a candidate"),
    ],
)
def test_an_unknown_attribute_is_an_error(function, expected, pairwise):
    with pytest.raises(EvocorefError, match=f"the heuristic mine failed: .*{expected}"):
        vote(function, pairwise=pairwise)


class Declaring(EnglishGrammar):
    added_attributes = {"case": attribute("the case of {}", values={"Nom": "{} is nominative"})}  # noqa: RUF012
    added_values = {"gender": {"Epicene": "{} is epicene"}}  # noqa: RUF012

    def refine(self, profile, tree):
        if profile.word == "they":
            profile.case = "Nom"
        if profile.word == "bike":
            profile.function = profile.word


def test_a_grammar_adds_attributes_and_values(warnings):
    grammar = Declaring(GRAMMAR.lexicon)
    assert set(vote(lambda a, c: by(a.case), grammar=grammar).genes) == {"mine[?]", "mine[Nom]"}
    vote(
        lambda a, c: (a.case == "Nom") | (a.group_gender == "Epicene") | (a.pattern == "filler"),
        LONE,
        grammar,
    )
    assert warnings() == []
    vote(lambda a, c: a.case == "nominative", LONE, grammar)
    assert "nearest is 'Nom'" in warnings()[0]


@pytest.mark.parametrize("pairwise", [False, True])
def test_a_value_that_has_occurred_is_no_mistake(pairwise, warnings):
    for text in (STORY, LONE):
        vote(lambda a, c: c.function == "bike", text, Declaring(GRAMMAR.lexicon), pairwise)
    assert warnings() == []


PATTERNS = {"zebra": "striped"}


class DeclaringNothing(EnglishGrammar):
    def refine(self, profile, tree):
        profile.mood = "calm"
        profile.pattern = PATTERNS.get(profile.word, "")
        if profile.word == "zebra":
            profile.function = "topic"


def test_a_grammar_that_declares_nothing_gets_only_true_warnings(warnings):
    grammar = DeclaringNothing(GRAMMAR.lexicon)
    vote(lambda a, c: (a.mood == "angry") | (a.pattern == "striped") | (a.function == "topic"), LONE, grammar)
    assert warnings() == []
    vote(lambda a, c: c.number == "plural", LONE, grammar)
    assert len(warnings()) == 1


def test_a_profile_class_declares_its_own_fields(warnings):
    @dataclass(kw_only=True, eq=False)
    class Toned(Profile):
        tone: str = attribute("the tone of {}", values={"high": "{} is high", "low": "{} is low"})

    class Finder:
        def profiles(self, document, vectors, events):
            return [Toned(mention=profile.mention, tone="high") for profile in GRAMMAR.profiles(document)]

    vote(lambda a, c: c.tone.isin("low", "hihg"), grammar=Finder())
    [message] = warnings()
    assert "nearest is 'high'" in message


def test_values_for_an_unknown_attribute_are_an_error():
    class Mistaken(Grammar):
        added_values = {"patern": {}}  # noqa: RUF012

    with pytest.raises(EvocorefError, match=r"Mistaken.*The nearest is 'pattern'"):
        vote(lambda a, c: c.quoted, grammar=Mistaken())


def test_a_lexicon_reports_its_mistakes_but_may_omit_what_the_core_asks_for(tmp_path, warnings):
    path = tmp_path / "lexicon.toml"
    path.write_text('[nouns]\nvehicle = "bike"\n[words]\ncolours = "red"')
    vote(lambda a, c: c.category == "vehicle", LONE, Grammar(Lexicon(path)))
    assert warnings() == []
    path.write_text(
        '[noun]\n[pronouns]\n"thay 3 plural" = "they"\n[sexes]\nmale = "man"\n[objects]\nthing = "buy"'
    )
    lexicon = Lexicon(path)
    assert lexicon.words("titels") == lexicon.words("titels") == frozenset()
    for message, nearest in zip(
        warnings(), ["nouns", "they", "Plur", "Masc", "things", "titles"], strict=True
    ):
        assert message.startswith(str(path))
        assert f"nearest is '{nearest}'" in message
    with pytest.raises(EvocorefError, match="'They' has the unknown type 'thay'"):
        vote(lambda a, c: c.quoted, grammar=Grammar(lexicon))


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", STORY),
        ("es", "Marta vendió su bici. La echa de menos."),
        ("fr", "Marie a vendu sa voiture. Il pleut, et elle est triste."),
    ],
)
def test_the_shipped_heuristics_and_word_lists_give_no_warning(lang, text, warnings):
    language = registry.language(lang)
    grammar = type(language.grammar)(Lexicon(language.grammar.lexicon.path))  # so that the file is read again
    for name in ("paper", "full"):
        votes = registry.vote_set(lang, name, [ROOT / "examples" / "my_votes.py"])
        first_pass = {"same_verb": 0.1}  # without any weight, the second pass would not run
        voter = Voter(replace(language, grammar=grammar), votes, first_pass=first_pass)
        ballots = voter.ballots(voter.graph(parsed(text, lang)))
        ran = {heuristic_of(column.name) for column in ballots.links + ballots.alone}
        assert ran == {heuristic.name for heuristic in votes.heuristics}
    assert warnings() == []


@pytest.mark.parametrize("name", ["route", "posts_back", "sentences_back", "mentions_back", "number"])
def test_a_pairwise_heuristic_sees_what_the_arrays_hold(name):
    def votes(pairwise):
        ballots = vote(lambda a, c: getattr(c, name), pairwise=pairwise)
        [column] = ballots.links
        return [(ballots.genes[column.genes[code]], column.values[code]) for code in column.codes]

    assert votes(pairwise=True) == votes(pairwise=False) != []


def test_the_graph_heuristics_give_no_warning(warnings):
    from evocoref.formats import read_documents

    voter = Voter(registry.language("amr"), registry.vote_set("amr", "full"))
    documents = list(read_documents([ROOT / "tests" / "amr" / "data" / "shop.umr"]))
    assert voter.ballots(voter.graph(documents)).nonzeros
    assert warnings() == []


def test_every_attribute_is_declared_and_reads_as_plain_words():
    declared = declared_on(TextProfile)
    assert set(declared) == {field.name for field in fields(TextProfile)} - {
        field.name for field in fields(Profile)
    }
    for declaration in [
        *GRAMMAR.declarations.values(),
        *registry.language("es").grammar.declarations.values(),
    ]:
        assert all(phrase.count("{}") == 1 for phrase in (declaration.phrase, *declaration.values.values()))
    assert declared["function"].describe("the candidate", "subject") == "the candidate is a subject"
    assert declared["number"].describe("it", "") == "the number of it is unknown"
    assert declared["quoted"].describe("it", False) == "it is false that it is inside a quotation"


def test_the_attribute_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "attribute_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/attribute_reference.py"
