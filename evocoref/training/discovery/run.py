"""`discover`: one run, from labelled files to a folder with rules."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref import scoring
from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.evolution import Generation
from evocoref.evolution.rules.rounds import search_island, sizes_up_to
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.reports.rule_rows import RuleRow
from evocoref.resolving.linker import VoteLinker
from evocoref.rules.rule import RULES
from evocoref.runtime.parallel import worker_pool
from evocoref.training import folder as files
from evocoref.training.calibrating import calibrate
from evocoref.training.discovery.passes import Workshop, with_rules
from evocoref.training.discovery.progress import CHECKPOINT, Point, Progress, front_of
from evocoref.training.discovery.settings import NAMES, DiscoverySettings
from evocoref.training.judging import judge, trained_on
from evocoref.training.worth import rule_rows

FRONT, FRONT_PLOT = "front", "front.png"
_MAY_CHANGE = ("jobs", "backend", "scheduler", "take")  # on resuming
_FILES = ("corpus", "dev", "partial", "add", "init", "slang", "weight")  # known by content, so they may move


@dataclass(frozen=True)
class Discovery:
    folder: Path
    model: Model
    rules: list[RuleRow]  # those that were found, by what is lost without each
    front: list[Point]
    scores: dict[str, scoring.Scores]  # on the held-out documents: "rules" and, with `init`, "init"
    record: dict[str, Any]  # what run.json holds


@files.sole_run
def discover(
    corpus: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_round: Callable[[int, int, Point], None] | None = None,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Discovery:
    """Evolve rules on labelled files, or on the bundled threads, and write a run folder.

    `settings` are the flags of the command. `on_round` gets the rounds done and planned, and a point.
    """
    folder = None if out is None else Path(out)
    if corpus:
        settings["corpus"] = corpus
    stored = files.claim(folder, resume, overwrite, "discover")
    no_scheduler = {"scheduler": None} if "backend" in settings else {}  # it belongs to the old backend
    given = DiscoverySettings.of({n: stored[n] for n in NAMES if n in stored} | no_scheduler | settings)
    read_options = (read_options or ReadOptions()).resumed(stored.get("reading"))
    shop = Workshop.of(given, read_options)
    folder = folder or files.new_folder(f"{shop.base.lang}-{RULES}")
    record, path = shop.settings.record() | {"reading": read_options.flags()}, folder / CHECKPOINT
    identity = _identity(shop, record)
    progress = Progress.load(path, identity) if resume and path.exists() else Progress(identity)
    if not resume:
        files.begin(folder, record)

    first, second = (sizes_up_to(size) if size else [] for size in given.passes)
    search, planned = given.search, len(first) + len(second)
    with (
        suppress(KeyboardInterrupt),
        worker_pool(search_island, search.jobs, search.backend, search.scheduler) as find,
    ):
        for start, sizes in ((0, first), (len(first), second)):
            for point in shop.rounds(progress, start, sizes, find):
                progress.save(path)
                if on_round:
                    on_round(len(progress.points), planned, point)
    if not progress.points:
        raise KeyboardInterrupt  # before anything was found
    return _finish(shop, progress.points, folder, record | {"interrupted": len(progress.points) < planned})


def _identity(shop: Workshop, record: Mapping[str, Any]) -> dict[str, Any]:
    def digest(content: object) -> str:
        return hashlib.sha256(ascii(content).encode()).hexdigest()

    def labels(documents: Sequence[Document]) -> str:
        marked = ([(m.sentence, m.words, m.zero) for m in c.mentions] for d in documents for c in d.chains)
        return digest(([d.posts for d in documents], list(marked)))

    flags = (name for name in NAMES if name not in (*_MAY_CHANGE, *_FILES))
    identity = {f"--{name.replace('_', '-')}": record[name] for name in flags} | {
        "the training data": labels(shop.material.train),
        "the dev data": labels(shop.material.held_out),
        "--weight": [given.rpartition("=")[2] for given in record["weight"]],
        "--add": digest([path.read_bytes() for path in shop.add]),
        "--init": digest(shop.base.weights),
    }
    return json.loads(json.dumps(identity))


def _finish(shop: Workshop, points: list[Point], folder: Path, record: dict[str, Any]) -> Discovery:
    from evocoref.reports.plots import plot_fitness, plot_front
    from evocoref.reports.run_page import write_run_page

    settings, material = shop.settings, shop.material
    on_dev = bool(settings.run.dev) and points[-1].held_out is not None
    front, most = front_of(points, on_dev), settings.sizes.take
    if not (allowed := [own for own in points if most is None or len(own.rules) <= most]):
        least = min(len(own.rules) for own in points)
        raise EvocorefError(f"no round had as few rules as --take {most}. The fewest were {least}")
    chosen = front_of(allowed, on_dev)[-1]
    source = trained_on(settings.run, material.train, material.init)
    model = replace(with_rules(shop.base, chosen.rules), trained_on=source)
    voter = shop.voter(model)
    if material.held_out:
        model = replace(model, calibration=calibrate(VoteLinker(model, voter), material.held_out))
    if voter.network:
        voter.network.save(folder)
    model = replace(model, path=folder / files.MODEL)
    files.clear_rule_files(folder)
    model.save(folder / files.MODEL)
    files.write_rule_file(model, voter.votes, folder / files.RULE_FILE, files.MODEL)
    for point in front:
        path = folder / FRONT / f"{len(point.rules):03}-rules-{point.conditions:03}-conditions.txt"
        other = with_rules(shop.base, point.rules)
        files.write_rule_file(other, other.vote_set(shop.add), path, f"../{files.MODEL}")

    gold = material.held_out or material.train
    linkers = {"init": VoteLinker(shop.base, shop.voter(shop.base))} if material.init else {}
    scores, resolutions, breakdown = judge(linkers | {RULES: VoteLinker(model, voter)}, gold)
    fitness, step = settings.search.fitness, max(settings.search.generations, 1)
    found = [name for name in model.rules if name not in shop.base.rules]
    rows = rule_rows(model, voter, found, gold, resolutions, fitness)
    history = [Generation(step * n, p.train, p.train, p.train, p.held_out) for n, p in enumerate(points, 1)]
    record |= {
        "train_documents": len(material.train),
        "held_out_documents": len(material.held_out),
        "rounds": len(points),
        "rules_found": len(chosen.rules),
        "conditions": chosen.conditions,
    }
    files.write_run(folder, record | {"scores": {name: own.to_json() for name, own in scores.items()}})
    files.write_history(folder, history)
    plot_fitness({folder.name: history}, folder / files.PLOT, f"{model.lang}, rules", fitness, on_dev)
    drawn = [(len(p.rules), p.conditions, p.train, p.held_out, p in front, p is chosen) for p in points]
    plot_front(drawn, folder / FRONT_PLOT, fitness, on_dev)
    write_run_page(
        folder / files.REPORT,
        run=record,
        history=history,
        scores=scores,
        breakdown=breakdown,
        rules=rows,
        front=drawn,
    )
    return Discovery(folder, model, rows, front, scores, record)
