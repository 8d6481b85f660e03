"""Check the answers to a sheet: python -m labelling.answers FOLDER/en01, from experiments/."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Span = tuple[str, int, int]
Label = dict[str, Any]

KINDS = {"x": "no anaphor", "u": "speaker or addressee"}
_THING = re.compile(r"([A-Z]{1,2}) *= *(.*)")
_ADDED = re.compile(r"\+([A-Z]{1,2}) +(.*)")
_ANSWER = re.compile(r"(\d+)([-xu?]|[A-Z]{1,2}(?:&[A-Z]{1,2})*)")
_PHRASE = re.compile(r"(\d+|\*):(.+)")
_BRACKETS = re.compile(r"([^\[]*)\[([^\[\]]*)\](.*)")


class ExcerptAnswers:
    """The answers to one excerpt, with what is wrong with them."""

    def __init__(self, excerpt: dict[str, Any], lines: list[str]) -> None:
        self.thread, self.posts = excerpt["thread"], excerpt["posts"]
        self.questions = [(post["id"], *place) for post in self.posts for place in post["places"]]
        self.names: dict[str, list[Span]] = {}
        self.anaphors: dict[str, list[Span]] = defaultdict(list)
        self.answered: list[int] = []
        self.faults: list[str] = []
        for line in lines:
            self._read(line)
        self._check()

    def _read(self, line: str) -> None:
        if thing := _THING.fullmatch(line):
            phrases = [] if thing[2] == "?" else re.split(r" *\| *(?=(?:\d+|\*):)", thing[2])
            spans = {span for phrase in phrases for span in self._spans(phrase)}
            self.names[thing[1]] = sorted(s for s in spans if not any(_inside(s, other) for other in spans))
        elif added := _ADDED.fullmatch(line):
            self.anaphors[added[1]] += [s for s in self._spans(added[2])[:1] if s not in self.questions]
        else:
            for word in line.split():
                if (answer := _ANSWER.fullmatch(word)) and 0 < int(answer[1]) <= len(self.questions):
                    self.answered.append(int(answer[1]))
                    self.anaphors[answer[2]].append(self.questions[int(answer[1]) - 1])
                else:
                    self.faults.append(f"{word!r} is no answer to one of {len(self.questions)} questions")

    def _spans(self, phrase: str) -> list[Span]:
        """Where a phrase such as `3:sold [the car]` is. Its case counts only if that finds it."""
        found: list[Span] = []
        if parts := _PHRASE.fullmatch(re.sub(r"\{\d+\}", "", phrase).strip()):
            posts = self.posts if parts[1] == "*" else self.posts[int(parts[1]) - 1 : int(parts[1])]
            bracketed = _BRACKETS.fullmatch(parts[2])
            before, words, after = map(_pattern, bracketed.groups() if bracketed else ("", parts[2], ""))
            pattern = rf"(?<![^\W_]){before}({words}){after}(?![^\W_])"
            for flags in (re.NOFLAG, re.IGNORECASE):
                matches = ((post, m) for post in posts for m in re.finditer(pattern, post["text"], flags))
                found = found or [(post["id"], *match.span(1)) for post, match in matches]
        if not found:
            self.faults.append(f"{phrase!r} is not in that post, as whole words")
        return found

    def _check(self) -> None:
        if wrong := [n for n in range(1, len(self.questions) + 1) if self.answered.count(n) != 1]:
            self.faults.append(f"these need one answer each: {wrong}")
        letters = {letter for answer in self.anaphors for letter in re.findall("[A-Z]+", answer)}
        self.faults += [f"{letter} has no line" for letter in sorted(letters - set(self.names))]
        things: dict[Span, str] = {}
        for letter, spans in self.names.items():
            for span in spans:
                if things.setdefault(span, letter) != letter:
                    text = next(post["text"] for post in self.posts if post["id"] == span[0])
                    self.faults.append(f"{text[span[1] : span[2]]!r} is both {things[span]} and {letter}")

    def labels(self) -> Iterator[Label]:
        """The lines of a labels file."""
        for answer, anaphors in self.anaphors.items():
            if answer == "?" or not anaphors:
                continue
            if answer == "-" or answer in KINDS:
                kind = {"kind": KINDS[answer]} if answer in KINDS else {}
                yield from ({"thread": self.thread, "anaphors": [a], "names": []} | kind for a in anaphors)
            elif "&" in answer:
                members = [self.names[letter] for letter in answer.split("&")]
                yield {"thread": self.thread, "anaphors": anaphors, "names": [], "members": members}
            else:
                names = [span for span in self.names[answer] if span not in self.questions]
                named = [span for span in anaphors if self._is_at_or_below(span[0], names)]
                if named:
                    yield {"thread": self.thread, "anaphors": named, "names": names}
                if unnamed := [span for span in anaphors if span not in named]:
                    yield {"thread": self.thread, "anaphors": unnamed, "names": []}

    def _is_at_or_below(self, post: str, names: list[Span]) -> bool:
        """Whether a post, or one above it, has one of the names. A name on another branch does not count."""
        parent = next(other["parent"] for other in self.posts if other["id"] == post)
        has_name = any(name[0] == post for name in names)
        return has_name or (parent is not None and self._is_at_or_below(parent, names))


def _pattern(words: str) -> str:
    """A pattern for copied words, in which spaces and quotation marks may have changed."""
    pattern = r"\s+".join(map(re.escape, re.split(r"[\s¶]+", words)))
    return re.sub('["“”]', '["“”]', re.sub("['’]", "['’]", pattern))


def _inside(span: Span, other: Span) -> bool:
    return span != other and span[0] == other[0] and other[1] <= span[1] and span[2] <= other[2]


def read_answers(sheet: Path) -> Iterator[tuple[dict[str, Any], ExcerptAnswers]]:
    """Each excerpt of a sheet with its answers. Of two answers to one excerpt, the later counts."""
    blocks: dict[int, list[str]] = {}
    lines: list[str] = []
    for line in map(str.strip, sheet.with_suffix(".answers").read_text(encoding="utf-8").splitlines()):
        if opening := re.fullmatch(r"# *(\d+)", line):
            lines = blocks[int(opening[1])] = []
        elif line:
            lines.append(line)
    for number, excerpt in enumerate(json.loads(sheet.with_suffix(".json").read_bytes()), 1):
        yield excerpt, ExcerptAnswers(excerpt, blocks.get(number, []))


if __name__ == "__main__":
    faults = [
        f"# {number}: {fault}"
        for number, (_, answers) in enumerate(read_answers(Path(sys.argv[1])), 1)
        for fault in answers.faults
    ]
    print("\n".join(faults) or "No faults")
