"""The hybrid on text. Training uses a small real encoder; the shipped models use their own."""

import json
import shutil
import subprocess
import sys
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import evocoref
import evocoref_amr
from evocoref import registry, scoring
from evocoref.formats import documents_from
from evocoref.frontends import load_parser
from evocoref.linguistics import Tree
from evocoref.resolving.user_graphs import UserGraphs
from evocoref.resolving.voter import Voter
from evocoref.scoring.evaluation import judged
from evocoref.storage.folders import cache_dir
from evocoref.training.caches.ballots import source_digest
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.voting.ballots import AS_CANDIDATE, JUDGED, UNCOVERED
from evocoref_amr.text.ud_graphs import derive_graph
from evocoref_neural.hybrid import TextNetworks
from evocoref_neural.linking.design import LinkingDesign
from evocoref_neural.linking.inputs import linking_inputs
from evocoref_neural.linking.module import LinkingScorer, joined, linking_example
from evocoref_neural.linking.training import encode_gold, train_linking_network
from evocoref_neural.pairs import Pairs
from evocoref_neural.text.inputs import fingerprint
from evocoref_neural.text.labels import labelled_pairs
from evocoref_neural.text.network import NETWORK_FILE
from evocoref_neural.text.scoring import PAIRS_AT_ONCE

