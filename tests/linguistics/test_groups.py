import pytest
from parsed_threads import mentions


@pytest.mark.parametrize(
    ("thread", "together"),
    [
        ("[Rosa Vidal]{1} came. [Vidal]{2} left.", True),
        ("[The dog]{1} barked. [The dog]{2} slept.", True),
        ("Tom met [Anna]{1}, [the mayor]{2}.", True),
        ("kim: [I]{1} won // raj: [You]{2} cheated", True),
        ("kim: [I]{1} won // raj: [I]{2} lost", False),
        ("[A dog]{1} barked. [A dog]{2} slept.", False),
        ("[Anna]{1} came. [She]{2} left.", False),
    ],
)
def test_only_sure_evidence_makes_a_group(thread, together):
    first, second = mentions("en", thread)
    assert (first.group == second.group) == together


@pytest.mark.parametrize("vectors", [True, False])
@pytest.mark.parametrize(
    ("first_name", "surname", "sex"),
    [("Rosa", "Quill", "Fem"), ("Tom", "Quill", "Masc"), ("Rosa", "Novak", "Fem"), ("Tom", "Baker", "Masc")],
)
def test_a_surname_takes_the_sex_of_its_full_name(first_name, surname, sex, vectors):
    [alone] = mentions("en", f"{first_name} {surname} came. [{surname}]{{1}} left.", vectors=vectors)
    assert (alone.group_gender, alone.group_category) == (sex, "person")
    assert alone.group_words == {first_name.lower(), surname.lower()}


def test_a_group_lends_its_sex_to_a_member_that_shows_none():
    [mayor] = mentions("en", "Tom met Anna, [the mayor]{1}.")
    assert (mayor.gender, mayor.group_gender) == ("", "Fem")


@pytest.mark.xfail(
    reason="word vectors take a lone surname for a man's first name", raises=AssertionError, strict=True
)
@pytest.mark.parametrize("surname", ["Baker", "Vidal", "Smith"])
def test_the_full_name_outweighs_a_guess_from_word_vectors(surname):
    [alone] = mentions("en", f"Rosa {surname} came. [{surname}]{{1}} left.")
    assert alone.group_gender == "Fem"


def test_counts_so_far_and_in_all():
    [second] = mentions("en", "The dog barked. [The dog]{1} ate. The dog slept. A dog howled.")
    assert (second.group_seen, second.group_size, second.lemma_seen, second.lemma_count) == (2, 3, 1, 4)
