"""Where the experiments find their data, and how they print a table."""

import os
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORPORA = Path(os.environ.get("EVOCOREF_DATA", ROOT.parent / "shared")) / "corpora"
FOLDERS = {"en": "en_gum", "es": "es_ancora"}
NAMES = {"en": "GUM", "es": "AnCora"}


def split(lang: str, name: str) -> Path:
    """The "train" or "dev" file of a language's corpus."""
    return CORPORA / FOLDERS[lang] / f"{name}.conllu.gz"


def spread(values: Sequence[float]) -> str:
    """The mean and, of several, the standard deviation."""
    deviation = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.1f}{deviation}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, each row as soon as it is known."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
