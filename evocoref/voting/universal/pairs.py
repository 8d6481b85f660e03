"""Tests on mentions and pairs of mentions that several heuristics share. Each gives an array."""

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import Candidates, Labels, Mentions, band, cases, differ, same, shared
from evocoref.voting.columns import WordSets

_COSINES_AT_ONCE = 2048  # so that their vectors fit in the processor's cache


def nouns(mentions: Mentions) -> NDArray:
    """The mention is a name or a noun phrase."""
    return mentions.broad.isin("name", "noun")


def is_given(mentions: Mentions) -> NDArray:
    """The phrase is marked as known already: a name, or a definite, demonstrative or possessed phrase."""
    return mentions.type.isin("name", "definite", "demonstrative", "possessed")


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


def disjoint(first: WordSets, second: WordSets) -> NDArray:
    """Both sets have words, but none in common."""
    return first.known & second.known & ~first.overlaps(second)


def is_subject_of_verb(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The candidate is the subject, written or understood, of the anaphor's verb."""
    return (anaphor.subject_at == candidate.position) & (candidate.function == "subject")


def same_verb(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The two depend on separate occurrences of the same verb."""
    return same(anaphor.verb, candidate.verb) & (anaphor.governor != candidate.governor)


def names_participant(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """One is the name of the author that the other, an "I", "you" or handle, stands for."""
    return anaphor.referent_names.overlaps(candidate.names) | candidate.referent_names.overlaps(anaphor.names)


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
    """Both are names or noun phrases, with the same head word or lemma."""
    return both_nouns(anaphor, candidate) & (
        same(anaphor.lemma, candidate.lemma) | same(anaphor.word, candidate.word)
    )


@shared
def match(anaphor: Mentions, candidate: Candidates) -> Labels:
    """How much wording two phrases share: "whole", "core", "head", "lemma", "part" of a name, or nothing."""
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
    """The two have the same person, and no known clash of number, gender or animacy."""
    return ~(
        differ(anaphor.number, candidate.number)
        | differ(anaphor.gender, candidate.group_gender)
        | differ(anaphor.animacy, candidate.animacy)
        | (anaphor.person != candidate.person)
    )


@shared
def nearness(anaphor: Mentions, candidate: Candidates) -> Labels:
    """How many sentences back the candidate is: "0", "1" or "2+"."""
    return band(candidate.sentences_back, 0, 1, 2)


@shared
def similarity(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The cosine of two different heads' word vectors, in hundredths; 0 unless the anaphor `is_given`."""
    compared = is_given(anaphor) & nouns(candidate) & ~same_head(anaphor, candidate)
    return cosine_with_head(anaphor.spelling, candidate, when=compared)


def cosine_with_head(words: Labels, candidate: Candidates, when: NDArray) -> NDArray:
    """The cosine of a word's vector and that of the candidate's head, in hundredths; 0 unless `when`."""
    cosines, rows, heads = np.zeros(len(candidate), np.int8), np.flatnonzero(when), candidate.spelling
    if (vectors := candidate.graph.vectors) and len(rows):
        head_vectors = vectors(heads.names)
        word_vectors = head_vectors if words.names is heads.names else vectors(words.names)
        for part in np.array_split(rows, len(rows) // _COSINES_AT_ONCE + 1):
            products = np.einsum("ij,ij->i", word_vectors[words.codes[part]], head_vectors[heads.codes[part]])
            cosines[part] = np.rint(100 * products)
    return cosines
