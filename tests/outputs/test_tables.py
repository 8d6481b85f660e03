"""Tables and frames, in and out."""

import csv
import io
import json
import runpy
import sys
from pathlib import Path

import pandas
import polars
import pyarrow.parquet
import pytest

import evocoref

EXAMPLES = Path(__file__).parents[2] / "examples"
POSTS = [
    {"id": 9, "parent": 7, "text": "It is heavy.", "likes": 3},
    {"id": 2, "parent": None, "text": "Nadia came. She was tired.", "likes": None},
    {"id": 7, "parent": None, "text": "The new phone is here.", "likes": -2},
]
RESOLVED = ["The new phone is heavy.", "Nadia came. Nadia was tired.", "The new phone is here."]
FRAMES = pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame], ids=["pandas", "polars"])


@pytest.fixture(scope="module")
def english():
    return evocoref.load("en")


def table(cli, records, *flags):
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return list(
        csv.DictReader(io.StringIO(cli("resolve", "in.jsonl", "--model", "en", "--to", "csv", *flags).out))
    )


def test_a_row_for_each_post_keeps_the_other_columns(cli):
    late = {"id": 10, "text": "=1+1", "resolved": "yes", "stats": {"views": 5}, "tags": ["a"]}
    rows = {row["id"]: row for row in table(cli, [*POSTS, late])}
    assert [rows[str(post["id"])]["resolved"] for post in POSTS] == RESOLVED
    assert (rows["9"]["refers_to"], rows["9"]["thread"], rows["7"]["likes"]) == ("The new phone", "7", "-2")
    assert [rows["10"][name] for name in ("text", "input_resolved", "stats.views", "tags")] == [
        "'=1+1",
        "yes",
        "5",
        '["a"]',
    ]


def test_a_row_for_each_mention_has_its_name_and_confidence(cli):
    [row] = [row for row in table(cli, POSTS, "--rows", "mentions") if row["mention"] == "It"]
    assert (row["id"], row["name"], row["likes"], row["text"][: int(row["end"])]) == (
        "9",
        "The new phone",
        "3",
        "It",
    )
    assert 0.7 < float(row["confidence"]) < 1


def test_a_platform_gives_its_dates_and_counts(cli):
    tweet = {"id_str": "1", "text": "Hi", "created_at": "Wed Oct 10 20:19:24 +0000 2018", "favorite_count": 0}
    [row] = table(cli, [tweet])
    assert (row["created_at"], row["likes"]) == ("2018-10-10 20:19:24", "0")


def test_parquet_keeps_text_exact_and_numbers_as_numbers(cli):
    Path("in.csv").write_text("id,text,likes,zip,share,zip\n1,=Hi,4,007,0.5,a\n2,@kim,,100,2,b\n")
    assert cli("resolve", "in.csv", "--model", "en", "--to", "parquet", "-o", "out.parquet").code == 0
    found = pyarrow.parquet.read_table("out.parquet").to_pydict()
    expected = {
        "text": ["=Hi", "@kim"],
        "likes": [4, None],
        "zip": ["007", "100"],
        "share": [0.5, 2.0],
        "zip (6)": ["a", "b"],
    }
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize("to", ["csv", "parquet"])
def test_a_fault_leaves_a_whole_table_of_what_came_before(cli, to):
    Path("in.jsonl").write_text('{"id": 1, "text": "Hi"}\n{"id": 2, "te')
    assert cli("resolve", "in.jsonl", "--model", "en", "--to", to, "-o", f"out.{to}").code == 2
    assert getattr(polars, f"read_{to}")(f"out.{to}")["text"].to_list() == ["Hi"]


def test_flags_that_disagree_are_named(cli):
    command = "resolve", "--model", "en", "--text", "Hi"
    assert "add --to csv" in cli(*command, "-o", "out.csv").err
    assert "is written as" not in cli(*command, "--to", "json", "-o", "out.jsonl").err
    assert "--to csv" in cli(*command, "--rows", "mentions").err
    assert "posts, sentences or mentions" in cli(*command, "--to", "csv", "--rows", "words").err


@FRAMES
def test_a_frame_comes_back_in_its_own_order_with_every_row(english, make):
    frame = make([*POSTS, POSTS[0], {"id": 11, "parent": None, "text": None, "likes": 0}])
    found = english.pipe(frame)
    assert type(found) is type(frame) and list(found.columns) == [
        *frame.columns,
        "thread",
        "resolved",
        "refers_to",
    ]
    assert list(found["resolved"]) == [*RESOLVED, RESOLVED[0], ""]
    assert found["likes"].dtype == frame["likes"].dtype
    mentions = english.pipe(frame, rows="mentions")
    assert list(mentions["mention"]) == ["It", "Nadia", "She", "The new phone", "It"]
    assert len(english.pipe(frame.head(0))) == 0


def test_a_pandas_index_is_kept(english):
    frame = pandas.DataFrame(POSTS, index=["c", "a", "c"]).rename(
        columns={"text": "said", "likes": "resolved"}
    )
    found = english.pipe(frame, columns={"text": "said"})
    assert list(found["resolved"].items()) == list(zip("cac", RESOLVED, strict=True))
    assert found["input_resolved"]["a"] != found["input_resolved"]["a"] and "input_resolved" not in frame


def test_records_that_name_a_parent_share_its_thread(english):
    found = english.pipe(pandas.DataFrame(POSTS).to_dict("records"))
    assert [result.resolved_posts for result in found] == [[RESOLVED[2], RESOLVED[0]], [RESOLVED[1]]]
    assert [result.resolved for result in english.pipe([{"text": "b"}, "a", {"text": "b"}])] == [
        "b",
        "a",
        "b",
    ]
    assert [result.resolved for result in english.pipe({"text": "Hello"})] == ["Hello"]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda resolver: resolver.pipe(["a", None]), "item 2 is None"),
        (lambda resolver: resolver.pipe([float("nan")]), "missing text"),
        (lambda resolver: resolver.pipe(Path("a.csv")), "read_documents"),
        (lambda resolver: resolver.pipe(b"text"), "item 1 is b'text'"),
        (lambda resolver: resolver.pipe(pandas.DataFrame({"said": ["a"]})), 'columns={"text": .said.}'),
        (lambda resolver: resolver.pipe(pandas.DataFrame(POSTS), columns={"txt": "a"}), "no field 'txt'"),
        (
            lambda resolver: resolver.pipe(pandas.DataFrame({"id": [1.78e18], "text": ["a"]})),
            "row 1: .*lost digits",
        ),
        (lambda resolver: resolver.pipe(polars.LazyFrame(POSTS)), "collect a lazy one"),
        (lambda resolver: resolver(pandas.DataFrame(POSTS)), r"pipe\(frame\)"),
    ],
)
def test_misuse_gets_a_clear_error(english, misuse, message):
    with pytest.raises(evocoref.EvocorefError, match=message):
        list(misuse(english))


def test_the_feelings_example_counts_opinions_that_say_it(monkeypatch, capsys, tmp_path):
    arguments = ["ferry", EXAMPLES / "ferry.csv", "--model", "en", "--plot", tmp_path / "plot.png"]
    monkeypatch.setattr(sys, "argv", ["feelings.py", *map(str, arguments)])
    runpy.run_path(str(EXAMPLES / "feelings.py"), run_name="__main__")
    days = {line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines()}
    assert sum(int(posts) for posts, _, _ in days.values()) > 5  # so many name it
    assert float(days["2025-06-02"][2]) > 0.5 > -0.5 > float(days["2025-06-05"][2])
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
