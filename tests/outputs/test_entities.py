import json
from pathlib import Path

import pandas
import polars
import pytest

import evocoref
from evocoref.search import Query, entities, search
from evocoref.search.joining import join
from evocoref.search.names import Spelling, spellings_of


def listed(lang, *threads):
    found = entities(evocoref.load(lang).pipe(threads))
    return {entity.name: entity for entity in found}


def test_a_name_a_surname_a_handle_and_a_hashtag_are_one_person():
    found = listed(
        "en",
        [
            {"id": 1, "text": "Mayor Laura Benson opened the bridge."},
            {"parent": 1, "text": "She did a fine job."},
        ],
        "I met Benson yesterday and she was kind.",
        "Thanks to @LauraBenson for the bridge.",
        "Vote for #laurabenson today.",
        "I asked @realLauraBenson about taxes.",
        [
            {"id": 1, "author": "lb77", "author_name": "Laura Benson", "text": "Hi"},
            {"parent": 1, "text": "I trust @lb77 on this."},
        ],
    )
    person = found["Laura Benson"]
    assert set(person.aliases) == {"Benson", "@LauraBenson", "#laurabenson", "@realLauraBenson", "@lb77"}
    assert (person.named, person.referred, person.threads) == (6, 1, 6)


def test_namesakes_stay_apart_and_a_surname_follows_its_thread():
    found = listed(
        "en",
        "Laura Benson won. Later I met Benson.",
        "Peter Benson lost. Later I met Benson.",
        "Everyone says that Benson is rich.",
        "Daniel Ortiz met Daniela Ortiz.",
    )
    named = {name: entity.named for name, entity in found.items()}
    assert named == dict.fromkeys(
        ["Laura Benson", "Peter Benson", "Benson", "Daniel Ortiz", "Daniela Ortiz"], 1
    )
    assert found["Laura Benson"].aliases == ["Benson"]


def test_a_title_of_the_other_sex_keeps_a_surname_apart():
    found = listed("es", "Pedro Rojas ganó la elección.", "La senadora Rojas votó en contra.")
    assert {"Pedro Rojas", "Rojas"} <= found.keys()


def test_a_place_is_not_the_person_who_bears_its_name():
    found = listed("en", "Jack London wrote novels.", "We flew to London.", "It rains in London.")
    assert (found["Jack London"].named, found["London"].named) == (1, 2)


def test_a_handle_that_opens_a_reply_is_not_talked_about():
    thread = [{"id": 1, "author": "kim", "text": "Nice day."}, {"parent": 1, "text": "@kim you are right"}]
    assert not listed("en", thread)


def test_the_command_writes_text_json_and_csv(cli):
    command = "entities", Path(__file__).parents[2] / "examples" / "export.csv", "--model", "plain"
    found = list(map(json.loads, cli(*command, "--to", "json", "--min-confidence", 0).out.splitlines()))
    [reform] = (entity for entity in found if entity["name"] == "reforma previsional")
    assert (reform["named"], reform["threads"], reform["aliases"]) == (2, 2, ["#ReformaPrevisional"])
    assert reform["referred"] > 0 and reform["kind"] == "other"
    certain = (*command, "--min-confidence", 1)
    assert "reforma previsional,2,0,2,#ReformaPrevisional,other" in cli(*certain, "--to", "csv").out
    assert "2 0 2 other reforma" in " ".join(cli(*certain).out.split())
    assert len(cli(*command, "--to", "json", "--top", 1).out.splitlines()) == 1
    assert cli(*command, "--to", "html").code == 2


def test_aliases_add_hits_and_overlapping_ones_count_once():
    texts = ["Laura Benson won.", "The Iron Mayor spoke.", "Nobody came."]
    hits = search(Query("Laura Benson", ["Benson", "iron mayor"]), evocoref.load("en").pipe(texts))
    assert [hit.reason for hit in hits] == ['name "Laura Benson"', 'name "Iron Mayor"']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_aliases_come_from_a_file(cli, encoding):
    Path("names.txt").write_text("Pepe\r\n\r\n el Ñato \r\n", encoding)
    done = cli("search", "Mujica", "--alias", "names.txt", "--model", "es", "--text", "Habló el ñato.")
    assert "Found 1 post" in done.err
    assert "none.txt: cannot be read" in cli("search", "a", "--alias", "none.txt", "--text", "a").err


