import pytest

from evocoref.formats import documents_from
from evocoref.frontends import load_parser
from evocoref_en.parsing import PARSING


def subjects(text):
    documents = documents_from(text)
    load_parser(PARSING).parse(documents)
    return [
        word.form for sentence in documents[0].sentences for word in sentence.words if word.deprel == "nsubj"
    ]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("The new console ships Monday", "console"),
        ("The ferry docks tomorrow", "ferry"),
        ("The new tablet launches Monday", "tablet"),
        ("Omar Diaz bakes.", "Omar"),
    ],
)
def test_a_verb_that_looks_like_a_plural_has_its_subject(text, subject):
    assert subjects(text) == [subject]


@pytest.mark.parametrize("text", ["The new phone cases", "The new phone cases in red"])
def test_a_plain_noun_phrase_gets_no_verb(text):
    documents = documents_from(text)
    load_parser(PARSING).parse(documents)
    assert documents[0].sentences[0].words[-1].upos != "VERB"
    assert "phone" not in subjects(text)


def test_a_name_that_looks_like_a_plural_is_a_name():
    documents = documents_from("Tomas forgot his umbrella.")
    load_parser(PARSING).parse(documents)
    name = documents[0].sentences[0].words[0]
    assert (name.upos, name.feats["Number"]) == ("PROPN", "Sing")
