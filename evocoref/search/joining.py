"""Decide which spellings, across threads, name the same person or thing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

from evocoref.search.names import Spelling

DOMINANCE = 10  # a bare surname goes to one of its bearers if this many times more threads name that one
WELL_KNOWN = 5  # a one-word name that this many threads use is not joined to a full name written once
MAX_COMPARED = 12  # names of one chain
_HANDLE_PREFIXES = ("thereal", "real", "the", "official")
_HANDLE_SUFFIXES = ("official", "oficial", "ok")


@dataclass
class _SpellingGroup:
    """All the spellings that have the same letters, whatever their spaces."""

    parts: Counter[tuple[str, ...]] = field(default_factory=Counter)
    sorts: Counter[str] = field(default_factory=Counter)
    sexes: set[str] = field(default_factory=set)
    threads: set[int] = field(default_factory=set)
    stands_for: set[str] = field(default_factory=set)  # the first names that its first name is short for
    singular: str = ""  # the letters of its singular, if it is a plural

    @property
    def sort(self) -> str:
        return self.sorts.most_common(1)[0][0] if self.sorts else ""

    @property
    def full_name(self) -> tuple[str, ...]:
        """The words of the name, if it is a person's and has two or more."""
        parts = self.parts.most_common(1)[0][0] if self.parts else ()
        return parts if len(parts) > 1 and self.sort == "person" else ()


def join(threads: Sequence[Sequence[Spelling]]) -> list[dict[str, str]]:
    """For each thread, map each spelling's key to its entity's key: the letters of one of its names."""
    return _Joiner(threads).entities()


def _letters(spelling: Spelling) -> str:
    letters = spelling.words.replace(" ", "")
    if spelling.form == "handle":
        return f"@{letters}"
    return f"the {letters}" if spelling.form == "description" and letters == spelling.words else letters


def _sexes_differ(*sexes: Iterable[str]) -> bool:
    return len(set().union(*sexes) - {""}) > 1


