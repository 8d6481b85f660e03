import gzip
import json
import subprocess
import sys

import pytest
from export_samples import CONVERSATION, EXPORTS, THREADS, json_lines, read, rows, saved
from hypothesis import given
from hypothesis import strategies as st
from labelled_samples import conllu

from evocoref.cli.resolving import Reading
from evocoref.document import Post
from evocoref.errors import EvocorefError, InputError
from evocoref.formats import ReadOptions, documents_from, read_documents
from evocoref.formats.writers.posts import post_records


def post(id, parent=None, **more):
    return {"id": id, "parent": parent, "text": f"Post {id}", **more}


@st.composite
def forests(draw):
    """Posts that reply to and quote earlier ones, some of which are deleted."""
    posts = []
    for number in range(1, draw(st.integers(1, 12)) + 1):
        earlier = st.sampled_from([None, *map(str, range(1, number))])
        posts.append(post(str(number), draw(earlier), quoted=draw(st.none() | earlier)))
    return [each for each in posts if draw(st.integers(0, 5))]


@given(forests(), st.data())
def test_order_and_duplicates_change_nothing(posts, data):
    copies = data.draw(st.lists(st.sampled_from(posts))) if posts else []
    documents = documents_from(data.draw(st.permutations(posts + copies)))
    assert documents == documents_from(posts)
    found = [row for document in rows(documents, "id parent quoted") for row in document]
    assert sorted(found) == sorted((each["id"], each["parent"], each["quoted"]) for each in posts)
    for document in documents:
        absent = {each["id"] for each in posts}
        for each in document.posts:
            assert not {each.parent, each.quoted} & absent
            absent.remove(each.id)


@given(forests())
def test_written_posts_read_back(posts):
    documents = documents_from(posts)
    records = [record for each in documents for record in post_records(each, [p.text for p in each.posts])]
    again = documents_from(json.loads(json.dumps(records)))
    assert {each.id: each for each in again} == {each.id: each for each in documents}


def test_replies_to_a_deleted_post_stay_together():
    documents = documents_from([post("3", "1"), post("9"), post("2", "1")])
    assert rows(documents, "id parent") == [[("2", "1"), ("3", "1")], [("9", None)]]


def test_siblings_go_by_time_and_then_by_number():
    posts = [post("1"), post("10", "1"), post("9", "1"), post("11", "1", created_at="2024-05-02T10:00Z")]
    assert rows(documents_from(posts), "id") == [[("1",), ("11",), ("9",), ("10",)]]


def test_ids_stay_strings(tmp_path):
    posts = [post(1785000000000000101), post("007", 1785000000000000101), post(7, "007")]
    assert rows(read(tmp_path, posts), "id parent") == [
        [("1785000000000000101", None), ("007", "1785000000000000101"), ("7", "007")]
    ]


@pytest.mark.parametrize("mark", ["", "0", "-1", "NULL", "NaN", "1", None])
def test_ways_to_mark_a_root(mark):
    assert rows(documents_from([post("1", mark)]), "parent") == [[(None,)]]


def test_ids_may_restart_in_each_thread_or_file(tmp_path):
    def thread(name, **more):
        return [post("1", text=name, **more), post("2", "1", text=f"To {name}", **more)]

    expected = [[("1", "a"), ("2", "To a")], [("1", "b"), ("2", "To b")]]
    assert rows(documents_from(thread("a", thread="a") + thread("b", thread="b")), "id text") == expected
    assert rows(read_documents([saved(tmp_path, thread(name), name) for name in "ab"]), "id text") == expected


def test_different_posts_with_one_id_are_both_kept():
    documents = documents_from([post("1"), post("2", "1", text="A"), post("2", "1", text="B")])
    assert rows(documents, "id text") == [[("1", "Post 1"), ("2", "A"), ("2~2", "B")]]


@pytest.mark.parametrize(
    "value",
    [
        [{"id": "1", "text": "A"}, {"id": "2", "parent": "1", "text": "B"}],
        {"results": [{"ID": 1, "Body": "A"}, {"ID": 2, "inReplyTo": 1, "Body": "B"}]},
        {"id": "1", "text": "A", "replies": [{"id": "2", "text": "B"}]},
        {"id": "t", "posts": [{"id": "1", "text": "A"}, {"id": "2", "parent": "1", "text": "B"}]},
        {"id": {"0": 1, "1": 2}, "parent": {"0": None, "1": 1.0}, "text": {"0": "A", "1": "B"}},
    ],
)
def test_shapes_of_json(tmp_path, value):
    documents = read(tmp_path, json.dumps(value, indent=1))
    assert rows(documents, "id parent text") == [[("1", None, "A"), ("2", "1", "B")]]


