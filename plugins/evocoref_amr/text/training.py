"""Training the networks on text: the VGAE on graphs alone, then a scorer for each fold of the documents."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from evocoref.document import Document
from evocoref.errors import EvocorefError
from evocoref.resolving.batches import batches
from evocoref.resolving.linker import without_labels
from evocoref.training.answers import answers_for
from evocoref.voting.ballots import NONE
from evocoref.voting.networks import GraphBuilder
from evocoref_amr.network.autoencoder import edge_loss, kl_loss, negative_edges
from evocoref_amr.network.devices import choose_device, one_thread
from evocoref_amr.text.committee import TextCommittee, frozen_encoder
from evocoref_amr.text.design import TextDesign
from evocoref_amr.text.inputs import Example, examples_in
from evocoref_amr.text.modules import Reader, Reading, Scorer

MENTIONS_A_STEP = 300  # short documents share a step
PRETRAINING_DOCUMENTS = 600

log = logging.getLogger("evocoref")


def train(gold: Sequence[Document], voter: GraphBuilder, design: TextDesign, seed: int) -> TextCommittee:
    log.info("Reading %s documents with %s", f"{len(gold):,}", design.encoder)
    return fit(labelled_examples(gold, voter, design), design, seed)


def labelled_examples(
    gold: Sequence[Document], voter: GraphBuilder, design: TextDesign
) -> list[tuple[Example, NDArray]]:
    """Each document's example, and the gold chain of each of its mentions."""
    encoder = frozen_encoder(design)
    found: list[tuple[Example, NDArray]] = []
    for batch in batches(gold):
        graph = voter.graph(list(map(without_labels, batch)))
        if graph.profiles:
            chains = [
                own for own in np.split(answers_for(graph, batch).chains, graph.starts[1:-1]) if len(own)
            ]
            found += zip(examples_in(graph, encoder), chains, strict=True)
    # Training reads no profile, and they are most of the memory.
    return [(replace(example, profiles=()), chains) for example, chains in found if len(example.anaphors)]


def fit(data: Sequence[tuple[Example, NDArray]], design: TextDesign, seed: int) -> TextCommittee:
    examples = [example for example, _ in data]
    marks = sorted({example.fingerprint for example in examples})
    if len(marks) < design.folds:
        raise EvocorefError(
            f"training a network needs at least {design.folds} labelled documents. "
            "To adapt a shipped one instead, add --init, such as --init es-hybrid"
        )
    order = random.Random(seed)
    order.shuffle(marks)
    folds = {mark: place % design.folds for place, mark in enumerate(marks)}
    with one_thread(), torch.random.fork_rng([]):
        torch.manual_seed(seed)
        reader = _pretrained_reader(examples, design, order)
        # Documents with the same words, such as two parses of one text, take turns.
        versions = defaultdict(list)
        for example, chains in data:
            versions[example.fingerprint].append((reader.read(example), reader.tensor(chains)))
        scorers = []
        for fold in range(design.folds):
            log.info("Training scorer %d of %d", fold + 1, design.folds)
            own = [versions[mark] for mark in marks if folds[mark] != fold]
            scorer = Scorer(design, len(reader.centre)).to(reader.centre.device)
            steps = _steps(own, [len(pairs[0][1]) for pairs in own], design.epochs, order)
            drawn = [[order.choice(pairs) for pairs in step] for step in steps]
            scorers.append(_descend(scorer, partial(antecedent_loss, scorer), drawn, design.learning_rate))
    return TextCommittee(design, reader, scorers, folds)


def _pretrained_reader(examples: Sequence[Example], design: TextDesign, order: random.Random) -> Reader:
    sample = order.sample(examples, min(len(examples), PRETRAINING_DOCUMENTS))
    states = np.concatenate([example.states[::5] for example in sample]).astype(np.float32)
    reader = Reader(design, states.shape[1])
    reader.centre, reader.spread = torch.tensor(states.mean(0)), torch.tensor(states.std(0)).clamp(min=1e-2)
    reader.to(choose_device())

    def loss(example: Example) -> Tensor:
        latent, edges = reader.encode(example, reader.states(example)), reader.tensor(example.edges)
        negatives = negative_edges(edges, len(latent.z))
        return len(example.nodes) * (edge_loss(latent.z, edges, negatives) + kl_loss(*latent[1:]))

    steps = _steps(sample, [len(example.nodes) for example in sample], 2 if design.latent else 0, order)
    return _descend(reader, loss, steps, design.learning_rate)


def antecedent_loss(scorer: Scorer, labelled: tuple[Reading, Tensor]) -> Tensor:
    """Minus the log chance of a right antecedent or, where there is none, of "no antecedent", summed."""
    reading, chains = labelled
    anaphors, count = reading.anaphors, len(chains)
    odds = scorer(reading)[1].clamp(-30, 30).exp()
    right = (chains[anaphors] == chains[reading.antecedents]) & (chains[anaphors] != NONE)
    total = odds.new_ones(count).index_add(0, anaphors, odds)
    wanted = odds.new_zeros(count).index_add(0, anaphors, odds * right)
    return (total.log() - torch.where(wanted > 0, wanted, 1.0).log()).sum()


def _steps(items: Sequence[Any], sizes: Sequence[int], epochs: int, order: random.Random) -> list[list[Any]]:
    steps: list[list[Any]] = []
    size = MENTIONS_A_STEP
    for _ in range(epochs):
        for index in order.sample(range(len(items)), len(items)):
            if size >= MENTIONS_A_STEP:
                steps.append([])
                size = 0
            steps[-1].append(items[index])
            size += sizes[index]
    return steps


def _descend(module: Any, loss: Callable[[Any], Tensor], steps: list[list[Any]], rate: float) -> Any:
    """Train a module with a short warm-up and a linear decay, and round it as it will be stored."""
    if steps:
        optimiser = torch.optim.AdamW(module.train().parameters(), rate, weight_decay=0.05, fused=True)
        for number, step in enumerate(steps):
            optimiser.param_groups[0]["lr"] = rate * min((number + 1) / 30, 1 - number / len(steps))
            optimiser.zero_grad()
            for item in step:
                (loss(item) / MENTIONS_A_STEP).backward()
            nn.utils.clip_grad_norm_(module.parameters(), 2.0)
            optimiser.step()
    return module.half().float().eval()
