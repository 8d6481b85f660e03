"""Modules that have moved since a release stay importable by their old paths."""

import importlib
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType

# The core's moves, as {old: new}. Modules in braces moved together and kept their names.
MOVED = {
    "{files,parallel}": "runtime",
    "{batches,linker,resolver,spacy_component,voter}": "resolving",
    "ballots": "voting.ballots",
    "evaluation": "scoring.evaluation",
    "keywords": "search.query",
    "tally": "resolving.decoder",
    "corpora": "training.datasets",
    "corpora.{download,statistics}": "training.datasets",
    "evolution.{assignment,blocks,conll,dominance,lanes,packing,shortlist}": "evolution.kernel",
    "evolution.islands": "evolution.kernel.components",
    "evolution.key": "evolution.kernel.gold",
    "evolution.randomness": "evolution.engines.randomness",
    "formats.{anchoring,brackets,conll2012,conllu,conllu_rows,conllu_writer}": "formats.corpora",
    "formats.{entities,heads,spacing,turns}": "formats.corpora",
    "formats.{bluesky,mastodon,reddit,twitter}": "formats.platforms",
    "formats.tables": "formats.generic.tables",
    "formats.{graphml,records,results}": "formats.writers",
    "formats.own_graphs": "resolving.own_graphs",
    "formats.spool": "formats.threads.spool",
    "reports.terminal": "runtime.terminal",
    "training.ballot_cache": "training.caches.ballots",
    "training.bundled": "training.datasets.bundled",
    "training.parse_cache": "training.caches.parses",
    "training.sweep": "training.sweeps",
    "training.sweep_folder": "training.sweeps.folder",
    "training.sweep_grid": "training.sweeps.grid",
    "training.sweep_trials": "training.sweeps.trials",
}


class _OldPaths:
    """An import finder and loader that gives the new module itself, so that no class exists twice."""

    def __init__(self) -> None:
        self.new_paths: dict[str, str] = {}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.new_paths else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self.new_paths[module.__name__])


_FINDER = _OldPaths()


def keep_old_paths(package: str, moved: Mapping[str, str], to_package: str | None = None) -> None:
    """Register a table such as `MOVED`. Its old paths lie in `package`, and so by default do the new."""
    for old, new in moved.items():
        folder, _, names = old.removesuffix("}").partition("{")
        paths = {folder + name: f"{new}.{name}" for name in names.split(",")} if names else {old: new}
        for before, now in paths.items():
            _FINDER.new_paths[f"{package}.{before}"] = f"{to_package or package}.{now}"
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
