"""Write the labels files from answered sheets: python -m labelling.collect FOLDER, from experiments/."""

import json
import sys
import zlib
from collections import defaultdict
from pathlib import Path

from conversations import LABELS, UNSEEN

from labelling.answers import Label, read_answers

HEADER = {"evocoref_labels": 1, "labelled_by": "a language model"}
DEV_PERCENT = 10
SMALLER_GAMES_THREAD = "PpU-WLL-7vc"


def part_of(source: str, thread: str) -> str:
    """Whether a thread is for "train" or "dev"."""
    if source == "es_youtube_games":  # it has two threads, and this is the smaller
        return "dev" if thread == SMALLER_GAMES_THREAD else "train"
    return "dev" if source in UNSEEN.values() or zlib.crc32(thread.encode()) % 100 < DEV_PERCENT else "train"


def collect(folder: Path) -> None:
    files: dict[str, list[Label]] = defaultdict(list)
    for sheet in sorted(folder.glob("*.answers")):
        for excerpt, answers in read_answers(sheet):
            if answers.faults:
                print(f"{sheet.name}: left out an excerpt: {answers.faults[0]}", file=sys.stderr)
            else:
                source = excerpt["source"]
                files[f"{source}-{part_of(source, excerpt['thread'])}.jsonl"] += answers.labels()
    for name, labels in files.items():
        lines = [HEADER, *sorted(labels, key=lambda label: (label["thread"], label["anaphors"][0]))]
        text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        (LABELS / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    collect(Path(sys.argv[1]))
