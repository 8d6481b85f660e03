import pickle
import unicodedata

import pytest
from frontends.parse_checks import arcs, check, check_tree, given_words, parse, word, words_of
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.errors import InputError
from evocoref.frontends import load_parser
from evocoref.frontends.vocabulary import vocabulary_of
from evocoref_en.parsing import PARSING as ENGLISH

PIECES = [
    *"@ana @bo_1 @a@b.example u/kim RT #ReformaPrevisional #covid19 #elpuente".split(),
    "https://example.org/a?b=(c)",
    *"a@example.org 😂 👩‍👩‍👧 🇨🇱 ❤️ 1️⃣ :) <3".split(),
    *"del al Dámelo decírselo pal xq q osea idk dont u wanna it's".split(),
    *'She saw the man no esta publico llego se la . , ! ? ¿ ( ) " ’ - is be in and that İ ß'.split(),
    *"for Meet the Press".split(),
    *["cafe\u0301", "\u200b", "\xad", "\x00", "\x1b[31m", "\ud83d", "\n", "\r\n", "\n\n", "\t", "\xa0"],
]
texts = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from([" ", " ", ""])), max_size=14
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs))


@settings(max_examples=150)
@given(texts)
@example("Dámelo is ")
@example("No. Meet the Press is on, for Make a Wish")
def test_any_text_gives_trees_with_offsets_into_it(english, spanish, text):
    for parser in (english, spanish):
        assert parse(parser, text).posts[0].text == text


@given(st.lists(st.sampled_from([piece for piece in PIECES if not piece.isspace()]), min_size=1, max_size=12))
def test_any_given_words_are_kept(english, spanish, forms):
    for parser in (english, spanish):
        document = given_words(" ".join(forms))
        parser.parse([document])
        check_tree(words_of(document))
        assert [word.form for word in words_of(document)] == forms


@pytest.mark.parametrize(
    "noise", ["😂", "👩‍👩‍👧", "🇨🇱", "https://example.org/a_(b)", "www.example.org", ":)"]
)
@pytest.mark.parametrize("place", [0, 2, 5, 7])
def test_links_and_emoji_leave_the_tree_alone(english, noise, place):
    words = "The mayor said that she would resign".split()
    clean = arcs(parse(english, " ".join(words)))
    noisy = parse(english, " ".join([*words[:place], noise, *words[place:]]))
    assert {arc for arc in arcs(noisy) if arc[0] != noise} == clean
    assert [word.upos for word in words_of(noisy) if word.form == noise] == ["SYM"]


def test_a_handle_is_a_name(english, spanish):
    for parser, text in [(english, "I met @it_girl yesterday"), (spanish, "Ayer hablé con @it_girl")]:
        found = word(parser, text, "@it_girl")
        assert (found.upos, found.entity) == ("PROPN", "B-person")


def test_an_opening_handle_is_a_subject_only_where_it_can_be(english):
    assert ("@lucia_r", "nsubj", "won") in arcs(parse(english, "🎉 @lucia_r won. She cried."))
    assert ("@kim", "vocative", "proud") in arcs(parse(english, "@kim I am so proud of you"))


def test_the_handle_that_opens_a_reply_is_a_call(spanish):
    posts = [Post("1", "¿Y el puente?", author="ana"), Post("2", "@ana sigue cerrado", parent="1")]
    document = Document("d", posts)
    spanish.parse([document])
    check(document)
    assert ("@ana", "vocative", "sigue") in arcs(document)


@pytest.mark.parametrize(
    ("tag", "norm"),
    [
        ("#ReformaPrevisional", "reforma previsional"),
        ("#reformaprevisional", "reforma previsional"),
        ("#puente_norte", "puente norte"),
        ("#Elecciones2024", "elecciones 2024"),
        ("#educación", "educación"),
    ],
)
def test_a_hashtag_is_one_word_with_its_segments(spanish, tag, norm):
    assert word(spanish, f"Hoy se vota la {tag} en el Senado", tag).norm == norm


