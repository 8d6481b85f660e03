import csv
import io
import json

import pandas
import polars
import pytest
from hypothesis import given as for_all
from hypothesis import strategies

import evocoref
from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.resolution import Resolution
from evocoref.search import Query, disk_list, search, write_hits


def found(query, resolution):
    return {hit.post.id: hit.evidence[0].match for hit in search(query, [resolution])}


def written(query, resolution, to):
    file = io.StringIO()
    write_hits(search(query, [resolution]), to, file)
    return file.getvalue()


def unparsed(text):
    return Resolution(Document("t", [Post("1", text)]))


@pytest.mark.parametrize("query", ["reforma previsional", "LA REFÓRMA Previsional", "#ReformaPrevisional"])
def test_posts_are_found_by_name_by_hashtag_and_through_a_chain(thread, query):
    assert found(query, thread) == {"1": "name", "2": "chain", "3": "hashtag"}


def test_a_dropped_subject_is_a_reason(thread):
    reasons = [hit.reason for hit in search("senadora", [thread])]
    assert reasons[0] == 'name "senadora"'
    assert reasons[2] == '"∅ Estaba" refers to "La senadora" in post 1'


def test_a_modifier_does_not_name_its_phrase(given):
    resolution = given("es", "[La ministra de salud]{1} habló.", "[Ella]{1} miente.")
    assert found("salud", resolution) == {"1": "name"}
    assert found("ministra", resolution) == {"1": "name", "2": "chain"}


@pytest.mark.parametrize("query", ["Ana", "Ruiz", "ana ruiz"])
def test_any_part_of_a_persons_name_reaches_the_chain(given, query):
    assert "2" in found(query, given("en", "[Ana Ruiz]{1} paints.", "[She]{1} lives here."))


@pytest.mark.parametrize(
    ("query", "text", "hit"),
    [
        ("ley", "la leyenda", False),
        ("ley", "https://example.org/ley", False),
        ("peña", "PEN\u0303A dijo", True),
        ("c++", "I write C", False),
        ("lucia r", "@lucia_r won", True),
        ("東京", "東京に行く", True),
    ],
)
def test_whole_words_match_in_any_language(query, text, hit):
    assert bool(found(query, unparsed(text))) == hit


@for_all(strategies.text("abñÉ #@_l", min_size=1, max_size=6), strategies.text("abnñeÉ #@_l.", max_size=20))
def test_the_quick_test_never_drops_a_thread_with_a_hit(query, text):
    resolution = unparsed(f"{text} {query}")
    if any(map(str.isalpha, query)):
        assert Query(query).may_match(resolution.document) or not found(query, resolution)


def test_json_evidence_points_into_the_post(thread):
    hit = json.loads(written("reforma", thread, "json").splitlines()[1])
    [evidence] = hit["evidence"]
    assert hit["text"][evidence["start"] : evidence["end"]] == "la"
    assert (evidence["refers_to"], evidence["named_in"]) == ("la reforma previsional", "1")
    assert hit["resolved"].endswith("entendió la reforma previsional")


def test_csv_cells_are_never_formulas(hostile):
    text = written("nadia", hostile, "csv")
    rows = list(csv.DictReader(io.StringIO(text, newline="")))
    assert len(rows) == 2 and rows[0]["text"].startswith("'=SUM(A1) Nadia")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert "\x1b" not in text and "\r" not in text


def test_text_spells_out_terminal_escapes(hostile):
    text = written("nadia", hostile, "text")
    assert r"\x1b[2J\x9b She left" in text and "\x1b" not in text


def test_hits_stream(thread):
    def resolutions():
        yield thread
        raise AssertionError("read too far")

    assert next(search("senadora", resolutions())).post.id == "1"


def test_a_query_needs_a_word():
    with pytest.raises(EvocorefError, match="holds no word"):
        Query(" ?! ")


@pytest.fixture(scope="module")
def english():
    return evocoref.load("en")


def replies_to(text, *replies):
    """A thread of one post and its replies, each an author and a text."""
    first = {"id": "1", "author": "reporter", "text": text}
    return [first] + [
        {"id": str(number), "parent": "1", "author": author, "text": reply}
        for number, (author, reply) in enumerate(replies, 2)
    ]


def test_authors_addressees_and_other_names_never_become_the_target(english):
    result = english(
        replies_to(
            'Baker said "I will do it" in #Springfield.',
            ("kim", "I just finished my lunch"),
            ("raj", "@reporter thanks, you are great"),
            ("lee", "We love it here in #Springfield"),
            ("ann", "Collins is far better."),
            ("joe", "He always says so."),
        )
    )
    assert [hit.id for hit in search("Baker", [result], 0.001) if hit.id != "4"] == ["1", "6"]
    assert [hit.id for hit in search("Baker", [result])] == ["1", "6"]


