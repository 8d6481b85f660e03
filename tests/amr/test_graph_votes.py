import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from amr.samples import DATA, chains, read, run
from evocoref.resolving.resolver import load
from evocoref.resolving.voter import Voter
from evocoref_amr.language import GRAPHS
from evocoref_amr.network.ensemble import GraphEnsemble
from evocoref_amr.network.storage import fingerprint
from evocoref_amr.nodes import node_profiles
from evocoref_neural.link_context import MentionSummary, chain_features, neighbour_features
from evocoref_neural.votes import Predictions


def test_profiles_read_both_amr_and_umr_conventions():
    nodes = {p.mention.variable: p for p in node_profiles(read(DATA / "shop.umr")[0])}
    assert [
        nodes[v].kind for v in ("s1o", "s1p", "s1n", "s1c", "s2p")
    ] == "predicate name function noun pronoun".split()
    assert (nodes["s1p"].name, nodes["s2p"].form, nodes["s2p"].uses, nodes["s2c"].earlier) == (
        "Zoë",
        "she",
        2,
        1,
    )
    *_, they, see, i = node_profiles(read(DATA / "police.xml")[0])
    assert (they.person, they.number, see.role, i.kind, i.speaker) == (
        "3rd",
        "plural",
        "ARG1-of",
        "first",
        "ben",
    )


def test_symbolic_votes_evolve_and_resolve_without_torch(tmp_path):
    script = (
        "import sys; sys.modules['torch'] = None; import evocoref;"
        "evocoref.evolve(sys.argv[1], heuristics='full', generations=2, out=sys.argv[2]);"
        "from evocoref.cli import main;"
        "sys.argv[1:] = ['resolve', sys.argv[1], '--model', sys.argv[2]]; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, DATA / "shop.umr", tmp_path / "run"], capture_output=True
    )
    assert "s2c / café = café" in done.stdout.decode(), done.stderr.decode()


def test_the_hybrid_is_one_sum_of_neural_and_symbolic_votes(stories, tmp_path):
    shutil.copytree(stories / "model", tmp_path / "network")
    flags = [
        "--heuristics",
        "hybrid",
        "--init",
        tmp_path / "network",
        "--generations",
        3,
        "--out",
        tmp_path / "run",
    ]
    assert run("evolve", *(stories / "train").glob("*.xml"), *flags) == 0
    shutil.rmtree(tmp_path / "network")  # the run folder is enough
    genes = json.loads((tmp_path / "run/model.json").read_text())["weights"]
    assert 60 <= sum(gene.startswith("latent[") for gene in genes) <= 64  # one that never votes has no gene
    [document] = read(*(stories / "dev").glob("*0.xml"))
    resolution = load(tmp_path / "run")(document)
    assert chains(resolution.document) == chains(document)  # with the implicit argument
    for decision in resolution.explain():
        votes = dict(decision.chosen.votes)
        assert sum(votes.values()) == pytest.approx(decision.chosen.score)
        assert "antecedent_score" in votes
        assert any(gene.startswith("distance[") for gene in votes)
    (tmp_path / "one.amr").write_text("(d / dog)\n")
    assert load(tmp_path / "run")(read(tmp_path / "one.amr")[0]).chains == []


def test_evolution_sees_only_scores_from_a_network_that_never_met_the_document(stories):
    def log_odds(ensemble):
        graph = Voter(GRAPHS, GRAPHS.sets["hybrid"], ensemble).graph([document])
        return graph.remembered[Predictions].log_odds

    ensemble, training = GraphEnsemble.load(stories / "model"), read(*(stories / "train").glob("*.xml"))
    document = replace(training[0], id="renamed", chains=[])
    [held_it_out] = [member for member in ensemble.members if fingerprint(document) not in member.seen]
    out_of_fold = log_odds(ensemble.out_of_fold_for(training))
    assert np.array_equal(out_of_fold, log_odds(GraphEnsemble([held_it_out], ensemble.folder)))
    assert not np.array_equal(out_of_fold, log_odds(ensemble))


def test_the_hybrid_refuses_a_missing_network_or_one_that_knows_the_documents(tmp_path, capsys):
    evolve = ["evolve", DATA / "police.xml", "--heuristics", "hybrid", "--out", tmp_path / "run"]
    assert run(*evolve) == 2
    assert "add --init DIR" in capsys.readouterr().err
    assert run(*evolve, "--init", DATA / "network-1") == 2
    assert "trust them too much" in capsys.readouterr().err


def test_each_link_is_told_of_the_links_around_it():
    profiles = node_profiles(read(DATA / "police.xml")[0])
    # "leave" takes "search"; "they" may be "police" or "shop"; "shop" may be "police".
    mentions = [MentionSummary(p.lemma, bool(p.name), p.words, p.sentence, p.parent) for p in profiles]
    edges = mentions, [2, 5, 6, 6], [1, 0, 2, 1], np.log([1, 3, 1, 2]).tolist()
    to_anaphor, to_candidate, to_either, children, parents = neighbour_features(*edges)
    assert to_anaphor == pytest.approx([0.25, 0, 0, 0])
    assert to_candidate == pytest.approx([0.5, 0, 0, 0.5])
    assert to_either == pytest.approx([(0.25 * 0.5) ** 0.5, 0, 0, 0])
    assert children == pytest.approx([0, 0.75, 0, 0])
    assert parents == pytest.approx([0, 0, 0.75, 0.75])
    pooled, sizes, *_ = chain_features(*edges)
    assert (np.exp(pooled).tolist(), sizes.tolist()) == (pytest.approx([1, 3, 3, 3]), [1, 1, 2, 2])