def test_closing_hashtags_stay_out_of_the_sentence(english):
    found = arcs(parse(english, "They closed the bridge #traffic #CityHall"))
    assert {
        ("bridge", "obj", "closed"),
        ("#traffic", "dep", "closed"),
        ("#CityHall", "dep", "closed"),
    } <= found


def test_slang_is_read_in_its_standard_form(english):
    you = word(english, "did u see it", "u")
    assert (you.norm, you.feats["Person"], you.deprel) == ("you", "2", "nsubj")
    assert not word(english, "She went to the U of Texas", "U").norm


def test_slang_of_several_words_is_a_multiword_token(english):
    (sentence,) = parse(english, "they dont care").sentences
    assert [token.form for token in sentence.tokens] == ["dont"]
    assert [word.lemma for word in sentence.words] == ["they", "do", "not", "care"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_users_extend_and_override_the_slang(english, tmp_path, encoding):
    path = tmp_path / "slang.tsv"
    path.write_bytes("# ours\r\nYinz\tyou\r\n\r\nu\tu\r\n".encode(encoding))
    parser = pickle.loads(pickle.dumps(load_parser(ENGLISH, slang=path)))
    assert [word.norm for word in words_of(parse(parser, "yinz and u"))] == ["you", "", ""]
    assert parser.key != english.key


def test_a_broken_slang_file_names_its_line(tmp_path):
    path = tmp_path / "slang.tsv"
    path.write_text("yinz\tyou\ntwo words\tthing\n")
    with pytest.raises(InputError, match=r"slang.tsv, line 2"):
        load_parser(ENGLISH, slang=path)


@pytest.mark.parametrize(
    "spell",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\xa0 "),
        lambda text: "\ufeff" + text.replace("des", "de\xads"),
    ],
)
def test_other_spellings_of_a_text_give_the_same_parse(spanish, spell):
    def analysis(text):
        return [(word.lemma, word.upos, word.head, word.deprel) for word in words_of(parse(spanish, text))]

    text = "La alcaldesa llegó\nDespués él quiso decírselo.\n\nNo está aquí."
    assert analysis(spell(text)) == analysis(text)


def test_a_short_line_ends_a_sentence_but_a_wrapped_one_does_not(english):
    assert len(parse(english, "big news from the bridge\nCouncil voted today").sentences) == 2
    wrapped = "The members of the city council met on Tuesday and voted to thank\nMaria for her work."
    assert len(parse(english, wrapped).sentences) == 1


@pytest.mark.parametrize("text", ["", " \n ", "\u200b"])
def test_a_blank_post_has_no_sentences(english, text):
    assert parse(english, text).sentences == []


def test_slang_as_a_spreadsheet_saves_it(tmp_path):
    from evocoref.frontends.slang import read_slang

    path = tmp_path / "slang.tsv"
    path.write_bytes(b'"yinz"\t"you"\t"heard in Pittsburgh"\r\n\t\t\r\n"cuz"\t"because"\t""\r\n')
    assert read_slang(path) == {"yinz": "you", "cuz": "because"}


@pytest.mark.parametrize(
    ("tag", "norm"),
    [("#savetheferry", "save the ferry"), ("#NOTMYMAYOR", "not my mayor"), ("#season", "season")],
)
def test_an_english_hashtag_is_split_into_common_words(english, tag, norm):
    assert word(english, f"The {tag} march starts at noon", tag).norm == norm


def test_english_shouting_is_read_in_lower_case(english):
    found = words_of(parse(english, "THE MAYOR SOLD THE FERRY"))
    assert [word.upos for word in found] == ["DET", "NOUN", "VERB", "DET", "NOUN"]


@pytest.mark.parametrize(
    ("lang", "common", "rare"), [("en", "the", "ferry"), ("es", "de", "balsa"), ("fr", "de", "bac")]
)
def test_ranks_follow_frequency(lang, common, rare):
    rank = vocabulary_of(registry.language(lang).parsing.spacy).rank
    assert rank(common) < 10 < 1000 < rank(rare) < rank("qzxqzxq")