@pytest.mark.parametrize("together", [False, True])
def test_a_first_name_that_only_begins_another_is_another_person(together):
    texts = [
        "Ana Rojas is a nurse.",
        "Anastasia Rojas robbed a bank.",
        "Maria Lopez runs the bakery.",
        "Mariangela Lopez is a judge.",
    ]
    found = listed("en", *([" ".join(texts)] if together else texts))
    assert found.keys() == {"Ana Rojas", "Anastasia Rojas", "Maria Lopez", "Mariangela Lopez"}


@pytest.mark.parametrize(
    ("lang", "sentence", "names"),
    [
        ("en", "I met {} today.", ["Christopher Lee", "Chris Lee", "C. Lee"]),
        ("en", "I met {} today.", ["Laura Jane Benson", "Laura Benson"]),
        ("es", "Ayer habló {} en la radio.", ["José Mujica", "Pepe Mujica"]),
        ("es", "Ayer habló {} en la radio.", ["Ana Rojas Vidal", "Rojas Vidal"]),
    ],
)
def test_an_abridged_name_joins_the_one_person_that_it_fits(lang, sentence, names):
    [person] = listed(lang, *map(sentence.format, names)).values()
    assert {person.name, *person.aliases} == set(names)


def test_an_abridged_name_that_fits_two_people_joins_neither():
    assert len(listed("en", *map("I met {} today.".format, ["Sam Lee", "Samuel Lee", "Samantha Lee"]))) == 3


def test_a_first_name_joins_the_one_full_name_that_its_threads_give_it():
    threads = ["Laura Benson won, and I like Laura.", "I saw Laura at the bridge."]
    assert {name: entity.named for name, entity in listed("en", *threads).items()} == {"Laura Benson": 2}
    assert listed("en", *threads, "Laura Collins lost, and I pity Laura.")["Laura"].named == 1


@pytest.mark.parametrize(
    ("lang", "singular", "plural"),
    [
        ("en", "The battery died.", "The batteries died."),
        ("es", "La reforma laboral fracasó.", "Las reformas laborales fracasaron."),
    ],
)
def test_a_singular_joins_its_plural(lang, singular, plural):
    threads = [list(spellings_of(result).values()) for result in evocoref.load(lang).pipe([singular, plural])]
    [one], [many] = (keys.values() for keys in join(threads))
    assert one == many and threads[0][0].key != threads[1][0].key


@pytest.mark.parametrize("text", ["Also Rojas votó en contra.", "FUERA Rojas ya."])
def test_a_word_that_only_has_a_capital_is_no_first_name(text):
    assert [(entity.name, entity.aliases) for entity in listed("es", text).values()] == [("Rojas", [])]


def test_named_things_come_first_with_their_kind_and_vague_nouns_are_left_out():
    def thread(text, reply):
        return [{"id": 1, "text": text}, {"parent": 1, "text": reply}]

    threads = [
        *[thread("The bridge is closed.", "It is old.")] * 3,
        thread("People are angry.", "They are right."),
        thread("The guys came.", "They left."),
        thread("This shit is bad.", "It stinks."),
        "Laura Benson joined Acme Corp in London.",
    ]
    found = entities(evocoref.load("en").pipe(threads), 0)
    assert [(entity.name, entity.kind) for entity in found[:3]] == [
        ("Acme Corp", "organisation"),
        ("Laura Benson", "person"),
        ("London", "place"),
    ]
    assert [entity.name for entity in found[3:]] == ["bridge"]


def test_words_that_only_look_like_a_name_are_not_listed():
    found = listed("en", 'Here is the quote:"It was a mistake".', "Right, I agree with Laura Benson.")
    assert list(found) == ["Laura Benson"]


def test_a_slip_that_holds_a_well_known_name_takes_none_of_its_posts():
    def name(words, sex=""):
        return Spelling("name", words, words.title(), "person", sex)

    usual = [[name("ed plum", "Masc"), name("ed")]] * 5
    *_, joined = join([*usual, [name("dear ed"), name("ed")]])
    assert joined["name ed"] == "edplum"


def test_a_handle_that_credits_a_quoted_post_is_not_talked_about():
    assert not listed("en", "RT @kim: it is raining", "so sad via @kim")


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_gives_a_frame(library):
    frame = library.DataFrame({"text": ["Laura Benson won.", "I met Benson."]})
    found = entities(frame, resolver=evocoref.load("en"))
    assert type(found) is type(frame)
    assert [list(found[column]) for column in ("name", "named", "aliases")] == [
        ["Laura Benson"],
        [2],
        ["Benson"],
    ]
