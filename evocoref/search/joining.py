"""Which spellings, across threads, name one person or thing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

from evocoref.search.names import Spelling

DOMINANCE = 10  # a bare surname goes to one of its bearers if so many times more threads name that one
MOST_RIVALS = 12  # names of one chain that are compared
_DECORATIONS = (
    ("thereal", "real", "the", "official"),
    ("official", "oficial", "ok"),
)  # before and after a handle


@dataclass
class _Node:
    """All the spellings that have the same letters, whatever their spaces."""

    parts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    sorts: Counter[str] = field(default_factory=Counter)
    sexes: set[str] = field(default_factory=set)
    threads: set[int] = field(default_factory=set)
    stands_for: set[str] = field(default_factory=set)  # the first names that its own is short for

    @property
    def sort(self) -> str:
        return self.sorts.most_common(1)[0][0] if self.sorts else ""

    @property
    def full_name(self) -> tuple[str, ...]:
        """The words of a person's name of two or more."""
        parts = self.parts.most_common(1)[0][0] if self.parts else ()
        return parts if len(parts) > 1 and self.sort == "person" else ()


def join(threads: Sequence[Sequence[Spelling]]) -> list[dict[str, str]]:
    """For each thread, the entity of each spelling's key. An entity is the letters of one of its names."""
    return _Joiner(threads).entities()


def _letters(spelling: Spelling) -> str:
    letters = spelling.words.replace(" ", "")
    if spelling.form == "handle":
        return f"@{letters}"
    return f"the {letters}" if spelling.form == "description" and letters == spelling.words else letters


def _clash(*sexes: Iterable[str]) -> bool:
    return len(set().union(*sexes) - {""}) > 1


