"""The possible values of mention attributes, each with a statement in which {} stands for the mention."""

from collections.abc import Mapping

from evocoref.document import ENTITY_TYPES


def _statements(template: str, complements: Mapping[str, str]) -> dict[str, str]:
    return {value: f"{template} {complement}" for value, complement in complements.items()}


KINDS = {
    "name": "{} is a name",
    "noun": "{} is a noun phrase",
    "pronoun": "{} is a free pronoun",
    "possessive": "{} is a possessive",
    "clitic": "{} is a clitic",
    "relative": "{} is a relative pronoun",
    "zero": "{} is a dropped subject",
    "event": "{} is the verb of a clause",
}

# Each type of mention: the broad class that it belongs to, and its statement. Networks depend on the order.
_TYPES = {
    "name": ("name", "{} is a name"),
    "definite": ("noun", '{} is a definite phrase like "the plan"'),
    "demonstrative": ("noun", '{} is a demonstrative phrase like "this plan"'),
    "possessed": ("noun", '{} is a possessed phrase like "her plan"'),
    "indefinite": ("noun", '{} is an indefinite phrase like "a plan"'),
    "bare": ("noun", '{} is a bare noun like "plans"'),
    "modifier": ("noun", '{} modifies a noun, like "city" in "city plan"'),
    "list": ("noun", '{} is a list like "the plan and the budget"'),
    "number": ("noun", "{} is a numeral"),
    "other": ("noun", '{} is an indefinite pronoun like "someone"'),
    "first": ("participant", '{} is a pronoun like "I"'),
    "we": ("participant", '{} is a pronoun like "we"'),
    "second": ("participant", '{} is a pronoun like "you"'),
    "he": ("pronoun", '{} is a pronoun like "he" or "she"'),
    "it": ("pronoun", '{} is a pronoun like "it"'),
    "they": ("pronoun", '{} is a pronoun like "they"'),
    "this": ("pronoun", '{} is a pronoun like "this"'),
    "there": ("pronoun", '{} is an adverb like "there"'),
    "possessive": ("pronoun", '{} is a possessive that agrees with the thing owned, like "su"'),
    "clitic": ("pronoun", "{} is a clitic of the third person"),
    "zero": ("pronoun", "{} is a dropped subject of the third person"),
    "relative": ("relative", "{} is a relative pronoun"),
    "event": ("event", "{} is the verb of a clause"),
}
BROAD_CLASS_OF = {name: broad for name, (broad, _) in _TYPES.items()}
MENTION_TYPES = {name: statement for name, (_, statement) in _TYPES.items()}
BROAD_CLASSES = {
    "name": "{} is a name",
    "noun": "{} is a noun phrase",
    "participant": "{} is of the first or second person",
    "pronoun": "{} is a pronoun of the third person",
    "relative": "{} is a relative pronoun",
    "event": "{} is the verb of a clause",
}

EXTENSIONS = {
    "clause": "a clause follows the head of {}",
    "phrase": "a prepositional phrase follows the head of {}",
    "apposition": "an apposition follows the head of {}",
}

PERSONS = {
    "1": "{} is of the first person",
    "2": "{} is of the second person",
    "3": "{} is of the third person",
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
    "object": "an object",
    "substance": "a substance",
    "work": "a work, such as a book or a law",
    "event": "an event",
    "quantity": "a quantity",
    "abstract": "an abstraction",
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
    "compound": "part of a compound",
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
CLAUSE_RELATIONS = _statements("the clause of {} is", _RELATIONS)
UD_SUBTYPES = rf"({'|'.join(_RELATIONS)}):.+"  # such as nsubj:pass

FUNCTIONS = {
    "subject": "{} is a subject",
    "object": "{} is an object",
    "oblique": "{} is an oblique",
    "possessor": "{} is a possessor",
    "predicate": "{} is the predicate of a copula",
    "modifier": "{} modifies a noun",
    "apposition": "{} is an apposition",
    "vocative": "{} is a vocative",
    "other": "{} has some other function",
}
ROLES = {"agent": "{} is an agent", "patient": "{} is a patient", "recipient": "{} is a recipient"}
CONJUNCTS = {"first": "{} is the first conjunct", "later": "{} is a later conjunct"}

TIES = {
    "apposition": "{} is in apposition to a phrase",
    "parenthesis": "{} is in brackets after a phrase",
    "predicate": "{} is said of a subject by a copula",
    "denial": "{} is denied of a subject by a copula",
    "relative": "{} is a relative pronoun attached to a phrase",
    "complement": '{} is a predicative complement, as in "elected mayor"',
    "role": '{} is a role, as in "works as a nurse"',
    "doubling": "{} is a clitic that doubles an object",
    "extraposed": '{} is a clause that an expletive stands in for, as in "it is hard to say"',
    "dislocated": "{} is dislocated from its clause",
    "parataxis": "{} is set beside a word with no link",
    "dep": "{} is an unspecified dependent of a word",
    "reparandum": "{} is a false start",
    "list": "{} is an entry in a list",
}
CLAUSES_AFTER = {
    "finite": "a finite clause follows the predicate of {}",
    "infinitive": "a clause without a finite verb follows the predicate of {}",
}
STRAY_SUBJECTS = {
    "before": "an agreeing phrase stands just before the verb of {}",
    "after": "an agreeing phrase stands just after the verb of {}",
    "bare before": "an agreeing noun without a determiner stands just before the verb of {}",
    "bare after": "an agreeing noun without a determiner stands just after the verb of {}",
}
SETTINGS = {
    "text": "{} is in a single text",
    "dialogue": "{} is in a dialogue of named speakers who take turns",
    "thread": "{} is in posts that branch, have no authors, or use handles and hashtags",
}
TAGS = {"handle": "{} is a handle", "hashtag": "{} is a hashtag"}
PERSONHOODS = {
    "title": "the name of {} comes with a title",
    "first name": "the name of {} comes with a listed first name",
    "located": 'the name of {} follows a word such as "in", as a place does',
    "full name": "{} is tagged as a person, and has a name of several words",
    "tagged": "{} is tagged as a person",
    "guessed": "the name of {} is like a first name",
    "account": "{} is an account",
    "epithet": '{} is an epithet such as "the idiot"',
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
    "people": "{} is an organisation or a group",
    "thing": "{} is a concrete thing, a text or a place",
    "abstraction": "{} is an event, a time, an amount or an idea",
}
EXPECTED = {
    "people": "the predicate of {} is said of people",
    "things": "the predicate of {} is said of things",
    "situations": "the predicate of {} is said of situations",
}
SAID_TO_BE = _statements("{} is said to be", _CATEGORIES)
