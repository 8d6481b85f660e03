"""`sweep`: a run for each point of a grid, seed and fold."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.evolution import Generation, SearchSettings
from evocoref.evolution.settings import WORKER_SETTINGS, check_whole_number
from evocoref.formats import ReadOptions
from evocoref.reports.sweep_tables import NOTHING, SweepRun, paired_differences, summarise
from evocoref.runtime.parallel import parallel_map
from evocoref.training.folder import write_record
from evocoref.training.lifecycle import open_run
from evocoref.training.parts import load_part
from evocoref.training.plan import set_up, with_defaults
from evocoref.training.settings import SETTING_NAMES, Corpus, settings_record, split_settings
from evocoref.training.sweeps import folder as files
from evocoref.training.sweeps.grid import EACH, VOTE_SETTINGS, Grid, checked_grid, needs_budget, only, points
from evocoref.training.sweeps.trials import DocumentPool, Trial, prepare, run_task

SEEDS = 3

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class Sweep:
    folder: Path
    runs: list[SweepRun]  # those that are finished, in the grid's order
    missing: int  # how many were not made, because of Ctrl-C
    record: dict[str, Any]  # what sweep.json holds

    @property
    def summary(self) -> list[dict[str, Any]]:
        """The rows of summary.csv."""
        return summarise(self.runs) if self.runs else []

    @property
    def differences(self) -> list[dict[str, Any]]:
        """The rows of differences.csv."""
        return paired_differences(self.runs) if self.runs else []


def sweep(
    corpus: Corpus = (),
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
    If the grid compares engines or populations, all get one budget of `evaluations`; 0 turns that off.
    `on_run` gets each new run, and how many are finished of how many.
    """
    arguments = {"corpus": corpus or None, "grid": grid or None, "seeds": seeds, "folds": folds}
    settings |= {name: value for name, value in arguments.items() if value is not None}
    names = (*SETTING_NAMES, "grid", "seeds", "folds")
    with open_run("sweep", settings, names, out, resume, overwrite, read_options) as run:
        settings = {name: load_part(name, value) for name, value in run.settings.items()}
        grid = checked_grid(settings.pop("grid", {}))
        repeats = {"seeds": settings.pop("seeds", SEEDS), "folds": settings.pop("folds", None)}
        workers = {"backend": "processes", "jobs": 1} | only(settings, WORKER_SETTINGS)
        _check(grid, settings | workers, **repeats)
        # Each trial makes its own split. With a fixed seed here, every sweep finds its ballots in the cache.
        pools = {
            tuple(point.values()): DocumentPool(
                set_up(settings | workers | point | {"seed": 0}, run.read_options)
            )
            for point in points(only(grid, VOTE_SETTINGS))
        }
        trials = list(_trials(_with_heuristics(grid, pools.values()), pools, settings, **repeats))

        # Only the given settings are stored, since the defaults of the others may vary over the grid.
        run_settings, search = split_settings(settings)
        given = only(settings_record(run_settings, SearchSettings(**search)), list(settings))
        run.begin("sweep", {"grid": grid, **repeats, **given, "budget": settings.get("evaluations")})
        if needs_budget(grid):
            _explain_budget(trials)
        stored = files.read_runs(run.folder) if resume else {}
        results = files.results_of(trials, stored)
        if resume:
            files.keep_outdated(run.folder, [t for n, t in enumerate(trials) if n not in results], stored)
            write_record(run.folder, run.record)  # the grid may be wider now
        results = _complete(trials, run.folder, results, workers, on_run)
        size = len(trials) // (repeats["seeds"] * (repeats["folds"] or 1))
        finished = [results[index] for index in sorted(results, key=lambda index: (index % size, index))]
        if finished:
            files.write_reports(run.folder, finished)
        return Sweep(run.folder, finished, len(trials) - len(finished), run.record)


def _explain_budget(trials: Sequence[Trial]) -> None:
    if budgets := sorted({trial.search.evaluations for trial in trials} - {0}):
        log.info("Each run has a budget of %s evaluations", " or ".join(f"{budget:,}" for budget in budgets))
    else:
        log.warning("These runs make different numbers of evaluations. For a fair test, give --evaluations")


