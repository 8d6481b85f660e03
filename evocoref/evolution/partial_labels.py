"""Ballots cut down to what partial labels say, so that the fit and the link and chain counts use no more."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.records import Labelled
from evocoref.voting.ballots import JUDGED, NONE, UNSAID, Answers, offsets_of


def only_what_is_said(data: Labelled) -> Labelled:
    """Only judged mentions keep their edges, and only those to candidates that the labels speak of."""
    ballots, answers = data
    if answers.said is None or not answers.said.any():
        return data
    judged = np.repeat(answers.said == JUDGED, np.diff(ballots.offsets))
    ballots = ballots.with_edges(judged & (answers.said[ballots.antecedents] != UNSAID))
    answers, stand_ins = said_answers(answers)
    return Labelled(replace(ballots, antecedents=stand_ins[ballots.antecedents]), answers)


def of_unknown_link(data: Labelled) -> NDArray:
    """The mentions whose name is no candidate of theirs, but may be reached through one that is not labelled.

    A fit must not teach them to have no antecedent.
    """
    ballots, answers = data
    if answers.said is None:
        return np.zeros(ballots.mention_count, bool)
    anaphors = np.repeat(np.arange(ballots.mention_count), np.diff(ballots.offsets))
    right = answers.chains[anaphors] == answers.chains[ballots.antecedents]
    unsaid = answers.said[ballots.antecedents] != JUDGED
    rights, unsaids = (np.bincount(anaphors, own, ballots.mention_count) for own in (right, unsaid))
    return answers.anaphoric & (rights == 0) & (unsaids > 0)


def said_answers(answers: Answers) -> tuple[Answers, NDArray]:
    """The labels do not ask that a chain's unjudged mentions be linked, so its first stands in for them all.

    This gives the answers with those mentions merged, and each mention's stand-in.
    """
    mentions = np.arange(len(answers.chains), dtype=np.int32)
    if answers.said is None or not answers.said.any():
        return answers, mentions
    judged, chains = answers.said == JUDGED, answers.chains.copy()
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
