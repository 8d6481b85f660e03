"""Kinds of export that were once read wrongly with no warning: a sample of each, and its variations."""

import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest
from export_samples import json_lines, read, rows, saved
from formats.packed_exports import parquet, workbook, zipped, zstd

from evocoref.errors import InputError
from evocoref.formats import ReadOptions, read_documents

SAMPLES = Path(__file__).parents[1] / "data" / "misreads"
SOLD, LOVED = "Marta sold her bike.", "She loved it."
FIRST, REPLY, NESTED = (
    {"id": 1, "text": SOLD},
    {"id": 2, "parent": 1, "text": LOVED},
    {"id": 2, "text": LOVED},
)
TABLE = f"id,parent,text\n1,,{SOLD}\n2,1,{LOVED}\n"


def pair(first=None, second=None):
    return [[("1", None, first, SOLD), ("2", "1", second, LOVED)]]


def read_path(path, **flags):
    options = ReadOptions(**flags)
    return rows(read_documents([path], options=options)), options.tally


def filled(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        saved(folder, content, name)
    return folder


@pytest.fixture(params=["folder", "ZIP"])
def packed(request, tmp_path):
    if request.param == "ZIP":
        return lambda files: saved(tmp_path, zipped(files))
    return lambda files: filled(tmp_path, files)


RIGHT = {
    "repost0.csv": [*pair("ana", "beto"), [("3", None, "cami", "The mayor closed the pool.")]],
    "chatlog.csv": [
        [("1", None, None, SOLD)],
        [("2", None, None, LOVED)],
        [("3", None, None, "It was red.")],
    ],
    "envelope.json": pair(),
    "facebook.json": pair("Ana"),
    "postsdoc.json": pair(),
    "telegram.json": [[("1", None, "Ana", "Marta sold her bike to @leo today."), ("2", "1", "Bo", LOVED)]],
    "discord.json": pair("a", "b"),
    "unk_parent.csv": pair("a", "b"),
    "pandasidx.csv": [
        [("0", None, None, SOLD), ("1", "0", None, LOVED)],
        [("2", None, None, "The mayor left."), ("3", "2", None, "He was sad.")],
    ],
    "v1ish.jsonl": pair("ana", "bo"),
    "praw.csv": [[("abc", None, "ana", "Marta sold her bike\n\nIt was red"), ("d1", "abc", "bo", LOVED)]],
    "twarc.csv": [
        [
            ("1", None, "ana", "Big news from Smith & Sons\n\nMaria opened a shop.\nShe loves it"),
            ("2", "1", "bo", "@ana I saw Maria\nShe was happy"),
        ]
    ],
    "reddit-quote.jsonl": [
        [
            ("a", None, "ana", "Cars\n\nI sold my car."),
            ("b", "a", "bo", "> I sold my car.\n\nI would never do that."),
            ("c", "a", "cy", "Ask Maria about the shop.\n\nShe loves it. He does too"),
        ]
    ],
    "jet2.jsonl": [
        [("3a", None, "did:plc:ana", "Maria opened a shop"), ("3b", "3a", "did:plc:bo", "I love it")]
    ],
    "masto-same-name.json": [
        [("1", None, "alex", "I sold my car."), ("2", "1", "alex@b.example", "I kept my car.")]
    ],
    "outbox.json": [
        [("https://m.example/ap/users/115300000000000001/statuses/1", None, "ana", "I opened my shop")]
    ],
    "zeeschuimer.ndjson": [
        [
            ("1", None, "ana", "Maria opened a shop and she sells bread there."),
            ("2", "1", "bo", "@ana I love it"),
        ]
    ],
    "4cat-x.csv": [
        [
            ("1", None, "ana", "Maria opened a shop"),
            ("2", "1", "bo", "@ana I love it"),
            ("3", None, "cy", "She is great"),
        ]
    ],
}


@pytest.mark.parametrize("name", RIGHT)
def test_each_sample(name, caplog):
    found, tally = read_path(SAMPLES / name)
    assert found == RIGHT[name]
    assert not tally.left_out.total() and not caplog.text


def test_4cat_gives_the_quote_and_the_language():
    (document,) = read_documents([SAMPLES / "4cat-x.csv"])
    assert (document.lang, document.posts[2].quoted) == ("en", "1")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ((SAMPLES / "tsvquote.tsv").read_text(), 2, "quotation mark"),
        ('author\ttext\nana\t"Hello\nbo\tHi\ncy\tIt was 26"\n', 2, "quotation mark"),
        ('id,author,text\n8,a,Hi\n9,a,"Hello\n10,b,It was 26"\n', 3, "quotation mark"),
        ((SAMPLES / "missingtext.jsonl").read_text(), 2, "--text-column"),
        ([FIRST, {"txt": LOVED, "replies": []}], 2, "--text-column"),
        ([FIRST | {"replies": [{"id": 2, "txt": LOVED}]}], 1, "--text-column"),
        (f"who,kind,said\nuser,message,{SOLD}\n", 1, "--text-column"),
        (f",kind,said\n0,comment,{SOLD}\n1,post,{LOVED}\n", 1, "--text-column"),
        (f"user,message,{SOLD}\nagent,message,{LOVED}\n", 1, "looks like data"),
        (f"user,message,{SOLD}\nagent,notice,{LOVED}\n", 1, "looks like data"),
        ([{"kept": [FIRST], "hidden": [REPLY], "count": 2}], 1, "--posts-key"),
        ([{"source_platform": "tiktok.com", "data": {"id": "1", "desc": SOLD}}], 1, "tiktok.com"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(tmp_path, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(tmp_path, content, "export.csv")
    assert caught.value.line == line


VARIATIONS = {
    "none as -1, 0.0": f"id,parent,text,quoted_id,retweet_of\n1,-1,{SOLD},0.0,0.0\n2,1.0,{LOVED},-1,-1\n",
    "none as NULL": f"id,parent,text,retweeted_id\n1,NULL,{SOLD},False\n2,1,{LOVED},NA\n",
    "none as 0 in JSON": [
        FIRST | {"parent": 0, "retweeted_status_id": 0},
        REPLY | {"retweeted_status_id": 0},
    ],
    "a repost column of flags": f"id,parent,text,retweet_of\n1,,{SOLD},True\n2,1,{LOVED},True\n",
    "a title on top": f"Export of May\n\nid,parent,type,body\n1,,post,{SOLD}\n2,1,comment,{LOVED}\n",
    "R's row names": f'"","parent","text"\n"1",NA,"{SOLD}"\n"2",1,"{LOVED}"\n',
    "an index beside the ids": f",id,parent,text\n0,1,,{SOLD}\n1,2,1.0,{LOVED}\n",
    "an envelope in an envelope": [{"message": "OK", "result": {"comments": [FIRST, REPLY]}}],
    "an envelope with a text": [{"status": 200, "text": "OK", "data": [FIRST, REPLY]}],
    "an envelope with an id": [{"id": "r7", "message": "OK", "data": {"list": [FIRST, REPLY]}}],
    "a page as content": [{"content": [FIRST, REPLY], "totalPages": 1}],
    "search hits": [{"hits": {"total": 2, "hits": [{"_source": FIRST}, {"_source": REPLY}]}}],
    "GraphQL edges": [{"data": {"edges": [{"node": FIRST}, {"node": REPLY}]}}],
    "replies in a page": [FIRST | {"replies": {"data": [NESTED]}}],
    "replies under a longer key": [FIRST | {"topReplies": [NESTED]}],
    "replies without ids": [{"text": SOLD, "sub_comments": [{"text": LOVED}]}],
    "replies as bare texts": [{"text": SOLD, "comments": [LOVED]}],
    "replies beside their post": [{"post": FIRST | {"comments": 1}, "comments": [NESTED]}],
    "a link as an object": [FIRST, NESTED | {"reply_to": {"reply_to_msg_id": 1}}],
    "id_str with a link of its own": [
        {"id_str": "1", "text": SOLD},
        {"id_str": "2", "text": LOVED, "reply_to": 1},
    ],
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_variations_of_one_thread(tmp_path, name, caplog):
    assert rows(read(tmp_path, VARIATIONS[name])) == pair()
    assert not caplog.text


def test_a_stray_comma_is_not_taken_for_a_cut(tmp_path):
    with pytest.raises(InputError, match="not valid JSON"):
        read(tmp_path, '{"messages": [{"id": 1, "text": "A"},]}')


def test_a_line_of_a_text_may_open_with_a_number(tmp_path):
    assert rows(read(tmp_path, 'id,text\n7,"Look:\n1,000 people came"\n'), "text") == [
        [("Look:\n1,000 people came",)]
    ]


def test_posts_and_their_comments_may_be_numbered_apart(tmp_path):
    comments = [{"id": 1, "text": LOVED}, {"id": 2, "text": "So did I."}]
    assert rows(read(tmp_path, [FIRST | {"comments": comments}]), "parent text") == [
        [(None, SOLD), ("1", LOVED), ("1", "So did I.")]
    ]


@pytest.mark.parametrize(
    "content",
    [
        [{"id_str": "1", "text": SOLD, "user": {"name": "ana"}}],
        [{"id_str": "1", "text": SOLD, "username": "ana"}],
        [{"id": "1", "text": SOLD, "conversation_id": "1", "author_id": "9", "screen_name": "ana"}],
    ],
)
def test_a_key_borrowed_from_twitter_hides_no_author(tmp_path, content):
    assert rows(read(tmp_path, content), "author") == [[("ana",)]]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("title,score,id,comms_num,body\nBikes,1,abc,2,It was **red**\n", "Bikes\n\nIt was red"),
        ("title,score,id,num_comments,body\nBikes,1,abc,2,\n", "Bikes"),
        ("Title,Selftext,ID\nBikes,It was red,abc\n", "Bikes\n\nIt was red"),
        ("title,selftext,author\nBikes,It was red,ana\n", "Bikes\n\nIt was red"),
        ("title,selftext,comment_id,comment_body\nBikes,It was red,d1,Nice\n", "Nice"),
        ("comment_id,parent_id,link_id,body\nd1,t3_a,t3_a,&gt; I left\n", "> I left"),
        ("id,conversation_id,text,__twarc.url\n1,1,You &amp; me\\nNow,x\n", "You & me\nNow"),
        ("id,text\n1,C:\\new &amp; old\n", "C:\\new &amp; old"),
    ],
)
def test_the_text_in_the_tables_of_praw_and_twarc(tmp_path, content, text):
    assert rows(read(tmp_path, content), "text") == [[(text,)]]


def test_early_twarc_tables_keep_their_links_in_one_cell(tmp_path):
    link = '"[{""type"": ""replied_to"", ""id"": ""1""}]"'
    table = (
        f"id,conversation_id,referenced_tweets,author.username,text\n1,1,,a,{SOLD}\n2,1,{link},b,{LOVED}\n"
    )
    assert rows(read(tmp_path, table)) == pair("a", "b")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("id,answers_to,text\n1,,A\n2,1,B\n", "--parent-column answers_to"),
        ("id,ref,text\n1,,A\n2,1,B\n3,1,C\n", "--parent-column ref"),
        ("key,inReplyToKey,text\na,,A\nb,a,B\n", "--parent-column inReplyToKey"),
        ([FIRST, NESTED | {"reference": {"messageId": 1}}], "--parent-column reference.messageId"),
        ("key,parent,text\n7,,A\n1,7,B\n2,1,C\n", "--id-column"),
        ("id,likes,reply_count,text\n1,0,2,A\n2,1,1,B\n3,2,0,C\n", None),
        ("id,stars,reply_to_user,text\n1,,,A\n2,3,ana,B\n3,1,bo,C\n", None),
    ],
)
def test_the_warning_for_a_column_that_looks_like_a_link(tmp_path, caplog, content, advice):
    read(tmp_path, content)
    assert advice in caplog.text if advice else not caplog.text