class _Joiner:
    def __init__(self, threads: Sequence[Sequence[Spelling]]) -> None:
        self._threads, self._joined = threads, dict[str, str]()
        self._groups: defaultdict[str, _SpellingGroup] = defaultdict(_SpellingGroup)
        for number, spellings in enumerate(threads):
            for spelling in spellings:
                group = self._groups[_letters(spelling)]
                group.threads.add(number)
                if spelling.form in ("name", "description"):
                    group.sorts[spelling.sort] += 1
                if spelling.singular:
                    group.singular = _letters(spelling._replace(words=spelling.singular))
                if spelling.form == "name":
                    group.parts[tuple(spelling.words.split())] += 1
                    group.sexes.add(spelling.sex)
                    group.stands_for.update(spelling.also.split())
        self._full = {letters: name for letters, group in self._groups.items() if (name := group.full_name)}
        # Taggers often take a surname for a place or a company, so a few tags of a person are enough.
        self._personal = {
            letters
            for letters, group in self._groups.items()
            if 0 < group.sorts.total() <= 3 * group.sorts["person"]
        }
        self._dominant_bearer = cache(self._find_dominant_bearer)
        self._usual_bearers: dict[str, str] = {}
        self._bearers = defaultdict(list)  # of each surname
        for letters, name in self._full.items():
            for surname in {name[-1], name[-2] if name[2:] else name[-1]}:  # Spanish has two
                self._bearers[surname].append(letters)

    def entities(self) -> list[dict[str, str]]:
        self._join_nouns_to_names()
        self._join_plurals()
        self._join_variants()
        self._join_by_chains()
        self._join_handles()
        self._usual_bearers = self._find_usual_bearers()
        return list(map(self._in_thread, self._threads))

    def _root(self, letters: str) -> str:
        while letters in self._joined:
            letters = self._joined[letters]
        return letters

    def _join(self, one: str, other: str) -> None:
        one, other = self._root(one), self._root(other)
        if one != other and not _sexes_differ(self._groups[one].sexes, self._groups[other].sexes):
            self._joined[one] = other
            self._groups[other].sexes |= self._groups[one].sexes
            self._groups[other].threads |= self._groups[one].threads

    def _join_nouns_to_names(self) -> None:
        """Join a noun to the same word as a name, as taggers confuse them. But "the apple" is not Apple."""
        for letters, noun in self._groups.items():
            name = self._groups.get(word := letters.removeprefix("the "))
            if name and word != letters and not (name.sort and noun.sort):
                self._join(letters, word)

    def _join_plurals(self) -> None:
        """Join a plural to its singular, unless either is also a proper name, as "Windows" is."""
        for letters, group in self._groups.items():
            pair = letters, group.singular
            if group.singular in self._groups and not any(map(self._is_proper_name, pair)):
                self._join(*pair)

    def _is_proper_name(self, letters: str) -> bool:
        root = self._root(letters)
        return bool(self._groups[root].parts) and self._groups[root].sort not in ("", "group")

    def _join_variants(self) -> None:
        """Join an abridged name to a longer one, if it fits only one person."""
        by_first, by_ending = defaultdict(set), defaultdict(set)
        for letters, name in self._full.items():
            for place, part in enumerate(name[1:], 1):
                by_first[name[0], part].add(letters)
                by_first[name[0][0], part].add(letters)
                by_ending[name[place:]].add(letters)
        for letters, name in sorted(self._full.items(), key=lambda item: (-len(item[0]), item[0])):
            # Two surnames, "Rojas Vidal", end "Ana Rojas Vidal".
            longer = set() if any(self._groups[letters].sexes) else set(by_ending[name])
            for first in (name[0], *self._groups[letters].stands_for):
                fewest = min((by_first[first, part] for part in name[1:]), key=len)
                longer.update(other for other in fewest if _keeps_order(name, self._full[other]))
            if len(people := set(map(self._root, longer - {letters}))) == 1:
                self._join(letters, people.pop())

    def _join_by_chains(self) -> None:
        """Join names that share a chain and are also alike. A chain alone is weak evidence."""
        for spellings in self._threads:
            chains = defaultdict(set)
            for spelling in spellings:
                if spelling.chain >= 0 and spelling.form == "name":
                    chains[spelling.chain].add(tuple(spelling.words.split()))
            for one, other in (
                pair for names in chains.values() for pair in permutations(sorted(names)[:MAX_COMPARED], 2)
            ):
                letters, other_letters = "".join(one), "".join(other)
                if other_letters in self._full and len(one) == 1 and letters in other:
                    self._personal.add(letters)
                elif other_letters in self._full and letters in self._full:
                    same_first = other[0] in (one[0], *self._groups[letters].stands_for)
                    if same_first and one[-1] == other[-1]:  # "Mike Lee" and "Michael J. Lee"
                        self._join(letters, other_letters)
                elif other[1:] and letters == "".join(part[0] for part in other):
                    self._join(letters, other_letters)

    def _join_handles(self) -> None:
        """Join a handle to its display name, to the name that it contains, or by initial and surname."""
        handles = {
            (_letters(spelling), spelling.also)
            for thread in self._threads
            for spelling in thread
            if spelling.form == "handle"
        }
        for handle, shown_as in sorted(handles):
            letters = handle[1:]
            bare = [letters.removeprefix(prefix) for prefix in _HANDLE_PREFIXES]
            bare += [letters.removesuffix(suffix) for suffix in _HANDLE_SUFFIXES]
            initialled = {
                self._root(bearer) for bearer in self._bearers.get(letters[1:], ()) if bearer[0] == letters[0]
            }
            names = [name for name in (shown_as.replace(" ", ""), *bare) if name in self._full]
            if (same := self._groups.get(letters)) and (same.sort or f"the {letters}" not in self._groups):
                self._join(handle, letters)  # but @TIME is not "the time"
            if name := next(iter(names), None) or (initialled.pop() if len(initialled) == 1 else None):
                self._join(handle, name)

    def _parts_of(self, letters: str) -> tuple[str, ...]:
        """Return the words that can stand for a full name. "Rojas Presidente" is no new Rojas."""
        name = self._full.get(letters, ())
        if name and not any(self._groups[letters].sexes):
            bearers = self._bearers.get(name[0], ())
            if any(any(self._groups[bearer].sexes) for bearer in bearers):
                return name[1:]
        return name

    def _find_usual_bearers(self) -> dict[str, str]:
        """Map each bare first name to the one full name that its threads give it, if enough of them do."""
        bearers: defaultdict[str, Counter[str]] = defaultdict(Counter)
        by_first_name = set()
        for spellings in self._threads:
            here, given = set(map(_letters, spellings)), set()
            for name in here:
                group, person = self._groups[name], self._root(name)
                for part in here.intersection(self._parts_of(name)):
                    if part == self._full[name][0]:
                        by_first_name.add((part, person))
                    if part == self._full[name][0] or any(group.sexes) or len(group.threads) > 1:
                        given.add((part, person))  # a tagging error such as "Dear Ed" is no rival
            for part, person in given:
                bearers[part][person] += 1
        return {
            word: person
            for word, counts in bearers.items()
            for person, count in counts.items()
            if (word, person) in by_first_name
            and count >= DOMINANCE * (counts.total() - count)
            and count * DOMINANCE >= len(self._groups[word].threads)
        }

    def _in_thread(self, spellings: Sequence[Spelling]) -> dict[str, str]:
        """Map one thread's spellings to entities. A single word may name another person in each thread."""
        here, chained, sexes = defaultdict(set), defaultdict[str, set[int]](set), defaultdict(set)
        for spelling in spellings:
            root = self._root(_letters(spelling))
            sexes[root].add(spelling.sex)
            chained[root] |= {spelling.chain} - {-1}
            for part in self._parts_of(_letters(spelling)):
                if not self._is_likely_slip(root, part):
                    here[part].add(root)

        @cache
        def person_called(word: str) -> str:
            if word in self._full or (self._groups[word].sort and word not in self._personal):
                return word
            near = self._of_compatible_sex(here.get(word, ()), sexes[word])
            if len(near) > 1:
                near = [other for other in near if chained[other] & chained[word]]
            elif not near and word in self._usual_bearers:
                near = self._of_compatible_sex([self._usual_bearers[word]], sexes[word])
            elif not near and word in self._personal:
                near = self._dominant_bearer(word, frozenset(sexes[word]))
            return near[0] if len(near) == 1 else word

        roots = {spelling: self._root(_letters(spelling)) for spelling in spellings}
        return {
            spelling.key: root if spelling.form == "handle" else person_called(root)
            for spelling, root in roots.items()
        }

    def _is_likely_slip(self, name: str, word: str) -> bool:
        """Whether a full name is likely a slip, such as "Dear Ed": it is written once, and its word often."""
        group = self._groups[name]
        is_rare = group.parts.total() == 1 and len(group.threads) == 1 and not any(group.sexes)
        return is_rare and word in self._groups and len(self._groups[word].threads) >= WELL_KNOWN

    def _of_compatible_sex(self, people: Iterable[str], sexes: Iterable[str]) -> list[str]:
        return sorted({person for person in people if not _sexes_differ(self._groups[person].sexes, sexes)})

    def _find_dominant_bearer(self, surname: str, sexes: frozenset[str]) -> list[str]:
        """Find who a bare surname usually means. Tagging errors such as "Also Rojas" do not compete."""
        people = self._of_compatible_sex(map(self._root, self._bearers.get(surname, ())), sexes)
        threads = {person: len(self._groups[person].threads) for person in people}
        threads = {
            person: count for person, count in threads.items() if count > 1 or any(self._groups[person].sexes)
        } or threads
        total = sum(threads.values())
        return [person for person, count in threads.items() if count >= DOMINANCE * (total - count)]


def _keeps_order(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Whether the words after a first name are among another name's, as "Ana Rojas" in "Ana María Rojas"."""
    rest = iter(long[1:])
    return all(part in rest for part in short[1:])
