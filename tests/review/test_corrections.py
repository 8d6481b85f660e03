"""Answers overrule the model, in every output and under any model."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evocoref
from evocoref.formats import documents_from
from evocoref.formats.corpora.standoff import ReferentLabel, text_digest
from evocoref.resolving.corrections import correct
from evocoref.resolving.name_choices import NameChoices
from evocoref.resolving.plain_data import decode, encode
from evocoref.review.labels import LabelsFile, default_labels
from evocoref.review.questions import questions_in, span_of
from evocoref_en.rewriting import REWRITER

TEXTS = [
    "Anna met Maria near the old mill.",
    "She is tired. She lost her keys.",
    "It is a shame, says Clara.",
]
THREAD = [
    {"id": str(n), "parent": str(n - 1) if n > 1 else None, "text": text} for n, text in enumerate(TEXTS, 1)
]
[DOCUMENT] = documents_from(THREAD)


def span(words, post):
    start = TEXTS[post - 1].index(words)
    return str(post), start, start + len(words)


@pytest.fixture
def answer(tmp_path):
    def save(anaphor, *names):
        LabelsFile(tmp_path / "labels.jsonl").save(DOCUMENT, anaphor, list(names))
        return tmp_path / "labels.jsonl"

    return save


@pytest.mark.parametrize("model", ["en", "en-rules"])
@pytest.mark.parametrize(("name", "post"), [("Anna", 1), ("Maria", 1), ("Clara", 3)])
def test_an_answer_holds_and_the_next_pronouns_follow_it(answer, model, name, post):
    result = evocoref.load(model, labels=answer(span("She", 2), span(name, post)))(THREAD)
    [chain] = [c for c in result.chains if c.label == name]
    assert result.resolved_posts[1] == f"{name} is tired. {name} lost her keys."
    assert [result.document.text(mention) for mention in chain.mentions].count("She") == 2
    assert [decision.note for decision in result.explain()].count("your labels decide this") == 1


def test_nothing_named_leaves_the_word_without_a_name(answer):
    result = evocoref.load("en", labels=answer(span("It", 3)), min_confidence=0)(THREAD)
    assert result.resolved_posts[2] == TEXTS[2]
    assert all(result.document.text(m) != "It" for chain in result.chains for m in chain.mentions)


def test_words_that_are_no_mention_can_be_the_name(answer):
    result = evocoref.load("en", labels=answer(span("It", 3), span("met", 1)))(THREAD)
    assert ["met", "It"] in [
        [result.document.text(mention) for mention in chain.mentions][:2] for chain in result.chains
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
    Path("labels.jsonl").write_text(
        '{"evocoref_labels": 1}\n{"thread": 1, "anaphors": [[9, 0, 2]], "names": []}'
    )
    done = cli("resolve", "in.json", "--model", "en", "--labels", answer(span("She", 2), span("Maria", 1)))
    assert "labels.jsonl, line 2: thread 1 has no post 9" in done.err and "Maria is tired" in done.out
    assert "not a labels file" in cli("resolve", "in.json", "--model", "en", "--labels", "in.json").err


@pytest.fixture(scope="module")
def plain():
    """Stored and read back, as in a review."""
    return decode(json.loads(json.dumps(encode(evocoref.load("en")(THREAD)))))


@given(st.data())
def test_whatever_the_answers_each_pronoun_gets_its_own(plain, data):
    before = encode(plain)
    document, names = plain.document, [m for m in plain.mentions if m.kind in ("name", "noun")]
    pronouns = st.sampled_from([question.anaphor for question in questions_in(plain)])
    answers = data.draw(st.dictionaries(pronouns, st.none() | st.sampled_from(names)))
    spans = ([[span_of(document, m)] if m else [] for m in pair] for pair in answers.items())
    result = correct(plain, [ReferentLabel("1", *pair, "", 0) for pair in spans], REWRITER, 0.7)
    assert encode(plain) == before
    chains = {mention: chain for chain in result.chains for mention in chain.mentions}
    for anaphor, name in answers.items():
        assert (chains[anaphor].named_by if anaphor in chains else None) == name
    assert all(bool(q.priority) != (q.anaphor in answers) for q in questions_in(result))
    assert len(result.explain(unlinked=True)) == len(result.mentions)
    for question in questions_in(result):
        choices = dict(NameChoices(result).of(question.anaphor))
        assert None in choices and min(choices.values()) >= 0 and sum(choices.values()) == pytest.approx(1)


def test_saving_replaces_one_answer_and_keeps_the_rest(tmp_path):
    path = tmp_path / "labels.jsonl"
    shared = {"thread": "1", "anaphors": [["2", 0, 3], ["2", 14, 17]], "names": [["1", 0, 4]], "by": "kim"}
    path.write_text(f'{{"evocoref_labels": 1, "note": "mine"}}\r\n\r\n{json.dumps(shared)}', "utf-8-sig")
    one, other = LabelsFile(path), LabelsFile(path)
    assert one.save(DOCUMENT, ("2", 0, 3), []) == [("1", 0, 4)]
    assert other.save(DOCUMENT, ("3", 0, 2), [("1", 9, 14)]) is None
    assert one.save(DOCUMENT, ("2", 0, 3), None) == []
    digests = {"3": text_digest(TEXTS[2]), "1": text_digest(TEXTS[0])}
    assert list(map(json.loads, path.read_text().splitlines())) == [
        {"evocoref_labels": 1, "note": "mine"},
        shared | {"anaphors": [["2", 14, 17]]},
        {"thread": "1", "anaphors": [["3", 0, 2]], "names": [["1", 9, 14]], "digests": digests},
    ]


@pytest.mark.parametrize("changed", [0, 1], ids=["the name's post", "the anaphor's post"])
def test_an_answer_neither_lands_on_another_text_nor_is_lost_to_it(cli, answer, changed):
    labels = answer(span("She", 2), span("Anna", 1))
    posts = [dict(post) for post in THREAD]
    posts[changed]["text"] = ["Mark sued Maria over the old mill.", "She is lying."][changed]
    Path("other.json").write_text(json.dumps(posts))
    flags = "resolve", "other.json", "--model", "en", "--to", "json"
    done = cli(*flags, "--labels", labels)
    assert done.out == cli(*flags).out
    assert f"line 2: post {changed + 1} has another text" in " ".join(done.err.split())
    assert cli("evolve", "other.json", labels, "--init", "en").code == 2

    [other], before = documents_from(posts), labels.read_text()
    assert LabelsFile(labels).save(other, span("She", 2), []) is None
    assert LabelsFile(labels).save(other, span("She", 2), None) == []
    assert labels.read_text() == before


def test_answers_without_digests_apply_unless_they_cut_a_word_or_lack_their_thread(cli):
    Path("in.json").write_text(json.dumps(THREAD))
    records = [
        {"evocoref_labels": 1},
        {"thread": "1", "anaphors": [span("She", 2)], "names": [span("Clara", 3)]},
        {"thread": "1", "anaphors": [span("It", 3)], "names": [span("Mar", 1)]},
        {"thread": "7", "anaphors": [span("It", 3)], "names": []},
    ]
    Path("old.jsonl").write_text("\n".join(map(json.dumps, records)))
    done = cli("resolve", "in.json", "--model", "en", "--labels", "old.jsonl")
    assert "Clara is tired" in done.out and "Maria is a shame" not in done.out
    for said in ("line 3: the span from 9 to 12 cuts a word", "line 4: thread 7 is not in", "no digest"):
        assert said in " ".join(done.err.split())


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["Nadia met Lucy at the dock.", "She was late."], None),
        (["Biden met Lucy at the dock.", "She was late."], None),
        (["Peter sued Mary over the debt.", "She was lying."], "differ in gender"),
        (["Maria sued Mary over the debt.", "Why was that?"], "is not a mention"),
    ],
)
def test_an_answer_without_a_digest_must_fit_its_words(cli, texts, cause):
    Path("in.csv").write_text("id,parent,text\n1,,{}\n2,1,{}\n".format(*texts))
    record = {"thread": "1", "anaphors": [["2", 0, 3]], "names": [["1", 0, 5]]}
    Path("old.jsonl").write_text(f'{{"evocoref_labels": 1}}\n{json.dumps(record)}')
    flags = "resolve", "in.csv", "--model", "en", "--to", "json"
    done = cli(*flags, "--labels", "old.jsonl")
    assert (done.out == cli(*flags).out) == bool(cause)
    assert cause in " ".join(done.err.split()) if cause else "not applied" not in done.err


def test_answers_from_before_titles_apply_and_can_be_replaced(cli):
    stored = Path(__file__).parents[1] / "data" / "version-2"
    labels = Path(shutil.copy(stored / "titled.labels.jsonl", "labels.jsonl"))
    done = cli("resolve", stored / "titled.csv", "--model", "en", "--labels", labels)
    assert "Nadia needed the money" in done.out and "Lucy says the bike is too small" in done.out
    [thread] = evocoref.read_documents([stored / "titled.csv"])
    she, nadia = map(thread.posts[0].text.index, ("She", "Nadia"))
    assert LabelsFile(labels).save(thread, ("1", she, she + 3), None) == [("1", nadia, nadia + 5)]
    assert len(labels.read_text().splitlines()) == 3


def test_each_export_has_a_labels_file_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exports = ["a.csv", "a.json", "b.csv", "may/result.json", "june/result.json", "."]
    names = [default_labels(Path(export)) for export in exports]
    assert len(set(names)) == len(exports) and {name.parent for name in names} == {Path()}
    assert [default_labels(tmp_path / export) for export in exports] == names


def test_evolve_learns_the_thread_that_it_held_out(cli):
    texts = ["[Anna]{1} met [Maria]{2}. [She]{2} smiled.", "[Tom]{1} left [the shop]{2}. [It]{2} closed."]
    Path("two.jsonl").write_text(
        "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    )
    done = cli("evolve", "two.jsonl", "--init", "en", "--generations", 2, "--out", "run")
    assert "fitted to the held-out documents too" in done.out
    before, after = (evocoref.load(model).models.linker("en").model for model in ("en", "run"))
    moved = " ".join(gene for gene, weight in after.weights.items() if weight != before.weights.get(gene, 0))
    assert "[he," in moved and "[it," in moved and after.trained_on["documents"] == 2
