"""The cost of `resolve`: beside spaCy's parse, as the input grows, and with a hybrid model.

python experiments/benchmark_resolve.py parse|start|growth|hybrid|large|thread|export|workers [--lang en]

Times are CPU seconds, and each ratio comes from one run.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path

# NumPy reads this as it loads, and its idle threads would count as CPU seconds.
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from conversations import THREADS, posts
from real_corpora import NAMES, print_table, split

import evocoref
from evocoref import Document, Post, registry
from evocoref.formats.writers.results import write_results
from evocoref.frontends.vocabulary import load_pipeline, model_folder
from evocoref.training.datasets.bundled import bundled_threads
from evocoref_neural.naming.design import shipped_design

ROUNDS = 7
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; "  # spaCy imports it wherever it is installed


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def resolving(model: str, documents: list[Document]) -> Callable[[], None]:
    resolver = evocoref.load(model)
    return lambda: write_results(resolver.pipe(documents), "json", io.StringIO())


def parsing_alone(lang: str, documents: list[Document]) -> Callable[[], object]:
    parsing = registry.language(lang).parsing
    assert parsing
    texts = [post.text for document in documents for post in document.posts]
    return lambda: list(load_pipeline(parsing.spacy).pipe(texts))


def dev_texts(lang: str) -> list[str]:
    return [
        "\n".join(p.text for p in document.posts)
        for document in evocoref.read_documents([split(lang, "dev")])
    ]


def threads(lang: str) -> list[Document]:
    return list(evocoref.read_documents(bundled_threads(lang), gold=True))


def as_documents(texts: list[str]) -> list[Document]:
    return [Document(str(number), [Post("1", text)]) for number, text in enumerate(texts)]


def parse(lang: str) -> Iterator[list[str]]:
    yield ["Raw text", "spaCy alone", "`resolve --to json`", "Ratio"]
    for name, documents in (
        (f"{NAMES[lang]} dev", as_documents(dev_texts(lang)[::2])),
        ("Threads", threads(lang)),
    ):
        pair = parsing_alone(lang, documents), resolving(lang, documents)
        theirs, ours = np.array([list(map(seconds, pair)) for _ in range(ROUNDS)]).T
        yield [name, *(f"{np.median(figures):.2f}" for figures in (theirs, ours, ours / theirs))]


def growth(lang: str) -> Iterator[list[str]]:
    yield ["Input", "Size", "Ten times", "Ratio"]
    words = " ".join(dev_texts(lang)).split(" ")
    texts = [post.text for document in threads(lang) for post in document.posts]

    def one_thread(count: int, parent: Callable[[int], int]) -> list[Document]:
        numbered = enumerate(islice(cycle(texts), count))
        return [
            Document(
                "1", [Post(str(n), text, str(parent(n)) if n else None, f"u{n % 50}") for n, text in numbered]
            )
        ]

    inputs: dict[str, Callable[[int], list[Document]]] = {
        "100 threads": lambda times: list(islice(cycle(threads(lang)[:100]), 100 * times)),
        "A text of 10,000 words": lambda times: as_documents(
            [" ".join(islice(cycle(words), 10_000 * times))]
        ),
        "A wide thread of 500 posts": lambda times: one_thread(500 * times, lambda n: 0),
        "A deep thread of 500 posts": lambda times: one_thread(500 * times, lambda n: n - 1),
    }
    resolving(lang, threads(lang))()
    for name, make in inputs.items():
        # The small input is timed on both sides of the large one, since a machine's speed drifts.
        timed = [seconds(resolving(lang, make(times))) for times in (1, 1, 1, 10, 1, 1, 1)]
        large = timed.pop(3)
        small = sum(timed) / len(timed)
        yield [name, f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}"]


def python_cost(script: str, *arguments: object) -> tuple[float, int]:
    """The CPU seconds and peak megabytes of a script, on one core and as in the base install."""
    command = [sys.executable, "-c", WITHOUT_TORCH + script, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def command_cost(*arguments: object) -> tuple[float, int]:
    return python_cost("from evocoref.cli import main; main()", *arguments, "--jobs", 1)


def start(lang: str) -> Iterator[list[str]]:
    yield ["One line", "Loading spaCy's model and calling it", "`resolve`", "Ratio"]
    parsing, line = registry.language(lang).parsing, threads(lang)[0].posts[0].text
    assert parsing
    bare = "import spacy; spacy.load(sys.argv[1])(sys.argv[2])", model_folder(parsing.spacy), line
    rounds = [
        (python_cost(*bare)[0], command_cost("resolve", "--model", lang, "--text", line)[0])
        for _ in range(ROUNDS)
    ]
    theirs, ours = np.array(rounds).T
    yield [f"`{lang}`", *(f"{np.median(figures):.2f}" for figures in (theirs, ours, ours / theirs))]


def bare_encoder() -> Callable[[list[Document]], None]:
    """roberta-base in float32, reading each thread once as one text, in windows of 256 without overlap."""
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    design = shipped_design("en", large=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(design.encoder, revision=design.revision)
    model = transformers.AutoModel.from_pretrained(design.encoder, revision=design.revision).float().eval()

    @torch.inference_mode()
    def read(documents: list[Document]) -> None:
        for document in documents:
            ids = tokenizer(" ".join(post.text for post in document.posts), verbose=False).input_ids
            for window in torch.tensor([ids]).split(256, 1):
                model(window)

    return read


def hybrid(lang: str) -> Iterator[list[str]]:
    yield ["Model", "Start-up seconds", "Peak MB", "Words a second", "Times a bare roberta-base"]
    documents = list(evocoref.read_documents([posts(THREADS[lang][0])]))[:: 5 if lang == "en" else 15]
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "posts.jsonl")).open("w") as file:
        file.writelines(json.dumps(asdict(post)) + "\n" for document in documents for post in document.posts)
        file.flush()
        # The commands run first, as a child's peak is never below its parent's size.
        costs = {
            model: (
                command_cost("resolve", "--model", model, "--text", "Ana y su casa, and her house")[0],
                command_cost("resolve", "--model", model, path)[1],
            )
            for model in (lang, f"{lang}-rules", f"{lang}-hybrid")
        }
    # The systems take turns on parts of the text, since a machine's speed drifts.
    resolvers, bare = [evocoref.load(model) for model in costs], bare_encoder()

    def timed(part: list[Document]) -> list[float]:
        ours = [
            seconds(partial(write_results, resolver.pipe(part), "json", io.StringIO()))
            for resolver in resolvers
        ]
        return [*ours, seconds(partial(bare, part))]

    timed(documents[:3])  # loads the models
    totals = np.sum([timed(documents[3 + first :: 4]) for first in range(4)], axis=0)
    words = sum(len(post.text.split()) for document in documents[3:] for post in document.posts)
    for (model, (idle, peak)), busy in zip(costs.items(), totals, strict=False):
        yield [f"`{model}`", f"{idle:.0f}", f"{peak:,}", f"{words / busy:,.0f}", f"{totals[-1] / busy:.1f}"]


def large(lang: str) -> Iterator[list[str]]:
    """The large model beside the hybrid, on one core, less the time that each takes to start."""
    yield ["Model", "Start-up seconds", "Peak MB", "Words a second", "Times the hybrid's time"]
    documents = list(evocoref.read_documents([posts(THREADS[lang][0])]))[:: 20 if lang == "en" else 40]
    words = sum(len(post.text.split()) for document in documents for post in document.posts)
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps(asdict(post)) + "\n" for document in documents for post in document.posts)
        (path := Path(folder, "posts.jsonl")).write_text("".join(lines))
        hybrid_seconds = 0.0
        for model in (f"{lang}-hybrid", f"{lang}-large"):
            idle = command_cost("resolve", "--model", model, "--text", "Ana y su casa, and her house")[0]
            total, peak = command_cost("resolve", "--model", model, "--jobs", 1, path)
            busy = total - idle
            hybrid_seconds = hybrid_seconds or busy
            yield [
                f"`{model}`",
                f"{idle:.0f}",
                f"{peak:,}",
                f"{words / busy:,.0f}",
                f"{busy / hybrid_seconds:.1f}",
            ]


def thread(lang: str) -> Iterator[list[str]]:
    """The default model's peak memory on one thread of real posts, each of which answers the first."""
    yield ["Posts in one thread", "Peak MB"]
    texts = [
        post.text
        for document in evocoref.read_documents([posts(THREADS[lang][0])])
        for post in document.posts
    ]
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, 3000):
            records = ({"id": n + 1, "parent": 1 if n else None, "text": texts[n]} for n in range(count))
            (path := Path(folder, "thread.jsonl")).write_text("\n".join(map(json.dumps, records)))
            yield [f"{count:,}", f"{command_cost('resolve', path, '--lang', lang, '--jobs', 1)[1]:,}"]


