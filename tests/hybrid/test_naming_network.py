"""Fine-tuning a small real encoder: its examples, its training, and the network that comes of it."""

import subprocess
import sys
from copy import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

import evocoref
from evocoref import Document, Post, registry
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import load_gold, parse_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref_neural.encoder.torch_runner import TorchRunner
from evocoref_neural.naming.batches import PART_WINDOWS, ExamplePart, parts_of
from evocoref_neural.naming.design import NamingDesign, NamingSchedule
from evocoref_neural.naming.examples import read_examples, write_examples
from evocoref_neural.naming.inputs import EARLIER_NAMES, LATER_NAMES, decisions_of
from evocoref_neural.naming.labelling import labelled_examples, unlabelled_examples
from evocoref_neural.naming.module import NamingModule, loss
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.naming.running import (
    evaluate,
    on_device,
    option_scores,
    prepared_parts,
    with_teacher_targets,
)
from evocoref_neural.naming.training import train_naming_network
from evocoref_neural.text.network import NETWORK_FILE
from evocoref_neural.training import TrainingCheckpoint
from evocoref_neural.unweighed import write_record

SMALL = NamingDesign(
    "sentence-transformers/all-MiniLM-L6-v2", None, 2, 1, 96, rank=8, width=32, pair_width=16
)
QUICK = NamingSchedule(epochs=3, encoder_rate=1e-3, scorer_rate=1e-2, batch_pieces=256)
ENCODER, CPU = SMALL.build_encoder(), torch.device("cpu")


def voter_of(lang):
    return Voter(registry.language(lang), registry.vote_set(lang, "hybrid"))


def marked(lang, text, tmp_path):
    (tmp_path / "marked.txt").write_text(text, "utf-8")
    return load_gold([tmp_path / "marked.txt"], lang)


def whole(example):
    return ExamplePart(example, example.inputs.request.tokens.spans(SMALL.window), example.options)


@pytest.fixture(scope="module")
def gold():
    return load_gold([bundled_parses("en")])[:70]


@pytest.fixture(scope="module")
def examples(gold):
    return list(labelled_examples(gold, voter_of("en"), ENCODER))


