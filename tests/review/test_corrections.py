"""Answers overrule the model, in every output and under any model."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocoref
from evocoref.formats.corpora.standoff import Referent
from evocoref.review.labels import LabelsFile
from evocoref.review.questions import questions_in, span_of

TEXTS = [
    "Anna met Maria near the old mill.",
    "She is tired. She lost her keys.",
    "It is a shame, says Clara.",
]
THREAD = [
    {"id": str(n), "parent": str(n - 1) if n > 1 else None, "text": text} for n, text in enumerate(TEXTS, 1)
]


def span(words, post):
    start = TEXTS[post - 1].index(words)
    return str(post), start, start + len(words)


@pytest.fixture
def answer(tmp_path):
    def save(anaphor, *names):
        LabelsFile(tmp_path / "labels.jsonl").save("1", anaphor, list(names))
        return tmp_path / "labels.jsonl"

    return save


@pytest.mark.parametrize("model", ["en", "en-rules"])
@pytest.mark.parametrize(("name", "post"), [("Anna", 1), ("Maria", 1), ("Clara", 3)])
def test_an_answer_holds_and_the_next_pronouns_follow_it(answer, model, name, post):
    result = evocoref.load(model, labels=answer(span("She", 2), span(name, post)))(THREAD)
    [chain] = [own for own in result.chains if own.label == name]
    assert result.resolved_posts[1].startswith(f"{name} is tired.")
    assert [result.document.text(own) for own in chain.mentions].count("She") == 2
    assert [own.note for own in result.explain()].count("your labels decide this") == 1


def test_nothing_named_leaves_the_word_without_a_name(answer):
    result = evocoref.load("en", labels=answer(span("It", 3)), min_confidence=0)(THREAD)
    assert result.resolved_posts[2] == TEXTS[2]
    assert all(result.document.text(own) != "It" for chain in result.chains for own in chain.mentions)


def test_words_that_are_no_mention_can_be_the_name(answer):
    result = evocoref.load("en", labels=answer(span("It", 3), span("met", 1)))(THREAD)
    assert ["met", "It"] in [
        [result.document.text(own) for own in chain.mentions][:2] for chain in result.chains
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_command_takes_the_labels(cli, answer, jobs):
    Path("in.json").write_text(json.dumps(THREAD))
    flags = "in.json", "--model", "en", "--labels", answer(span("She", 2), span("Clara", 3)), "--jobs", jobs
    assert "Clara is tired" in cli("resolve", *flags, "--to", "csv").out
    assert json.loads(cli("search", "Clara", *flags, "--to", "json").out.splitlines()[0])["confidence"] == 1
    if jobs == 1:
        assert "Clara,1,1,1" in cli("entities", *flags, "--to", "csv").out
        assert '"She" (post 2) -> "Clara" (post 3)' in cli("explain", *flags).out
        for to in ("conllu", "graphml", "brackets", "html", "jsonlines"):
            assert cli("resolve", *flags, "--to", to).code == 0


def test_a_label_that_no_longer_fits_is_named_and_the_rest_hold(cli, answer):
    Path("in.json").write_text(json.dumps(THREAD))
    answer(("9", 0, 2))
    done = cli("resolve", "in.json", "--model", "en", "--labels", answer(span("She", 2), span("Maria", 1)))
    assert "labels.jsonl, line 2: thread 1 has no post 9" in done.err and "Maria is tired" in done.out
    assert "not a labels file" in cli("resolve", "in.json", "--model", "en", "--labels", "in.json").err


@pytest.fixture(scope="module")
def english():
    return evocoref.load("en")


@given(st.data())
def test_whatever_the_answers_each_pronoun_gets_its_own(english, data):
    english._correct("1", [])
    plain = english(THREAD)
    document, names = plain.document, [own for own in plain.mentions if own.kind in ("name", "noun")]
    pronouns = st.sampled_from([own.anaphor for own in questions_in(plain)])
    answers = data.draw(st.dictionaries(pronouns, st.none() | st.sampled_from(names)))
    spans = ([[span_of(document, own)] if own else [] for own in pair] for pair in answers.items())
    english._correct("1", [Referent("1", *own, "", 0) for own in spans])
    result = english(THREAD)
    chains = {mention: chain for chain in result.chains for mention in chain.mentions}
    for anaphor, name in answers.items():
        assert (chains[anaphor].named_by if anaphor in chains else None) == name
    assert all(bool(own.worth) != (own.anaphor in answers) for own in questions_in(result))
    assert len(result.explain(unlinked=True)) == len(result.mentions)


def test_saving_replaces_one_answer_and_keeps_the_rest(tmp_path):
    path = tmp_path / "labels.jsonl"
    shared = {"thread": "1", "anaphors": [["2", 0, 3], ["2", 14, 17]], "names": [["1", 0, 4]], "by": "kim"}
    path.write_text(f'{{"evocoref_labels": 1, "note": "mine"}}\r\n\r\n{json.dumps(shared)}', "utf-8-sig")
    one, other = LabelsFile(path), LabelsFile(path)
    assert one.save("1", ("2", 0, 3), []) == [("1", 0, 4)]
    assert other.save("1", ("3", 0, 2), [("1", 9, 14)]) is None
    assert one.save("1", ("2", 0, 3), None) == []
    assert list(map(json.loads, path.read_text().splitlines())) == [
        {"evocoref_labels": 1, "note": "mine"},
        shared | {"anaphors": [["2", 14, 17]]},
        {"thread": "1", "anaphors": [["3", 0, 2]], "names": [["1", 9, 14]]},
    ]


def test_evolve_learns_the_thread_that_it_held_out(cli):
    texts = ["[Anna]{1} met [Maria]{2}. [She]{2} smiled.", "[Tom]{1} left [the shop]{2}. [It]{2} closed."]
    Path("two.jsonl").write_text(
        "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    )
    done = cli("evolve", "two.jsonl", "--init", "en", "--generations", 2, "--out", "run")
    assert "fitted to the held-out documents too" in done.out
    before, after = (evocoref.load(model)._linker("en").model for model in ("en", "run"))
    moved = " ".join(gene for gene, weight in after.weights.items() if weight != before.weights.get(gene, 0))
    assert "[he," in moved and "[it," in moved and after.trained_on["documents"] == 2
