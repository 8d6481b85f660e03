"""What the networks read of a document: word states, a semantic graph, its mentions and their pairs."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics import TextProfile, Tree
from evocoref.linguistics.text_profile import TYPES
from evocoref.voting import Candidates, Labels, Mentions, agreement, band, cases
from evocoref.voting.ballots import offsets_of
from evocoref.voting.graph import MentionGraph
from evocoref.voting.universal.pairs import bond, match, same_head
from evocoref_amr.text.ud_graphs import derive_graph
from evocoref_amr.transformer import FrozenEncoder

ROLES = (
    ":snt",
    ":ARG0",
    ":ARG1",
    ":ARG2",
    ":poss",
    ":quant",
    ":op",
    ":domain",
    ":prep",
    ":condition",
    ":manner",
    ":mod",
)
TRAIT_BUCKETS = 2048  # a mention's attributes are hashed into so many
PAIR_FACTS = 128  # room for the labels of `_pair_facts`


@dataclass
class Example:
    """One document. Mentions and edges are numbered from its own first."""

    fingerprint: str
    profiles: Sequence[TextProfile]
    states: NDArray  # float16, a row a word
    node_words: NDArray  # the word whose state is each node's input
    edges: NDArray  # (2, edges) of the semantic graph
    roles: NDArray
    nodes: NDArray  # each mention's node
    words: NDArray  # (mentions, 4): its head, the word that governs it, and the range of its phrase
    traits: NDArray  # (mentions, attributes), hashed
    anaphors: NDArray  # of each edge of the mention graph
    antecedents: NDArray
    facts: NDArray  # (edges, facts), each below PAIR_FACTS


def examples_in(graph: MentionGraph, encoder: FrozenEncoder) -> Iterator[Example]:
    """An example for each document that has mentions."""
    facts = _pair_facts(Mentions(graph, graph.anaphors), Candidates(graph))
    for document, first, end in zip(graph.documents, graph.starts[:-1], graph.starts[1:], strict=True):
        profiles = [profile for profile in graph.profiles[first:end] if isinstance(profile, TextProfile)]
        if not profiles:
            continue
        forms = [word.form for sentence in document.sentences for word in sentence.words]
        edges = slice(graph.offsets[first], graph.offsets[end])
        yield Example(
            hashlib.sha256(json.dumps(forms).encode()).hexdigest()[:12],
            profiles,
            encoder(forms),
            *_semantic_graph(document, profiles),
            np.array([_words(profile) for profile in profiles]),
            np.array([_traits(profile) for profile in profiles]),
            graph.anaphors[edges] - first,
            graph.antecedents[edges] - first,
            facts[edges],
        )


def _semantic_graph(
    document: Document, profiles: Sequence[TextProfile]
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """The sentences' graphs, joined at their tops, with a node for each mention."""
    offsets = offsets_of([len(sentence.words) for sentence in document.sentences]).tolist()
    node_words: list[int] = []
    node_of: dict[int, int] = {}  # by word
    edges: list[tuple[int, int, int]] = []
    tops: list[int] = []
    for index, (sentence, offset) in enumerate(zip(document.sentences, offsets, strict=False)):
        graph, top = sentence.graph or derive_graph(Tree(sentence, index, offset)), len(node_words)
        if not (graph.nodes and sentence.words):
            tops.append(tops[-1] if tops else 0)
            continue
        # An abstract concept such as "person" has no word, and takes that of a node below it.
        below = {
            source: graph.nodes[target].words
            for source, _, target in graph.edges
            if graph.nodes[target].words
        }
        for place, node in enumerate(graph.nodes):
            node_words.append(offset + (node.words or below.get(place) or (0,))[0])
            for word in node.words:
                node_of.setdefault(offset + word, top + place)
        edges += [_edge(top + source, role, top + target) for source, role, target in graph.edges]
        if tops and tops[-1] != top:
            edges.append(_edge(tops[-1], ":snt", top))
        tops.append(top)
    nodes = []
    for profile in profiles:
        own = node_of.get(profile.position)
        if own is None or profile.kind == "zero":
            above, own = tops[profile.mention.sentence] if own is None else own, len(node_words)
            edges.append(_edge(above, ":ARG0" if profile.kind == "zero" else ":mod", own))
            node_words.append(profile.position)
        nodes.append(own)
    sources, roles, targets = np.array(edges, np.int64).reshape(-1, 3).T
    return np.array(node_words), np.stack([sources, targets]), roles, np.array(nodes)


