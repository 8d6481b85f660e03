"""The gold names of a graph's mentions, as the arrays that the names fitness reads."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics.anaphors import is_nominal, needs_name, text_key, wording_key
from evocoref.linguistics.rewriting import Rewriter
from evocoref.scoring.names import NameKey
from evocoref.voting.ballots import NAME_ROW, NONE
from evocoref.voting.graph import MentionGraph


def name_answers(graph: MentionGraph, gold: Sequence[Document], rewriter: Rewriter) -> dict[str, NDArray]:
    """The fields `names`, `right_names` and `nameable` of the graph's `Answers`."""
    rows, right, nameable = [], set(), []
    for key, document, (first, end) in zip(gold, graph.documents, pairwise(graph.starts), strict=True):
        mentions = [profile.mention for profile in graph.profiles[first:end]]
        names = NameKey(key, document, mentions)
        referents = [text_key(repr(sorted(wordings))) for wordings in names.wordings]
        right |= {
            key ^ text_key(t) for key, texts in zip(referents, names.wordings, strict=True) for t in texts
        }
        count = sum(1 for _ in names.missed())
        for mention in mentions:
            chain, judged = names.chain_of(mention), names.judges(mention)
            has_name = chain is not None and bool(names.names[chain])
            count += judged and has_name
            rows.append(
                (
                    wording_key(document, mention),
                    rewriter.merit(document, mention),
                    needs_name(document, mention),
                    is_nominal(document, mention),
                    judged,
                    referents[chain] if chain is not None and has_name else 0,
                    NONE if chain is None else chain,
                )
            )
        nameable.append(count)
    return {
        "names": np.array(rows, NAME_ROW),
        "right_names": np.array(sorted(right), np.int64),
        "nameable": np.array(nameable, np.int64),
    }
