"""A linking network, as version 2 of the file of text networks stores it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.graph import MentionGraph
from evocoref_neural.ensemble import DocumentScores
from evocoref_neural.folds import training_set
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.linking.graph_encoder import stored_graph_encoder
from evocoref_neural.linking.inputs import LinkingInputs, Standardiser, encode_words, linking_inputs
from evocoref_neural.text.inputs import DocumentMentions, documents_in, fingerprint
from evocoref_neural.text.network import TextNetwork
from evocoref_neural.text.scoring import NUMPY, chunks, linear, mention_vectors, pair_scores, renumbered

FORMAT_VERSION = 2


class LinkingNetwork(TextNetwork):
    """Scores a training document with the one scorer that held it out, and any other with the mean of all."""

    mention_ops = NUMPY

    def __init__(self, arrays: Mapping[str, NDArray], header: Mapping[str, Any]) -> None:
        super().__init__(arrays, header)
        self.design = design = LinkingDesign(**header["design"])
        self.standardiser = Standardiser(**self.weights("standard"))
        self.scorers = [self.weights(str(fold)) for fold in range(design.folds)]
        self.training_sets = [frozenset(training_set(header["folds"], fold)) for fold in range(design.folds)]
        self.graph_encoder = None
        if design.latent:
            state_width = len(self.standardiser.centre)
            self.graph_encoder = stored_graph_encoder(design, state_width, self.weights("graphs"))

    def encoder_key(self) -> str:
        return self.design.frozen_encoder().key

    def score_documents(self, graph: MentionGraph) -> Iterator[DocumentScores]:
        documents = documents_in(graph)
        for mentions, inputs in zip(documents, self.inputs(documents), strict=True):
            scores = self.scores(inputs, self.not_trained_on(fingerprint(mentions.document)))
            yield DocumentScores(mentions.summaries(), mentions.pairs, *scores, [inputs.latents])

    def inputs(self, documents: Sequence[DocumentMentions]) -> Iterator[LinkingInputs]:
        outputs = encode_words(documents, self.design.frozen_encoder(), self.cache)
        for mentions, (states, attention) in zip(documents, outputs, strict=True):
            yield linking_inputs(mentions, self.standardiser(states), attention, self.graph_encoder)

    def scores(self, inputs: LinkingInputs, members: Sequence[int]) -> tuple[NDArray, NDArray]:
        """Each mention's score as an anaphor, and each pair's log odds, as means over some scorers."""
        scorers, table = [self.scorers[member] for member in members], inputs.mention_table()
        vectors = [
            mention_vectors(weights, linear(weights, "mention", table), inputs.traits, self.mention_ops)
            for weights in scorers
        ]
        anaphoricity = np.mean([linear(w, "anaphoric", v) for w, v in zip(scorers, vectors, strict=True)], 0)
        log_odds = anaphoricity[inputs.later]
        for pairs in chunks(len(log_odds)):
            used, later, earlier = renumbered(inputs.later[pairs], inputs.earlier[pairs])
            table = inputs.pair_table(pairs)
            for weights, mentions in zip(scorers, vectors, strict=True):
                log_odds[pairs] += pair_scores(weights, mentions[used], later, earlier, table) / len(scorers)
        return anaphoricity[:, 0], log_odds[:, 0]
