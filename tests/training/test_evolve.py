import csv
import json
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import evocoref
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads

FILES = {"model.json", "history.csv", "run.json", "fitness.png", "report.html", "checkpoint.npz"}
COUNTS = ("genes", "mentions", "candidates", "nonzeros", "evaluations", "search_seconds")


def weights(folder):
    return json.loads(Path(folder, "model.json").read_text("utf-8"))["weights"]


def test_the_default_run_needs_no_download(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("EVOCOREF_CACHE", str(tmp_path / "empty"))
    done = cli("evolve", "--pc", 0.7, "--pm", 0.01)
    folder = Path("runs/es-paper-1")
    assert {path.name for path in folder.iterdir()} == FILES
    assert [path.name for path in (tmp_path / "empty").iterdir()] == ["ballots"]
    assert len(weights(folder)) == 11
    assert all(gene in done.out for gene in weights(folder))
    assert "model-labelled" in done.out

    run = json.loads((folder / "run.json").read_text())
    assert all(run[count] > 0 for count in COUNTS)
    assert (run["train_documents"], run["held_out_documents"]) == (102, 26)
    assert run["scores"]["evolved"]["conll"] > run["scores"]["hand"]["conll"] + 10
    history = list(csv.DictReader((folder / "history.csv").read_text().splitlines()))
    assert list(history[0]) == ["generation", "best", "mean", "worst", "dev", "diversity", "evaluations"]
    assert int(history[-1]["evaluations"]) == run["evaluations"]
    link_f1 = run["scores"]["evolved"]["links"]["f1"]
    assert float(history[-1]["dev"]) == pytest.approx(link_f1, abs=1e-4)
    assert f"held out {link_f1:.1f}\n" in done.err and f" {link_f1:.1f} " in done.out
    assert float(history[1000]["best"]) > float(history[0]["best"])


def test_one_seed_gives_one_result_with_any_workers(tmp_path):
    def run(name, **settings):
        return evocoref.evolve(lang="en", generations=20, out=tmp_path / name, **settings).weights

    assert run("a") == run("b", jobs=2) == run("c", jobs=2, backend="processes") != run("d", seed=1)


def test_a_run_folder_is_never_overwritten_unasked(cli):
    quick = "evolve", "--generations", 2
    cli(*quick, "--out", "mine")
    first = weights("mine")
    done = cli(*quick, "--out", "mine", "--seed", 1)
    assert done.code == 2
    assert "--overwrite" in done.err
    assert weights("mine") == first
    assert cli(*quick, "--out", "mine", "--seed", 1, "--overwrite").code == 0
    assert weights("mine") != first


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_weights(cli, tmp_path, how):
    settings = ["--lang", "en", "--seed", "3", "--pm", "0.2", "--generations", "4000"]
    command = [sys.executable, "-m", "evocoref", "evolve", *settings, "--out", "stopped"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore Ctrl-C
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        assert any(line.startswith("Generation 100:") for line in process.stderr)
        while how == signal.SIGKILL and not Path("stopped/checkpoint.npz").exists():
            time.sleep(0.01)
        process.send_signal(how)
        rest = process.stderr.read()
    assert Path("stopped/model.json").exists() == ("--resume" in rest) == (how == signal.SIGINT)
    assert cli("evolve", "--out", "stopped", "--resume").code == 0
    cli("evolve", *settings, "--out", "whole")
    assert weights("stopped") == weights("whole")
    assert Path("stopped/history.csv").read_text() == Path("whole/history.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pc", "1.5"], "--pc must be a probability from 0 to 1"),
        (["--pm", "-0.1"], "--pm must be a probability from 0 to 1"),
        (["--heuristics", "best"], "no heuristic set 'best'"),
        (["--start", "init"], "add --init"),
        (["--resume"], "needs --out"),
        (["--resume", "--out", "absent"], "no run to resume"),
        (["--init", "en", "--lang", "es"], "this model is for en"),
        (["--init", "es", "--heuristics", "paper"], "holds weights for the set 'full'"),
        (["plain.txt", "--lang", "en"], "plain.txt: no coreference labels"),
        (["broken.conllu", "--lang", "en"], "broken.conllu, line 3"),
    ],
)
def test_bad_input_exits_2_and_leaves_no_folder(cli, arguments, message):
    Path("plain.txt").write_text("Ana came. She sat.")
    Path("broken.conllu").write_text("# sent_id = 1\n1\tAna\t_\t_\t_\t_\t_\t_\t_\t_\n2\tcame\t_\n")
    done = cli("evolve", *arguments)
    assert done.code == 2
    assert message in done.err
    assert not Path("runs").exists()


def test_one_labelled_text_is_enough(cli):
    Path("marked.txt").write_text("[Ana]{1} came. [She]{1} sat.")
    done = cli("evolve", "marked.txt", "--lang", "en", "--generations", 5)
    assert done.code == 0
    assert "nothing is held out" in done.err


def test_adapting_keeps_the_genes_that_the_corpus_never_voted(tmp_path):
    run = evocoref.evolve(init="en", generations=20, out=tmp_path / "adapted")
    shipped = json.loads(evocoref.registry.language("en").models["en"].read_text("utf-8"))["weights"]
    kept = [gene for gene, weight in shipped.items() if run.weights[gene] == weight]
    assert len(shipped) - run.record["genes"] <= len(kept) < len(run.weights)
    assert set(run.scores) == {"init", "start", "evolved"}
    assert evocoref.load(run.folder, rewrite="all")("Nadia locked her bike.").resolved.endswith(
        "Nadia's bike."
    )


def test_the_papers_votes_beat_its_hand_weights_on_gum(shared, tmp_path):
    corpus = shared / "corpora" / "en_gum"
    run = evocoref.evolve(
        corpus / "train.conllu.gz",
        dev=corpus / "dev.conllu.gz",
        lang="en",
        generations=60,
        out=tmp_path / "run",
    )
    assert run.scores["evolved"].conll >= max(50, run.scores["hand"].conll + 10)


@pytest.mark.parametrize(("lang", "least"), [("es", 120), ("en", 80)])
def test_the_bundled_parses_are_those_of_the_bundled_threads(lang, least):
    def outline(documents):
        return [(d.posts, [[d.span(m) for m in chain.mentions] for chain in d.chains]) for d in documents]

    shipped, fresh = outline(load_gold([bundled_parses(lang)])), outline(load_gold(bundled_threads(lang)))
    assert len(shipped) >= least
    assert [posts for posts, _ in shipped] == [posts for posts, _ in fresh]
    # A parse may differ on another processor, and move a mark with it.
    alike = sum(sorted(ours) == sorted(theirs) for (_, ours), (_, theirs) in zip(shipped, fresh, strict=True))
    assert alike >= 0.9 * len(shipped), "run experiments/build_parses.py"
