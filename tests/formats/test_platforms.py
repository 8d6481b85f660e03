import json

import pytest
from export_samples import CONVERSATION, EXPORTS, THREADS, read, rows

from evocoref.formats import read_documents


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_every_export_gives_the_same_thread(path, tmp_path):
    documents = read(tmp_path, path.read_bytes())
    assert rows(documents) == [CONVERSATION]
    assert (documents[0].id, documents[0].lang) == ("101", None if path.stem == "reddit" else "es")


def test_there_are_seven_exports():
    assert len(EXPORTS) == 7


def test_two_exports_of_one_platform_are_merged():
    paths = [THREADS / "twitter_v1.json", THREADS / "twitter_v2.jsonl"]
    assert rows(read_documents(paths)) == [CONVERSATION]


def tweet(id, text, **links):
    references = [{"type": kind, "id": target} for kind, target in links.items()]
    return {"id": id, "text": text, "author_id": "7", "referenced_tweets": references}


def test_v2_long_posts_quotes_and_reposts(tmp_path):
    long = tweet("1", "Short…") | {"note_tweet": {"text": "Short &amp; long"}}
    page = {
        "data": [tweet("3", "RT @ana: Short…", retweeted="1"), tweet("2", "Read it", quoted="1")],
        "includes": {"tweets": [long], "users": [{"id": "7", "username": "ana", "name": "Ana"}]},
    }
    empty, refused = {"meta": {"result_count": 0}}, {"errors": [{"title": "Not Found Error"}]}
    assert rows(read(tmp_path, [page, empty, refused]), "id quoted author author_name text") == [
        [("1", None, "ana", "Ana", "Short & long"), ("2", "1", "ana", "Ana", "Read it")]
    ]


def test_v2_with_post_in_place_of_tweet(tmp_path):
    reply = {"id": "2", "text": "It is", "referenced_posts": [{"type": "replied_to", "id": "1"}]}
    repost = {"id": "3", "text": "RT @a: A…", "referenced_posts": [{"type": "reposted", "id": "1"}]}
    first = {"id": "1", "text": "A…", "note_post": {"text": "A law"}, "edit_history_post_ids": ["1"]}
    page = {"data": [reply, repost], "includes": {"posts": [first]}}
    assert rows(read(tmp_path, [page]), "id parent text") == [[("1", None, "A law"), ("2", "1", "It is")]]


def test_flattened_tweets_bring_the_tweets_that_they_answer(tmp_path):
    flat = tweet("2", "Yes", replied_to="1") | {"author": {"username": "beto"}}
    flat["referenced_tweets"][0] |= {"text": "Is it?", "author": {"username": "ana"}}
    assert rows(read(tmp_path, [flat])) == [[("1", None, "ana", "Is it?"), ("2", "1", "beto", "Yes")]]


def test_reposts_of_an_absent_tweet_stand_in_for_it_once(tmp_path):
    reposts = [tweet(id, "RT @ana: A law", retweeted="1") for id in "23"]
    assert rows(read(tmp_path, reposts)) == [[("1", None, "ana", "A law")]]


@pytest.mark.parametrize("step", [1, -1])
def test_an_edited_tweet_keeps_its_last_text_and_all_its_replies(tmp_path, step):
    versions = [tweet(id, f"Draft {id}") | {"edit_history_tweet_ids": ["1", "3", "5"]} for id in "135"]
    replies = [tweet("2", "Early", replied_to="1"), tweet("4", "Quote", quoted="3")]
    assert rows(read(tmp_path, (versions + replies)[::step]), "id parent quoted text") == [
        [("5", None, None, "Draft 5"), ("2", "5", None, "Early"), ("4", None, "5", "Quote")]
    ]


def test_v1_stream(tmp_path):
    def status(id, text, **more):
        return {"id": float(id), "id_str": id, "text": text, "user": {"screen_name": "ana"}, **more}

    first = status("1785000000000000101", "Cut…", extended_tweet={"full_text": "Cut no more"})
    stream = [
        status("1785000000000000103", "RT @ana: Cut…", retweeted_status=first),
        {"delete": {"status": {"id_str": "9"}}},
        status("1785000000000000102", "See", quoted_status=first),
    ]
    assert rows(read(tmp_path, stream), "id quoted text") == [
        [("1785000000000000101", None, "Cut no more"), ("1785000000000000102", first["id_str"], "See")]
    ]


def test_twitter_archive(tmp_path):
    tweets = [{"tweet": tweet} for tweet in json.loads((THREADS / "twitter_v1.json").read_bytes())]
    assert rows(read(tmp_path, f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=1)}")) == [CONVERSATION]


def toot(id, content, **more):
    return {"id": id, "content": content, "account": {"username": "ana", "acct": "ana@a.example"}, **more}


def test_mastodon_html_warnings_boosts_and_quotes(tmp_path):
    first = toot("1", "<p>One<br>&lt;two&gt;</p><p>three</p>", spoiler_text="Politics")
    inline = '<p class="quote-inline">RE: <a href="https://a.example/1">https://a.example/1</a></p>'
    statuses = [
        toot("2", "", reblog=first),
        toot("3", f"{inline}<p>See</p>", quote={"state": "accepted", "quoted_status": first}),
        toot("4", "<p>And</p>", quote={"state": "accepted", "quoted_status_id": "3"}),
    ]
    assert rows(read(tmp_path, [statuses]), "id quoted text") == [
        [("1", None, "Politics\n\nOne\n<two>\n\nthree"), ("3", "1", "See"), ("4", "3", "And")]
    ]