def test_the_advice_of_the_warning_works(tmp_path):
    content = [FIRST, NESTED | {"reference": {"messageId": 1}}]
    assert rows(read(tmp_path, content, columns={"parent": "reference.messageId"})) == pair()


def test_posts_key_names_the_posts_or_the_replies(tmp_path):
    several = [{"kept": [FIRST, REPLY], "hidden": [{"id": 3, "text": "No"}], "count": 3}]
    assert rows(read(tmp_path, several, posts_key="kept")) == pair()
    path = saved(tmp_path, [FIRST | {"below": [NESTED]}])
    assert '"below", unless --posts-key names it 1' in str(read_path(path)[1])
    assert read_path(path, posts_key="below")[0] == pair()


def test_the_closing_line(tmp_path):
    table = "id,reply_to,user,body\n1,,a,A\n2,1,b,B\n2,1,b,B\n3,9,c,C\n4,,d,Too,many\n"
    assert str(read_path(saved(tmp_path, table), skip_bad=True)[1]) == (
        "Read 3 posts in 2 threads from CSV (text: body, id: id, parent: reply_to, author: user). "
        "Replies whose parent is absent: 1. Left out: 2 (faults 1, duplicates 1)."
    )


def test_an_empty_page_is_counted(tmp_path):
    found, tally = read_path(saved(tmp_path, [{"data": [FIRST, REPLY]}, {"data": [], "next": None}]))
    assert (found, +tally.left_out) == (pair(), {"empty pages": 1})


