"""A profile for each node of a document's graphs: what votes and the network know about it."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from numpy.typing import NDArray

from evocoref.document import Document, Graph, Mention, Node, Sentence
from evocoref.voting import Profile
from evocoref_amr.concepts import (
    EMPTY,
    is_functional,
    is_predicate,
    is_pronoun,
    lemma,
    names_in,
    parents_in,
    person_and_number,
)

KINDS = ("name", "noun", "modifier", "predicate", "function", "first", "second", "pronoun", "zero", "someone")
NONE = -1
WINDOW = 48  # nodes, or three to four sentences
NARROW_WINDOW = 24  # for the kinds that seldom refer back
MAX_NAME_WORDS = 4
_MODIFYING = re.compile(r"mod|name|poss|quant|part|op\d|FPHR")
_QUOTES = frozenset('"“”„«»') | {"``", "''"}


@dataclass(kw_only=True, eq=False)
class NodeProfile(Profile):
    # "zero" is a third person without a word, and "someone" an argument of which nothing is known.
    kind: str
    concept: str
    lemma: str  # the name or else the concept, in lower case, without sense number and accents
    name: str
    wiki: str
    person: str
    number: str
    speaker: str
    index: int  # among the document's nodes, as `parent` is
    sentence: int
    parent: int = NONE
    grandparent: int = NONE
    depth: int = 0
    role: str = "root"  # under its parent
    parent_lemma: str = ""
    parent_kind: str = ""
    parent_role: str = ""
    uses: int = 0  # the edges that point at it
    words: frozenset[str] = frozenset()  # the stems of its name, or else of its concept
    modifiers: frozenset[str] = frozenset()  # the stems of the nodes that modify it
    names: frozenset[str] = frozenset()  # those of them that are names or numbers
    neighbours: frozenset[str] = frozenset()
    form: str = ""  # its aligned word, in lower case
    marker: str = ""  # another aligned word, such as a preposition
    parent_form: str = ""
    position: int = NONE  # of its word in the sentence, or else of its parent's
    before_parent: bool = False
    quoted: bool = False
    earlier: int = 0  # how many nodes before it have its lemma
    later: int = 0
    # Sets hashed into 63 bits, so that their overlap is a count of bits.
    trigrams: int = 0
    initials: int = 0  # of its words and its modifiers
    letters: int = 0  # if it is an acronym
    context: int = 0  # the stems of its sentence


class GraphGrammar:
    """The grammar of the language "amr": every node is a mention."""

    def profiles(
        self,
        document: Document,
        vectors: Callable[[Sequence[str]], NDArray] | None = None,
        events: bool = False,
    ) -> list[NodeProfile]:
        return node_profiles(document)


def node_profiles(document: Document) -> list[NodeProfile]:
    """A profile for every node, in the order of sentences and of their nodes."""
    profiles: list[NodeProfile] = []
    for index, sentence in enumerate(document.sentences):
        if graph := sentence.graph:
            names, speaker = names_in(graph), document.posts[sentence.post].author or ""
            aligned = any(node.words for node in graph.nodes)
            nodes = [
                _profile(node, index, place, len(profiles) + place, names.get(place, ""), speaker, aligned)
                for place, node in enumerate(graph.nodes)
            ]
            _describe_edges(nodes, graph)
            _describe_words(nodes, graph, sentence)
            profiles += nodes
    totals, seen = Counter(profile.lemma for profile in profiles), Counter[str]()
    for profile in profiles:
        profile.earlier = seen[profile.lemma]
        seen[profile.lemma] += 1
        profile.later = totals[profile.lemma] - seen[profile.lemma]
        _set_candidate_search(profile)
    return profiles


@lru_cache(maxsize=1 << 16)
def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))


def _hashed_bits(items: Iterable[str]) -> int:
    return sum({1 << zlib.crc32(item.encode(errors="replace")) % 63 for item in items})


@lru_cache(maxsize=1 << 16)
def _trigrams(text: str) -> int:
    return _hashed_bits(f"^{text}"[start : start + 3] for start in range(min(len(text), 16) - 1))


def _profile(
    node: Node, sentence: int, place: int, index: int, name: str, speaker: str, aligned: bool
) -> NodeProfile:
    person, number = person_and_number(node)
    if name or node.concept[:1].isupper():
        kind = "name"
    elif is_pronoun(node):
        third = "zero" if aligned and not node.words else "pronoun"
        kind = {"1st": "first", "2nd": "second", "3rd": third}.get(person, "someone")
    elif is_functional(node.concept):
        kind = "function"
    else:
        kind = "predicate" if is_predicate(node.concept) else "noun"
    text = name or lemma(node.concept)
    wiki = dict(node.attributes).get("wiki", "").strip('"')
    return NodeProfile(
        mention=Mention(sentence, place, variable=node.variable, kind="node"),
        kind=kind,
        concept=node.concept,
        lemma=_unaccented(text),
        name=name or (node.concept if kind == "name" else ""),
        wiki="" if wiki == "-" else wiki,
        person=person,
        number=number,
        speaker=speaker,
        index=index,
        sentence=sentence,
        words=frozenset(word[:5] for word in _unaccented(text).split()[-MAX_NAME_WORDS:]),
        trigrams=_trigrams(_unaccented(text)),
        letters=_hashed_bits(_unaccented(text)) if text.isupper() and len(text) > 1 else 0,
    )


def _describe_edges(profiles: list[NodeProfile], graph: Graph) -> None:
    neighbours: list[set[str]] = [set() for _ in profiles]
    for source, _, target in graph.edges:
        profiles[target].uses += 1
        for here, other in ((target, source), (source, target)):
            if profiles[other].kind != "someone":
                neighbours[here] |= profiles[other].words
    below: list[list[NodeProfile]] = [[] for _ in profiles]
    for place, (parent_place, role, _) in parents_in(graph).items():
        profile, parent = profiles[place], profiles[parent_place]
        profile.role = "op" if re.fullmatch(r"op\d+", role) else role
        profile.parent, profile.grandparent, profile.depth = parent.index, parent.parent, parent.depth + 1
        if profile.kind == "noun" and role == "mod":
            profile.kind = "modifier"
        elif profile.concept == "name":
            profile.kind = "function"
        profile.parent_lemma, profile.parent_kind = parent.lemma, parent.kind
        profile.parent_role = parent.role
        if _MODIFYING.match(role) and profile.concept != "name":
            below[parent_place].append(profile)
    context = _hashed_bits(
        word for profile in profiles if profile.kind in ("name", "noun") for word in profile.words
    )
    for profile, node, children, around in zip(profiles, graph.nodes, below, neighbours, strict=True):
        constants = {value.strip('"').lower() for role, value in node.attributes if _is_constant(role)}
        names = (child for child in children if child.kind == "name" or child.lemma[:1].isdigit())
        profile.modifiers = frozenset(constants.union(*(child.words for child in children)))
        profile.names = frozenset(constants.union(*(child.words for child in names)))
        profile.initials = _hashed_bits(word[:1] for word in profile.words | profile.modifiers)
        profile.neighbours, profile.context = frozenset(around), context


def _is_constant(role: str) -> bool:
    """Whether an attribute tells things apart, as a date or a quantity does, and is not just grammar."""
    return not role.startswith(("ref", "aspect", "polarity", "mod", "wiki", "polite", "degree"))


def _common_start(first: str, second: str) -> int:
    letters = zip(first, second, strict=False)
    return next((place for place, (a, b) in enumerate(letters) if a != b), min(len(first), len(second)))


def _describe_words(profiles: list[NodeProfile], graph: Graph, sentence: Sentence) -> None:
    forms = [word.form.lower() for word in sentence.words]
    inside, quoted = False, []
    for form in forms:
        quoted.append(inside := inside ^ (form in _QUOTES))
    for profile, node in zip(profiles, graph.nodes, strict=True):
        parent = profiles[profile.parent - profiles[0].index] if profile.parent != NONE else None
        if node.words:
            main = max(node.words, key=lambda w: (_common_start(_unaccented(forms[w]), profile.lemma), w))
            profile.position, profile.form = main, forms[main]
            profile.marker = next((forms[word] for word in node.words if word != main), "")
        elif parent:
            profile.position = parent.position
        if parent:
            profile.parent_form = parent.form
            profile.before_parent = profile.position < parent.position
        profile.quoted = profile.position != NONE and quoted[profile.position]


def _set_candidate_search(profile: NodeProfile) -> None:
    """Set how far back a node looks for candidates, and the index terms that find farther ones."""
    if profile.concept in EMPTY:
        profile.window = 0
        return
    profile.window = NARROW_WINDOW if profile.kind in ("predicate", "someone") else WINDOW
    if profile.kind in ("first", "second"):
        terms = ["participant", f"{profile.person} {profile.number}"]
    elif profile.kind in ("pronoun", "zero", "someone"):
        terms = [f"3rd {profile.number}"] if profile.kind != "someone" else []
    else:
        terms = [f"={profile.lemma}", *(word[:4] for word in profile.words)]
        terms += [f"wiki {profile.wiki}"] if profile.wiki else []
    name = profile.kind == "name"
    profile.filed_under = (*terms, "a name") if name else tuple(terms)
    profile.looks_for = (*terms, "a name") if profile.window == WINDOW else tuple(terms)
