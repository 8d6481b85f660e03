import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
POSTS = [
    {"id": "1", "author": "kim", "text": "The new phone is here.", "lang": "en"},
    {"id": "2", "parent": "1", "author": "raj", "text": "It is heavy.", "lang": "en"},
    {"id": "3", "author": "lee", "text": "My laptop died. It was old.", "lang": "en"},
    {"id": "4", "author": "uwe", "text": "Mein #NewPhone ist da", "lang": "de"},
    {"id": "5", "author": "uwe", "text": "Guten Tag", "lang": "de"},
]
EXPORT = "".join(json.dumps(post) + "\n" for post in POSTS)


def run(*arguments, stdin=EXPORT):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


def search(*arguments, **options):
    return run("-m", "evocoref", "search", "--model", "plain", *arguments, **options)


def test_posts_are_found_by_name_and_through_chains():
    done = search("new phone", "-", "--to", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(row["id"], row["match"]) for row in rows] == [("1", "name"), ("2", "chain"), ("4", "hashtag")]
    assert rows[1]["resolved"] == "The new phone is heavy."
    assert "Found 3 posts, 1 of them only through a chain" in done.stderr
    assert "1 in de" in done.stderr  # the other German thread never reached the resolver


@pytest.mark.parametrize("to", ["csv", "html"])
def test_threads_without_the_querys_words_are_found_by_its_other_names(cli, to):
    texts = ["Laura is running again.", "Peter lost.", "Laura Benson won. I like Laura.", "I met Benson."]
    posts = [{"id": number, "text": text} for number, text in enumerate(texts)]
    posts.append({"id": 9, "parent": 0, "text": "Good news."})
    Path("posts.json").write_text(json.dumps(posts))
    done = cli("search", "Laura Benson", "posts.json", "--model", "en", "--replies", "--to", to)
    assert "Found 4 posts, 0 of them only through a chain, 2 by another name, 1 as replies" in done.err
    assert done.out.count("Peter") == 0 and "running again" in done.out


def test_hits_before_a_fault_are_kept(tmp_path):
    done = search("tag", "--to", "json", "-o", tmp_path / "hits.jsonl", stdin=EXPORT + '{"id": "6", "te')
    assert done.returncode == 2 and "line 6" in done.stderr
    assert json.loads((tmp_path / "hits.jsonl").read_text())["id"] == "5"


@pytest.mark.parametrize(
    ("arguments", "message"), [(["?"], "holds no word"), (["phone", "--to", "yaml"], "text, json or csv")]
)
def test_bad_usage_exits_2(arguments, message):
    done = search(*arguments)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr
