"""How long the pages take in Chromium, against the start of a one-line `resolve` in the same run.

python experiments/benchmark_pages.py [--posts 100000]

The exports are copies of the real tweets. `review` first resolves its export, which takes some minutes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle, islice
from pathlib import Path

from conversations import posts
from playwright.sync_api import Page, sync_playwright
from real_corpora import print_table

import evocoref

EVOCOREF = [sys.executable, "-m", "evocoref"]
PLAIN_ON_ONE_CORE = ["--model", "en", "--jobs", "1"]
PAGE_POSTS = 5000


def write_export(path: Path, count: int) -> Path:
    real = [post for document in evocoref.read_documents([posts("en_posts")]) for post in document.posts]
    with path.open("w", encoding="utf-8") as file:
        for number, post in enumerate(islice(cycle(real), count)):
            copy = number // len(real)
            ids = {"id": f"{copy}-{post.id}", "parent": post.parent and f"{copy}-{post.parent}"}
            file.write(json.dumps(ids | {"author": post.author, "text": post.text, "lang": "en"}) + "\n")
    return path


def seconds(*steps: Callable[[], object]) -> float:
    began = time.monotonic()
    for step in steps:
        step()
    return time.monotonic() - began


@contextmanager
def reviewing(export: Path) -> Iterator[str]:
    command = [*EVOCOREF, "review", export.name, *PLAIN_ON_ONE_CORE]
    with subprocess.Popen(command, cwd=export.parent, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline() if process.stdout else ""
        finally:
            process.terminate()


def timings(page: Page, folder: Path, count: int) -> Iterator[tuple[str, float]]:
    def until(selector: str) -> Callable[[], object]:
        return lambda: page.wait_for_function("selector => document.querySelector(selector)", arg=selector)

    def replaced(selector: str, action: Callable[[], object]) -> float:
        page.evaluate("selector => document.querySelector(selector).dataset.old = ''", selector)
        return seconds(action, until(f"{selector}:not([data-old])"))

    def browsing(name: str) -> Iterator[tuple[str, float]]:
        yield f"{name}: a search", replaced("#threads article", lambda: page.fill("#words", "soldier"))
        yield (
            f"{name}: an entity",
            replaced("#threads article", page.locator("#entities li button").first.click),
        )

    one_line = [*EVOCOREF, "resolve", *PLAIN_ON_ONE_CORE, "--text", "Hello"]
    yield "A one-line `resolve`", seconds(lambda: subprocess.run(one_line, capture_output=True, check=True))
    small, html = write_export(folder / "small.jsonl", PAGE_POSTS), folder / "page.html"
    subprocess.run([*EVOCOREF, "resolve", small, *PLAIN_ON_ONE_CORE, "--to", "html", "-o", html], check=True)
    name = f"The offline page of {PAGE_POSTS:,} posts"
    yield (
        f"{name}, {html.stat().st_size / 1e6:.0f} MB",
        seconds(lambda: page.goto(html.as_uri()), until(".post")),
    )
    yield from browsing("The offline page")

    export, began = write_export(folder / "export.jsonl", count), time.monotonic()
    with reviewing(export) as url:
        page.goto(url)
        until("#progress:not([hidden])")()
        yield f"`review` of {count:,} posts, the first time: its progress", time.monotonic() - began
        until(".post")()
        yield "Its first posts", time.monotonic() - began
        page.wait_for_function("progress.hidden", polling=1000)
        page.evaluate(_UNTIL_GROUPED)
        yield "All its posts", time.monotonic() - began
    began = time.monotonic()
    with reviewing(export) as url:
        page.goto(url)
        until(".post")()
        yield "`review` again, from the command to its posts", time.monotonic() - began
        until("#entities li")()
        yield from browsing("`review`")
        page.click('#tabs [value="queue"]')
        until(".asked")()
        answers = [replaced("#context article", lambda: page.keyboard.press("Enter")) for _ in range(30)]
        yield "`review`: the slowest of 30 answers, to the next question", max(answers)


_UNTIL_GROUPED = """async () => {
    const headers = { "X-Token": new URLSearchParams(location.search).get("token") };
    while (!(await (await fetch("/api/status", { headers })).json()).grouped) {
        await new Promise((go) => setTimeout(go, 500));
    }
}"""


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--posts", type=int, default=100_000)
    count = arguments.parse_args().posts
    os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(bypass_csp=True)
        page.set_default_timeout(0)
        found = timings(page, Path(folder), count)
        name, base = next(found)
        rows = (
            [action, f"{taken:.2f}", f"{taken / base:.2f}"] for action, taken in chain([(name, base)], found)
        )
        print_table(["Step", "Seconds", "Ratio"], rows)


if __name__ == "__main__":
    main()
