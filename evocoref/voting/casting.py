"""Runs heuristics on a mention graph, and stores their votes as ballots."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError
from evocoref.voting.attributes import declared_on
from evocoref.voting.ballots import Ballots, Column, narrow, snap
from evocoref.voting.chains import ChainsSoFar
from evocoref.voting.columns import Family, Labels
from evocoref.voting.comparisons import comparisons_in
from evocoref.voting.graph import MentionGraph
from evocoref.voting.heuristics import Heuristic, VoteSet
from evocoref.voting.mention_arrays import Candidates, Mentions
from evocoref.voting.mistakes import check_label, check_number, choices, note_occurring, running_heuristic
from evocoref.voting.naming import LEAST_PROBABILITY
from evocoref.voting.profile import CandidatePlace, Profile

STEPS = 100  # a vote's strength is rounded to hundredths
STRONGEST = 1000  # the largest strength allowed
_DENSE = 1 << 18  # up to this many combinations, a table is faster than sorting


def cast(graph: MentionGraph, votes: VoteSet, first_pass: Mapping[str, float] | None = None) -> Ballots:
    """Run a set's heuristics on a graph that has at least one mention.

    Second-pass heuristics run only if `first_pass` weights are given. Edges that are very improbable under
    those weights are then removed from the graph.
    """
    genes: dict[str, int] = {}
    links, alone = _columns(graph, votes, genes, second_pass=False)
    traits = graph.traits()
    ballots = Ballots(
        genes=list(genes),
        documents=graph.starts,
        offsets=graph.offsets,
        antecedents=graph.antecedents.astype(np.int32),
        links=links,
        alone=alone,
        threshold=votes.threshold,
        traits=traits if votes.guarded else np.zeros_like(traits),
    )
    if not first_pass or not votes.has_second_pass:
        return ballots
    return _cast_second_pass(graph, votes, ballots, first_pass)


def _cast_second_pass(
    graph: MentionGraph, votes: VoteSet, ballots: Ballots, first_pass: Mapping[str, float]
) -> Ballots:
    """Build chains from the first pass's ballots, and add the votes of the second-pass heuristics."""
    points = ballots.points(snap(np.array([first_pass.get(gene, 0.0) for gene in ballots.genes])))
    parents = ballots.antecedents_of(ballots.guard(ballots.choose(*points)))
    probabilities = ballots.probabilities(*points)
    kept = probabilities >= LEAST_PROBABILITY
    graph.keep(kept)
    graph.remembered[ChainsSoFar] = ChainsSoFar(graph, probabilities[kept], parents)
    genes = {gene: index for index, gene in enumerate(ballots.genes)}
    links, alone = _columns(graph, votes, genes, second_pass=True)
    ballots = ballots.with_edges(kept)
    return replace(ballots, genes=list(genes), links=ballots.links + links, alone=ballots.alone + alone)


def _columns(
    graph: MentionGraph, votes: VoteSet, genes: dict[str, int], second_pass: bool
) -> tuple[list[Column], list[Column]]:
    """One pass's votes on links, and its votes for "no antecedent". New genes are added to `genes`."""
    links: list[Column] = []
    alone: list[Column] = []
    everyone = (Mentions(graph, np.arange(len(graph.profiles))),)
    ends = Mentions(graph, graph.anaphors), Candidates(graph)
    for heuristic in votes.heuristics:
        if heuristic.second_pass != second_pass:
            continue
        sides, columns = (everyone, alone) if heuristic.votes_alone else (ends, links)
        running = running_heuristic.set(_location(heuristic))
        try:
            for part, vote in votes_of(heuristic, sides).items():
                columns.append(_column(heuristic.name, part, vote, len(sides[0]), genes))
        except EvocorefError:
            raise
        except Exception as error:  # a user's heuristic may fail in any way
            raise EvocorefError(f"{_location(heuristic)} failed: {_cause(error, graph)}") from error
        finally:
            running_heuristic.reset(running)
    return links, alone


def votes_of(heuristic: Heuristic, sides: Sequence[Mentions]) -> dict[str, Any]:
    """Call a heuristic, and return its votes by name. A heuristic with a single vote names it ""."""
    result = _vote_pairwise(heuristic, sides) if heuristic.pairwise else heuristic.function(*sides)
    return result if isinstance(result, dict) else {"": result}


def _location(heuristic: Heuristic) -> str:
    code = getattr(heuristic.function, "__code__", None)
    place = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
    return f"{place}the heuristic {heuristic.name}"


def _cause(error: Exception, graph: MentionGraph) -> str:
    """Explain why a heuristic raised an error, with advice if it asked for an unknown attribute."""
    if not (isinstance(error, AttributeError) and isinstance(error.obj, Profile | SimpleNamespace)):
        return f"{type(error).__name__}: {error}"
    name = str(error.name)
    if name in declared_on(CandidatePlace):
        return f"only a candidate has the attribute {name!r}, and it is read as candidate.{name}."
    if any(hasattr(profile, name) for profile in graph.profiles):
        return f"only some mentions have the attribute {name!r}. Declare it, so that the rest get a default."
    valid = {*vars(error.obj), *graph.declarations} - {field.name for field in fields(Profile)}
    return f"a mention has no attribute {name!r}. {choices(name, sorted(valid))}"


