import pytest
from parsed_threads import attributes, mentions


@pytest.mark.parametrize(
    ("lang", "thread", "expected"),
    [
        ("en", "kim: [I]{1} won", {"speaker": "kim", "referent": "kim", "dialogue": False}),
        (
            "en",
            "kim: I won // raj: [You]{1} cheated",
            {"speaker": "raj", "referent": "kim", "dialogue": True},
        ),
        ("en", "kim: I won // raj: @lee did [you]{1} see this?", {"referent": "lee"}),
        ("en", "kim: I won // raj: @lee @kim [you]{1} cheated", {"referent": "kim"}),
        ("en", "kim: I won // raj: Well done // raj: [You]{1} earned it", {"referent": "kim"}),
        ("en", "kim: I won // raj: Tom saw [@Kim]{1} there", {"referent": "kim"}),
        ("en", "anna_baker: [I]{1} won", {"referent_names": {"anna", "baker"}}),
        ("en", "kim: Anna won. [She]{1} cried.", {"referent": "", "opens_post": False}),
        ("en", "kim: Anna won // raj: [She]{1} cried", {"opens_post": True}),
        ("es", "ana: Hola // beto: []{1}Tienes razón", {"referent": "ana"}),
    ],
)
def test_participants(lang, thread, expected):
    assert attributes(lang, thread, expected) == expected


@pytest.mark.parametrize(
    "thread",
    [
        'kim: [Anna]{1} said, "[I]{2} am tired." [I]{3} agree.',
        "kim: “[I]{2} am tired,” [Anna]{1} said. [I]{3} agree.",
    ],
)
def test_a_quotation_has_its_own_speaker(thread):
    anna, inside, outside = mentions("en", thread)
    assert (inside.quoted, inside.voice) == (True, anna.position)
    assert (outside.quoted, outside.referent) == (False, "kim")
    assert inside.referent not in ("", "kim")


def test_a_quotation_left_open_ends_with_its_post():
    [reply] = mentions("en", "kim: Anna said “never // raj: [I]{1} know”")
    assert (reply.quoted, reply.referent) == (False, "raj")
