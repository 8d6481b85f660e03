"""Exports whose texts, authors, links or private parts are easily mistaken."""

import csv
import io
import zipfile
from pathlib import Path

import pandas
import pyarrow
import pyarrow.parquet
import pytest
from export_samples import read, rows, saved
from formats.packed_exports import workbook, zipped

from evocoref.errors import InputError
from evocoref.formats import ReadOptions, read_documents

SAMPLES = Path(__file__).parents[1] / "data" / "misreads"
BEANS, SHED, KEY = "I watered the beans.", "Marta Quill locked the shed.", "She kept the key."
EQUALS = "parent text", [[(None, "=) Marta came."), ("1", "She left.")]]
RIGHT = {
    "hidden_sheet.xlsx": ("author", [[("ana",), ("beto",)]]),
    "empty_full_text.csv": ("text", [[("Marta is late",), ("She missed the bus",), ("She always does",)]]),
    "title_only.csv": ("text", [[("Marta Ruiz resigns\n\nShe said so today",)], [("Pedro wins",)]]),
    "xlsxwriter-equals.xlsx": EQUALS,
    "strict.xlsx": EQUALS,
    "formatted_to_xfd.xlsx": ("id text", [[("1", "Marta is late")]]),
    "pandas-index.parquet": ("id parent", [[("0", None), ("1", "0"), ("2", "1")]]),
    "nanoseconds.parquet": ("text", [[("Marta came.",)]]),
    "pzstd.zst": ("text", [[("Marta came.",)]]),
    "RC_2012-01.bz2": ("text", [[("Marta came.",)]]),
    "discord-thread.json": ("id parent", [[("101", None), ("102", "101"), ("103", "102")]]),
    "telegram-rich.json": ("text", [[(SHED,), (KEY,)]]),
    "telegram-forward.json": ("author", [[("Marta Quill",), ("Odile",)]]),
    "telegram-blockquote.json": ("text", [[(BEANS,), (f"> {BEANS}\nI doubt that.",)]]),
    "yt-dlp-order.info.json": ("author", [[("plots",), ("odilev",), ("tobiasr",), ("wrenk",)]]),
    "4cat-telegram.csv": ("parent author", [[(None, "odile_v"), ("plots-1", "tob99")]]),
    "twarc-retweet.csv": ("id author", [[("900", "odile_v")]]),
    "twarc-edit.csv": ("id text", [[("901", BEANS)]]),
    "praw-post-id.csv": ("parent text", [[("abc", "Marta & Wren came. She left."), ("c1", "")]]),
    "facebook-empty-post.json": ("text", [[(SHED,)], [(BEANS,)]]),
}


def texts(path, **flags):
    options = ReadOptions(**flags)
    return [post.text for d in read_documents([path], options=options) for post in d.posts], options.tally


@pytest.mark.parametrize("name", RIGHT)
def test_each_sample(name):
    fields, right = RIGHT[name]
    assert rows(read_documents([SAMPLES / name]), fields) == right


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("hidden_sheet.xlsx", "hidden sheets 1"),
        ("facebook-empty-post.json", "Left out: 1"),
        ("messenger-e2ee", "Left out: 2 (messages of private chats"),
        ("zip-backslash.zip", "Left out: 1 (messages of private chats"),
    ],
)
def test_what_is_left_out_is_counted(name, reason):
    assert reason in str(texts(SAMPLES / name)[1])


