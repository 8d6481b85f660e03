"""Training the networks on text: the graph encoder without labels, then a scorer for each fold."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.training.answers import answers_for
from evocoref.voting.networks import GraphBuilder
from evocoref_neural.devices import choose_device
from evocoref_neural.folds import assign_folds, training_set
from evocoref_neural.optimising import scheduled_rate, seeded, take_step
from evocoref_neural.ranking import IMPOSSIBLE, antecedent_loss, as_matrix, matrix_shape
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.ensemble import TextEnsemble
from evocoref_neural.text.graph_encoder import GraphEncoder
from evocoref_neural.text.inputs import Example, examples_in
from evocoref_neural.text.modules import Reader, Scorer, ScorerInputs

MENTIONS_PER_BATCH = 300  # short documents share a batch
PRETRAINING_DOCUMENTS, PRETRAINING_EPOCHS = 600, 2

Item = TypeVar("Item")

log = logging.getLogger("evocoref")


def labelled_examples(
    gold: Sequence[Document], voter: GraphBuilder, design: TextDesign, graph_encoder: type[GraphEncoder]
) -> list[tuple[Example, NDArray]]:
    """Each document's example, and the gold chain of each of its mentions."""
    log.info("Reading %s documents with %s", f"{len(gold):,}", design.encoder)
    found: list[tuple[Example, NDArray]] = []
    for batch in batches(gold):
        graph = voter.graph(list(map(without_labels, batch)))
        if graph.profiles:
            chains = [
                own for own in np.split(answers_for(graph, batch).chains, graph.starts[1:-1]) if len(own)
            ]
            found += zip(examples_in(graph, design, graph_encoder), chains, strict=True)
    # Training reads no profile, and they are most of the memory.
    return [
        (replace(example, profiles=()), chains) for example, chains in found if len(example.pairs.anaphors)
    ]


def fit(
    data: Sequence[tuple[Example, NDArray]], design: TextDesign, graph_encoder: type[GraphEncoder], seed: int
) -> TextEnsemble:
    examples, rng, device = [example for example, _ in data], random.Random(seed), choose_device()
    folds = assign_folds((example.fingerprint for example in examples), design.folds, rng)
    if len(folds) < design.folds:
        raise EvocorefError(
            f"training a network needs at least {design.folds} labelled documents. "
            "To adapt a shipped one instead, add --init, such as --init es-hybrid"
        )
    with seeded(seed, device):
        reader = _pretrained_reader(examples, design, graph_encoder, rng)
        # Documents with the same words, such as two parses of one text, count as one: each epoch draws one.
        versions = defaultdict(list)
        for example, chains in data:
            versions[example.fingerprint].append((reader.read(example), reader.tensor(chains)))
        scorers = []
        for fold in range(design.folds):
            log.info("Training scorer %d of %d", fold + 1, design.folds)
            documents = [versions[fingerprint] for fingerprint in training_set(folds, held_out=fold)]
            scorer = Scorer(design, len(reader.centre)).to(device)
            sizes = [len(chains) for (_, chains), *_ in documents]
            drawn = [
                list(map(rng.choice, batch)) for batch in _minibatches(documents, sizes, design.epochs, rng)
            ]
            _optimise(scorer, partial(scorer_loss, scorer), drawn, design.learning_rate)
            scorers.append(scorer)
    return TextEnsemble(design, graph_encoder, reader, scorers, folds)


def _pretrained_reader(
    examples: Sequence[Example], design: TextDesign, graph_encoder: type[GraphEncoder], rng: random.Random
) -> Reader:
    sample = rng.sample(examples, min(len(examples), PRETRAINING_DOCUMENTS))
    states = np.concatenate([example.states[::5] for example in sample]).astype(np.float32)
    reader = Reader(design, states.shape[1], graph_encoder)
    reader.centre, reader.spread = torch.tensor(states.mean(0)), torch.tensor(states.std(0)).clamp(min=1e-2)
    reader.to(choose_device())

    def loss(example: Example) -> Tensor:
        assert reader.graph_encoder
        return len(example.words) * reader.graph_encoder.loss(example.graph, reader.states(example))

    sizes, epochs = [len(example.words) for example in sample], PRETRAINING_EPOCHS if design.latent else 0
    _optimise(reader, loss, _minibatches(sample, sizes, epochs, rng), design.learning_rate)
    return reader


def scorer_loss(scorer: Scorer, labelled: tuple[ScorerInputs, Tensor]) -> Tensor:
    """The antecedent loss on one document, given with the gold chain of each mention."""
    inputs, chains = labelled
    cells = inputs.anaphors, inputs.slots, matrix_shape(len(chains), inputs.slots)
    scores = as_matrix(scorer(inputs)[1], *cells, IMPOSSIBLE)
    return antecedent_loss(scores, as_matrix(inputs.antecedents, *cells, 0), chains)


def _minibatches(
    items: Sequence[Item], sizes: Sequence[int], epochs: int, rng: random.Random
) -> list[list[Item]]:
    """The items, shuffled anew for each epoch, in batches of at least MENTIONS_PER_BATCH mentions."""
    minibatches: list[list[Item]] = []
    size = MENTIONS_PER_BATCH
    for _ in range(epochs):
        for index in rng.sample(range(len(items)), len(items)):
            if size >= MENTIONS_PER_BATCH:
                minibatches.append([])
                size = 0
            minibatches[-1].append(items[index])
            size += sizes[index]
    return minibatches


def _optimise(
    module: nn.Module, loss: Callable[[Item], Tensor], minibatches: Sequence[Sequence[Item]], peak_rate: float
) -> None:
    """Train in place with a linear decay, then round the weights to float16, as they will be stored."""
    if minibatches:
        optimiser = torch.optim.AdamW(module.train().parameters(), weight_decay=0.05, fused=True)
        for done, batch in enumerate(minibatches):
            rate = scheduled_rate(peak_rate, done + 1, decay=1 - done / len(minibatches))
            take_step(optimiser, (loss(item) / MENTIONS_PER_BATCH for item in batch), rate, max_norm=2.0)
    module.half().float().eval()
