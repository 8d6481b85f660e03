import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_samples import read, read_saved, texts, turns, written

from evocoref.errors import InputError
from evocoref.formats import ReadOptions
from evocoref.formats.corpora.conll2012 import read_conll2012

TWO = """#begin document (note);
# a comment
Her	(1|(2)
kiln	1)
is	-
#	-
1	-
.	-

Ze	(2*)
agrees	-
#end document
"""
FOUR = """#begin document (mail)
Your	Ana Ito	(D0 | (P1)	(0|(1)
file	Ana Ito	D0)	0)
?	Ana Ito	-	-

It	Beto	(D0)	(0)
left	Beto	-	-
#end document
"""
BARE = "Ana\t(1)\nran\t-\n\nShe\t(1)\n"
NUMBERED = "#begin document (d)\nd 0 Ana (1)\nd 1 ran -\n\nd 0 She (1)\n#end document\n"


def test_two_columns_with_a_starred_mention_and_a_hash(tmp_path):
    [document] = read_saved(tmp_path, TWO)
    assert (document.id, turns(document)) == ("note", [(None, "Her kiln is # 1. Ze agrees")])
    assert texts(document) == [["Her kiln"], ["Her", "Ze"]]


def test_four_columns_have_speakers(tmp_path):
    [document] = read_saved(tmp_path, FOUR)
    assert turns(document) == [("Ana Ito", "Your file?"), ("Beto", "It left")]
    assert texts(document) == [["Your file", "It"], ["Your"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n\n", "\n"),
        ("file\tAna Ito", "file\tANA\u00a0ITO."),
        ("file\tAna Ito", "file\t-"),
        ("(0|(1)", "(0 | (1)"),
    ],
    ids=["no blank line", "respelled", "named once", "spaced brackets"],
)
def test_loose_typing_gives_the_same_turns_and_chains(tmp_path, old, new):
    assert read_saved(tmp_path, FOUR.replace(old, new)) == read_saved(tmp_path, FOUR)


def test_four_columns_may_number_their_words(tmp_path):
    [document] = read_saved(tmp_path, NUMBERED)
    assert (turns(document), texts(document)) == ([(None, "Ana ran She")], [["Ana", "She"]])


def test_a_file_without_a_header_is_named_after_itself(tmp_path):
    [document] = read_saved(tmp_path, BARE)
    assert (document.id, texts(document)) == ("sample", [["Ana", "She"]])


@pytest.mark.parametrize("text", [TWO, FOUR], ids=["two", "four"])
@pytest.mark.parametrize("ending", ["\r\n", "  \n", "\t\n"])
def test_line_endings_make_no_difference(tmp_path, text, ending):
    assert read_saved(tmp_path, text.replace("\n", ending)) == read_saved(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TWO.replace("kiln\t1)", "kiln\t-"), 3, "never finished"),
        (TWO.replace("is\t-", "is\t9)"), 5, "never opened"),
        (TWO.replace("is\t-", "is"), 5, "has 2 columns, but this line has 1"),
        (FOUR.replace("left\tBeto", "left"), 7, "has 4 columns, but this line has 3"),
        (FOUR.replace("file\tAna Ito", "file\tAna"), 3, "from 'Ana Ito' to 'Ana' inside a mention"),
        (BARE.replace("ran\t-", "ran"), 2, "has 2 columns, but this line has 1"),
        ("Labels of May\n" + BARE, 1, "has 2 columns, but this line has 3.*# before a comment"),
        ("Labels\t\n" + BARE, 1, "'Labels' has no labels. Put # before a title"),
    ],
    ids=["open", "close", "two", "four", "speaker", "no header", "title", "padded title"],
)
def test_faults_name_file_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(InputError, match=rf"sample\.txt\D+{line}\b.*{cause}"):
        read_saved(tmp_path, text)


@pytest.mark.parametrize("text", [TWO, FOUR, NUMBERED, BARE], ids=["two", "four", "numbered", "no header"])
def test_a_comment_may_come_first(tmp_path, text):
    assert read_saved(tmp_path, "# Exported in May\n" + text) == read_saved(tmp_path, text)


@pytest.mark.parametrize("row", ["{},{}", "{};{}", '"{}"\t"{}"'])
def test_columns_saved_as_csv_are_not_read_as_prose(tmp_path, row):
    text = "".join(row.format(*line.split()) + "\n" for line in BARE.split("\n") if line)
    with pytest.raises(InputError, match=r"sample\.txt.*look like CoNLL.*with tabs and no quotes"):
        read_saved(tmp_path, text)


def test_a_table_with_bracketed_numbers_is_still_a_table(tmp_path):
    documents = read_saved(tmp_path, "text\tlikes\nHi there\t(1)\nBye\t-\nOh\t(2)\n")
    assert [post.text for document in documents for post in document.posts] == ["Hi there", "Bye", "Oh"]


WORDS = st.tuples(st.sampled_from(["kiln", "#", "-", "(", '"', "7", "añ語"]), st.sampled_from([0, 1, 2]))


@given(st.lists(st.lists(WORDS, max_size=5), min_size=1, max_size=4), st.booleans())
def test_words_and_chains_are_read_as_given_and_survive_conllu(sentences, with_speakers):
    sentences = [[("So", 0), *words] for words in sentences]
    lines, chains = [], {}
    for number, words in enumerate(sentences):
        middle = [f"speaker {number % 2}", "-"] if with_speakers else []
        for place, (form, chain) in enumerate(words):
            lines.append("\t".join([form, *middle, f"({chain})" if chain else "-"]))
            if chain:
                chains.setdefault(chain, []).append((number, (place,)))
        lines.append("")
    [document] = read_conll2012(lines, "sample", ReadOptions())
    [again] = read(written([document]))
    assert again.posts == document.posts
    assert len(document.posts) == (len(sentences) if with_speakers else 1)
    for found in (document, again):
        forms = [[word.form for word in sentence.words] for sentence in found.sentences]
        assert forms == [[form for form, _ in words] for words in sentences]
        spans = [[(mention.sentence, mention.words) for mention in chain.mentions] for chain in found.chains]
        assert spans == list(chains.values())
