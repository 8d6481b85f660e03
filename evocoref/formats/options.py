"""The options for reading inputs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evocoref.errors import InputError
from evocoref.formats.tally import Tally

_FLAGS = ("skip_bad", "format", "columns", "posts_key", "include", "exclude")


@dataclass(slots=True)
class ReadOptions:
    """How to read inputs. It also collects the counts and the skipped faults of the reading."""

    skip_bad: bool = False  # carry on past a faulty post, thread or file
    format: str | None = None  # a reader's name, in place of recognition by content
    columns: Mapping[str, str] = field(default_factory=dict)  # {"text": "tweet_body"}
    on_skip: Callable[[InputError], None] | None = None
    skipped: list[InputError] = field(default_factory=list)  # filled while reading
    partial: Sequence[str | Path] = ()  # the labelled files or folders that mark only some mentions
    posts_key: str | None = None  # in JSON, another key under which posts or replies are listed
    include: Sequence[str] = ()  # patterns: of a folder or an archive, read only these files
    exclude: Sequence[str] = ()
    tally: Tally = field(default_factory=Tally, compare=False, repr=False)  # filled while reading

    def report(self, fault: InputError) -> None:
        """Raise a fault, or under `skip_bad` count it."""
        if not self.skip_bad:
            raise fault
        self.tally.left_out["faults"] += 1
        self.skipped.append(InputError(fault.source, fault.line, fault.cause))  # a copy drops the traceback
        if self.on_skip:
            self.on_skip(fault)

    @contextmanager
    def catching_faults(self) -> Iterator[None]:
        """Pass a fault that the block raises to `report`."""
        try:
            yield
        except InputError as fault:
            self.report(fault)

    def flags(self) -> dict[str, Any]:
        """Return the options that a run stores, so that it reads its input the same way on resuming."""
        return {name: value for name in _FLAGS if (value := getattr(self, name))}

    def resumed(self, stored: object) -> "ReadOptions":
        """Return a copy in which a run's stored `flags` fill the options that are not set."""
        given = stored if isinstance(stored, dict) else {}
        flags = {name: given[name] for name in _FLAGS if name in given} | self.flags()
        flags["columns"] = {**given.get("columns", {}), **self.columns}
        return replace(self, **flags)
