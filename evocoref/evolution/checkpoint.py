"""The state of a search between two generations, and its file."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import InputError
from evocoref.evolution.engines.protocol import State
from evocoref.evolution.objective import ScoreCache
from evocoref.evolution.partial_labels import label_coverage
from evocoref.evolution.records import Generation, Labelled
from evocoref.evolution.settings import WORKER_SETTINGS, SearchSettings
from evocoref.evolution.space import Space
from evocoref.runtime.files import DAMAGED_ARCHIVE
from evocoref.storage.files import atomic_write
from evocoref.storage.upgrades.checkpoints import CHECKPOINT_FORMAT, upgrade_header

MAY_CHANGE = ("generations", "evaluations", *WORKER_SETTINGS)  # on resuming, since they alter no generation
START_AFRESH = "or run without --resume to start afresh"


@dataclasses.dataclass(frozen=True, slots=True)
class SearchProgress:
    """How far a search has got. It is immutable, so that Ctrl-C cannot leave it half updated."""

    latest: Generation | None = None
    engine: State = dataclasses.field(default_factory=dict)
    chosen: NDArray | None = None  # the chromosome to return
    chosen_in: int = 0  # its generation
    chosen_score: float = -math.inf  # its fitness, or its dev score when choosing on dev
    evaluations: int = 0
    seconds: float = 0.0
    population_best: float | None = None  # the best fitness since the last restart; None if one is due
    gained_in: int = 0  # the generation that reached it

    @property
    def completed(self) -> int:
        return 0 if self.latest is None else self.latest.generation + 1


@dataclasses.dataclass(frozen=True, slots=True)
class SearchCheckpoint:
    identity: dict[str, Any]  # see `identify`
    progress: SearchProgress
    history: list[Generation]
    genes: Sequence[str] | None  # None if they are unknown
    inputs: Mapping[str, Any] | None  # the caller's record of what the data was made from
    cache: ScoreCache = dataclasses.field(default_factory=dict)  # so that a resumed run counts no repeat

    def differences(self, identity: Mapping[str, Any]) -> list[str]:
        return [name for name in identity if self.identity.get(name) != identity[name]]

    def check_identity(self, path: Path, identity: Mapping[str, Any]) -> None:
        if names := self.differences(identity):
            changed = [
                f"{name} (it was {self.identity.get(name)})" if is_flag(name) else name for name in names
            ]
            raise different_run(path, changed)

    def check_limits(self, path: Path, settings: SearchSettings) -> None:
        """Refuse a limit that the run has already passed."""
        if settings.generations is not None and settings.generations < (last := len(self.history) - 1):
            raise InputError(
                path, None, f"this run is at generation {last}. Raise --generations, {START_AFRESH}"
            )
        if 0 < settings.evaluations < (made := self.progress.evaluations):
            raise InputError(
                path, None, f"this run has made {made} evaluations. Raise --evaluations, {START_AFRESH}"
            )


def is_flag(name: str) -> bool:
    """Whether an entry of an identity is a search setting, and not a digest of data."""
    return name.startswith("--")


def identify(
    train: Labelled, dev: Labelled | None, space: Space, settings: SearchSettings, choose_on_dev: bool
) -> dict[str, Any]:
    """Everything on which a search's result depends. The keys are stored, and appear in error messages."""
    flags = {f"--{name}": value for name, value in settings.identity().items() if name not in MAY_CHANGE}
    identity = {
        **flags,
        "the training data or heuristics": fingerprint(train),
        "the dev data": None if dev is None else fingerprint(dev),
        "the bounds": _digest(space.lower, space.upper),
        "the starting weights": None if space.start is None else _digest(space.start),
        "choosing on dev": choose_on_dev,
    }
    return json.loads(json.dumps(identity, default=float))


def fingerprint(data: Labelled) -> str:
    """A digest of the votes and the gold chains."""
    ballots, answers = data
    return _digest(
        np.array([ballots.threshold, len(ballots.links)], np.float64),
        *(ballots.documents, ballots.offsets, ballots.antecedents, ballots.traits),
        *(answers.chains, answers.anaphoric, answers.sizes, answers.documents, label_coverage(answers)),
        *(part for c in ballots.links + ballots.alone for part in (c.codes, c.genes, c.values)),
    )


def _digest(*arrays: NDArray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def save(path: Path, checkpoint: SearchCheckpoint) -> None:
    progress = checkpoint.progress
    header = {
        "format_version": CHECKPOINT_FORMAT,
        "identity": checkpoint.identity,
        "genes": checkpoint.genes,
        "inputs": checkpoint.inputs,
        "latest": progress.latest,  # after a migration, its scores are not those in the history
        "chosen_in": progress.chosen_in,
        "evaluations": progress.evaluations,
        "seconds": progress.seconds,
        "population_best": progress.population_best,
        "gained_in": progress.gained_in,
    }
    arrays: dict[str, Any] = {f"engine_{name}": array for name, array in progress.engine.items()}
    if progress.chosen is not None:
        arrays |= {"chosen": progress.chosen, "merit": progress.chosen_score}
    arrays["cache_keys"] = np.frombuffer(b"".join(checkpoint.cache), "V16")
    arrays["cache_scores"] = np.array(list(checkpoint.cache.values()))
    rows = np.array(checkpoint.history[: progress.completed], np.float64)  # None becomes NaN
    with atomic_write(path, "wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), history=rows, **arrays)


def read(path: Path, *datasets: Labelled | None) -> SearchCheckpoint:
    """Read a checkpoint. `datasets` are those whose digests the caller will compare with it."""
    if not path.is_file():
        raise InputError(
            path, None, f"there is no checkpoint to resume. Name the folder of a run, {START_AFRESH}"
        )
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        history = list(map(_generation, arrays["history"].tolist()))
        keys, scores = (arrays.get(name, np.zeros(0)).tolist() for name in ("cache_keys", "cache_scores"))
        header = json.loads(arrays["header"].tobytes())
        header = upgrade_header(header, path, history, list(filter(None, datasets)), fingerprint)
        progress = SearchProgress(
            latest=Generation(*header["latest"]) if history else None,
            engine={
                name.removeprefix("engine_"): arrays[name] for name in arrays if name.startswith("engine_")
            },
            chosen=arrays["chosen"] if history else None,
            chosen_in=int(header["chosen_in"]),
            chosen_score=float(arrays["merit"]) if history else -math.inf,
            evaluations=int(header["evaluations"]),
            seconds=float(header["seconds"]),
            population_best=header["population_best"],
            gained_in=int(header["gained_in"]),
        )
        cache = dict(zip(keys, map(tuple, scores), strict=True))
        identity = dict(header["identity"])
        return SearchCheckpoint(identity, progress, history, header["genes"], header["inputs"], cache)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, *DAMAGED_ARCHIVE) as error:
        raise damaged_checkpoint(path) from error


def _generation(row: Sequence[float]) -> Generation:
    values: list[Any] = [None if math.isnan(value) else value for value in row]
    found = Generation(int(values[0]), *values[1:])
    return found if found.evaluations is None else found._replace(evaluations=int(found.evaluations))


def damaged_checkpoint(path: Path) -> InputError:
    return InputError(path, None, f"this checkpoint is damaged. Restore it, {START_AFRESH}")


def different_run(path: Path, changed: Sequence[str]) -> InputError:
    cause = f"this run differs from the checkpoint's in {', '.join(changed)}"
    return InputError(path, None, f"{cause}. Change that back, {START_AFRESH}")
