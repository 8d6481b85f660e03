"""Random threads, written in each shape, come back whole or are refused, and every record is counted."""

import csv
import gzip
import html
import io
import json
import random
from collections import Counter
from typing import NamedTuple

import pytest
from export_samples import json_lines, saved
from formats.packed_exports import parquet, workbook, zipped, zstd

from evocoref.errors import InputError
from evocoref.formats import ReadOptions, read_documents

SEEDS = range(12)
# Words that a reader could take for a header, a gap, a delimiter or an escape.
WORDS = [
    "Marta",
    "llegó",
    "text",
    "message",
    "id",
    "OK",
    "null",
    "0",
    "1,5",
    "a;b",
    '26"',
    '"no',
    "it's",
    "R&D",
    "😀",
    "{x}",
    "a|b",
    "@ana",
]
TIME = "2024-01-01T10:00:00Z"


class Post(NamedTuple):
    id: str
    parent: str | None
    author: str
    text: str


def random_posts(chance):
    """Parents come before their replies. Ids are small, or too long for a float."""
    posts, start = [], chance.choice([1, 95, 1234567890123456789])
    for number in range(start, start + chance.randint(1, 12)):
        parent = chance.choice(posts).id if posts and chance.random() < 0.7 else None
        lines = [
            " ".join(chance.choices(WORDS, k=chance.randint(1, 5))) for _ in range(chance.choice([1, 1, 2]))
        ]
        posts.append(
            Post(str(number), parent, chance.choice(["ana", "bo", "user", "cy_2"]), "\n".join(lines))
        )
    return posts


def flat(posts):
    return [post._asdict() for post in posts]


