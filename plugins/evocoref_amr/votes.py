"""The symbolic votes on graph nodes: the set `full` of the language "amr". None of them needs torch."""

from evocoref.voting import Candidates, Family, Labels, Mentions, band, by, cases, heuristic, shared
from evocoref_amr.nodes import NodeProfile
from evocoref_amr.pairs import pair_features


@shared
def likeness(a: Mentions, c: Candidates) -> Labels:
    """Classify each pair: evidence counts differently for a pronoun, a repeated concept and a new one."""
    match = pair_features(a, c)["match"]
    return cases(
        "different",
        participant=a.kind.isin("first", "second"),
        pronoun=a.kind.isin("pronoun", "zero"),
        equal=match.isin("concept", "lemma", "word"),
        similar=match.isin("long_prefix", "prefix", "acronym"),
    )


def _by_likeness(a: Mentions, c: Candidates, *features: str) -> dict[str, Family]:
    return {name: by(likeness(a, c), pair_features(a, c)[name]) for name in features}


@heuristic(
    hand={"concept": 0.6, "lemma": 0.6, "word": 0.4, "predicate": -0.6, "function": -0.6, "someone": -0.6}
)
def concept(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The concepts are equal, or are spelled alike."""
    features = pair_features(a, c)
    return {"match": by(a.kind, features["match"]), **_by_likeness(a, c, "spelling", "form")}


@heuristic(hand={"same": 0.1, "differ": -0.5})
def name(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The names agree, or one node is among the other's modifiers."""
    return _by_likeness(a, c, "name", "described")


@heuristic(hand={"same": 0.8, "differ": -0.8})
def wiki(a: Mentions, c: Candidates) -> Family:
    """The :wiki links agree."""
    return by(pair_features(a, c)["wiki"], when=a.wiki.known & c.wiki.known)


@heuristic
def modifiers(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The nodes are modified by the same concepts, names and numbers."""
    return _by_likeness(a, c, "modifiers", "named_modifiers")


@heuristic
def context(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The nodes have neighbours in common, or their sentences have concepts in common."""
    return _by_likeness(a, c, "neighbours", "context")


@heuristic
def kinds(a: Mentions, c: Candidates) -> Family:
    """Which kinds of node refer to which."""
    return by(a.kind, c.kind, likeness(a, c))


@heuristic
def role(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The candidate's role and depth in its sentence, and whether the anaphor has the same role."""
    alike = likeness(a, c)
    return {
        "candidate": by(alike, c.role),
        "depth": by(alike, band(c.depth, 0, 1, 2, 3, 5)),
        "uses": by(alike, band(c.uses, 0, 1, 2, 3)),
        "word": by(alike, band(c.position, -1, 0, 2, 4, 8, 16)),
        **_by_likeness(a, c, "role"),
    }


@heuristic(hand={"differ": -0.5})
def person(a: Mentions, c: Candidates) -> Family:
    """The persons agree."""
    return by(a.kind, pair_features(a, c)["person"])


@heuristic(hand={"differ": -0.2})
def number(a: Mentions, c: Candidates) -> dict[str, Family]:
    """The numbers agree."""
    return {
        "agreement": by(likeness(a, c), a.number, c.number),
        "kind": by(a.kind, pair_features(a, c)["number"]),
    }


@heuristic(hand={"differ": -0.3})
def speaker(a: Mentions, c: Candidates) -> dict[str, Family]:
    """For a first or second person: whether the two have one speaker, and whether each is quoted."""
    involved = a.kind.isin("first", "second")
    return {
        "turn": by(a.kind, c.person, pair_features(a, c)["speaker"], when=involved & a.speaker.known),
        "quoted": by(a.quoted, c.quoted, c.kind, when=involved),
    }


@heuristic
def distance(a: Mentions, c: Candidates) -> dict[str, Family]:
    """How far back the candidate is, and how many like it are nearer."""
    rivals = _by_likeness(a, c, "nearer_equal", "nearer_alike", "nearer_subjects")
    place = _by_likeness(a, c, "sentences_back", "nodes_back", "structure", "repeated")
    return {"kind": by(a.kind, pair_features(a, c)["sentences_back"]), **rivals, **place}


@heuristic
def salience(a: Mentions, c: Candidates) -> Family:
    """How often the candidate's concept has come up, and comes up again."""
    return by(likeness(a, c), band(c.earlier, 0, 1, 3), band(c.later, 0, 1, 3))


def _agreeing_word(node: NodeProfile) -> str:
    return node.form if node.kind == "pronoun" else f"verb -{node.parent_form[-2:]}"


def _ending(node: NodeProfile) -> str:
    return f"-{node.concept[-1:]}"


@heuristic
def endings(a: Mentions, c: Candidates) -> Family:
    """A pronoun's word, or a dropped one's verb, paired with a concept's last letter, a proxy for gender."""
    near = a.kind.isin("pronoun", "zero") & (c.sentences_back <= 1) & c.kind.isin("name", "noun")
    return by(a.each(_agreeing_word), c.each(_ending), when=near)


@heuristic
def words(a: Mentions, c: Candidates) -> dict[str, Family]:
    """Concepts that keep their referent when repeated, and concepts that are referred to by others."""
    equal, near = likeness(a, c) == "equal", c.sentences_back <= 1
    return {
        "repeated": by(a.concept, when=equal),
        "anaphor": by(a.concept, c.kind, when=~equal & near & c.kind.isin("name", "predicate")),
    }


@heuristic(hand={"kind": 0.3})
def new(a: Mentions) -> dict[str, Family]:
    """The node refers to nothing earlier, by its kind, its place and its concept."""
    pronoun = a.kind.isin("first", "second", "pronoun", "zero")
    return {
        "kind": by(a.kind, a.number),
        "role": by(a.role, when=~pronoun),
        "parent": by(a.kind, a.parent_kind),
        "word": by(band(a.position, -1, 0, 2, 4, 8, 16), a.before_parent, when=~pronoun),
        "modified": by(a.kind, a.modifiers.known, a.names.known),
        "count": by(a.kind, band(a.earlier, 0, 1, 3), band(a.later, 0, 1, 3)),
        "concept": by(a.concept),
        "modifies": by(a.parent_lemma, when=a.kind == "modifier"),
        "modifier": by(a.each(_first_modifier), when=a.modifiers.known),
    }


def _first_modifier(node: NodeProfile) -> str:
    return min(node.modifiers, default="")
