"""What do people feel about something, day by day? This needs the extra `train`, for transformers.

python examples/feelings.py ferry examples/ferry.csv --lang en

A sentiment model cannot tell what "it" is, and a keyword search misses such posts. So this searches through
the chains, and gives the model only the sentences about the thing, with its name in them.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from statistics import mean
from typing import Any

from matplotlib.dates import DateFormatter, DayLocator
from matplotlib.figure import Figure

import evocoref
from evocoref.search import Hit, search

ENGLISH_SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

Sentiment = Callable[[list[str]], list[float]]  # from -1 to 1 for each text


def sentiment_model(name: str) -> Sentiment:
    """Any text classifier of Hugging Face whose labels are "positive" and "negative"."""
    from transformers import pipeline

    classify: Any = pipeline("text-classification", model=name, top_k=None, truncation=True)
    signs = {"pos": 1, "neg": -1}
    if not signs.keys() <= {label[:3].lower() for label in classify.model.config.label2id}:
        raise SystemExit(f"{name} has no labels for positive and negative. Choose another --sentiment")
    return lambda texts: [
        sum(signs.get(result["label"][:3].lower(), 0) * result["score"] for result in scores)
        for scores in classify(texts)
    ]


def by_day(hits: list[Hit], sentiment: Sentiment, column: str) -> dict[date, list[tuple[float, bool]]]:
    """Each post's sentiment, and whether the post writes the name."""
    days = defaultdict(list)
    texts = [hit.sentence for hit in hits]
    for hit, feeling in zip(hits, sentiment(texts), strict=True):
        try:
            day = date.fromisoformat(hit.post.columns[column][:10])
        except (KeyError, ValueError):
            cause = f"post {hit.post.id} has no date such as 2024-05-31 in {column!r}"
            raise SystemExit(f"{cause}. Name another column with --date") from None
        days[day].append((feeling, hit.match not in ("chain", "reply")))
    return dict(sorted(days.items()))


def plot(days: dict[date, list[tuple[float, bool]]], title: str, path: Path) -> None:
    def means(posts: Iterable[list[float]]) -> list[float]:
        return [mean(values) if values else float("nan") for values in posts]

    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes: Any = figure.subplots()
    everyone = means([feeling for feeling, _ in posts] for posts in days.values())
    naming = means([feeling for feeling, named in posts if named] for posts in days.values())
    axes.plot(list(days), everyone, "o-", label="Posts that name it or refer to it")
    axes.plot(list(days), naming, "s--", color="grey", label="Only those that name it")
    axes.xaxis.set_major_locator(DayLocator(interval=(max(days) - min(days)).days // 7 + 1))
    axes.xaxis.set_major_formatter(DateFormatter("%b %d"))
    axes.set(ylabel="Mean sentiment", ylim=(-1.1, 1.1))
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=130)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("query")
    arguments.add_argument("export", nargs="+")
    arguments.add_argument("--lang")
    arguments.add_argument("--model", help="of evocoref; by default the hybrid")
    arguments.add_argument("--labels", help="your answers from `evocoref review`")
    arguments.add_argument(
        "--sentiment", default=ENGLISH_SENTIMENT, help="a Hugging Face model, or its folder"
    )
    arguments.add_argument(
        "--replies", action="store_true", help="count the direct replies to those posts too"
    )
    arguments.add_argument("--date", default="created_at", help="the column with each post's date")
    arguments.add_argument("--plot", type=Path, default=Path("feelings.png"))
    options = arguments.parse_args()

    resolver = evocoref.load(options.model, lang=options.lang, labels=options.labels)
    threads = resolver.pipe(evocoref.read_documents(options.export))
    hits = list(search(options.query, threads, replies=options.replies))
    if not hits:
        raise SystemExit(f"No post refers to {options.query!r}.")
    days = by_day(hits, sentiment_model(options.sentiment), options.date)
    for day, posts in days.items():
        print(f"{day}  {len(posts):4} posts  {mean(feeling for feeling, _ in posts):+.2f}")
    plot(days, f"Feelings about {options.query}", options.plot)


if __name__ == "__main__":
    main()
