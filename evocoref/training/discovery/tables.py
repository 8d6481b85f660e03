"""From labelled documents to a table of features, and from tests on its codes back to conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.evolution import Labelled
from evocoref.evolution.rules.problem import Problem
from evocoref.evolution.rules.table import (
    ANAPHOR,
    CANDIDATE,
    CODES,
    EDGE,
    CodedRule,
    CodeTest,
    EdgeIndex,
    Features,
    Table,
)
from evocoref.resolving.voter import Voter
from evocoref.rules.catalogue import ADDED_PREFIX, Catalogue, added_votes
from evocoref.rules.condition import Condition
from evocoref.rules.feature import Feature, as_labels_or_numbers
from evocoref.rules.sentences import linking, sentence, words_added
from evocoref.rules.vocabulary import is_plain, is_searched, senses
from evocoref.training.corpus import labelled
from evocoref.training.genes import MIN_DOCUMENTS
from evocoref.training.privacy import PrivateWords
from evocoref.voting import Candidates, Family, Heuristic, Labels, Mentions, by
from evocoref.voting.ballots import Ballots, Column, snap

# Where the bands of a number start. Each ends on a round number, and only those can be thresholds.
BANDS = (0, 1, 2, 3, 4, 6, 11, 21, 51)
_BAND_NAMES = [f"from {start}" for start in BANDS]
_FEATURES = "features"  # the name under which they are cast, as if they were votes


class Values(NamedTuple):
    """What the codes of one feature stand for."""

    name: str
    scope: int
    labels: list[str]  # where it is open, the first is "" and stands for every other
    ordered: bool
    lexical: bool  # its labels are words of the text

    @property
    def cast_as(self) -> tuple[bool, str]:
        return self.scope == EDGE, self.name if self.scope == EDGE else self.name.partition(".")[2]


@dataclass(frozen=True)
class Legend:
    """Translates the codes that the search works on back to features and labels."""

    values: list[Values]
    catalogue: Catalogue = field(repr=False)

    @cached_property
    def features(self) -> Features:
        words, ranks = np.zeros((2, len(self.values), CODES), np.int64)
        for row, values in enumerate(self.values):
            size = len(values.labels)
            stated = [
                Condition(values.name, least=3) if values.ordered else Condition(values.name, (label,))
                for label in values.labels
            ]
            words[row, :size] = [words_added(c, self._feature(c)) for c in stated]
            ranks[row, :size] = senses(values.name, values.labels)
        rows = [(len(v.labels), v.ordered, v.labels[0] == "", v.lexical) for v in self.values]
        sizes, ordered, is_open, lexical = map(np.array, zip(*rows, strict=True))
        return Features(sizes, ordered, is_open, lexical, words, ranks)

    def _feature(self, condition: Condition) -> Feature:
        feature = self.catalogue.get(condition.feature)
        assert feature
        return feature

    def sentence_words(self, rule: CodedRule) -> int:
        conditions = [(condition, self._feature(condition)) for condition in map(self.condition, rule)]
        return len(sentence(1, linking(conditions)).split())

    def condition(self, test: CodeTest) -> Condition:
        values, features = self.values[test.feature], self.features
        if values.ordered:
            starts = [BANDS[_BAND_NAMES.index(label)] for label in values.labels]
            first, end = (test.accepted & -test.accepted).bit_length() - 1, test.accepted.bit_length()
            most = starts[end] - 1 if end < len(starts) else None
            return Condition(values.name, least=starts[first] if first else None, most=most)
        listed = features.listed(test)
        labels = tuple(label for code, label in enumerate(values.labels) if listed >> code & 1)
        return Condition(values.name, labels, features.is_negated(test))


def cast_features(documents: Sequence[Document], voter: Voter, catalogue: Catalogue) -> Labelled:
    """Cast the voter's ballots with a column for each feature. Chain features need a `first_pass`."""
    second_pass = bool(voter.first_pass)

    def of_mentions(mentions: Mentions) -> dict[str, Family]:
        names = (name for name in catalogue.attributes if is_searched(f"anaphor.{name}"))
        return {name: _vote(as_labels_or_numbers(mentions.each(name))) for name in names}

    def of_edges(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
        features: list[Feature | None] = list(catalogue.of_edges)
        for name, added in catalogue.added.items():
            for part in (
                added_votes(added, anaphor, candidate) if second_pass or not added.second_pass else ()
            ):
                features.append(catalogue.get(f"{ADDED_PREFIX}{name}.{part}".removesuffix(".")))
        usable = (f for f in features if f and is_searched(f.name) and (second_pass or not f.second_pass))
        return {feature.name: _vote(feature.values(anaphor, candidate)) for feature in usable}

    casters = [Heuristic(_FEATURES, "", read, second_pass=second_pass) for read in (of_mentions, of_edges)]
    votes = replace(voter.votes, heuristics=(*voter.votes.heuristics, *casters))
    return labelled(documents, replace(voter, votes=votes), cache=False)


def _vote(values: Labels | NDArray) -> Family:
    if isinstance(values, Labels):
        return by(values)
    return by(Labels(np.searchsorted(BANDS[1:], values, "right"), _BAND_NAMES))


def _feature_columns(ballots: Ballots) -> Iterator[tuple[tuple[bool, str], Column, list[str]]]:
    """Each feature's column, with the label of each code. Code 0 is never cast."""
    for of_edges, columns in ((False, ballots.alone), (True, ballots.links)):
        for column in columns:
            if column.name.startswith(f"{_FEATURES}["):
                labels = [ballots.genes[gene][len(column.name) : -1] for gene in column.genes.tolist()]
                yield (of_edges, column.name[len(_FEATURES) + 1 : -1]), column, ["", *labels[1:]]


def legend_of(ballots: Ballots, catalogue: Catalogue, private: PrivateWords) -> Legend:
    """Choose each feature's values: the plain ones, and of words those that are common and not private."""
    least = min(MIN_DOCUMENTS, max((len(ballots.documents) - 1) // 4, 1))
    values = []
    for (of_edges, name), column, labels in _feature_columns(ballots):
        feature = catalogue.get(name if of_edges else f"anaphor.{name}")
        assert feature
        ordered = set(labels[1:]) <= set(_BAND_NAMES)
        if ordered:
            kept = [label for label in _BAND_NAMES if label in labels]
        elif feature.declared.kind != "label":
            kept = sorted(labels[1:])
        elif feature.declared.values:
            kept = sorted({label if is_plain(feature, label) else "" for label in labels[1:]})
        else:
            documents = np.zeros(len(labels), np.int64)
            starts = ballots.offsets[ballots.documents] if of_edges else ballots.documents
            for codes in np.split(column.codes, starts[1:-1]):
                documents[codes] += 1
            common = sorted(zip((-documents).tolist(), labels, strict=True))
            kept = [
                label
                for count, label in common
                if label
                and is_plain(feature, label)
                and -count >= (MIN_DOCUMENTS if private.has_rare_word(label) else least)
                and not private.names_someone(label)
            ]
            kept = kept if len(kept) == len(labels) - 1 < CODES else ["", *kept[: CODES - 1]]
        if len(kept) > 1:
            scopes = {"": EDGE} if of_edges else {"anaphor.": ANAPHOR, "candidate.": CANDIDATE}
            lexical = kept[0] == "" and not feature.declared.values
            values += [Values(side + name, scope, kept, ordered, lexical) for side, scope in scopes.items()]
    searched = (found for found in values if is_searched(found.name))
    return Legend(sorted(searched, key=lambda found: found.scope), catalogue)


def make_problem(
    cast: Labelled, legend: Legend, weights: Mapping[str, float], importance: NDArray | None = None
) -> Problem:
    """Tabulate cast features, and sum the base model's `weights`. It empties the ballots to save memory."""
    ballots = cast.ballots
    columns = {key: (column, labels) for key, column, labels in _feature_columns(ballots)}
    for side in (ballots.links, ballots.alone):
        side[:] = [column for column in side if not column.name.startswith(f"{_FEATURES}[")]
    points = ballots.points(snap(np.array([weights.get(gene, 0.0) for gene in ballots.genes])))
    ballots.genes, ballots.links, ballots.alone = [], [], []

    wanted = {values.cast_as: values for values in legend.values}
    tables, rows = [], {}
    for of_edges, width in ((False, ballots.mention_count), (True, len(ballots.antecedents))):
        keys = [key for key in wanted if key[0] == of_edges]
        tables.append(np.empty((len(keys), width), np.uint8))
        for row, key in enumerate(keys):
            column, labels = columns.pop(key)
            tables[-1][row], rows[key] = _recoding(labels, wanted[key])[column.codes], row
    anaphors = np.repeat(np.arange(ballots.mention_count, dtype=np.int32), np.diff(ballots.offsets))
    table = Table(
        legend.features,
        np.array([values.scope for values in legend.values]),
        np.array([rows[values.cast_as] for values in legend.values]),
        tables[0],
        tables[1],
        EdgeIndex(np.arange(len(anaphors), dtype=np.int32), anaphors, ballots.antecedents.astype(np.int32)),
        lru_cache(1 << 12)(legend.sentence_words),
    )
    return Problem(table, cast, points, np.ones(ballots.mention_count) if importance is None else importance)


def _recoding(labels: Sequence[str], values: Values) -> NDArray:
    """The legend's code for each label. One that training never saw takes code 0, or the band below it."""
    if values.ordered:
        known = list(map(_BAND_NAMES.index, values.labels))
        bands = [0, *map(_BAND_NAMES.index, labels[1:])]
        return np.searchsorted(known[1:], bands, "right").astype(np.uint8)
    codes = {label: code for code, label in enumerate(values.labels)}
    return np.array([codes.get(label, 0) for label in labels], np.uint8)
