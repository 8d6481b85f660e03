"""Training the networks on text: any graph encoder without labels, then a scorer for each fold."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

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
from evocoref_neural.storage import as_arrays
from evocoref_neural.text.design import TextDesign
from evocoref_neural.text.ensemble import TextEnsemble, latents_of
from evocoref_neural.text.graph_encoder import GraphEncoder
from evocoref_neural.text.inputs import Example, Standard, examples_in, fingerprint, scorer_inputs
from evocoref_neural.text.lessons import Lesson, joined, lesson_of
from evocoref_neural.text.modules import Scorer

MENTIONS_PER_BATCH = 300  # short documents share a batch
SAMPLED_DOCUMENTS, PRETRAINING_EPOCHS = 600, 2
WEIGHT_DECAY = 0.3
# Of a partly labelled document: a conversation is what users resolve, and a text is of another scheme.
CONVERSATION_IMPORTANCE, TEXT_IMPORTANCE = 2.0, 0.5

Item = TypeVar("Item")

log = logging.getLogger("evocoref")


class LabelledExample(NamedTuple):
    example: Example
    chains: NDArray  # for each mention, as in `Answers`
    said: NDArray
    partial: bool


def labelled_examples(
    gold: Sequence[Document], voter: GraphBuilder, design: TextDesign
) -> list[LabelledExample]:
    log.info("Reading %s documents with %s", f"{len(gold):,}", design.encoder)
    found = []
    for batch in batches(gold):
        graph = voter.graph(list(map(without_labels, batch)))
        if not graph.profiles:
            continue
        answers, examples = answers_for(graph, batch), iter(examples_in(graph, design, cache=True))
        assert answers.said is not None
        for document, own in zip(batch, map(slice, graph.starts, graph.starts[1:]), strict=True):
            if own.stop > own.start:
                found.append(
                    LabelledExample(next(examples), answers.chains[own], answers.said[own], document.partial)
                )
    return [own for own in found if len(own.example.pairs.anaphors)]


def fit(
    data: Sequence[LabelledExample], design: TextDesign, graph_encoder: type[GraphEncoder] | None, seed: int
) -> TextEnsemble:
    rng, device = random.Random(seed), choose_device()
    sample = [own.example for own in rng.sample(data, min(len(data), SAMPLED_DOCUMENTS))]
    _check_enough(len(sample), design)
    with seeded(seed, device):
        standard = _standard(sample)
        graphs = _pretrained(graph_encoder, sample, standard, design, rng) if graph_encoder else None
        # Documents with the same words, such as two parses of one text, count as one: each epoch draws one.
        versions = defaultdict(list)
        for own, lesson in zip(data, _lessons(data, standard, graphs), strict=True):
            if len(lesson.chains):
                versions[fingerprint(own.example.document)].append(lesson)
        _check_enough(len(versions), design)
        folds, scorers = assign_folds(versions, design.folds, rng), []
        for fold in range(design.folds):
            log.info("Training scorer %d of %d", fold + 1, design.folds)
            documents = [versions[name] for name in training_set(folds, held_out=fold)]
            scorer = Scorer(design, documents[0][0].inputs).to(device)
            minibatches = _minibatches(
                documents, [len(own[0].chains) for own in documents], design.epochs, rng
            )
            _optimise(scorer, partial(_scorer_losses, scorer, rng), minibatches, design.learning_rate)
            scorers.append(as_arrays(scorer.state_dict()))
    return TextEnsemble(design, standard, graphs, scorers, folds)


def _check_enough(documents: int, design: TextDesign) -> None:
    if documents < design.folds:
        raise EvocorefError(
            f"training a network needs at least {design.folds} labelled documents. "
            "To adapt a shipped one instead, add --init, such as --init es-hybrid"
        )


def _standard(sample: Sequence[Example]) -> Standard:
    states = np.concatenate([example.reading.states[::5] for example in sample]).astype(np.float32)
    moments = states.mean(0), np.maximum(states.std(0), 1e-2)
    return Standard(*(own.astype(np.float16).astype(np.float32) for own in moments))  # as they will be stored


def _lessons(
    data: Sequence[LabelledExample], standard: Standard, graphs: GraphEncoder | None
) -> Iterator[Lesson]:
    some_whole = not all(own.partial for own in data)
    for example, chains, said, is_partial in data:
        scheme, importance = "", 1.0
        if is_partial and example.profiles[0].setting != "text":
            importance = CONVERSATION_IMPORTANCE
        elif is_partial and some_whole:
            scheme, importance = Path(example.document.source).parent.name, TEXT_IMPORTANCE
        states = standard(example.reading.states)
        inputs = scorer_inputs(example, states, latents_of(example, states, graphs), scheme)
        events = np.array([profile.kind == "event" for profile in example.profiles])
        yield lesson_of(inputs, chains, said, events, importance)


def _scorer_losses(scorer: Scorer, rng: random.Random, documents: Sequence[Sequence[Lesson]]) -> list[Tensor]:
    return [scorer.loss(joined(list(map(rng.choice, documents))))]


def _pretrained(
    kind: type[GraphEncoder],
    sample: Sequence[Example],
    standard: Standard,
    design: TextDesign,
    rng: random.Random,
) -> GraphEncoder:
    encoder = kind(design, len(standard.centre)).to(choose_device())

    def losses(examples: Sequence[Example]) -> Iterator[Tensor]:
        for own in examples:
            states = torch.as_tensor(standard(own.reading.states), device=choose_device())
            yield len(own.profiles) * encoder.loss(kind.graph_of(own.document, own.profiles), states)

    minibatches = _minibatches(sample, [len(own.profiles) for own in sample], PRETRAINING_EPOCHS, rng)
    _optimise(encoder, losses, minibatches, design.learning_rate)
    return encoder.cpu()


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
    module: nn.Module,
    losses: Callable[[Sequence[Item]], Iterable[Tensor]],
    minibatches: Sequence[Sequence[Item]],
    peak_rate: float,
) -> None:
    """Train in place with a linear decay, then round the weights to float16, as they will be stored."""
    optimiser = torch.optim.AdamW(module.train().parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for done, batch in enumerate(minibatches):
        rate = scheduled_rate(peak_rate, done + 1, decay=1 - done / len(minibatches))
        take_step(optimiser, (loss / MENTIONS_PER_BATCH for loss in losses(batch)), rate, max_norm=2.0)
    module.half().float().eval()
