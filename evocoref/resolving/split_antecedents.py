"""Find the people whom a plural joins, where no one phrase names them: "Rufus met Imogen. They left."

The models link a mention to one antecedent, so this rule runs on the plurals that they leave without a plural one.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from evocoref.document import Document, Mention, Word
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.resolution import Link, MentionFeatures

SENTENCES_BACK = 2
MOST_MEMBERS = 3
# The confidences of a plain case and of any other. They are set by hand, since the labels have few cases.
CLEAR, UNCLEAR = 0.75, 0.35
_ARGUMENTS = ("nsubj", "obj", "iobj", "obl", "nmod")


class Split(NamedTuple):
    antecedents: list[Mention]
    confidence: float


class SplitFinder:
    """Finds the split antecedents of one document."""

    def __init__(
        self,
        document: Document,
        features: list[MentionFeatures],
        links: Mapping[Mention, Link],
        roots: Mapping[Mention, Mention],
    ) -> None:
        """`roots` maps each mention to the first of its chain."""
        self._document, self._links, self._roots = document, links, roots
        self._features = {entry.mention: entry for entry in features if not entry.mention.variable}
        self._named = {roots[m] for m in self._features if is_nominal(document, m)}
        self._in_sentence: dict[int, list[Mention]] = defaultdict(list)
        for mention in self._features:
            self._in_sentence[mention.sentence].append(mention)
        self._last_sentences = {document.posts[s.post].id: i for i, s in enumerate(document.sentences)}

    def find(self, answered: Container[Mention]) -> Iterator[tuple[Mention, Split]]:
        for mention in self._features:
            if mention not in answered and self._lacks_plural_antecedent(mention):
                if split := self._split(mention):
                    yield mention, split

    def _head(self, mention: Mention) -> Word:
        """A mention's head word, or the finite verb of a dropped subject."""
        words = self._document.sentences[mention.sentence].words
        return words[min(mention.zero.after, len(words) - 1) if mention.zero else mention.head]

    def _is_plural(self, mention: Mention) -> bool:
        is_list = self._features[mention].attributes.get("type") == "list"
        return is_list or self._head(mention).feats.get("Number") == "Plur"

    def _is_person(self, mention: Mention) -> bool:
        entry, head = self._features[mention], self._head(mention)
        if self._is_plural(mention) or self._roots[mention] not in self._named or head.form[0] in "@#":
            return False
        return entry.attributes.get("sort") == "people" and not self._is_collective(mention)

    def _is_collective(self, mention: Mention) -> bool:
        return self._features[mention].attributes.get("category") in ("organization", "group")

    def _lacks_plural_antecedent(self, mention: Mention) -> bool:
        # A possessive determiner, such as "sus", has the number of what is owned.
        if not self._is_plural(mention) or self._head(mention).upos == "DET":
            return False
        if link := self._links.get(mention):
            if self._is_plural(link.antecedent) or self._is_collective(link.antecedent):
                return False
        return needs_name(self._document, mention)

    def _earlier(self, anaphor: Mention) -> Iterator[list[Mention]]:
        """The mentions before an anaphor in its sentence, and then those of each sentence up the thread."""
        sentences, index = self._document.sentences, anaphor.sentence
        yield [mention for mention in self._in_sentence[index] if mention.order < anaphor.order]
        for _ in range(SENTENCES_BACK):
            post = sentences[index].post
            if index and sentences[index - 1].post == post:
                index -= 1
            elif (index := self._last_sentences.get(self._document.posts[post].parent or "", -1)) < 0:
                return
            yield self._in_sentence[index]

    def _split(self, anaphor: Mention) -> Split | None:
        window: list[Mention] = []
        for mentions in self._earlier(anaphor):
            window = [*mentions, *window]
            if any(self._is_plural(m) and needs_name(self._document, m) for m in mentions):
                return None  # an earlier "they" is the better antecedent
            people: dict[Mention, Mention] = {}
            for mention in filter(self._is_argument, filter(self._is_person, window)):
                people.setdefault(self._roots[mention], mention)
            if len(people) > MOST_MEMBERS:
                return None
            if len(people) > 1:
                return self._judged(anaphor, list(people.values()), window)
        return None

    def _is_argument(self, mention: Mention) -> bool:
        """Whether a mention takes part in its clause. An owner, a vocative or a predicate does not."""
        relation = self._head(mention).deprel
        return bool(mention.zero) or (relation.startswith(_ARGUMENTS) and relation != "nmod:poss")

    def _judged(self, anaphor: Mention, people: list[Mention], window: list[Mention]) -> Split | None:
        """The people as a split antecedent, if they act together or side by side and nothing else is plural."""
        predicates = {(m.sentence, m.head if m.zero else self._head(m).head) for m in people}
        subjects = [bool(m.zero) or self._head(m).deprel.startswith("nsubj") for m in people]
        together = len(predicates) == 1 and any(subjects)
        if not (together or all(subjects)):
            return None
        has_rival = any(self._is_plural(m) or self._is_collective(m) for m in window)
        return Split(people, UNCLEAR if has_rival else CLEAR)
