"""Finds each mention's candidate antecedents. Their number is bounded, so cost is linear in the text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evocoref.document import Document
from evocoref.voting.profile import Profile

PER_TERM = 6  # most candidates found by one index term
PER_NAME = 4  # most candidates found by one name, on any branch
FROM_QUOTE = 40  # most mentions of a quoted post that can be candidates
NOWHERE = -1


class PostTree:
    """The reply structure of a document: the index of the post that each post answers, and that it quotes."""

    def __init__(self, document: Document) -> None:
        self.parents: list[int] = []
        self.quotes: list[int] = []
        earlier: dict[str | None, int] = {}
        for index, post in enumerate(document.posts):
            quote = earlier.get(post.quoted, NOWHERE)
            # The reply to a deleted post still descends from the post that opened the thread.
            orphan = post.parent is not None and index > 0 and document.posts[0].parent is None
            self.parents.append(earlier.get(post.parent, 0 if orphan else quote))
            self.quotes.append(quote)
            earlier[post.id] = index

    def walk(self) -> Iterator[tuple[int, bool]]:
        """Each post, depth first: (post, True) on the way down and (post, False) on the way back."""
        children = defaultdict(list)
        for post, parent in enumerate(self.parents):
            children[parent].append((post, True))
        pending = children[NOWHERE][::-1]
        while pending:
            post, entering = pending.pop()
            yield post, entering
            if entering:
                pending += [(post, False), *reversed(children[post])]


def find_candidates(tree: PostTree, profiles: Sequence[Profile], by_post: Sequence[range]) -> list[list[int]]:
    """For each mention, its candidates, nearest first. `by_post` gives each post's mentions."""
    found = _by_name(profiles)
    path: list[int] = []  # the mentions from the root down to here
    near: list[int] = []  # those of them that count in a window of recent mentions
    index: defaultdict[str, list[int]] = defaultdict(list)  # those of them under each index term
    path_lengths: list[int] = []  # the path's length before each post on it, to restore on leaving that post

    def push(mention: int) -> None:
        path.append(mention)
        if profiles[mention].in_windows:
            near.append(mention)
        for term in profiles[mention].filed_under:
            index[term].append(mention)

    for post, entering in tree.walk():
        if not entering:
            length = path_lengths.pop()
            while len(path) > length:
                dropped = profiles[path.pop()]
                if dropped.in_windows:
                    near.pop()
                for term in dropped.filed_under:
                    index[term].pop()
            continue
        path_lengths.append(len(path))
        if tree.quotes[post] not in (NOWHERE, tree.parents[post]):
            for mention in by_post[tree.quotes[post]][-FROM_QUOTE:]:
                push(mention)
        for mention in by_post[post]:
            profile, candidates = profiles[mention], found[mention]
            candidates += near[max(len(near) - profile.window, 0) :]
            for term in profile.looks_for:
                candidates += index[term][-PER_TERM:]
            found[mention] = sorted(set(candidates), reverse=True)
            push(mention)
    return found


def _by_name(profiles: Sequence[Profile]) -> list[list[int]]:
    """For each mention, the latest earlier mentions on any branch that share one of its `public_names`."""
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    found = []
    for mention, profile in enumerate(profiles):
        found.append([earlier for name in profile.public_names for earlier in by_name[name][-PER_NAME:]])
        for name in profile.public_names:
            by_name[name].append(mention)
    return found
