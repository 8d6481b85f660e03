"""How the time of `--to html` and `entities` grows with ten times the input. Linear cost gives a ratio of 10.

python experiments/benchmark_scaling.py [--size 400]

The texts are invented. Each time is the least of three, in processor seconds, and leaves out the resolving.
"""

import argparse
import io
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice, product
from typing import Any

from real_corpora import print_table

import evocoref
from evocoref import Resolution
from evocoref.formats.writers.results import write_results
from evocoref.search import entities

Threads = list[Any]
REPEATS = 3


def first_names(count: int) -> list[str]:
    syllables = ["".join(letters) for letters in product("bdklmnrstv", "aeiou")]
    return ["".join(parts).title() for parts in islice(product(syllables, repeat=3), count)]


def sentences(count: int) -> Iterator[str]:
    shapes = cycle(["Laura Benson met {} Ortiz.", "She thanked him for his help.", "Then she left."])
    return (shape.format(name) for shape, name in zip(shapes, first_names(count), strict=False))


def long_post(size: int) -> Threads:
    return [" ".join(sentences(size))]


def deep_thread(size: int) -> Threads:
    return [[{"id": n + 1, "parent": n or None, "text": text} for n, text in enumerate(sentences(size))]]


def one_surname(size: int) -> Threads:
    return [
        f"Mr. {name} Smith spoke. I met Smith." if n % 2 else f"I asked {name} Smith and Mrs. Smith."
        for n, name in enumerate(first_names(size))
    ] + ["I met Smith."] * size


def one_surname_in_a_thread(size: int) -> Threads:
    return [[{"id": n + 1, "thread": 1, "text": text} for n, text in enumerate(one_surname(size))]]


def page(resolutions: list[Resolution]) -> None:
    for resolution in resolutions:
        vars(resolution).pop("resolved_posts", None)  # so that each repeat rewrites the text too
    write_results(resolutions, "html", io.StringIO())


CASES: dict[str, tuple[Callable[[int], Threads], Callable[[list[Resolution]], object]]] = {
    "`--to html`, one long post": (long_post, page),
    "`--to html`, a deep thread": (deep_thread, page),
    "`entities`, one surname": (one_surname, entities),
    "`entities`, one surname in one thread": (one_surname_in_a_thread, entities),
}


def seconds(step: Callable[[list[Resolution]], object], threads: Threads) -> float:
    resolutions, times = list(evocoref.load("en").pipe(threads)), []
    for _ in range(REPEATS):
        began = time.process_time()
        step(resolutions)
        times.append(time.process_time() - began)
    return min(times)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--size", type=int, default=400, help="sentences or people in the smaller input")
    size = arguments.parse_args().size
    rows = []
    for name, (make, step) in CASES.items():
        small, large = seconds(step, make(size)), seconds(step, make(10 * size))
        rows.append([name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"])
    print_table(["Case", f"Seconds for {size:,}", f"For {10 * size:,}", "Ratio"], rows)


if __name__ == "__main__":
    main()
