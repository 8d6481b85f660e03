"""The possible values of mention attributes, each with a statement in which {} stands for the mention."""

from collections.abc import Mapping

from evocoref.document import ENTITY_TYPES


def _statements(template: str, complements: Mapping[str, str]) -> dict[str, str]:
    return {value: f"{template} {complement}" for value, complement in complements.items()}


KINDS = {
    "name": "{} is a name",
    "noun": "{} is a common noun",
    "pronoun": "{} is a free pronoun",
    "possessive": "{} is a possessive",
    "clitic": "{} is a clitic",
    "relative": "{} is a relative pronoun",
    "zero": "{} is a dropped subject",
    "event": "{} is a verb",
}

# Each type of mention: the broad class that it belongs to, and its statement. Networks depend on the order.
_TYPES = {
    "name": ("name", "{} is a name"),
    "definite": ("noun", "{} is a definite description"),
    "demonstrative": ("noun", "{} is a demonstrative phrase"),
    "possessed": ("noun", "{} is a possessed noun"),
    "indefinite": ("noun", "{} is an indefinite description"),
    "bare": ("noun", "{} is a bare noun"),
    "modifier": ("noun", "{} is an attributive noun"),
    "list": ("noun", "{} is a coordination"),
    "number": ("noun", "{} is a numeral"),
    "other": ("noun", "{} is an indefinite pronoun"),
    "first": ("participant", '{} is a form of "I"'),
    "we": ("participant", '{} is a form of "we"'),
    "second": ("participant", '{} is a form of "you"'),
    "he": ("pronoun", '{} is a form of "he" or "she"'),
    "it": ("pronoun", '{} is a form of "it"'),
    "they": ("pronoun", '{} is a form of "they"'),
    "this": ("pronoun", "{} is a demonstrative pronoun"),
    "there": ("pronoun", '{} is an adverb like "there"'),
    "possessive": ("pronoun", '{} is a possessive like "su"'),
    "clitic": ("pronoun", "{} is a third-person clitic"),
    "zero": ("pronoun", "{} is a dropped third-person subject"),
    "relative": ("relative", "{} is a relative pronoun"),
    "event": ("event", "{} is a verb"),
}
BROAD_CLASS_OF = {name: broad for name, (broad, _) in _TYPES.items()}
MENTION_TYPES = {name: statement for name, (_, statement) in _TYPES.items()}
BROAD_CLASSES = {
    "name": "{} is a name",
    "noun": "{} is a common noun",
    "participant": "{} is a first- or second-person pronoun",
    "pronoun": "{} is a third-person pronoun",
    "relative": "{} is a relative pronoun",
    "event": "{} is a verb",
}

EXTENSIONS = {
    "clause": "{} is modified by a clause",
    "phrase": "{} is modified by a prepositional phrase",
    "apposition": "{} is modified by an apposition",
}

PERSONS = {
    "1": "{} is first-person",
    "2": "{} is second-person",
    "3": "{} is third-person",
}
NUMBERS = {"Sing": "{} is singular", "Plur": "{} is plural"}
_GENDERS = {"Masc": "masculine", "Fem": "feminine", "Neut": "neuter"}
GENDERS = _statements("{} is", _GENDERS)
GROUP_GENDERS = _statements("the group of {} is", _GENDERS)

# The rest of what Universal Dependencies allows. An ambiguous word has several values: "Fem,Masc".
UD_PERSONS = r"[0-4](,[0-4])*"
UD_NUMBERS = r"((Sing|Plur|Dual|Tri|Pauc|Grpa|Grpl|Inv|Count|Ptan|Coll),?)+"
UD_GENDERS = r"((Masc|Fem|Neut|Com),?)+"

_CATEGORIES = {
    "person": "a person",
    "animal": "an animal",
    "organization": "an organisation",
    "group": "a group of people",
    "place": "a place",
    "time": "a time",
    "object": "a physical object",
    "substance": "a substance",
    "work": "a creative work",
    "event": "an event",
    "quantity": "a quantity",
    "abstract": "an idea",
}
CATEGORIES = _statements("{} is", _CATEGORIES)
GROUP_CATEGORIES = _statements("the group of {} is", _CATEGORIES)
ENTITY_TAGS = _statements(
    "{} is tagged as", {tag: _CATEGORIES.get(tag, "a name of another kind") for tag in ENTITY_TYPES}
)
ANIMACIES = {"animate": "{} is animate", "inanimate": "{} is inanimate"}

