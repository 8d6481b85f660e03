"""What a transformer is asked for, whichever library runs it."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.typing import NDArray


class Batch(NamedTuple):
    """Windows padded to one length. Attention is read between some of their mentions."""

    ids: NDArray  # (windows, pieces)
    positions: NDArray  # from 0
    visible: NDArray  # bool (windows, pieces, pieces)
    sources: NDArray  # (windows, mentions): the piece that attends for each
    targets: NDArray  # float32 (windows, pieces, mentions): 1 for the pieces that are attended to as each


class Output(NamedTuple):
    states: NDArray  # (windows, pieces, width), of the last layer that is run
    attention: NDArray  # (windows, the heads of each watched layer in turn, mentions, mentions)


Runner = Callable[[Batch], Output]
