"""Restores dropped subjects: whether a verb takes one, and on which side of it the name goes."""

from evocoref.document import Mention
from evocoref.linguistics.rewriting import Draft, Name, Referent
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing.pronouns import CLITICS
from evocoref_es.rewriting.clitics import LIKING, verb_group_end

# Words that come between a subject and its verb.
PREVERBAL = CLITICS.keys() | frozenset(
    "no ni nunca jamás jamas ya aún todavía todavia también tambien tampoco siempre apenas casi "
    "solo sólo recién recien sí siquiera hasta incluso".split()
)
INTERROGATIVES = frozenset(
    "qué quién quiénes cuál cuáles cómo dónde adónde cuándo cuánto cuánta cuántos cuántas".split()
)
# After these words a subject follows its verb, in statements as well as questions.
FRONTED = frozenset(
    "quien quienes cual cuanto cuanta cuantos cuantas donde como aquí aqui ahí ahi allí".split()
)
# Verbs that take no object, so that a noun phrase straight after one is its subject.
PRESENTATIONAL = frozenset("existir llegar venir salir aparecer quedar faltar sobrar ocurrir estar".split())
# Verbs that replies use as commands: "mira", "deja de mentir".
COMMANDING = frozenset(
    """mirar dejar oír leer buscar pensar aprender estudiar revisar recordar imaginar preguntar escuchar andar
    votar probar intentar avisar perdonar disculpar callar parar esperar comparar""".split()
)
IMPERSONAL_WITH_HACER = frozenset("rato frío frio calor sol viento".split())  # "hace frío" has no subject


def restore_subject(draft: Draft, mention: Mention, referent: Referent) -> bool:
    """Write a dropped subject's name beside its verb, if that is safe. Return whether it was."""
    verb = draft.finite_verb(mention.head)
    if verb is None or not _takes_subject(draft, verb, referent.name) or _has_late_subject(draft, verb):
        return False
    if _may_be_command(draft, verb, mention.head) or draft.words[verb].lemma in LIKING:
        return False
    start = verb
    while _is_preverbal(draft, start - 1):
        start -= 1
    if (
        draft.lower(start - 1) in ("y", "e", "o")
        or draft.lower(start) == "ni"
        or draft.words[mention.head].deprel == "conj"
    ):
        subjects = (m for m, other in draft.referents.items() if other is referent and m.head < start)
        if any(m.zero or draft.words[m.head].deprel.startswith("nsubj") for m in subjects):
            return False  # "Marta llegó y se fue" has its subject already
    if referent.name.plural and {"me", "te", "nos", "os"} & {draft.lower(i) for i in range(start, verb)}:
        return False  # "me pagan" and "nos encierran" are most often impersonal
    if _may_be_subject(draft, start - 1) or draft.lower(start - 1) == "como":
        return False  # "como" puts the subject first if it means "since", and last if it means "how"
    if draft.lower(start - 1) == "que" and _opens_relative(draft, start - 1, mention.head):
        return False  # the relative pronoun may be the subject, or else that follows the verb
    if _is_inverted(draft, start):
        end = verb_group_end(draft, verb)
        end += draft.lower(end + 1) in ("cuenta", "falta", "caso")
        if draft.upos(end + 1) in ("DET", "ADJ", "NOUN"):
            return False  # it would part the verb from its object, and the two may be an idiom
        draft.insert_after(end, referent.text)
    else:
        is_copula = draft.words[verb].lemma in ("ser", "parecer") and draft.lower(verb - 1) not in CLITICS
        if is_copula and draft.upos(verb + 1) in ("", "PUNCT"):
            return False  # "que así sea", "la clase de jefe que es"
        draft.insert_before(start, referent.text)
    return True


def _takes_subject(draft: Draft, verb: int, name: Name) -> bool:
    """Whether a verb has the third-person form that agrees with a name."""
    feats, form = draft.words[verb].feats, draft.lower(verb)
    # "estaba" and "tendría" are first and third person alike, so a tagger's choice means nothing.
    third = feats.get("Person") == "3" or (feats.get("Person") == "1" and form.endswith("a"))
    if form.endswith(("é", "í", "i", "s", "y")) and form not in ("es", "esté", "dé"):
        return False
    return third and feats.get("Mood") != "Imp" and form.endswith("n") == name.plural


