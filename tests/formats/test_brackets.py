import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_samples import conllu, read, texts, written

from evocoref.document import Chain, Document, EmptyNode, Mark, Mention, Post, Sentence, Word
from evocoref.errors import InputError
from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.formats.corpora.brackets import bracketed_posts, read_marks

BRIDGE = "1 Hablo VERB+ 0 root\n2-3 del\n2 de ADP 4 case\n3 el DET 4 det\n4 puente NOUN 1 obl"


def marked(text):
    document = Document("thread", [Post("p7", text)], source="labels.csv")
    read_marks(document)
    return document


def anchored(text, parse):
    document, [parsed] = marked(text), read(conllu(parse))
    assert document.posts[0].text == parsed.posts[0].text
    document.sentences = parsed.sentences
    anchor_marks(document)
    return document


def test_marks_nest_and_may_be_empty_or_inside_a_word():
    document = marked("[la [ministra]{2} de salud]{1} []{1}dijo mejorar[lo]{3}")
    assert document.posts[0].text == "la ministra de salud dijo mejorarlo"
    assert document.marks == [
        Mark(0, 0, 20, "1"),
        Mark(0, 3, 11, "2"),
        Mark(0, 21, 21, "1"),
        Mark(0, 33, 35, "3"),
    ]


@pytest.mark.parametrize(
    ("labelled", "text", "spans"),
    [
        ("[Ana [sic]]{1} [foto] :]", "Ana [sic] [foto] :]", ["Ana [sic]"]),
        ("[ver [esto]{1}]", "[ver esto]", ["esto"]),
        (r"\[a\]{1} \\[b]{2} ¯\_(ツ)_/¯", r"[a]{1} \b ¯\_(ツ)_/¯", ["b"]),
    ],
)
def test_other_brackets_stay_text(labelled, text, spans):
    document = marked(labelled)
    assert document.posts[0].text == text
    assert [text[mark.start : mark.end] for mark in document.marks] == spans


@pytest.mark.parametrize(
    ("text", "character", "cause"),
    [
        ("vi a [Ana y []{1}fue", 6, "never closed"),
        ("Ana]{1}", 4, r"no \[ opens"),
        ("[Ana]{1 fue", 5, "braces"),
    ],
)
def test_faults_name_file_post_and_character(text, character, cause):
    with pytest.raises(InputError, match=rf"labels.csv: post p7, character {character} .*{cause}"):
        marked(text)


def test_nesting_has_a_limit():
    assert len(marked("[" * 100 + "a" + "]{1}" * 100).marks) == 100
    with pytest.raises(InputError, match=r"character 101.*limit of 100"):
        marked("[" * 20_000 + "a" + "]{1}" * 20_000)


@given(st.text("[]{}1a\\ "))
def test_any_text_gives_marks_or_our_own_error(text):
    try:
        document = marked(text)
    except InputError as error:
        assert "character" in str(error) and ("[" in text or "]{" in text)
    else:
        assert all(0 <= mark.start <= mark.end <= len(document.posts[0].text) for mark in document.marks)
        assert document.posts[0].text.count("a") == text.count("a")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hablo del [puente]{4}", (3,)),
        ("Hablo d[el puente]{4}", (2, 3)),
        ("Hablo[ del puente]{4}", (1, 2, 3)),
    ],
)
def test_a_mark_becomes_its_words_with_the_head_from_the_tree(text, words):
    assert anchored(text, BRIDGE).chains == [Chain([Mention(0, 3, words)])]


def test_a_mark_that_the_parser_cut_in_two_keeps_its_noun():
    parse = "1 la DET 0 root\n\n1 casa NOUN 0 root\n2 roja ADJ 1 amod"
    assert texts(anchored("[la casa roja]{1}", parse)) == [["casa roja"]]


def test_a_dropped_subject_finds_its_auxiliary_and_predicate():
    parse = "1 no ADV 4 advmod\n2 lo PRON 4 obj\n3 ha AUX+ 4 aux\n4 visto VERB 0 root"
    [mention] = anchored("[]{1}no lo ha visto", parse).chains[0].mentions
    assert mention == Mention(0, 3, zero=EmptyNode(2, 1, (("4", "nsubj"), ("3", "nsubj"))))


@pytest.mark.parametrize("tag", ["PROPN", "PRON"])
def test_a_dropped_subject_stays_with_a_verb_that_the_tagger_missed(tag):
    parse = f"1 Pase {tag} 0 root\n2 y CCONJ 3 cc\n3 llovía VERB+ 1 conj"
    assert anchored("[]{1}Pase y llovía", parse).chains[0].mentions[0].head == 0


def test_clitics_of_an_unsplit_token_are_kept_apart():
    document = anchored("dá[me]{1}[lo]{2}", "1 dámelo VERB+ 0 root")
    first, second = (chain.mentions for chain in document.chains)
    assert len(first) == len(second) == 1
    assert first != second
    assert sorted(map(texts(document).count, ([""], ["dámelo"]))) == [1, 1]
    assert len(read(written([document]))[0].chains) == 2
    assert document.sentences[0].empties == []


def test_a_whole_word_goes_to_the_mark_that_fits_it():
    assert texts(anchored("[[mi]{1}casa]{2}", "1 micasa NOUN 0 root")) == [["micasa"], [""]]


def test_a_mark_in_a_post_without_words_is_an_error():
    with pytest.raises(InputError, match=r"post p7.*no words"):
        anchor_marks(marked("[]{1}"))


def test_a_mention_that_starts_inside_a_contraction_is_marked_from_the_noun():
    assert bracketed_posts(anchored("[]{5}Hablo d[el puente]{9}", BRIDGE)) == ["[]{1}Hablo del [puente]{2}"]


def test_crossing_and_discontinuous_mentions_keep_their_heads():
    [document] = read(conllu("1 a\n2 b\n3 c\n4 d\n5 e"))
    mentions = [Mention(0, 0, (0, 1)), Mention(0, 2, (1, 2)), Mention(0, 4, (2, 4))]
    document.chains = [Chain([mention]) for mention in mentions]
    assert bracketed_posts(document) == ["[a b]{1} [c]{2} d [e]{3}"]


@given(st.text("ab[]{}1\\ \n", min_size=1).filter(str.strip), st.data())
def test_written_brackets_read_back(text, data):
    words = [Word(found[0], *found.span()) for found in re.finditer(r"\S", text)]
    positions = st.integers(0, len(words) - 1)
    spans = []
    for first, last in map(sorted, data.draw(st.lists(st.tuples(positions, positions), max_size=5))):
        if not any(a < first <= b < last or first < a <= last < b for a, b in spans):
            spans.append((first, last))
    mentions = [Mention(0, first, tuple(range(first, last + 1))) for first, last in spans]
    mentions += [Mention(0, at, zero=EmptyNode(at)) for at in data.draw(st.lists(positions, max_size=2))]
    chains = [Chain([mention]) for mention in mentions]
    document = Document("d", [Post("1", text)], sentences=[Sentence(0, words)], chains=chains)
    again = marked(bracketed_posts(document)[0])
    assert again.posts[0].text == text
    expected = [Mark(0, *document.span(mention), str(number)) for number, mention in enumerate(mentions, 1)]
    assert sorted(again.marks) == sorted(expected)
