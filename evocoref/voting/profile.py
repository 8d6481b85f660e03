"""The base class of mention profiles, for mentions in text and for the nodes of semantic graphs."""

from dataclasses import dataclass

from evocoref.document import Mention
from evocoref.voting.attributes import attribute


@dataclass(kw_only=True, eq=False)
class Profile:
    """A mention, and where to look for its candidates. Subclasses add the attributes that heuristics read."""

    mention: Mention
    window: int = 30  # how many of the mentions just before it are candidates
    in_windows: bool = True  # if not, later mentions find it only by its index terms
    filed_under: tuple[str, ...] = ()  # index terms by which later mentions on its branch find it
    looks_for: tuple[str, ...] = ()  # index terms by which it finds candidates beyond its window
    public_names: tuple[str, ...] = ()  # index terms that match earlier mentions on any branch
    traits: tuple[str, ...] = ("",)  # a chain holds one value of each trait, such as sex; "" is unknown
    tentative: bool = False  # it may not be a mention at all, and is kept only if it is linked


@dataclass
class CandidatePlace:
    """The attributes that only a candidate has: where it is, relative to the anaphor."""

    route: str = attribute(
        "the route to {}",
        values={
            "post": "{} is in the same post",
            "quote": "{} is in the quoted post",
            "ancestor": "{} is in a post further up the thread",
            "branch": "{} is on another branch of the thread",
        },
    )
    posts_back: int = attribute("the number of posts back to {}", 0)
    sentences_back: int = attribute("the number of sentences back to {}", 0)
    mentions_back: int = attribute("the number of mentions back to {}", 0)
