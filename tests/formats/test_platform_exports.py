"""Telegram, Discord, YouTube, Facebook and Zeeschuimer, in the shapes that their own tools write."""

import pytest
from export_samples import read, rows, saved

from evocoref.formats import ReadOptions, read_documents


def counted(folder, content):
    options = ReadOptions()
    return rows(read_documents([saved(folder, content)], options=options)), +options.tally.left_out


def telegram(id, author, text, **more):
    return {"id": id, "type": "message", "from": author, "text": text, "text_entities": [], **more}


def test_telegram_counts_notices_and_keeps_chats_apart(tmp_path):
    forum = [
        {"id": 1, "type": "unsupported"},
        {"id": 2, "type": "service", "actor": "Ana", "action": "topic_created", "text": ""},
        telegram(3, "Ana", ["I met ", {"type": "bold", "text": "Leo"}], reply_to_message_id=2),
    ]
    other = [
        telegram(3, "Bo", "Hello"),
        telegram(4, "Bo", "Him?", reply_to_message_id=3, reply_to_peer_id="chat7"),
    ]
    chats = [{"id": 7, "type": "private_group", "messages": forum}, {"id": 8, "messages": other}]
    found, left_out = counted(tmp_path, [{"about": "Your data", "chats": {"list": chats}}])
    assert sorted(found) == [
        [("3", None, "Ana", "I met Leo"), ("4", "3", "Bo", "Him?")],
        [("3", None, "Bo", "Hello")],
    ]
    assert left_out == {"service messages": 2}


def test_telegram_messages_taken_out_of_their_chats(tmp_path):
    saved(
        tmp_path, [telegram(1, "Ana", ["I ", "left"]), telegram(2, "Bo", "Why?", reply_to_message_id=1)], "a"
    )
    saved(tmp_path, [telegram(1, "Cy", "Another chat")], "b")
    assert rows(read_documents([tmp_path])) == [
        [("1", None, "Ana", "I left"), ("2", "1", "Bo", "Why?")],
        [("1", None, "Cy", "Another chat")],
    ]


def test_telegram_ids_that_went_through_pandas(tmp_path):
    messages = [telegram(1, "Ana", "I left"), telegram(2, "Bo", "Why?", reply_to_message_id=1.0)]
    assert rows(read(tmp_path, messages), "id parent") == [[("1", None), ("2", "1")]]


def test_a_list_of_messages_is_not_telegram_for_its_types_alone(tmp_path):
    messages = [
        {"id": 1, "type": "message", "text": "A"},
        {"id": 2, "type": "message", "text": "B", "parent": 1},
    ]
    assert rows(read(tmp_path, [{"type": "chat", "messages": messages}]), "parent") == [[(None,), ("1",)]]


def test_discord_s_api(tmp_path):
    ana, bo = {"id": "7", "username": "ana"}, {"id": "8", "username": "bo"}
    first = {"id": "1", "type": 0, "channel_id": "5", "author": ana, "content": "I left"}
    reply = first | {"id": "2", "type": 19, "author": bo, "content": "<@7> why?", "mentions": [ana]}
    reply |= {"message_reference": {"type": 0, "message_id": "1"}, "referenced_message": first}
    assert counted(tmp_path, [[reply, first | {"id": "3", "type": 7, "content": ""}]]) == (
        [[("1", None, "ana", "I left"), ("2", "1", "bo", "@ana why?")]],
        {"service messages": 1},
    )


def test_a_discord_forward_quotes_the_words_that_it_carries(tmp_path):
    forward = {"id": "2", "type": "Default", "author": {"id": "8", "name": "bo"}, "content": ""}
    forward |= {"reference": {"type": "Forward", "messageId": "1"}, "forwardedMessage": {"content": "I left"}}
    assert rows(read(tmp_path, [{"guild": {}, "messages": [forward]}]), "id quoted author text") == [
        [("1", None, None, "I left"), ("2", "1", "bo", "")]
    ]


def test_discord_s_table(tmp_path):
    table = "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    table += '"7","ana","2024-01-01T10:00:00.0000000+00:00","I left","",""\n'
    assert rows(read(tmp_path, table), "author text") == [[("ana", "I left")]]


def test_youtube_s_api_without_the_original_text(tmp_path):
    def comment(id, name, html):
        return {"id": id, "snippet": {"authorDisplayName": name, "textDisplay": html}}

    thread = {"snippet": {"topLevelComment": comment("U", "@ana", "It&#39;s mine<br>now")}}
    thread["replies"] = {"comments": [comment("U.1", "@bo", "<b>No</b>")]}
    assert rows(read(tmp_path, [{"kind": "youtube#commentThreadListResponse", "items": [thread]}])) == [
        [("U", None, "ana", "It's mine\nnow"), ("U.1", "U", "bo", "No")]
    ]


