"""The front end's cost beside spaCy's own, and how time and memory grow with the input.

python experiments/benchmark_parsing.py overhead FILE... --lang es
python experiments/benchmark_parsing.py length FILE... --lang en
python experiments/benchmark_parsing.py memory --lang en
"""

import argparse
import random
import resource
import string
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.formats import read_documents
from evocoref.frontends import Parser, load_parser
from evocoref.frontends.vocabulary import load_pipeline


def seconds_to_parse(parser: Parser, threads: list[list[Post]]) -> float:
    documents = [Document("", posts) for posts in threads]
    start = time.process_time()
    parser.parse(documents)
    return time.process_time() - start


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def overhead(parser: Parser, threads: list[list[Post]]) -> None:
    """spaCy's time is taken inside the same parse, so that a busy machine slows both alike."""
    nlp, inside = load_pipeline(parser.parsing.spacy), 0.0
    pipe, make_doc = nlp.pipe, nlp.make_doc

    def timed(call: Any) -> Any:
        nonlocal inside
        start = time.process_time()
        result = call()
        inside += time.process_time() - start
        return result

    def timed_pipe(docs: Any, **options: Any) -> Iterator[Any]:
        return iter(timed(lambda: list(pipe(docs, **options))))

    words = sum(len(post.text.split()) for posts in threads for post in posts)
    with (
        patch.object(nlp, "pipe", timed_pipe),
        patch.object(nlp, "make_doc", lambda t: timed(lambda: make_doc(t))),
    ):
        # A small input is repeated, or one garbage collection would decide the figure.
        for name, repeats in [("first pass", 1), ("warm", max(30_000 // words, 1))]:
            inside = 0.0
            ours = seconds_to_parse(parser, threads * repeats) - inside
            print(f"{name}: {words * repeats} words, spaCy {inside:.2f} s, ours +{ours / inside:.1%}")


def length(parser: Parser, threads: list[list[Post]]) -> None:
    words = [word for posts in threads for post in posts for word in post.text.split()]
    for size in (10_000, 100_000):
        seconds = seconds_to_parse(parser, [[Post("1", " ".join(islice(cycle(words), size)))]])
        print(f"one post of {size} words: {seconds:.1f} s, peak {peak_megabytes()} MB")


def memory(parser: Parser) -> None:
    """The worst case for spaCy's vocabulary: every word is new."""
    generator = random.Random(0)
    for step in range(1, 201):
        words = ["".join(generator.choices(string.ascii_lowercase, k=8)) for _ in range(1000)]
        seconds_to_parse(parser, [[Post("1", " ".join(words[at : at + 20]))] for at in range(0, 1000, 20)])
        if step % 40 == 0:
            print(f"{step * 1000} different words: peak {peak_megabytes()} MB")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("measure", choices=["overhead", "length", "memory"])
    options.add_argument("files", type=Path, nargs="*")
    options.add_argument("--lang", required=True)
    arguments = options.parse_args()
    parsing = registry.language(arguments.lang).parsing
    if parsing is None:
        options.error(f"{arguments.lang} has no parser")
    parser = load_parser(parsing)
    seconds_to_parse(parser, [[Post("1", "#loadeverything first")]])
    if arguments.measure == "memory":
        memory(parser)
    else:
        threads = [document.posts for document in read_documents(arguments.files, gold=True)]
        {"overhead": overhead, "length": length}[arguments.measure](parser, threads)


if __name__ == "__main__":
    main()
