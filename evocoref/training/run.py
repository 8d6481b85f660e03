"""`evolve`: one run, from labelled files to a run folder."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from evocoref import registry, scoring
from evocoref.errors import EvocorefError
from evocoref.evolution import Generation, Population, SearchResult, SearchSettings
from evocoref.evolution.settings import check_whole_number
from evocoref.evolution.space import Space
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.reports.plots import save_figure
from evocoref.reports.rule_rows import RuleRow
from evocoref.reports.trade_off import TradeOff, trade_off_figure
from evocoref.resolving.linker import VoteLinker
from evocoref.training.adapting import refit
from evocoref.training.corpus import join_labelled
from evocoref.training.evaluation import Evaluation, ModelsToScore, evaluate_models
from evocoref.training.folder import CHECKPOINT, FRONT_PLOT, FRONT_TABLE, write_table
from evocoref.training.genome import Genome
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
    stages: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # the weights behind each score
    worth: Mapping[str, float] = field(default_factory=dict)  # the fitness lost without each heuristic
    front: Sequence[TradeOff] = ()  # of an engine with several objectives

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
    on_population: Callable[[Population], None] | None = None,
    take: int | None = None,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Run:
    """Evolve weights on labelled files, or on the bundled threads, and write a run folder.

    `settings` are the flags of `evocoref evolve`, such as `lang="en"`, `pc=0.7` or `dev="dev.conllu"`.
    `selection`, `crossover`, `mutation`, `fitness` and `add` also take functions, and `engine` an object.
    With `resume`, settings that are left out come from the run in `out`, but such parts must be given again.
    `on_start` gets the final settings. `take` makes that point of NSGA-II's front the model.
    """
    from evocoref.evolution.engines import make_engine
    from evocoref.evolution.engines.protocol import objectives_of
    from evocoref.training.resuming import describe_inputs, migrate_checkpoint  # this imports numba

    if corpus:
        settings["corpus"] = corpus
    with open_run("evolve", settings, SETTING_NAMES, out, resume, overwrite, read_options) as run:
        plan = make_plan(run.settings, run.read_options)
        inputs = describe_inputs(plan, run.read_options)
        start = plan.starting_weights()
        genome = plan.genome(start)
        space = Space.of(len(genome.train.ballots.genes), *genome.bounds, genome.start)
        engine = make_engine(space, plan.search)  # so that a faulty one is refused before the folder is taken
        if take is not None:
            check_whole_number("take", take, 1)
            if not objectives_of(engine):
                raise EvocorefError("--take chooses a point of a front, which needs --engine nsga2")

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
            on_population=on_population,
            inputs=inputs,
        )
        return _finish(run, plan, genome, result, start, take)


def _finish(
    run: OpenRun, plan: Plan, genome: Genome, result: SearchResult, start: NDArray | None, take: int | None
) -> Run:
    from evocoref.training.choosing import ranked_heuristics  # these import numba
    from evocoref.training.front import trade_offs
    from evocoref.training.worth import rule_rows

    front, chromosome = ([], result.weights) if result.survivors is None else trade_offs(genome, result, take)
    models = {"init" if plan.init else "hand": plan.model(plan.baseline())}
    if start is not None and plan.settings.start in FITTED:
        models["start"] = plan.model(start)
    models["evolved"] = plan.model(genome.weights(chromosome))
    evaluation, saved = _evaluate_and_choose(plan, models, may_choose=take is None)
    front = [point._replace(taken=point.taken and saved == "evolved") for point in front]
    chosen = models[saved]
    model = chosen if take else _with_final_fit(plan, chosen)
    if model is not chosen:
        models["final"] = model
    stages = {name: dict.fromkeys(model.weights, 0.0) | dict(m.weights) for name, m in models.items()}

    added = [
        h.name for given in registry.as_added(plan.settings.add) for h in registry.added_heuristics(given)
    ]
    names = [name for name in dict.fromkeys(added) if name in model.votes]
    rows = rule_rows(chosen, plan.voter, names, evaluation, plan.search.fitness)
    worth = ranked_heuristics(plan.scored_data, chosen, plan.search.fitness) if plan.scored_data else {}
    ballots = plan.train.ballots
    summary = {
        "train_documents": len(plan.train_documents),
        "saved": saved,
        "take": take,
        "final_fit": model is not chosen,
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
        f"{model.lang}, {model.heuristics} votes, {_search_title(plan.search)}",
        breakdown=evaluation.breakdown(),
        weights=model.weights,
        stages=stages,
        worth=worth,
        rules=rows,
        trade_offs=front,
    )
    if front:
        write_table(run.folder / FRONT_TABLE, front)
        save_figure(trade_off_figure(front, plan.chooses_on_dev), run.folder / FRONT_PLOT)
    baseline, scores = next(iter(stages.values())), evaluation.scores
    return Run(run.folder, model, result.history, baseline, scores, run.record, rows, stages, worth, front)


def _evaluate_and_choose(plan: Plan, models: Mapping[str, Model], may_choose: bool) -> tuple[Evaluation, str]:
    """Score a run's models, and name the one to save. The evaluation's calibration is for that one."""
    from evocoref.training.choosing import evolution_lost, link_scores

    def evaluated(trained: str, others: Iterable[str]) -> Evaluation:
        baselines = {name: VoteLinker(models[name], plan.voter) for name in others}
        gold = plan.held_out_documents or plan.train_documents
        fold = ModelsToScore(gold, baselines, VoteLinker(models[trained], plan.voter))
        return evaluate_models([fold], trained, held_out=bool(plan.held_out_documents))

    evaluation = evaluated("evolved", list(models)[:-1])
    scores = evaluation.scores
    if plan.scored_data:
        for name, links in zip(models, link_scores(plan.scored_data, list(models.values())), strict=True):
            scores[name].links = links
    comparable = may_choose and "start" in models
    if comparable and plan.held_out and evolution_lost(plan.held_out, models, scores, plan.search.fitness):
        return replace(evaluated("start", ()), scores=scores), "start"
    return evaluation, "evolved"


def _search_title(search: SearchSettings) -> str:
    is_genetic = search.engine in ("deap", "pygad")
    title = f"Pc {search.pc:g}, Pm {search.pm:g}" if is_genetic else f"engine {Path(search.engine).name}"
    return title + ", with restarts" * bool(search.restart)


def _with_final_fit(plan: Plan, model: Model) -> Model:
    """Refit an adapted model to the held-out documents too, since a user who adapts has few labels."""
    if not plan.init or plan.settings.dev or plan.held_out is None:
        return model
    documents = [*plan.train_documents, *plan.held_out_documents]
    log.info("Fitting to all %s documents", f"{len(documents):,}")
    data = join_labelled([plan.train, plan.held_out])
    fitted = refit(model, data, PrivateWords(documents, plan.voter), plan.voter.votes, plan.search.pull)
    return replace(fitted, trained_on=trained_on(plan.settings, documents, plan.init))