def _edge(source: int, role: str, target: int) -> tuple[int, int, int]:
    if role.endswith("-of"):
        source, role, target = target, role.removesuffix("-of"), source
    known = role if role in ROLES else role.rstrip("0123456789").partition("-")[0]
    return source, ROLES.index(known if known in ROLES else ":mod"), target


def _words(profile: TextProfile) -> tuple[int, int, int, int]:
    head = profile.position
    governor = head if profile.governor < 0 else profile.governor
    if profile.kind == "zero":  # its finite verb stands for it
        return profile.start, head, profile.start, profile.start + 1
    return head, governor, profile.start, min(profile.end, head + 6) + 1


def _traits(profile: TextProfile) -> list[int]:
    p = profile
    attributes = (
        p.type,
        (p.broad, p.function),
        (p.group_category, p.broad),
        (p.number, p.group_gender),
        (p.type, p.pattern),
        (p.extension, p.contrasting),
        (p.broad, p.tie),
        (p.broad, p.quoted, p.dialogue),
        (p.broad, p.lemma_seen.bit_length()),
        (p.broad, p.lemma_count.bit_length()),
        (p.broad, p.group_size.bit_length()),
        (p.length.bit_length(), p.conjunct),
        (p.clause_relation, p.reports),
    )
    return [zlib.crc32(ascii(pair).encode()) % TRAIT_BUCKETS for pair in enumerate(attributes)]


def _pair_facts(a: Mentions, c: Candidates) -> NDArray:
    """Each fact has a fixed list of labels, and the lists are numbered one after another."""
    how, head = match(a, c), same_head(a, c)
    subject = c.function == "subject"
    alike = how.known | (a.type == c.type) & a.broad.isin("pronoun", "participant")
    facts: list[Labels] = [
        how,
        band(c.sentences_back, 0, 1, 2, 3, 5, 9, 20),
        band(c.mentions_back, 1, 2, 3, 4, 6, 9, 14, 22, 40),
        band(a.position - c.position, 0, 2, 3, 5, 9),
        band(np.where(alike, c.nearer(alike), -1), -1, 0, 1, 2),
        band(np.where(subject, c.nearer(subject), -1), -1, 0, 1, 2),
        c.route,
        agreement(a.number, c.number),
        agreement(a.group_gender, c.group_gender),
        agreement(a.group_category, c.group_category),
        agreement(a.referent, c.referent),
        agreement(a.verb, c.verb),
        cases(speaker=a.speaker == c.speaker),
        cases(voice=(a.voice == c.position) | (c.voice == a.position)),
        bond(a, c),
        cases(
            unrelated=~head,
            none=~a.modifiers.known & ~c.modifiers.known,
            dropped=~a.modifiers.known,
            added=~c.modifiers.known,
            kept=a.modifiers.within(c.modifiers),
            overlap=a.modifiers.overlaps(c.modifiers),
        ),
        cases(
            group=a.group == c.group,
            alias=a.names.within(c.names) | c.names.within(a.names),
            initials=a.initials.known & (a.initials == c.initials),
            author=a.referent_names.overlaps(c.names) | c.referent_names.overlaps(a.names),
            known_as=a.own_words.overlaps(c.group_words),
            in_theirs=a.own_words.overlaps(c.modifiers),
            in_ours=c.own_words.overlaps(a.modifiers),
            shared=a.modifiers.overlaps(c.modifiers),
        ),
        cases(same_word=a.word == c.word),
        cases(**{name: a.type == name for name in TYPES}),
    ]
    firsts = offsets_of([len(fact.names) for fact in facts])
    assert firsts[-1] <= PAIR_FACTS
    return np.stack([fact.codes + np.uint8(first) for fact, first in zip(facts, firsts, strict=False)], 1)
