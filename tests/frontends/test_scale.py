import gc
import weakref
from itertools import pairwise

import numpy as np
import pytest
from frontends.parse_checks import check, parse, words_of
from hypothesis import given
from hypothesis import strategies as st

from evocoref.document import Document, Post
from evocoref.frontends import sentences_from_doc, vocabulary, word_vectors
from evocoref.frontends.masking import PASSAGE_LENGTH, passages
from evocoref_es.parsing import PARSING


@given(
    st.lists(st.tuples(st.sampled_from(["a", "word ", "It ends. ", "\n", " ", "😂"]), st.integers(1, 3000)))
)
def test_passages_tile_the_text_and_are_bounded(runs):
    text = "".join(piece * count for piece, count in runs[:5])
    spans = list(passages(text))
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(a[1] == b[0] for a, b in pairwise(spans))
    assert all(end - start <= PASSAGE_LENGTH for start, end in spans)


def test_a_long_post_is_cut_between_sentences(english):
    document = parse(english, "The council closed the old bridge. " * 250)
    assert [len(sentence.words) for sentence in document.sentences] == [7] * 250


@pytest.mark.parametrize("unit", ["a", "@a", "@a ", "#", "#a ", "a.", "www.", "(", "😂", " ", "e\u0301"])
def test_long_runs_of_one_thing_are_parsed(english, unit):
    text = unit * (4200 // len(unit))
    document = Document("d", [Post("1", text)])
    english.parse([document])
    assert "".join(word.form for word in words_of(document)) == text.replace(" ", "")


def test_a_pipeline_that_has_met_too_many_words_is_freed(spanish, monkeypatch):
    text = "Ayer lo dijo la alcaldesa del pueblo"
    before = parse(spanish, text)
    old = weakref.ref(vocabulary.load_pipeline(PARSING.spacy))
    monkeypatch.setattr(vocabulary, "MAX_LEXEMES", len(old().vocab) + 50)
    parse(spanish, " ".join(f"palabra{number}" for number in range(100)))
    assert parse(spanish, text) == before
    gc.collect()
    assert old() is None


def test_word_vectors_are_unit_rows_or_zeros():
    rows = word_vectors(PARSING)(["perro", "GATO", "decreto", "zzqqxxjj"])
    assert rows.dtype == np.float32
    assert np.allclose(np.linalg.norm(rows, axis=1), [1, 1, 1, 0])
    assert rows[0] @ rows[1] > rows[0] @ rows[2]


def test_a_doc_of_the_user_s_own_is_converted():
    text = "Vino  del sur.\n\nQuiere decírselo."
    sentences = sentences_from_doc(vocabulary.load_pipeline(PARSING.spacy)(text), PARSING)
    check(Document("d", [Post("1", text)], sentences=sentences))
    assert [token.form for sentence in sentences for token in sentence.tokens] == ["del", "decírselo"]
