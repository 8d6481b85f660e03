import pytest
from labelled_samples import read_saved, texts, turns

from evocoref.errors import InputError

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
    [document] = read_saved(tmp_path, "Ana\t(1)\nran\t-\n\nShe\t(1)\n")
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
    ],
    ids=["open", "close", "two", "four", "speaker"],
)
def test_faults_name_file_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(InputError, match=rf"sample\.txt\D+{line}\b.*{cause}"):
        read_saved(tmp_path, text)
