import gzip
import io
import re
import shutil
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import penman
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amr.samples import DATA, chains, read
from evocoref.errors import InputError
from evocoref.formats.writers.results import write_results
from evocoref.resolution import Resolution
from evocoref_amr.drawing import draw_sentence
from evocoref_amr.formats import MSAMR, PENMAN, UMR
from evocoref_amr.network.examples import GraphExample


def written(documents, to):
    file = io.StringIO()
    write_results(map(Resolution, documents), to, file)
    return file.getvalue()


def edited(tmp_path, name, old, new):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    text = (DATA / name).read_text(encoding="utf-8")
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new, 1), encoding="utf-8")
    return tmp_path / name


def test_umr_chains_are_its_same_entity_and_same_event_links():
    [document] = read(DATA / "shop.umr")
    assert document.lang == "amr"
    assert chains(document) == [["0:s1o", "1:s2o"], ["0:s1p", "1:s2p"], ["0:s1c", "1:s2c"]]
    assert [node.words for node in document.sentences[0].graph.nodes] == [(1,), (0,), (), (3,)]


def test_penman_keeps_alignments_and_turns_only_inverted_roles_round():
    [document] = read(DATA / "police.amr")
    first, second = (sentence.graph for sentence in document.sentences)
    assert [(node.concept, node.words) for node in first.nodes[:2]] == [("search-01", (2,)), ("police", (1,))]
    assert (2, "consist-of", 3) in first.edges
    assert (3, "ARG1", 1) in second.edges


def test_msamr_has_speakers_and_implicit_roles():
    [document] = read(DATA / "police.xml")
    assert [post.author for post in document.posts] == ["ana", "ben"]
    assert chains(document) == [["0:p", "1:t"], ["0:s2", "1:lARG1"]]


