"""Each gene of the votes on graph nodes in words, in the forms of `evocoref.rules.gene_phrases`."""

from typing import Any


def _one_of(opening: str, **endings: str) -> str:
    return ": " + "; ".join(
        f"{label}={opening} {ending}".replace("= ", "=") for label, ending in endings.items()
    )


def _kind(node: str) -> str:
    return _one_of(
        f"{node} is",
        name="a name",
        noun="a noun",
        modifier="a modifier",
        predicate="a predicate",
        function="a functional concept",
        first="a first person",
        second="a second person",
        pronoun="a pronoun",
        zero="a third person without a word",
        someone="an unknown argument",
    )


_ANAPHOR, _CANDIDATE = _kind("the anaphor"), _kind("the candidate")
_LIKENESS = _one_of(
    "the anaphor",
    participant="is a speaker or an addressee",
    pronoun="is a pronoun",
    equal="repeats the candidate",
    similar="is spelled like the candidate",
    different="is another concept",
)
_MATCH = _one_of(
    "they share",
    concept="their concept",
    lemma="their lemma",
    word="a word of their names",
    long_prefix="their first six letters",
    prefix="their first four letters",
    acronym="their initials",
    short_prefix="their first three letters",
    type="their type of entity",
    none="no concept or spelling",
)


def _sets(members: str) -> str:
    return _one_of(
        "",
        neither=f"neither has {members}",
        candidate_only=f"only the candidate has {members}",
        anaphor_only=f"only the anaphor has {members}",
        equal=f"their {members} are the same",
        fewer=f"the anaphor has some of the candidate's {members}",
        more=f"the anaphor adds to the candidate's {members}",
        overlap=f"their {members} overlap",
        differ=f"their {members} differ",
    )


def _by_likeness(**clauses: str) -> dict[str, str]:
    return {vote: f"{_LIKENESS} | {clause}" for vote, clause in clauses.items()}


def _counts(node: str) -> str:
    return " | ".join(f"# the number of {when} nodes with {node}'s lemma" for when in ("earlier", "later"))


PHRASES: dict[str, Any] = {
    "concept": {"match": f"{_ANAPHOR} | {_MATCH}"}
    | _by_likeness(spelling="# the percentage of their spelling that is shared", form="= aligned words"),
    "name": _by_likeness(
        name="= names",
        described=_one_of(
            "",
            no="neither modifies the other",
            anaphor="the anaphor is among the candidate's modifiers",
            candidate="the candidate is among the anaphor's modifiers",
        ),
    ),
    "wiki": "= :wiki links",
    "modifiers": _by_likeness(modifiers=_sets("modifiers"), named_modifiers=_sets("named modifiers")),
    "context": _by_likeness(
        neighbours=_one_of(
            "",
            same_parent="their parents have one lemma",
            parent="the anaphor's parent is like a neighbour of the candidate",
            overlap="they have a neighbour in common",
            differ="they have no neighbour in common",
        ),
        context="# the percentage of their sentences' concepts that is shared",
    ),
    "kinds": f"{_ANAPHOR} | {_CANDIDATE} | {_LIKENESS}",
    "role": _by_likeness(
        candidate="$ the candidate's role",
        depth="# the candidate's depth",
        uses="# the number of edges to the candidate",
        word="# the candidate's place in its sentence",
        role="= roles",
    ),
    "person": f"{_ANAPHOR} | = persons",
    "number": _by_likeness(agreement="$ the anaphor's number | $ the candidate's number")
    | {"kind": f"{_ANAPHOR} | = numbers"},
    "speaker": {
        "turn": f"{_ANAPHOR} | $ the candidate's person | = speakers",
        "quoted": f"? the anaphor is quoted | ? the candidate is quoted | {_CANDIDATE}",
    },
    "distance": {"kind": f"{_ANAPHOR} | # the number of sentences back"}
    | _by_likeness(
        nearer_equal="# the number of nearer nodes with the anaphor's lemma",
        nearer_alike="# the number of nearer nodes of the anaphor's kind and number",
        nearer_subjects="# the number of nearer agents that agree",
        sentences_back="# the number of sentences back",
        nodes_back="# the number of nodes back",
        structure=_one_of(
            "the candidate is",
            parent="its parent",
            grandparent="its grandparent",
            sibling="its sibling",
            uncle="a sibling of its parent",
            said_later="said later in its sentence",
            same_sentence="in its sentence",
            apart="in another sentence",
        ),
        repeated=_one_of(
            "",
            concept="some candidate has its lemma",
            prefix="some candidate starts like it",
            no="no candidate starts like it",
        ),
    ),
    "salience": f"{_LIKENESS} | {_counts('the candidate')}",
    "endings": "$ the word that the anaphor agrees with | $ the candidate's ending",
    "words": {"repeated": "$ the repeated concept", "anaphor": f"$ the anaphor's concept | {_CANDIDATE}"},
    "new": {
        "kind": f"{_ANAPHOR} | $ its number",
        "role": "$ the anaphor's role",
        "parent": f"{_ANAPHOR} | $ the kind of its parent",
        "word": "# the anaphor's place in its sentence | ? it is before its parent",
        "modified": f"{_ANAPHOR} | ? it is modified | ? a name or a number is among its modifiers",
        "count": f"{_ANAPHOR} | {_counts('the anaphor')}",
        "concept": "$ the anaphor's concept",
        "modifies": "$ what the anaphor modifies",
        "modifier": "$ the anaphor's first modifier",
    },
}
