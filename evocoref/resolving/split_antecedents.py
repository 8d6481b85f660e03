"""Find the people whom a plural joins, where no one phrase names them: "Rufus met Imogen. They left."

The models link a mention to one antecedent, so this rule takes the plurals that get no plural one.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from evocoref.document import ROOT, Document, Mention, Word
from evocoref.linguistics.anaphors import is_nominal, needs_name
from evocoref.linguistics.wording import is_tag
from evocoref.resolution import Link, MentionFeatures

SENTENCES_BACK = 2
MOST_MEMBERS = 3
CONFIDENCE = 0.75  # set by hand, since the labelled threads have too few cases to fit it
_DEEPEST = 4  # how far above a mention its verb may be
_ARGUMENTS = ("nsubj", "obj", "iobj", "obl", "nmod")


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
        self._with_proper_name = {roots[mention] for mention in self._features if mention.kind == "name"}
        self._in_sentence: dict[int, list[Mention]] = defaultdict(list)
        for mention in self._features:
            self._in_sentence[mention.sentence].append(mention)
        self._last_sentences = {document.posts[s.post].id: i for i, s in enumerate(document.sentences)}

    def find(self, answered: Container[Mention]) -> Iterator[tuple[Mention, list[Mention]]]:
        for mention in self._features:
            is_open = mention not in answered and self._lacks_plural_antecedent(mention)
            if is_open and (people := self._split(mention)):
                yield mention, people

    def _head(self, mention: Mention) -> Word:
        """A mention's head word, or the finite verb of a dropped subject."""
        words = self._document.sentences[mention.sentence].words
        return words[min(mention.zero.after, len(words) - 1) if mention.zero else mention.head]

    def _is_plural(self, mention: Mention) -> bool:
        is_list = self._features[mention].attributes.get("type") == "list"
        return is_list or self._head(mention).feats.get("Number") == "Plur"

    def _is_person(self, mention: Mention) -> bool:
        entry, head = self._features[mention], self._head(mention)
        if self._is_plural(mention) or self._roots[mention] not in self._named or is_tag(head.form):
            return False
        if needs_name(self._document, mention):  # the word says nothing, so ask its chain
            entry = self._features[self._roots[mention]]
        elif not is_nominal(self._document, mention):
            return False
        return entry.attributes.get("sort") == "person"

    def _is_collective(self, mention: Mention) -> bool:
        """Whether a mention is of an organisation or a group, which "they" can stand for."""
        return self._features[mention].attributes.get("sort") == "people"

    def _lacks_plural_antecedent(self, mention: Mention) -> bool:
        # A possessive determiner, such as "sus", has the number of what is owned.
        if not self._is_plural(mention) or self._head(mention).upos == "DET":
            return False
        link = self._links.get(mention)
        if link and (self._is_plural(link.antecedent) or self._is_collective(link.antecedent)):
            return False
        is_clitic = mention.kind == "clitic"  # "les" is too often the readers, or people in general
        return not is_clitic and needs_name(self._document, mention)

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

    def _split(self, anaphor: Mention) -> list[Mention] | None:
        window: list[Mention] = []
        for mentions in self._earlier(anaphor):
            window = [*mentions, *window]
            if any(map(self._is_rival, mentions)):
                return None
            people: dict[Mention, Mention] = {}
            for mention in filter(self._is_argument, filter(self._is_person, window)):
                people.setdefault(self._roots[mention], mention)
            if len(people) > MOST_MEMBERS:
                return None
            if len(people) > 1:
                found = list(people.values())
                return found if self._are_joined(anaphor, found) else None
        return None

    def _is_rival(self, mention: Mention) -> bool:
        """Whether a plural could stand for this one mention: "the police", "the neighbours" or "they"."""
        is_people = self._features[mention].attributes.get("sort") == "person" or needs_name(
            self._document, mention
        )
        is_plural = self._is_plural(mention) and self._head(mention).upos != "DET"
        return (is_plural and is_people) or (
            self._is_collective(mention) and self._head(mention).deprel in ("nsubj", "obj")
        )

    def _is_argument(self, mention: Mention) -> bool:
        """Whether a mention takes part in its clause. An owner, a vocative or a predicate does not."""
        relation = self._head(mention).deprel
        return bool(mention.zero) or (relation.startswith(_ARGUMENTS) and relation != "nmod:poss")

    def _are_joined(self, anaphor: Mention, people: list[Mention]) -> bool:
        """Whether people act together, or are named and act side by side, in the time of the anaphor."""
        subjects = [bool(m.zero) or self._head(m).deprel.startswith("nsubj") for m in people]
        verb, anaphors_verb = self._verb(people[0]), self._verb(anaphor)
        if verb is None or anaphors_verb is None or not any(subjects):
            return False
        named = [self._roots[mention] in self._with_proper_name for mention in people]
        tense = verb.feats.get("Tense")
        if not any(named) and tense != "Past":
            return False  # "when you tell your husband about a friend, they..." is about anyone
        # In a reply, a plural with no antecedent is most often impersonal: "they never learn".
        in_reply = self._document.post_of(anaphor) is not self._document.post_of(people[-1])
        same_time = tense == anaphors_verb.feats.get("Tense") == "Past"
        if in_reply and not (all(named) and (anaphor.words or same_time)):
            return False
        if anaphor.zero and not (any(named) and self._is_statement(anaphor, anaphors_verb, people)):
            return False
        together = len({(mention.sentence, self._predicate(mention)) for mention in people}) == 1
        return together or (all(subjects) and all(named) and same_time)

    def _predicate(self, mention: Mention) -> int:
        """The word of which a mention is an argument. Parsers hang "with Ana" on "lunch" in "had lunch"."""
        if mention.zero:
            return mention.head
        word = self._head(mention)
        parent = self._document.sentences[mention.sentence].words[word.head]
        return parent.head if (word.deprel, parent.deprel) == ("nmod", "obj") else word.head

    def _verb(self, mention: Mention) -> Word | None:
        """The finite verb of a mention's clause."""
        words, step = self._document.sentences[mention.sentence].words, mention.head
        for _ in range(_DEEPEST):
            auxiliaries = (w for w in words[max(step - 5, 0) : step] if w.head == step and w.upos == "AUX")
            for word in (*auxiliaries, words[step]):
                if word.feats.get("VerbForm") == "Fin":
                    return word
            if (step := words[step].head) == ROOT:
                break
        return None

    def _is_statement(self, zero: Mention, verb: Word, people: list[Mention]) -> bool:
        """Whether a verb without a subject opens a statement, and nobody beside it could be its subject."""
        words = self._document.sentences[zero.sentence].words
        dependents = (
            m for m in self._in_sentence[zero.sentence] if m.words and self._head(m).head == zero.head
        )
        if (
            zero.sentence == people[-1].sentence
            or words[-1].form.startswith("?")
            or any(map(self._is_rival, dependents))
        ):
            return False
        return verb.feats.get("Mood") == "Ind" and words[zero.head].deprel in ("root", "conj", "parataxis")
