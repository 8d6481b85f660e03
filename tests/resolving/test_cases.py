"""The shipped models on small threads. These are model-written: they guard behaviour, and measure nothing."""

import json
from functools import cache
from itertools import combinations, product
from pathlib import Path

import pytest

import evocoref
from evocoref.formats import documents_from
from evocoref.formats.corpora.brackets import read_marks
from evocoref.scoring import align
from evocoref.scoring.evaluation import judged

THREADS = Path(__file__).parents[1] / "data" / "threads"
CASE_FILES = sorted(THREADS.with_name("cases").iterdir())
# By file and line. Each must fail, so that one which comes right is taken off this list.
PLAIN_FAILURES = {
    ("cases", 11): "the dative clitic is left without a name",
    ("reply-cases", 3): "the reporting subject is nearer, and agrees",
    ("reply-cases", 5): "a nearer plural phrase wins",
    ("reply-cases", 15): "one person is taken for a plural possessive",
    ("reworded-cases", 4): "the second description joins the first",
    ("reworded-cases", 6): "the owners win over what they own",
    ("reworded-cases", 9): "the reporting subject is nearer, and agrees",
    ("reworded-cases", 10): "the source of the report is nearer, and agrees",
    ("reworded-cases", 12): "the parser loses the list",
    ("reworded-cases", 27): "the parser makes the insult's phrase too long",
    ("reworded-cases", 30): "the reporting subject wins narrowly",
    ("reworded-cases", 31): "the reporting subject is nearer, and agrees",
    ("reworded-cases", 33): "the subject wins, though its first name suggests the other sex",
}
DEFAULT_FAILURES = {
    ("cases", 11): "the dative clitic is left without a name",
    ("reply-cases", 3): "the reporting subject is nearer, and agrees",
    ("reply-cases", 5): "the first pronoun is taken to name nothing",
    ("reply-cases", 6): "the repeated noun narrowly outweighs the other name inside",
    ("reply-cases", 9): "the subject wins over the object",
    ("reworded-cases", 12): "the parser loses the list",
    ("reworded-cases", 23): "the repeated noun narrowly outweighs the other name inside",
    ("reworded-cases", 25): "the insult is taken for the speaker",
    ("reworded-cases", 34): "the subject wins over the object",
}
shipped = cache(evocoref.load)


def cases():
    for (model, failures), path in product(
        {"plain": PLAIN_FAILURES, None: DEFAULT_FAILURES}.items(), CASE_FILES
    ):
        for line, case in enumerate(map(json.loads, path.read_text("utf-8").splitlines()), 1):
            reason = failures.get((path.stem, line))
            marks = [pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)] if reason else []
            yield pytest.param(
                model, case, id=f"{model or 'default'} {path.stem} {line}: {case['shows']}", marks=marks
            )


@pytest.mark.parametrize(("model", "case"), list(cases()))
def test_case(model, case):
    [gold] = documents_from(case["posts"])
    read_marks(gold)
    [(key, resolution)] = judged(shipped(model, lang=case["lang"]), [gold])
    wanted = {mention: number for number, chain in enumerate(key.chains) for mention in chain.mentions}
    assert wanted or "resolved" in case, "the case checks nothing"
    found = {mention: number for number, chain in enumerate(resolution.chains) for mention in chain.mentions}
    chain_of = {marked: found[mention] for mention, marked in align(list(wanted), list(found)).items()}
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
    for path in sorted(THREADS.iterdir()):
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


@pytest.mark.parametrize(
    ("lang", "post", "name"),
    [
        ("en", "I blame that clown Derek Plum.", "Derek Plum"),
        ("en", "The idiot referee blew early.", "The referee"),
        ("es", "El imbécil de Ramírez llegó tarde.", "Ramírez"),
    ],
)
def test_an_insult_stays_with_its_author(lang, post, name):
    pronoun, rest = {"en": ("He", "was the best."), "es": ("Él", "es el mejor.")}[lang]
    posts = [
        {"id": "1", "author": "ana", "text": post},
        {"id": "2", "parent": "1", "author": "bo", "text": f"{pronoun} {rest}"},
    ]
    assert evocoref.load(lang, min_confidence=0)(posts).resolved_posts[1] == f"{name} {rest}"


@pytest.mark.parametrize(("written", "name"), [("French", "French"), ("Young", "young")])
def test_only_a_nationality_keeps_its_capital_in_mid_sentence(written, name):
    result = evocoref.load("en", min_confidence=0)(f"{written} officials met on Monday. Nobody saw them.")
    assert result.resolved.endswith(f"Nobody saw the {name} officials.")
