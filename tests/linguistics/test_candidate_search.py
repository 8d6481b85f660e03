import pytest
from parsed_threads import marked, mentions, parsed, profiles_of

from evocoref.voting.graph import MentionGraph

FAR = "Cats chase mice. " * 20  # more mentions than any window holds


def is_candidate(document, events=False):
    profiles = profiles_of(document, events=events)
    graph = MentionGraph([document], [profiles])
    candidate, anaphor = (profiles.index(marked(document, profiles, label)) for label in "12")
    return candidate in graph.antecedents[graph.offsets[anaphor] : graph.offsets[anaphor + 1]]


@pytest.mark.parametrize(
    ("first", "last", "reached"),
    [
        ("Tom bought [a lamp]{1}.", "[The lamp]{2} broke.", True),
        ("Tom bought [a lamp]{1}.", "[The chair]{2} broke.", False),
        ("Tom met [Anna]{1}.", "[She]{2} left.", True),
        ("Tom met [Anna]{1}.", "[It]{2} broke.", False),
        ("Tom visited [London]{1}.", "[The city]{2} slept.", True),
    ],
)
def test_only_a_likely_antecedent_is_reached_from_afar(first, last, reached):
    assert is_candidate(parsed("en", f"{first} {last}"))
    assert is_candidate(parsed("en", f"{first} {FAR}{last}")) == reached


@pytest.mark.parametrize(("anaphor", "reached"), [("Anna", True), ("She", False)])
def test_only_a_name_reaches_another_branch(anaphor, reached):
    document = parsed("en", f"kim: Hello // raj: [Anna]{{1}} won // lee: [{anaphor}]{{2}} lost")
    document.posts[2].parent = document.posts[0].id
    assert is_candidate(document) == reached


@pytest.mark.parametrize(("anaphor", "reached"), [("That", True), ("The decision", True), ("She", False)])
def test_what_reaches_an_event(anaphor, reached):
    document = parsed("en", f"Anna [decided]{{1}} quickly. [{anaphor}]{{2}} surprised Tom.")
    assert is_candidate(document, events=True) == reached


def test_sexes_and_speakers_are_traits_that_a_chain_cannot_mix():
    found = mentions("en", "kim: [He]{1} saw [her]{2} // raj: [I]{3} told [you]{4}")
    assert [profile.traits for profile in found] == [("Masc", ""), ("Fem", ""), ("", "raj"), ("", "")]
