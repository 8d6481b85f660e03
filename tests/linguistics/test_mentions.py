import pytest
from parsed_threads import attributes, parsed, profiles_of


@pytest.mark.parametrize(
    ("lang", "thread", "expected"),
    [
        ("en", "[Anna]{1} left.", {"kind": "name", "type": "name", "broad": "name"}),
        ("en", "[The plan]{1} failed.", {"kind": "noun", "type": "definite", "broad": "noun"}),
        ("en", "[This plan]{1} failed.", {"type": "demonstrative"}),
        ("en", "[Her plan]{1} failed.", {"type": "possessed"}),
        ("en", "[A plan]{1} failed.", {"type": "indefinite"}),
        ("en", "[Plans]{1} often fail.", {"type": "bare"}),
        ("en", "The [city]{1} plan failed.", {"type": "modifier"}),
        ("en", "[The plan and the budget]{1} failed.", {"type": "list"}),
        ("en", "[Someone]{1} left.", {"type": "other"}),
        ("en", "[Her]{1} plan failed.", {"kind": "possessive", "type": "he", "broad": "pronoun"}),
        ("en", "[We]{1} left.", {"type": "we", "broad": "participant"}),
        ("en", "Anna lives [there]{1}.", {"type": "there"}),
        ("en", "[It]{1} seems that Anna left.", {"pattern": "expletive"}),
        ("en", "If [you]{1} run, the dog barks.", {"pattern": "condition"}),
        ("es", "[]{1}Estaba cansada.", {"kind": "zero", "type": "zero", "function": "subject"}),
        ("es", "[]{1}Tenemos hambre.", {"kind": "zero", "type": "we"}),
        ("es", "Marta [lo]{1} compró.", {"kind": "clitic"}),
        ("es", "Marta leyó el libro [que]{1} llegó ayer.", {"kind": "relative"}),
        ("fr", "Marie a vendu [sa]{1} voiture.", {"type": "possessive"}),
        ("fr", "Paul est sorti, mais [il]{1} pleut.", {"pattern": "expletive"}),
        ("fr", "Paul est sorti, mais [il]{1} revient.", {"pattern": ""}),
    ],
)
def test_kind_and_type(lang, thread, expected):
    assert attributes(lang, thread, expected) == expected


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        (
            "en",
            "The mayor of London sat on her chair.",
            ["The mayor of London", "London", "her chair", "her"],
        ),
        ("en", "Anna, the mayor, left.", ["Anna", "the mayor"]),
        ("es", "Pedro saludó a Marta, la alcaldesa.", ["Pedro", "Marta, la alcaldesa", "la alcaldesa"]),
        ("en", "The man who called was angry.", ["The man who called"]),
        ("en", "It is raining.", []),
        ("es", "Marta se quejó.", ["Marta"]),
        ("es", "Hay pan.", ["pan"]),
    ],
)
def test_mentions_come_in_order_with_a_phrase_before_its_parts(lang, text, expected):
    document = parsed(lang, text)
    assert [document.text(profile.mention) for profile in profiles_of(document)] == expected


def test_verbs_are_mentions_only_when_asked_for():
    document = parsed("en", "Anna resigned.")
    assert [profile.kind for profile in profiles_of(document)] == ["name"]
    assert [profile.kind for profile in profiles_of(document, events=True)] == ["name", "event"]