ARCHIVE = {f"data/{file.name}": file.read_text() for file in (SAMPLES / "twitter-archive" / "data").iterdir()}


@pytest.mark.parametrize(
    "flags", [{}, {"include": ["*.js"]}, {"format": "json", "columns": {"text": "full_text"}}]
)
def test_a_twitter_archive_gives_only_public_posts(packed, flags):
    texts = [post[3] for thread in read_path(packed(ARCHIVE), **flags)[0] for post in thread]
    assert "I like her shop" in texts
    assert not any(word in text for text in texts for word in ("private", "stranger", "RT @"))


def test_a_twitter_archive_gives_each_post_whole_and_once(packed):
    account = [{"account": {"username": "ana", "email": "ana@example.org"}}]
    more = {
        "data/account.js": f"window.YTD.account.part0 = {json.dumps(account)}",
        "data/manifest.js": 'window.__THAR_CONFIG = {"userInfo": {"userName": "ana"}}',
        "data/tweets_media/5-a.jpg": b"\xff\xd8\xff",
        "assets/js/main.js": "!function(){}",
        "Your archive.html": "<html></html>",
    }
    assert read_path(packed(ARCHIVE | more))[0] == [
        [("3", None, "ana", "Maria opened a shop"), ("4", "3", "ana", "I like her shop")],
        [("5", None, "ana", "A long post that is cut short in tweets.js, and whole here.")],
    ]


