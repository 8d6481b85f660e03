"""From a run's settings to its documents, votes and starting weights."""

import logging
import random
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
from evocoref.formats import ReadOptions
from evocoref.formats.inputs import list_files
from evocoref.model import Model, find_model, read_record
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled, parse_gold, read_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads
from evocoref.training.genes import bounds, hand_weights, with_useful_genes
from evocoref.training.genome import Genome, Scales
from evocoref.training.privacy import personal_words, without_people
from evocoref.training.settings import FROM_INIT, RunSettings, split_weight

DEFAULT_LANG, DEFAULT_SET = "es", "paper"
HELD_OUT_SHARE = 0.2
ADAPTING_PULL = 2.0  # the default --pull with --init
REFIT_L2 = 0.25  # times --pull and the mentions, since the fit's loss is a sum and fitness is a mean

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
            l2 = REFIT_L2 * self.search.pull * self.train.ballots.mention_count
            options["l2"] = max(options["l2"], l2)
        if self.settings.weight:
            options["mention_weights"] = self._mention_weights()
        return fit_gradient(self.train, *self.bounds, start=start, jobs=self.search.jobs, **options)

    def _mention_weights(self) -> NDArray:
        given = map(split_weight, self.settings.weight)
        by_file = {file.resolve(): weight for path, weight in given for file in list_files([path])}
        sources = {document.source for document in self.train_documents}
        by_source = {source: by_file.get(Path(source).resolve(), 1.0) for source in sources}
        weights = [by_source[document.source] for document in self.train_documents]
        counts = np.diff(self.train.ballots.documents)  # any last documents without a mention are not there
        return np.repeat(weights[: len(counts)], counts)


# A missed link costs more CoNLL F1 than a wrong one, so `false_new` weighs it more in the loss.
GRADIENT: Mapping[str, Any] = {"l2": 50.0, "false_new": 1.5, "iterations": 60}


def default_pull(start: str) -> float:
    return ADAPTING_PULL if start in FROM_INIT else 0.0


def make_plan(
    settings: RunSettings,
    given: Mapping[str, Any],
    options: ReadOptions | None = None,
    fit_first_pass: bool = True,
) -> Plan:
    """`given` holds the search settings that the user gave."""
    if settings.partial:
        options = replace(options or ReadOptions(), partial=settings.partial)
    _check_among_inputs(settings)
    init_path = find_model(settings.init) if settings.init else None
    init = _init_model(init_path, settings)
    lang = settings.lang or (init and init.lang) or (None if settings.corpus else DEFAULT_LANG)
    if lang:
        registry.language(lang)
    documents = read_gold(settings.corpus or _bundled(lang or DEFAULT_LANG, settings), lang, options)
    lang = documents[0].lang or ""
    name = settings.heuristics or (init.heuristics if init else _default_set(lang))
    add = list(map(Path, settings.add))
    votes = registry.vote_set(lang, name, add, settings.off)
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
    by_names = given.get("fitness") in ("names", "balanced")
    chromosome = settings.chromosome or ("scales" if by_names and start != "random" else "weights")
    settings = replace(settings, lang=lang, heuristics=name, start=start, chromosome=chromosome)
    suited = SCALES_SEARCH if chromosome == "scales" else {}
    search = SearchSettings(**{"pull": default_pull(start), **votes.search, **suited, **given})

    if settings.dev:
        train, held_out = documents, read_gold(settings.dev, lang, options)
    else:
        train, held_out = _split(documents, search.seed)
    parse_gold(
        [*train, *held_out],
        parser=settings.parser,
        slang=Path(settings.slang) if settings.slang else None,
        reparse=settings.reparse,
        entities=votes.semantic,
        jobs=search.jobs,
        backend="dask" if search.backend == "dask" else "processes",  # a parser is not safe on threads
        scheduler=search.scheduler,
    )
    voter = Voter(registry.language(lang), votes)
    if graphs := voter.own_graphs(list(map(Path, settings.graphs))):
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
    data = without_people(labelled(documents, voter), personal_words(documents))
    data = with_useful_genes(data, voter.votes, init.weights if init else ())
    if not data.answers.anaphoric.any():
        cause = "no labelled link in the training documents joins mentions that were detected"
        raise InputError(documents[0].source, None, f"{cause}. Check --lang, or label more")
    return data


def _check_among_inputs(settings: RunSettings) -> None:
    corpus, dev = (
        {file.resolve() for file in list_files(paths)} for paths in (settings.corpus, settings.dev)
    )
    weighted = [split_weight(given)[0] for given in settings.weight]
    for flag, paths, inputs in (
        ("--partial", settings.partial, corpus | dev),
        ("--weight", weighted, corpus),
    ):
        for path in paths:
            if inputs.isdisjoint(file.resolve() for file in list_files([path])):
                raise InputError(path, None, f"{flag} names it, but it is no input. Give it as one too")


def _init_model(path: Path | None, settings: RunSettings) -> Model | None:
    if path is None or "resolver" in read_record(path):
        return None
    model = Model.load(path)
    if settings.lang not in (None, model.lang):
        raise InputError(path, None, f"this model is for {model.lang}, but --lang is {settings.lang}")
    return model


def _default_set(lang: str) -> str:
    sets = registry.language(lang).sets
    return DEFAULT_SET if DEFAULT_SET in sets else next(iter(sets))


def _bundled(lang: str, settings: RunSettings) -> list[Path]:
    own_parses = settings.parser != "spacy" or settings.slang
    return bundled_threads(lang) if own_parses else [bundled_parses(lang)]


def _split(documents: list[Document], seed: int) -> tuple[list[Document], list[Document]]:
    if len(documents) == 1:
        log.warning("With one document nothing is held out, so the scores are those on the training data")
    size = max(round(HELD_OUT_SHARE * len(documents)), len(documents) > 1)
    held = set(random.Random(seed).sample(range(len(documents)), size))
    return [d for i, d in enumerate(documents) if i not in held], [
        d for i, d in enumerate(documents) if i in held
    ]
