"""Each heuristic votes on the pair of its example, and not on a rival."""

from dataclasses import replace
from pathlib import Path

import pytest
from parsed_threads import marked, parsed

from evocoref import read_documents, registry
from evocoref.resolving.voter import Voter
from evocoref.training.genes import hand_weights
from evocoref.voting.heuristics import heuristic_of

LINES = Path(__file__).with_name("heuristic_examples.txt").read_text("utf-8").splitlines()
EXAMPLES = [line.split(" | ") for line in LINES if line and not line.startswith("#")]
SETS = [f"{lang} {name}" for lang in ("en", "es", "fr") for name in ("paper", "full")] + ["amr full"]


def voter_of(vote_set):
    lang, name = vote_set.split()
    return Voter(registry.language(lang), registry.language(lang).sets[name])


def heuristics_of(vote_set):
    return {heuristic.name: heuristic.function for heuristic in voter_of(vote_set).votes.heuristics}


def marked_graph(voter, thread, folder):
    """The mention graph of an example, and the index of each marked mention."""
    if voter.language.parsing:
        document = parsed(voter.language.code, thread)
        graph = voter.graph([document])
        found = {mark.chain: marked(document, graph.profiles, mark.chain) for mark in document.marks}
    else:
        (folder / "example.amr").write_text(thread.replace(" // ", "\n\n") + "\n", "utf-8")
        graph = voter.graph(list(read_documents([folder / "example.amr"])))
        found = {profile.mention.variable: profile for profile in graph.profiles}
    return graph, {label: graph.profiles.index(profile) for label, profile in found.items()}


def ballots_for(name, voter, graph):
    """A heuristic of the second pass sees the chains that the hand weights build."""
    ballots = voter.ballots(graph)
    if not any(heuristic.second_pass for heuristic in voter.votes.heuristics if heuristic.name == name):
        return ballots
    hand = dict(zip(ballots.genes, hand_weights(ballots.genes, voter.votes), strict=True))
    return replace(voter, first_pass=hand).ballots(graph)


def genes_voted(ballots, anaphor, candidate=None):
    """The genes that vote for a link or, without a candidate, for "no antecedent"."""
    columns, row = ballots.alone, anaphor
    if candidate is not None:
        first, end = ballots.offsets[anaphor : anaphor + 2]
        columns, row = ballots.links, first + ballots.antecedents[first:end].tolist().index(candidate)
    voting = (column for column in columns if column.values[column.codes[row]])
    return [ballots.genes[column.genes[column.codes[row]]] for column in voting]


@pytest.mark.parametrize(
    ("vote_set", "gene", "thread"), EXAMPLES, ids=[f"{row[0]} {heuristic_of(row[1])}" for row in EXAMPLES]
)
def test_a_heuristic_votes_on_its_example(vote_set, gene, thread, tmp_path):
    voter = voter_of(vote_set)
    graph, at = marked_graph(voter, thread, tmp_path)
    ballots = ballots_for(heuristic_of(gene), voter, graph)
    voted = genes_voted(ballots, at["a"], at.get("c"))
    assert gene in voted, [other for other in voted if heuristic_of(other) == heuristic_of(gene)]
    if "x" in at:
        assert gene not in genes_voted(ballots, *((at["a"], at["x"]) if "c" in at else (at["x"],)))


@pytest.mark.parametrize("vote_set", SETS)
def test_every_heuristic_has_an_example(vote_set):
    shown = {heuristics_of(shown_in)[heuristic_of(gene)] for shown_in, gene, _ in EXAMPLES}
    missing = [name for name, function in heuristics_of(vote_set).items() if function not in shown]
    assert not missing, "add a line to heuristic_examples.txt for each"
