"""The names score, and scoring by partial labels."""

from dataclasses import replace

import pytest
from parsed_threads import parsed

from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.scoring import score


def labelled(text, lang="en"):
    document = parsed(lang, text)
    anchor_marks(document)
    return document


def names(key, response, lang="en"):
    found = score([(labelled(key, lang), labelled(response, lang))]).names
    return round(found.precision), round(found.recall)


SISTERS = "[Anna]{1} met [Clara]{2}. [She]{%s} smiled and [she]{%s} left."


@pytest.mark.parametrize(
    ("response", "expected"),
    [((1, 1), (100, 100)), ((1, 2), (50, 50)), ((2, 2), (0, 0)), ((1, 3), (100, 50))],
)
def test_a_pronoun_is_right_only_under_the_right_name(response, expected):
    assert names(SISTERS % (1, 1), SISTERS % response) == expected


def test_pronouns_that_are_linked_only_to_each_other_have_no_name():
    key, response = labelled(SISTERS % (1, 1)), labelled(SISTERS % (3, 3))
    scores = score([(key, response)])
    assert scores.links.precision == 100
    assert (scores.names.response_total, scores.names.recall) == (0, 0)


def test_naming_a_dummy_pronoun_is_wrong():
    text = "[The dog]{1} shook [its]{1} fur. %s is raining."
    assert names(text % "It", text % "[It]{1}") == (50, 100)


def test_only_the_third_person_counts():
    text = "[Anna]{1} said that [I]{%s} like [her]{1} and [my]{2} dog."
    assert names(text % 2, text % 1) == (100, 100)


def test_a_label_that_reads_the_same_is_right_wherever_it_was_cut():
    text = "[Anna]{%s} came. [Anna]{1} sat down, and [she]{%s} smiled."
    assert names(text % (2, 1), text % (2, 2)) == (100, 100)


def test_dropped_subjects_and_clitics_count():
    text = "[Marta]{1} compró [un libro]{2}. Después [lo]{%s} []{1}leyó."
    assert names(text % 2, text % 2, "es") == (100, 100)
    assert names(text % 2, text % 1, "es") == (50, 50)


def test_partial_labels_neither_reward_nor_punish_what_they_do_not_mark():
    key = labelled("[Anna]{1} fed the dog. [She]{1} loves it.")
    response = labelled("[Anna]{1} fed [the dog]{2}. [She]{1} loves [it]{2}.")
    whole, partial = score([(key, response)]), score([(replace(key, partial=True), response)])
    assert whole.names.precision == whole.links.precision == 50 and whole.conll < 100
    assert partial.names.f1 == partial.links.f1 == partial.conll == 100


def test_partial_labels_punish_a_name_for_what_they_say_has_none():
    key = replace(labelled("[Anna]{1} fed the dog. [She]{1} says [it]{2} is late."), partial=True)
    response = labelled("[Anna]{1} fed [the dog]{2}. [She]{1} says [it]{2} is late.")
    assert score([(key, response)]).names.precision == 50
