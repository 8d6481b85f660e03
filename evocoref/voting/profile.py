"""The least that the mention graph must know about a mention, be it text or a graph node."""

from dataclasses import dataclass

from evocoref.document import Mention


@dataclass(kw_only=True, eq=False)
class Profile:
    """Heuristics read the attributes that a subclass adds: strings, numbers or sets of words."""

    mention: Mention
    window: int = 30  # how many of the mentions just before it are candidates
    in_windows: bool = True  # if not, later mentions find it only by its keys
    filed_under: tuple[str, ...] = ()  # keys by which later mentions on its branch find it
    looks_for: tuple[str, ...] = ()  # keys by which it finds candidates beyond its window
    public_names: tuple[str, ...] = ()  # keys that it shares with any earlier mention, on any branch
    traits: tuple[str, ...] = ("",)  # a chain holds one value of each trait, such as sex; "" is unknown
