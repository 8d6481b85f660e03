"""How to read inputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evocoref.errors import InputError


@dataclass(slots=True)
class ReadOptions:
    skip_bad: bool = False  # carry on past a faulty post, thread or file
    format: str | None = None  # a reader's name, in place of recognition by content
    columns: Mapping[str, str] = field(default_factory=dict)  # {"text": "tweet_body"}
    on_skip: Callable[[InputError], None] | None = None
    skipped: list[InputError] = field(default_factory=list)  # filled while reading
    partial: Sequence[str | Path] = ()  # the labelled files or folders that mark only some mentions

    def report(self, fault: InputError) -> None:
        """Raise a fault, or under `skip_bad` count it."""
        if not self.skip_bad:
            raise fault
        self.skipped.append(InputError(fault.source, fault.line, fault.cause))  # a copy drops the traceback
        if self.on_skip:
            self.on_skip(fault)