class _Joiner:
    def __init__(self, threads: Sequence[Sequence[Spelling]]) -> None:
        self._threads, self._joined = threads, dict[str, str]()
        self._nodes: defaultdict[str, _Node] = defaultdict(_Node)
        for number, spellings in enumerate(threads):
            for own in spellings:
                node = self._nodes[_letters(own)]
                node.threads.add(number)
                if own.form in ("name", "description"):
                    node.sorts[own.sort] += 1
                if own.form == "name":
                    node.parts[tuple(own.words.split())] += 1
                    node.sexes.add(own.sex)
                    node.stands_for.update(own.also.split())
        self._full = {letters: name for letters, node in self._nodes.items() if (name := node.full_name)}
        # Taggers often take a surname for a place or a company, so a few tags of a person are enough.
        self._personal = {
            letters
            for letters, node in self._nodes.items()
            if 0 < node.sorts.total() <= 3 * node.sorts["person"]
        }
        self._foremost_bearer = cache(self._find_foremost_bearer)
        self._bearers = defaultdict(list)  # of each surname
        for letters, name in self._full.items():
            for surname in {name[-1], name[-2] if name[2:] else name[-1]}:  # Spanish has two
                self._bearers[surname].append(letters)

    def entities(self) -> list[dict[str, str]]:
        self._join_nouns_to_names()
        self._join_variants()
        self._follow_chains()
        self._join_handles()
        return list(map(self._in_thread, self._threads))

    def _root(self, letters: str) -> str:
        while letters in self._joined:
            letters = self._joined[letters]
        return letters

    def _join(self, one: str, other: str) -> None:
        one, other = self._root(one), self._root(other)
        if one != other and not _clash(self._nodes[one].sexes, self._nodes[other].sexes):
            self._joined[one] = other
            self._nodes[other].sexes |= self._nodes[one].sexes
            self._nodes[other].threads |= self._nodes[one].threads

    def _join_nouns_to_names(self) -> None:
        """Taggers take "macri" for a noun and "Police" for a name. But "the apple" is not Apple."""
        for letters, noun in self._nodes.items():
            name = self._nodes.get(word := letters.removeprefix("the "))
            if name and word != letters and not (name.sort and noun.sort):
                self._join(letters, word)

    def _join_variants(self) -> None:
        """An abridged name, if it fits one person alone."""
        by_first, by_ending = defaultdict(set), defaultdict(set)
        for letters, name in self._full.items():
            for place, part in enumerate(name[1:], 1):
                by_first[name[0], part].add(letters)
                by_first[name[0][0], part].add(letters)
                by_ending[name[place:]].add(letters)
        for letters, name in sorted(self._full.items(), key=lambda item: (-len(item[0]), item[0])):
            # Two surnames, "Rojas Vidal", end "Ana Rojas Vidal".
            longer = set() if any(self._nodes[letters].sexes) else set(by_ending[name])
            for first in (name[0], *self._nodes[letters].stands_for):
                fewest = min((by_first[first, part] for part in name[1:]), key=len)
                longer.update(other for other in fewest if _keeps_order(name, self._full[other]))
            if len(people := set(map(self._root, longer - {letters}))) == 1:
                self._join(letters, people.pop())

    def _follow_chains(self) -> None:
        """A chain alone is weak evidence, so its two names must be alike too."""
        for spellings in self._threads:
            chains = defaultdict(set)
            for own in spellings:
                if own.chain >= 0 and own.form == "name":
                    chains[own.chain].add(tuple(own.words.split()))
            for one, other in (
                pair for names in chains.values() for pair in permutations(sorted(names)[:MOST_RIVALS], 2)
            ):
                letters, other_letters = "".join(one), "".join(other)
                if other_letters in self._full and len(one) == 1 and letters in other:
                    self._personal.add(letters)
                elif other_letters in self._full and letters in self._full:
                    same_first = other[0] in (one[0], *self._nodes[letters].stands_for)
                    if same_first and one[-1] == other[-1]:  # "Mike Lee" and "Michael J. Lee"
                        self._join(letters, other_letters)
                elif other[1:] and letters == "".join(part[0] for part in other):
                    self._join(letters, other_letters)

    def _join_handles(self) -> None:
        """By a display name, by a name with a decoration, or by an initial and a surname."""
        handles = {
            (_letters(own), own.also) for thread in self._threads for own in thread if own.form == "handle"
        }
        for handle, shown_as in sorted(handles):
            letters = handle[1:]
            bare = [letters.removeprefix(own) for own in _DECORATIONS[0]]
            bare += [letters.removesuffix(own) for own in _DECORATIONS[1]]
            initialled = {
                self._root(own) for own in self._bearers.get(letters[1:], ()) if own[0] == letters[0]
            }
            names = [own for own in (shown_as.replace(" ", ""), *bare) if own in self._full]
            if (same := self._nodes.get(letters)) and (same.sort or f"the {letters}" not in self._nodes):
                self._join(handle, letters)  # but @TIME is not "the time"
            if name := next(iter(names), None) or (initialled.pop() if len(initialled) == 1 else None):
                self._join(handle, name)

    def _in_thread(self, spellings: Sequence[Spelling]) -> dict[str, str]:
        """One word may name a different person in each thread."""
        here, chained, sexes = defaultdict(set), defaultdict[str, set[int]](set), defaultdict(set)
        for spelling in spellings:
            root = self._root(_letters(spelling))
            sexes[root].add(spelling.sex)
            chained[root] |= {spelling.chain} - {-1}
            for part in self._full.get(_letters(spelling), ()):
                here[part].add(root)

        @cache
        def person_called(word: str) -> str:
            if word in self._full or (self._nodes[word].sort and word not in self._personal):
                return word
            near = self._fitting(here.get(word, ()), sexes[word])
            if len(near) > 1:
                near = [other for other in near if chained[other] & chained[word]]
            elif not near and word in self._personal:
                near = self._foremost_bearer(word, frozenset(sexes[word]))
            return near[0] if len(near) == 1 else word

        roots = {spelling: self._root(_letters(spelling)) for spelling in spellings}
        return {
            spelling.key: root if spelling.form == "handle" else person_called(root)
            for spelling, root in roots.items()
        }

    def _fitting(self, people: Iterable[str], sexes: Iterable[str]) -> list[str]:
        return sorted({own for own in people if not _clash(self._nodes[own].sexes, sexes)})

    def _find_foremost_bearer(self, surname: str, sexes: frozenset[str]) -> list[str]:
        """A tagger's slip, such as "Also Rojas", is no rival: it has no first name, and does not recur."""
        people = self._fitting(map(self._root, self._bearers.get(surname, ())), sexes)
        threads = {own: len(self._nodes[own].threads) for own in people}
        threads = {
            own: count for own, count in threads.items() if count > 1 or any(self._nodes[own].sexes)
        } or threads
        total = sum(threads.values())
        return [own for own, count in threads.items() if count >= DOMINANCE * (total - count)]


def _keeps_order(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Whether the words after a first name are among another name's, as "Ana Rojas" in "Ana María Rojas"."""
    rest = iter(long[1:])
    return all(part in rest for part in short[1:])
