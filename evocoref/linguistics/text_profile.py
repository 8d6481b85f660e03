"""What heuristics can ask about a mention in text."""

from dataclasses import dataclass

from evocoref.voting.profile import Profile

NOWHERE = -1
NO_WORDS: frozenset[str] = frozenset()

# Each type of mention, and the broad class that it belongs to.
TYPES = {
    "name": "name",
    "definite": "noun",  # the plan
    "demonstrative": "noun",  # this plan
    "possessed": "noun",  # her plan
    "indefinite": "noun",  # a plan, some plans
    "bare": "noun",  # plans
    "modifier": "noun",  # "city" in "city plan"
    "list": "noun",  # the plan and the budget
    "number": "noun",
    "other": "noun",  # someone, each
    "first": "participant",
    "we": "participant",
    "second": "participant",
    "he": "pronoun",  # he, she, his, ella
    "it": "pronoun",
    "they": "pronoun",
    "this": "pronoun",
    "there": "pronoun",
    "possessive": "pronoun",  # su: it agrees with the thing owned
    "clitic": "pronoun",
    "zero": "pronoun",
    "relative": "relative",
    "event": "event",  # the verb of a clause, which "that" may stand for
}


@dataclass(kw_only=True, eq=False)
class TextProfile(Profile):
    """A string is empty where it is unknown. A position counts words from the start of the document."""

    kind: str = ""  # as in the output: name, noun, pronoun, possessive, clitic, relative, zero or event
    type: str = ""  # a key of TYPES
    broad: str = ""  # a value of TYPES

    # Words, in lower case and without accents
    word: str = ""  # the head
    lemma: str = ""
    spelling: str = ""  # the head's lemma with its accents, for word vectors
    text: str = ""  # the whole phrase, less determiners and punctuation
    core: str = ""  # the head with its adjectives, compounds and name parts
    modifiers: frozenset[str] = NO_WORDS  # its other content words, outside any clause
    adjectives: frozenset[str] = NO_WORDS  # the words of `core`, less the head
    names: frozenset[str] = NO_WORDS  # the parts of its own name, less titles
    own_words: frozenset[str] = NO_WORDS  # `names`, or else its lemma
    inner_names: frozenset[str] = NO_WORDS  # names among its modifiers
    numbers: frozenset[str] = NO_WORDS
    first_name: str = ""
    surname: str = ""  # the last part of its name
    initials: str = ""  # the acronym that it is, or that its name would give
    determiner: str = ""
    owner: str = ""  # its possessor's pronoun class or lemma
    complement: str = ""  # the lemma of its first prepositional modifier
    extension: str = ""  # what follows the head: "clause", "phrase", "apposition" or nothing
    contrasting: bool = False  # "other", "next" and the like set it apart from an earlier one
    length: int = 0
    before: str = ""  # the word before it if that is a function word, or else its part of speech
    after: str = ""

    # Agreement and meaning
    person: str = "3"
    number: str = ""  # Sing or Plur
    gender: str = ""  # Masc, Fem or Neut
    category: str = ""  # person, organization, place, time, object...
    animacy: str = ""  # animate or inanimate
    entity_type: str = ""  # from the named-entity recogniser
    reflexive: bool = False
    pattern: str = ""  # a construction in which it may refer to nothing, such as "weather"

    # Syntax
    relation: str = ""  # its UD relation
    function: str = ""  # subject, object, oblique, possessor, predicate, modifier or other
    role: str = ""  # agent, patient or recipient, with the passive undone
    preposition: str = ""
    prepositional: bool = False  # somewhere inside a prepositional phrase
    verb: str = ""  # the lemma of the word that governs it
    pronoun_subject: bool = False  # its verb's subject is a pronoun, or dropped, and of its own number
    conjunct: str = ""  # "first" or "later", if it is an item of a list
    depth: int = 0
    position: int = 0  # of its head
    start: int = 0
    end: int = 0
    governor: int = NOWHERE
    clause: int = NOWHERE  # the position of its clause's predicate
    outer_clause: int = NOWHERE
    clause_relation: str = ""
    tie: str = ""  # a construction that equates it with another word: apposition, predicate, relative...
    tied_to: int = NOWHERE

    # Who speaks
    speaker: str = ""  # the author, or the quotation that it is in
    quoted: bool = False
    voice: int = NOWHERE  # the position of the phrase that its quotation is attributed to
    reports: bool = False  # it is the subject of a verb of saying
    referent: str = ""  # the participant that "I", "you" or a handle stands for
    referent_names: frozenset[str] = NO_WORDS
    dialogue: bool = False  # the document has several authors
    opens_post: bool = False  # it is in its post's first sentence

    # Its sure group: the mentions that exact names, appositions and participants already tie it to
    group: int = 0
    group_seen: int = 0  # the group's mentions so far
    group_size: int = 0  # and those in the whole document
    group_gender: str = ""
    group_category: str = ""
    group_words: frozenset[str] = NO_WORDS  # the heads and names of the group so far
    lemma_seen: int = 0  # the earlier mentions with its head
    lemma_count: int = 0  # and those in the whole document
