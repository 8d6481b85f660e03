"""The compiled fitness kernel: every chromosome's choices, and their counts, in one pass."""

from evocoref.evolution.kernel.choice import Choices as Choices
from evocoref.evolution.kernel.choice import choose as choose
from evocoref.evolution.kernel.choice import count_links as count_links
