"""The shipped models on small threads. These are model-written: they guard behaviour, and measure nothing."""

import json
from itertools import combinations
from pathlib import Path

import pytest

import evocoref
from evocoref.formats import documents_from
from evocoref.formats.corpora.brackets import read_marks
from evocoref.scoring import align
from evocoref.scoring.evaluation import judged

THREADS = Path(__file__).parents[1] / "data" / "threads"
CASES = [json.loads(line) for line in (THREADS / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["shows"])
def test_case(case):
    [gold] = documents_from(case["posts"])
    read_marks(gold)
    [(key, resolution)] = judged(evocoref.load(case["lang"]), [gold])
    wanted = {mention: number for number, chain in enumerate(key.chains) for mention in chain.mentions}
    found = {mention: number for number, chain in enumerate(resolution.chains) for mention in chain.mentions}
    chain_of = {marked: found[own] for own, marked in align(list(wanted), list(found)).items()}
    wrong_pairs = [
        (key.text(a), key.text(b))
        for a, b in combinations(wanted, 2)
        if (wanted[a] == wanted[b]) != (chain_of.get(a, "none") == chain_of.get(b, "other"))
    ]
    assert wrong_pairs == []
    if "resolved" in case:
        assert resolution.resolved_posts == case["resolved"]


def test_the_seven_exports_give_the_same_chains():
    resolver, outcomes = evocoref.load("es"), []
    for path in sorted(set(THREADS.iterdir()) - {THREADS / "cases.jsonl"}):
        results = resolver.pipe(evocoref.read_documents([path]))
        outcomes.append(
            [[[r.document.text(m) for m in chain.mentions] for chain in r.chains] for r in results]
        )
    assert len(outcomes) == 7
    assert outcomes[0][0]
    assert all(outcome == outcomes[0] for outcome in outcomes)


@pytest.mark.parametrize(
    "text", ["Alex arrived. He sat down. Alex smiled. She left.", "Mr Lee met Mrs Lee. She left."]
)
def test_no_chain_joins_he_to_she(text):
    result = evocoref.load("en")(f"{text} He waved, and Lee and Alex saw him. She knew.")
    for chain in result.chains:
        words = {result.document.text(mention).lower() for mention in chain.mentions}
        assert not (words & {"he", "him"} and "she" in words)
    assert result.chains
