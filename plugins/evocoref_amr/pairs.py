"""What two nodes have in common, as a few labels on each edge. Votes and the network both read them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Graph, Node, Post, Sentence
from evocoref.voting import Candidates, Labels, Mentions, agreement, band, cases, same, shared
from evocoref.voting.graph import MentionGraph
from evocoref_amr.nodes import NodeProfile, node_profiles

PAPER_FEATURES = ("speaker", "nodes_back")


def _same_prefix(a: Mentions, c: Candidates, length: int) -> NDArray:
    def prefix(profile: NodeProfile) -> str:
        return profile.lemma[:length]

    return a.each(prefix) == c.each(prefix)


def _last_letter(profile: NodeProfile) -> str:
    return profile.concept[-1:]


def _parent_stem(profile: NodeProfile) -> frozenset[str]:
    return frozenset([profile.parent_lemma[:5]] if profile.parent_lemma else [])


def _percent_shared(first: NDArray, second: NDArray) -> NDArray:
    """Jaccard's overlap of two sets of bits."""
    return np.bitwise_count(first & second) * 100.0 / np.maximum(np.bitwise_count(first | second), 1)


@shared
def pair_features(a: Mentions, c: Candidates) -> dict[str, Labels]:
    """Every feature has a fixed list of labels, in a fixed order: trained networks depend on both."""
    equal = a.lemma == c.lemma
    stem = _same_prefix(a, c, 4)
    agrees = a.number == c.number
    acronym = (np.bitwise_count(a.letters & c.initials) > 1) | (np.bitwise_count(c.letters & a.initials) > 1)
    within, around = a.modifiers.within(c.modifiers), c.modifiers.within(a.modifiers)
    return {
        "match": cases(
            "none",
            concept=equal & (a.concept == c.concept),
            lemma=equal,
            word=a.words.overlaps(c.words) & (a.kind == "name") & (c.kind == "name"),
            long_prefix=_same_prefix(a, c, 6),
            prefix=stem,
            acronym=acronym,
            short_prefix=_same_prefix(a, c, 3),
            type=a.concept == c.concept,
        ),
        "spelling": band(_percent_shared(a.trigrams, c.trigrams), 0, 20, 35, 50, 99),
        "name": agreement(a.name, c.name),
        "wiki": agreement(a.wiki, c.wiki),
        "modifiers": cases(
            "differ",
            neither=~a.modifiers.known & ~c.modifiers.known,
            candidate_only=~a.modifiers.known,
            anaphor_only=~c.modifiers.known,
            equal=within & around,
            fewer=within,
            more=around,
            overlap=a.modifiers.overlaps(c.modifiers),
        ),
        "named_modifiers": cases(
            "neither",
            overlap=a.names.overlaps(c.names),
            differ=a.names.known & c.names.known,
            anaphor_only=a.names.known,
            candidate_only=c.names.known,
        ),
        "described": cases(
            "no", anaphor=a.words.overlaps(c.modifiers), candidate=c.words.overlaps(a.modifiers)
        ),
        "neighbours": cases(
            "differ",
            same_parent=same(a.parent_lemma, c.parent_lemma),
            parent=a.each(_parent_stem).overlaps(c.neighbours),
            overlap=a.neighbours.overlaps(c.neighbours),
        ),
        "structure": cases(
            "apart",
            parent=a.parent == c.index,
            grandparent=a.grandparent == c.index,
            sibling=(a.parent == c.parent) & (a.parent >= 0),
            uncle=(a.grandparent == c.parent) & (c.parent >= 0),
            said_later=(a.sentence == c.sentence) & (a.position < c.position),
            same_sentence=a.sentence == c.sentence,
        ),
        "number": agreement(a.number, c.number),
        "person": agreement(a.person, c.person),
        "speaker": agreement(a.speaker, c.speaker),
        "role": agreement(a.role, c.role),
        "form": agreement(a.form, c.form),
        "ending": agreement(a.each(_last_letter), c.each(_last_letter)),
        "context": band(_percent_shared(a.context, c.context), 0, 8, 16, 25, 40),
        "sentences_back": band(c.sentences_back, 0, 1, 2, 3, 4, 6, 10, 20),
        "nodes_back": band(c.mentions_back, 1, 3, 5, 8, 12, 16, 24, 32, 64),
        "nearer_equal": band(c.nearer(equal), 0, 1, 2, 4),
        "nearer_alike": band(c.nearer((a.kind == c.kind) & agrees), 0, 1, 2, 4),
        "nearer_subjects": band(c.nearer((c.role == "ARG0") & agrees & (c.kind != "someone")), 0, 1, 2, 3),
        "repeated": cases("no", concept=c.anywhere(equal), prefix=c.anywhere(stem)),
    }


@cache
def feature_labels() -> dict[str, list[str]]:
    """The labels of each feature, read off a document of two nodes."""
    graph = Graph([Node("a", "a"), Node("b", "b")], [])
    document = Document("", [Post("", "")], sentences=[Sentence(0, [], graph=graph)])
    mentions = MentionGraph([document], [node_profiles(document)])
    features = pair_features(Mentions(mentions, mentions.anaphors), Candidates(mentions))
    return {name: list(labels.names) for name, labels in features.items()}