def test_one_bad_byte_spoils_only_its_row():
    found, _ = texts(SAMPLES / "utf8-one-bad-byte.csv")
    assert found[:40] == ["La niña llegó mañana y él la saludó."] * 40


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("quotes_no_id.csv", 2, "quotation mark.*to line 4"),
        ("quotes_comma.csv", 2, "quotation mark.*to line 4"),
        ("reply_to_handle.csv", 3, '"reply_to" holds authors'),
    ],
)
def test_an_ambiguous_table_is_refused(name, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        next(read_documents([SAMPLES / name]))
    assert caught.value.line == line


def test_stray_marks_merge_no_rows_after_a_rightly_quoted_cell(tmp_path):
    with pytest.raises(InputError, match=r"posts.csv, line 3: a quotation mark.*to line 4"):
        read(tmp_path, 'id,text\n1,"Yes, no"\n2,"Marta is late\n3,It is 27"\n', "posts.csv")


def test_texts_of_several_lines_are_not_taken_for_rows(tmp_path, caplog):
    said = ["Dear all\nWell, I left", "Sí, claro", "Hola\nbueno,pues nada"]
    csv.writer(file := io.StringIO()).writerows([("author", "text"), *(("ana", text) for text in said)])
    assert texts(saved(tmp_path, file.getvalue()))[0] == said
    assert "line 5: a quotation mark" in caplog.text


def test_ambiguous_dates_in_json(caplog):
    texts(SAMPLES / "dates_day_first.jsonl")
    assert caplog.text.count("line 1: dates such as '02/06/2025") == 1


def test_a_file_that_is_not_text(tmp_path):
    with pytest.raises(InputError, match="not text"):
        read(tmp_path, b"\x89PNG" + bytes(range(256)), "posts.csv")


@pytest.mark.parametrize(
    ("table", "right"),
    [
        ("id,parent,title,text\n1,,Bikes,A\n2,1,Re: Bikes,B\n", ["Bikes\n\nA", "B"]),
        ("title,comment\nA video,Nice\n", ["Nice"]),
        ("title,text\nBikes,Bikes are good\n", ["Bikes are good"]),
    ],
)
def test_a_title_opens_only_its_own_post(tmp_path, table, right):
    assert texts(saved(tmp_path, table))[0] == right


def test_a_workbook_s_error_is_no_id(tmp_path):
    with pytest.raises(InputError, match=r"line 4: .*#REF!"):
        read(tmp_path, workbook(posts=[[], [None, "id", "text"], [None, 1, "A"], [None, "#REF!", "B"]]))


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"<f>", b'\n  <f ca="1">'), (b'<v>0</v></c></row><row r="3"', b'</c></row><row r="3"')],
    ids=["spaced, with an attribute", "no value"],
)
def test_a_post_stored_as_a_formula_in_any_spelling(tmp_path, old, new):
    with zipfile.ZipFile(SAMPLES / "xlsxwriter-equals.xlsx") as book:
        files = {name: book.read(name) for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    assert old in files[sheet]
    found = read(tmp_path, zipped(files | {sheet: files[sheet].replace(old, new)}))
    assert rows(found, EQUALS[0]) == EQUALS[1]


def test_a_formula_in_the_last_row_of_a_table_that_is_not_in_the_corner(tmp_path):
    book = workbook(posts=[[], [None, "text"], [None, "A"], [None, "=) B"]])
    assert texts(saved(tmp_path, book))[0] == ["A", "=) B"]


@pytest.mark.parametrize("index", [pandas.Index([7, 3]), pandas.RangeIndex(7, 0, -4, name="id")])
def test_any_index_of_pandas_in_parquet(tmp_path, index):
    pandas.DataFrame({"parent": [None, 7], "text": ["A", "B"]}, index).to_parquet(tmp_path / "posts")
    assert rows(read_documents([tmp_path / "posts"]), "id parent") == [[("7", None), ("3", "7")]]


def test_nanoseconds_at_any_depth(tmp_path):
    times = pyarrow.array(
        [[{"at": 1_000_000_001}]], pyarrow.list_(pyarrow.struct({"at": pyarrow.timestamp("ns")}))
    )
    pyarrow.parquet.write_table(pyarrow.table({"text": ["A"], "edits": times}), tmp_path / "posts")
    assert next(read_documents([tmp_path / "posts"])).posts[0].columns == {
        "edits": '[{"at": "1970-01-01 00:00:01"}]'
    }


@pytest.mark.parametrize(
    ("table", "right"),
    [
        (
            "id,thread_id,author,body,replied_to_post\nat://a/p/3a,at://a/p/3a,ana,A,\n"
            "at://b/p/3b,at://a/p/3a,bo,B,https://bsky.app/profile/ana/post/3a\n",
            [("3a", None, "ana", "A"), ("3b", "3a", "bo", "B")],
        ),
        (
            "id,thread_id,author,body,unix_timestamp,post_id,is_comment_on_comment\n"
            "1,9,ana,A,1,9,no\n2,1,bo,B,2,9,yes\n",
            [("1", "9", "ana", "A"), ("2", "1", "bo", "B")],
        ),
        (
            "id,body,account_username,thread_id\n1,<p>A</p>,ana,1\n2,<p>B</p>,bo,1\n",
            [("1", None, "ana", "A"), ("2", "1", "bo", "B")],
        ),
        (
            "thread_id,id,body,subject,author,image_md5,parent\na,a,A,Bikes,ana,,\na,b,**B**,,bo,,t3_a\n",
            [("a", None, "ana", "Bikes\n\nA"), ("b", "a", "bo", "B")],
        ),
        (
            "id,thread_id,chat,author,body,reply_to,author_forwarded_from_name\nc-1,c,c,7,I left,,Marta\n",
            [("c-1", None, "Marta", "I left")],
        ),
    ],
    ids=["Bluesky", "TikTok", "Truth Social", "Reddit", "a forward in Telegram"],
)
def test_the_sources_of_4cat(tmp_path, table, right):
    assert rows(read(tmp_path, table)) == [right]


def telegram(text, **more):
    return {"id": 1, "type": "message", "from": "Ana", "date_unixtime": "1", "text": text, **more}


def discord(text):
    return {"id": "1", "author": {"name": "ana"}, "content": text}


def mastodon(text, **more):
    return {"id": "1", "account": {"username": "ana"}, "content": text, **more}


RICH_QUOTE = {
    "type": "quote",
    "text": {"type": "concat", "text": [{"text": "I "}, {"text": {"text": "left"}}]},
}


@pytest.mark.parametrize(
    ("record", "right"),
    [
        (telegram(["See", {"type": "blockquote", "text": "I\nleft"}, "No"]), "See\n> I\n> left\nNo"),
        (telegram("", rich_message={"blocks": [RICH_QUOTE, {"items": [{"text": "No"}]}]}), "> I left\n\nNo"),
        ({"guild": {}, "messages": [discord("See\n>>> I\nleft")]}, "See\n> I\n> left"),
        (mastodon("<blockquote><p>I left</p></blockquote><p>No</p>"), "> I left\n\nNo"),
    ],
)
def test_a_quotation_becomes_quoted_lines(tmp_path, record, right):
    assert texts(saved(tmp_path, [record]))[0] == [right]


@pytest.mark.parametrize(
    "chat",
    [
        {"participants": [], "threadName": "Bo", "messages": [{"senderName": "Bo", "text": "Secret"}]},
        {"type": "personal_chat", "id": 4, "messages": [telegram("Secret")]},
        {"guild": {}, "channel": {"type": "DirectTextChat"}, "messages": [discord("Secret")]},
    ],
    ids=["Messenger", "Telegram", "Discord"],
)
def test_a_private_chat_is_read_only_when_named_or_included(tmp_path, chat):
    file = saved(tmp_path, [chat], "chat.json")
    assert texts(tmp_path)[0] == []
    assert texts(tmp_path, include=["chat.json"])[0] == texts(file)[0] == ["Secret"]


@pytest.mark.parametrize(
    "record",
    [
        {"chats": {"list": [{"type": "personal_chat", "id": 4, "messages": [telegram("Secret")]}]}},
        mastodon("Secret", visibility="direct"),
        {"type": "Note", "id": "1", "attributedTo": "a/ana", "to": ["a/bo"], "content": "Secret"},
    ],
    ids=["Telegram", "Mastodon", "an outbox"],
)
def test_private_messages_among_others_must_be_included(tmp_path, record):
    file = saved(tmp_path, [record], "all.json")
    assert texts(file)[0] == []
    assert texts(file, include=["all.json"])[0] == ["Secret"]


def test_backslashes_in_an_archive_part_its_folders(tmp_path):
    archive = saved(tmp_path, zipped({"new\\a.csv": "id,text\n1,A\n", "old\\a.csv": "id,text\n2,B\n"}))
    assert texts(archive, exclude=["old"])[0] == ["A"]
