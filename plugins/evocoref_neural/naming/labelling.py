"""Building training examples from parsed documents: with their gold labels, or for a teacher to label."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document
from evocoref.resolving.voter import Voter
from evocoref.training.name_answers import name_answers
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.inputs import LINK, NamingInputs, naming_inputs, options_of
from evocoref_neural.text.inputs import DocumentMentions, documents_in, fingerprint
from evocoref_neural.text.labels import is_link, labelled_mentions, mention_graphs


def labelled_examples(
    gold: Sequence[Document],
    voter: Voter,
    encoder: Encoder,
    importance: float = 1.0,
    scheme: str = "",
    every_name: bool = False,
) -> Iterator[NamingExample]:
    """An example for each labelled document. See `naming_inputs` and `labelled_mentions` for the options."""
    for batch, graph in mention_graphs(gold, voter, for_naming=True):
        names = name_answers(graph, batch, voter.language.rewriter)
        for mentions, rows, _, chains, labelled_pairs in labelled_mentions(graph, batch, every_name):
            answers, pairs = names["names"][rows], mentions.pairs
            later, earlier = answers[pairs.anaphors], answers[pairs.antecedents]
            options = options_of(mentions, answers["judged"])
            options[:, LINK] = labelled_pairs
            right = [
                is_link(pairs, chains),
                _is_right_name(later, earlier, names["right_names"]),
                _is_right_name(earlier, later, names["right_names"]),
            ]
            if options.any():
                inputs = naming_inputs(mentions, encoder, scheme)
                yield _example(mentions, importance, inputs, options, np.stack(right, 1) & options)


def unlabelled_examples(
    documents: Sequence[Document], voter: Voter, encoder: Encoder
) -> Iterator[NamingExample]:
    """Examples with options for each anaphor, name and definite phrase, for `with_teacher_targets`."""
    for _, graph in mention_graphs(documents, voter, for_naming=True):
        for mentions in documents_in(graph):
            types = np.array([profile.type for profile in mentions.profiles])
            to_link = mentions.needs_name | np.isin(types, ("name", "definite", "demonstrative"))
            options = options_of(mentions, mentions.needs_name)
            options[:, LINK] = to_link[mentions.pairs.anaphors]
            if options.any():
                yield _example(
                    mentions, 1.0, naming_inputs(mentions, encoder), options, np.zeros_like(options)
                )


def _is_right_name(anaphors: NDArray, names: NDArray, right_names: NDArray) -> NDArray:
    """Whether the names metric would accept each name for its anaphor, given rows of `name_answers`."""
    worded_alike = np.isin(anaphors["referent"] ^ names["wording"], right_names)
    return (anaphors["referent"] != 0) & ((anaphors["gold"] == names["gold"]) | worded_alike)


def _example(
    mentions: DocumentMentions, importance: float, inputs: NamingInputs, options: NDArray, targets: NDArray
) -> NamingExample:
    wordings = np.unique(mentions.wordings(), return_inverse=True)[1]
    return NamingExample(
        fingerprint(mentions.document), importance, inputs, wordings, options, targets
    ).pruned()
