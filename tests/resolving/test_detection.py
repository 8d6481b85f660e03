"""Input that names no language."""

import json
from collections import Counter
from pathlib import Path

import pytest

import evocoref
from evocoref.formats import documents_from, read_documents
from evocoref.frontends.spacy_models import spacy_model
from evocoref.resolving.detection import detect_language

SAMPLES = Path(__file__).parents[1] / "data" / "misreads"
TEXTS = {
    "en": "Nadia came. She was tired.",
    "es": "Lucía vendió el coche que ya no usaba. Estaba muy contenta.",
    "de": "Der Bürgermeister hat gestern gesagt, dass er die Brücke nicht bauen wird.",
}


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        *((text, lang) for lang, text in TEXTS.items()),
        ("NO ME GUSTA NADA ESTA REFORMA", "es"),
        ("@el_pais #reforma I love it", "en"),
    ],
)
def test_a_short_post(text, lang):
    assert detect_language(*documents_from(text), Counter()) == lang


def test_a_thread_without_words_follows_the_others():
    so_far = Counter(de=3, es=2)
    assert detect_language(*documents_from("😂 https://example.com/the/news"), so_far) == "es"
    assert so_far == {"de": 3, "es": 3}


@pytest.fixture
def mixed(tmp_path):
    lines = (json.dumps({"id": lang, "text": text}) for lang, text in TEXTS.items())
    (path := tmp_path / "mixed.jsonl").write_text("\n".join(lines))
    return path


def test_each_thread_gets_its_own_and_the_last_line_counts_them(cli, mixed):
    done = cli("resolve", mixed, "--model", "plain")
    assert done.code == 0
    assert all(text in done.out for text in ("Nadia was tired", "Lucía estaba", TEXTS["de"]))
    last = done.err.splitlines()[-1]
    assert last.startswith("Read 3 posts in 3 threads from JSON (text: text, id: id)")
    assert all(f"{lang} 1" in last.partition("Language detected")[2] for lang in TEXTS)


def test_a_given_language_decides(cli, mixed):
    done = cli("resolve", mixed, "--model", "plain", "--lang", "en", "--to", "json")
    assert {json.loads(line)["lang"] for line in done.out.splitlines()} == {"en"}
    assert "detected" not in done.err


def test_in_python():
    resolver = evocoref.load("plain")
    assert resolver(TEXTS["en"]).resolved == "Nadia came. Nadia was tired."
    assert resolver.detected == {"en": 1}


@pytest.mark.parametrize(
    ("name", "languages"),
    [("outvoted.csv", ["es"]), ("spanish_name.csv", ["en"] * 3), ("lang_unknown.csv", ["en"])],
)
def test_the_words_decide(name, languages):
    resolver = evocoref.load("rules")
    assert [found.document.lang for found in resolver.pipe(read_documents([SAMPLES / name]))] == languages


@pytest.mark.parametrize("lang", ["en", "es"])
def test_a_doubtful_first_thread_follows_the_later_ones(lang):
    first, *_ = evocoref.load("rules").pipe(["No he visto", *[TEXTS[lang]] * 5])
    assert first.document.lang == lang


def test_one_tagged_word_does_not_decide():
    posts = [{"id": 1, "text": TEXTS["es"]}, {"parent": 1, "text": "ok", "lang": "en"}]
    assert evocoref.load("rules")(posts).document.lang == "es"


@pytest.mark.parametrize("tagged", [True, False])
def test_a_reply_in_another_language_is_left_as_written(tagged):
    (document,) = read_documents([SAMPLES / "mixed_thread.csv"])
    for post in document.posts:
        post.lang = post.lang if tagged else None
    found = evocoref.load("en", min_confidence=0)(document)
    assert found.resolved_posts[2:] == ["Yo siempre he dicho que no.", "Nunca he visto algo así"]
    assert {sentence.post for sentence in found.document.sentences} == {0, 1}


def test_a_wrong_tag_on_a_reply_is_overruled():
    posts = [
        {"id": 1, "lang": "en", "text": "Nadia went to the market in the morning and stayed there."},
        {"parent": 1, "lang": "tl", "text": "She locked her bike."},
    ]
    assert {sentence.post for sentence in evocoref.load("en")(posts).document.sentences} == {0, 1}


def test_every_post_of_a_labelled_corpus_is_read():
    (document,) = read_documents([SAMPLES / "mixed_thread.csv"], gold=True)
    assert {sentence.post for sentence in evocoref.load("en")(document).document.sentences} == {0, 1, 2, 3}


def test_norwegian_has_one_code_and_a_parser():
    text = "Ordføreren sa i går at han ikke vil bygge den nye broen, fordi kommunen ikke har penger til det."
    assert detect_language(*documents_from(text), Counter()) == "nb"
    assert documents_from([{"text": text, "lang": "no"}])[0].lang == "nb"
    assert spacy_model("no") == spacy_model("nb") != spacy_model("xx")


def test_a_display_name_and_a_user_name_are_one_person():
    (document,) = read_documents([SAMPLES / "discord-nickname.json"])
    found = evocoref.load("en")(document)
    assert ["I", "@Odile", "you"] in [list(map(found.document.text, c.mentions)) for c in found.chains]
