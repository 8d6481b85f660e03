"""The mention graph: a vertex for each mention, and an edge to each of its candidate antecedents."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.document import Document, Mention
from evocoref.voting.attributes import Attribute, declared_on, merged
from evocoref.voting.ballots import offsets_of
from evocoref.voting.candidates import NOWHERE, PostTree, find_candidates
from evocoref.voting.columns import Labels, cases, column_of
from evocoref.voting.profile import CandidatePlace, Profile

Vectors = Callable[[Sequence[str]], NDArray]  # gives a row of unit length for each word, or of zeros
DirectNames = Mapping[Mention, Mapping[Mention, float]]  # for each anaphor, its likely names' probabilities

# Where a mention stands in its thread. `mention` and `sentence` count from the root, `_in` from the start of
# the post, and `_after` to its end. `entered` and `left` are the steps at which a depth-first walk enters and
# leaves the post: a post's ancestors are those that were entered before it and left after it.
_PLACE = np.dtype(
    [
        (name, np.int32)
        for name in "post quote entered left depth mention sentence mention_in sentence_in "
        "mentions_after sentences_after".split()
    ]
)
_BRANCH_MENTIONS, _BRANCH_SENTENCES = 15, 4  # added to the distance of a candidate on another branch


class MentionGraph:
    """The mentions and candidate links of a batch of documents. Batching makes short threads cheap."""

    def __init__(
        self,
        documents: Sequence[Document],
        profiles: Sequence[Sequence[Profile]],
        vectors: Vectors | None = None,
        declarations: Mapping[str, Attribute] | None = None,
    ) -> None:
        """`declarations` are the grammar's attributes, which may add to those of the profiles' classes."""
        self.documents, self.vectors = documents, vectors
        self.profiles = list(chain.from_iterable(profiles))
        classes: list[type] = [*dict.fromkeys(map(type, self.profiles)), CandidatePlace]
        self.declarations = merged(declarations or {}, *map(declared_on, classes))
        self.starts = offsets_of(list(map(len, profiles)))
        candidates: list[list[int]] = []
        places = []
        for document, mentions in zip(documents, profiles, strict=True):
            tree = PostTree(document)
            posts = np.array([document.sentences[p.mention.sentence].post for p in mentions], np.int64)
            firsts = offsets_of(np.bincount(posts, minlength=len(document.posts)))
            candidates += find_candidates(tree, mentions, list(map(range, firsts[:-1], firsts[1:])))
            places.append(_places(document, tree, mentions, posts, firsts))
        self.places = np.concatenate(places)
        self.offsets = offsets_of(list(map(len, candidates)))
        self.anaphors = np.repeat(np.arange(len(candidates)), np.diff(self.offsets))
        self.antecedents = np.fromiter(chain.from_iterable(candidates), np.int64, len(self.anaphors))
        self.antecedents += np.repeat(self.starts[:-1], np.diff(self.offsets[self.starts]))
        self.remembered: dict[object, Any] = {}  # a cache of attribute arrays and other shared results
        self.direct_names: Mapping[int, DirectNames] = {}  # by document, from a network that names anaphors

    def keep(self, edges: NDArray) -> None:
        """Keep only the edges for which a boolean array is true."""
        self.anaphors, self.antecedents = self.anaphors[edges], self.antecedents[edges]
        self.offsets = offsets_of(np.bincount(self.anaphors, minlength=len(self.profiles)))
        self.remembered.clear()

    def column(self, attribute: str | Callable[[Any], Any]) -> Any:
        """An attribute of every mention, by name or as a function of the profile."""
        if attribute not in self.remembered:
            read = attrgetter(attribute) if isinstance(attribute, str) else attribute
            self.remembered[attribute] = column_of(list(map(read, self.profiles)))
        return self.remembered[attribute]

    def traits(self) -> NDArray:
        """Each mention's traits as numbers, 0 for unknown."""
        numbers = {"": 0}
        coded = [[numbers.setdefault(trait, len(numbers)) for trait in p.traits] for p in self.profiles]
        return np.array(coded, np.int32)

    def distances(self) -> dict[str, NDArray | Labels]:
        """For each edge, the attributes of `CandidatePlace`: the route and distances to the candidate."""
        a, c = (
            {name: np.ascontiguousarray(self.places[name]).take(ends) for name in _PLACE.names or ()}
            for ends in (self.anaphors, self.antecedents)
        )
        on_path = (c["entered"] <= a["entered"]) & (a["entered"] < c["left"])
        quoted = a["quote"] == c["post"]
        other_branch = ~on_path & ~quoted
        return {
            "route": cases("branch", post=a["post"] == c["post"], quote=quoted, ancestor=on_path),
            "posts_back": np.where(on_path, a["depth"] - c["depth"], 1 + other_branch),
            "mentions_back": np.where(
                on_path,
                a["mention"] - c["mention"],
                a["mention_in"] + c["mentions_after"] + _BRANCH_MENTIONS * other_branch,
            ),
            "sentences_back": np.where(
                on_path,
                a["sentence"] - c["sentence"],
                a["sentence_in"] + c["sentences_after"] + _BRANCH_SENTENCES * other_branch,
            ),
        }


def _places(
    document: Document, tree: PostTree, profiles: Sequence[Profile], posts: NDArray, firsts: NDArray
) -> NDArray:
    """The `_PLACE` of each of a document's mentions. `firsts` has the first mention of each post."""
    mentions = np.diff(firsts)
    sentences = np.bincount([s.post for s in document.sentences], minlength=len(document.posts))
    above = [(0, 0, 0)] * len(document.posts)  # the posts, mentions and sentences above each post
    entered, left = [0] * len(above), [0] * len(above)
    for step, (post, entering) in enumerate(tree.walk()):
        (entered if entering else left)[post] = step
        if entering and (parent := tree.parents[post]) != NOWHERE:
            depth, mention, sentence = above[parent]
            above[post] = depth + 1, mention + int(mentions[parent]), sentence + int(sentences[parent])
    places = np.zeros(len(profiles), _PLACE)
    places["post"], places["quote"] = posts, np.take(tree.quotes, posts)
    places["entered"], places["left"] = np.take(entered, posts), np.take(left, posts)
    places["mention_in"] = np.arange(len(profiles)) - firsts[posts]
    places["sentence_in"] = [p.mention.sentence for p in profiles] - offsets_of(sentences)[posts]
    places["mentions_after"] = mentions[posts] - places["mention_in"]
    places["sentences_after"] = sentences[posts] - places["sentence_in"]
    places["depth"], places["mention"], places["sentence"] = np.array(above).reshape(-1, 3)[posts].T
    places["mention"] += places["mention_in"]
    places["sentence"] += places["sentence_in"]
    return places
