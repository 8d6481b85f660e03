"""Which features and values `discover` may use, and which way each must vote where grammar settles that.

A rule that someone writes may use any feature. A plugin's attributes and a user's heuristics are searched.
"""

from evocoref.rules.feature import BLANK, NO, YES, Feature

# A grammar book would not name these, or another feature says the same more plainly.
_TECHNICAL_ATTRIBUTES = """lemma adjectives inner_names numbers owner complement before after entity_type
    listed role pronoun_subject depth position predicate_shape verb_form tense clause_opener word_before
    word_after last_subject dialogue group_seen group_size group_gender
    group_category""".split()
_TECHNICAL = frozenset(
    """candidate.setting pair.entity_type pair.type pair.named_beside
    pair.similarity pair.suits_predicate pair.any_grouped pair.any_agreeing chain.followers chain.support
    chain.reach""".split()
).union(f"{side}.{name}" for side in ("anaphor", "candidate") for name in _TECHNICAL_ATTRIBUTES)

# Of these attributes and features, only some values are plain.
_PLAIN_VALUES = {
    "kind": "possessive clitic zero",
    "relation": "obj iobj expl compound advmod nmod",
    "clause_relation": "root advcl ccomp acl conj",
    "function": "subject object oblique possessor predicate modifier apposition vocative",
    "tie": "apposition parenthesis predicate denial complement role doubling extraposed",
    "personhood": "title epithet account",
    "capitals": "none all",
    "pair.match": "none whole part",
    "pair.sort": "no_person no_people no_thing",
    "pair.names": "equal shortened extended clash",
    **dict.fromkeys(("pair.modifiers", "pair.adjectives"), "equal dropped clash"),
    **dict.fromkeys(("pair.numbers", "pair.inner_names"), "equal clash"),
}
_MAY_BE_ABSENT = ("determiner", "preposition")  # of other attributes, the empty label means "not known"

# 1 for a value that can only speak for a link, and -1 for one that can only speak against it.
_SENSES = {
    **{f"pair.{name}": {"same": 1, "differ": -1} for name in "number gender person animacy referent".split()},
    "pair.agree": {YES: 1, NO: -1},
    "pair.sort": {"no_person": -1, "no_people": -1, "no_thing": -1},
    "chain.clash": {YES: -1, NO: 1},
    "chain.unfit": {YES: -1, NO: 1},
}
# The names of the distances start with these.
_DISTANCES = (
    *(f"candidate.{unit}_back" for unit in ("posts", "sentences", "mentions")),
    "pair.words_between",
    "pair.nearer_",
)


def is_searched(name: str) -> bool:
    return name not in _TECHNICAL


def is_plain(feature: Feature, label: str) -> bool:
    """Whether a discovered rule may name a label of a feature."""
    if feature.key in _PLAIN_VALUES:
        return label in _PLAIN_VALUES[feature.key].split()
    if label == BLANK:
        return not feature.subject or feature.key in _MAY_BE_ABSENT
    return label != "unknown" and feature.declared.accepts(label)


def senses(name: str, labels: list[str]) -> list[int]:
    """Rank a feature's labels, or its bands, by how much each favours a link. All are 0 if that is open."""
    if name.startswith(_DISTANCES):
        return [-band for band in range(len(labels))]
    return [_SENSES.get(name, {}).get(label, 0) for label in labels]
