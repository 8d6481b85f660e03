"""Second-pass heuristics, which look at the candidate's whole chain as the first pass built it."""

import numpy as np
from numpy.typing import NDArray

from evocoref.voting import (
    Candidates,
    Family,
    Labels,
    Mentions,
    agreement,
    band,
    by,
    cases,
    chain_of,
    heuristic,
    shared,
)
from evocoref.voting.universal.meaning import fit_of_sort
from evocoref.voting.universal.pairs import nouns, pronominal


def latest_phrase(candidate: Candidates) -> tuple[Mentions, NDArray]:
    """The chain's latest name or noun phrase that is not a predicate, and whether it has one."""
    chain = chain_of(candidate)
    return chain.latest(nouns(chain.mentions) & (chain.mentions.function != "predicate"))


def holds_subject(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The chain contains the subject of the anaphor's verb."""
    chain = chain_of(candidate)
    return chain.contains(chain.mentions.position, anaphor.subject_at, chain.mentions.function == "subject")


def holds_head(anaphor: Mentions, candidate: Candidates) -> NDArray:
    """The chain contains a name or noun phrase with the anaphor's head lemma."""
    chain = chain_of(candidate)
    members = chain.mentions
    return chain.contains(members.lemma.codes.astype(int), anaphor.lemma.codes.astype(int), nouns(members))


@shared
def best_naming(anaphor: Mentions, candidate: Candidates) -> Labels:
    """The most informative kind of mention in the chain."""
    chain = chain_of(candidate)
    members = chain.mentions
    return cases(
        "pronouns",
        participant=chain.count(members.broad == "participant") > 0,
        name=chain.count(members.broad == "name") > 0,
        description=chain.count(nouns(members) & (members.function != "predicate")) > 0,
        predicate=chain.count(nouns(members)) > 0,
    )


@heuristic(second_pass=True)
def chain_support(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A chain attracts an anaphor more if it is long, or if its other mentions are likely antecedents too."""
    chain = chain_of(candidate)
    others = np.round(np.minimum(np.log(chain.probability / chain.link_probability), 3), 1)
    return {
        "pooled": by(anaphor.broad, when=others),
        "size": by(anaphor.type, band(chain.size, 1, 2, 3, 5, 9, 20)),
    }


@heuristic(second_pass=True)
def chain_name(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """Whether the chain has a name yet, and how likely the candidate is to lead back to a name or noun."""
    chain, naming = chain_of(candidate), best_naming(anaphor, candidate)
    sure = band(100 * chain.probability_of_reaching(nouns(chain.mentions)), 0, 20, 50, 80)
    return {
        "kind": by(anaphor.type, naming, anaphor.setting == "text"),
        "sure": by(anaphor.type, sure, when=candidate.broad == "pronoun"),
        "tie": by(anaphor.setting, anaphor.tie, naming, when=anaphor.tie.known),
    }


@heuristic(second_pass=True, hand={"differ": -0.2, "no_person": -0.4, "no_people": -0.3})
def chain_agreement(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The anaphor agrees in gender, number and animacy with the chain's latest name or noun."""
    chain = chain_of(candidate)
    members = chain.mentions
    name, named = latest_phrase(candidate)
    last, gendered = chain.latest(members.gender.known)
    indirect = named & (name.rows != candidate.rows)
    pronoun = indirect & pronominal(anaphor, candidate)
    return {
        "gender": by(anaphor.type, agreement(anaphor.gender, last.gender), when=gendered & (chain.size > 1)),
        "number": by(anaphor.type, agreement(anaphor.number, name.number), when=indirect),
        "animacy": by(anaphor.type, agreement(anaphor.animacy, name.animacy), when=indirect),
        "category": by(anaphor.type, name.group_category, when=pronoun),
        "person": by(anaphor.type, name.personhood, when=pronoun),
        "sort": by(anaphor.type, fit_of_sort(anaphor, name), name.listed, when=pronoun),
    }


@heuristic(second_pass=True)
def chain_pronouns(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A chain tends to keep one pronoun, and one with many pronouns is likely to get more."""
    chain = chain_of(candidate)
    pronouns, is_pronoun = chain.mentions.broad == "pronoun", pronominal(anaphor, candidate)
    last, found = chain.latest(pronouns)
    elsewhere = band(chain.count_in_all(pronouns), 0, 1, 2, 4, 8, 16)
    return {
        "last": by(anaphor.type, last.type, when=found),
        "elsewhere": by(anaphor.type, anaphor.setting == "text", elsewhere, when=is_pronoun),
    }


@heuristic(second_pass=True, hand={"subject": -0.7, "object": -0.4})
def chain_in_clause(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The chain contains the subject or an object of the anaphor's verb, or the phrase around the anaphor."""
    chain = chain_of(candidate)
    members = chain.mentions
    argument = anaphor.function.isin("subject", "object", "oblique") & ~anaphor.reflexive & ~anaphor.tie.known
    subject = holds_subject(anaphor, candidate)
    objects = chain.contains(
        members.governor, anaphor.governor, (members.function == "object") & ~members.tie.known
    )
    return {
        "subject": by(anaphor.broad, when=subject & argument & (anaphor.function != "subject")),
        "object": by(anaphor.broad, when=objects & argument & (anaphor.governor >= 0)),
        "owner": by(
            anaphor.type, when=chain.contains(members.clause, anaphor.clause, members.function == "subject")
        ),
        "around": by(
            anaphor.broad,
            anaphor.tie.known,
            when=chain.contains(members.position, anaphor.governor, nouns(members)),
        ),
    }


@heuristic(second_pass=True)
def chain_wording(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A phrase prefers a chain that contains its head word, and avoids one with a different name."""
    chain = chain_of(candidate)
    members = chain.mentions
    has_head = holds_head(anaphor, candidate)
    name, named = chain.latest(members.broad == "name")
    fits = cases(
        "other", shared=anaphor.names.overlaps(name.names), same_kind=anaphor.category == name.category
    )
    return {
        "head": by(
            anaphor.type,
            best_naming(anaphor, candidate),
            has_head,
            anaphor.lemma == candidate.lemma,
            when=nouns(anaphor),
        ),
        "name": by(anaphor.broad, fits, anaphor.tie.known, when=nouns(anaphor) & named),
    }


@heuristic(second_pass=True)
def chain_salience(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """A chain that was mentioned recently, or is often the subject, stays in focus."""
    chain = chain_of(candidate)
    last, _ = chain.latest(np.ones(len(chain.mentions), bool))
    subjects = band(chain.count(chain.mentions.function == "subject"), 0, 1, 2, 4, 8)
    return {
        "last": by(
            anaphor.type, band(anaphor.position - last.position, 0, 8, 20, 50, 120, 400), when=chain.size > 1
        ),
        "is_last": by(anaphor.broad, candidate.broad, when=last.rows == candidate.rows),
        "subjects": by(anaphor.type, subjects),
    }


@heuristic(second_pass=True)
def carried_along(anaphor: Mentions, candidate: Candidates) -> dict[str, Family]:
    """The later mentions that link to the anaphor join the chain with it, so they must fit the chain too."""
    chain = chain_of(candidate)
    members = chain.mentions
    people, things = members.animacy == "animate", members.animacy == "inanimate"
    followers_animacy, chain_animacy = (
        cases("", animate=count(people) > count(things), inanimate=count(things) > 0)
        for count in (chain.followers, chain.count)
    )
    pronouns = band(chain.followers(members.broad == "pronoun"), 0, 1, 2, 5)
    return {
        "pronouns": by(anaphor.broad, pronouns, best_naming(anaphor, candidate)),
        "animacy": by(anaphor.broad, followers_animacy, chain_animacy, when=followers_animacy.known),
    }
