"""Sets a mention's syntactic attributes: function, role, clause, and what equates it with another word."""

from collections.abc import Sequence

from evocoref.document import ROOT
from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import NO_WORDS, TextProfile
from evocoref.linguistics.tree import Tree

_FUNCTIONS = {
    "nsubj": "subject",
    "expl": "subject",
    "obj": "object",
    "iobj": "object",
    "obl": "oblique",
    "nmod": "modifier",
    "compound": "modifier",
    "appos": "apposition",
    "vocative": "vocative",
}
_ROLES = {
    "nsubj": "agent",
    "obl:agent": "agent",
    "nsubj:pass": "patient",
    "obj": "patient",
    "iobj": "recipient",
    "obl:arg": "recipient",
}


def describe_syntax(profile: TextProfile, tree: Tree, lexicon: Lexicon) -> None:
    head, words, offset = profile.mention.head, tree.words, tree.offset
    profile.position = offset + head
    if profile.kind == "zero":
        profile.relation, profile.function, profile.role = "nsubj", "subject", "agent"
        profile.depth = tree.depths[head] + 1
        governor, clause = head, tree.clauses[head]
    else:
        # A later conjunct has the function of the first.
        later = tree.relations[head] == "conj" and tree.clauses[head] != head and words[head].head != ROOT
        first_conjunct = words[head].head if later else head
        governor, clause = words[first_conjunct].head, tree.clauses[head]
        profile.relation, profile.depth = words[head].deprel, tree.depths[head]
        profile.role = _ROLES.get(words[first_conjunct].deprel, "")
        profile.reflexive = "Reflex" in words[head].feats
        if profile.kind == "possessive" or words[first_conjunct].deprel == "nmod:poss":
            profile.function = "possessor"
        elif tree.child(head, "cop") is not None:
            profile.function = "predicate"
        else:
            profile.function = _FUNCTIONS.get(tree.relations[first_conjunct], "other")
        _describe_preposition(profile, tree)
        _describe_tie(profile, tree, lexicon)
        if profile.type != "list":
            profile.conjunct = "later" if later else "" if tree.child(head, "conj") is None else "first"
    if governor != ROOT:
        profile.governor = offset + governor
        copular = profile.function == "subject" and tree.child(governor, "cop") is not None
        profile.verb = f"be {words[governor].upos}" if copular else tree.lemma(governor)
        profile.reports = profile.function == "subject" and profile.verb in lexicon.words("saying_verbs")
    profile.clause, profile.clause_relation = offset + clause, tree.relations[clause]
    if words[clause].head != ROOT:
        profile.outer_clause = offset + tree.clauses[words[clause].head]


def describe_co_arguments(profiles: Sequence[TextProfile]) -> None:
    """Set the attributes that depend on the other arguments of each mention's verb."""
    subjects = {(p.governor, p.number) for p in profiles if p.function == "subject" and p.broad == "pronoun"}
    for profile in profiles:
        profile.pronoun_subject = (profile.governor, profile.number) in subjects
    _describe_disjoint_names(profiles)


def _describe_disjoint_names(profiles: Sequence[TextProfile]) -> None:
    """Set `apart_from`: in "she left, and she never called Robin", neither "she" is Robin."""
    arguments = [p for p in profiles if p.function in ("subject", "object") and not p.reflexive and not p.tie]
    names = {(p.governor, p.function): p.names for p in arguments if p.type == "name"}
    following: dict[tuple[str, ...], TextProfile] = {}
    for profile in reversed(arguments):
        if profile.broad == "pronoun":
            other = "object" if profile.function == "subject" else "subject"
            form = profile.type, profile.gender, profile.number
            profile.apart_from = names.get((profile.governor, other), NO_WORDS)
            repeat = following.get(form)
            is_near = repeat and repeat.mention.sentence - profile.mention.sentence < 2
            if repeat and is_near and len(repeat.apart_from) < 5:
                profile.apart_from |= repeat.apart_from
            following[form] = profile


def _describe_preposition(profile: TextProfile, tree: Tree) -> None:
    head = word = profile.mention.head
    while word != ROOT:
        case = tree.child(word, "case")
        if case is not None and tree.words[case].upos != "PART":
            profile.prepositional = True
            profile.preposition = tree.forms[case] if word == head else ""
            return
        word = ROOT if tree.clauses[word] == word else tree.words[word].head


def _event_tie(head: int, tree: Tree) -> tuple[str, int | None]:
    """What equates a clause with a word, and that word: "it is hard to say", "the plan is to wait"."""
    parent = tree.words[head].head
    for child in tree.children[head]:
        if tree.words[child].deprel == "nsubj:outer":
            return "predicate", child
    if parent == ROOT or tree.relations[head] in ("conj", "parataxis"):
        return "", None
    if tree.relations[head] == "appos":
        return "apposition", parent
    return "extraposed", tree.child(parent, "expl")


def _describe_tie(profile: TextProfile, tree: Tree, lexicon: Lexicon) -> None:
    """Set `tie` and `tied_to`: a construction, such as apposition, that equates the mention with a word."""
    head, words = profile.mention.head, tree.words
    parent, relation = words[head].head, tree.relations[head]
    tie, other = "", None
    if profile.type == "relative":
        clause = tree.clauses[head]
        tie, other = "relative", words[clause].head if tree.relations[clause] in ("acl", "advcl") else None
    elif profile.type == "event":
        tie, other = _event_tie(head, tree)
    elif parent != ROOT and parent < head and profile.before == "(":
        tie, other = "parenthesis", parent
    elif relation == "appos":
        tie, other = "apposition", parent
    elif profile.function == "predicate" and not profile.preposition:
        negated = any(words[c].feats.get("Polarity") == "Neg" for c in tree.children[head])
        tie, other = "denial" if negated else "predicate", tree.subject(head)
        other = head if other is None else other  # a dropped subject has its predicate's position
    elif parent != ROOT and (
        relation == "xcomp" or profile.preposition in lexicon.words("role_prepositions")
    ):
        tie, other = "complement" if relation == "xcomp" else "role", tree.child(parent, "obj")
        other = tree.subject(parent) if other is None else other
        if other is None:  # in "a trick called bluffing", the participle modifies the noun
            other = words[parent].head if tree.relations[parent] == "acl" else parent
    elif profile.kind == "clitic" and parent != ROOT:
        objects = (
            c for c in tree.children[parent] if c != head and words[c].deprel in ("obj", "iobj", "obl:arg")
        )
        tie, other = "doubling", next((c for c in objects if tree.child(c, "case") is not None), None)
    elif relation in ("dislocated", "parataxis", "dep", "reparandum", "list"):
        tie, other = relation, parent
    if other is not None and other != ROOT:
        profile.tie, profile.tied_to = tie, tree.offset + other
