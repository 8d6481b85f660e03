"""The hybrid on text. Training uses a small real encoder; the shipped models use their own."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import evocoref
from evocoref import registry
from evocoref.formats import documents_from
from evocoref.frontends import load_parser
from evocoref.linguistics import Tree
from evocoref.resolving.own_graphs import OwnGraphs
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref_amr.text import NETWORK
from evocoref_amr.text.committee import TextCommittee
from evocoref_amr.text.design import TextDesign
from evocoref_amr.text.training import antecedent_loss, fit, labelled_examples
from evocoref_amr.text.ud_graphs import derive_graph

SMALL = TextDesign(
    "sentence-transformers/all-MiniLM-L6-v2",
    2,
    node_width=8,
    latent=4,
    width=8,
    pair_width=8,
    folds=2,
    epochs=12,
)
SAMPLE = Path(__file__).parents[1] / "data" / "text-network-1.safetensors"
AMR = """# ::id 1
# ::tok The boy does n't want to lose his bike .
(w / want-01~e.4 :polarity - :ARG0 (b / boy~e.1) :ARG1 (l / lose-02~e.6 :ARG0 b :ARG1 (k / bike~e.8 :poss b)))
"""


def parsed(text):
    documents = documents_from(text)
    load_parser(registry.language("en").parsing).parse(documents)
    return documents[0]


@pytest.fixture(scope="module")
def voter():
    return Voter(registry.language("en"), registry.vote_set("en", "hybrid"))


@pytest.fixture(scope="module")
def gold():
    return load_gold([bundled_parses("en")])[:60]


@pytest.fixture(scope="module")
def data(gold, voter):
    return labelled_examples(gold, voter, SMALL)


@pytest.fixture(scope="module")
def committee(data):
    return fit(data, replace(SMALL, learning_rate=0.02), seed=0)


def test_a_ud_derived_graph_has_roles_names_and_re_entrancy():
    graph = derive_graph(Tree(parsed("Ana Ruiz wants to sell her bike.").sentences[0], 0, 0))
    concepts = [node.concept for node in graph.nodes]
    assert concepts[0] == "want"
    assert graph.nodes[concepts.index("name")].attributes == ((":op1", "Ana"), (":op2", "Ruiz"))
    assert {(concepts[source], role, concepts[target]) for source, role, target in graph.edges} == {
        ("want", ":ARG0", "name"),
        ("want", ":ARG2", "sell"),
        ("sell", ":ARG0", "name"),
        ("sell", ":ARG1", "bike"),
        ("bike", ":poss", "her"),
    }


def test_own_amrs_are_laid_over_the_sentences_that_they_match(tmp_path):
    (tmp_path / "own.amr").write_text(AMR)
    document = parsed("Look at that. The boy doesn't want to lose his bike!")
    assert OwnGraphs([tmp_path / "own.amr"]).attach([document]) == 1
    first, second = document.sentences
    assert first.graph is None
    assert [second.words[node.words[0]].form for node in second.graph.nodes] == [
        "want",
        "boy",
        "lose",
        "bike",
    ]
    (tmp_path / "bare.amr").write_text("# ::snt Hi\n(h / hello)\n")
    with pytest.raises(evocoref.InputError, match="no graph here is aligned"):
        OwnGraphs([tmp_path / "bare.amr"])


def test_each_scorer_learns_and_is_blind_to_its_own_fold(committee, data):
    losses = np.zeros((2, 2))  # by scorer and fold
    with torch.no_grad():
        for example, chains in data:
            labelled = committee.reader.read(example), committee.reader.tensor(chains)
            losses[:, committee.folds[example.fingerprint]] += [
                antecedent_loss(s, labelled).item() for s in committee.scorers
            ]
    assert losses[0, 1] < losses[1, 1]
    assert losses[1, 0] < losses[0, 0]
    guessing = sum(np.log1p(np.bincount(example.anaphors)).sum() for example, _ in data)
    assert losses.trace() < 0.6 * guessing


def test_a_training_document_is_scored_only_by_the_scorer_that_never_saw_it(committee, data, gold, voter):
    def votes(scorers):
        own = replace(voter, network=replace(committee, scorers=scorers))
        column = own.ballots(own.graph(gold[:1])).links[0]
        return column.values[column.codes].tolist()

    blind = committee.scorers[committee.folds[data[0][0].fingerprint]]
    other = next(scorer for scorer in committee.scorers if scorer is not blind)
    assert votes(committee.scorers) == votes([blind, blind]) != votes([other, other])


def test_networks_come_back_from_disk_unchanged(committee, tmp_path):
    committee.save(tmp_path)
    assert TextCommittee.load(tmp_path / NETWORK).key == committee.key
    (tmp_path / NETWORK).write_bytes((tmp_path / NETWORK).read_bytes()[:500])
    with pytest.raises(evocoref.InputError, match="damaged"):
        TextCommittee.load(tmp_path / NETWORK)


def test_a_network_of_format_1_still_scores(voter, gold):
    own = replace(voter, network=TextCommittee.load(SAMPLE))
    column = own.ballots(own.graph(gold[:3])).links[0]
    assert column.name == "antecedent_score"
    assert column.values.max() > 0 > column.values.min()


def test_too_few_documents_to_train_a_network(data):
    with pytest.raises(evocoref.EvocorefError, match="--init"):
        fit(data[:1], SMALL, seed=0)


def test_neural_and_linguistic_votes_add_up():
    result = evocoref.load("en-hybrid")("Nadia sold her bike. She misses it.")
    texts = [[result.document.text(mention) for mention in chain.mentions] for chain in result.chains]
    assert texts == [["Nadia", "her", "She"], ["her bike", "it"]]
    for decision in result.explain():
        heuristics = {vote.gene.partition("[")[0] for vote in decision.chosen.votes}
        assert {"antecedent_score", "type_pair"} <= heuristics
        assert sum(vote.score for vote in decision.chosen.votes) == pytest.approx(decision.chosen.score)


def test_a_pronoun_may_stand_for_a_clause_and_is_then_left_as_written():
    text = "The council closed the library. This angered many people."
    result = evocoref.load("en-hybrid")(text)
    [chain] = result.chains
    assert [(result.document.text(m), m.kind) for m in chain.mentions] == [
        ("closed", "event"),
        ("This", "pronoun"),
    ]
    assert result.resolved == text


@pytest.mark.parametrize("text", ["", "Yes.", "Rain", "Ana 🎉\n\nhttps://example.org"])
def test_texts_with_nothing_to_link(text):
    assert evocoref.load("en-hybrid")(text).chains == []


def test_own_amrs_change_what_the_network_reads(tmp_path):
    (tmp_path / "own.amr").write_text(AMR)
    text = "The boy doesn't want to lose his bike."
    derived, own = (
        evocoref.load("en-hybrid", graphs=graphs)(text) for graphs in ([], [tmp_path / "own.amr"])
    )
    assert own.resolved == derived.resolved == "The boy doesn't want to lose the boy's bike."
    assert own.explain()[0].chosen.votes != derived.explain()[0].chosen.votes


def test_adapting_a_hybrid_leaves_its_network_as_it_is(tmp_path):
    shipped = registry.language("es").models["es-hybrid"]
    labels = Path(__file__).parents[2] / "examples" / "labelled.jsonl"
    run = evocoref.evolve(labels, init="es-hybrid", generations=30, out=tmp_path / "run")
    assert TextCommittee.load(run.folder / NETWORK).key == TextCommittee.load(shipped.with_name(NETWORK)).key
    assert set(json.loads(shipped.read_text("utf-8"))["weights"]) <= set(run.weights)
    assert (
        evocoref.load(run.folder)("Marta llegó. Estaba cansada.").resolved
        == "Marta llegó. Marta estaba cansada."
    )
