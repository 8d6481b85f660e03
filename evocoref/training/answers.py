"""Aligning gold chains with detected mentions."""

from collections.abc import Mapping, Sequence

import numpy as np

from evocoref.document import Document, Mention
from evocoref.linguistics.anaphors import is_nominal, wording
from evocoref.scoring import align
from evocoref.voting import Profile
from evocoref.voting.ballots import AS_CANDIDATE, JUDGED, NONE, UNCOVERED, Answers, offsets_of
from evocoref.voting.graph import MentionGraph


def answers_for(graph: MentionGraph, gold: Sequence[Document]) -> Answers:
    """Find the gold chain of each mention of a graph. `gold` has the graph's documents, with labels."""
    chains = np.full(len(graph.profiles), NONE, np.int32)
    anaphoric = np.zeros(len(graph.profiles), bool)
    coverage = np.full(len(graph.profiles), JUDGED, np.uint8)
    sizes: list[int] = []
    counts = []
    for document, first, end in zip(gold, graph.starts[:-1], graph.starts[1:], strict=True):
        linked = [sorted(c.mentions, key=lambda m: m.order) for c in document.chains if len(c.mentions) > 1]
        numbers = {graph.profiles[number].mention: number for number in range(first, end)}
        singletons = [c.mentions[0] for c in document.chains if document.partial and len(c.mentions) == 1]
        aligned = align([*(m for chain in linked for m in chain), *singletons], list(numbers))
        detected = {marked: numbers[mention] for mention, marked in aligned.items()}
        for chain in linked:
            for rank, marked in enumerate(chain):
                if marked in detected:
                    chains[detected[marked]], anaphoric[detected[marked]] = len(sizes), rank > 0
            sizes.append(1 + sum(m in detected or m not in document.antecedents_only for m in chain[1:]))
        counts.append(len(linked))
        if document.partial:
            coverage[first:end] = _coverage(document, graph.profiles[first:end], aligned)
    return Answers(chains, anaphoric, np.array(sizes, np.int32), offsets_of(counts), coverage)


def _coverage(
    document: Document, profiles: Sequence[Profile], aligned: Mapping[Mention, Mention]
) -> list[int]:
    """Decide how far partial labels cover each mention.

    An unmarked phrase counts as a wrong candidate, unless it is worded like a marked one.
    """
    wordings = {wording(document, m) for c in document.chains for m in c.mentions if is_nominal(document, m)}
    unnamed = {
        m for c in document.chains if not any(is_nominal(document, m) for m in c.mentions) for m in c.mentions
    }
    unnamed_at = {getattr(p, "position", None) for p in profiles if aligned.get(p.mention) in unnamed}
    anaphors = [
        p for p in profiles if p.mention in aligned and aligned[p.mention] not in document.antecedents_only
    ]
    doubles = {getattr(anaphor, "doubled_by", NONE) for anaphor in anaphors}

    def coverage_of(profile: Profile) -> int:
        mention = profile.mention
        # A clitic's label says whether the phrase after it is its double, and so whether that phrase is new.
        if getattr(profile, "position", None) in doubles and not getattr(profile, "lemma_seen", 0):
            return JUDGED if mention in aligned or is_nominal(document, mention) else UNCOVERED
        if mention in aligned:
            return AS_CANDIDATE if aligned[mention] in document.antecedents_only else JUDGED
        if mention.variable:
            return AS_CANDIDATE
        if not is_nominal(document, mention) or wording(document, mention) in wordings:
            return UNCOVERED
        # If "it" in "it is a shame" refers to nothing named, the predicate must not become its name.
        if getattr(profile, "tie", "") == "predicate" and getattr(profile, "tied_to", NONE) in unnamed_at:
            return JUDGED
        return AS_CANDIDATE

    return list(map(coverage_of, profiles))


def join_answers(parts: Sequence[Answers]) -> Answers:
    firsts = offsets_of([len(part.sizes) for part in parts]).tolist()
    optional = {}
    for name in ("coverage", "names", "right_names", "nameable"):
        if all(getattr(part, name) is not None for part in parts):
            joined = np.concatenate([getattr(part, name) for part in parts])
            optional[name] = np.unique(joined) if name == "right_names" else joined
    return Answers(
        np.concatenate([np.where(p.chains == NONE, NONE, p.chains + firsts[i]) for i, p in enumerate(parts)]),
        np.concatenate([part.anaphoric for part in parts]),
        np.concatenate([part.sizes for part in parts]),
        offsets_of(np.concatenate([np.diff(part.documents) for part in parts])),
        **optional,
    )
