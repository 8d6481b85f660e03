"""Finding the rules of one pass, round by round, on top of a model that stays as it is."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from evocoref import registry
from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.evolution.rules.fitness import fitness_of, with_best_threshold
from evocoref.evolution.rules.problem import Problem, mention_importance
from evocoref.evolution.rules.rounds import SAMPLE_LINKS, Finder, RoundState, advance
from evocoref.evolution.rules.table import CodedRule
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.resolving.voter import Voter
from evocoref.rules.catalogue import Catalogue
from evocoref.rules.rule import EVENT_RULES, RULES, Rule
from evocoref.training.corpus import check_trainable
from evocoref.training.discovery.progress import DiscoveryProgress, RoundResult
from evocoref.training.discovery.settings import DiscoverySettings
from evocoref.training.discovery.tables import Legend, cast_features, legend_of, make_problem
from evocoref.training.inputs import RunInputs, mention_weights
from evocoref.training.privacy import PrivateWords
from evocoref.voting import heuristics_in
from evocoref.voting.ballots import TEMPERATURE

CLAUSE_SHARE = 0.01  # of the labelled mentions; if fewer are verbs, those are probably tagging errors

log = logging.getLogger("evocoref")


def with_rules(base: Model, rules: Sequence[tuple[Rule, float]]) -> Model:
    """Add weighted rules to a model, and number them."""
    names = (name for number in count(1) if (name := f"rule_{number}") not in base.rules)
    named = dict(zip(names, rules, strict=False))
    first_pass = {name: weight for name, (rule, weight) in named.items() if not rule.second_pass}
    two_passes = any(rule.second_pass for rule, _ in rules)
    return replace(
        base,
        weights={**base.weights, **{name: weight for name, (_, weight) in named.items()}},
        votes=[*base.votes, *named],
        rules={**base.rules, **{name: rule for name, (rule, _) in named.items()}},
        first_pass={**base.first_pass_weights, **first_pass} if two_passes else base.first_pass,
    )


@dataclass(frozen=True)
class RuleSearch:
    """The search for rules on one corpus, with the settings and inputs that its passes share."""

    settings: DiscoverySettings
    inputs: RunInputs
    base: Model  # that of --init, or one without a gene

    @classmethod
    def of(cls, settings: DiscoverySettings, options: ReadOptions | None = None) -> "RuleSearch":
        inputs = RunInputs.read(settings.run, settings.search.seed, options)
        if inputs.init_path and not inputs.init:
            raise InputError(
                inputs.init_path, None, "this is a network without weights, which rules cannot join"
            )
        search = cls(settings, inputs, inputs.init or Model(inputs.language.code, RULES, {}))
        search.catalogue()  # report an error in --add before the long parse
        semantic = registry.rule_sets(inputs.language)[RULES].semantic
        inputs = inputs.parsed(settings.run, settings.search, semantic)
        settings = replace(settings, run=replace(settings.run, lang=inputs.language.code))
        base = replace(search.base, grammar=getattr(inputs.language.grammar, "learned", {}))
        if not inputs.init and (
            _has_verb_mentions(inputs.train) if settings.events is None else settings.events
        ):
            log.info("Verbs are mentions too, for the clauses that they head")
            base = replace(base, heuristics=EVENT_RULES)
        return cls(settings, inputs, base)

    @property
    def add(self) -> list[Path]:
        return list(map(Path, self.settings.run.add))

    def catalogue(self) -> Catalogue:
        added = heuristics_in(*map(registry.added_heuristics, self.add))
        return registry.catalogue(self.inputs.language, added)

    def voter(self, model: Model) -> Voter:
        language = self.inputs.language
        votes = model.vote_set(self.add) if model.weights else registry.rule_sets(language)[model.heuristics]
        network = votes.network.load(model.path.parent) if votes.network and model.path else None
        return Voter(language, votes, network, model.first_pass)

    def problems(self, earlier: Model) -> tuple[Legend, Problem, Problem | None]:
        """Tabulate the features of the training and held-out links, after the votes of an earlier model."""
        train, held_out, catalogue = self.inputs.train, self.inputs.held_out, self.catalogue()
        voter = replace(self.voter(earlier), first_pass=earlier.first_pass_weights)
        log.info("Describing the links of %s documents", f"{len(train) + len(held_out):,}")
        cast = cast_features(train, voter, catalogue)
        check_trainable(cast, train)
        legend = legend_of(cast.ballots, catalogue, PrivateWords(train, voter))
        importance = mention_importance(cast.answers, self.settings.search.fitness)
        importance *= mention_weights(self.settings.run, train, cast.ballots)
        problem = make_problem(cast, legend, earlier.weights, importance)
        if not any(document.chains for document in held_out):
            return legend, problem, None
        cast = cast_features(held_out, voter, catalogue)
        return legend, problem, make_problem(cast, legend, earlier.weights)

    def rounds(
        self, progress: DiscoveryProgress, first: int, sizes: Sequence[int], find: Finder
    ) -> Iterator[RoundResult]:
        """Run the remaining rounds of the pass that begins with round `first`, adding each to `progress`."""
        if len(progress.rounds) >= first + len(sizes):
            return
        found = progress.rounds[first - 1].rules if first else []
        earlier, search = with_rules(self.base, found), self.settings.search
        legend, train, held_out = self.problems(earlier)
        features = hashlib.sha256(ascii(legend).encode()).hexdigest()
        if len(progress.rounds) > first and progress.features != features:
            log.warning("The features differ from those with which this run began, so this pass starts again")
            del progress.rounds[first:]
        if len(progress.rounds) == first:
            progress.state, progress.features = RoundState(), features

        def as_rule(tests: CodedRule) -> Rule:
            return Rule(tuple(map(legend.condition, tests)), second_pass=bool(earlier.weights))

        breeding, sample = self.settings.breeding, self.settings.sample or SAMPLE_LINKS
        for number in range(len(progress.rounds), first + len(sizes)):
            generator = np.random.default_rng([search.seed, number])
            state = advance(
                train, progress.state, sizes[number - first], breeding, generator, find, sample=sample
            )
            logits, fitness = with_best_threshold(train, state.useful, search.fitness)
            rules = [(as_rule(tests), round(logit / TEMPERATURE, 3) + 0.0) for tests, logit in logits.items()]
            other = float(fitness_of(held_out, logits, search.fitness, np.zeros(1))[0]) if held_out else None
            progress.state = state
            progress.rounds.append(RoundResult([*found, *rules], fitness, other))
            yield progress.rounds[-1]


def _has_verb_mentions(documents: Sequence[Document]) -> bool:
    linked = ((d, m) for d in documents for c in d.chains if len(c.mentions) > 1 for m in c.mentions)
    tags = Counter(d.sentences[m.sentence].words[m.head].upos for d, m in linked if m.words)
    return tags["VERB"] > CLAUSE_SHARE * tags.total()
