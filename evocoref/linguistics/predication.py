"""Sets the attributes of a mention's predicate and context, which show whether a pronoun refers at all."""

from collections.abc import Sequence

from evocoref.document import ROOT
from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import NOWHERE, TextProfile
from evocoref.linguistics.tree import FUNCTION_WORDS, Tree, fold

_NOMINAL = ("NOUN", "PROPN", "PRON")
_IDIOM_WORDS = 4  # words in the longest idiom
_NEARBY = 6  # how many words from a verb to look for a subject that the parser missed


def describe_predication(profiles: Sequence[TextProfile], trees: Sequence[Tree], lexicon: Lexicon) -> None:
    last_subjects: dict[int, str] = {}  # by post
    content: dict[int, frozenset[str]] = {}  # by sentence
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        if profile.governor >= 0:
            _describe_subject(profile, tree, profile.governor - tree.offset)
        profile.last_subject = last_subjects.get(tree.sentence.post, "")
        if profile.function == "subject":
            participant = profile.broad == "participant"
            last_subjects[tree.sentence.post] = profile.type if participant else profile.broad
        if tree.index not in content:
            content[tree.index] = _content_words(tree)
        profile.sentence_words = content[tree.index]
        if profile.governor >= 0 and (profile.broad == "pronoun" or profile.function == "subject"):
            _describe_predicate(profile, tree, profile.governor - tree.offset, lexicon)
        if profile.broad != "pronoun":
            continue
        zero = profile.mention.zero
        place = zero.after if zero else profile.mention.head
        profile.in_idiom = _in_idiom(tree, place, lexicon)
        start = place
        while start and (tree.forms[start - 1] in lexicon.words("clitics") or _negates(tree, start - 1)):
            start -= 1
        profile.word_before, profile.word_after = _word_or_tag(tree, start - 1), _word_or_tag(tree, place + 1)
        if profile.kind == "clitic":
            profile.doubled_by = _doubled_phrase(tree, place, lexicon)
        if zero:
            profile.clitics = " ".join(f for f in tree.forms[start:place] if f in lexicon.words("clitics"))
            profile.stray_subject = _stray_subject(tree, start, place, profile.number)


def _describe_subject(profile: TextProfile, tree: Tree, predicate: int) -> None:
    """Set `subject_at`. An infinitive has the subject of the clause above: "they cover it to warm it"."""
    while (subject := tree.subject(predicate)) is None and tree.finite(predicate) is None:
        if tree.relations[predicate] not in ("advcl", "xcomp") or tree.words[predicate].head == ROOT:
            return
        predicate = tree.words[predicate].head
    profile.subject_at = tree.offset + (predicate if subject is None else subject)


def _describe_predicate(profile: TextProfile, tree: Tree, predicate: int, lexicon: Lexicon) -> None:
    word = tree.words[predicate]
    profile.predicate = fold(tree.lemma(predicate))
    if profile.role == "patient":
        profile.expected = lexicon.objects.get(profile.predicate, "")
    elif profile.function == "subject":
        complement = tree.child(predicate, "xcomp") if tree.child(predicate, "obj") is None else None
        lemma = "" if complement is None else fold(tree.lemma(complement))  # "nervous" in "get nervous"
        profile.expected = lexicon.subjects.get(lemma) or lexicon.subjects.get(profile.predicate, "")
    if (verb := tree.finite(predicate)) is not None:
        feats = tree.words[verb].feats
        profile.verb_form = fold(tree.forms[verb])
        profile.tense = feats.get("Mood", "Ind") + feats.get("Tense", "")
    if (mark := tree.child(tree.clauses[predicate], "mark")) is not None:
        profile.conjunction = tree.forms[mark]
    copular = tree.child(predicate, "cop") is not None
    if copular:
        determiner = tree.child(predicate, "det")
        article = "" if determiner is None else tree.words[determiner].feats.get("Definite", "Det")
        profile.predicate_shape = f"{article} {word.upos}".strip()
        if profile.function == "subject":
            profile.said_to_be = _category_of_predicate(tree, predicate, lexicon)
            is_person = profile.said_to_be == "person"
            profile.expected = profile.expected or ("people" if is_person else "")
    else:
        profile.predicate_shape = "intransitive" if tree.child(predicate, "obj") is None else "transitive"
    for child in tree.children[predicate]:
        if child > predicate and tree.relations[child] in ("csubj", "ccomp", "xcomp", "advcl", "acl"):
            mark = tree.child(child, "mark")
            profile.clause_after = "infinitive" if tree.finite(child) is None else "finite"
            profile.clause_opener = "" if mark is None else tree.forms[mark]
            break