@pytest.mark.parametrize("place", ["data/multisentence/ms-amr-split/train", "../elsewhere"])
def test_msamr_finds_its_graphs_in_the_ldc_release(tmp_path, monkeypatch, place):
    release = tmp_path / "release"
    for name, folder in (("police.amr", "data/amrs/unsplit"), ("police.xml", place)):
        (release / folder).mkdir(parents=True)
        shutil.copy(DATA / name, release / folder)
    if place == "../elsewhere":
        with pytest.raises(InputError, match=r"line 5: .*EVOCOREF_AMRS"):
            read(release / place)
        monkeypatch.setenv("EVOCOREF_AMRS", str(release))
    assert len(read(release / place)[0].chains) == 2


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("shop.umr", "(s1c :same-entity s2c)", "(s1c :same-entity s9z)", "line 50: .*variable s9z"),
        ("shop.umr", "(s1c :same-entity s2c)", "(s1c :same-entity)", "line 50: malformed link"),
        ("shop.umr", "(s2a / after", "(s2a", "line 36: a node has no concept"),
        ("shop.umr", "(s2a /", "(s2c /", "line 36: .*defined twice"),
        ("police.amr", "brick)))", "brick))", "line 3: .*never ends"),
        ("police.amr", "brick)))", "brick))))", "line 6: text after the end"),
        ("police.amr", ":ARG0 (p / police~e.1)", ":ARG0", "line 4: .*has no value"),
        (
            "police.amr",
            "(b / brick)",
            "(b / brick :mod " * 300 + "1" + ")" * 300,
            "line 6: .*nests more than",
        ),
        ("police.amr", ":ARG0 (p", ":mod:ARG0 (p", "line 4: .*has no value"),
        ("police.xml", 'variable="t"', 'variable="zz"', "line 12: .*variable zz"),
        ("police.xml", "</identity>", "", "line 19: malformed XML"),
        ("police.xml", "<identity>", "<a>" * 50, "line 9: .*nests more than"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read(edited(tmp_path, name, old, new))


def test_xml_loads_no_external_entity(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    doctype = f'[<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]'
    with pytest.raises(InputError, match="line 2: XML entities are not read"):
        read(edited(tmp_path, "police.xml", 'SYSTEM "msamr.dtd"', doctype))


@pytest.mark.parametrize(("old", "new"), [("open-01))))", "open-01))))\ng"), ('"Zoë"))', '"Zoë")')])
def test_the_slips_of_the_umr_release_are_mended_aloud(tmp_path, caplog, old, new):
    [document], [clean] = read(edited(tmp_path, "shop.umr", old, new)), read(DATA / "shop.umr")
    assert [s.graph for s in document.sentences] == [s.graph for s in clean.sentences]
    assert "shop.umr, line" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"), [("s1c: 4-40", "past the sentence"), ("s9z: 4-4", "names s9z"), ("s1c 4", "malformed")]
)
def test_a_bad_alignment_is_a_warning(tmp_path, caplog, line, cause):
    [document], [clean] = read(edited(tmp_path, "shop.umr", "s1c: 4-4", line)), read(DATA / "shop.umr")
    assert chains(document) == chains(clean)
    assert re.search(f"shop.umr, line 17: an alignment is ignored.*{cause}", caplog.text)


@pytest.mark.parametrize("name", ["shop.umr", "police.amr", "police.xml"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, name):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text((DATA / name).read_text(encoding="utf-8"), "utf-8-sig", newline="\r\n")
    [ours], [clean] = read(tmp_path / name), read(DATA / name)
    assert (ours.sentences, ours.chains, ours.posts) == (clean.sentences, clean.chains, clean.posts)


def test_msamr_is_read_back_as_written(tmp_path):
    shutil.copy(DATA / "police.amr", tmp_path)
    [document] = read(DATA / "police.xml")
    (tmp_path / "again.xml").write_text(written([document, document], "msamr"))
    assert [(d.chains, d.posts) for d in read(tmp_path / "again.xml")] == [
        (document.chains, document.posts)
    ] * 2


def test_the_merged_graph_has_one_node_for_each_chain():
    graph = penman.decode(written(read(DATA / "police.xml"), "penman"))
    concepts = {variable: concept for variable, _, concept in graph.instances()}
    edges = {(concepts[source], role, concepts[target]) for source, role, target in graph.edges()}
    assert "they" not in concepts.values()
    assert edges >= {
        ("search-01", ":ARG0", "police"),
        ("leave-11", ":ARG0", "police"),
        ("leave-11", ":ARG1", "shop"),
    }


def test_a_drawing_has_every_node_and_edge_and_keeps_text_as_text(tmp_path):
    [document] = read(edited(tmp_path, "shop.umr", "/ after", '/ "<b>&"'))
    mention = document.chains[1].mentions[1]
    drawing = ElementTree.fromstring(draw_sentence(document, 1, {mention: {"data-chain": "1"}}))
    assert [group.findtext("text") for group in drawing.iterfind("g[@data-chain]")] == ["person"]
    assert "<b>&" in [group.findtext("text") for group in drawing.iterfind("g")]
    assert len(drawing.findall("path")) == len(document.sentences[1].graph.edges)


@pytest.mark.parametrize(
    "pattern", ["cs_umr/dev/*", "cs_umr/*train/*00.*", "en_umr/*/*", "en_amr/*", "formats/*.txt"]
)
def test_every_node_of_the_corpora_is_read(shared, pattern):
    for path in (shared / "corpora").glob(pattern):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            text = re.sub(r'(?m)^(#|Words:).*|"[^"\n]*"', "", file.read())
        variables = re.findall(r"\(\s*([^\s()/]+)\s*/\s*(?!sentence\b)\S", text)
        nodes = [node for d in read(path) for s in d.sentences for node in s.graph.nodes]
        assert [node.variable for node in nodes if not re.match(r"sentence\b", node.concept)] == variables, (
            path
        )


PIECES = st.sampled_from(
    [*'()/:"#~<>&- \n\\', ":ARG0-of", "~e.9", " s1c ", "# alignment:\n", "# ::id x\n", "é"]
)


@settings(max_examples=150)
@pytest.mark.parametrize(
    ("format", "name"), [(UMR, "shop.umr"), (PENMAN, "police.amr"), (MSAMR, "police.xml")]
)
@given(edits=st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 12), PIECES), min_size=1, max_size=3))
def test_any_damage_gives_usable_documents_or_our_own_error(format, name, edits):
    text = (DATA / name).read_text(encoding="utf-8")
    for start, length, piece in edits:
        start %= len(text)
        text = text[:start] + piece + text[start + length :]
    documents = []
    with suppress(InputError):
        documents = list(format.read(Path(DATA / name), text.splitlines(keepends=True)))
    for document in documents:
        assert len(GraphExample.of(document).profiles) == sum(len(s.graph.nodes) for s in document.sentences)
        assert penman.decode(written([document], "penman")).top
        assert all(
            draw_sentence(document, n, {}).endswith("</svg>")
            for n, s in enumerate(document.sentences)
            if s.graph.nodes
        )
