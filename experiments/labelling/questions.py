"""The words that a labeller is asked about. They are chosen by form, and never by a resolver."""

import re

from evocoref.document import Document, Sentence, Word

Place = tuple[int, int]  # offsets in a post's text, equal for the subject of the verb that starts there

_ENGLISH = re.compile(
    r"(?<![\w/.@#=-])(it|its|itself|he|him|his|himself|she|her|hers|herself"
    r"|they|them|their|theirs|themselves|he(?=s\b)|she(?=s\b)|they(?=re\b))(?=\b|(?<=he)s\b|(?<=ey)re\b)",
    re.IGNORECASE,
)
_SPANISH_CLITICS = frozenset("lo la los las".split())
_SPANISH_PRONOUNS = frozenset("él ella ellos ellas le les su sus suyo suya suyos suyas".split())


def english_places(thread: Document) -> list[list[Place]]:
    """For each post, its pronouns of the third person."""
    return [[match.span() for match in _ENGLISH.finditer(post.text)] for post in thread.posts]


def spanish_places(thread: Document) -> list[list[Place]]:
    """For each post of a parsed thread, its pronouns and the verbs whose form may be the third person's."""
    places: list[list[Place]] = [[] for _ in thread.posts]
    for sentence in thread.sentences:
        for index, word in enumerate(sentence.words):
            if _is_spanish_pronoun(sentence, index):
                places[sentence.post].append((word.start, word.end))
            elif _may_be_third_person(word):
                places[sentence.post].append((word.start, word.start))
    return places


def _is_spanish_pronoun(sentence: Sentence, index: int) -> bool:
    word = sentence.words[index]
    form = word.form.lower()
    following = sentence.words[index + 1].form.lower() if index + 1 < len(sentence.words) else ""
    if form == "se":
        return following in _SPANISH_CLITICS and sentence.words[index + 1].upos == "PRON"
    if form in _SPANISH_CLITICS or form == "el":
        return word.upos == "PRON" and following not in ("que", "cual", "cuales", "q", "de")
    return form in _SPANISH_PRONOUNS


def _may_be_third_person(word: Word) -> bool:
    feats = word.feats
    if word.upos not in ("VERB", "AUX") or "Mood" not in feats or word.form.lower() == "hay":
        return False
    if feats.get("Person", "3") == "3":
        return True
    if feats.get("Number") != "Sing":
        return False
    if feats["Person"] == "2":
        return feats["Mood"] == "Imp" and word.form[-1] in "ae"  # "mira"
    return feats["Mood"] != "Ind" or feats.get("Tense") == "Imp"  # "pueda", "tenía"
