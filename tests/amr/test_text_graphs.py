"""The chains of a text on the nodes of its graphs: in `--to penman`, and for the graph encoder."""

import io
import json
from dataclasses import replace
from pathlib import Path

import penman
import pytest

import evocoref
from evocoref import registry
from evocoref.document import Chain, Mention
from evocoref.formats import documents_from
from evocoref.formats.writers.results import write_results
from evocoref.frontends import load_parser
from evocoref.resolution import Resolution
from evocoref.search.names import names_in
from evocoref_amr.amrlib_parser import align
from evocoref_amr.text.document_graph import ROLES, document_graph

NADIA = '(p / person :name (n / name :op1 "Nadia"))'
OMAR = '(q / person :name (m / name :op1 "Omar"))'


@pytest.fixture(autouse=True)
def _isolated(own_cache):
    """Replaces the package's fixture, to keep spaCy's models in the cache."""


def parsed(text, *amrs):
    """Parse a text, and align AMRs to its first sentences."""
    [document] = documents = documents_from(text)
    load_parser(registry.language("en").parsing).parse(documents)
    for sentence, amr in zip(document.sentences, amrs, strict=False):
        sentence.graph = align(amr, sentence)
    return document


def written(document, to):
    write_results([Resolution(document)], to, file := io.StringIO())
    return file.getvalue()


def merged_edges(document, *chains):
    """Merge chains of (sentence, head, words), and return the edges, with a name or concept for each node."""
    chains = [Chain([Mention(*mention) for mention in chain]) for chain in chains]
    graph = penman.decode(written(replace(document, chains=chains), "penman"))
    label = {variable: concept for variable, _, concept in graph.instances()}
    label |= {s: graph.attributes(t, ":op1")[0].target.strip('"') for s, _, t in graph.edges(role=":name")}
    return {f"{label[source]} {role} {label[target]}" for source, role, target in graph.edges()}


@pytest.mark.parametrize(
    ("noun", "amr"),
    [
        ("teacher", "(p / person :ARG0-of (t / teach-01))"),
        ("senator", "(p / person :ARG0-of (h / have-org-role-91 :ARG2 (s / senator)))"),
        ("American", '(p / person :mod (c / country :name (n / name :op1 "America")))'),
    ],
)
def test_a_pronoun_merges_with_the_person_and_not_with_the_nouns_concept(noun, amr):
    document = parsed(
        f"The {noun} arrived. She sang.", f"(a / arrive-01 :ARG1 {amr})", "(s / sing-01 :ARG0 (x / she))"
    )
    assert "sing-01 :ARG0 person" in merged_edges(document, [(0, 1, (0, 1)), (1, 0, (0,))])


@pytest.mark.parametrize("amrs", [[], [f"(a / arrive :ARG0 (x / and :op1 {NADIA} :op2 {OMAR}))"]])
def test_a_coordination_is_not_merged_with_its_first_part(amrs):
    document = parsed("Nadia and Omar arrived. They sang. She left.", *amrs)
    edges = merged_edges(document, [(0, 0, (0, 1, 2)), (1, 0, (0,))], [(0, 0, (0,)), (2, 0, (0,))])
    assert {
        "arrive :ARG0 and",
        "and :op1 Nadia",
        "and :op2 Omar",
        "sing :ARG0 and",
        "leave :ARG0 Nadia",
    } <= edges


def test_an_apposition_is_one_node_with_no_edge_to_itself():
    edges = merged_edges(parsed("Nadia, a lawyer, arrived."), [(0, 0, (0,)), (0, 3, (2, 3))])
    assert edges == {"multi-sentence :snt1 arrive", "arrive :ARG0 Nadia", "Nadia :name name"}


def test_a_mention_without_a_node_is_left_out():
    document = parsed(
        "Nadia lost her key. She sighed.", f"(l / lose-02 :ARG0 {NADIA} :ARG1 (k / key :poss p))"
    )
    edges = merged_edges(document, [(0, 0, (0,)), (0, 2, (2,)), (1, 0, (0,))])
    assert {"key :poss Nadia", "sigh :ARG0 Nadia"} <= edges


def test_the_graph_encoder_reads_an_amrs_roles_and_named_nodes():
    document = parsed("Nadia thanked Omar.", f"(t / thank-01 :ARG0 {NADIA} :ARG1 {OMAR})")
    graph = document_graph(document, registry.language("en").grammar.profiles(document))
    edges = {(*ends, ROLES[role]) for ends, role in zip(graph.edges.T.tolist(), graph.roles, strict=True)}
    nadia, omar = graph.mention_nodes
    assert {(0, nadia, "ARG0"), (0, omar, "ARG1")} <= edges


def test_text_with_graphs_is_still_text(tmp_path):
    (tmp_path / "mine.amr").write_text("# ::tok Nadia sold her bike .\n(s / sell-01~e.1)\n")
    result = evocoref.load("en", graphs=tmp_path / "mine.amr", write_graphs=True)("Nadia sold her bike.")
    assert result.document.sentences[0].graph and names_in(result).spellings
    assert json.loads(written(result.document, "jsonlines"))["clusters"] == [[[0, 0], [2, 2]]]
    with pytest.raises(evocoref.EvocorefError, match="is text"):
        written(result.document, "msamr")


def test_any_export_is_written_as_graphs_that_can_be_read_back(cli):
    texts = [
        (
            "en",
            'Ana "Q" O\'Neil (a/b) said: ~e.1 #tag :ARG0 \x1b[31m \\ https://example.org/a?b 🎉. She left.',
        ),
        ("es", "Marta llegó. Estaba cansada."),
        ("ja", "猫がいる。"),
    ]
    Path("posts.json").write_text(
        json.dumps([{"id": n, "lang": t[0], "text": t[1]} for n, t in enumerate(texts)])
    )
    done = cli("resolve", "posts.json", "--model", "plain", "--to", "penman")
    assert done.code == 0 and "\x1b" not in done.out
    Path("merged.amr").write_text(done.out, "utf-8")
    [document] = evocoref.read_documents(["merged.amr"])
    spanish = document.sentences[-2].graph
    assert len(document.sentences) == len(texts)
    assert [role for _, role, target in spanish.edges if spanish.nodes[target].concept == "person"] == [
        "ARG0"
    ] * 2
