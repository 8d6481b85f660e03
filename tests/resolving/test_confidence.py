"""Confidences, and what resolved text and search make of them."""

import json
import math
import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies

import evocoref
from evocoref.model import Model
from evocoref.resolving import calibration
from evocoref.search import search
from evocoref.training.datasets.bundled import bundled_threads
from evocoref.voting.naming import Naming, choose_label, follow_links

FIRST_RELEASE = Path(__file__).parents[1] / "data" / "version-1"
SURE = "Nadia came. She was tired."
UNSURE = "The lamp stood by the vase on the shelf. Someone moved it."


def naming(wordings, merits, edges):
    """`edges` has each mention's antecedents, with their probabilities."""
    offsets = [sum(map(len, edges[:number])) for number in range(len(edges) + 1)]
    flat = [edge for row in edges for edge in row.items()]
    needs_name = [not wording for wording in wordings]
    return Naming(wordings, merits, needs_name, offsets, [a for a, _ in flat], [p for _, p in flat])


def chances(graph, source):
    found = [0.0] * len(graph.wordings)
    follow_links(graph, [0] * len(found), range(len(found)), source, found)
    return found


def test_probabilities_multiply_along_links_and_add_over_paths():
    graph = naming([5, 0, 0], [1, 0, 0], [{}, {0: 0.8}, {0: 0.25, 1: 0.5}])
    assert chances(graph, 0) == pytest.approx([1, 0.8, 0.25 + 0.5 * 0.8])


@given(strategies.integers(2, 12), strategies.randoms())
def test_a_chance_is_a_probability(count, generator):
    edges = []
    for mention in range(count):
        odds = [generator.random() + 0.01 for _ in range(mention + 1)]
        edges.append({antecedent: odds[antecedent] / sum(odds) for antecedent in range(mention)})
    graph = naming([generator.randrange(3) for _ in edges], [1] * count, edges)
    assert all(0 <= chance <= 1 + 1e-9 for chance in chances(graph, generator.randrange(count)))


@pytest.mark.parametrize(("link", "label"), [(0.95, 0), (0.4, 1)])
def test_a_doubtful_link_to_a_name_does_not_take_the_pronouns_from_their_phrase(link, label):
    graph = naming([5, 7, 0, 0], [1, 0.75, 0, 0], [{}, {0: link}, {1: 0.9}, {2: 0.9}])
    assert choose_label(graph, [0] * 4, range(4), [0.0] * 4) == label


def test_a_fit_finds_the_true_odds_and_a_few_examples_hardly_move_it():
    generator = random.Random(0)
    odds = [generator.gauss(0, 2) for _ in range(4000)]
    examples = [({"bias": 1, "odds": x}, generator.random() < 1 / (1 + math.exp(1 - x / 2))) for x in odds]
    default = {"bias": 0.0, "odds": 1.0}
    assert calibration.fit(examples, default) == pytest.approx({"bias": -1, "odds": 0.5}, abs=0.1)
    assert calibration.fit(examples[:2], default) == pytest.approx(default, abs=0.25)
    assert calibration.fit([], default) == default


@pytest.mark.parametrize("model", ["en", FIRST_RELEASE / "en" / "model.json.gz"], ids=["shipped", "older"])
def test_a_guess_is_less_sure_than_a_plain_case(model):
    sure, unsure = (
        [chain.confidences[chain.mentions[-1]] for chain in result.chains]
        for result in evocoref.load(model).pipe([SURE, UNSURE])
    )
    assert 1 > sure[0] > calibration.MIN_CONFIDENCE > unsure[0] > 0


def test_the_calibration_is_stored_with_the_model(tmp_path):
    replace(Model.load("en"), calibration={"pronoun": -2.0}).save(tmp_path / "model.json")
    [chain] = evocoref.load(tmp_path)(SURE).chains
    assert list(chain.confidences.values()) == [1, round(1 / (1 + math.exp(2)), 3)]


def test_min_confidence_changes_the_text_and_not_the_chains(cli):
    def resolved(*flags):
        return json.loads(cli("resolve", "--model", "en", "--text", UNSURE, "--to", "json", *flags).out)

    careful, bold = resolved(), resolved("--min-confidence", 0)
    assert careful["chains"] == bold["chains"]
    assert careful["posts"][0]["resolved"] == UNSURE
    assert bold["posts"][0]["resolved"].endswith(f"moved {bold['chains'][0]['label'].lower()}.")
    assert "too little to rewrite it" in cli("explain", "--model", "en", "--text", UNSURE).out


def test_workers_and_other_languages_keep_min_confidence():
    posts = [{"id": "1", "lang": "en", "text": SURE}]
    assert evocoref.load("es", min_confidence=1)(posts).resolved == SURE
    assert [result.resolved for result in evocoref.load("en", min_confidence=1).pipe([SURE], jobs=2)] == [
        SURE
    ]


@pytest.mark.parametrize("value", [-0.1, 80, "nan"])
@pytest.mark.parametrize("command", [["resolve"], ["search", "Nadia"]])
def test_a_min_confidence_that_is_no_probability_is_refused(cli, command, value):
    done = cli(*command, "--model", "en", "--text", SURE, "--min-confidence", value)
    assert done.code == 2 and "from 0 to 1" in done.err and not done.out


def test_search_finds_a_reply_that_the_best_chain_loses():
    posts = [
        {"id": "1", "author": "kim", "text": "Nadia argued with Clara today."},
        {"id": "2", "parent": "1", "author": "raj", "text": "I like her."},
    ]
    result = evocoref.load("en")(posts)
    [chain] = [chain for chain in result.chains if chain.label in ("Nadia", "Clara")]
    loser = "Clara" if chain.label == "Nadia" else "Nadia"
    [[named, won], [_, lost]] = (list(search(name, [result], 0.01)) for name in (chain.label, loser))
    assert named.confidence == 1 > won.confidence > lost.confidence == lost.to_json()["confidence"]
    assert [hit.post.id for hit in search(loser, [result], lost.confidence + 0.01)] == ["1"]


def test_every_mention_of_a_chain_has_a_confidence():
    threads = list(evocoref.read_documents(bundled_threads("es"), gold=True))[:30]
    chains = [chain for result in evocoref.load("es").pipe(threads) for chain in result.chains]
    assert len(chains) > 30
    for chain in chains:
        assert list(chain.confidences) == chain.mentions
        assert all(0 <= sure <= 1 for sure in chain.confidences.values())
