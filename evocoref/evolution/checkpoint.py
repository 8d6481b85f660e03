"""The state of a search between two generations, and its file."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import InputError
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.records import Generation, Labelled
from evocoref.evolution.settings import SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.storage.files import atomic_write

FORMAT_VERSION = 1
MAY_CHANGE = ("generations", "jobs", "backend", "scheduler")  # on resuming: no generation depends on them
START_AFRESH = "or run without --resume to start afresh"


@dataclasses.dataclass(frozen=True, slots=True)
class Progress:
    """Immutable, so that Ctrl-C cannot leave it half updated."""

    latest: Generation | None = None
    engine: State = dataclasses.field(default_factory=dict)
    chosen: NDArray | None = None  # the chromosome to return
    chosen_in: int = 0  # its generation
    chosen_score: float = -math.inf  # its fitness, or its dev score when choosing on dev
    evaluations: int = 0
    seconds: float = 0.0

    @property
    def completed(self) -> int:
        return 0 if self.latest is None else self.latest.generation + 1


@dataclasses.dataclass(frozen=True, slots=True)
class Checkpoint:
    identity: dict[str, Any]  # see `identify`
    progress: Progress
    history: list[Generation]
    # The first release stored neither of these.
    genes: Sequence[str] | None = None
    inputs: Mapping[str, Any] | None = None  # the caller's record of what the data was made from

    def differences(self, identity: Mapping[str, Any]) -> list[str]:
        return [name for name in identity if self.identity.get(name) != identity[name]]

    def check_generations(self, path: Path, generations: int) -> None:
        if generations < (last := len(self.history) - 1):
            raise InputError(
                path, None, f"this run is at generation {last}. Raise --generations, {START_AFRESH}"
            )


def is_flag(name: str) -> bool:
    """Whether an entry of an identity is a search setting, and not a digest of data."""
    return name.startswith("--")


def identify(
    train: Labelled, dev: Labelled | None, space: Space, settings: SearchSettings, choose_on_dev: bool
) -> dict[str, Any]:
    """Everything on which a search's result depends. The keys are stored, and appear in error messages."""
    flags = {
        f"--{name}": value for name, value in dataclasses.asdict(settings).items() if name not in MAY_CHANGE
    }
    identity = {
        **flags,
        **identify_data(train, dev),
        "the bounds": _digest(space.lower, space.upper),
        "the starting weights": None if space.start is None else _digest(space.start),
        "choosing on dev": choose_on_dev,
    }
    return json.loads(json.dumps(identity, default=float))


def identify_data(train: Labelled, dev: Labelled | None) -> dict[str, str | None]:
    return {
        "the training data or heuristics": fingerprint(train),
        "the dev data": None if dev is None else fingerprint(dev),
    }


def fingerprint(data: Labelled) -> str:
    return _digest(*_arrays(data))


def _arrays(data: Labelled) -> Iterator[NDArray]:
    ballots, answers = data
    yield np.array([ballots.threshold, len(ballots.links)], np.float64)
    yield from (ballots.documents, ballots.offsets, ballots.antecedents, ballots.traits)
    yield from (answers.chains, answers.anaphoric, answers.sizes, answers.documents)
    if answers.said is not None and answers.said.any():  # whole labels keep the first release's digest
        yield answers.said
    for column in ballots.links + ballots.alone:
        yield from (column.codes, column.genes, column.values)


def _digest(*arrays: NDArray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def save(path: Path, checkpoint: Checkpoint) -> None:
    progress = checkpoint.progress
    header = {
        "format_version": FORMAT_VERSION,
        "identity": checkpoint.identity,
        "genes": checkpoint.genes,
        "inputs": checkpoint.inputs,
        "latest": progress.latest,  # after a migration, its scores are not those in the history
        "chosen_in": progress.chosen_in,
        "evaluations": progress.evaluations,
        "seconds": progress.seconds,
    }
    arrays: dict[str, Any] = {f"engine_{name}": array for name, array in progress.engine.items()}
    if progress.chosen is not None:
        arrays |= {"chosen": progress.chosen, "merit": progress.chosen_score}
    rows = np.array(checkpoint.history[: progress.completed], np.float64)  # a missing dev score becomes NaN
    with atomic_write(path, "wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), history=rows, **arrays)


def read(path: Path) -> Checkpoint:
    if not path.is_file():
        raise InputError(
            path, None, f"there is no checkpoint to resume. Name the folder of a run, {START_AFRESH}"
        )
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays["header"].tobytes())
        if header["format_version"] != FORMAT_VERSION:
            found = f"this checkpoint has format {header['format_version']}, not {FORMAT_VERSION}"
            raise InputError(path, None, f"{found}. Use the evocoref that wrote it, {START_AFRESH}")
        history = [
            Generation(int(number), best, mean, worst, None if math.isnan(dev) else dev)
            for number, best, mean, worst, dev in arrays["history"].tolist()
        ]
        progress = Progress(
            latest=Generation(*header.get("latest", history[-1])) if history else None,
            engine={
                name.removeprefix("engine_"): arrays[name] for name in arrays if name.startswith("engine_")
            },
            chosen=arrays["chosen"] if history else None,
            chosen_in=int(header["chosen_in"]),
            chosen_score=float(arrays["merit"]) if history else -math.inf,
            evaluations=int(header["evaluations"]),
            seconds=float(header["seconds"]),
        )
        return Checkpoint(
            dict(header["identity"]), progress, history, header.get("genes"), header.get("inputs")
        )
    except (OSError, ValueError, KeyError, TypeError, *DAMAGED_ARCHIVE) as error:
        raise InputError(path, None, f"this checkpoint is damaged. Restore it, {START_AFRESH}") from error


def load(path: Path, identity: dict[str, Any], generations: int) -> tuple[Progress, list[Generation]]:
    """Where a search left off, provided that it is the same search."""
    stored = read(path)
    if changed := [
        f"{name} (it was {stored.identity.get(name)})" if is_flag(name) else name
        for name in stored.differences(identity)
    ]:
        cause = f"this run differs from the checkpoint's in {', '.join(changed)}. Change that back"
        raise InputError(path, None, f"{cause}, {START_AFRESH}")
    stored.check_generations(path, generations)
    return stored.progress, stored.history