def table(posts, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([Post._fields, *posts])
    return file.getvalue()


def unquoted(posts, delimiter):
    return "".join(delimiter.join(cell or "" for cell in row) + "\n" for row in [Post._fields, *posts])


def tree(posts, write, parent=None):
    return [write(post, tree(posts, write, post.id)) for post in posts if post.parent == parent]


def nested(posts):
    return tree(
        posts, lambda post, below: {"id": post.id, "author": post.author, "text": post.text, "replies": below}
    )


def escaped(text):
    return html.escape(text, quote=False)


def twitter_v1(post):
    user = {"screen_name": post.author}
    return {
        "id_str": post.id,
        "in_reply_to_status_id_str": post.parent,
        "user": user,
        "full_text": escaped(post.text),
    }


def twitter_v2(posts):
    data = [
        {"id": post.id, "text": escaped(post.text), "author_id": f"u{post.author}"}
        | ({"referenced_tweets": [{"type": "replied_to", "id": post.parent}]} if post.parent else {})
        for post in posts
    ]
    return [
        {
            "data": data,
            "includes": {"users": [{"id": f"u{post.author}", "username": post.author} for post in posts]},
        }
    ]


def zeeschuimer(post):
    user = {"user_results": {"result": {"core": {"screen_name": post.author}}}}
    return {
        "source_platform": "twitter.com",
        "data": {"core": user, "legacy": twitter_v1(post) | {"user": None}},
    }


def reddit(posts):
    names, roots = {}, {}
    for post in posts:
        names[post.id] = f"t1_{post.id}" if post.parent else f"t3_{post.id}"
        roots[post.id] = roots.get(post.parent, names[post.id])
        common = {"id": post.id, "author": post.author}
        if post.parent:
            yield common | {
                "parent_id": names[post.parent],
                "link_id": roots[post.id],
                "body": escaped(post.text),
            }
        else:
            yield common | {"title": escaped(post.text), "selftext": ""}


def mastodon(post):
    content = "<p>" + html.escape(post.text).replace("\n", "<br>") + "</p>"
    return {
        "id": post.id,
        "in_reply_to_id": post.parent,
        "account": {"acct": post.author},
        "content": content,
    }


def bluesky(post):
    address = "at://did:plc:x/app.bsky.feed.post/{}".format
    reply = {"reply": {"parent": {"uri": address(post.parent)}}} if post.parent else {}
    return {
        "uri": address(post.id),
        "author": {"handle": post.author},
        "record": {"text": post.text, **reply},
    }


def telegram(post):
    parts = [post.text[:2], {"type": "bold", "text": post.text[2:]}]
    return {
        "id": int(post.id),
        "type": "message",
        "from": post.author,
        "text": parts,
        "reply_to_message_id": post.parent,
    }


def discord(post):
    return {
        "id": post.id,
        "author": {"name": post.author},
        "content": post.text,
        "reference": {"messageId": post.parent},
    }


def youtube(post):
    snippet = {"authorDisplayName": f"@{post.author}", "textOriginal": post.text, "parentId": post.parent}
    return {"kind": "youtube#comment", "id": post.id, "snippet": snippet}


def facebook(post, below):
    fields = {"id": post.id, "from": {"name": post.author}, "message": post.text, "created_time": TIME}
    return fields | {"comments": {"data": below}}


# Each of these says all that a reader needs, so none may be refused.
PLAIN = {
    "CSV": table,
    "CSV with semicolons": lambda posts: table(posts, delimiter=";", quoting=csv.QUOTE_ALL),
    "TSV": lambda posts: table(posts, delimiter="\t"),
    "JSON array": lambda posts: json.dumps(flat(posts), indent=1),
    "JSON Lines": flat,
    "envelope": lambda posts: [{"status": 200, "message": "OK", "data": flat(posts)}],
    "pages": lambda posts: [
        {"result": {"items": flat(posts[at : at + 3])}} for at in range(0, len(posts), 3)
    ],
    "nested replies": nested,
    "nested replies in an envelope": lambda posts: [{"message": "OK", "results": nested(posts)}],
    "Twitter v1.1": lambda posts: map(twitter_v1, posts),
    "Twitter v2": twitter_v2,
    "Zeeschuimer": lambda posts: map(zeeschuimer, posts),
    "Reddit": reddit,
    "Mastodon": lambda posts: map(mastodon, posts),
    "Bluesky": lambda posts: [{"posts": list(map(bluesky, posts))}],
    "Telegram": lambda posts: [{"id": 5, "type": "private_group", "messages": list(map(telegram, posts))}],
    "Discord": lambda posts: [{"guild": {}, "messages": list(map(discord, posts))}],
    "YouTube": lambda posts: [{"kind": "youtube#commentListResponse", "items": list(map(youtube, posts))}],
    "Facebook": lambda posts: [{"data": tree(posts, facebook)}],
    "xlsx": lambda posts: workbook(posts=[Post._fields, *posts]),
    "Parquet": lambda posts: parquet(flat(posts)),
    "ZIP": lambda posts: zipped({"a.jsonl": json_lines(flat(posts[::2])), "b/c.csv": table(posts[1::2])}),
    "gz": lambda posts: gzip.compress(table(posts).encode()),
    "zst": lambda posts: zstd.compress(json_lines(flat(posts)).encode()),
}
DOUBTFUL = {
    "CSV without quotes": lambda posts: unquoted(posts, ","),
    "TSV without quotes": lambda posts: unquoted(posts, "\t"),
    "xlsx with ids as numbers": lambda posts: workbook(
        posts=[Post._fields, *([int(post.id), post.parent and int(post.parent), *post[2:]] for post in posts)]
    ),
    "two lists": lambda posts: [{"count": len(posts), "old": flat(posts[:3]), "new": flat(posts[3:])}],
}


def read_back(folder, content, **flags):
    options = ReadOptions(**flags)
    documents = list(read_documents([saved(folder, content)], options=options))
    return [
        [Post(*(getattr(post, name) for name in Post._fields)) for post in document.posts]
        for document in documents
    ], options.tally


def assert_whole(threads, posts):
    assert Counter(post for thread in threads for post in thread) == Counter(posts)
    for thread in threads:  # one root, and every other post after its parent
        assert thread[0].parent is None
        assert all(
            post.parent in [earlier.id for earlier in thread[:at]] for at, post in enumerate(thread) if at
        )


@pytest.mark.parametrize("shape", PLAIN)
def test_a_plain_shape_comes_back_whole(tmp_path, shape):
    for seed in SEEDS:
        posts = random_posts(random.Random(f"{shape} {seed}"))
        threads, tally = read_back(tmp_path, PLAIN[shape](posts))
        assert_whole(threads, posts)
        assert (tally.posts, tally.threads, tally.left_out.total()) == (len(posts), len(threads), 0)


@pytest.mark.parametrize("shape", DOUBTFUL)
def test_a_doubtful_shape_comes_back_whole_or_is_refused(tmp_path, shape):
    refused = []
    for seed in range(60):
        posts = random_posts(random.Random(f"{shape} {seed}"))
        # A cell that is wholly in quotation marks cannot be told from a quoted one.
        posts = [post._replace(text=post.text + "." * post.text.endswith('"')) for post in posts]
        try:
            assert_whole(read_back(tmp_path, DOUBTFUL[shape](posts))[0], posts)
        except InputError:
            refused.append(seed)
    assert 0 < len(refused) < 60


@pytest.mark.parametrize(
    "shape", ["CSV", "JSON Lines", "envelope", "Twitter v1.1", "Discord", "xlsx", "Parquet"]
)
def test_every_record_is_a_post_or_is_left_out(tmp_path, shape):
    for seed in SEEDS:
        posts = random_posts(chance := random.Random(f"{shape} {seed}"))
        cycle = [Post("501", "502", "ana", "Me"), Post("502", "501", "bo", "No, me")]
        records = [*posts, *chance.choices(posts, k=chance.randint(0, 3)), *cycle * chance.randint(0, 1)]
        chance.shuffle(records)
        threads, tally = read_back(tmp_path, PLAIN[shape](records), skip_bad=True)
        assert_whole(threads, posts)
        assert tally.posts + tally.left_out.total() == len(records)