def export(lang: str) -> Iterator[list[str]]:
    yield ["Command", "Posts", "Seconds", "Peak MB"]
    written = [(document.id, post) for document in threads(lang) for post in document.posts]
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            with (path := Path(folder, "export.jsonl")).open("w") as file:
                for number, (_, post) in enumerate(islice(cycle(written), count)):
                    copy = number // len(written)
                    ids = {"id": f"{copy}-{post.id}", "parent": post.parent and f"{copy}-{post.parent}"}
                    file.write(json.dumps({**ids, "author": post.author, "text": post.text}) + "\n")
            for command in (["resolve"], ["search", "bridge" if lang == "en" else "puente"]):
                busy, peak = command_cost(*command, path, "--model", lang, "--to", "json")
                yield [f"`{' '.join(command)}`", f"{count:,}", f"{busy:.0f}", f"{peak:,}"]


def workers(lang: str) -> Iterator[list[str]]:
    """The default model with two workers, on about 300 real posts. The workers' time is included."""
    yield ["Command with `--jobs 2`", "CPU seconds", "Ratio to `resolve`"]
    # A pronoun is in nearly every thread and heads a mention, so no thread is skipped and links are followed.
    query, posts_written = "it" if lang == "en" else "lo", 0
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "posts.jsonl")).open("w") as file:
            for document in evocoref.read_documents([posts(THREADS[lang][0])]):
                file.writelines(json.dumps(asdict(post)) + "\n" for post in document.posts)
                if (posts_written := posts_written + len(document.posts)) >= 300:
                    break
        # Small batches, so that both workers get some of so short an input.
        script = "from evocoref.resolving import batches; batches.BATCH_CHARACTERS = 10_000; "
        script += "from evocoref.cli import main; main()"
        flags = path, "--lang", lang, "--to", "json", "--jobs", 2
        costs = {
            command[0]: python_cost(script, *command, *flags)[0]
            for command in (["resolve"], ["search", query])
        }
    yield from (
        [f"`{name}`", f"{cost:.1f}", f"{cost / costs['resolve']:.2f}"] for name, cost in costs.items()
    )


def main() -> None:
    benchmarks = {
        benchmark.__name__: benchmark
        for benchmark in (parse, start, growth, hybrid, large, thread, export, workers)
    }
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("name", choices=list(benchmarks))
    arguments.add_argument("--lang", default="en")
    options = arguments.parse_args()
    rows = benchmarks[options.name](options.lang)
    print_table(next(rows), rows)


if __name__ == "__main__":
    main()