def _vote_pairwise(heuristic: Heuristic, sides: Sequence[Mentions]) -> Family | NDArray:
    _check_comparisons(heuristic, sides[0].graph)
    results = list(map(heuristic.function, *map(_profiles, sides)))
    if not any(isinstance(result, str) for result in results):
        return np.array([result or 0 for result in results], float)
    labels = Labels.of([result or "" for result in results])
    return Family([labels], labels.known)


def _check_comparisons(heuristic: Heuristic, graph: MentionGraph) -> None:
    """Warn if a pairwise heuristic compares an attribute with a value that it cannot have."""
    for name, constant in comparisons_in(heuristic.function):
        declared = graph.declarations.get(name)
        example = declared.default if declared else getattr(graph.profiles[0], name, None)
        if isinstance(example, str):
            if declared and isinstance(constant, str) and not declared.accepts(constant):
                note_occurring(name, declared, {getattr(profile, name, "") for profile in graph.profiles})
            check_label(name, declared, constant)
        elif isinstance(example, int | float):
            check_number(name, isinstance(example, bool), constant)


def _profiles(side: Mentions) -> Iterator[object]:
    """The arguments of a pairwise heuristic. A candidate also has the attributes of `CandidatePlace`."""
    profiles = map(side.graph.profiles.__getitem__, side.rows.tolist())
    if not isinstance(side, Candidates):
        return profiles
    routes = [side.route.names[code] for code in side.route.codes.tolist()]
    distances = (side.posts_back.tolist(), side.sentences_back.tolist(), side.mentions_back.tolist())
    return (
        SimpleNamespace(**vars(profile) | vars(CandidatePlace(*place)))
        for profile, *place in zip(profiles, routes, *distances, strict=True)
    )


def _column(heuristic: str, part: str, vote: Any, count: int, genes: dict[str, int]) -> Column:
    """Store a vote as one small code a row, and add the genes that it names to `genes`.

    A row's labels and strength are read as the digits of one number, its combination. Each combination that
    occurs gets a code from 1 up, and 0 is for the rows without a vote.
    """
    if not isinstance(vote, Family):
        vote = Family([vote], vote.known) if isinstance(vote, Labels) else Family([], vote)
    digits = [(labels.codes, len(labels.names)) for labels in vote.labels]
    rows, weakest = None, None
    if vote.strength is not None:
        strength = np.broadcast_to(vote.strength, (count,))
        if strength.dtype != bool:
            if not np.all(np.abs(strength) <= STRONGEST):
                raise ValueError(f"a vote must be a number from -{STRONGEST} to {STRONGEST}")
            strength = np.rint(strength * STEPS).astype(np.int64)
            weakest = int(strength.min(initial=0))
            digits.append((strength - weakest, int(strength.max(initial=0)) - weakest + 1))
        rows = np.flatnonzero(strength)

    combinations = np.zeros(count if rows is None else len(rows), np.int64)
    for codes, size in digits:
        combinations *= size
        combinations += codes if rows is None else codes.take(rows)
    sizes = [size for _, size in digits] or [1]
    found, codes = _encode(combinations, math.prod(sizes))
    if rows is not None:
        codes, voted = np.zeros(count, codes.dtype), codes
        codes[rows] = voted

    found_digits = np.unravel_index(found, sizes)
    values = np.ones(len(found)) if weakest is None else (found_digits[-1] + weakest) / STEPS
    words = [[part] * len(found)] if part else []
    for labels, digit in zip(vote.labels, found_digits, strict=False):
        words.append([labels.names[code] or "?" for code in digit.tolist()])
    if words:
        names = [f"{heuristic}[{','.join(row)}]" for row in zip(*words, strict=True)]
    else:
        names = [heuristic] * len(found)
    # Code 0 adds nothing but still needs a valid gene, so it uses the first. If no row has a vote,
    # it uses a gene named after the heuristic.
    ids = [genes.setdefault(name, len(genes)) for name in names or [heuristic]]
    numbered = np.array([ids[0], *ids[: len(found)]], np.int32)
    return Column(f"{heuristic}[{part}]" if part else heuristic, codes, numbered, np.append(0.0, values))


def _encode(combinations: NDArray, limit: int) -> tuple[NDArray, NDArray]:
    """Return the distinct combinations, all below `limit`, and each row's index among them, from 1."""
    if limit > _DENSE:
        found, places = np.unique(combinations, return_inverse=True)
        return found, narrow(places + 1, len(found) + 1)
    seen = np.zeros(limit, bool)
    seen[combinations] = True
    found = np.flatnonzero(seen)
    return found, narrow(np.cumsum(seen), len(found) + 1).take(combinations)