def test_the_side_files_of_pheme_are_not_posts(packed):
    def tweet(id, parent, name, text):
        return json.dumps(
            {"id_str": id, "in_reply_to_status_id_str": parent, "user": {"screen_name": name}, "text": text}
        )

    files = {
        "1/source-tweets/1.json": tweet("1", None, "a", SOLD),
        "1/reactions/2.json": tweet("2", "1", "b", LOVED),
        "1/reactions/._2.json": b"\0\5\x16\7",
        "1/structure.json": '{"1": {"2": []}}',
        "1/annotation.json": '{"is_rumour": "rumour", "category": "A sale", "links": [{"link": "x"}]}',
        "1/retweets.json": "",
        "1/urls.dat": "9f\thttp://t.example/x\thttp://example.org/page\n",
        "1/who-follows-whom.dat": "1\t2\n",
        "1/urls-content/9f": "<html>A saved page</html>",
    }
    found, tally = read_path(packed(files))
    assert (found, +tally.left_out) == (pair("a", "b"), {"side files": 5})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("users.csv", "id,name\n1,Ana\n"),
        ("actor.json", '{"id": "https://m.example/users/ana", "type": "Person"}'),
        ("ids.json", "[1, 2]"),
        ("labels.json", '# Replies\n{"tweetid": "1", "support": "yes"}\n{"tweetid": "2", "support": "no"}\n'),
    ],
)
def test_a_file_without_texts_is_named_and_left_out(packed, caplog, name, content):
    found, tally = read_path(packed({"posts.csv": TABLE, name: content}))
    assert (found, +tally.left_out) == (pair(), {"side files": 1})
    assert name in caplog.text


def test_a_side_file_is_named_beside_plain_text_too(packed, caplog):
    assert read_path(packed({"a.txt": SOLD, "users.csv": "id,name\n1,Ana\n"}))[0] == [
        [("1", None, None, SOLD)]
    ]
    assert "users.csv" in caplog.text


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "id,said\n1,A\n"},
        {"a.csv": TABLE, "b.csv": "id,parent,said\n3,1,A\n"},
        {"a.csv": TABLE, "b.jsonl": json_lines([{"id": 3, "said": "A"}, {"id": 4, "text": "B"}])},
    ],
    ids=["alone", "with parents", "before a post"],
)
def test_posts_under_an_unknown_name_are_no_side_file(packed, files):
    with pytest.raises(InputError, match="--text-column"):
        read_path(packed(files))


