import pytest
from parsed_threads import attributes


@pytest.mark.parametrize(
    ("lang", "thread", "expected"),
    [
        (
            "en",
            "[The two red cars]{1} stopped.",
            {"word": "cars", "lemma": "car", "core": "two red cars", "length": 4},
        ),
        (
            "en",
            "[The two red cars]{1} stopped.",
            {"determiner": "the", "numbers": {"two"}, "adjectives": {"two", "red"}},
        ),
        (
            "en",
            "[The mayor of London]{1} left.",
            {"text": "mayor of london", "core": "mayor", "extension": "phrase"},
        ),
        ("en", "[The mayor of London]{1} left.", {"complement": "london", "inner_names": {"london"}}),
        ("en", "[The man who called Tom]{1} smiled.", {"extension": "clause", "modifiers": set()}),
        ("en", "[Tom's dog]{1} left.", {"owner": "tom"}),
        ("en", "[The other dog]{1} left.", {"contrasting": True}),
        ("en", "Tom talked about [Anna]{1}", {"before": "about", "after": "edge"}),
        (
            "en",
            "[Dr Rosa Vidal]{1} left.",
            {"names": {"rosa", "vidal"}, "first_name": "rosa", "surname": "vidal"},
        ),
        ("en", "[The World Health Organization]{1} agreed.", {"initials": "who"}),
        ("en", "[@lucia_r]{1} won.", {"names": {"lucia", "r"}}),
        ("es", "[La canción]{1} terminó.", {"lemma": "cancion", "spelling": "canción"}),
    ],
)
def test_wording(lang, thread, expected):
    assert attributes(lang, thread, expected) == expected