def _has_late_subject(draft: Draft, verb: int) -> bool:
    """Whether the subject only seems dropped: "acá está el estudio", "hace meses"."""
    lemma, following = draft.words[verb].lemma, verb + 1
    if lemma == "hacer":
        nouns = (word.lemma for word in draft.words[following : following + 2])
        return any(noun in IMPERSONAL_WITH_HACER or _is_time(noun) for noun in nouns)
    if lemma not in PRESENTATIONAL or (draft.upos(following), draft.upos(following + 1)) != ("DET", "NOUN"):
        return False
    noun = draft.words[following + 1]
    return noun.deprel != "obl" and not _is_time(noun.lemma)  # "llega el lunes"


def _is_time(lemma: str) -> bool:
    return GRAMMAR.lexicon.categories.get(lemma) == "time"


def _may_be_command(draft: Draft, verb: int, predicate: int) -> bool:
    """Whether a main verb may be a command, which is spelled as a third person: "deja", "deje"."""
    word = draft.words[verb]
    if draft.children(predicate, "mark") or word.feats.get("Tense", "Pres") != "Pres":
        return False
    if word.feats.get("Mood") == "Sub" or (word.lemma in COMMANDING and not draft.lower(verb).endswith("n")):
        return True
    if word.lemma in ("ser", "estar", "haber", "tener", "poder", "ir", "decir", "hacer"):
        return False  # their commands have other forms
    for index, other in enumerate(draft.words):
        form = draft.lower(index)
        has_enclitic = draft.joined(index + 1) and draft.lower(index + 1) in CLITICS
        is_command = has_enclitic and other.upos in ("VERB", "AUX") and not form.endswith(("r", "ndo"))
        if is_command or other.feats.get("Mood") == "Imp" or form in ("favor", "porfa"):
            return True
    return False


def _is_preverbal(draft: Draft, index: int) -> bool:
    """Whether a word goes between a subject and its verb. It may be written in two: "si quiera"."""
    if draft.joined(index) and draft.upos(index - 1) != "PUNCT":
        return False
    before, word, after = (draft.lower(i) for i in range(index - 1, index + 2))
    return word in PREVERBAL or "siquiera" in (before + word, word + after)


def _may_be_subject(draft: Draft, index: int) -> bool:
    """Whether the word before a verb may end a subject that the parser missed."""
    if draft.upos(index) not in ("NOUN", "PROPN", "ADJ", "PRON", "X", "NUM") or draft.lower(index)[0] == "@":
        return False
    opens_clause = draft.lower(index) in INTERROGATIVES | FRONTED | {"que"}
    return not opens_clause and not _is_time(draft.words[index].lemma)


def _opens_relative(draft: Draft, que: int, predicate: int) -> bool:
    """Whether "que" is a relative pronoun: "el que compró", "lo grande que es"."""
    has_article = "lo" in (draft.lower(que - 1), draft.lower(que - 2)) and draft.upos(que - 1) != "VERB"
    return has_article or draft.words[predicate].deprel.startswith("acl")


def _is_inverted(draft: Draft, start: int) -> bool:
    """Whether a question word or a quotation comes first, so that the subject follows the verb."""
    if {draft.lower(start - 1), draft.lower(start - 2)} in ({",", quote} for quote in '"”»'):
        return draft.lower(start - 1) == "," or not draft.joined(start)  # "Es mentira", dijo Eva
    for index in range(start - 1, max(start - 4, -1), -1):
        form = draft.lower(index)
        if form in INTERROGATIVES or (form in FRONTED and (index == start - 1 or form.startswith("cuant"))):
            return True
        if form in ("que", "cuando") and _opens_question(draft, index):
            return True
        if draft.upos(index) in ("PUNCT", "VERB", "AUX", "SCONJ"):
            break
    return False


def _opens_question(draft: Draft, index: int) -> bool:
    """Whether a question word has lost its accent: "por que no vino?"."""
    before = index - 1
    while draft.upos(before) in ("ADP", "CCONJ") or draft.lower(before).startswith("@"):
        before -= 1
    asks = any(word.form.startswith("?") for word in draft.words[index:])
    return draft.lower(before) == "¿" or (asks and draft.upos(before) in ("", "PUNCT"))
