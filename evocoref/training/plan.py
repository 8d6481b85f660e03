"""From a run's settings to its documents, votes and starting weights. `evolve` and `sweep` share this."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref.evolution import Labelled, SearchSettings
from evocoref.evolution.settings import BY_NAMES
from evocoref.formats import ReadOptions
from evocoref.language import Language
from evocoref.linguistics.learned_grammar import LearnedGrammar
from evocoref.model import Model
from evocoref.resolving.user_graphs import GraphCounts
from evocoref.resolving.voter import Voter
from evocoref.training.adapting import ADAPTING_PULL, GRADIENT, refit_options
from evocoref.training.corpus import check_trainable, labelled
from evocoref.training.genes import bounds, by_gene, hand_weights, with_useful_genes
from evocoref.training.genome import Genome, ScaledGenome
from evocoref.training.inputs import RunInputs, mention_weights, trained_on
from evocoref.training.privacy import PrivateWords
from evocoref.training.settings import FROM_INIT, RunSettings, split_settings
from evocoref.voting import VoteSet
from evocoref.voting.heuristics import heuristic_of

DEFAULT_SET = "paper"
SCALES_SEARCH: Mapping[str, Any] = {"pm": 0.1, "generations": 100}  # for a hundred genes, not thousands
# From random weights, a population settles on a local optimum: see experiments/stalling.py.
RESTART, RESTARTING_ENGINES = 100, ("deap", "pygad", "cma")

Caster = Callable[[Sequence[Document], Voter], Labelled]  # gives the ballots and answers of some documents

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class Setup:
    """A run before any vote is cast: its settings with their defaults, its voter and its parsed documents."""

    settings: RunSettings
    search: SearchSettings
    voter: Voter
    init: Model | None
    train_documents: list[Document]
    held_out_documents: list[Document]

    @property
    def init_weights(self) -> Mapping[str, float]:
        return self.init.weights if self.init else {}

    def training_data(self, cast: Caster = labelled) -> Labelled:
        """The votes on the training documents, without the private and the rare genes."""
        data = PrivateWords(self.train_documents, self.voter).removed_from(
            cast(self.train_documents, self.voter)
        )
        return with_useful_genes(data, self.voter.votes, self.init_weights)

    def plan(self, train: Labelled) -> "Plan":
        return Plan(**vars(self), train=train)


@dataclass(frozen=True)
class Plan(Setup):
    """A run that is ready to search."""

    train: Labelled
    held_out: Labelled | None = None

    @property
    def bounds(self) -> tuple[NDArray, NDArray]:
        return bounds(self.train.ballots.genes, self.voter.votes)

    @property
    def chooses_on_dev(self) -> bool:
        return bool(self.settings.dev) and self.held_out is not None

    @property
    def scored_data(self) -> Labelled | None:
        """The votes on the documents that the run is scored on, or None if those have no labels."""
        return self.held_out if self.held_out_documents else self.train

    def baseline(self) -> NDArray:
        """The weights of `init`, and the hand weights for heuristics that it lacks."""
        genes = self.train.ballots.genes
        known = set(self.init.votes if self.init else ())
        hand = zip(genes, hand_weights(genes, self.voter.votes), strict=True)
        return np.array([self.init_weights.get(g, 0.0 if heuristic_of(g) in known else w) for g, w in hand])

    def starting_weights(self) -> NDArray | None:
        """The weights that --start asks for, or None for random ones."""
        from evocoref.evolution import fit_gradient

        if self.settings.start == "random":
            return None
        if self.settings.start == "hand":
            return hand_weights(self.train.ballots.genes, self.voter.votes)
        if self.settings.start == "init":
            return self.baseline()
        log.info("Fitting %s genes by gradient", f"{len(self.train.ballots.genes):,}")
        start = self.baseline()  # the L2 penalty keeps rare genes near these weights
        options = {**GRADIENT, **self.voter.votes.gradient}
        if self.settings.start == "refit":
            options = refit_options(self.train, self.voter.votes, self.search.pull)
        if self.settings.weight:
            options["mention_weights"] = mention_weights(
                self.settings, self.train_documents, self.train.ballots
            )
        return fit_gradient(self.train, *self.bounds, start=start, jobs=self.search.jobs, **options)

    def with_second_pass(self, cast: Caster = labelled) -> "Plan":
        """Fit a first pass to the training votes and cast them again after it, if the run needs that."""
        if self.init or not self.voter.votes.has_second_pass or self.settings.start != "gradient":
            return self
        weights = self.starting_weights()
        assert weights is not None
        fitted = {gene: w for gene, w in zip(self.train.ballots.genes, weights.tolist(), strict=True) if w}
        plan = replace(self, voter=replace(self.voter, first_pass=fitted))
        log.info("Casting the second pass")
        return replace(plan, train=plan.training_data(cast))

    def genome(self, start: NDArray | None) -> Genome:
        """What the search evolves, given the starting weights."""
        plain = Genome(self.train, self.held_out, self.bounds, start)
        if self.settings.chromosome != "scales":
            return plain
        if start is None:
            raise EvocorefError("--chromosome scales needs weights to scale. Add --start gradient or hand")
        return ScaledGenome.over(plain, self.voter.votes.thresholds)

    def model(self, weights: NDArray) -> Model:
        """The model with these weights. Genes of `init` that the corpus never voted keep theirs."""
        settings, voter, init = self.settings, self.voter, self.init
        names = [heuristic.name for heuristic in voter.votes.heuristics]

        def switched_on(values: Mapping[str, Any]) -> dict[str, Any]:
            return {gene: value for gene, value in values.items() if heuristic_of(gene) in names}

        return Model(
            lang=settings.lang or "",
            heuristics=settings.heuristics or "",
            weights=switched_on(self.init_weights) | by_gene(self.train.ballots.genes, weights),
            votes=names,
            set_version=voter.votes.version,
            trained_on=trained_on(settings, self.train_documents, init),
            first_pass=switched_on(voter.first_pass or {}),
            calibration=init.calibration if init else {},
            rules=switched_on(init.rules if init else {}),
            grammar=getattr(voter.language.grammar, "learned", {}),
        )


def make_plan(given: Mapping[str, Any], options: ReadOptions | None = None) -> Plan:
    """Read, parse and vote on a run's documents. `given` has keyword arguments of `evolve`."""
    setup = set_up(given, options)
    log.info("Casting votes on %s documents", f"{len(setup.train_documents + setup.held_out_documents):,}")
    train = setup.training_data()
    check_trainable(train, setup.train_documents, setup.search.fitness)
    plan = setup.plan(train).with_second_pass()
    if any(document.chains for document in plan.held_out_documents):
        return replace(plan, held_out=labelled(plan.held_out_documents, plan.voter))
    return plan


