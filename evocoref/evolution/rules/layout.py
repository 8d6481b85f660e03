"""An order of links in which the processor can sum those of many mentions at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evocoref.evolution.kernel.lanes import LANES, aligned_table
from evocoref.evolution.rules.softmax import LinkOptions
from evocoref.voting.ballots import offsets_of


class LaneLayout(NamedTuple):
    """Mentions with about as many links form a block, in which each has a lane.

    A block's first row has the first link of each mention, its second row the second, and so on.
    """

    links: NDArray  # the link in each row and lane
    filled: NDArray  # false where a lane has run out of links, and repeats its last
    blocks: NDArray  # the first row of each, and then the end
    importance: NDArray  # of each block's mentions

    @classmethod
    def of(cls, choices: LinkOptions) -> "LaneLayout":
        counts = np.diff(choices.starts)
        order = np.argsort(-counts, kind="stable")
        padding = -len(order) % LANES
        mentions = np.pad(order, (0, padding), "edge").reshape(-1, LANES)
        sizes = np.pad(counts[order], (0, padding)).reshape(-1, LANES)
        blocks = offsets_of(sizes[:, 0])
        block = np.repeat(np.arange(len(sizes)), sizes[:, 0])
        rank = (np.arange(len(block)) - blocks[block])[:, None]
        links = np.minimum(choices.starts[mentions][block] + rank, choices.starts[mentions + 1][block] - 1)
        importance = choices.importance[mentions].astype(np.float32)
        return cls(links, rank < sizes[block], blocks, importance)

    def spread(self, values: NDArray) -> NDArray:
        """Rearrange a value for each link into the rows and lanes of this layout."""
        return np.multiply(values[self.links], self.filled, out=aligned_table(len(self.links), np.float32))
