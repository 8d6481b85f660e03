"""One suite for every front end."""

import copy
import pickle
import sys

import pytest
from frontends import tiny_models
from frontends.parse_checks import check, check_tree, given_words, parse, words_of

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.frontends import load_parser
from evocoref_es.parsing import PARSING


@pytest.fixture(scope="module", params=["spacy", "stanza", "udpipe"])
def parser(request, spanish, tmp_path_factory):
    if request.param == "spacy":
        return spanish
    pytest.importorskip({"stanza": "stanza", "udpipe": "ufal.udpipe"}[request.param])
    train = getattr(tiny_models, f"train_{request.param}")
    model = train(tiny_models.treebank(spanish), tmp_path_factory.mktemp(request.param))
    return load_parser(PARSING, f"{request.param}:{model}")


@pytest.mark.parametrize(
    "text",
    [
        "La alcaldesa llegó. Estaba cansada.",
        "  Dos  espacios,\tun tabulador\r\ny otra línea.\n\nOtro párrafo. ",
        "𝒜 cafe\u0301 con le\xadche\u200b y ma\u0301s",
        "@ana @beto q pasó pal puente? 😂 https://example.org/x #PuenteNorte",
        "a" * 600,
        "😂",
        "",
    ],
    ids=range(7),
)
def test_words_point_into_the_post(parser, text):
    assert bool(parse(parser, text).sentences) == bool(text)


def test_social_tokens_are_single_words(parser):
    document = parse(parser, "@ana mira el puente 👩‍👩‍👧 https://example.org/a-b #PuenteNorte")
    assert {
        ("@ana", "PROPN", ""),
        ("👩‍👩‍👧", "SYM", ""),
        ("https://example.org/a-b", "SYM", ""),
        ("#PuenteNorte", "PROPN", "puente norte"),
    } <= {(word.form, word.upos, word.norm) for word in words_of(document)}


def test_contractions_are_multiword_tokens(parser):
    document = parse(parser, "Puedes pedirle al concejo la vuelta del puente al cerro.")
    parts = {
        tuple(word.form for word in sentence.words[token.first : token.last + 1])
        for sentence in document.sentences
        for token in sentence.tokens
    }
    assert parts & {("a", "el"), ("de", "el")}


def test_given_words_and_tokens_are_kept(parser):
    document = given_words("@ana quiere ir a el puente 😂 .", [(3, 4, "al")])
    document.sentences[0].words[1].misc = "Note=1"
    before = copy.deepcopy(document)
    parser.parse([document])
    check_tree(words_of(document))
    assert [(w.form, w.start, w.end, w.misc) for w in words_of(document)] == [
        (w.form, w.start, w.end, w.misc) for w in words_of(before)
    ]
    assert document.sentences[0].tokens == before.sentences[0].tokens


def test_trees_are_replaced_only_on_request(parser):
    document = parse(parser, "La alcaldesa llegó.")
    document.sentences[0].words[0].lemma = "corrected"
    parser.parse([document])
    assert document.sentences[0].words[0].lemma == "corrected"
    parser.parse([document], reparse=True)
    assert document.sentences[0].words[0].lemma != "corrected"


def test_each_post_gets_its_own_sentences_in_a_batch(parser):
    texts = ["Reabrió el puente", "", "🙏", "sigue sin luces. Ella no se dio cuenta"]
    documents = [Document(name, [Post(str(n), text) for n, text in enumerate(texts)]) for name in "ab"]
    parser.parse(documents)
    check(documents[0])
    assert {sentence.post for sentence in documents[0].sentences} == {0, 2, 3}
    assert documents[0].sentences == documents[1].sentences


def test_a_used_parser_is_small_to_pickle_and_parses_alike(parser):
    document = parse(parser, "Marta llegó.")
    pickled = pickle.dumps(parser)
    assert len(pickled) < 20_000
    assert pickle.loads(pickled).key == parser.key
    assert parse(pickle.loads(pickled), "Marta llegó.") == document


def test_entities_can_be_added(parser):
    document = given_words("Ayer habló Marta Ruiz en Madrid .")
    parser.parse([document])
    parser.add_entities([document])
    assert [word.entity for word in words_of(document)][2:6] == ["B-person", "I-person", "", "B-place"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("corenlp", "Choose from spacy, stanza, udpipe"),
        ("spacy:{}/none", "neither an installed spaCy model nor a folder"),
        ("stanza:{}/none", "no folder of Stanza models"),
        ("stanza:{}", "lacks depparse.pt, lemma.pt, tokenize.pt"),
        ("udpipe:{}/none", "no UDPipe model"),
        ("udpipe:{}/pos.pt", "not a UDPipe 1 model"),
    ],
)
def test_a_bad_model_is_explained(tmp_path, name, cause):
    (tmp_path / "pos.pt").write_text("not a model")
    with pytest.raises(EvocorefError, match=cause):
        parse(load_parser(PARSING, name.format(tmp_path)), "Hola")


def test_a_missing_extra_gives_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "stanza", None)
    with pytest.raises(EvocorefError, match=r"pip install '\.\[stanza\]'"):
        parse(load_parser(PARSING, "stanza:missing"), "Hola")
