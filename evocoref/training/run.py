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
from evocoref.training import folder as files
from evocoref.training.adapting import joined, refitted
from evocoref.training.calibrating import calibrate
from evocoref.training.judging import judge, trained_on
from evocoref.training.plan import Plan, make_plan
from evocoref.training.privacy import PrivateWords
from evocoref.training.resuming.inputs import describe_inputs
from evocoref.training.settings import settings_in, settings_record, split_settings
from evocoref.voting.heuristics import heuristic_of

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
    added: Sequence[RuleRow] = ()  # what the heuristics of --add are worth

    @property
    def weights(self) -> Mapping[str, float]:
        return self.model.weights


@files.sole_run
def evolve(
    corpus: str | PathLike[str] | Sequence[str | PathLike[str]] = (),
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
    from evocoref.evolution import search
    from evocoref.training.resuming.upgrade import upgrade_checkpoint

    folder = None if out is None else Path(out)
    if corpus:
        settings["corpus"] = corpus
    if stored := files.claim(folder, resume, overwrite, "evolve"):
        no_scheduler = {"scheduler": None} if "backend" in settings else {}  # it belongs to the old backend
        settings = settings_in(stored) | no_scheduler | settings
    read_options = (read_options or ReadOptions()).resumed(stored.get("reading"))
    plan = make_plan(*split_settings(settings), read_options)
    inputs = describe_inputs(plan, read_options)
    start = plan.starting_weights()
    genome = plan.genome(start)

    folder = folder or files.new_folder(f"{plan.settings.lang}-{plan.settings.heuristics}")
    record = settings_record(plan.settings, plan.search) | {"reading": read_options.flags()}
    checkpoint = folder / files.CHECKPOINT
    if not resume:
        files.begin(folder, record)
    elif checkpoint.exists():
        upgrade_checkpoint(checkpoint, plan, genome, inputs)
    log.info("Evolving %s genes in %s", f"{len(genome.train.ballots.genes):,}", folder)
    if on_start:
        on_start(record)
    result = search(
        genome.train,
        *genome.bounds,
        plan.search,
        start=genome.start,
        dev=genome.held_out,
        choose_on_dev=plan.chooses_on_dev,
        checkpoint=checkpoint,
        resume=resume and checkpoint.exists(),
        on_generation=on_generation,
        inputs=inputs,
    )
    return _finish(plan, replace(result, weights=genome.weights(result.weights)), start, folder, record)


def _finish(
    plan: Plan, result: SearchResult, start: NDArray | None, folder: Path, record: dict[str, Any]
) -> Run:
    from evocoref.reports.plots import plot_fitness
    from evocoref.reports.run_page import write_run_page
    from evocoref.training.worth import rule_rows

    model = replace(_model(plan, result.weights), path=folder / files.MODEL)
    linker = VoteLinker(model, plan.voter)
    if plan.held_out_documents:
        model = replace(model, calibration=calibrate(linker, plan.held_out_documents))
    if plan.voter.network:
        plan.voter.network.save(folder)
    evolved, model = model, _with_final_fit(plan, model)
    model.save(folder / files.MODEL)
    files.write_history(folder, result.history)

    baseline = _model(plan, plan.baseline())
    baseline = replace(baseline, weights=dict.fromkeys(model.weights, 0.0) | dict(baseline.weights))
    gold = plan.held_out_documents or plan.train_documents
    models = {"init" if plan.init else "hand": baseline}
    if start is not None and plan.settings.start in FITTED:
        models["start"] = _model(plan, start)
    linkers = {name: VoteLinker(own, plan.voter) for name, own in (models | {"evolved": evolved}).items()}
    scores, resolutions, breakdown = judge(linkers, gold)
    added = [own.name for path in plan.settings.add for own in registry.heuristics_in_file(Path(path))]
    own = [name for name in dict.fromkeys(added) if name in model.votes]
    added_rows = rule_rows(evolved, plan.voter, own, gold, resolutions, plan.search.fitness)
    files.clear_rule_files(folder)
    if model.rules:
        files.write_rule_file(model, plan.voter.votes, folder / files.RULE_FILE, files.MODEL)
    ballots = plan.train.ballots
    record |= {
        "train_documents": len(plan.train_documents),
        "held_out_documents": len(plan.held_out_documents),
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
    files.write_run(folder, record | {"scores": {name: found.to_json() for name, found in scores.items()}})
    title = f"{model.lang}, {model.heuristics} votes, Pc {plan.search.pc:g}, Pm {plan.search.pm:g}"
    plot_fitness(
        {folder.name: result.history}, folder / files.PLOT, title, plan.search.fitness, plan.chooses_on_dev
    )
    write_run_page(
        folder / files.REPORT,
        run=record,
        history=result.history,
        weights=model.weights,
        baseline=baseline.weights,
        descriptions={heuristic.name: heuristic.description for heuristic in plan.voter.votes.heuristics},
        scores=scores,
        breakdown=breakdown,
        rules=added_rows,
        in_words=linker.in_words,
    )
    return Run(folder, model, result.history, dict(baseline.weights), scores, record, added_rows)


def _with_final_fit(plan: Plan, model: Model) -> Model:
    """Whoever adapts a model has few labels, so it learns those that were held out for its scores too."""
    if not plan.init or plan.settings.dev or plan.held_out is None:
        return model
    documents = [*plan.train_documents, *plan.held_out_documents]
    log.info("Fitting to all %s documents", f"{len(documents):,}")
    data = joined([plan.train, plan.held_out])
    fitted = refitted(model, data, PrivateWords(documents, plan.voter), plan.voter.votes, plan.search.pull)
    return replace(fitted, trained_on=trained_on(plan.settings, documents, plan.init))


def _model(plan: Plan, chromosome: NDArray) -> Model:
    settings, votes = plan.settings, plan.voter.votes
    names = [heuristic.name for heuristic in votes.heuristics]
    weights = {
        g: round(w, 3) + 0.0 for g, w in zip(plan.train.ballots.genes, chromosome.tolist(), strict=True)
    }
    if plan.init:  # genes that this corpus never voted keep their weight, unless their heuristic has gone
        weights = {g: w for g, w in plan.init.weights.items() if heuristic_of(g) in names} | weights
    source = trained_on(settings, plan.train_documents, plan.init)
    first_pass = {g: w for g, w in (plan.voter.first_pass or {}).items() if heuristic_of(g) in names}
    model = Model(settings.lang or "", settings.heuristics or "", weights, names, votes.version, source)
    model = replace(model, first_pass=first_pass, grammar=getattr(plan.voter.language.grammar, "learned", {}))
    if not plan.init:
        return model
    rules = {name: rule for name, rule in plan.init.rules.items() if name in names}
    return replace(model, calibration=plan.init.calibration, rules=rules)