def test_an_authors_i_is_a_hit_only_for_their_whole_name(english):
    result = english(replies_to("Nice day.", ("baker_fan", "I love my bike."), ("kim", "I walk.")))
    assert [hit.reason for hit in search("@baker_fan", [result])] == [
        '"I" refers to "@baker_fan"; "my" refers to "@baker_fan"'
    ]
    assert not found("Baker", result)


def test_each_guess_has_its_confidence_and_is_worded_as_one(english):
    result = english(replies_to("Nadia argued with Clara.", ("kim", "I like her. She is brave.")))
    named, guessed = search("Clara", [result], 0.01)
    assert named.reason == 'name "Clara"' and len(guessed.evidence) == 2
    for reason, evidence in zip(guessed.reason.split("; "), guessed.evidence, strict=True):
        verb = "probably refers" if evidence.confidence >= 0.8 else "may refer"
        assert reason == f'"{evidence.text}" {verb} to "Clara" in post 1 ({evidence.confidence:.0%})'


def test_a_hit_names_the_target_even_where_resolved_text_would_not():
    posts = replies_to("Nadia opened a shop.", ("kim", "The rain has stopped. She works hard. Bye!"))
    result = evocoref.load("en", min_confidence=1)(posts)
    _, hit = search("Nadia", [result], 0.2)
    assert hit.resolved == "The rain has stopped. Nadia works hard. Bye!"
    assert hit.sentence == "Nadia works hard."
    assert result.resolved_posts[1] == hit.text


def test_they_is_a_hit_for_each_of_the_people_that_it_joins(english):
    result = english("Rufus met Imogen. They left.")
    for name in ("Rufus", "Imogen"):
        [hit] = search(name, [result], 0.2)
        assert [evidence.refers_to for evidence in hit.evidence] == ["", "Rufus and Imogen"]


def test_a_dropped_subject_that_only_votes_link_to_another_post_is_discounted():
    result = evocoref.load("es")(
        replies_to("Marta llegó tarde.", ("kim", "Estaba cansada."), ("raj", "Ella es así."))
    )
    [chain] = result.chains
    _, dropped, pronoun = search("Marta", [result], 0.01)
    by_chain = list(chain.confidences.values())
    assert dropped.confidence < 0.7 * by_chain[1] and pronoun.confidence > 0.9 * by_chain[2]


def test_replies_are_added_on_request_and_marked(english):
    posts = replies_to("Acme raises its prices", ("kim", "Absolute robbery."), ("raj", "Acme again!"))
    result = english([*posts, {"id": "4", "parent": "2", "author": "lee", "text": "Calm down."}])
    assert found("Acme", result) == {"1": "name", "3": "name"}
    hits = list(search("Acme", [result], replies=True))
    assert [hit.match for hit in hits] == ["name", "reply", "name"]
    assert hits[1].reason == 'replies to post 1, which is about "Acme"'
    assert hits[1].sentence == "Absolute robbery."


def test_a_hit_has_the_fields_of_the_csv(thread):
    [row, *_], [hit, *_] = (
        csv.DictReader(io.StringIO(written("reforma", thread, "csv"))),
        search("reforma", [thread]),
    )
    assert row == {column: str(getattr(hit, column) or "") for column in row} and "sentence" in row


@pytest.mark.parametrize("posts_in_memory", [0, 100])
def test_a_query_finds_the_names_that_other_threads_join_to_it(english, monkeypatch, posts_in_memory):
    monkeypatch.setattr(disk_list, "POSTS_IN_MEMORY", posts_in_memory)
    threads = [
        replies_to("I met Benson yesterday.", ("kim", "She was kind.")),
        "Mayor Laura Benson opened the bridge.",
        "I asked @LBenson about taxes.",
        "Peter Collins lost.",
    ]
    hits = list(search("Laura Benson", english.pipe(threads), 0.2))
    assert [(hit.match, hit.sentence) for hit in hits] == [
        ("name", "Mayor Laura Benson opened the bridge."),
        ("alias", "I met Benson yesterday."),
        ("chain", "Benson was kind."),
        ("alias", "I asked @LBenson about taxes."),
    ]
    assert hits[1].reason == '"Benson" probably refers to "Laura Benson" (95%)'


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_gives_the_frame_of_its_hits(english, library):
    texts = ["The sun is out.", "Nadia opened a shop.", "She works hard."]
    frame = library.DataFrame({"id": [1, 2, 3], "parent": [None, None, 2], "says": texts, "likes": [7, 8, 9]})
    options = {"resolver": english, "columns": {"text": "says"}}
    hits = search("Nadia", frame, 0.2, **options)
    assert type(hits) is type(frame) and list(hits["likes"]) == [8, 9]
    assert list(hits["match"]) == ["name", "chain"] and list(hits["sentence"])[1] == "Nadia works hard."
    assert list(search("Zoe", frame, **options).columns) == list(hits.columns)
