"""Cutting training examples into parts of bounded size, and joining parts into a batch."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.voting.ballots import offsets_of
from evocoref_neural.encoder.reader import Encoder, EncoderOutput
from evocoref_neural.encoder.requests import WindowInput, padded_batch, window_inputs
from evocoref_neural.encoder.windows import Spans, pieces_in
from evocoref_neural.naming.examples import NamingExample
from evocoref_neural.naming.inputs import decisions_of

PART_WINDOWS = 6


class ExamplePart(NamedTuple):
    """The decisions of an example that lie in a few windows."""

    example: NamingExample
    spans: Spans
    in_whole: NDArray  # bool (pairs, 3): which of the whole example's options it has
    encoded: EncoderOutput | None = None  # by a frozen encoder

    def size(self) -> int:
        """The number of its word pieces."""
        return sum(stop - start for start, stop in self.spans)


class PackedWindows(NamedTuple):
    """Windows packed into rows, as arrays or tensors. The windows in a row cannot see each other."""

    ids: Any  # the first five are as in `WindowBatch`
    positions: Any
    visible: Any
    sources: Any
    targets: Any
    pieces: Any  # for each piece of the parts, in their order, its index in the flattened rows
    pairs: Any  # (4, pairs that one window holds): the pair, its row, and its mentions' numbers in that row


EncoderBatch = PackedWindows | EncoderOutput  # an encoder's input or, if it is frozen, its output


class ScorerBatch(NamedTuple):
    """The scorer's inputs and targets for some parts, as arrays or tensors."""

    views: Any  # (mentions, VIEWS, 2): ranges of the parts' pieces
    traits: Any
    later: Any
    earlier: Any
    features: Any
    options: Any  # the indices of the trained scores, in the flattened (pairs, 3)
    decisions: Any  # for each option
    targets: Any  # for each option
    importance: Any  # for each decision; 0 if it has no option
    from_teacher: Any  # for each decision, whether its targets are a teacher's probabilities


def parts_of(example: NamingExample, window: int) -> Iterator[ExamplePart]:
    """Split a long example. Each part also reads the first window and the one before, for candidates."""
    request = example.inputs.request
    spans = request.tokens.spans(window)
    if len(spans) <= PART_WINDOWS + 2:
        yield from [ExamplePart(example, spans, example.options)] if spans else []
        return
    starts = [start for start, _ in spans]
    windows = np.searchsorted(starts, request.tokens.words[request.sources, 0], "right") - 1
    decisions = decisions_of(request.anaphors, request.antecedents)
    for first in range(0, len(spans), PART_WINDOWS):
        trained = range(first, min(first + PART_WINDOWS, len(spans)))
        read = sorted({0, max(first - 1, 0), *trained})
        is_read = np.isin(windows, read)
        within = (is_read[request.anaphors] & is_read[request.antecedents])[:, None]
        options = example.options & np.isin(windows, trained)[decisions // 2]
        kept, lost = (
            np.bincount(decisions[chosen], example.targets[chosen], 2 * len(windows))
            for chosen in (options & within, options & ~within)
        )
        # Where the right answer is out of reach, the decision would teach "none".
        options &= within & ((kept > 0.5) | (lost < 0.1))[decisions]
        if options.any():
            pruned = example._replace(options=options).pruned()
            yield ExamplePart(pruned, [spans[number] for number in read], options)


def encoder_batch(parts: Sequence[ExamplePart], encoder: Encoder) -> EncoderBatch:
    if outputs := [part.encoded for part in parts if part.encoded]:
        return EncoderOutput(*map(np.concatenate, zip(*outputs, strict=True)))
    requests, window = [part.example.inputs.request for part in parts], encoder.window
    inputs = [
        item
        for number, (request, part) in enumerate(zip(requests, parts, strict=True))
        for item in window_inputs(number, request, part.spans, window)
    ]
    rows, places = _packed(inputs, window, encoder.special_pieces)
    first_pairs = offsets_of([len(request.anaphors) for request in requests])
    pieces, pair_places = [], []
    for item, (row, offset, mention) in zip(inputs, places, strict=True):
        pieces.append(row * window + offset + 1 + np.arange(item.window.context, len(item.ids)))
        pairs = item.pairs + first_pairs[item.request]
        pair_places.append([pairs, np.full(len(pairs), row), *item.ends + mention])
    return PackedWindows(*rows, np.concatenate(pieces), np.concatenate(pair_places, 1))


def scorer_batch(parts: Sequence[ExamplePart]) -> ScorerBatch:
    views, done = [], 0
    for part in parts:
        read = pieces_in(part.spans)
        views.append(done + read.searchsorted(part.example.inputs.views()))
        done += len(read)
    examples = [part.example for part in parts]
    mentions = np.array([len(example.wordings) for example in examples])
    shifts = np.repeat(offsets_of(mentions)[:-1], [len(example.options) for example in examples])
    later = shifts + np.concatenate([example.inputs.request.anaphors for example in examples])
    earlier = shifts + np.concatenate([example.inputs.request.antecedents for example in examples])
    options = np.concatenate([example.options for example in examples])
    decisions = decisions_of(later, earlier)[options]
    importance = np.repeat([example.importance for example in examples], 2 * mentions).astype(np.float32)
    return ScorerBatch(
        views=np.concatenate(views),
        traits=np.concatenate([example.inputs.traits for example in examples]).astype(np.int64),
        later=later,
        earlier=earlier,
        features=np.concatenate([example.inputs.features for example in examples]),
        options=np.flatnonzero(options),
        decisions=decisions,
        targets=np.concatenate([example.targets for example in examples])[options].astype(np.float32),
        importance=importance * (np.bincount(decisions, minlength=len(importance)) > 0),
        from_teacher=np.repeat([example.from_teacher for example in examples], 2 * mentions),
    )


def _packed(
    inputs: Sequence[WindowInput], length: int, special_pieces: tuple[int, int]
) -> tuple[tuple[NDArray, NDArray, NDArray, NDArray, NDArray], NDArray]:
    """Pack windows into rows, longest first. Also returns each one's row, first piece and first mention."""
    filled: list[list[int]] = []  # the pieces and mentions of each row
    places = np.zeros((len(inputs), 3), np.int64)
    for number in sorted(range(len(inputs)), key=lambda number: -len(inputs[number].ids)):
        size = len(inputs[number].ids) + 2
        row = next((row for row, (used, _) in enumerate(filled) if used + size <= length), len(filled))
        if row == len(filled):
            filled.append([0, 0])
        places[number] = row, *filled[row]
        filled[row] = [filled[row][0] + size, filled[row][1] + len(inputs[number].sources)]
    shape, mentions = (len(filled), length), max(1, *(mentions for _, mentions in filled))
    ids, positions = np.full(shape, special_pieces[1]), np.zeros(shape, np.int64)
    visible = np.tile(np.eye(length, dtype=bool), (len(filled), 1, 1))
    sources, targets = np.zeros((len(filled), mentions), np.int64), np.zeros((*shape, mentions), bool)
    for item, (row, offset, mention) in zip(inputs, places.tolist(), strict=True):
        alone, count = padded_batch([item], len(item.ids) + 2, *special_pieces), len(item.sources)
        pieces, its_mentions = slice(offset, offset + len(item.ids) + 2), slice(mention, mention + count)
        ids[row, pieces], positions[row, pieces] = alone.ids[0], alone.positions[0]
        visible[row, pieces, pieces] = alone.visible[0]
        sources[row, its_mentions] = alone.sources[0, :count] + offset
        targets[row, pieces, its_mentions] = alone.targets[0, :, :count]
    return (ids, positions, visible, sources, targets), places