def _content_words(tree: Tree) -> frozenset[str]:
    content = (i for i, word in enumerate(tree.words) if word.upos in ("NOUN", "PROPN", "VERB", "ADJ"))
    return frozenset(
        fold(tree.lemma(i)) for i in content if len(tree.forms[i]) > 3 and tree.forms[i].isalpha()
    )


def _category_of_predicate(tree: Tree, predicate: int, lexicon: Lexicon) -> str:
    lemma = tree.lemma(predicate)
    if tree.words[predicate].upos != "NOUN" or tree.child(predicate, "case") is not None:
        return ""
    return "person" if fold(lemma) in lexicon.words("insults") else lexicon.categories.get(lemma, "")


def _doubled_phrase(tree: Tree, clitic: int, lexicon: Lexicon) -> int:
    """The position of the phrase that a clitic doubles, as "Rosa" in "le pasó a Rosa", or NOWHERE.

    Parsers seldom attach that phrase as an object, so it is found by its preposition.
    """
    before_verb = True
    for i in range(clitic + 1, min(clitic + 2 * _NEARBY, len(tree.words) - 1)):
        word = tree.words[i]
        finite = word.feats.get("VerbForm") == "Fin"
        if word.upos in ("PUNCT", "SCONJ", "CCONJ") or (finite and not before_verb):
            break
        before_verb = before_verb and word.upos == "PRON"
        if tree.forms[i] in lexicon.words("object_markers"):
            for j in range(i + 1, min(i + 4, len(tree.words))):
                if tree.words[j].upos in _NOMINAL:
                    return tree.offset + j
                if tree.words[j].upos not in ("DET", "ADJ", "NUM"):
                    break
    return NOWHERE


def _negates(tree: Tree, i: int) -> bool:
    return tree.words[i].feats.get("Polarity") == "Neg"


def _word_or_tag(tree: Tree, i: int) -> str:
    if not 0 <= i < len(tree.words):
        return "edge"
    word = tree.words[i]
    if word.upos == "VERB":
        return f"VERB {word.feats.get('VerbForm', '')}".strip()
    return fold(tree.forms[i]) if word.upos in FUNCTION_WORDS or word.upos == "ADV" else word.upos


def _in_idiom(tree: Tree, place: int, lexicon: Lexicon) -> bool:
    """Whether a word is in a listed idiom. Its words are joined by "_", and the first may be a lemma."""
    idioms = lexicon.words("idioms")
    for first in range(max(place - _IDIOM_WORDS + 1, 0), place + 1):
        for phrase in {fold(tree.forms[first]), fold(tree.lemma(first))}:
            for last in range(first + 1, min(first + _IDIOM_WORDS, len(tree.forms))):
                phrase += "_" + fold(tree.forms[last])
                if last >= place and phrase in idioms:
                    return True
    return False


def _stray_subject(tree: Tree, start: int, verb: int, number: str) -> str:
    """On which side of a subjectless verb there is a phrase that may be its subject after all."""
    sides = (
        ("before", range(start - 1, max(start - _NEARBY, -1), -1)),
        ("after", range(verb + 1, min(verb + _NEARBY, len(tree.words)))),
    )
    for side, places in sides:
        for i in places:
            word = tree.words[i]
            if word.upos in ("PUNCT", "SCONJ", "CCONJ") or word.feats.get("VerbForm") == "Fin":
                break
            free = tree.child(i, "case") is None and tree.relations[i] != "flat"
            if word.upos in _NOMINAL and free and "Case" not in word.feats:
                agrees = word.feats.get("Number", number) == number
                determined = word.upos != "NOUN" or tree.child(i, "det") is not None
                if agrees:
                    return side if determined else f"bare {side}"
    return ""