def test_mastodon_deleted_statuses_and_javascript_names(tmp_path):
    deleted = {"id": "1", "text": "a <b", "visibility": "public", "account": {"username": "ana"}}
    assert rows(read(tmp_path, [deleted, toot("2", "<p>c</p>", inReplyToId="1")])) == [
        [("1", None, "ana", "a <b"), ("2", "1", "ana", "c")]
    ]


def test_mastodon_archive(tmp_path):
    ana = "https://a.example/users/ana"

    def create(id, parent, html):
        note = {"id": f"{ana}/{id}", "type": "Note", "inReplyTo": parent, "attributedTo": ana}
        return {
            "type": "Create",
            "actor": ana,
            "object": note | {"content": html, "contentMap": {"es": html}},
        }

    boost = {"id": f"{ana}/3", "type": "Announce", "actor": ana, "object": "https://b.example/9"}
    items = [create(1, None, "<p>Uno &amp; dos</p>"), boost, create(2, f"{ana}/1", "<p>Tres</p>")]
    assert rows(
        read(tmp_path, [{"id": "outbox.json", "orderedItems": items}]), "parent author lang text"
    ) == [[(None, "ana", "es", "Uno & dos"), (f"{ana}/1", "ana", "es", "Tres")]]


def skeet(account, key, text, **more):
    record = {"$type": "app.bsky.feed.post", "text": text, **more}
    uri = f"at://did:plc:{account}/app.bsky.feed.post/{key}"
    return {"uri": uri, "author": {"handle": f"{account}.bsky.social"}, "record": record}


@pytest.mark.parametrize("with_media", [False, True])
def test_bluesky_feeds_bring_quoted_posts(tmp_path, with_media):
    def embed(record):
        return {"record": {"record": record}, "media": {}} if with_media else {"record": record}

    first = skeet("ana", "a", "A law")
    view = {"uri": first["uri"], "author": first["author"], "value": first["record"]}
    quote = skeet("bo", "b", "Read it", embed=embed({"uri": first["uri"]})) | {"embed": embed(view)}
    feed = {"feed": [{"post": quote}, {"post": quote, "reason": {"by": {"handle": "cy"}}}], "cursor": "x"}
    assert rows(read(tmp_path, [feed]), "id quoted author text") == [
        [("a", None, "ana.bsky.social", "A law"), ("b", "a", "bo.bsky.social", "Read it")]
    ]


def test_bluesky_parents_blocked_posts_and_keys_that_two_accounts_share(tmp_path):
    first = skeet("ana", "a", None)
    link = {"uri": first["uri"]}
    blocked = {"$type": "app.bsky.feed.defs#blockedPost", "uri": "at://x/app.bsky.feed.post/z"}
    reply = skeet("bo", "a", "Yes", reply={"root": link, "parent": link})
    thread = {"thread": {"post": reply, "parent": {"post": first}, "replies": [blocked]}}
    assert rows(read(tmp_path, [thread]), "id parent text") == [
        [(first["uri"], None, ""), (reply["uri"], first["uri"], "Yes")]
    ]


def test_bluesky_jetstream(tmp_path):
    def event(collection, record):
        commit = {"operation": "create", "collection": collection, "rkey": "a", "record": record}
        return {"did": "did:plc:ana", "time_us": 1, "kind": "commit", "commit": commit}

    events = [event("app.bsky.feed.like", {"subject": {}}), event("app.bsky.feed.post", {"text": "Hi"})]
    assert rows(read(tmp_path, events)) == [[("a", None, "did:plc:ana", "Hi")]]


def test_reddit_dumps_in_two_files(tmp_path):
    def comment(id, parent, author, body):
        return {"id": id, "parent_id": parent, "link_id": "t3_a", "author": author, "body": body}

    read(tmp_path, [{"id": "a", "author": "ana", "title": "Law", "selftext": "Read it"}], "submissions")
    comments = [comment("10", "t3_a", "bo", "&gt; Late"), comment("z", "t3_a", "[deleted]", "[removed]")]
    read(tmp_path, [*comments, comment("11", "t1_z", "cy", "Why?")], "comments")
    assert rows(read_documents([tmp_path])) == [
        [
            ("a", None, "ana", "Law\n\nRead it"),
            ("z", "a", None, ""),
            ("11", "z", "cy", "Why?"),
            ("10", "a", "bo", "> Late"),
        ]
    ]


def test_a_reddit_comment_may_have_its_submission_s_number(tmp_path):
    things = [
        {"kind": "t3", "data": {"id": "a", "title": "Law"}},
        {"kind": "t1", "data": {"id": "a", "parent_id": "t3_a", "link_id": "t3_a", "body": "No"}},
    ]
    assert rows(read(tmp_path, [{"json": {"errors": [], "data": {"things": things}}}]), "id parent") == [
        [("t3_a", None), ("t1_a", "t3_a")]
    ]
