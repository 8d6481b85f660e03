"""`evolve`: one run, from labelled files to a run folder."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from evocoref import registry, scoring
from evocoref.evolution import Generation, SearchResult
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.reports.rule_rows import RuleRow
from evocoref.resolving.linker import VoteLinker
from evocoref.training.adapting import refit
from evocoref.training.corpus import join_labelled
from evocoref.training.evaluation import ModelsToScore, evaluate_models
from evocoref.training.folder import CHECKPOINT
from evocoref.training.inputs import trained_on
from evocoref.training.lifecycle import OpenRun, open_run
from evocoref.training.plan import Plan, make_plan
from evocoref.training.privacy import PrivateWords
from evocoref.training.settings import SETTING_NAMES, Corpus, settings_record

FITTED = ("gradient", "refit")  # the starts that already differ from the baseline

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class Run:
    folder: Path
    model: Model
    history: list[Generation]
    baseline: dict[str, float]  # the hand weights, or those of `init`
    scores: dict[str, scoring.Scores]  # on held-out documents: "hand" or "init", any "start", and "evolved"
    record: dict[str, Any]  # what run.json holds
    added: Sequence[RuleRow] = ()  # the heuristics of --add, with the fitness that is lost without each

    @property
    def weights(self) -> Mapping[str, float]:
        return self.model.weights


def evolve(
    corpus: Corpus = (),
    *,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    on_start: Callable[[Mapping[str, Any]], None] | None = None,
    on_generation: Callable[[Generation], None] | None = None,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Run:
    """Evolve weights on labelled files, or on the bundled threads, and write a run folder.

    `settings` are the flags of `evocoref evolve`, such as `lang="en"`, `pc=0.7` or `dev="dev.conllu"`.
    With `resume`, those left out are taken from the run in `out`. `on_start` gets the final settings.
    """
    from evocoref.training.resuming import describe_inputs, migrate_checkpoint  # this imports numba

    if corpus:
        settings["corpus"] = corpus
    with open_run("evolve", settings, SETTING_NAMES, out, resume, overwrite, read_options) as run:
        plan = make_plan(run.settings, run.read_options)
        inputs = describe_inputs(plan, run.read_options)
        start = plan.starting_weights()
        genome = plan.genome(start)

        name = f"{plan.settings.lang}-{plan.settings.heuristics}"
        run.begin(name, settings_record(plan.settings, plan.search))
        checkpoint = run.folder / CHECKPOINT
        if has_checkpoint := checkpoint.exists():
            migrate_checkpoint(checkpoint, plan, genome, inputs)
        log.info("Evolving %s genes in %s", f"{len(genome.train.ballots.genes):,}", run.folder)
        if on_start:
            on_start(run.record)
        result = genome.search(
            plan.search,
            choose_on_dev=plan.chooses_on_dev,
            checkpoint=checkpoint,
            resume=has_checkpoint,
            on_generation=on_generation,
            inputs=inputs,
        )
        return _finish(run, plan, result, start)


def _finish(run: OpenRun, plan: Plan, result: SearchResult, start: NDArray | None) -> Run:
    from evocoref.training.worth import rule_rows  # this imports numba

    evolved = plan.model(result.weights)
    model = _with_final_fit(plan, evolved)
    baseline = plan.model(plan.baseline())
    baseline_weights = dict.fromkeys(model.weights, 0.0) | dict(baseline.weights)
    baselines = {"init" if plan.init else "hand": VoteLinker(baseline, plan.voter)}
    if start is not None and plan.settings.start in FITTED:
        baselines["start"] = VoteLinker(plan.model(start), plan.voter)
    gold = plan.held_out_documents or plan.train_documents
    models = ModelsToScore(gold, baselines, VoteLinker(evolved, plan.voter))
    evaluation = evaluate_models([models], "evolved", held_out=bool(plan.held_out_documents))

    added = dict.fromkeys(
        h.name for path in plan.settings.add for h in registry.heuristics_in_file(Path(path))
    )
    names = [name for name in added if name in model.votes]
    rows = rule_rows(evolved, plan.voter, names, evaluation, plan.search.fitness)
    ballots = plan.train.ballots
    summary = {
        "train_documents": len(plan.train_documents),
        "final_fit": model is not evolved,
        "genes": len(ballots.genes),
        "mentions": ballots.mention_count,
        "candidates": len(ballots.antecedents),
        "nonzeros": ballots.nonzeros,
        "evaluations": result.evaluations,
        "search_seconds": round(result.search_seconds, 3),
        "chosen_generation": result.generation,
        "interrupted": result.interrupted,
    }
    model = run.finish(
        VoteLinker(model, plan.voter),
        evaluation,
        summary,
        result.history,
        f"{model.lang}, {model.heuristics} votes, Pc {plan.search.pc:g}, Pm {plan.search.pm:g}",
        breakdown=evaluation.breakdown(),
        weights=model.weights,
        baseline=baseline_weights,
        rules=rows,
    )
    return Run(run.folder, model, result.history, baseline_weights, evaluation.scores, run.record, rows)


def _with_final_fit(plan: Plan, model: Model) -> Model:
    """Refit an adapted model to the held-out documents too, since a user who adapts has few labels."""
    if not plan.init or plan.settings.dev or plan.held_out is None:
        return model
    documents = [*plan.train_documents, *plan.held_out_documents]
    log.info("Fitting to all %s documents", f"{len(documents):,}")
    data = join_labelled([plan.train, plan.held_out])
    fitted = refit(model, data, PrivateWords(documents, plan.voter), plan.voter.votes, plan.search.pull)
    return replace(fitted, trained_on=trained_on(plan.settings, documents, plan.init))
