"""Learning the grammar of a language without a plugin: its pronouns, their classes, and its endings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evocoref.document import Document, Word
from evocoref.linguistics.learned_grammar import JOINER, bare, pronoun_key, stem_tag
from evocoref.linguistics.tree import fold
from evocoref.training.privacy import rare_words

LEAST_USES = 2  # a pronoun or a stem must head this many labelled mentions
MARKED_SHARE = 0.15  # a word is a pronoun only if this share of its uses is labelled
NEVER_MARKED = 20  # uses without a label, after which a pronoun is taken to refer to nothing
STEMS_OF_AN_ENDING = 8  # an ending must follow this many different stems
COMMONEST = 1000  # this many of a language's commonest words are never private
CONSISTENT = 0.8  # the share of uses that must agree on a feature's value
DROPPED_SHARE = 0.02  # a language drops its subjects if over this share of its mentions have no words


class Use(NamedTuple):
    """One labelled use of a word."""

    word: Word
    others: list[Word]  # the heads of the other mentions of its chain
    relative: bool  # its clause modifies one of them


def learn_grammar(documents: Sequence[Document]) -> dict[str, Any]:
    words = [word for document in documents for s in document.sentences for word in s.words]
    mentions = [(d, m) for d in documents for chain in d.chains for m in chain.mentions]
    heads = [d.sentences[m.sentence].words[m.head] for d, m in mentions if m.words]
    learned: dict[str, Any] = {
        "drops_subjects": len(mentions) - len(heads) > DROPPED_SHARE * len(mentions),
        "stems": _stems(words, heads),
        "endings": _endings(words),
    }
    counts = Counter(pronoun_key(bare(word, learned)) for word in words)
    uses = _uses(documents, learned)
    pronouns = {
        key: "none" for key, count in counts.items() if key.endswith(" PRON") and count >= NEVER_MARKED
    }
    for key, word_uses in uses.items():
        if len(word_uses) >= max(LEAST_USES, MARKED_SHARE * counts[key]):
            pronouns[key] = _pronoun_class(word_uses)
        elif len(word_uses) > counts[key] / NEVER_MARKED:
            pronouns.pop(key, None)
    # A rare word stays out of the model, and is then classed by the parser's features alone.
    rare = rare_words(documents) - _commonest_words(documents[0].lang or "")
    common = [key for key in sorted(pronouns) if fold(key.rpartition(" ")[0]) not in rare]
    return learned | {"pronouns": {key: pronouns[key] for key in common}}


def _commonest_words(lang: str) -> set[str]:
    """A language's commonest words, which reveal nothing of a corpus however rare they are in it."""
    import wordfreq

    known = lang in wordfreq.available_languages()
    return set(map(fold, wordfreq.top_n_list(lang, COMMONEST))) if known else set()


def _stems(words: Sequence[Word], heads: Sequence[Word]) -> dict[str, str]:
    """Map the tag of each derived adverb or verb that still heads mentions to the tag of its noun stem."""
    alone: dict[str, Counter[str]] = defaultdict(Counter)
    for word in words:
        alone[word.xpos][word.upos] += 1
    counts, stems = Counter(map(stem_tag, words)), {}
    for tag, marked in sorted(Counter(map(stem_tag, heads)).items()):
        tags = alone.get(tag.partition(" ")[0])
        if tag and tags and marked >= max(LEAST_USES, MARKED_SHARE / 3 * counts[tag]):
            stems[tag] = tags.most_common(1)[0][0]
    return stems


def _endings(words: Sequence[Word]) -> list[str]:
    """The morphemes that follow many different stems."""
    stems = defaultdict(set)
    for word in filter(stem_tag, words):
        stem, *rest = word.lemma.split(JOINER)
        for ending in rest:
            stems[ending].add(stem)
    return sorted(ending for ending, found in stems.items() if len(found) >= STEMS_OF_AN_ENDING)


def _uses(documents: Sequence[Document], learned: dict[str, Any]) -> dict[str, list[Use]]:
    uses = defaultdict(list)
    for document in documents:
        for chain in document.chains:
            places = [(m.sentence, m.head) for m in chain.mentions if m.words]
            heads = [bare(document.sentences[s].words[head], learned) for s, head in places]
            for number, (word, (sentence, _)) in enumerate(zip(heads, places, strict=True)):
                if word.upos in ("PRON", "DET", "ADV") and len(heads) > 1:
                    modified = _modified(word, document.sentences[sentence].words)
                    near = heads[max(number - 3, 0) : number] + heads[number + 1 : number + 4]
                    uses[pronoun_key(word)].append(Use(word, near, (sentence, modified) in places))
    return uses


def _modified(word: Word, words: Sequence[Word]) -> int | None:
    """The word that is modified by the clause which this one helps to open."""
    for _ in range(2):
        word = words[word.head]
        if word.deprel.startswith("acl") and word.head >= 0:
            return word.head
    return None


def _pronoun_class(uses: Sequence[Use]) -> str:
    """Class a pronoun as "type person number gender". A feature that it lacks is taken from its chains."""
    words, others = [use.word for use in uses], [other for use in uses for other in use.others]

    def usual_value(feature: str) -> str:
        describing = [] if words[0].upos == "DET" and words[0].feats.get("Poss") is None else words
        name = (
            f"{feature}[psor]"
            if any("Poss" in word.feats for word in describing) and feature != "Person"
            else feature
        )
        return _usual(word.feats.get(name) for word in describing) or _usual(
            o.feats.get(feature) for o in others
        )

    person, number, gender = usual_value("Person"), usual_value("Number"), usual_value("Gender")
    if sum(use.relative for use in uses) > len(uses) / 2:
        kind, person = "relative", "3"
    elif words[0].upos == "ADV":
        return "there 3 - -"
    elif person in ("1", "2"):
        kind, gender = "second" if person == "2" else "we" if number == "Plur" else "first", ""
    elif _usual(word.feats.get("PronType") for word in words) == "Dem" and words[0].upos == "PRON":
        kind, person = "this", "3"
    elif number == "Plur":
        kind, person, gender = "they", "3", ""
    else:
        is_possessor = _usual(word.deprel in ("det", "nmod:poss") for word in words)
        kind, person = "it" if gender == "Neut" else "he" if gender or not is_possessor else "possessive", "3"
    return f"{kind} {person} {number or '-'} {gender or '-'}"


def _usual(values: Iterable[Any]) -> Any:
    """The value that makes up nearly all of those that are not None, or else an empty string."""
    counts = Counter(value for value in values if value is not None)
    common = counts.most_common(1)
    return common[0][0] if common and common[0][1] >= CONSISTENT * counts.total() else ""
