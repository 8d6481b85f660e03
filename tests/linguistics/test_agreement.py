import pytest
from parsed_threads import attributes, mentions


@pytest.mark.parametrize(
    ("lang", "thread", "expected"),
    [
        (
            "en",
            "[The girl]{1} left.",
            {"number": "Sing", "gender": "Fem", "category": "person", "animacy": "animate"},
        ),
        ("en", "[The tables]{1} broke.", {"number": "Plur", "gender": "Neut", "animacy": "inanimate"}),
        ("en", "[The doctor]{1} left.", {"gender": "", "animacy": "animate"}),
        ("en", "[The council]{1} met.", {"category": "organization"}),
        ("en", "[Mrs Baker]{1} left.", {"gender": "Fem", "category": "person"}),
        ("en", "[Tom Baker]{1} left.", {"gender": "Masc", "entity_type": "person"}),
        ("en", "Anna visited [London]{1}.", {"category": "place", "animacy": "inanimate"}),
        ("en", "[Tom and Anna]{1} left.", {"number": "Plur", "gender": ""}),
        ("en", "[You]{1} left.", {"person": "2", "number": "", "category": "person"}),
        ("es", "[La mesa]{1} se rompió.", {"gender": "Fem", "animacy": "inanimate"}),
        ("es", "[La periodista]{1} llegó.", {"gender": "Fem", "category": "person"}),
        ("es", "[]{1}Estaba cansada.", {"person": "3", "number": "Sing", "gender": "Fem"}),
        ("es", "Marta leyó los libros [que]{1} llegaron ayer.", {"number": "Plur"}),
    ],
)
def test_agreement(lang, thread, expected):
    assert attributes(lang, thread, expected) == expected


@pytest.mark.parametrize(("vectors", "category"), [(True, "animal"), (False, "")])
def test_word_vectors_give_an_unlisted_noun_its_category(vectors, category):
    [antelope] = mentions("en", "[The antelope]{1} slept.", vectors=vectors)
    assert antelope.category == category
