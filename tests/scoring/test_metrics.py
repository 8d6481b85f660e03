from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evocoref.document import ROOT, Chain, Document, EmptyNode, Mention
from evocoref.errors import EvocorefError
from evocoref.scoring import align, score

METRICS = ("muc", "b3", "ceafe", "lea", "links")


def document(*chains):
    return Document(
        "d", [], chains=[Chain([Mention(0, word, (word,)) for word in chain]) for chain in chains]
    )


partitions = st.dictionaries(st.integers(0, 9), st.integers(0, 3), min_size=1).map(
    lambda chain_of: [{word for word in chain_of if chain_of[word] == n} for n in set(chain_of.values())]
)


def test_a_worked_example():
    scores = score([(document([0, 1, 2], [3, 4, 5, 6]), document([0, 1], [2, 3], [5, 6, 7, 8]))])
    assert (scores.muc.recall, scores.muc.precision) == pytest.approx((40, 40))
    assert (scores.b3.recall, scores.b3.precision) == pytest.approx((100 * (5 / 3 + 5 / 4) / 7, 50))
    assert (scores.ceafe.recall, scores.ceafe.precision) == pytest.approx((65, 130 / 3))
    assert (scores.lea.recall, scores.lea.precision) == pytest.approx((100 * (1 + 4 / 6) / 7, 100 / 3))


def test_a_link_goes_to_the_mention_just_before():
    scores = score([(document([0, 2, 3], [5, 6, 7]), document([3, 0, 1, 2]))])
    assert (scores.links.precision, scores.links.recall) == pytest.approx((100 / 3, 25))


def test_nothing_to_score_is_zero():
    assert score([(document(), document([1]))]).to_json() == {
        **{name: {"precision": 0, "recall": 0, "f1": 0} for name in (*METRICS, "names")},
        "conll": 0,
    }


@given(partitions, partitions, st.booleans())
def test_swapping_the_sides_swaps_precision_and_recall(first, second, singletons):
    forward = score([(document(*first), document(*second))], singletons=singletons)
    backward = score([(document(*second), document(*first))], singletons=singletons)
    for name in METRICS[:4]:
        assert getattr(forward, name).precision == pytest.approx(getattr(backward, name).recall)
    assert all(0 <= getattr(forward, name).f1 <= 100 + 1e-9 for name in METRICS)


@given(partitions, partitions)
def test_ceafe_finds_the_best_pairing(key, response):
    best = max(
        sum(
            2 * len(ours & theirs) / (len(ours) + len(theirs))
            for ours, theirs in zip(key, order, strict=True)
        )
        for order in permutations(response + [set()] * len(key), len(key))
    )
    scores = score([(document(*key), document(*response))], singletons=True)
    assert scores.ceafe.recall == pytest.approx(100 * best / len(key))


def test_a_long_document_whose_chains_all_overlap():
    key, response = (document(*([word, word + 1] for word in range(start, 20_000, 2))) for start in (0, 1))
    assert score([(key, response)]).ceafe.f1 == pytest.approx(50)


def test_a_shared_head_goes_to_the_closest_span():
    key = [Mention(0, 1, (0, 1)), Mention(0, 1, (0, 1, 2, 3, 4))]
    response = [Mention(0, 1, (0, 1, 2, 3)), Mention(0, 1, (1,)), Mention(1, 1, (0, 1))]
    assert align(key, response) == {response[0]: key[1], response[1]: key[0]}
    assert align(key, response, "exact") == {}


def test_zeros_pair_by_their_parents_wherever_they_stand():
    key = Mention(0, 4, zero=EmptyNode(0, 1, (("5", "nsubj"), ("4", "nsubj"))))
    moved = Mention(0, 4, zero=EmptyNode(3, 1, (("5", "nsubj"),)))
    other = Mention(0, 7, zero=EmptyNode(0, 1, (("8", "nsubj"),)))
    assert align([key], [other, moved]) == {moved: key}


def test_an_unknown_head_pairs_by_span():
    key = [Mention(0, ROOT, (0, 1)), Mention(0, ROOT, (3, 4))]
    response = [Mention(0, 1, (0, 1)), Mention(0, ROOT, (3, 4, 5))]
    assert align(key, response) == {response[0]: key[0]}


def test_graph_nodes_pair_by_variable_and_role():
    key = [Mention(0, 1, variable="s1p"), Mention(0, 2, variable="s1g", role=":ARG0")]
    response = [Mention(0, 5, variable="s1p"), Mention(0, 2, variable="s1g"), Mention(1, 1, variable="s1p")]
    assert align(key, response) == {response[0]: key[0]}


def test_an_unknown_kind_of_match():
    with pytest.raises(EvocorefError, match="head or exact"):
        align([], [], "partial")
