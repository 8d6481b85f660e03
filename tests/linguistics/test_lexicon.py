import pytest
from parsed_threads import parsed

from evocoref.linguistics import Grammar, Lexicon, Pronoun

WORD_LISTS = """
[pronouns]
"he 3 Sing Fem" = "she her"
"they 3 - Neut" = "they"
"none" = "it"
[sexes]
Fem = "pilot"
[first_names]
Fem = "zoë"
[nouns]
animal = "dog cat"
[words]
saying_verbs = "bark growl"
"""


@pytest.fixture
def lexicon(tmp_path):
    (tmp_path / "lexicon.toml").write_text(WORD_LISTS, "utf-8")
    return Lexicon(tmp_path / "lexicon.toml")


def test_tables_are_read_word_by_word(lexicon):
    assert lexicon.pronouns["her"] == Pronoun("he", "3", "Sing", "Fem")
    assert lexicon.pronouns["they"] == Pronoun("they", "3", "", "Neut")
    assert lexicon.categories == {"pilot": "person", "dog": "animal", "cat": "animal"}
    assert lexicon.first_names == {"zoe": "Fem"}
    assert lexicon.words("saying_verbs") == {"bark", "growl"}


def test_a_grammar_follows_its_lexicon(lexicon):
    pilot, dog = Grammar(lexicon).profiles(parsed("en", "The pilot dropped it. The dog barked."))
    assert (pilot.gender, dog.category, dog.reports) == ("Fem", "animal", True)


def test_without_a_lexicon_pronouns_are_read_from_their_features():
    found = Grammar().profiles(parsed("en", "She saw them. We saw you."))
    assert [profile.type for profile in found] == ["he", "they", "we", "second"]
    assert (found[0].gender, found[1].number) == ("Fem", "Plur")
