"""Groups the mentions that surely corefer, by a repeated name, an apposition or a participant.

Groups are made before any vote, so that "Vidal" can take its sex from "Rosa Vidal". They are only evidence
for heuristics: the chains themselves come from the votes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evocoref.linguistics.text_profile import NOWHERE, TextProfile

_MOST_WORDS = 20  # in `group_words`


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
        keys = _group_keys(profile)
        group = next((known[key] for key in keys if key in known), None) or _Group(number)
        if profile.type == "name" and profile.category == "person":
            keys += [f"name {profile.first_name}", f"name {profile.surname}"]
        if profile.type != "list":
            known.update(dict.fromkeys([*keys, profile.position], group))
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


def _group_keys(profile: TextProfile) -> list[str | int]:
    """The keys by which a mention can join a group, the most reliable first."""
    keys: list[str | int] = []
    if profile.referent:
        keys.append(f"participant {profile.referent}")
    elif profile.type == "name":
        keys.append(f"name {profile.core}")
    elif profile.type in ("definite", "demonstrative"):
        keys.append(f"phrase {profile.text}")
    if profile.tie in ("apposition", "parenthesis", "relative") and profile.tied_to != NOWHERE:
        keys.append(profile.tied_to)
    return keys