_RELATIONS = {
    "acl": "a clause that modifies a noun",
    "advcl": "an adverbial clause",
    "advmod": "an adverbial modifier",
    "amod": "an adjectival modifier",
    "appos": "an apposition",
    "aux": "an auxiliary",
    "case": "a case marker",
    "cc": "a coordinating conjunction",
    "ccomp": "a clausal complement",
    "clf": "a classifier",
    "compound": "a compound modifier",
    "conj": "a later conjunct",
    "cop": "a copula",
    "csubj": "a clausal subject",
    "dep": "an unspecified dependent",
    "det": "a determiner",
    "discourse": "a discourse element",
    "dislocated": "dislocated",
    "expl": "an expletive",
    "fixed": "part of a fixed expression",
    "flat": "part of a name",
    "goeswith": "part of a split word",
    "iobj": "an indirect object",
    "list": "an entry in a list",
    "mark": "a subordinating marker",
    "nmod": "a nominal modifier",
    "nsubj": "a nominal subject",
    "nummod": "a numeric modifier",
    "obj": "a direct object",
    "obl": "an oblique nominal",
    "orphan": "left over from an ellipsis",
    "parataxis": "set beside another clause",
    "punct": "punctuation",
    "reparandum": "a false start",
    "root": "the root of its sentence",
    "vocative": "a vocative",
    "xcomp": "an open complement",
}
RELATIONS = _statements("{} is", _RELATIONS)
CLAUSE_RELATIONS = _statements("the clause of {} is", _RELATIONS) | {
    "root": "{} is in a main clause",
    "advcl": "{} is in an adverbial clause",
    "ccomp": "{} is in a complement clause",
    "acl": "{} is in a clause that modifies a noun",
    "conj": "{} is in a coordinated clause",
}
UD_SUBTYPES = rf"({'|'.join(_RELATIONS)}):.+"  # such as nsubj:pass

FUNCTIONS = {
    "subject": "{} is a subject",
    "object": "{} is an object",
    "oblique": "{} is an oblique",
    "possessor": "{} is a possessor",
    "predicate": "{} is a predicate noun",
    "modifier": "{} is a modifier of a noun",
    "apposition": "{} is an apposition",
    "vocative": "{} is a vocative",
    "other": "{} has some other function",
}
ROLES = {"agent": "{} is an agent", "patient": "{} is a patient", "recipient": "{} is a recipient"}
CONJUNCTS = {"first": "{} is a first conjunct", "later": "{} is a later conjunct"}

TIES = {
    "apposition": "{} is an appositive",
    "parenthesis": "{} is in brackets after a phrase",
    "predicate": "{} is an affirmed predicate noun",
    "denial": "{} is a negated predicate noun",
    "relative": "{} is a relative pronoun attached to a phrase",
    "complement": "{} is a secondary predicate",
    "role": '{} is a role after "as"',
    "doubling": "{} is a clitic that doubles an object",
    "extraposed": "{} is an extraposed clause",
    "dislocated": "{} is dislocated from its clause",
    "parataxis": "{} is set beside a word with no link",
    "dep": "{} is an unspecified dependent of a word",
    "reparandum": "{} is a false start",
    "list": "{} is an entry in a list",
}
CLAUSES_AFTER = {
    "finite": "the predicate of {} is followed by a finite clause",
    "infinitive": "the predicate of {} is followed by a non-finite clause",
}
STRAY_SUBJECTS = {
    "before": "the verb of {} is just after an agreeing phrase",
    "after": "the verb of {} is just before an agreeing phrase",
    "bare before": "the verb of {} is just after an agreeing bare noun",
    "bare after": "the verb of {} is just before an agreeing bare noun",
}
SETTINGS = {
    "text": "{} is in a text without replies",
    "dialogue": "{} is in a linear dialogue",
    "thread": "{} is in a social-media thread",
}
TAGS = {"handle": "{} is a handle", "hashtag": "{} is a hashtag"}
PERSONHOODS = {
    "title": "{} is a name with a title",
    "first name": "the name of {} comes with a listed first name",
    "located": 'the name of {} follows a word such as "in", as a place does',
    "full name": "{} is tagged as a person, and has a name of several words",
    "tagged": "{} is tagged as a person",
    "guessed": "the name of {} is like a first name",
    "account": "{} is a user name",
    "epithet": '{} is an epithet like "the idiot"',
    "noun": "{} is a listed noun for a person",
    "similar noun": "{} is like a noun for a person",
}
CAPITALS = {
    "none": "the head of {} is in lower case",
    "opening": "the head of {} has a capital, and opens a sentence or follows a stop",
    "first": "the head of {} has a capital in mid-sentence",
    "all": "the head of {} is in capitals",
    "signs": "the head of {} has digits or signs",
}
SORTS = {
    "person": "{} is a person or an animal",
    "people": "{} is a collective of people",
    "thing": "{} is a concrete thing",
    "abstraction": "{} is an intangible thing",
}
EXPECTED = {
    "people": "the predicate of {} is typical of people",
    "things": "the predicate of {} is typical of things",
    "situations": "the predicate of {} is typical of situations",
}
SAID_TO_BE = _statements("{} is said to be", _CATEGORIES)
