"""Tuning a small real encoder: its lessons, its training, and the network that comes of it."""

import subprocess
import sys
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
from evocoref_neural.checkpoints import Checkpoint
from evocoref_neural.encoder.torch_runner import TorchRunner
from evocoref_neural.encoder.weights import Adapters
from evocoref_neural.text.design import NETWORK_FILE
from evocoref_neural.tuned.batches import PART_WINDOWS, Part, parts_of
from evocoref_neural.tuned.design import Schedule, TunedDesign
from evocoref_neural.tuned.inputs import EARLIER_NAMES, LATER_NAMES, choices_of
from evocoref_neural.tuned.judging import f1
from evocoref_neural.tuned.lessons import read_lessons, write_lessons
from evocoref_neural.tuned.modules import TunedModule, loss
from evocoref_neural.tuned.network import TunedNetwork
from evocoref_neural.tuned.preparing import labelled_lessons, unlabelled_lessons
from evocoref_neural.tuned.running import all_parts, judged, on_device, scored, taught
from evocoref_neural.tuned.storage import Stored
from evocoref_neural.tuned.training import tune
from evocoref_neural.tuned.unweighed import write_record

SMALL = TunedDesign("sentence-transformers/all-MiniLM-L6-v2", None, 2, 1, 96, rank=8, width=32, pair_width=16)
QUICK = Schedule(epochs=3, encoder_rate=1e-3, scorer_rate=1e-2, batch_pieces=256)
ENCODER, CPU = SMALL.encoder_with(Adapters()), torch.device("cpu")


def voter_of(lang):
    return Voter(registry.language(lang), registry.vote_set(lang, "hybrid"))


def marked(lang, text, tmp_path):
    (tmp_path / "marked.txt").write_text(text, "utf-8")
    return load_gold([tmp_path / "marked.txt"], lang)


def whole(lesson):
    return Part(lesson, lesson.inputs.request.layout.cuts(SMALL.window - 2))


@pytest.fixture(scope="module")
def gold():
    return load_gold([bundled_parses("en")])[:70]


@pytest.fixture(scope="module")
def lessons(gold):
    return list(labelled_lessons(gold, voter_of("en"), ENCODER))


@pytest.fixture(scope="module")
def folder(lessons, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    tune(SMALL, QUICK, lessons[:55], {"dev": lessons[55:]}, folder, CPU)
    write_record(folder, "en")
    return folder


@pytest.fixture(scope="module")
def network(folder):
    return voter_of("en").votes.network.load(folder)


@pytest.fixture(scope="module")
def module(network):
    return TunedModule.of(network.stored, CPU)


def right_names(document, lesson):
    """Each anaphor's head word, with those of its right names."""
    forms, request = [w.form for s in document.sentences for w in s.words], lesson.inputs.request
    later, earlier = request.sources[request.anaphors], request.sources[request.antecedents]
    sides = (later, earlier, EARLIER_NAMES), (earlier, later, LATER_NAMES)
    return {
        (forms[anaphors[pair]], forms[names[pair]])
        for anaphors, names, column in sides
        for pair in np.flatnonzero(lesson.targets[:, column])
    }


def test_every_name_of_an_anaphor_is_right_and_no_pronoun_is_one(tmp_path):
    [document] = marked(
        "en", "[Nadia]{1} met Tom. [The doctor]{1} smiled, and [she]{1} took [her]{1} bag.", tmp_path
    )
    [lesson] = labelled_lessons([document], voter_of("en"), ENCODER)
    assert right_names(document, lesson) == {(a, n) for a in ("she", "her") for n in ("Nadia", "doctor")}


def test_a_name_may_follow_its_clitic(tmp_path):
    [document] = marked("es", "Ayer [le]{1} dije la verdad a [Marta]{1}.", tmp_path)
    [lesson] = labelled_lessons([document], voter_of("es"), ENCODER)
    assert right_names(document, lesson) == {("le", "Marta")}


def test_a_wide_graph_has_a_tentative_subject_for_each_other_verb_of_the_third_person():
    document = Document("1", [Post("1", "Marta llegó. Estaba cansada, y yo dormí.")], "es")
    parse_gold([document])
    words = [word.form for sentence in document.sentences for word in sentence.words]

    def subjects(wide):
        profiles = voter_of("es").graph([document], wide).profiles
        return [(words[p.start], p.tentative) for p in profiles if p.kind == "zero"]

    assert subjects(False) == [("Estaba", False)]
    assert subjects(True) == [("llegó", True), ("Estaba", False)]


def test_lessons_come_back_from_disk_unchanged(lessons, module, tmp_path):
    write_lessons(tmp_path / "lessons.npz", lessons[:5])
    read = read_lessons(tmp_path / "lessons.npz")
    assert [lesson[:2] for lesson in read] == [lesson[:2] for lesson in lessons[:5]]
    assert judged(module, list(map(whole, read))) == judged(module, list(map(whole, lessons[:5])))


def test_the_parts_of_a_long_document_ask_each_question_at_most_once(tmp_path):
    text = " ".join(f"[Ana{n}]{{{n}}} sold a bike, and [she]{{{n}}} left." for n in range(1, 150))
    [lesson] = labelled_lessons(marked("en", text, tmp_path), voter_of("en"), ENCODER)
    parts = list(parts_of(lesson, SMALL.window))
    assert len(parts) > 1
    assert max(len(part.cuts) for part in parts) == PART_WINDOWS + 2

    def asked(lesson):
        return lesson.inputs.request.sources[lesson.named_anaphors()].tolist()

    assert [word for part in parts for word in asked(part.lesson)] == asked(lesson)


def test_it_learns_to_name_and_to_link_in_documents_that_it_never_saw(lessons, module, folder):
    dev = all_parts(module, lessons[55:])
    before, after = (judged(one, dev) for one in (TunedModule(SMALL, 0.0, CPU), module))
    for task in ("names", "links"):
        assert f1(after, task) > max(f1(before, task) + 15, 40)
    assert (folder / "loss.png").stat().st_size


def test_a_document_scores_the_same_in_any_batch(lessons, module):
    parts = list(map(whole, lessons[:8]))
    for part, together in zip(parts, scored(module, parts), strict=True):
        assert next(scored(module, [part])) == pytest.approx(together, abs=1e-2)


def test_numpy_scores_as_torch_trained(lessons, network, module):
    trained = np.concatenate(list(scored(module, list(map(whole, lessons[:8])))))

    def difference(network):
        scores = network.scores([lesson.inputs for lesson in lessons[:8]])
        found = [table[lesson.options] for table, lesson in zip(scores, lessons, strict=False)]
        return np.abs(np.concatenate(found) - trained).mean()

    exact, encoder = replace(network), replace(network.encoder)
    vars(encoder)["runner"] = TorchRunner(encoder.folder, encoder.config, 2, 1, encoder.adapters, "cpu")
    vars(exact)["encoder"] = encoder
    untuned = replace(network)
    vars(untuned)["encoder"] = ENCODER
    assert difference(exact) < 0.02
    assert difference(network) < 0.2 < difference(untuned)


def test_a_resumed_run_ends_as_an_unbroken_one(lessons, tmp_path, monkeypatch):
    def run(name, resume=False, schedule=replace(QUICK, epochs=2)):  # noqa: B008
        tune(SMALL, schedule, lessons[:6], {"dev": lessons[6:9]}, tmp_path / name, CPU, resume)
        return (tmp_path / name / NETWORK_FILE).read_bytes()

    def write_and_stop(*arguments, write=Checkpoint.write):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Checkpoint, "write", write_and_stop)
        run("broken")
    with pytest.raises(evocoref.InputError, match="other documents or settings"):
        run("broken", True, QUICK)
    assert run("broken", True) == run("unbroken")


