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
from evocoref.evolution.rules.points import fitness_of, tuned
from evocoref.evolution.rules.problem import Problem, as_scored
from evocoref.evolution.rules.rounds import SAMPLE_LINKS, Finder, State, advance
from evocoref.evolution.rules.table import Tests
from evocoref.formats import ReadOptions
from evocoref.model import Model
from evocoref.resolving.voter import Voter
from evocoref.rules.catalogue import Catalogue
from evocoref.rules.rule import EVENT_RULES, RULES, Rule
from evocoref.training.discovery.progress import Point, Progress
from evocoref.training.discovery.settings import DiscoverySettings
from evocoref.training.discovery.tables import Legend, cast_features, legend_of, make_problem
from evocoref.training.material import Material, mention_weights
from evocoref.training.privacy import PrivateWords
from evocoref.voting import heuristics_in
from evocoref.voting.ballots import TEMPERATURE

CLAUSE_SHARE = 0.01  # of the labelled mentions; fewer verbs are likely to be the tagger's slips

log = logging.getLogger("evocoref")


def with_rules(base: Model, rules: Sequence[tuple[Rule, float]]) -> Model:
    names = (name for number in count(1) if (name := f"rule_{number}") not in base.rules)
    named = dict(zip(names, rules, strict=False))
    first_pass = {name: weight for name, (rule, weight) in named.items() if not rule.second_pass}
    two_passes = any(rule.second_pass for rule, _ in rules)
    return replace(
        base,
        weights={**base.weights, **{name: weight for name, (_, weight) in named.items()}},
        votes=[*base.votes, *named],
        rules={**base.rules, **{name: rule for name, (rule, _) in named.items()}},
        first_pass={**(base.first_pass or base.weights), **first_pass} if two_passes else base.first_pass,
    )


@dataclass(frozen=True)
class Workshop:
    """What every pass of a run shares."""

    settings: DiscoverySettings
    material: Material
    base: Model  # that of --init, or one without a gene

    @classmethod
    def of(cls, settings: DiscoverySettings, options: ReadOptions | None = None) -> "Workshop":
        material = Material.read(settings.run, settings.search.seed, options)
        if material.init_path and not material.init:
            raise InputError(
                material.init_path, None, "this is a network without weights, which rules cannot join"
            )
        shop = cls(settings, material, material.init or Model(material.language.code, RULES, {}))
        shop.catalogue()  # a slip in --add shows before the long parse
        semantic = registry.rule_sets(material.language)[RULES].semantic
        material = material.parsed(settings.run, settings.search, semantic)
        settings = replace(settings, run=replace(settings.run, lang=material.language.code))
        base = replace(shop.base, grammar=getattr(material.language.grammar, "learned", {}))
        if not material.init and (
            _marks_clauses(material.train) if settings.events is None else settings.events
        ):
            log.info("Verbs are mentions too, for the clauses that they head")
            base = replace(base, heuristics=EVENT_RULES)
        return cls(settings, material, base)

    @property
    def add(self) -> list[Path]:
        return list(map(Path, self.settings.run.add))

    def catalogue(self) -> Catalogue:
        added = heuristics_in(*map(registry.heuristics_in_file, self.add))
        return registry.catalogue(self.material.language, added)

    def voter(self, model: Model) -> Voter:
        language = self.material.language
        votes = model.vote_set(self.add) if model.weights else registry.rule_sets(language)[model.heuristics]
        network = votes.network.load(model.path.parent) if votes.network and model.path else None
        return Voter(language, votes, network, model.first_pass)

    def problems(self, earlier: Model) -> tuple[Legend, Problem, Problem | None]:
        """The features of the training and held-out links. After any votes, these are a second pass."""
        train, held_out, catalogue = self.material.train, self.material.held_out, self.catalogue()
        voter = replace(self.voter(earlier), first_pass=earlier.first_pass or earlier.weights)
        log.info("Describing the links of %s documents", f"{len(train) + len(held_out):,}")
        cast = cast_features(train, voter, catalogue)
        if not cast.answers.anaphoric.any():
            cause = "no labelled link in the training documents joins mentions that were detected"
            raise InputError(train[0].source, None, f"{cause}. Check --lang, or label more")
        legend = legend_of(cast.ballots, catalogue, PrivateWords(train, voter))
        importance = as_scored(cast.answers, self.settings.search.fitness)
        importance *= mention_weights(self.settings.run, train, cast.ballots)
        problem = make_problem(cast, legend, earlier.weights, importance)
        if not any(document.chains for document in held_out):
            return legend, problem, None
        return (
            legend,
            problem,
            make_problem(cast_features(held_out, voter, catalogue), legend, earlier.weights),
        )

    def rounds(self, progress: Progress, first: int, sizes: Sequence[int], find: Finder) -> Iterator[Point]:
        """Carry on a pass that begins with round `first`. Each point is in `progress` once it is yielded."""
        if len(progress.points) >= first + len(sizes):
            return
        found = progress.points[first - 1].rules if first else []
        earlier, search = with_rules(self.base, found), self.settings.search
        legend, train, held_out = self.problems(earlier)
        features = hashlib.sha256(ascii(legend).encode()).hexdigest()
        if len(progress.points) > first and progress.features != features:
            log.warning("The features differ from those with which this run began, so this pass starts again")
            del progress.points[first:]
        if len(progress.points) == first:
            progress.state, progress.features = State(), features

        def as_rule(tests: Tests) -> Rule:
            return Rule(tuple(map(legend.condition, tests)), second_pass=bool(earlier.weights))

        breeding, sample = self.settings.breeding, self.settings.sizes.sample or SAMPLE_LINKS
        for number in range(len(progress.points), first + len(sizes)):
            generator = np.random.default_rng([search.seed, number])
            state = advance(
                train, progress.state, sizes[number - first], breeding, generator, find, sample=sample
            )
            logits, fitness = tuned(train, state.weights, search.fitness)
            rules = [(as_rule(tests), round(own / TEMPERATURE, 3) + 0.0) for tests, own in logits.items()]
            other = float(fitness_of(held_out, logits, search.fitness, np.zeros(1))[0]) if held_out else None
            progress.state = state
            progress.points.append(Point([*found, *rules], fitness, other))
            yield progress.points[-1]


def _marks_clauses(documents: Sequence[Document]) -> bool:
    linked = ((d, m) for d in documents for c in d.chains if len(c.mentions) > 1 for m in c.mentions)
    tags = Counter(d.sentences[m.sentence].words[m.head].upos for d, m in linked if m.words)
    return tags["VERB"] > CLAUSE_SHARE * tags.total()
