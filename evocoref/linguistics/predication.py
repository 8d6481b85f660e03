"""What is said of a mention. It shows whether a pronoun or a dropped subject refers to anything."""

from collections.abc import Sequence

from evocoref.document import ROOT
from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import NOWHERE, TextProfile
from evocoref.linguistics.tree import Tree, fold

_NOMINAL = ("NOUN", "PROPN", "PRON")
_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_IDIOM_WORDS = 4  # in the longest
_NEARBY = 6  # words in which a misattached subject is looked for


def describe_predication(profiles: Sequence[TextProfile], trees: Sequence[Tree], lexicon: Lexicon) -> None:
    last_subjects: dict[int, str] = {}  # by post
    content: dict[int, frozenset[str]] = {}  # by sentence
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        if profile.governor >= 0:
            _describe_subject(profile, tree, profile.governor - tree.offset)
        profile.last_subject = last_subjects.get(tree.sentence.post, "")
        if profile.function == "subject":
            last_subjects[tree.sentence.post] = (
                profile.type if profile.broad == "participant" else profile.broad
            )
        if tree.index not in content:
            content[tree.index] = _content_words(tree)
        profile.sentence_words = content[tree.index]
        if profile.broad != "pronoun":
            if profile.function == "subject" and profile.governor >= 0:
                _describe_predicate(profile, tree, profile.governor - tree.offset, lexicon)
            continue
        zero = profile.mention.zero
        place = zero.after if zero else profile.mention.head
        profile.in_idiom = _in_idiom(tree, place, lexicon)
        if profile.governor >= 0:
            _describe_predicate(profile, tree, profile.governor - tree.offset, lexicon)
        start = place
        while start and (tree.forms[start - 1] in lexicon.words("clitics") or _negates(tree, start - 1)):
            start -= 1
        profile.word_before, profile.word_after = _word(tree, start - 1), _word(tree, place + 1)
        if profile.kind == "clitic":
            profile.doubled_by = _double(tree, place, lexicon)
        if zero:
            profile.clitics = " ".join(f for f in tree.forms[start:place] if f in lexicon.words("clitics"))
            profile.stray_subject = _stray_subject(tree, start, place, profile.number)


def _describe_subject(profile: TextProfile, tree: Tree, predicate: int) -> None:
    """An infinitive's subject is that of the clause above: "farmers cover plants to warm them"."""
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
        said = (
            "" if complement is None else lexicon.subjects.get(fold(tree.lemma(complement)), "")
        )  # "get nervous"
        profile.expected = said or lexicon.subjects.get(profile.predicate, "")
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


def _double(tree: Tree, clitic: int, lexicon: Lexicon) -> int:
    """Parsers seldom attach the phrase of "le pasó a Rosa" as an object, so it is found by its marker."""
    own_verb = True
    for i in range(clitic + 1, min(clitic + 2 * _NEARBY, len(tree.words) - 1)):
        word = tree.words[i]
        finite = word.feats.get("VerbForm") == "Fin"
        if word.upos in ("PUNCT", "SCONJ", "CCONJ") or (finite and not own_verb):
            break
        own_verb = own_verb and word.upos == "PRON"
        if tree.forms[i] in lexicon.words("object_markers"):
            for j in range(i + 1, min(i + 4, len(tree.words))):
                if tree.words[j].upos in _NOMINAL:
                    return tree.offset + j
                if tree.words[j].upos not in ("DET", "ADJ", "NUM"):
                    break
    return NOWHERE


def _negates(tree: Tree, i: int) -> bool:
    return tree.words[i].feats.get("Polarity") == "Neg"


def _word(tree: Tree, i: int) -> str:
    if not 0 <= i < len(tree.words):
        return "edge"
    word = tree.words[i]
    if word.upos == "VERB":
        return f"VERB {word.feats.get('VerbForm', '')}".strip()
    return fold(tree.forms[i]) if word.upos in _FUNCTION_WORDS or word.upos == "ADV" else word.upos


def _in_idiom(tree: Tree, place: int, lexicon: Lexicon) -> bool:
    """The lexicon joins an idiom's words with "_". The first may be a lemma: "take_it_easy"."""
    idioms = lexicon.words("idioms")
    for first in range(max(place - _IDIOM_WORDS + 1, 0), place + 1):
        for phrase in {fold(tree.forms[first]), fold(tree.lemma(first))}:
            for last in range(first + 1, min(first + _IDIOM_WORDS, len(tree.forms))):
                phrase += "_" + fold(tree.forms[last])
                if last >= place and phrase in idioms:
                    return True
    return False


def _stray_subject(tree: Tree, start: int, verb: int, number: str) -> str:
    """On which side of a subjectless verb stands a phrase that the parser may have missed as its subject."""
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
