import io
import json
import re
from xml.etree import ElementTree

import igraph
import pytest

from evocoref.document import Document, Post
from evocoref.errors import EvocorefError
from evocoref.formats import read_documents
from evocoref.formats.writers.results import write_results
from evocoref.reports.explanation import write_explanations
from evocoref.resolution import Resolution

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def written(to, *resolutions):
    file = io.StringIO()
    write_results(resolutions, to, file)
    return file.getvalue()


def explained(resolution, **options):
    file = io.StringIO()
    write_explanations([resolution], file, **options)
    return file.getvalue()


def read_graph(folder, text):
    (folder / "g.graphml").write_text(text, "utf-8")
    return igraph.Graph.Read_GraphML(str(folder / "g.graphml"))


def test_json_has_the_documented_shape(given):
    resolution = given("es", Post("1", "[Marta]{1} llegó. []{1}Estaba cansada.", author="ana"), id="1")
    [link] = resolution.links.values()
    post = {"id": "1", "parent": None, "author": "ana", "text": "Marta llegó. Estaba cansada."}
    name = {
        "post": "1",
        "start": 0,
        "end": 5,
        "head": [0, 5],
        "text": "Marta",
        "kind": "pronoun",
        "score": None,
        "confidence": None,
    }
    zero = name | {"start": 13, "end": 13, "head": [13, 19], "text": "", "kind": "zero"}
    edit = {"start": 13, "end": 19, "text": "Marta estaba", "original": "Estaba"}
    assert json.loads(written("json", resolution)) == {
        "id": "1",
        "lang": "es",
        "posts": [post | {"resolved": "Marta llegó. Marta estaba cansada.", "edits": [edit]}],
        "chains": [
            {"id": 0, "label": "Marta", "mentions": [name, zero | {"score": link.score}], "members": []}
        ],
    }


def test_text_shows_replies_under_their_parents(thread):
    assert written("text", thread).splitlines() == [
        "ana: La senadora criticó la reforma previsional 🎉",
        "  beto: @ana La senadora nunca entendió la reforma previsional",
        "    dani: La senadora estaba cansada.",
        "  caro: Hoy llueve. #ReformaPrevisional",
    ]


@pytest.mark.parametrize("sample", ["thread", "hostile", "plain text"])
def test_brackets_read_back_as_the_same_posts_and_mentions(request, given, tmp_path, sample):
    plain = r"[Eva]{1} wrote a\[0\]. [She]{1} left."
    resolution = given("en", plain) if sample == "plain text" else request.getfixturevalue(sample)
    document, path = resolution.document, tmp_path / "labels"
    path.write_text(written("brackets", resolution), "utf-8")
    [back] = read_documents([path], gold=True)
    assert {(p.author, p.parent, p.text.rstrip("\n")) for p in back.posts} == {
        (p.author, p.parent, p.text) for p in document.posts
    }
    assert {(back.posts[m.post].id, m.start, m.end, int(m.chain)) for m in back.marks} == {
        (document.post_of(mention).id, *document.span(mention), number)
        for number, chain in enumerate(document.chains, 1)
        for mention in chain.mentions
    }


def test_conllu_reads_back_with_the_same_chains(thread, tmp_path):
    (tmp_path / "t.conllu").write_text(written("conllu", thread), "utf-8")
    [back] = read_documents([tmp_path / "t.conllu"], gold=True)
    assert [[back.text(m) for m in chain.mentions] for chain in back.chains] == [
        ["La senadora", "Ella", ""],
        ["la reforma previsional", "la"],
    ]


def test_igraph_opens_the_graphml_and_its_chosen_edges_give_the_chains(thread, tmp_path):
    graph = read_graph(tmp_path, written("graphml", thread, thread))
    chosen = graph.subgraph_edges(graph.es.select(chosen=True))
    chains = [chosen.vs[part]["label"] for part in chosen.connected_components("weak")]
    assert chains == [["La senadora", "Ella", "∅ Estaba"], ["la reforma previsional", "la"]] * 2
    assert graph.ecount() > chosen.ecount()
    assert all(sum(json.loads(edge["votes"]).values()) == edge["score"] for edge in graph.es)


def test_graphml_holds_markup_as_text(hostile, tmp_path):
    assert read_graph(tmp_path, written("graphml", hostile)).vs["author"] == ["<img src=x>", r"\x1b[31m@raj"]


@pytest.mark.parametrize("to", ["text", "json", "brackets", "html", "graphml"])
def test_no_output_drives_the_terminal(hostile, to):
    assert not CONTROLS.search(written(to, hostile))


def test_json_keeps_hostile_text_exactly(hostile):
    posts = json.loads(written("json", hostile))["posts"]
    assert [post["text"] for post in posts] == [post.text for post in hostile.document.posts]


@pytest.mark.parametrize("to", ["text", "json", "brackets", "html"])
def test_a_thread_without_a_plugin_passes_through(to):
    assert "Guten Tag" in written(to, Resolution(Document("t", [Post("1", "Guten Tag")], "de")))


@pytest.mark.parametrize("to", ["text", "json", "conllu", "jsonlines", "brackets", "html", "graphml"])
def test_a_fault_in_the_input_leaves_a_whole_file_of_what_came_before(thread, to):
    def resolutions():
        yield thread
        raise EvocorefError("cut short")

    file = io.StringIO()
    with pytest.raises(EvocorefError, match="cut short"):
        write_results(resolutions(), to, file)
    assert file.getvalue().replace('"fault":"cut short"', '"fault":""') == written(
        to, thread
    )  # a page says so


def test_no_documents_give_an_empty_graph():
    assert ElementTree.fromstring(written("graphml")).find(".//{*}node") is None


def test_an_unknown_format_lists_the_choices():
    with pytest.raises(
        EvocorefError, match="text, json, conllu, jsonlines, brackets, graphml, csv, parquet, html"
    ):
        written("yaml")


def test_an_explanation_gives_the_largest_votes_first_and_sums_the_rest(thread):
    block = explained(thread).split("\n\n")[1].splitlines()
    assert block[0] == '"Ella" (post 2) -> "La senadora" (post 1)'
    scores = [float(line.split()[0]) for line in block[1:10]]
    assert scores[:8] == sorted(scores[:8], key=abs, reverse=True)
    assert block[9].endswith("32 other votes")
    assert sum(scores) == pytest.approx(float(block[10].split()[1]))
    assert "runner-up" in block[11] and "loses most (-1.750) because heuristic_8[0]" in block[-1]


def test_all_votes_are_given_on_request_and_in_json(thread):
    assert explained(thread, all_votes=True).count("heuristic_") == 40 * 3 * len(thread.links)
    links = json.loads(explained(thread, to="json", unlinked=True))["links"]
    assert len(links) == len(thread.mentions)
    assert all(sum(vote["score"] for vote in link["votes"]) == link["score"] for link in links)


def test_an_explanation_does_not_drive_the_terminal(hostile):
    assert not CONTROLS.search(explained(hostile) + explained(hostile, to="json"))
