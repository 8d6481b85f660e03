"""Input that names no language."""

import json
from collections import Counter

import pytest

import evocoref
from evocoref.formats import documents_from
from evocoref.resolving.detection import detect_language

TEXTS = {
    "en": "Nadia locked her bike.",
    "es": "Lucía vendió su coche porque ya no lo usaba.",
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
    done = cli("resolve", mixed)
    assert done.code == 0
    assert all(text in done.out for text in ("Nadia's bike", "de Lucía", TEXTS["de"]))
    last = done.err.splitlines()[-1]
    assert last.startswith("Read 3 posts in 3 threads from JSON (text: text, id: id)")
    assert all(f"{lang} 1" in last.partition("Language detected")[2] for lang in TEXTS)


def test_a_given_language_decides(cli, mixed):
    done = cli("resolve", mixed, "--lang", "en", "--to", "json")
    assert {json.loads(line)["lang"] for line in done.out.splitlines()} == {"en"}
    assert "detected" not in done.err


def test_in_python():
    resolver = evocoref.load()
    assert resolver(TEXTS["en"]).resolved == "Nadia locked Nadia's bike."
    assert resolver.detected == {"en": 1}
