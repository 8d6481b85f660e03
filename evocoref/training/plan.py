"""From a run's settings to its documents, votes and starting weights."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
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
from evocoref.resolving.voter import Voter
from evocoref.training.adapting import ADAPTING_PULL, GRADIENT, refit_options
from evocoref.training.corpus import labelled
from evocoref.training.genes import bounds, hand_weights, with_useful_genes
from evocoref.training.genome import Genome, Scales
from evocoref.training.material import Material, mention_weights
from evocoref.training.privacy import PrivateWords
from evocoref.training.settings import FROM_INIT, RunSettings

DEFAULT_SET = "paper"

SCALES_SEARCH: Mapping[str, Any] = {"pm": 0.1, "generations": 100}  # for a hundred genes, not thousands

log = logging.getLogger("evocoref")


@dataclass(frozen=True)
class Plan:
    settings: RunSettings  # with the defaults filled in
    search: SearchSettings
    voter: Voter
    init: Model | None
    train_documents: list[Document]
    held_out_documents: list[Document]
    train: Labelled
    held_out: Labelled | None

    @property
    def bounds(self) -> tuple[NDArray, NDArray]:
        return bounds(self.train.ballots.genes, self.voter.votes)

    @property
    def chooses_on_dev(self) -> bool:
        return bool(self.settings.dev) and self.held_out is not None

    def baseline(self) -> NDArray:
        """The weights of `init`, and the hand weights for heuristics that it lacks."""
        genes = self.train.ballots.genes
        hand = hand_weights(genes, self.voter.votes)
        if not self.init:
            return hand
        known = set(self.init.votes)
        defaults = [
            0.0 if gene.partition("[")[0] in known else weight
            for gene, weight in zip(genes, hand, strict=True)
        ]
        return np.array(
            [self.init.weights.get(gene, weight) for gene, weight in zip(genes, defaults, strict=True)]
        )

    def genome(self, start: NDArray | None) -> Genome:
        """What the search evolves, given the starting weights."""
        plain = Genome(self.train, self.held_out, self.bounds, start)
        if self.settings.chromosome != "scales":
            return plain
        if start is None:
            raise EvocorefError("--chromosome scales needs weights to scale. Add --start gradient or hand")
        return Scales.over(plain, self.voter.votes.thresholds)

    def starting_weights(self) -> NDArray | None:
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


def default_pull(start: str) -> float:
    return ADAPTING_PULL if start in FROM_INIT else 0.0


def make_plan(
    settings: RunSettings,
    given: Mapping[str, Any],
    options: ReadOptions | None = None,
    fit_first_pass: bool = True,
) -> Plan:
    """`given` holds the search settings that the user gave."""
    material = Material.read(settings, given.get("seed", 0), options)
    language, init, init_path = material.language, material.init, material.init_path
    lang, train, held_out = language.code, material.train, material.held_out
    name = settings.heuristics or (init.heuristics if init else _default_set(language))
    add = list(map(Path, settings.add))
    rules = init.rules if init and init.heuristics == name else None
    votes = registry.vote_set(language, name, add, settings.off, rules)
    if init and init.heuristics != name:
        if not votes.network:
            cause = f"--init holds weights for the set {init.heuristics!r}, not {name!r}"
            raise EvocorefError(f"{cause}. Leave out --heuristics or --init")
        init = None  # weights evolved without a network do not suit votes that include one
    elif init:
        init.vote_set(add, settings.off)  # only a check: the run trains the set's current version
    if init_path and not (init or votes.network):
        raise InputError(init_path, None, "this is a network without weights. Add --heuristics hybrid")
    from_init = "refit" if votes.start == "gradient" else "init"
    start = settings.start or (from_init if init else votes.start)
    by_names = given.get("fitness") in BY_NAMES
    chromosome = settings.chromosome or ("scales" if by_names and start != "random" else "weights")
    settings = replace(settings, lang=lang, heuristics=name, start=start, chromosome=chromosome)
    suited = SCALES_SEARCH if chromosome == "scales" else {}
    search = SearchSettings(**{"pull": default_pull(start), **votes.search, **suited, **given})

    voter = Voter(material.parsed(settings, search, votes.semantic).language, votes)
    if graphs := voter.user_graphs(list(map(Path, settings.graphs))):
        log.info("%s sentences have a graph of yours", f"{graphs.attach([*train, *held_out]):,}")
    if votes.network:
        network = votes.network.prepare(train, voter, init_path and init_path.parent, search.seed)
        voter = replace(voter, network=network)
    log.info("Casting votes on %s documents", f"{len(train) + len(held_out):,}")
    if init and votes.has_second_pass:  # a model of an earlier version had no other pass
        voter = replace(voter, first_pass=init.first_pass or init.weights)
    data = _training_data(train, voter, init)
    if by_names and not (data.answers.nameable is not None and data.answers.nameable.any()):
        cause = "no labelled pronoun in the training documents has a name or a noun phrase in its chain"
        raise InputError(train[0].source, None, f"{cause}. Choose another --fitness")
    plan = Plan(settings, search, voter, init, train, held_out, data, None)
    if fit_first_pass and votes.has_second_pass and start == "gradient" and not init:
        plan = with_first_pass(plan)
    return replace(plan, held_out=labelled(held_out, plan.voter) if any(d.chains for d in held_out) else None)


def with_first_pass(plan: Plan) -> Plan:
    """The plan with weights fitted to its votes as a first pass, and the votes cast again after that pass."""
    weights = plan.starting_weights()
    assert weights is not None
    fitted = {gene: w for gene, w in zip(plan.train.ballots.genes, weights.tolist(), strict=True) if w}
    voter = replace(plan.voter, first_pass=fitted)
    log.info("Casting the second pass")
    return replace(plan, voter=voter, train=_training_data(plan.train_documents, voter, plan.init))


def _training_data(documents: list[Document], voter: Voter, init: Model | None) -> Labelled:
    data = PrivateWords(documents, voter).removed_from(labelled(documents, voter))
    data = with_useful_genes(data, voter.votes, init.weights if init else ())
    if not data.answers.anaphoric.any():
        cause = "no labelled link in the training documents joins mentions that were detected"
        raise InputError(documents[0].source, None, f"{cause}. Check --lang, or label more")
    return data


def _default_set(language: Language) -> str:
    """The paper's votes lean on a plugin's word lists."""
    planned = DEFAULT_SET in language.sets and not isinstance(language.grammar, LearnedGrammar)
    return DEFAULT_SET if planned else next(iter(language.sets))
