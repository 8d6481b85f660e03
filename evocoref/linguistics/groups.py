"""Groups: mentions that a repeated name, an apposition or a participant links before any vote.

They let a vote on one link see something of a whole chain: "Vidal" takes its sex from "Rosa Vidal".
A group is evidence only. The chains themselves come from the votes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evocoref.linguistics.text_profile import NOWHERE, TextProfile

_MOST_WORDS = 20


@dataclass
class _Group:
    number: int
    size: int = 0
    gender: str = ""
    category: str = ""
    words: frozenset[str] = frozenset()


def describe_groups(profiles: Sequence[TextProfile]) -> None:
    known: dict[str | int, _Group] = {}  # by name, participant, phrase or head position
    groups = []
    lemmas: Counter[str] = Counter()
    for number, profile in enumerate(profiles):
        terms = _index_terms(profile)
        group = next((known[term] for term in terms if term in known), None) or _Group(number)
        if profile.type == "name" and profile.category == "person":
            terms += [f"name {profile.first_name}", f"name {profile.surname}"]
        if profile.type != "list":
            known.update(dict.fromkeys([*terms, profile.position], group))
        group.size += 1
        group.gender = group.gender or profile.gender
        group.category = group.category or profile.category
        if profile.spelling and len(group.words) < _MOST_WORDS:
            group.words = group.words | profile.names | {profile.lemma}
        profile.group, profile.group_seen, profile.group_words = group.number, group.size, group.words
        profile.lemma_seen = lemmas[profile.lemma]
        lemmas[profile.lemma] += 1
        groups.append(group)
    for profile, group in zip(profiles, groups, strict=True):
        profile.group_gender, profile.group_category = profile.gender or group.gender, group.category
        profile.lemma_count, profile.group_size = lemmas[profile.lemma], group.size
        if profile.type == "relative":
            profile.number = profile.number or profiles[group.number].number


def _index_terms(profile: TextProfile) -> list[str | int]:
    """What a mention may join a group by, the most reliable first."""
    terms: list[str | int] = []
    if profile.referent:
        terms.append(f"participant {profile.referent}")
    elif profile.type == "name":
        terms.append(f"name {profile.core}")
    elif profile.type in ("definite", "demonstrative"):
        terms.append(f"phrase {profile.text}")
    if profile.tie in ("apposition", "parenthesis", "relative") and profile.tied_to != NOWHERE:
        terms.append(profile.tied_to)
    return terms
