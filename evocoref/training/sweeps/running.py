"""`sweep`: a run for each point of a grid, seed and fold."""

import logging
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import Generation, SearchSettings
from evocoref.formats import ReadOptions
from evocoref.reports.sweep_tables import NOTHING, SweepRun, summarise
from evocoref.runtime.parallel import spread
from evocoref.training.folder import check_free, new_folder, sole_run
from evocoref.training.plan import default_pull, make_plan
from evocoref.training.settings import settings_record, split_settings
from evocoref.training.sweeps import folder as files
from evocoref.training.sweeps.grid import (
    EACH,
    SEARCH_SETTINGS,
    VOTE_SETTINGS,
    WORKER_SETTINGS,
    Grid,
    checked_grid,
    only,
    points,
)
from evocoref.training.sweeps.trials import Pool, Runner, Trial

SEEDS = 3

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class Sweep:
    folder: Path
    runs: list[SweepRun]  # those that are finished, in the grid's order
    missing: int  # the runs that Ctrl-C left unmade

    @property
    def summary(self) -> list[dict[str, Any]]:
        """The rows of summary.csv."""
        return summarise(self.runs) if self.runs else []


@sole_run
def sweep(
    corpus: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    *,
    grid: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    folds: int | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_run: Callable[[SweepRun, int, int], None] | None = None,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Sweep:
    """Evolve at each point of `grid`, and write tables and plots of the scores on held-out documents.

    `settings` are those of `evolve`. The grid may vary them, and also the `share` of the training documents
    and a heuristic to do `without`. With `resume`, what is left out is taken from the sweep in `out`.
    `on_run` gets each new run, and how many are finished of how many.
    """
    folder = None if out is None else Path(out)
    arguments = {"corpus": corpus or None, "grid": grid or None, "seeds": seeds, "folds": folds}
    settings |= {name: value for name, value in arguments.items() if value is not None}
    stored: dict[str, Any] = {}
    if resume and folder:
        stored = files.read_settings(folder)
        settings = stored | ({"scheduler": None} if "backend" in settings else {}) | settings
    elif resume:
        raise EvocorefError("--resume needs --out, the folder of the sweep to resume")
    elif folder:
        check_free(folder, overwrite)
    read_options = (read_options or ReadOptions()).resumed(settings.pop("reading", None))
    grid = checked_grid(settings.pop("grid", {}))
    repeats = {"seeds": settings.pop("seeds", SEEDS), "folds": settings.pop("folds", None)}
    workers = {"backend": "processes"} | only(settings, WORKER_SETTINGS)
    _check(grid, settings | workers, **repeats)

    if settings.get("weight"):
        raise EvocorefError("a sweep counts every document alike. Leave out weight")
    pools = {}
    for point in points(only(grid, VOTE_SETTINGS)):
        # Each trial makes its own split. With a fixed seed here, every sweep finds its ballots in the cache.
        # A first pass fitted here would have seen the documents that each run holds out.
        own = settings | workers | point | {"seed": 0}
        plan = make_plan(*split_settings(own), read_options, fit_first_pass=False)
        pools[tuple(point.values())] = Pool.of(plan)
    trials = list(_trials(_with_heuristics(grid, pools.values()), pools, settings, **repeats))

    folder = folder or new_folder("sweep")
    run_settings, given = split_settings(settings)
    record = only(settings_record(run_settings, SearchSettings(**given)), list(settings))
    files.write_settings(folder, {"grid": grid, **repeats, **record, "reading": read_options.flags()})
    runs = [files.read_run(folder, trial) if resume else None for trial in trials]
    pending = [place for place, run in enumerate(runs) if run is None]
    same_settings = all(stored.get(name) == record[name] for name in record if name in SEARCH_SETTINGS)
    if resume and (outdated := files.count_outdated(folder, [trials[i] for i in pending], same_settings)):
        log.warning(
            "%s: the votes differ, so stored runs are made again (%s). Their files are kept",
            folder,
            f"{outdated:,}",
        )
    log.info("Making %s of %s runs in %s", f"{len(pending):,}", f"{len(trials):,}", folder)
    made = _make([trials[place] for place in pending], list(pools.values()), workers)
    with suppress(KeyboardInterrupt), closing(made):
        for done, (place, run) in enumerate(zip(pending, made, strict=True), len(runs) - len(pending) + 1):
            files.write_run(folder, trials[place], run)
            runs[place] = run
            if on_run:
                on_run(run, done, len(runs))

    size = len(trials) // (repeats["seeds"] * (repeats["folds"] or 1))
    finished = [run for point in range(size) for run in runs[point::size] if run]
    if finished:
        files.write_reports(folder, finished)
    return Sweep(folder, finished, len(runs) - len(finished))


def _check(grid: Grid, settings: Mapping[str, Any], seeds: int, folds: int | None) -> None:
    """All that can be refused before the corpus is read."""
    if not isinstance(seeds, int) or seeds < 1:
        raise EvocorefError(f"--seeds must be a whole number from 1 up, not {seeds!r}")
    if folds is not None and (not isinstance(folds, int) or folds < 2):
        raise EvocorefError(f"--folds must be a whole number from 2 up, not {folds!r}")
    if folds and settings.get("dev"):
        raise EvocorefError("--folds and --dev are two ways to hold documents out: give one")
    for point in points(only(grid, (*SEARCH_SETTINGS, *VOTE_SETTINGS, "start"))):
        split_settings({**settings, **point})


def _with_heuristics(grid: Grid, pools: Iterable[Pool]) -> Grid:
    if "without" not in grid:
        return grid
    known = list(dict.fromkeys(h.name for pool in pools for h in pool.plan.voter.votes.heuristics))
    names = [name for given in grid["without"] for name in ([NOTHING, *known] if given == EACH else [given])]
    if unknown := [name for name in names if name not in (NOTHING, *known)]:
        raise EvocorefError(
            f"--grid without: there is no heuristic {unknown[0]!r} to switch off. "
            f"Give {NOTHING}, {EACH}, or some of {', '.join(known)}"
        )
    if len(known) == 1 and names != [NOTHING]:
        raise EvocorefError(f"--grid without: {known[0]} is the only heuristic that is on")
    return grid | {"without": list(dict.fromkeys(names))}


def _trials(
    grid: Grid, pools: Mapping[tuple, Pool], settings: Mapping[str, Any], seeds: int, folds: int | None
) -> Iterator[Trial]:
    """The whole grid for one seed and fold, then for the next: an unfinished sweep covers it evenly."""
    documents = min(pool.documents for pool in pools.values())
    if not settings.get("dev") and documents < (folds or 2):
        raise EvocorefError(
            f"holding documents out needs at least {folds or 2}, and the corpus has {documents}. "
            f"{'Lower --folds' if folds else 'Label more'}, or give --dev"
        )
    first = settings.get("seed", 0)
    for seed in range(first, first + seeds):
        for fold in range(1, folds + 1) if folds else [None]:
            for point in points(grid):
                pool = pools[tuple(only(point, VOTE_SETTINGS).values())]
                start = str(point.get("start", pool.plan.settings.start))
                search = SearchSettings(seed=seed, pull=default_pull(start))
                search = replace(
                    search, **only({**pool.plan.voter.votes.search, **settings, **point}, SEARCH_SETTINGS)
                )
                train, held_out = pool.split(seed, fold, folds, point.get("share", 1))
                without = None if point.get("without") == NOTHING else point.get("without")
                yield Trial(point, fold, pool.digest, train, held_out, without, start, search)


def _make(
    trials: Sequence[Trial], pools: Sequence[Pool], workers: Mapping[str, Any]
) -> Generator[SweepRun, None, None]:
    def stop_if_abandoned(_: Generation) -> None:
        if abandoned.is_set():
            raise KeyboardInterrupt

    abandoned = threading.Event()  # a thread cannot be killed as a process can, so it is asked to stop
    try:
        runner = Runner(pools, stop_if_abandoned if workers["backend"] == "threads" else None)
        yield from spread(runner, trials, **workers)
    finally:
        abandoned.set()
