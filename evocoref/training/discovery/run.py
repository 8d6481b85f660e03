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
from evocoref.evolution.settings import WORKER_SETTINGS
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.reports.rule_rows import RuleRow
from evocoref.resolving.linker import VoteLinker
from evocoref.rules.rule import RULES
from evocoref.runtime.parallel import worker_pool
from evocoref.runtime.user_code import file_of
from evocoref.training import folder as files
from evocoref.training.discovery.passes import RuleSearch, with_rules
from evocoref.training.discovery.progress import DiscoveryProgress, RoundResult, front_of
from evocoref.training.discovery.settings import NAMES, DiscoverySettings
from evocoref.training.evaluation import ModelsToScore, evaluate_models
from evocoref.training.inputs import trained_on
from evocoref.training.lifecycle import OpenRun, open_run
from evocoref.training.settings import Corpus
from evocoref.training.worth import rule_rows

_MAY_CHANGE = (*WORKER_SETTINGS, "take")  # on resuming
_FILES = ("corpus", "dev", "partial", "add", "init", "slang", "weight")  # known by content, so they may move


@dataclass(frozen=True)
class Discovery:
    folder: Path
    model: Model
    rules: list[RuleRow]  # those that were found, sorted by the fitness that is lost without each
    front: list[RoundResult]
    scores: dict[str, scoring.Scores]  # on the held-out documents: "rules" and, with `init`, "init"
    record: dict[str, Any]  # what run.json holds


def discover(
    corpus: Corpus = (),
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_round: Callable[[int, int, RoundResult], None] | None = None,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Discovery:
    """Evolve rules on labelled files, or on the bundled threads, and write a run folder.

    `settings` are the flags of the command. `on_round` gets the rounds done and planned, and the last result.
    """
    if corpus:
        settings["corpus"] = corpus
    with open_run("discover", settings, NAMES, out, resume, overwrite, read_options) as run:
        search = RuleSearch.of(DiscoverySettings.of(run.settings), run.read_options)
        run.begin(f"{search.base.lang}-{RULES}", search.settings.record())
        path, identity = run.folder / files.RULES_CHECKPOINT, _identity(search, run.record)
        progress = DiscoveryProgress.load(path, identity) if path.exists() else DiscoveryProgress(identity)

        first, second = (sizes_up_to(size) if size else [] for size in search.settings.passes)
        planned, workers = len(first) + len(second), {name: run.record[name] for name in WORKER_SETTINGS}
        with suppress(KeyboardInterrupt), worker_pool(search_island, **workers) as find:
            for start, sizes in ((0, first), (len(first), second)):
                for result in search.rounds(progress, start, sizes, find):
                    progress.save(path)
                    if on_round:
                        on_round(len(progress.rounds), planned, result)
        if not progress.rounds:
            raise KeyboardInterrupt  # before anything was found
        return _finish(run, search, progress.rounds, interrupted=len(progress.rounds) < planned)


def _identity(search: RuleSearch, record: Mapping[str, Any]) -> dict[str, Any]:
    """Everything on which the result depends. The keys are stored, and appear in error messages."""

    def digest(content: object) -> str:
        return hashlib.sha256(ascii(content).encode()).hexdigest()

    def labels(documents: Sequence[Document]) -> str:
        marked = ([(m.sentence, m.words, m.zero) for m in c.mentions] for d in documents for c in d.chains)
        return digest(([d.posts for d in documents], list(marked)))

    flags = (name for name in NAMES if name not in (*_MAY_CHANGE, *_FILES))
    identity = {f"--{name.replace('_', '-')}": record[name] for name in flags} | {
        "the training data": labels(search.inputs.train),
        "the dev data": labels(search.inputs.held_out),
        "--weight": [given.rpartition("=")[2] for given in record["weight"]],
        "--add": digest([file_of(str(path)).read_bytes() for path in search.add]),
        "--init": digest(search.base.weights),
    }
    return json.loads(json.dumps(identity))


def _finish(run: OpenRun, search: RuleSearch, rounds: list[RoundResult], interrupted: bool) -> Discovery:
    from evocoref.reports.plots import plot_front

    settings, inputs, base = search.settings, search.inputs, search.base
    on_dev = bool(settings.run.dev) and rounds[-1].held_out is not None
    if not (allowed := [r for r in rounds if settings.take is None or len(r.rules) <= settings.take]):
        least = min(len(result.rules) for result in rounds)
        raise EvocorefError(f"no round had as few rules as --take {settings.take}. The fewest were {least}")
    front, chosen = front_of(rounds, on_dev), front_of(allowed, on_dev)[-1]
    source = trained_on(settings.run, inputs.train, inputs.init)
    model = replace(with_rules(base, chosen.rules), trained_on=source)
    trained = VoteLinker(model, search.voter(model))

    baselines = {"init": VoteLinker(base, search.voter(base))} if inputs.init else {}
    models = ModelsToScore(inputs.held_out or inputs.train, baselines, trained)
    evaluation = evaluate_models([models], RULES, held_out=bool(inputs.held_out))
    fitness, step = settings.search.fitness, settings.search.generations or 1
    found = [name for name in model.rules if name not in base.rules]
    rows = rule_rows(model, trained.voter, found, evaluation, fitness)
    by_worth = [*base.rules, *(row.name for row in rows)]
    trained = replace(trained, model=replace(model, rules={name: model.rules[name] for name in by_worth}))
    history = [Generation(step * n, r.train, r.train, r.train, r.held_out) for n, r in enumerate(rounds, 1)]
    drawn = [(len(r.rules), r.conditions, r.train, r.held_out, r in front, r is chosen) for r in rounds]
    summary = {
        "train_documents": len(inputs.train),
        "rounds": len(rounds),
        "rules_found": len(chosen.rules),
        "conditions": chosen.conditions,
        "interrupted": interrupted,
    }
    title, breakdown = f"{model.lang}, rules", evaluation.breakdown()
    model = run.finish(
        trained, evaluation, summary, history, title, breakdown=breakdown, rules=rows, front=drawn
    )

    plot_front(drawn, run.folder / files.FRONT_PLOT, fitness, on_dev)
    for result in front:
        path = (
            run.folder / files.FRONT / f"{len(result.rules):03}-rules-{result.conditions:03}-conditions.txt"
        )
        other = with_rules(base, result.rules)
        files.write_rule_file(other, other.vote_set(search.add), path, f"../{files.MODEL}")
    return Discovery(run.folder, model, rows, front, evaluation.scores, run.record)
