import pytest
from parsed_threads import attributes, mentions


@pytest.mark.parametrize(
    ("lang", "thread", "expected"),
    [
        (
            "en",
            "[Anna]{1} bought a car.",
            {"function": "subject", "role": "agent", "verb": "buy", "depth": 1},
        ),
        ("en", "Anna bought [a car]{1}.", {"function": "object", "role": "patient", "position": 3}),
        ("en", "Anna gave [Tom]{1} a car.", {"function": "object", "role": "recipient"}),
        ("en", "[The car]{1} was sold by Anna.", {"function": "subject", "role": "patient"}),
        (
            "en",
            "The car was sold by [Anna]{1}.",
            {"function": "oblique", "role": "agent", "preposition": "by"},
        ),
        (
            "en",
            "Anna sat on [her]{1} chair.",
            {"function": "possessor", "prepositional": True, "preposition": ""},
        ),
        ("en", "Tom and [Anna]{1} left.", {"function": "subject", "conjunct": "later"}),
        ("en", "Anna hurt [herself]{1}.", {"reflexive": True}),
        ("en", "[Anna]{1} said that Tom left.", {"reports": True, "clause_relation": "root"}),
        (
            "en",
            "Anna said that [Tom]{1} left.",
            {"reports": False, "clause_relation": "ccomp", "outer_clause": 1},
        ),
        ("en", "They kept [them]{1}.", {"pronoun_subject": True}),
        ("en", "The boys kept [them]{1}.", {"pronoun_subject": False}),
    ],
)
def test_place_in_the_sentence(lang, thread, expected):
    assert attributes(lang, thread, expected) == expected


@pytest.mark.parametrize(
    ("lang", "thread", "tie"),
    [
        ("en", "Tom met [Anna]{1}, [the mayor]{2}.", "apposition"),
        ("en", "Tom left. [Anna]{1} is [the mayor]{2}.", "predicate"),
        ("en", "[Anna]{1} is not [the mayor]{2}.", "denial"),
        ("en", "[Anna]{1} works as [a nurse]{2}.", "role"),
        ("en", "[Anna]{1} became [a nurse]{2}.", "complement"),
        ("es", "Marta leyó [el libro [que]{2} llegó ayer]{1}.", "relative"),
        ("es", "Pedro [le]{2} dio un libro a [Marta]{1}.", "doubling"),
    ],
)
def test_a_construction_ties_one_mention_to_another(lang, thread, tie):
    anchor, tied = mentions(lang, thread)
    assert (tied.tie, tied.tied_to) == (tie, anchor.position)
