"""Training a linking network: any graph encoder without labels, and then a scorer for each fold."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.runtime.batching import Item, batches_of
from evocoref.voting.networks import GraphBuilder
from evocoref_neural.devices import choose_device, seeded
from evocoref_neural.encoder.reader import EncoderOutput
from evocoref_neural.folds import assign_folds, training_set
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.linking.graph_encoder import GraphEncoder, new_graph_encoder
from evocoref_neural.linking.inputs import Standardiser, encode_words, linking_inputs
from evocoref_neural.linking.module import LinkingExample, LinkingScorer, joined, linking_example
from evocoref_neural.linking.network import FORMAT_VERSION, LinkingNetwork
from evocoref_neural.storage import as_arrays, grouped_arrays
from evocoref_neural.text.inputs import fingerprint
from evocoref_neural.text.labels import LabelledMentions, labelled_mentions, mention_graphs
from evocoref_neural.training import TrainingStep, fit, warmed_up_rate

MENTIONS_PER_BATCH = 300  # short documents share a batch
SAMPLED_DOCUMENTS, PRETRAINING_EPOCHS = 600, 2  # for the standardiser and the graph encoder
WEIGHT_DECAY, MAX_NORM = 0.3, 2.0
# Loss weights of partly labelled documents. Users resolve conversations; texts follow other guidelines.
CONVERSATION_IMPORTANCE, TEXT_IMPORTANCE = 2.0, 0.5

EncodedDocument = tuple[LabelledMentions, EncoderOutput]

log = logging.getLogger("evocoref")


def encode_gold(
    gold: Sequence[Document], voter: GraphBuilder, design: LinkingDesign
) -> list[EncodedDocument]:
    """Label and encode each document that has a pair of mentions."""
    log.info("Reading %s documents with %s", f"{len(gold):,}", design.encoder)
    encoded: list[EncodedDocument] = []
    for batch, graph in mention_graphs(gold, voter, for_naming=False):
        labelled = [labels for labels in labelled_mentions(graph, batch) if len(labels.labelled_pairs)]
        outputs = encode_words([labels.mentions for labels in labelled], design.frozen_encoder(), cache=True)
        encoded += zip(labelled, outputs, strict=True)
    return encoded


def train_linking_network(
    data: Sequence[EncodedDocument], design: LinkingDesign, seed: int
) -> LinkingNetwork:
    # Documents with the same words, such as two parses of one text, count as one: each epoch draws one.
    texts = {fingerprint(labels.mentions.document) for labels, _ in data if labels.labelled_pairs.any()}
    if len(texts) < design.folds:
        raise EvocorefError(
            f"training a network needs at least {design.folds} labelled documents. "
            "To adapt a shipped one instead, add --init, such as --init es-hybrid"
        )
    rng = random.Random(seed)
    sample = rng.sample(data, min(len(data), SAMPLED_DOCUMENTS))
    states = np.concatenate([output.states[::5] for _, output in sample]).astype(np.float32)
    groups = {"standard": {"centre": states.mean(0), "spread": np.maximum(states.std(0), 1e-2)}}
    # Rounded now, so that the scorers learn with the values that will be stored.
    rounded = (a.astype(np.float16).astype(np.float32) for a in groups["standard"].values())
    standardiser = Standardiser(*rounded)
    with seeded(seed, choose_device()):
        graph_encoder = new_graph_encoder(design, states.shape[1]) if design.latent else None
        if graph_encoder:
            log.info("Pretraining the graph encoder")
            groups["graphs"] = _pretrain(graph_encoder, sample, standardiser, design, rng)
        parses = _examples_by_text(data, standardiser, graph_encoder)
        folds = assign_folds(parses, design.folds, rng)
        for fold in range(design.folds):
            log.info("Training scorer %d of %d", fold + 1, design.folds)
            examples = [parses[text] for text in training_set(folds, fold)]
            groups[str(fold)] = _train_scorer(examples, design, rng)
    arrays = {key: array.astype(np.float16) for key, array in grouped_arrays(groups).items()}
    return LinkingNetwork(
        arrays, {"format_version": FORMAT_VERSION, "design": asdict(design), "folds": folds}
    )


def _examples_by_text(
    data: Sequence[EncodedDocument], standardiser: Standardiser, graph_encoder: GraphEncoder | None
) -> dict[str, list[LinkingExample]]:
    some_complete, parses = not all(labels.partial for labels, _ in data), defaultdict(list)
    for (mentions, _, partial, chains, pairs), (states, attention) in data:
        scheme, importance = "", 1.0
        if partial and mentions.profiles[0].setting != "text":
            importance = CONVERSATION_IMPORTANCE
        elif partial and some_complete:
            scheme, importance = Path(mentions.document.source).parent.name, TEXT_IMPORTANCE
        if pairs.any():
            inputs = linking_inputs(mentions, standardiser(states), attention, graph_encoder, scheme)
            parses[fingerprint(mentions.document)].append(linking_example(inputs, pairs, chains, importance))
    return parses


def _pretrain(
    encoder: Any,
    sample: Sequence[EncodedDocument],
    standardiser: Standardiser,
    design: LinkingDesign,
    rng: random.Random,
) -> dict[str, NDArray]:
    pretraining = replace(design, epochs=PRETRAINING_EPOCHS)

    def loss(batch: Sequence[EncodedDocument]) -> Tensor:
        losses = [
            len(labels.chains) * encoder.loss(labels.mentions, standardiser(output.states))
            for labels, output in batch
        ]
        return torch.stack(losses).sum()

    return _train(encoder, sample, lambda item: len(item[0].chains), loss, pretraining, rng)


def _train_scorer(
    texts: Sequence[list[LinkingExample]], design: LinkingDesign, rng: random.Random
) -> dict[str, NDArray]:
    scorer = LinkingScorer(design, texts[0][0].inputs)

    def loss(batch: Sequence[list[LinkingExample]]) -> Tensor:
        return scorer.loss(joined([rng.choice(parses) for parses in batch]))

    return _train(scorer, texts, lambda parses: len(parses[0].chains), loss, design, rng)


def _train(
    module: nn.Module,
    items: Sequence[Item],
    mentions_in: Callable[[Item], int],
    loss: Callable[[Sequence[Item]], Tensor],
    design: LinkingDesign,
    rng: random.Random,
) -> dict[str, NDArray]:
    """Train with a linear decay, and return the weights. They are rounded in place to float16."""
    epochs = design.epochs
    shuffled = (item for _ in range(epochs) for item in rng.sample(items, len(items)))
    batches = list(batches_of(shuffled, mentions_in, MENTIONS_PER_BATCH))  # one may span two epochs

    def steps_of(epoch: int) -> Iterator[TrainingStep]:
        for step in range((epoch - 1) * len(batches) // epochs, epoch * len(batches) // epochs):
            rate = warmed_up_rate(design.learning_rate, step + 1, decay=1 - step / len(batches))
            yield TrainingStep({"loss": loss(batches[step]) / MENTIONS_PER_BATCH}, [rate])

    optimiser = torch.optim.AdamW(
        module.to(choose_device()).parameters(), weight_decay=WEIGHT_DECAY, fused=True
    )
    fit(module, optimiser, steps_of, epochs=epochs, documents=len(items), max_norm=MAX_NORM)
    return as_arrays(module.half().float().cpu().state_dict())
