"""From parsed documents to lessons: by their labels, or with questions for a teacher to answer."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.linguistics.anaphors import wording_key
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.resolving.voter import Voter
from evocoref.training.answers import answers_for
from evocoref.training.name_answers import name_answers
from evocoref.voting.ballots import AS_CANDIDATE, JUDGED, NONE
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.text.inputs import fingerprint
from evocoref_neural.text.lessons import judged_pairs
from evocoref_neural.tuned.inputs import LINK, Described, describe, options_of
from evocoref_neural.tuned.lessons import Lesson, narrowed


def labelled_lessons(
    gold: Sequence[Document],
    voter: Voter,
    encoder: Encoder,
    importance: float = 1.0,
    scheme: str = "",
    every_name: bool = False,
) -> Iterator[Lesson]:
    """With `every_name`, partial labels list all of a thing's names, and so judge the links between them."""
    for batch in batches(gold):
        graph = voter.graph(list(map(without_labels, batch)), wide=True)
        if not graph.profiles:
            continue
        answers, names = answers_for(graph, batch), name_answers(graph, batch, voter.language.rewriter)
        assert answers.said is not None
        listed = every_name & (answers.said == AS_CANDIDATE) & (answers.chains != NONE)
        said = np.where(listed, JUDGED, answers.said)
        ranges = (
            slice(*ends) for ends in zip(graph.starts, graph.starts[1:], strict=False) if ends[0] < ends[1]
        )
        for described, mentions in zip(describe(graph, encoder, scheme), ranges, strict=True):
            pairs, chains, rows = described.pairs, answers.chains[mentions], names["names"][mentions]
            later, earlier = pairs.anaphors, pairs.antecedents
            events = np.array([profile.kind == "event" for profile in described.profiles])
            options = options_of(pairs, rows["judged"], described.nominal)
            options[:, LINK] = judged_pairs(later, earlier, chains, said[mentions], events)
            right = [
                (chains[later] == chains[earlier]) & (chains[later] != NONE),
                _is_right_name(rows[later], rows[earlier], names["right_names"]),
                _is_right_name(rows[earlier], rows[later], names["right_names"]),
            ]
            yield from _lesson(described, importance, options, np.stack(right, 1) & options)


def unlabelled_lessons(documents: Sequence[Document], voter: Voter, encoder: Encoder) -> Iterator[Lesson]:
    """Lessons that ask about each anaphor, name and definite phrase. `running.taught` gives their targets."""
    for batch in batches(documents):
        graph = voter.graph(list(map(without_labels, batch)), wide=True)
        for described in describe(graph, encoder) if graph.profiles else ():
            types = np.array([profile.type for profile in described.profiles])
            asked = described.needs_name | np.isin(types, ("name", "definite", "demonstrative"))
            options = options_of(described.pairs, described.needs_name, described.nominal)
            options[:, LINK] = asked[described.pairs.anaphors]
            yield from _lesson(described, 1.0, options, np.zeros_like(options))


def _is_right_name(anaphors: NDArray, names: NDArray, right_names: NDArray) -> NDArray:
    """As the names score judges it, given the rows of `name_answers`."""
    worded_alike = np.isin(anaphors["referent"] ^ names["wording"], right_names)
    return (anaphors["referent"] != 0) & ((anaphors["gold"] == names["gold"]) | worded_alike)


def _lesson(described: Described, importance: float, options: NDArray, right: NDArray) -> Iterator[Lesson]:
    """The document's lesson, unless it judges nothing."""
    document = described.document
    if options.any():
        keys = [wording_key(document, profile.mention) for profile in described.profiles]
        wordings = np.unique(keys, return_inverse=True)[1]
        yield narrowed(Lesson(fingerprint(document), importance, described.inputs, wordings, options, right))
