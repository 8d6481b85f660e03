"""Edits to a sentence's words that keep its dependency tree valid."""

from functools import cache

from evocoref.document import ROOT, Sentence, Token, Word
from evocoref.frontends.settings import Split

_ENTITY_TYPES = {
    **dict.fromkeys(["PERSON", "PER"], "person"),
    **dict.fromkeys(["ORG", "ORGANIZATION"], "organization"),
    **dict.fromkeys(["GPE", "LOC", "FAC", "LOCATION"], "place"),
    **dict.fromkeys(["DATE", "TIME"], "time"),
    **dict.fromkeys(["CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"], "quantity"),
    "NORP": "group",
    "EVENT": "event",
}


def entity_tag(begins: bool, label: str) -> str:
    return f"{'B' if begins else 'I'}-{_ENTITY_TYPES.get(label, 'other')}"


@cache
def features(text: str) -> dict[str, str]:
    """Parse "Number=Sing|Person=1" into a dictionary, which all words with these features share."""
    return {} if text in ("", "_") else dict(item.partition("=")[::2] for item in text.split("|"))


def root_of(words: list[Word]) -> int:
    return next((index for index, word in enumerate(words) if word.head == ROOT), ROOT)


def keep_one_root(words: list[Word]) -> None:
    """Attach any extra roots to the first one that is not punctuation."""
    roots = []
    for index, word in enumerate(words):
        if word.head == ROOT:
            roots.append(index)
        elif word.deprel == "root":
            word.deprel = "dep"
    main = next((index for index in roots if words[index].upos != "PUNCT"), roots[0])
    for index in roots:
        words[index].head = main
        words[index].deprel = "punct" if words[index].upos == "PUNCT" else "parataxis"
    words[main].head, words[main].deprel = ROOT, "root"


def mend_entities(words: list[Word]) -> None:
    """Change each I- tag that does not continue an entity to a B- tag."""
    before = ""
    for word in words:
        if word.entity.startswith("I-") and word.entity[2:] != before[2:]:
            word.entity = f"B{word.entity[1:]}"
        before = word.entity


def reorder(sentence: Sentence, order: list[int]) -> None:
    """Keep the words at these indices, in this order. A dropped word must have no kept dependents."""
    place = {old: new for new, old in enumerate(order)} | {ROOT: ROOT}
    sentence.words = [sentence.words[old] for old in order]
    for word in sentence.words:
        word.head = place[word.head]
    sentence.tokens = [t._replace(first=place[t.first], last=place[t.last]) for t in sentence.tokens]


def merge_words(sentence: Sentence, into: dict[int, int]) -> None:
    """Drop each word that maps to another, which takes its dependents."""
    for word in sentence.words:
        word.head = into.get(word.head, word.head)
    reorder(sentence, [index for index in range(len(sentence.words)) if into.get(index, index) == index])


def split_tokens(words: list[Word], splits: dict[int, Split]) -> tuple[list[Word], list[Token]]:
    """Apply the splits, and return the new words and multiword tokens. Each part has its token's span."""
    if not splits:
        return words, []
    result: list[Word] = []
    tokens, place = [], []
    for index, word in enumerate(words):
        if index not in splits:
            place.append(len(result))
            result.append(word)
            continue
        parts, main = splits[index]
        place.append(len(result) + main)
        tokens.append(Token(len(result), len(result) + len(parts) - 1, word.form))
        for number, part in enumerate(parts):
            part.start, part.end = word.start, word.end
            part.entity = f"I{word.entity[1:]}" if number and word.entity else word.entity
        result += parts
    for word in result:
        if word.head != ROOT:
            word.head = place[word.head]
    return result, tokens
