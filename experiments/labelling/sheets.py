"""Write sheets to label: python -m labelling.sheets en|es FOLDER, from experiments/."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conversations import labels_of, whole_source

from evocoref.document import Document
from evocoref.formats import read_documents
from evocoref.training.corpus import parse_gold
from labelling.questions import Place, english_places, spanish_places

QUESTIONS = {
    "en": {
        "en_reddit_college": 6000,
        "en_reddit_gender": 4000,
        "en_reddit_mtcsd": 4500,
        "en_reddit_toxichat": 3800,
        "en_github": 3800,
        "en_wikitalk": 3000,
        "en_support": 1100,
        "en_reddit_music": 1200,
    },
    "es": {
        "es_decide": 14000,
        "es_youtube_chile": 12000,
        "es_multipico": 9000,
        "es_youtube_games": 4000,
        "es_newscom": 4000,
    },
}
EXCERPT_WORDS = 650
LONGEST_POST = 300  # words
SHEET_CHARACTERS = 75_000

Excerpt = dict[str, Any]


def excerpts_of(source: str, thread: Document, places: list[list[Place]]) -> Iterator[Excerpt]:
    """Cut a thread into excerpts. Each has all the posts above its posts, and asks about a post once."""
    numbers = {post.id: number for number, post in enumerate(thread.posts)}
    words = [len(post.text.split()) for post in thread.posts]
    paths: list[list[int]] = []
    for number, post in enumerate(thread.posts):
        paths.append([*(paths[numbers[post.parent]] if post.parent in numbers else []), number])
    shown: set[int] = set()
    asked: set[int] = set()
    for path in sorted(paths):
        too_long = max(words[n] for n in path) > LONGEST_POST or sum(words[n] for n in path) > EXCERPT_WORDS
        if too_long or not places[path[-1]]:
            continue
        if sum(words[n] for n in shown.union(path)) > EXCERPT_WORDS:
            yield _excerpt(source, thread, {n: [] if n in asked else places[n] for n in sorted(shown)})
            asked |= shown
            shown = set()
        shown.update(path)
    if shown:
        yield _excerpt(source, thread, {n: [] if n in asked else places[n] for n in sorted(shown)})


def _excerpt(source: str, thread: Document, places: dict[int, list[Place]]) -> Excerpt:
    posts = [
        {"id": post.id, "parent": post.parent, "author": post.author, "text": post.text, "places": asked}
        for post, asked in ((thread.posts[number], asked) for number, asked in places.items())
    ]
    return {"source": source, "thread": thread.id, "posts": posts}


def sample(source: str, lang: str, questions: int) -> Iterator[Excerpt]:
    """Excerpts with about so many questions: one from each thread, then a second from each, and so on.

    Posts that have labels already are not asked about.
    """
    asked = {post for referent in labels_of(source) for post, _, _ in referent.anaphors}
    threads = list(read_documents([whole_source(source)]))
    for thread in threads:
        thread.lang = lang
    if lang == "es":
        parse_gold(threads, entities=True)
    find = spanish_places if lang == "es" else english_places
    generator = random.Random(source)
    ranked = []
    for thread in threads:
        places = [
            [] if post.id in asked else found for post, found in zip(thread.posts, find(thread), strict=True)
        ]
        excerpts = list(excerpts_of(source, thread, places))
        generator.shuffle(excerpts)
        ranked += [(turn + generator.random(), excerpt) for turn, excerpt in enumerate(excerpts)]
    for _, excerpt in sorted(ranked, key=lambda pair: pair[0]):
        if questions <= 0:
            return
        questions -= sum(len(post["places"]) for post in excerpt["posts"])
        yield excerpt


def shown_text(excerpt: Excerpt) -> str:
    """The posts of an excerpt, with a number in braces at each question."""
    numbers = {post["id"]: number for number, post in enumerate(excerpt["posts"], 1)}
    lines, asked = [], 0
    for post in excerpt["posts"]:
        pieces, done = [], 0
        for _, end in post["places"]:
            asked += 1
            pieces += [post["text"][done:end], f"{{{asked}}}"]
            done = end
        text = " ¶ ".join(filter(str.strip, "".join([*pieces, post["text"][done:]]).splitlines()))
        answers = f" ↳{numbers[post['parent']]}" if post["parent"] in numbers else ""
        author = f" {post['author']}:" if post["author"] else ""
        lines.append(f"[{numbers[post['id']]}{answers}]{author} {text}")
    return "\n".join(lines)


def write_sheets(lang: str, folder: Path) -> None:
    """Write each sheet as text for the labeller, and as JSON for the reader of its answers."""
    excerpts = [
        excerpt for source, count in QUESTIONS[lang].items() for excerpt in sample(source, lang, count)
    ]
    random.Random(lang).shuffle(excerpts)  # so that any number of sheets is spread over the sources
    sheets: list[list[Excerpt]] = []
    room = 0
    for excerpt in excerpts:
        if room <= 0:
            sheets.append([])
            room = SHEET_CHARACTERS
        sheets[-1].append(excerpt)
        room -= len(shown_text(excerpt))
    folder.mkdir(parents=True)
    for number, sheet in enumerate(sheets, 1):
        text = "\n".join(f"# {place}\n{shown_text(excerpt)}" for place, excerpt in enumerate(sheet, 1))
        (folder / f"{lang}{number:02}.txt").write_text(text + "\n", encoding="utf-8")
        (folder / f"{lang}{number:02}.json").write_text(json.dumps(sheet), encoding="utf-8")
    questions = sum(len(post["places"]) for excerpt in excerpts for post in excerpt["posts"])
    print(f"{len(sheets)} sheets with {questions:,} questions")


if __name__ == "__main__":
    write_sheets(sys.argv[1], Path(sys.argv[2]))
