import json
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_samples import conllu, read, read_saved, texts, turns

from evocoref.errors import InputError
from evocoref.formats.corpora.jsonlines import jsonlines_record, read_jsonlines
from evocoref.formats.json_values import read_values
from evocoref.formats.writers.records import json_line

TALK = {
    "doc_key": "talk",
    "lang": "en",
    "sentences": [["My", "kiln", "cracked", "."], ["It", "'s", "old", "!"]],
    "speakers": [["Ana"] * 4, ["Beto"] * 4],
    "clusters": [[[0, 1], [4, 4]]],
}
TOKENS = [word for sentence in TALK["sentences"] for word in sentence]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        lines(TALK),
        lines(TALK | {"speakers": ["Ana", "Beto"]}),
        lines(TALK | {"speakers": ["Ana"] * 4 + ["Beto"] * 4}),
        lines(TALK | {"sentences": None, "tokens": TOKENS}),
        lines(TALK | {"clusters": [[[4.0, 4.0], [0, 1]], []]}),
        lines({"note": "x" * 9000} | TALK),
        json.dumps([TALK], indent=2),
        "\ufeff" + lines(TALK).replace("\n", "\r\n\r\n"),
    ],
    ids=["plain", "by sentence", "flat speakers", "tokens", "unsorted", "late keys", "array", "windows"],
)
def test_each_layout_gives_the_same_document(tmp_path, text):
    [document] = read_saved(tmp_path, text)
    assert (document.id, document.lang) == ("talk", "en")
    assert turns(document) == [("Ana", "My kiln cracked."), ("Beto", "It's old!")]
    assert texts(document) == [["My kiln", "It"]]


@pytest.mark.parametrize("other", ["JOSÉ", "José.", " José", "Jose\u0301", "Ｊｏｓé"])
def test_a_respelled_speaker_starts_no_turn(tmp_path, other):
    [document] = read_saved(tmp_path, lines(TALK | {"speakers": ["José"] + [other] * 7}))
    assert turns(document) == [("José", "My kiln cracked. It's old!")]
    assert texts(document) == [["My kiln", "It"]]


def test_flat_tokens_are_cut_at_stops_outside_mentions(tmp_path):
    tokens = ["Dr", ".", "Ito", "said", '"', "no", ".", '"', "She", "left", "at", "2", ":", "15"]
    [document] = read_saved(tmp_path, lines({"tokens": tokens, "clusters": [[[0, 2], [8, 8]]]}))
    assert document.id == "sample-1"
    assert [len(sentence.words) for sentence in document.sentences] == [8, 6]
    assert turns(document) == [(None, 'Dr. Ito said "no." She left at 2:15')]


def test_a_post_with_tokens_is_still_a_post(tmp_path):
    [document] = read_saved(tmp_path, lines({"id": "7", "text": "Hi there", "tokens": ["Hi", "there"]}))
    assert (document.posts[0].id, document.sentences) == ("7", [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"clusters": [[[4, 8]]]}, "does not fit the document's 8 words"),
        ({"clusters": [[[4, 3]]]}, "give the first and the last"),
        ({"clusters": [[[-1, 3]]]}, "a span is two word numbers"),
        ({"clusters": [[[0.5, 3]]]}, "a span is two word numbers"),
        ({"clusters": [[0, 1]]}, "a span is two word numbers"),
        ({"clusters": "none"}, '"clusters" must be lists of spans'),
        ({"clusters": [[[0, 7]] * 101]}, "limit of 100"),
        ({"sentences": ["My kiln cracked."]}, '"sentences" must be like'),
        ({"speakers": ["Ana"] * 3}, '3 "speakers" for 8 words'),
        ({"speakers": "Ana"}, '"speakers" must be a list'),
        ({"speakers": ["Ana"] + ["Beto"] * 7}, "word 1, the speaker changes from 'Ana' to 'Beto'"),
        ({"subtoken_map": [0]}, "word pieces"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, change, cause):
    text = lines(TALK, TALK | change, TALK | {"doc_key": "last"})
    with pytest.raises(InputError, match=rf"sample\.txt\D+2\b.*{cause}"):
        read_saved(tmp_path, text)
    assert [document.id for document in read_saved(tmp_path, text, skip_bad=True)] == ["talk", "last"]


def test_writing_fills_gaps_and_leaves_out_dropped_subjects():
    rows = """
        # global.Entity = eid
        1 a Entity=(e1[1/2])
        2 b Entity=(e2)
        3 c Entity=(e1[2/2])
        3.1 4:nsubj Entity=(e2)
        4 d Entity=(e1)
    """
    [document] = read(conllu(rows))
    assert jsonlines_record(document)["clusters"] == [[[0, 2], [3, 3]]]


@st.composite
def records(draw):
    word = st.sampled_from([*TOKENS, '"', "(", "#", "-", "007"]) | st.text("añ語🙂\\'", min_size=1)
    sentences = draw(st.lists(st.lists(word, min_size=1, max_size=6), min_size=1, max_size=4))
    ends = accumulate(map(len, sentences))
    spans = [
        [first, last]
        for sentence, end in zip(sentences, ends, strict=True)
        for first in range(end - len(sentence), end)
        for last in range(end - 1, first - 1, -1)
    ]
    clusters = draw(st.lists(st.sets(st.integers(0, len(spans) - 1), min_size=1, max_size=4), max_size=3))
    return TALK | {
        "sentences": sentences,
        "speakers": [[draw(st.sampled_from(["Ana", "0", "-"]))] * len(sentence) for sentence in sentences],
        "clusters": [[spans[index] for index in sorted(cluster)] for cluster in clusters],
    }


@given(records())
def test_a_record_is_written_as_it_was_read(record):
    [document] = read_jsonlines(read_values([lines(record)], "sample"), "sample")
    assert json.loads(json_line(jsonlines_record(document))) == record
    for sentence in document.sentences:
        text = document.posts[sentence.post].text
        assert all(text[word.start : word.end] == word.form for word in sentence.words)


def test_resolve_writes_a_file_that_can_be_scored(cli, tmp_path):
    (tmp_path / "key.jsonlines").write_text(lines(TALK))
    assert (
        cli("resolve", "key.jsonlines", "--model", "plain", "--to", "jsonlines", "-o", "found.jsonlines").code
        == 0
    )
    found = json.loads((tmp_path / "found.jsonlines").read_text())
    assert found | {"clusters": TALK["clusters"]} == TALK
    assert cli("score", "key.jsonlines", "found.jsonlines").code == 0