def test_python_values_are_left_as_they_were():
    posts = [Post("2", "B", parent="2"), Post("3", "C", parent="2")]
    assert rows(documents_from(posts), "id parent") == [[("2", None), ("3", "2")]]
    assert posts[0].parent == "2"
    assert rows(documents_from("[1] Hola \n"), "text") == [[("[1] Hola \n",)]]


@pytest.mark.parametrize("text", ["Send the text, message me.\nOr call, ok.", "[Marta]{1} came", "{sic} no"])
def test_prose_is_one_post(tmp_path, text):
    assert rows(read(tmp_path, text + "\n"), "text") == [[(text,)]]


def test_a_folder_a_gzipped_file_and_standard_input(tmp_path):
    packed = gzip.compress((THREADS / "posts.csv").read_bytes())
    for name, content in {"a.gz": packed, "README.md": "Notes", ".DS_Store": b"\0\0\xff"}.items():
        saved(tmp_path, content, name)
    assert rows(read_documents([tmp_path])) == [CONVERSATION]
    script = "from evocoref.formats import *; print([len(d.posts) for d in read_documents(['-'])])"
    assert subprocess.check_output([sys.executable, "-c", script], input=packed).strip() == b"[4]"


def test_missing_empty_and_misnamed_inputs(tmp_path, caplog):
    with pytest.raises(InputError, match="no such file"):
        next(read_documents([tmp_path / "absent"]))
    with pytest.raises(InputError, match="holds no files"):
        next(read_documents([tmp_path]))
    with pytest.raises(EvocorefError, match=r"no input format .*Choose from"):
        read(tmp_path, "Hola", format="xls")
    assert read(tmp_path, "") == []
    assert "holds no posts" in caplog.text


CYCLE = [post("1"), post("2", "4"), post("3", "2"), post("4", None, quoted="3"), post("5")]


def test_a_cycle_is_named_after_the_sound_threads_are_given(tmp_path):
    given = []
    with pytest.raises(InputError, match=r"export, line 2: .*cycle \(2 -> 4 -> 3 -> 2\)"):
        given.extend(read_documents([saved(tmp_path, CYCLE)]))
    assert [document.id for document in given] == ["1", "5"]


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_a_truncated_export_names_its_last_line(path, tmp_path):
    content = path.read_bytes()
    content = content[: content.rindex(b"carla") + 2]
    with pytest.raises(InputError, match="cut short") as caught:
        read(tmp_path, content)
    assert (caught.value.source, caught.value.line) == (str(tmp_path / "export"), content.count(b"\n") + 1)


def test_a_truncated_archive_gives_what_came_before(tmp_path):
    packed, given = gzip.compress(json_lines(post(str(id)) for id in range(1, 501)).encode()), []
    with pytest.raises(InputError, match="cut short") as caught:
        given.extend(read_documents([saved(tmp_path, packed[: len(packed) // 2])]))
    assert len(given) == caught.value.line - 1 > 100


def test_skip_bad_carries_on_and_counts(tmp_path, capsys):
    broken = '{"id": "6", "text": "Open\n{"id": "7"}\n{"id": "8", "text": "A"\n'
    saved(tmp_path, json_lines(CYCLE) + broken + json_lines([post("9")]), "a")
    saved(tmp_path, b"PK\x03\x04\xff\xfe\0\0", "b")
    saved(tmp_path, "id,text\n10,Too,many\n11,Fine\n", "c")
    with Reading(skip_bad=True).options() as options:
        assert [each.id for each in read_documents([tmp_path], options=options)] == ["1", "5", "9", "11"]
    places = [(fault.source[-1], fault.line) for fault in options.skipped]
    assert places == [("a", 6), ("a", 7), ("a", 8), ("b", None), ("c", 2), ("a", 2)]
    assert "Skipped 6 faults" in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        conllu("# newdoc id = a\n1 A Entity=(e1\n\n1 A\n\n# newdoc id = b\n1 B"),
        conllu("# newdoc id = a\n2 A\n\n1 A\n\n# newdoc id = b\n1 B"),
        "#begin document (a)\na 0 0 A (1\n#end document\n#begin document (b)\nb 0 0 B -\n#end document\n",
        json_lines([post("a", text="[A"), post("b", text="[B]{1}")]),
    ],
)
def test_skip_bad_loses_only_the_faulty_document_of_a_corpus(tmp_path, content):
    path, options = saved(tmp_path, content), ReadOptions(skip_bad=True)
    assert [document.id for document in read_documents([path], gold=True, options=options)] == ["b"]
    assert len(options.skipped) == 1
    with pytest.raises(InputError):
        list(read_documents([path], gold=True))


def test_joined_corpora_may_keep_their_byte_order_marks(tmp_path):
    content = "".join("\ufeff" + conllu(f"# newdoc id = {name}\n1 A") for name in "ab")
    assert [document.id for document in read(tmp_path, content)] == ["a", "b"]
