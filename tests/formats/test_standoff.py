"""Labels that are kept apart from the text."""

import json
from pathlib import Path

import pytest
from hypothesis import given, strategies

from evocoref import InputError, read_documents
from evocoref.formats import ReadOptions, documents_from
from evocoref.formats.corpora.standoff import ReferentLabel, mismatch, text_digest, upgraded

POSTS = [
    {"id": "1", "text": "Nadia sold the bike."},
    {"id": "2", "parent": "1", "text": "She says it is late."},
    {"id": "3", "text": "Nobody labelled this one."},
]
HEADER = {"evocoref_labels": 1}
SHE = {"thread": "1", "anaphors": [["2", 0, 3]], "names": [["1", 0, 5]]}
IT = {"thread": "1", "anaphors": [["2", 9, 11]], "names": []}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(folder, labels, order=1, **options):
    (folder / "posts.jsonl").write_text(lines(*POSTS))
    (folder / "labels.jsonl").write_text(labels, "utf-8", newline="")
    paths = [folder / "posts.jsonl", folder / "labels.jsonl"][::order]
    return list(read_documents(paths, gold=True, options=ReadOptions(**options)))


def chains(document):
    found = {}
    for mark in document.marks:
        found.setdefault(mark.chain, []).append(document.posts[mark.post].text[mark.start : mark.end])
    return sorted(found.values())


@pytest.mark.parametrize("order", [1, -1])
def test_labels_mark_their_threads_and_the_others_are_left_out(tmp_path, order):
    [document] = read(tmp_path, lines(HEADER, SHE, IT), order)
    assert document.partial
    assert chains(document) == [["Nadia", "She"], ["it"]]
    assert [mark[:3] for mark in document.antecedents_only] == [(0, 0, 5)]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + lines(HEADER, SHE, IT).replace("\n", "\r\n\r\n"),
        lines(HEADER, SHE) + "\ufeff" + lines(HEADER, IT, SHE),
        lines(HEADER, SHE, IT).replace('"1"', "1").replace('"2"', "2"),
    ],
    ids=["Windows", "two files joined", "ids as numbers"],
)
def test_labels_as_people_save_them(tmp_path, saved):
    assert chains(*read(tmp_path, saved)) == [["Nadia", "She"], ["it"]]


@given(strategies.permutations([SHE, IT, {"thread": "1", "anaphors": [["2", 4, 8]], "names": [["1", 0, 5]]}]))
def test_lines_that_share_a_span_are_one_referent_in_any_order(tmp_path_factory, records):
    [document] = read(tmp_path_factory.mktemp("labels"), lines(HEADER, *records))
    assert chains(document) == [["Nadia", "She", "says"], ["it"]]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (SHE | {"digests": []}, "digests maps"),
        (SHE | {"names": [["1", 5, 0]]}, "no end is before its start"),
        (SHE | {"names": "Nadia"}, "each span is"),
        ({"thread": "1", "names": []}, "lacks 'anaphors'"),
        ({"evocoref_labels": 2}, "Upgrade evocoref"),
        (7, "cannot be read"),
    ],
)
def test_a_bad_label_is_refused_by_file_line_and_cause(tmp_path, record, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(tmp_path, lines(HEADER, IT, record))
    assert (str(raised.value.source), raised.value.line) == (str(tmp_path / "labels.jsonl"), 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"thread": "9"}, "thread 9 is not in the input"),
        ({"names": [["7", 0, 1]]}, "thread 1 has no post 7"),
        ({"names": [["1", 0, 99]]}, "offset 99 is past the end"),
        ({"names": [["1", 0, 4]]}, "the span from 0 to 4 cuts a word"),
        ({"anaphors": [["2", 1, 3]]}, "the span from 1 to 3 cuts a word"),
        ({"digests": {"1": text_digest("Peter sold the bike.")}}, "post 1 has another text"),
    ],
)
def test_a_label_about_another_text_is_reported_and_left_out(tmp_path, caplog, change, cause):
    assert chains(*read(tmp_path, lines(HEADER, IT, SHE | change))) == [["it"]]
    assert f"labels.jsonl, line 3: {cause}" in caplog.text


@pytest.mark.parametrize(
    ("marked", "role", "fits"),
    [
        ("dá[se]lo", "anaphors", True),
        ("quiero ver[las]", "anaphors", True),
        ("[she]s late", "anaphors", True),
        ("[She]ila", "anaphors", False),
        ("habla de[l alcalde]", "names", True),
        ("[张伟]来了", "names", True),
        ("Isabel[la]", "names", False),
    ],
)
def test_a_word_may_hold_a_pronoun_or_an_article(marked, role, fits):
    span, text = ("1", marked.index("["), marked.index("]") - 1), marked.replace("[", "").replace("]", "")
    referent = ReferentLabel("1", [], [], "", 1)._replace(**{role: [span]})
    assert (mismatch(referent, {"1": text}) is None) == fits
    assert mismatch(referent._replace(digests={"1": text_digest(text)}), {"1": text}) is None


@pytest.mark.parametrize(
    ("export", "marked"),
    [
        ("titled.csv", [["Lucy", "She"], ["Nadia", "She"], ["the bike", "it"]]),
        ("quoted.json", [["Nadia", "She"]]),
    ],
)
def test_labels_from_before_titles_and_quoted_lines_land_on_the_same_words(caplog, export, marked):
    path = Path(__file__).parents[1] / "data" / "version-2" / export
    [document] = read_documents([path, path.with_suffix(".labels.jsonl")], gold=True)
    assert chains(document) == marked and not caplog.text
    assert min(mark.start for mark in document.marks if mark.post == 0) > len("Lucy and the bike")


@given(strategies.text("ab >\n", min_size=1), strategies.data())
def test_any_old_span_keeps_its_letters(body, data):
    [document] = documents_from([{"title": "a b?", "text": body + "a"}])
    start = data.draw(strategies.integers(0, len(body)))
    end = data.draw(strategies.integers(start, len(body) + 1))
    [label] = upgraded([ReferentLabel("1", [("1", start, end)], [], "", 1)], document)
    [(_, first, last)] = label.anaphors
    assert document.posts[0].text[first:last] == (body + "a")[start:end].strip("> \n")


def test_skip_bad_keeps_the_good_labels(tmp_path):
    assert chains(*read(tmp_path, lines(HEADER, SHE) + "{oops\n", skip_bad=True)) == [["Nadia", "She"]]


def test_resolving_ignores_a_labels_file(tmp_path):
    read(tmp_path, lines(HEADER, SHE))
    documents = list(read_documents([tmp_path]))
    assert [(document.id, document.marks) for document in documents] == [("1", []), ("3", [])]
