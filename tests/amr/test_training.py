import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from amr.samples import DATA, PEOPLE, PLACES, THINGS, TINY, chains, read, run, write_stories
from evocoref.errors import InputError
from evocoref.resolving.resolver import load
from evocoref.scoring import score
from evocoref_amr.baselines import pipeline, string_match
from evocoref_amr.corpus import read_graphs
from evocoref_amr.entry import open_network
from evocoref_amr.network.examples import GraphExample, NodeVocabulary
from evocoref_amr.network.model import AmrCorefNetwork
from evocoref_amr.network.resolver import NetworkResolver
from evocoref_amr.network.storage import StoredNetwork
from evocoref_amr.network.training import Trainer, held_out_edges
from evocoref_amr.settings import GraphDesign, GraphSchedule


@pytest.fixture
def examples(tmp_path):
    return list(map(GraphExample.of, read(*write_stories(tmp_path / "few", 4))))


def same_weights(first, second):
    return all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))


def test_implicit_arguments_are_learned_and_written_out(stories, tmp_path, capsys):
    [path] = write_stories(tmp_path, 1, seed=2)
    unlabelled, model = path.with_suffix(".amr"), ["--model", stories / "model"]
    assert run("resolve", unlabelled, *model, "--to", "msamr", "-o", tmp_path / "found.xml") == 0
    assert chains(read(tmp_path / "found.xml")[0]) == chains(read(path)[0])
    assert run("resolve", unlabelled, *model, "--to", "json") == 0
    implicit = json.loads(capsys.readouterr().out)["chains"][1]["mentions"][1]
    assert (implicit["variable"], implicit["role"], implicit["kind"]) == ("l", "ARG1", "implicit")


def test_the_folder_holds_curves_and_evaluates(stories, capsys):
    folder = stories / "model"
    assert (folder / "history.csv").read_text().startswith("epoch,type,antecedent,shortlist,edge,kl,dev\n1,")
    assert (folder / "loss.png").read_bytes().startswith(b"\x89PNG")
    assert run("evaluate", *sorted((stories / "dev").glob("*.xml")), "--model", folder, "--json") == 0
    assert json.loads(capsys.readouterr().out)["conll"] > 90


def test_each_link_is_the_sum_of_its_votes_and_ignores_the_labels(stories):
    document = read(*(stories / "dev").glob("*0.xml"))[0]
    resolver = load(stories / "model")
    resolution = resolver(document)
    assert resolution.links == resolver(replace(document, chains=[])).links != {}
    for decision in resolution.explain(unlinked=True):
        link = resolution.links.get(decision.mention)
        assert decision.chosen.antecedent == (link and link.antecedent)
        for option in (decision.chosen, *decision.runners_up):
            assert sum(vote.score for vote in option.votes) == pytest.approx(option.score)


def test_the_page_draws_graphs_with_their_chains(stories, tmp_path, visit):
    flags = "--model", stories / "model", "--to", "html", "-o", tmp_path / "page.html"
    assert run("resolve", *(stories / "dev").glob("*0.amr"), *flags) == 0
    page = visit(tmp_path / "page.html")
    page.wait_for_selector("#threads svg")
    assert [page.locator(f"#threads {part}").count() for part in ("svg", "g[data-mention]")] == [3, 4]


def test_held_out_edges_are_predicted_better_after_pretraining(tmp_path):
    rng = random.Random(0)
    for number in range(20):  # each trade has its own place and tool
        trades = rng.sample(list(zip(PEOPLE, PLACES, THINGS, strict=True)), 5)
        graphs = (
            f"(a / {person} :location (b / {place}) :poss (c / {thing}))\n" for person, place, thing in trades
        )
        (tmp_path / f"{number}.amr").write_text("".join(graphs))
    examples = [GraphExample.of(document, candidates=False) for document in read_graphs([tmp_path])]
    # The paper's inputs say nothing of a node's neighbours, so a hidden edge is wholly hidden.
    design, schedule = replace(TINY, features=False), GraphSchedule(epochs=15, learning_rate=0.01, dropout=0)
    pretrained = Trainer(design, schedule).pretrain(examples[:10]).network
    torch.manual_seed(0)
    untrained = AmrCorefNetwork(design, pretrained.vocabulary).eval()
    graphs = list(map(pretrained.tensors, examples[10:]))
    assert held_out_edges(pretrained, graphs) > max(held_out_edges(untrained, graphs), 50) + 15


def test_training_starts_from_the_pretrained_weights(examples):
    shop = GraphExample.of(read(DATA / "shop.umr")[0])
    assert "café" not in NodeVocabulary().extended([shop] * 7).tables["concepts"]
    pretrained, examples = Trainer(TINY, GraphSchedule(epochs=1)).pretrain([shop] * 10), examples * 3
    [(trained, _)] = Trainer(TINY, GraphSchedule(epochs=1, learning_rate=1e-9, seed=1), pretrained).train(
        examples
    )
    assert trained.vocabulary.size("concepts") > pretrained.network.vocabulary.size("concepts")
    [row] = trained.vocabulary.rows("concepts", ["café"])
    assert torch.allclose(trained.inputs.concepts[row], pretrained.network.inputs.concepts[row], atol=1e-5)
    assert torch.allclose(
        trained.autoencoder.mean.weight, pretrained.network.autoencoder.mean.weight, atol=1e-5
    )


