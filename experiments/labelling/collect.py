"""Add answered sheets to the labels files: python -m labelling.collect FOLDER, from experiments/."""

import json
import sys
import zlib
from collections import defaultdict
from pathlib import Path

from conversations import LABELS, UNSEEN

from evocoref.formats.corpora.standoff import ReferentLabel, mismatch
from labelling.answers import Label, read_answers

HEADER = {"evocoref_labels": 1, "labelled_by": "a language model"}
DEV_PERCENT = 10
SMALLER_GAMES_THREAD = "PpU-WLL-7vc"


def part_of(source: str, thread: str) -> str:
    """Whether a thread is for "train" or "dev"."""
    if source == "es_youtube_games":  # it has two threads, and this is the smaller
        return "dev" if thread == SMALLER_GAMES_THREAD else "train"
    return "dev" if source in UNSEEN.values() or zlib.crc32(thread.encode()) % 100 < DEV_PERCENT else "train"


def _fits(label: Label, texts: dict[str, str]) -> bool:
    """Whether a reader of labels would accept it. A few spans cut a word."""
    return not mismatch(ReferentLabel(label["thread"], label["anaphors"], label["names"], "", 0), texts)


def collect(folder: Path) -> None:
    files: dict[str, list[Label]] = defaultdict(list)
    for sheet in sorted(folder.glob("*.answers")):
        for excerpt, answers in read_answers(sheet):
            if answers.faults:
                print(f"{sheet.name}: left out an excerpt: {answers.faults[0]}", file=sys.stderr)
            else:
                name = f"{excerpt['source']}-{part_of(excerpt['source'], excerpt['thread'])}.jsonl"
                texts = {post["id"]: post["text"] for post in excerpt["posts"]}
                files[name] += (label for label in answers.labels() if _fits(label, texts))
    for name, labels in files.items():
        path = LABELS / name
        earlier = path.read_text("utf-8").splitlines() if path.exists() else [_line(HEADER)]
        added = map(_line, sorted(labels, key=lambda label: (label["thread"], label["anaphors"][0])))
        path.write_text("\n".join(dict.fromkeys([*earlier, *added])) + "\n", encoding="utf-8")


def _line(record: Label) -> str:
    return json.dumps(record, separators=(",", ":"))


if __name__ == "__main__":
    collect(Path(sys.argv[1]))
