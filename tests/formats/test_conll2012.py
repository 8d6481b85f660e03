import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from labelled_samples import read, texts, written

from evocoref.document import ROOT
from evocoref.errors import InputError
from evocoref.formats import ReadOptions
from evocoref.formats.corpora.conll2012 import read_conll2012
from evocoref.runtime.files import read_lines

PARTS = """#begin document (talk); part 000
talk 0 0 My    PRP$ * - - - Ana  * (1|(2)
talk 0 1 dog   NN   * - - - Ana  * 1)

talk 0 0 It    PRP  * - - - Beto * (1)
#end document
#begin document (talk); part 001
talk 1 0 Marta NNP  * - - - -    * (1)
#end document
"""
WITH_TREES = """#begin document (fr); part 000
1-2 du   _    _    _ _ _ _    _ _ _ 0 _
1   de   de   ADP  _ _ 3 case _ _ _ 0 _
2   le   le   DET  _ _ 3 det  _ _ _ 0 (4
3   pont pont NOUN _ _ 0 root _ _ _ 0 4)
#end document
"""


def parse(text):
    return list(read_conll2012(text.splitlines(keepends=True), "sample.conll", ReadOptions()))


def test_parts_speakers_and_unknown_heads():
    first, second = parse(PARTS)
    assert (first.id, second.id) == ("talk", "talk-1")
    assert [(post.author, post.text) for post in first.posts] == [("Ana", "My dog"), ("Beto", "It")]
    assert (texts(first), texts(second)) == ([["My dog", "It"], ["My"]], [["Marta"]])
    assert [mention.head for mention in first.chains[0].mentions] == [ROOT, 0]
    assert read(written([first]))[0].posts == first.posts


def test_a_tab_after_the_last_column_loses_no_chain():
    tabbed = re.sub(r"(?m)^talk.*", lambda row: "\t".join(row[0].split()) + "\t", PARTS)
    assert parse(tabbed) == parse(PARTS)


def test_ud_columns_keep_their_trees_and_tokens():
    [document] = parse(WITH_TREES)
    assert document.posts[0].text == "du pont"
    assert document.sentences[0].parsed
    assert [(mention.words, mention.head) for mention in document.chains[0].mentions] == [((1, 2), 2)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [(PARTS.replace("* 1)", "* -"), 2, "never finished"), (PARTS + "talk 0 0", 10, "3 columns")],
)
def test_faults_name_their_line(text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        parse(text)
    assert error.value.line == line


@given(st.lists(st.sampled_from((PARTS + WITH_TREES).split("\n"))))
@example((PARTS + WITH_TREES).split("\n"))
def test_lines_in_any_order_give_documents_or_our_own_error(lines):
    try:
        documents = parse("\n".join(lines))
    except InputError as error:
        assert 1 <= error.line <= len(lines) and "\n".join(lines) != PARTS + WITH_TREES
    else:
        assert all(text for document in documents for chain in texts(document) for text in chain)


@pytest.mark.parametrize(
    ("name", "has_trees"),
    [
        ("formats/litbank_persuasion.conll", False),
        ("formats/winobias.v4_auto_conll", False),
        ("fr_democrat/dev.conll.gz", True),
    ],
)
def test_every_bracket_of_a_published_file_is_a_mention(shared, name, has_trees):
    lines = list(read_lines(shared / "corpora" / name))
    documents = list(read_conll2012(lines, name, ReadOptions()))
    opened = sum(line.split()[-1].count("(") for line in lines if line.strip() and not line.startswith("#"))
    assert len(documents) == sum(line.startswith("#begin") for line in lines)
    assert sum(len(chain.mentions) for document in documents for chain in document.chains) == opened
    assert {sentence.parsed for document in documents for sentence in document.sentences} == {has_trees}