def test_the_comments_of_yt_dlp_answer_their_video(tmp_path):
    video = {
        "id": "v",
        "extractor": "youtube",
        "webpage_url": "x",
        "title": "Bikes",
        "description": "I sold one",
    }
    video |= {"uploader": "Ana's channel", "uploader_id": "@ana", "thumbnails": [{"id": "0", "url": "x"}]}
    video["comments"] = [
        {"id": "U", "parent": "root", "author": "@bo", "text": "Why?"},
        {"id": "U.1", "parent": "U", "author": "@ana", "text": "It broke"},
    ]
    assert rows(read(tmp_path, [video])) == [
        [("v", None, "ana", "Bikes\n\nI sold one"), ("U", "v", "bo", "Why?"), ("U.1", "U", "ana", "It broke")]
    ]


def test_facebook_s_comments_may_lack_ids_or_name_their_parent(tmp_path):
    comments = [
        {"id": "2", "message": "B"},
        {"id": "3", "message": "C", "parent": {"id": "2"}},
        {"message": "D"},
    ]
    (found,) = rows(
        read(tmp_path, [{"id": "1", "message": "A", "comments": {"data": comments}}]), "text parent"
    )
    assert dict(found) == {"A": None, "B": "1", "C": "2", "D": "1"}


def garbled(text):
    return text.encode().decode("latin-1")


@pytest.mark.parametrize("key", ["comments_v2", "group_comments_v2", "comments"])
@pytest.mark.parametrize("written", [garbled, str])
def test_the_comments_in_facebook_s_download(tmp_path, key, written):
    comment = {"timestamp": 9, "comment": written("Llegó 😀"), "author": written("José")}
    items = [
        {"timestamp": 9, "data": [{"comment": comment}], "title": "He commented on a post."},
        {"timestamp": 10, "attachments": [{"data": [{"media": {"uri": "a.png"}}]}], "title": "He replied."},
    ]
    assert counted(tmp_path, [{key: items}]) == (
        [[("9", None, "José", "Llegó 😀")]],
        {"posts that hold only a picture or a link": 1},
    )


def test_the_posts_and_chats_in_facebook_s_download(tmp_path):
    posts = [{"timestamp": 9, "data": [{"post": garbled("Llegó")}, {"update_timestamp": 9}], "title": "x"}]
    assert rows(read(tmp_path, [posts]), "text") == [[("Llegó",)]]
    messages = [
        {"sender_name": "Bo", "timestamp_ms": 2000, "content": garbled("¿Quién?")},
        {"sender_name": garbled("José"), "timestamp_ms": 1000, "content": garbled("Llegó")},
    ]
    chat = {"participants": [{"name": "Bo"}], "messages": messages, "thread_path": "inbox/bo"}
    assert rows(read(tmp_path, [chat]), "author text") == [[("José", "Llegó"), ("Bo", "¿Quién?")]]


def test_zeeschuimer_s_older_items_and_reposts(tmp_path):
    def tweet(id, name, text, **more):
        user = {"user_results": {"result": {"legacy": {"screen_name": name}}}}
        return {"rest_id": id, "core": user, "legacy": {"id_str": id, "full_text": text, **more}}

    repost = tweet(
        "2", "bo", "RT @ana: I…", retweeted_status_result={"result": {"tweet": tweet("1", "ana", "I left")}}
    )
    old = {"type": "adaptive", "user": {"screen_name": "cy"}}
    old["legacy"] = {"id_str": "3", "full_text": "Why?", "in_reply_to_status_id_str": "1"}
    assert counted(
        tmp_path, [{"source_platform": "twitter.com", "data": tweet} for tweet in (repost, old)]
    ) == (
        [[("1", None, "ana", "I left"), ("3", "1", "cy", "Why?")]],
        {"reposts": 1},
    )


def test_facebook_s_private_chats_are_read_only_when_asked_for(tmp_path):
    (folder := tmp_path / "messages" / "inbox" / "bo_123").mkdir(parents=True)
    messages = [{"sender_name": "Bo", "timestamp_ms": 2000, "content": "A secret"}]
    saved(folder, [{"participants": [], "messages": messages}], "message_1.json")
    options = ReadOptions()
    assert not list(read_documents([tmp_path], options=options))
    assert "private chats" in str(options.tally)
    asked = read_documents([tmp_path], options=ReadOptions(include=["messages"]))
    assert rows(asked, "text") == [[("A secret",)]]


def test_an_object_with_fields_that_facebook_lacks_keeps_them(tmp_path):
    posts = [{"id": n, "created_time": n, "message": "Hola", "thread_id": 7, "lang": "es"} for n in (1, 2)]
    [document] = read(tmp_path, posts)
    assert (len(document.posts), document.lang) == (2, "es")


def test_youtube_comment_downloader_names_a_parent_in_the_id(tmp_path):
    said = [("Ug1.a", "@bo", "Why?"), ("Ug1", "@ana", "I left")]
    lines = [{"cid": id, "author": by, "channel": by, "text": text, "votes": "0"} for id, by, text in said]
    assert rows(read(tmp_path, lines)) == [[("Ug1", None, "ana", "I left"), ("Ug1.a", "Ug1", "bo", "Why?")]]