def test_a_scorer_learns_over_a_frozen_encoder_and_scores_the_same_in_numpy(lessons, tmp_path, own_cache):
    history = tune(
        SMALL.frozen(), replace(QUICK, scorer_rate=3e-3), lessons[:55], {"dev": lessons[55:]}, tmp_path, CPU
    )
    assert history[-1]["dev"] > 45
    network = voter_of("en").votes.network.load(tmp_path)
    module = TunedModule.of(network.stored, CPU)
    [trained] = scored(module, all_parts(module, lessons[:1]))
    assert network.scores([lessons[0].inputs])[0][lessons[0].options] == pytest.approx(trained, abs=0.02)


def test_joined_networks_give_the_mean_of_their_scores(lessons, network):
    torch.manual_seed(0)
    first, second = (TunedModule(SMALL.frozen(), 0.0, CPU).stored([name]) for name in "ab")
    both = Stored.joined([first, second])
    one, other, mean = (
        TunedNetwork(stored).scores([lessons[0].inputs])[0] for stored in (first, second, both)
    )
    assert np.abs(one - other).mean() > 0.05
    assert mean == pytest.approx((one + other) / 2, abs=1e-4)
    assert both.trained_on == {"a", "b"}
    with pytest.raises(evocoref.EvocorefError, match="frozen"):
        Stored.joined([network.stored, network.stored])


def test_it_stops_when_dev_gains_nothing(lessons, tmp_path):
    still = Schedule(epochs=9, patience=2, encoder_rate=0, scorer_rate=0)
    assert len(tune(SMALL, still, lessons[:2], {"dev": lessons[2:4]}, tmp_path, CPU)) == 3


def test_a_teacher_gives_probabilities_that_it_finds_best_itself(gold, module):
    pupils = taught([module], list(unlabelled_lessons(gold[:6], voter_of("en"), ENCODER)))
    for lesson in pupils:
        choices = choices_of(lesson.inputs.request.anaphors, lesson.inputs.request.antecedents)
        assert 0.1 < np.bincount(choices.ravel(), lesson.targets.ravel()).max() < 1.01
    [(text, batch)] = on_device(module, [list(map(whole, pupils))])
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
    assert len(voter_of("en").votes.network.load(tmp_path / "net").stored.trained_on) == 8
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