def set_up(given: Mapping[str, Any], options: ReadOptions | None = None) -> Setup:
    """Read and parse a run's documents, choose its votes, and load or train any network that they need."""
    settings, given_search = split_settings(given)
    inputs = RunInputs.read(settings, given_search.get("seed", 0), options)
    name = settings.heuristics or (inputs.init.heuristics if inputs.init else _default_set(inputs.language))
    votes, init = _votes_and_init(name, settings, inputs)
    settings = replace(settings, lang=inputs.language.code, heuristics=name)
    settings, search = with_defaults(settings, given_search, votes, init)

    voter = Voter(inputs.parsed(settings, search, votes.semantic).language, votes)
    init_folder = inputs.init_path and inputs.init_path.parent
    if graphs := voter.user_graphs(settings.graphs, init_folder):
        documents, counts = [*inputs.train, *inputs.held_out], GraphCounts()
        graphs.attach(documents, inputs.language.code)
        counts.add(documents)
        counts.report()
    if votes.network:
        voter = replace(voter, network=votes.network.prepare(inputs.train, voter, init_folder, search.seed))
    if init and votes.has_second_pass:
        voter = replace(voter, first_pass=init.first_pass_weights)
    return Setup(settings, search, voter, init, inputs.train, inputs.held_out)


def with_defaults(
    settings: RunSettings, given_search: Mapping[str, Any], votes: VoteSet, init: Model | None
) -> tuple[RunSettings, SearchSettings]:
    """Fill in the settings whose defaults depend on the vote set, on `init` or on each other."""
    from_init = "refit" if votes.start == "gradient" else "init"
    start = settings.start or (from_init if init else votes.start)
    by_names = given_search.get("fitness") in BY_NAMES
    chromosome = settings.chromosome or ("scales" if by_names and start != "random" else "weights")
    defaults = {"pull": ADAPTING_PULL if start in FROM_INIT else 0.0, **votes.search}
    if chromosome == "scales":
        defaults |= SCALES_SEARCH
    if start == "random" and given_search.get("engine", "deap") in RESTARTING_ENGINES:
        defaults["restart"] = RESTART
    if given_search.get("evaluations"):
        defaults["generations"] = None
    search = SearchSettings(**{**defaults, **given_search})
    return replace(settings, start=start, chromosome=chromosome), search


def _votes_and_init(name: str, settings: RunSettings, inputs: RunInputs) -> tuple[VoteSet, Model | None]:
    """The vote set of that name, and the model of --init if its weights are for that set."""
    add, init = registry.as_added(settings.add), inputs.init
    rules = init.rules if init and init.heuristics == name else None
    votes = registry.vote_set(inputs.language, name, add, settings.off, rules)
    if init and init.heuristics != name:
        if not votes.network:
            cause = f"--init holds weights for the set {init.heuristics!r}, not {name!r}"
            raise EvocorefError(f"{cause}. Leave out --heuristics or --init")
        init = None  # weights evolved without a network do not suit votes that include one
    elif init:
        init.vote_set(add, settings.off)  # only a check: the run trains the set's current version
    if inputs.init_path and not (init or votes.network):
        raise InputError(inputs.init_path, None, "this is a network without weights. Add --heuristics hybrid")
    return votes, init


def _default_set(language: Language) -> str:
    """The paper's set, unless the language has no plugin to supply the word lists that it needs."""
    has_plugin = not isinstance(language.grammar, LearnedGrammar)
    return DEFAULT_SET if has_plugin and DEFAULT_SET in language.sets else next(iter(language.sets))
