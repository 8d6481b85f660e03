import csv
import io
import json

import pytest
from hypothesis import given as for_all
from hypothesis import strategies

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.resolution import Resolution
from evocoref.search import Query, search, write_hits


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
