import copy
import re

import pytest
from frontends.parse_checks import arcs, check_tree, parse, word, words_of
from hypothesis import given, settings
from hypothesis import strategies as st

import evocoref
from evocoref.document import ROOT, Word
from evocoref.formats import read_documents
from evocoref.frontends.vocabulary import vocabulary_of
from evocoref_en.parsing import PARSING
from evocoref_en.parsing.titles import find_titles
from evocoref_en.parsing.ud_trees import RENAMED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She lives in the capital of France.", "capital obl lives; in case capital; France nmod capital"),
        ("The house is old.", "old root ; is cop old; house nsubj old; . punct old"),
        ("There is a problem.", "is root ; problem nsubj is; There expl is"),
        ("It is clear that she left.", "It expl clear; left csubj clear; that mark left"),
        ("We bought tea, milk and bread.", "milk conj tea; bread conj tea; and cc bread; , punct milk"),
        ("Mayor Rosa Vidal spoke.", "Rosa nsubj spoke; Vidal flat Rosa; Mayor nmod:desc Rosa"),
        ("They flew to San Diego.", "San obl flew; Diego flat San"),
        ("He fought in World War II.", "War obl fought; II flat War"),
        ("They study at Harvard University.", "University obl study; Harvard compound University"),
        ("We gave it to Feed the Hungry.", "Hungry obl gave; Feed nmod:desc Hungry; to case Hungry"),
        ("It rained. Meet the Press is a show.", "Press nsubj show; Meet nmod:desc Press"),
        ("It was signed by the judge.", "It nsubj:pass signed; judge obl:agent signed"),
        ("They left because of the rain.", "because case rain; of fixed because"),
        ("She let him go.", "him obj let; go xcomp let"),
        ("He left after eating.", "eating advcl left; after mark eating"),
        ("The man who called left.", "called acl:relcl man; who nsubj called"),
        ("The dog (a collie) barked.", "( punct collie; ) punct collie"),
    ],
)
def test_trees_follow_universal_dependencies(english, text, expected):
    assert {tuple(arc.split(" ")) for arc in expected.split("; ")} <= arcs(parse(english, text))


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("Nadia locked her bike.", "her", {"Poss": "Yes", "Gender": "Fem", "Number": "Sing"}),
        ("Nadia saw her.", "her", {"Poss": None, "Case": "Acc", "Person": "3"}),
        ("They hurt themselves.", "themselves", {"Reflex": "Yes", "Number": "Plur"}),
        ("The book that I read is long.", "that", {"PronType": "Rel"}),
        ("That is long.", "That", {"PronType": "Dem", "Number": "Sing"}),
        ("Close the door.", "Close", {"Mood": "Imp"}),
        ("Don't close the door.", "close", {"Mood": None}),
        ("Close the door.", "the", {"Definite": "Def"}),
    ],
)
def test_features(english, text, form, expected):
    feats = word(english, text, form).feats
    assert {name: feats.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("I ran for Make a Wish and for Beat the Streets today", ["Make a Wish", "Beat the Streets"]),
        ("we watched Raise the Red Lantern on Netflix", ["Raise the Red Lantern"]),
        ("Call the Mayor.", []),
        ("How to Clean the Oven", []),
        ("a book on Frank the Baker", []),
        ("and then, Tell the truth", []),
    ],
)
def test_a_name_may_open_with_a_verb(text, titles):
    words = re.findall(r"\w+|\S", text)
    found = find_titles(words, vocabulary_of(PARSING.spacy))
    assert [" ".join(words[title.start : title.stop]) for title in found] == titles


def test_such_a_name_is_one_mention_and_a_label():
    result = evocoref.load("en")("I work for Feed the Hungry. It runs three kitchens.")
    assert result.resolved_posts == ["I work for Feed the Hungry. Feed the Hungry runs three kitchens."]
    assert "Feed" not in map(result.document.text, result.mentions)


WORDS = [
    item.split("/")
    for item in """is/be/AUX/VBZ said/say/VERB/VBD go/go/VERB/VB in/in/ADP/IN order/order/NOUN/NN as/as/ADP/IN
    well/well/ADV/RB of/of/ADP/IN course/course/NOUN/NN Dr/Dr/PROPN/NNP Ana/Ana/PROPN/NNP it/it/PRON/PRP
    which/which/PRON/WDT to/to/PART/TO ,/,/PUNCT/, (/(/PUNCT/-LRB- )/)/PUNCT/-RRB- ././PUNCT/.""".split()
]
LABELS = [*RENAMED, *"nsubj ccomp xcomp conj cc punct compound nmod advmod aux mark expl acl amod".split()]


@st.composite
def clearnlp_trees(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 8)))))
    words = {}
    for place, index in enumerate(order):
        form, lemma, upos, xpos = draw(st.sampled_from(WORDS))
        head = order[draw(st.integers(0, place - 1))] if place else ROOT
        deprel = draw(st.sampled_from(LABELS)) if place else "root"
        entity = "B-person" if upos == "PROPN" else ""
        words[index] = Word(form, index, index + 1, lemma, upos, {}, head, deprel, entity, xpos=xpos)
    return [words[index] for index in sorted(words)]


@settings(max_examples=600)
@given(clearnlp_trees())
def test_any_tree_is_converted_to_a_tree(words):
    PARSING.convert(words, None)
    check_tree(words)


def test_attachment_scores_on_gum(english, shared):
    gold = list(read_documents([shared / "corpora/en_gum/dev.conllu.gz"], gold=True))[::6]
    parsed = copy.deepcopy(gold)
    english.parse(parsed, reparse=True)
    pairs = list(zip(words_of_all(gold), words_of_all(parsed), strict=True))
    assert all((a.form, a.start, a.end) == (b.form, b.start, b.end) for a, b in pairs)
    assert sum((a.head, a.deprel) == (b.head, b.deprel) for a, b in pairs) / len(pairs) > 0.81


def words_of_all(documents):
    return [word for document in documents for word in words_of(document)]