@pytest.fixture(scope="module")
def folder(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    train_naming_network(SMALL, QUICK, examples[:55], {"dev": examples[55:]}, folder, CPU)
    write_record(folder, "en")
    return folder


@pytest.fixture(scope="module")
def network(folder):
    return voter_of("en").votes.network.load(folder)


@pytest.fixture(scope="module")
def module(network):
    return NamingModule.from_network(network, CPU)


def right_names(document, example):
    """Each anaphor's head word, with those of its right names."""
    forms, request = [w.form for s in document.sentences for w in s.words], example.inputs.request
    later, earlier = request.sources[request.anaphors], request.sources[request.antecedents]
    sides = (later, earlier, EARLIER_NAMES), (earlier, later, LATER_NAMES)
    return {
        (forms[anaphors[pair]], forms[names[pair]])
        for anaphors, names, column in sides
        for pair in np.flatnonzero(example.targets[:, column])
    }


def test_every_name_of_an_anaphor_is_right_and_no_pronoun_is_one(tmp_path):
    [document] = marked(
        "en", "[Nadia]{1} met Tom. [The doctor]{1} smiled, and [she]{1} took [her]{1} bag.", tmp_path
    )
    [example] = labelled_examples([document], voter_of("en"), ENCODER)
    assert right_names(document, example) == {(a, n) for a in ("she", "her") for n in ("Nadia", "doctor")}


def test_a_name_may_follow_its_clitic(tmp_path):
    [document] = marked("es", "Ayer [le]{1} dije la verdad a [Marta]{1}.", tmp_path)
    [example] = labelled_examples([document], voter_of("es"), ENCODER)
    assert right_names(document, example) == {("le", "Marta")}


def test_a_graph_for_naming_has_a_tentative_subject_for_each_other_verb_of_the_third_person():
    document = Document("1", [Post("1", "Marta llegó. Estaba cansada, y yo dormí.")], "es")
    parse_gold([document])
    words = [word.form for sentence in document.sentences for word in sentence.words]

    def subjects(for_naming):
        profiles = voter_of("es").graph([document], for_naming).profiles
        return [(words[p.start], p.tentative) for p in profiles if p.kind == "zero"]

    assert subjects(False) == [("Estaba", False)]
    assert subjects(True) == [("llegó", True), ("Estaba", False)]


@pytest.mark.parametrize(
    ("text", "phrase", "number"),
    [
        ("Los que venden bolsas no pagan impuestos.", "Los que venden bolsas", "Plur"),
        ("Quien tiene dinero, manda.", "Quien tiene dinero", "Sing"),
    ],
)
def test_a_graph_for_naming_has_a_noun_phrase_for_a_spanish_free_relative(text, phrase, number):
    document = Document("1", [Post("1", text)], "es")
    parse_gold([document])

    def phrases(for_naming):
        profiles = voter_of("es").graph([document], for_naming).profiles
        return {(document.text(p.mention), p.number) for p in profiles if p.kind == "noun"}

    assert phrases(True) - phrases(False) == {(phrase, number)}


def test_examples_come_back_from_disk_unchanged(examples, module, tmp_path):
    write_examples(tmp_path / "examples.npz", examples[:5])
    read = read_examples(tmp_path / "examples.npz")
    assert [example[:2] for example in read] == [example[:2] for example in examples[:5]]
    assert evaluate(module, list(map(whole, read))) == evaluate(module, list(map(whole, examples[:5])))


def test_the_parts_of_a_long_document_ask_each_question_at_most_once(network, module, tmp_path):
    text = " ".join(f"[Ana{n}]{{{n}}} sold a bike, and [she]{{{n}}} left." for n in range(1, 150))
    [example] = labelled_examples(marked("en", text, tmp_path), voter_of("en"), ENCODER)
    parts = list(parts_of(example, SMALL.window))
    assert len(parts) > 1
    assert max(len(part.spans) for part in parts) == PART_WINDOWS + 2

    def asked(example):
        return example.inputs.request.sources[example.named_anaphors()].tolist()

    assert [word for part in parts for word in asked(part.example)] == asked(example)

    [taught] = with_teacher_targets(network, [example], CPU)
    for part in prepared_parts(module, [taught]):
        [scores] = option_scores(module, [part])
        given = part.example.targets[part.example.options]
        assert given == pytest.approx(part.example.probabilities(scores)[0], abs=0.01)
    assert asked(taught) == asked(example)


def test_it_learns_to_name_and_to_link_in_documents_that_it_never_saw(examples, module, folder):
    dev = prepared_parts(module, examples[55:])
    before, after = (evaluate(one, dev) for one in (NamingModule(SMALL, 0.0, CPU), module))
    for task in ("names", "links"):
        assert after[task] > max(before[task] + 15, 40)
    assert (folder / "loss.png").stat().st_size


def test_a_document_scores_the_same_in_any_batch(examples, module):
    parts = list(map(whole, examples[:8]))
    for part, together in zip(parts, option_scores(module, parts), strict=True):
        assert next(option_scores(module, [part])) == pytest.approx(together, abs=1e-2)


def test_numpy_scores_as_torch_trained(examples, network, module):
    trained = np.concatenate(list(option_scores(module, list(map(whole, examples[:8])))))

    def difference(network):
        scores = network.scores([example.inputs for example in examples[:8]])
        found = [table[example.options] for table, example in zip(scores, examples, strict=False)]
        return np.abs(np.concatenate(found) - trained).mean()

    exact, encoder = copy(network), replace(network.encoder)
    vars(encoder)["runner"] = TorchRunner(encoder.folder, 2, 1, encoder.adapters, "cpu")
    vars(exact)["encoder"] = encoder
    untuned = copy(network)
    vars(untuned)["encoder"] = ENCODER
    assert difference(exact) < 0.02
    assert difference(network) < 0.2 < difference(untuned)


def test_a_resumed_run_ends_as_an_unbroken_one(examples, tmp_path, monkeypatch):
    def run(name, resume=False, schedule=replace(QUICK, epochs=2)):  # noqa: B008
        train_naming_network(
            SMALL, schedule, examples[:6], {"dev": examples[6:9]}, tmp_path / name, CPU, resume
        )
        return (tmp_path / name / NETWORK_FILE).read_bytes()

    def write_and_stop(*arguments, write=TrainingCheckpoint.write):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(TrainingCheckpoint, "write", write_and_stop)
        run("broken")
    with pytest.raises(evocoref.InputError, match="other documents or settings"):
        run("broken", True, QUICK)
    assert run("broken", True) == run("unbroken")


def test_a_scorer_learns_over_a_frozen_encoder_and_scores_the_same_in_numpy(examples, tmp_path, own_cache):
    history = train_naming_network(
        SMALL.frozen(), replace(QUICK, scorer_rate=3e-3), examples[:55], {"dev": examples[55:]}, tmp_path, CPU
    )
    assert history[-1]["dev"] > 45
    network = voter_of("en").votes.network.load(tmp_path)
    module = NamingModule.from_network(network, CPU)
    [trained] = option_scores(module, prepared_parts(module, examples[:1]))
    assert network.scores([examples[0].inputs])[0][examples[0].options] == pytest.approx(trained, abs=0.02)


def test_joined_networks_give_the_mean_of_their_scores(examples, network):
    torch.manual_seed(0)
    first, second = (NamingModule(SMALL.frozen(), 0.0, CPU).to_network([name]) for name in "ab")
    both = NamingNetwork.joined([first, second])
    one, other, mean = (joined.scores([examples[0].inputs])[0] for joined in (first, second, both))
    assert np.abs(one - other).mean() > 0.05
    assert mean == pytest.approx((one + other) / 2, abs=1e-4)
    assert both.training_sets[0] == {"a", "b"}
    with pytest.raises(evocoref.EvocorefError, match="frozen"):
        NamingNetwork.joined([network, network])


def test_a_teacher_gives_probabilities_that_it_finds_best_itself(gold, network, module):
    unlabelled = unlabelled_examples(gold[:6], voter_of("en"), ENCODER)
    from_teacher = list(with_teacher_targets(network, unlabelled, CPU))
    for example in from_teacher:
        decisions = decisions_of(example.inputs.request.anaphors, example.inputs.request.antecedents)
        assert 0.1 < np.bincount(decisions.ravel(), example.targets.ravel()).max() < 1.01
    [(text, batch)] = on_device(module, [list(map(whole, from_teacher))])
    scores = module.eval()(text, batch).detach()
    assert loss(scores, batch) < min(loss(scores + 0.5, batch), loss(scores - 0.5, batch))


def test_from_the_command_line_to_a_model_whose_names_are_a_vote(gold, folder, tmp_path):
    for name, documents in {"train": gold[:8], "dev": gold[8:11], "other": gold[55:]}.items():
        with (tmp_path / f"{name}.conllu").open("w", encoding="utf-8") as file:
            write_conllu(documents, file)
    flags = f"--lang en --encoder {SMALL.encoder} --layers 1 --epochs 1 --teacher {folder}"
    command = f"train train.conllu --dev dev.conllu --unlabelled other.conllu --out net {flags}".split()
    done = subprocess.run(
        [sys.executable, "-m", "evocoref", *command], cwd=tmp_path, capture_output=True, text=True
    )
    assert "--heuristics hybrid --init net" in done.stderr
    assert len(voter_of("en").votes.network.load(tmp_path / "net").training_sets[0]) == 8
    with pytest.raises(evocoref.InputError, match="no weights yet"):
        evocoref.load(tmp_path / "net")

    run = evocoref.evolve(
        tmp_path / "other.conllu",
        lang="en",
        heuristics="hybrid",
        init=folder,
        generations=2,
        out=tmp_path / "run",
    )
    assert run.weights["direct_name[earlier]"] > 0
    assert run.model.calibration["direct"]
    [decision] = evocoref.load(run.folder)("Nadia is here, and she is happy.").explain()
    assert "direct_name[earlier]" in {vote.gene for vote in decision.chosen.votes}