def test_a_resumed_run_ends_as_one_that_never_stopped(examples, tmp_path):
    def interrupt(stage, done, steps):
        if (stage, done) == ("network", 7):
            raise KeyboardInterrupt

    trainer = Trainer(TINY, GraphSchedule(epochs=3), device="cpu")
    [whole] = trainer.train(examples)
    with pytest.raises(KeyboardInterrupt):
        replace(trainer, out=tmp_path, on_step=interrupt).train(examples)
    steps = []
    resumed = replace(trainer, out=tmp_path, resume=True, on_step=lambda *step: steps.append(step[:2]))
    assert same_weights(resumed.train(examples)[0].network, whole.network)
    assert min(done for stage, done in steps if stage == "network") == 5
    with pytest.raises(InputError, match="other documents or settings"):
        resumed.train(examples[1:])


@pytest.mark.parametrize("encoder", ["gcn", "grn"])
def test_the_baseline_without_variational_parts_learns(examples, encoder):
    design = replace(TINY, encoder=encoder, variational=False, edge_loss=False, features=False, shortlist=0)
    trainer = Trainer(design, GraphSchedule(epochs=10, learning_rate=0.02))
    trainer.train(examples)
    assert set(trainer.history[0]) == {"epoch", "type", "antecedent"}
    assert trainer.history[-1]["antecedent"] < trainer.history[0]["antecedent"] / 2


def test_a_frozen_encoder_from_a_folder_reaches_the_nodes(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "police", "shop", "they"]
    BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "bert")
    config = BertConfig(
        vocab_size=7, hidden_size=8, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8
    )
    BertModel(config).save_pretrained(tmp_path / "bert")
    flags = ["--bert", tmp_path / "bert", "--epochs", 2, "--folds", 0, "--out", tmp_path / "model"]
    assert run("amr", "train", DATA / "police.xml", *write_stories(tmp_path / "unaligned", 1), *flags) == 0
    network = open_network(tmp_path / "model").network
    graph = network.tensors(GraphExample.of(read(DATA / "police.xml")[0]))
    assert graph.states.shape == (9, 8)
    assert not torch.equal(network.encode(graph).z, network.encode(graph._replace(states=graph.states * 0)).z)


def test_candidates_are_bounded_however_long_the_document(tmp_path):
    (tmp_path / "long.amr").write_text("(s / see-01 :ARG0 (d / dog) :ARG1 (i / i))\n\n" * 700)
    example = GraphExample.of(read(tmp_path / "long.amr")[0])
    assert example.pairs.slots.max() < 100
    assert len(example.edges) < len(example.profiles)


def test_documents_of_one_node_or_none_resolve(stories, tmp_path):
    (tmp_path / "one.amr").write_text("(d / dog)\n")
    (tmp_path / "none.umr").write_text("# :: snt1\n# sentence level graph:\n")
    resolutions = load(stories / "model").pipe(read(tmp_path / "one.amr", tmp_path / "none.umr"))
    assert [(len(result.mentions), result.chains) for result in resolutions] == [(1, []), (0, [])]


DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.mark.parametrize("device", ["auto", *DEVICES])
def test_training_runs_on_each_device_and_prefers_a_gpu(examples, device):
    [trained] = Trainer(TINY, GraphSchedule(epochs=2), device=device).train(examples, examples)
    assert trained.network.device.type == (DEVICES[-1] if device == "auto" else device)
    assert NetworkResolver(trained.network).pipe([examples[0].document])[0].explain(unlinked=True)


def test_a_network_of_format_1_still_resolves_as_it_did():
    [document] = read(DATA / "police.xml")
    assert chains(load(DATA / "network-1")(document).document) == chains(document)


def test_a_damaged_network_is_refused(stories, tmp_path):
    (tmp_path / "cut").write_bytes((stories / "model/network.safetensors").read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        StoredNetwork.load(tmp_path / "cut")


def test_pretraining_then_misuse(tmp_path, capsys):
    def refused(*arguments):
        assert run(*arguments) == 2
        return capsys.readouterr().err

    pretrained, train = tmp_path / "pretrained", ["amr", "train", "--out", tmp_path / "model"]
    assert (
        run("amr", "pretrain", DATA / "police.amr", "--epochs", 1, "--encoder", "grn", "--out", pretrained)
        == 0
    )
    assert "only pretrained" in refused("resolve", DATA / "police.amr", "--model", pretrained)
    assert "is grn, not gcn" in refused(*train, DATA / "shop.umr", "--init", pretrained, "--encoder", "gcn")
    assert "no chains" in refused(*train, DATA / "police.amr")
    assert "cannot be used" in refused(*train, DATA / "shop.umr", "--device", "abacus")
    assert "no checkpoint" in refused(*train, DATA / "shop.umr", "--resume")
    assert "not empty" in refused("amr", "train", DATA / "shop.umr", "--out", pretrained)
    assert run(*train, DATA / "shop.umr", "--init", pretrained, "--epochs", 1) == 0
    assert StoredNetwork.load(tmp_path / "model/network.safetensors").network.design == GraphDesign(
        encoder="grn"
    )


def test_without_torch_the_error_gives_the_install_command(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from evocoref.cli import main; main()"
    command = [sys.executable, "-c", script, "amr", "train", DATA / "shop.umr", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install '.[amr]'" in done.stderr


def test_string_match_links_equal_entities_and_scores_against_the_whole_key():
    [key] = read(DATA / "shop.umr")
    [response] = string_match([key])
    assert chains(response) == [["0:s1c", "1:s2c"]]
    muc = score([(key, response)]).muc
    assert (muc.precision, muc.recall) == pytest.approx((100, 100 / 3))


def test_the_pipeline_carries_text_chains_through_alignments():
    [response] = pipeline(read(DATA / "shop.umr"), load("en"))
    assert ["0:s1p", "1:s2p"] in chains(response)
