"""The attributes of a mention in text. `scripts/attribute_reference.py` writes their reference page."""

from dataclasses import dataclass

from evocoref.linguistics import values
from evocoref.voting.attributes import attribute
from evocoref.voting.profile import Profile

NOWHERE = -1
NO_WORDS: frozenset[str] = frozenset()
TYPES = values.BROAD_CLASS_OF


@dataclass(kw_only=True, eq=False)
class TextProfile(Profile):
    """A mention's attributes. An unknown string is empty. Positions count words through the document."""

    kind: str = attribute("the kind of {}", values=values.KINDS)
    type: str = attribute("the type of {}", values=values.MENTION_TYPES)
    broad: str = attribute("the broad class of {}", values=values.BROAD_CLASSES)

    # Words, in lower case and mostly without accents
    word: str = attribute("the head word of {}")
    lemma: str = attribute("the head lemma of {}")
    spelling: str = attribute("the accented head lemma of {}")
    text: str = attribute("the wording of {} without determiners and punctuation")
    core: str = attribute("the head of {} with its adjectives, compounds and name parts")
    modifiers: frozenset[str] = attribute("the content words that modify {}, outside any clause", NO_WORDS)
    adjectives: frozenset[str] = attribute("the words in the core of {} besides its head", NO_WORDS)
    names: frozenset[str] = attribute("the parts of the name of {}, less titles", NO_WORDS)
    own_words: frozenset[str] = attribute("the parts of the name of {}, or else its lemma", NO_WORDS)
    inner_names: frozenset[str] = attribute("the names among the modifiers of {}", NO_WORDS)
    numbers: frozenset[str] = attribute("the numerals among the modifiers of {}", NO_WORDS)
    first_name: str = attribute("the first part of the name of {}")
    surname: str = attribute("the last part of the name of {}")
    initials: str = attribute("the acronym that {} is or would give")
    determiner: str = attribute("the determiner of {}")
    owner: str = attribute("the lemma of the possessor of {}")
    complement: str = attribute("the lemma of the first prepositional modifier of {}")
    extension: str = attribute("what follows the head of {}", values=values.EXTENSIONS)
    contrasting: bool = attribute('{} has a contrasting word such as "other" or "next"', False)
    length: int = attribute("the number of words in {}", 0)
    before: str = attribute("the function word or part of speech before {}")
    after: str = attribute("the function word or part of speech after {}")

    # Agreement and meaning
    person: str = attribute("the person of {}", "3", values=values.PERSONS, also=values.UD_PERSONS)
    number: str = attribute("the number of {}", values=values.NUMBERS, also=values.UD_NUMBERS)
    gender: str = attribute("the gender of {}", values=values.GENDERS, also=values.UD_GENDERS)
    category: str = attribute("the semantic category of {}", values=values.CATEGORIES)
    animacy: str = attribute("the animacy of {}", values=values.ANIMACIES)
    entity_type: str = attribute("the named-entity tag of {}", values=values.ENTITY_TAGS)
    sort: str = attribute("the broad sort of {}", values=values.SORTS)
    listed: bool = attribute("the category of {} comes from a word list, and is no guess", False)
    interjection: bool = attribute('{} is a word such as "lol" that was taken for a phrase', False)
    reflexive: bool = attribute("{} is reflexive", False)
    pattern: str = attribute("the construction in which {} may refer to nothing")  # languages add the values

    # Syntax
    relation: str = attribute("the UD relation of {}", values=values.RELATIONS, also=values.UD_SUBTYPES)
    function: str = attribute("the grammatical function of {}", values=values.FUNCTIONS)
    role: str = attribute("the role of {} with the passive undone", values=values.ROLES)
    preposition: str = attribute("the preposition of {}")
    prepositional: bool = attribute("{} is inside a prepositional phrase", False)
    verb: str = attribute("the lemma of the word that governs {}")
    pronoun_subject: bool = attribute("the verb of {} has a pronoun of the same number as its subject", False)
    apart_from: frozenset[str] = attribute(
        "the names that {} cannot refer to, being co-arguments of it or of its repetitions", NO_WORDS
    )
    conjunct: str = attribute("the place of {} in a coordination", values=values.CONJUNCTS)
    depth: int = attribute("the depth of {} in its tree", 0)
    position: int = attribute("the position of the head of {}", 0)
    start: int = attribute("the position of the first word of {}", 0)
    end: int = attribute("the position of the last word of {}", 0)
    governor: int = attribute("the position of the word that governs {}", NOWHERE)
    clause: int = attribute("the position of the predicate of the clause of {}", NOWHERE)
    outer_clause: int = attribute("the position of the predicate one clause above {}", NOWHERE)
    clause_relation: str = attribute("the UD relation of the clause of {}", values=values.CLAUSE_RELATIONS)
    tie: str = attribute("the construction that equates {} with another word", values=values.TIES)
    tied_to: int = attribute("the position of the word that a construction equates {} with", NOWHERE)
    subject_at: int = attribute(
        "the position of the subject, written or understood, of the verb of {}", NOWHERE
    )

    # Its predicate and context. These are set for subjects and for pronouns of the third person.
    predicate: str = attribute("the lemma of the predicate of {}")
    predicate_shape: str = attribute("the valency of the verb of {}, or the article and tag after its copula")
    verb_form: str = attribute("the finite verb of {}")
    tense: str = attribute("the mood and tense of the verb of {}")
    conjunction: str = attribute("the conjunction that opens the clause of {}")
    clause_after: str = attribute("the clause that follows the predicate of {}", values=values.CLAUSES_AFTER)
    clause_opener: str = attribute("the conjunction that opens the clause after the predicate of {}")
    expected: str = attribute("the sort of thing that the predicate of {} takes", values=values.EXPECTED)
    said_to_be: str = attribute("the category of the noun that is said of {}", values=values.SAID_TO_BE)
    doubled_by: int = attribute("the position of a later phrase that {}, as a clitic, may double", NOWHERE)
    sentence_words: frozenset[str] = attribute("the nouns and verbs in the sentence of {}", NO_WORDS)
    in_idiom: bool = attribute("{} is part of an idiom", False)
    word_before: str = attribute("the function word or tag before {}, past any clitics and negation")
    word_after: str = attribute("the function word or tag after {}, or after its verb if it is dropped")
    clitics: str = attribute("the clitics before the verb of {}")
    stray_subject: str = attribute(
        "where a missed subject of the verb of {} stands", values=values.STRAY_SUBJECTS
    )

    # Its place in the conversation
    setting: str = attribute("the sort of document that {} is in", values=values.SETTINGS)
    in_first_post: bool = attribute("{} is in the first post", False)
    closes_post: bool = attribute("{} is in the last sentence of its post", False)
    capitals: str = attribute("the capitals in the head of {}", values=values.CAPITALS)
    last_subject: str = attribute("the class or person of the last subject before {} in its post")
    in_question: bool = attribute("{} is in a question", False)
    place_in_post: int = attribute("the number of mentions before {} in its post, less those called on", 0)
    tag: str = attribute("the sort of tag that {} is", values=values.TAGS)
    called: bool = attribute("{} is called on, as a vocative or by a handle at the edge of its post", False)
    on_topic: bool = attribute("the first post has the head or name of {}", False)
    posts_naming: int = attribute("the number of posts with the noun or name of {}", 0)
    personhood: str = attribute("the sign that {} is a person", values=values.PERSONHOODS)

    # Who speaks
    speaker: str = attribute("the author or quoted speaker of {}")
    quoted: bool = attribute("{} is inside a quotation", False)
    voice: int = attribute("the position of the speaker of the quotation that {} is in", NOWHERE)
    reports: bool = attribute("{} is the subject of a verb of saying", False)
    referent: str = attribute("the participant in the conversation that {} stands for")
    referent_names: frozenset[str] = attribute("the names of the participant that {} stands for", NO_WORDS)
    dialogue: bool = attribute("{} is in a document with several authors", False)
    opens_post: bool = attribute("{} is in the first sentence of its post", False)

    # Its group: the mentions that exact names, appositions and participants link it to before any vote
    group: int = attribute("the index of the group of {}", 0)
    group_seen: int = attribute("the number of mentions so far in the group of {}", 0)
    group_size: int = attribute("the number of mentions in the whole group of {}", 0)
    group_gender: str = attribute(
        "the gender of the group of {}", values=values.GROUP_GENDERS, also=values.UD_GENDERS
    )
    group_category: str = attribute("the category of the group of {}", values=values.GROUP_CATEGORIES)
    group_words: frozenset[str] = attribute("the heads and names so far in the group of {}", NO_WORDS)
    lemma_seen: int = attribute("the number of earlier mentions with the head of {}", 0)
    lemma_count: int = attribute("the number of mentions in the document with the head of {}", 0)