@pytest.mark.parametrize(
    ("flags", "texts"),
    [
        ({}, "AB"),
        ({"include": ["*.jsonl"]}, "B"),
        ({"include": ["old"]}, "A"),
        ({"include": ["*.txt", "*.csv"]}, "AC"),
        ({"exclude": ["old/*"]}, "B"),
        ({"include": ["*.csv", "*.jsonl"], "exclude": ["b.*"]}, "A"),
    ],
)
def test_include_and_exclude(packed, flags, texts):
    files = {"old/a.csv": "id,text\n1,A\n", "new/b.jsonl": '{"id": 2, "text": "B"}', "notes.txt": "C"}
    found, tally = read_path(packed(files), **flags)
    assert "".join(sorted(thread[0][3] for thread in found)) == texts
    assert tally.posts + tally.left_out.total() == len(files)


def test_a_workbook_with_numbers_dates_and_several_sheets(tmp_path):
    head = ["id", "parent", "date", "text"]
    book = workbook(
        notes=[["Collected in May"]],
        posts=[["Bikes"], [], head, [1, None, datetime(2024, 5, 1), SOLD]],
        replies=[head, [2, 1.0, datetime(2024, 5, 3), 2024], [3, 1, datetime(2024, 5, 2), "=) " + LOVED]],
    )
    found, tally = read_path(saved(tmp_path, book))
    assert found == [[("1", None, None, SOLD), ("3", "1", None, "=) " + LOVED), ("2", "1", None, "2024")]]
    assert +tally.left_out == {"sheets without a text column": 1}


def test_an_id_that_a_workbook_has_rounded_is_refused(tmp_path):
    with pytest.raises(InputError, match="lost digits"):
        read(tmp_path, workbook(posts=[["id", "text"], [1234567890123456789, SOLD]]))


def test_parquet_with_gaps_dates_and_nested_authors(tmp_path):
    records = [
        FIRST | {"parent": float("nan"), "author": {"username": "a"}, "date": datetime(2024, 5, 1)},
        REPLY | {"parent": 1.0, "author": {"username": "b"}, "date": None},
    ]
    assert rows(read(tmp_path, parquet(records))) == pair("a", "b")


def test_a_zip_of_other_containers(tmp_path):
    files = {
        "a.xlsx": workbook(posts=[["id", "text"], [1, SOLD]]),
        "b.jsonl.gz": gzip.compress(json_lines([REPLY]).encode()),
        "__MACOSX/._a.xlsx": b"\0\5",
    }
    assert rows(read(tmp_path, zipped(files))) == pair()


def test_a_reddit_dump_with_its_long_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    dump = packer.compress((SAMPLES / "reddit-quote.jsonl").read_bytes()) + packer.flush()
    assert rows(read(tmp_path, dump, "RC_2024-01.zst")) == RIGHT["reddit-quote.jsonl"]


@pytest.mark.parametrize("kind", ["gzip", "zst", "ZIP", "xlsx"])
def test_a_container_that_is_cut_anywhere_is_refused(tmp_path, kind):
    whole = {
        "gzip": gzip.compress(TABLE.encode()),
        "zst": zstd.compress(TABLE.encode()),
        "ZIP": zipped({"a.csv": TABLE}),
        "xlsx": workbook(posts=[["text"], [SOLD]]),
    }[kind]
    for end in {*range(2 if kind == "gzip" else 4, 14), len(whole) // 2, len(whole) - 1}:
        with pytest.raises(InputError, match="cut short"):
            read(tmp_path, whole[:end])


@pytest.mark.parametrize("name", ["praw.csv", "twarc.csv", "4cat-x.csv"])
@pytest.mark.parametrize("joint", [" ", "."])
def test_a_collector_s_table_with_its_header_retyped(tmp_path, name, joint):
    header, _, rest = (SAMPLES / name).read_text().partition("\n")
    (tmp_path / name).write_text(f"{header.replace('_', joint).replace('.', joint).title()}\n{rest}")
    assert read_path(tmp_path / name)[0] == read_path(SAMPLES / name)[0]
