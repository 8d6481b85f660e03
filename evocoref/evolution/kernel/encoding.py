"""A mention's choice as one integer: `2 * distance + right`.

The distance to the antecedent is counted in mentions, and is 0 for the null antecedent. `right` is 1 if the
gold agrees. So the winning row's integer is all that fitness needs to know about it.

Where the chromosomes may differ, a negative marker stands in for the choice: `~n` for the nth undecided
mention, whose choices are kept by lane in row n of another table.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

NULL_DISTANCE = 0


def encode_choices(distances: NDArray | int, right: NDArray) -> NDArray:
    return (2 * distances + right).astype(np.int32)


@njit(inline="always")
def antecedent_of(mention: int, choice: int) -> int:
    """The antecedent that a choice stands for, or the mention itself for the null antecedent."""
    return mention - (choice >> 1)


@njit(inline="always")
def right_bit(choice: int) -> int:
    return choice & 1


@njit(inline="always")
def is_link(choice: int) -> bool:
    """Whether a choice is a link, and not the null antecedent or a marker."""
    return choice > 1


@njit(inline="always")
def is_decided(choice: int) -> bool:
    """Whether this is a choice that all the chromosomes share, and not a marker."""
    return choice >= 0


@njit(inline="always")
def undecided_marker(number: int) -> int:
    return ~number


@njit(inline="always")
def undecided_number(marker: int) -> int:
    return ~marker