def _complete(
    trials: Sequence[Trial],
    folder: Path,
    results: dict[int, SweepRun],
    workers: Mapping[str, Any],
    on_run: Callable[[SweepRun, int, int], None] | None,
) -> dict[int, SweepRun]:
    """Make and store the runs that are missing, until Ctrl-C. Returns all results, by their trial's index."""
    groups = defaultdict(list)
    for index, trial in enumerate(trials):
        if index not in results:
            groups[trial.data_key].append(index)
    pending = [index for group in groups.values() for index in group]
    log.info("Making %s of %s runs in %s", f"{len(pending):,}", f"{len(trials):,}", folder)
    made = _run_groups([[trials[index] for index in group] for group in groups.values()], workers)
    with suppress(KeyboardInterrupt), closing(made):
        for index, result in zip(pending, made, strict=True):
            files.write_run(folder, trials[index], result)
            results[index] = result
            if on_run:
                on_run(result, len(results), len(trials))
    return results


def _check(grid: Grid, settings: Mapping[str, Any], seeds: int, folds: int | None) -> None:
    """Refuse bad settings before the corpus is read."""
    check_whole_number("seeds", seeds, 1)
    if folds is not None:
        check_whole_number("folds", folds, 2)
    if settings.get("weight"):
        raise EvocorefError("a sweep counts every document alike. Leave out --weight")
    if folds and settings.get("dev"):
        raise EvocorefError("--folds and --dev are two ways to hold documents out: give one")
    for point in points(only(grid, SETTING_NAMES)):
        split_settings({**settings, **point})


def _with_heuristics(grid: Grid, pools: Iterable[DocumentPool]) -> Grid:
    """Check the values of `without`, and expand `each` to all the heuristics."""
    if "without" not in grid:
        return grid
    known = list(dict.fromkeys(h.name for pool in pools for h in pool.setup.voter.votes.heuristics))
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
    grid: Grid,
    pools: Mapping[tuple, DocumentPool],
    settings: Mapping[str, Any],
    seeds: int,
    folds: int | None,
) -> Iterator[Trial]:
    """List the trials: the whole grid for one seed and fold, then for the next."""
    documents = min(len(pool.documents) for pool in pools.values())
    if not settings.get("dev") and documents < (folds or 2):
        raise EvocorefError(
            f"holding documents out needs at least {folds or 2}, and the corpus has {documents}. "
            f"{'Lower --folds' if folds else 'Label more'}, or give --dev"
        )
    base = {name: value for name, value in settings.items() if name not in WORKER_SETTINGS}
    first = settings.get("seed", 0)
    for seed in range(first, first + seeds):
        for fold in range(1, folds + 1) if folds else [None]:
            for point in points(grid):
                pool = pools[tuple(only(point, VOTE_SETTINGS).values())]
                given = split_settings(base | only(point, SETTING_NAMES) | {"seed": seed})
                run_settings, search = with_defaults(*given, pool.setup.voter.votes, pool.setup.init)
                if needs_budget(grid) and settings.get("evaluations") != 0:
                    search = _with_budget(search, grid, settings)
                train, held_out = pool.split(seed, fold, folds, point.get("share", 1))
                without = None if point.get("without") == NOTHING else point.get("without")
                yield Trial(point, fold, pool, train, held_out, without, run_settings, search)


def _with_budget(search: SearchSettings, grid: Grid, settings: Mapping[str, Any]) -> SearchSettings:
    """Replace the limit of generations, which would stop some runs short, with a budget of evaluations.

    By default, that is what so many generations of --population could make.
    """
    population = settings.get("population", SearchSettings().population)
    default = max(population * ((search.generations or 0) + 1), *grid.get("population", [0]))
    if search.evaluations and "generations" in grid:
        return search
    return replace(search, evaluations=search.evaluations or default, generations=None)


def _run_groups(
    groups: Sequence[Sequence[Trial]], workers: Mapping[str, Any]
) -> Generator[SweepRun, None, None]:
    """Run trials in order. A group's data is prepared once, when the workers are about to need it."""

    def stop_if_abandoned(_: Generation) -> None:
        if abandoned.is_set():
            raise KeyboardInterrupt

    abandoned = threading.Event()  # a thread cannot be killed as a process can, so it is asked to stop
    work = partial(run_task, on_generation=stop_if_abandoned if workers["backend"] == "threads" else None)
    try:
        yield from parallel_map(
            work, (task for group in groups for task in prepare(group, workers["jobs"])), **workers
        )
    finally:
        abandoned.set()
