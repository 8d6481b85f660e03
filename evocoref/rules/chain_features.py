"""Features of the candidate's chain so far, which only rules of the second pass can ask about."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evocoref.rules.feature import amount, choice, fact, features_in
from evocoref.voting import Candidates, Labels, Mentions, cases, chain_of, differ
from evocoref.voting.universal import chains, meaning
from evocoref.voting.universal.pairs import nouns


@amount("the number of mentions in the candidate's chain")
def size(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).size


@amount("the number of subjects in the candidate's chain")
def subjects(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).count(chain_of(candidate).mentions.function == "subject")


@amount("the number of other pronouns that the candidate's chain has in the whole document")
def pronouns(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).count_in_all(chain_of(candidate).mentions.broad == "pronoun")


@amount("the number of later mentions that hang from the anaphor")
def followers(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).followers(np.ones(len(chain_of(candidate).mentions), bool))


@amount("the first pass's probability of the candidate's whole chain, in percent,")
def support(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).probability


@amount("the chance that the candidate leads back to a name or a noun, in percent,")
def reach(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chain_of(candidate).probability_of_reaching(nouns(chain_of(candidate).mentions))


@choice(
    "the best name in the candidate's chain",
    participant="the candidate's chain is known by a speaker's pronoun",
    name="the candidate's chain is known by a name",
    description="the candidate's chain is known by a description",
    predicate="the candidate's chain is known by a predicate",
    pronouns="the candidate's chain is known by pronouns alone",
)
def naming(anaphor: Mentions, candidate: Candidates) -> Labels:
    return chains.best_naming(anaphor, candidate)


@fact("the anaphor is at odds with the latest phrase of the candidate's chain in number, gender or animacy")
def clash(anaphor: Mentions, candidate: Candidates) -> NDArray:
    phrase, found = chains.latest_phrase(candidate)
    clashes = (differ(anaphor.each(name), phrase.each(name)) for name in ("number", "gender", "animacy"))
    return found & np.any(list(clashes), axis=0)


@fact("the latest phrase of the candidate's chain is the wrong sort of thing for the anaphor")
def unfit(anaphor: Mentions, candidate: Candidates) -> NDArray:
    phrase, found = chains.latest_phrase(candidate)
    return found & meaning.fit_of_sort(anaphor, phrase).isin("no_person", "no_people", "no_thing")


@fact("the subject of the anaphor's verb is in the candidate's chain")
def has_subject(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chains.holds_subject(anaphor, candidate)


@fact("the anaphor's head is in the candidate's chain")
def has_head(anaphor: Mentions, candidate: Candidates) -> NDArray:
    return chains.holds_head(anaphor, candidate)


@choice(
    "the name of the candidate's chain",
    none=("the candidate's chain has no name", "the candidate's chain has a name"),
    shared="the candidate's chain has the anaphor's name",
    other="the candidate's chain has another name",
)
def name(anaphor: Mentions, candidate: Candidates) -> Labels:
    latest, found = chain_of(candidate).latest(chain_of(candidate).mentions.broad == "name")
    return cases("", shared=found & anaphor.names.overlaps(latest.names), other=found)


@fact("the candidate is the latest mention of its chain")
def latest(anaphor: Mentions, candidate: Candidates) -> NDArray:
    last, _ = chain_of(candidate).latest(np.ones(len(chain_of(candidate).mentions), bool))
    return last.rows == candidate.rows


CHAIN_FEATURES = tuple(
    replace(own, name=own.name.replace("pair.", "chain."), second_pass=True) for own in features_in(globals())
)
