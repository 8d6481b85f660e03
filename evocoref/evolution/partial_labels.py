"""Reducing ballots to what partial labels cover, for the gradient fit and for the link and chain counts."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import JUDGED, NONE, UNCOVERED, Answers, offsets_of


def label_coverage(answers: Answers) -> NDArray:
    """How far the labels cover each mention: as an anaphor (JUDGED), only as a candidate, or not at all."""
    return np.full(len(answers.chains), JUDGED, np.uint8) if answers.coverage is None else answers.coverage


def is_partial(answers: Answers) -> bool:
    return bool((label_coverage(answers) != JUDGED).any())


def only_labelled_edges(data: Labelled) -> Labelled:
    """Keep only the edges from a judged mention to a candidate that the labels cover."""
    ballots, answers = data
    if not is_partial(answers):
        return data
    coverage = label_coverage(answers)
    judged = np.repeat(coverage == JUDGED, np.diff(ballots.offsets))
    ballots = ballots.with_edges(judged & (coverage[ballots.antecedents] != UNCOVERED))
    answers, stand_ins = merge_unjudged(answers)
    return Labelled(replace(ballots, antecedents=stand_ins[ballots.antecedents]), answers)


def with_unknown_antecedent(data: Labelled) -> NDArray:
    """Mark the anaphors that have no right candidate, but have an unlabelled one that may be right.

    A fit must not teach them to have no antecedent.
    """
    ballots, answers = data
    anaphors = np.repeat(np.arange(ballots.mention_count), np.diff(ballots.offsets))
    right = answers.chains[anaphors] == answers.chains[ballots.antecedents]
    unjudged = label_coverage(answers)[ballots.antecedents] != JUDGED
    rights, unknowns = (np.bincount(anaphors, edges, ballots.mention_count) for edges in (right, unjudged))
    return answers.anaphoric & (rights == 0) & (unknowns > 0)


def merge_unjudged(answers: Answers) -> tuple[Answers, NDArray]:
    """Merge each chain's unjudged mentions into its first, since the labels do not ask that they be linked.

    Returns the new answers, and the mention that stands in for each mention.
    """
    mentions = np.arange(len(answers.chains), dtype=np.int32)
    if not is_partial(answers):
        return answers, mentions
    judged, chains = label_coverage(answers) == JUDGED, answers.chains.copy()
    _, firsts, numbers = np.unique(chains, return_index=True, return_inverse=True)
    stand_ins = np.where(judged | (chains == NONE), mentions, firsts[numbers]).astype(np.int32)
    merged = stand_ins != mentions
    sizes = answers.sizes - np.bincount(chains[merged], minlength=len(answers.sizes))
    chains[merged] = NONE

    linked = sizes > 1
    renumbered = np.append(np.where(linked, np.cumsum(linked) - 1, NONE), NONE).astype(np.int32)
    return replace(
        answers,
        chains=renumbered[chains],
        anaphoric=answers.anaphoric & judged,
        sizes=sizes[linked].astype(np.int32),
        documents=offsets_of(linked)[answers.documents],
    ), stand_ins
