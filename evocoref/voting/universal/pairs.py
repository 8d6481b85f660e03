"""Facts about a pair of mentions that several heuristics use."""

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Candidates, Labels, Mentions, band, cases, differ, same, shared


def nouns(mentions: Mentions) -> NDArray:
    """Names and noun phrases."""
    return mentions.broad.isin("name", "noun")


@shared
def both_nouns(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return nouns(anaphor) & nouns(candidate)


@shared
def pronominal(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The anaphor is a pronoun of the third person, or a dropped subject."""
    return anaphor.broad == "pronoun"


@shared
def nested(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The anaphor lies inside the candidate."""
    return (anaphor.start >= candidate.start) & (anaphor.position <= candidate.end)


@shared
def tied(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """One has a `tie` to the other: a construction such as apposition or a copula equates them."""
    return (anaphor.tied_to == candidate.position) | (candidate.tied_to == anaphor.position)


@shared
def bond(anaphor: Mentions, candidate: Candidates) -> Labels:
    """The closest syntactic relation between the two; unknown if none. Its labels are stored in gene names.

    "tied": a construction equates them. "governs": the candidate governs the anaphor. "nested": it contains
    the anaphor. "fellow": they are co-arguments, with one governor. "clause": they are clause-mates. "outer"
    and "inner": the candidate is one clause above or below the anaphor.
    """
    return cases(
        "",
        tied=tied(anaphor, candidate),
        governs=anaphor.governor == candidate.position,
        nested=nested(anaphor, candidate),
        fellow=anaphor.governor == candidate.governor,
        clause=anaphor.clause == candidate.clause,
        outer=anaphor.outer_clause == candidate.clause,
        inner=anaphor.clause == candidate.outer_clause,
    )


@shared
def same_head(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return both_nouns(anaphor, candidate) & (
        same(anaphor.lemma, candidate.lemma) | same(anaphor.word, candidate.word)
    )


@shared
def match(anaphor: Mentions, candidate: Candidates) -> Labels:
    """How much of their wording two phrases share; unknown if nothing."""
    both, head = both_nouns(anaphor, candidate), same_head(anaphor, candidate)
    return cases(
        "",
        whole=both & same(anaphor.text, candidate.text),
        core=both & same(anaphor.core, candidate.core),
        head=head & (anaphor.word == candidate.word),
        lemma=head,
        part=anaphor.names.overlaps(candidate.names),
    )


@shared
def agrees(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """Nothing known of the two clashes."""
    return ~(
        differ(anaphor.number, candidate.number)
        | differ(anaphor.gender, candidate.group_gender)
        | differ(anaphor.animacy, candidate.animacy)
        | (anaphor.person != candidate.person)
    )


@shared
def nearness(anaphor: Mentions, candidate: Candidates) -> Labels:
    """0, 1 or 2+ sentences back."""
    return band(candidate.sentences_back, 0, 1, 2)


@shared
def similarity(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The cosine of two different heads' word vectors, in hundredths; 0 unless the anaphor is definite."""
    found = np.zeros(len(anaphor), np.int8)
    given = anaphor.type.isin("name", "definite", "demonstrative", "possessed")
    rows = np.flatnonzero(given & nouns(candidate) & ~same_head(anaphor, candidate))
    if anaphor.graph.vectors and len(rows):
        vectors = anaphor.graph.vectors(anaphor.spelling.names)
        ours, theirs = anaphor.spelling.codes[rows], candidate.spelling.codes[rows]
        for start in range(0, len(rows), 2048):  # in pieces that fit the processor's cache
            piece = slice(start, start + 2048)
            found[rows[piece]] = np.rint(
                100 * np.einsum("ij,ij->i", vectors[ours[piece]], vectors[theirs[piece]])
            )
    return found