SMALL = LinkingDesign(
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
FORMAT_1_LOG_ODDS = [-4.4, -5.6, 1.6, 2.6, 2.5, 2.1, 3.1, -3.7, -4.0, -2.9, -1.2, -1.0, -1.3, 0.9, -0.2, 0.1]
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
    return encode_gold(gold, voter, SMALL)


@pytest.fixture(scope="module")
def ensemble(data):
    return train_linking_network(data, replace(SMALL, learning_rate=0.02), seed=0)


def test_a_ud_derived_graph_has_roles_names_and_re_entrancy():
    graph = derive_graph(Tree(parsed("Ana Ruiz wants to sell her bike.").sentences[0], 0, 0))
    concepts = [node.concept for node in graph.nodes]
    assert concepts[0] == "want"
    assert graph.nodes[concepts.index("name")].attributes == (("op1", "Ana"), ("op2", "Ruiz"))
    assert {(concepts[source], role, concepts[target]) for source, role, target in graph.edges} == {
        ("want", "ARG0", "name"),
        ("want", "ARG2", "sell"),
        ("sell", "ARG0", "name"),
        ("sell", "ARG1", "bike"),
        ("bike", "poss", "her"),
    }


def test_own_amrs_are_laid_over_the_sentences_that_they_match(tmp_path):
    (tmp_path / "own.amr").write_text(AMR)
    document = parsed("Look at that. The boy doesn't want to lose his bike!")
    UserGraphs([tmp_path / "own.amr"]).attach([document], "en")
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
        UserGraphs([tmp_path / "bare.amr"])


def examples(data, ensemble):
    for labels, (states, attention) in data:
        inputs = linking_inputs(
            labels.mentions, ensemble.standardiser(states), attention, ensemble.graph_encoder
        )
        yield labels.mentions.document, linking_example(inputs, labels.labelled_pairs, labels.chains, 1.0)


def in_torch(ensemble, member, inputs):
    scorer = LinkingScorer(ensemble.design, inputs)
    scorer.load_state_dict({name: torch.tensor(array) for name, array in ensemble.scorers[member].items()})
    return scorer.eval().requires_grad_(False)


def test_each_scorer_learns_and_holds_out_one_fold(ensemble, data):
    losses = np.zeros((2, 2))  # by scorer and fold
    for document, example in examples(data, ensemble):
        [fold] = ensemble.not_trained_on(fingerprint(document))
        losses[:, fold] += [in_torch(ensemble, n, example.inputs).loss(example).item() for n in range(2)]
    assert losses[0, 1] < losses[1, 1]
    assert losses[1, 0] < losses[0, 0]
    guessing = sum(np.log1p(np.bincount(labels.mentions.pairs.anaphors)).sum() for labels, _ in data)
    assert losses.trace() < 0.6 * guessing


def test_numpy_scores_as_torch_trained(ensemble, data):
    inputs = joined([example for _, example in examples(data, ensemble)]).inputs
    assert len(inputs.later) > PAIRS_AT_ONCE
    trained = np.mean([in_torch(ensemble, n, inputs)(inputs).numpy() for n in range(2)], 0)
    assert ensemble.scores(inputs, [0, 1])[1] == pytest.approx(trained, abs=1e-3)


def test_partial_labels_train_only_the_pairs_that_they_cover():
    """A name, an unmarked pronoun, a verb, then a pronoun that means the name and one that means nothing."""
    ends = np.tril_indices(5, -1)
    coverage = np.array([AS_CANDIDATE, UNCOVERED, UNCOVERED, JUDGED, JUDGED])
    kept = labelled_pairs(Pairs(*ends, None, None), np.array([0, -1, -1, 0, -1]), coverage, np.arange(5) == 2)
    assert np.transpose(ends)[kept].tolist() == [[3, 0], [3, 2], [4, 0], [4, 3]]


def test_a_training_document_is_scored_only_by_the_scorer_that_never_saw_it(ensemble, gold, voter):
    def votes(scorers):
        network = copy(ensemble)
        network.scorers = scorers
        with_network = replace(voter, network=network)
        column = with_network.ballots(with_network.graph(gold[:1])).links[0]
        return column.values[column.codes].tolist()

    [fold] = ensemble.not_trained_on(fingerprint(gold[0]))
    held_it_out, other = ensemble.scorers[fold], ensemble.scorers[1 - fold]
    assert votes(ensemble.scorers) == votes([held_it_out, held_it_out]) != votes([other, other])


def test_networks_come_back_from_disk_unchanged(ensemble, tmp_path):
    ensemble.save(tmp_path)
    assert TextNetworks(SMALL).load(tmp_path).key == ensemble.key
    (tmp_path / NETWORK_FILE).write_bytes((tmp_path / NETWORK_FILE).read_bytes()[:500])
    with pytest.raises(evocoref.InputError, match="damaged"):
        TextNetworks(SMALL).load(tmp_path)


def test_a_network_of_format_1_scores_as_its_release_did_and_is_saved_unchanged(voter, tmp_path):
    shutil.copy(SAMPLE, tmp_path / NETWORK_FILE)
    network = TextNetworks(SMALL).load(tmp_path)
    [scores] = network.score_documents(voter.graph([parsed("Nadia sold her bike. She misses it.")]))
    assert scores.log_odds == pytest.approx(FORMAT_1_LOG_ODDS, abs=0.15)  # some processors use bfloat16
    network.save(tmp_path / "saved")
    assert TextNetworks(SMALL).load(tmp_path / "saved").key == network.key


def test_too_few_documents_to_train_a_network(data):
    with pytest.raises(evocoref.EvocorefError, match="--init"):
        train_linking_network(data[:1], SMALL, seed=0)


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


def test_own_amrs_change_what_a_graph_encoder_reads(ensemble, voter, tmp_path):
    (tmp_path / "own.amr").write_text(AMR)
    derived, given = (parsed("The boy doesn't want to lose his bike.") for _ in range(2))
    UserGraphs([tmp_path / "own.amr"]).attach([given], "en")
    first, second = (next(ensemble.score_documents(voter.graph([one]))) for one in (derived, given))
    assert first.latents[0].shape == second.latents[0].shape
    assert not np.allclose(first.latents[0], second.latents[0])


def test_a_hybrid_without_a_graph_encoder_says_that_own_amrs_change_nothing(tmp_path):
    (tmp_path / "own.amr").write_text(AMR)
    command = "resolve", "--model", "en-hybrid", "--off", "latent", "--graphs", tmp_path / "own.amr"
    command += "--rewrite", "all"
    text = "The boy doesn't want to lose his bike."
    done = subprocess.run(
        [sys.executable, "-m", "evocoref", *command, "--text", text], capture_output=True, text=True
    )
    assert done.stdout.strip() == "The boy doesn't want to lose the boy's bike."
    assert "reads no graphs" in done.stderr


def test_each_thread_gets_its_languages_hybrid_and_fills_no_cache(own_cache):
    texts = {"en": "Nadia sold the old bike. She misses it.", "es": "Marta vendió la bici. Ella la extraña."}
    threads = [[{"id": lang, "text": text, "lang": lang}] for lang, text in texts.items()]
    for result in evocoref.load("hybrid").pipe(threads):
        assert result.chains[0].label in ("Nadia", "Marta")
        assert "antecedent_score" in {vote.gene for vote in result.explain()[0].chosen.votes}
    assert not (cache_dir() / "states").exists()


def test_adapting_a_hybrid_leaves_its_network_as_it_is(tmp_path):
    shipped = registry.language("es").models["es-hybrid"]
    labels = Path(__file__).parents[2] / "examples" / "labelled.jsonl"
    run = evocoref.evolve(labels, init="es-hybrid", generations=30, out=tmp_path / "run")
    networks = registry.vote_set("es", "hybrid").network
    assert networks.load(run.folder).key == networks.load(shipped.parent).key
    assert set(json.loads(shipped.read_text("utf-8"))["weights"]) <= set(run.weights)
    assert (
        evocoref.load(run.folder)("Marta llegó. Estaba cansada.").resolved
        == "Marta llegó. Marta estaba cansada."
    )


@pytest.mark.parametrize(("corpus", "lang", "least"), [("en_gum", "en", 72.5), ("es_ancora", "es", 68)])
def test_the_shipped_hybrids_keep_their_scores_on_a_slice_of_dev(shared, corpus, lang, least):
    gold, words = [], 0
    for document in evocoref.read_documents([shared / "corpora" / corpus / "dev.conllu.gz"], gold=True):
        gold.append(document)
        words += sum(len(sentence.words) for sentence in document.sentences)
        if words >= 2000:
            break

    pairs = judged(evocoref.load(f"{lang}-hybrid"), gold)
    assert scoring.score((key, result.document) for key, result in pairs).conll >= least


def test_building_the_hybrid_sets_does_not_import_torch():
    script = (
        "import sys, evocoref_amr, evocoref_neural.hybrid; from evocoref import registry;"
        "[registry.vote_set(lang, 'hybrid') for lang in ('en', 'amr')]; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_cached_ballots_depend_on_the_graph_encoders_source(voter, ensemble, tmp_path, monkeypatch):
    """The encoder is in another package than the ensemble and the votes."""
    voter = replace(voter, network=ensemble)
    before = source_digest(voter)
    (tmp_path / "added.py").write_text("LAYERS = 3\n")
    monkeypatch.setattr(evocoref_amr, "__path__", [*evocoref_amr.__path__, str(tmp_path)])
    assert source_digest(voter) != before
