import json
from pathlib import Path

import pytest
from frontends.parse_checks import arcs, check, check_tree, given_words, parse, word, words_of

from evocoref.document import Document
from evocoref.formats import read_documents
from evocoref.frontends.vocabulary import vocabulary_of
from evocoref_es.parsing import PARSING
from evocoref_es.parsing.conjugation import beginnings, conjugate
from evocoref_es.parsing.word_forms import unaccented, word_forms

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("lemma", "forms"),
    [
        ("buscar", "busco buscás buscá busqué busquemos buscábamos buscáramos buscando buscadas"),
        ("pensar", "pienso pensamos piense pensemos pensó"),
        ("jugar", "juego juegue jugué"),
        ("enviar", "envío envíen enviamos"),
        ("dormir", "duermo durmió durmamos durmiendo"),
        ("seguir", "sigo sigue siguió sigamos siguiendo"),
        ("elegir", "elijo eligió elijan"),
        ("conocer", "conozco conozcas conoces"),
        ("construir", "construyo construyó construyendo construí"),
        ("leer", "leo leí leyó leímos leído leyendo"),
        ("reír", "río ríe riendo reiré"),
        ("oír", "oigo oye oyó oímos"),
        ("mantener", "mantengo mantiene mantuve mantendré mantuviera"),
        ("hacer", "hago hizo haz haría hecho"),
        ("decir", "digo dices dijeron di dicho diciendo decí"),
        ("poder", "puedo pude podré pudiendo podés"),
        ("volver", "vuelvo vuelto"),
        ("ser", "soy sos fui fue era seamos fuéramos siendo"),
        ("ir", "voy iba vayas yendo ve"),
        ("estar", "estoy esté estuve están"),
        ("dar", "doy di dio dé diera"),
        ("haber", "he hay hubo haya habrá"),
    ],
)
def test_conjugation(lemma, forms):
    known = word_forms(vocabulary_of(PARSING.spacy))
    assert [form for form in forms.split() if lemma not in {r.lemma for r in known.verb(form)}] == []


def test_every_form_is_found_from_its_verb_s_beginnings():
    vocabulary = vocabulary_of(PARSING.spacy)
    verbs = [
        verb for verb in vocabulary.table("lemma_index")["verb"] if verb.endswith(("ar", "er", "ir", "ír"))
    ]
    assert len(verbs) > 1000
    for verb in verbs:
        starts = tuple(map(unaccented, beginnings(verb)))
        assert [
            form for form, _ in conjugate(verb, vocabulary.rank) if not unaccented(form).startswith(starts)
        ] == []


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Dámelo", "Da me lo"),
        ("Vamos a celebrarlos", "celebrar los"),
        ("Voy a prestárselo.", "prestar se lo"),
        ("sigue diciendoselo", "diciendo se lo"),
        ("Si la ven avisenme", "avisen me"),
        ("Vámonos ya", "Vamos nos"),
        ("No pienso tuitearlo", "tuitear lo"),
        ("Es la casa del alcalde", "de el"),
        ("Al final no vino", "A el"),
        ("HAY QUE HACERLO", "HACER LO"),
    ],
)
def test_multiword_tokens_are_split(spanish, text, parts):
    (sentence,) = parse(spanish, text).sentences
    (token,) = sentence.tokens
    assert [w.form.lower() for w in sentence.words[token.first : token.last + 1]] == parts.lower().split()


@pytest.mark.parametrize(
    "text",
    ["Compré tomate y una vela", "Ella comparte las señales", "Carlos duerme", "Hablé con Pamela y Al Gore"],
)
def test_words_that_only_look_split_stay_whole(spanish, text):
    assert [sentence.tokens for sentence in parse(spanish, text).sentences] == [[]]


def test_an_order_with_clitics_has_its_features_relations_and_offsets(spanish):
    verb, me, lo = words_of(parse(spanish, "Dámelo"))
    assert (verb.lemma, verb.upos, verb.feats["Mood"], verb.entity) == ("dar", "VERB", "Imp", "")
    assert (me.deprel, me.feats["Person"], me.start, me.end) == ("iobj", "1", 2, 4)
    assert (lo.deprel, lo.feats["Gender"], lo.start, lo.end) == ("obj", "Masc", 4, 6)


def test_a_contraction_s_article_belongs_to_the_noun(spanish):
    assert {("de", "case", "alcalde"), ("el", "det", "alcalde")} <= arcs(
        parse(spanish, "La casa del alcalde")
    )


def test_words_given_already_split_are_parsed_as_their_tokens(spanish):
    tokens = [(2, 4, "decírselo"), (5, 6, "al")]
    document = given_words("Ella quiere decir se lo a el alcalde .", tokens)
    spanish.parse([document])
    check_tree(words_of(document))
    assert {("se", "iobj", "decir"), ("lo", "obj", "decir"), ("el", "det", "alcalde")} <= arcs(document)
    assert [token.form for token in document.sentences[0].tokens] == ["decírselo", "al"]


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("Ayer compré pan", "compré", "comprar Ind 1 Sing"),
        ("¿Y vos cómo sabés?", "sabés", "saber Ind 2 Sing"),
        ("sos un genio", "sos", "ser Ind 2 Sing"),
        ("¿Los pintaste?", "pintaste", "pintar Ind 2 Sing"),
        ("Mañana se la mando", "mando", "mandar Ind 1 Sing"),
        ("Yo no sabía nada", "sabía", "saber Ind 1 Sing"),
        ("Ella no sabía nada", "sabía", "saber Ind 3 Sing"),
        ("Vení mañana", "Vení", "venir Imp 2 Sing"),
        ("Cierren la puerta", "Cierren", "cerrar Imp 3 Plur"),
        ("Quiero que cierren la puerta", "cierren", "cerrar Sub 3 Plur"),
        ("El rector publico una carta hoy", "publico", "publicar Ind 3 Sing"),
        ("yo publico una carta", "publico", "publicar Ind 1 Sing"),
    ],
)
def test_finite_verbs(spanish, text, form, expected):
    verb = word(spanish, text, form)
    assert [verb.lemma, *(verb.feats.get(name) for name in ("Mood", "Person", "Number"))] == expected.split()


@pytest.mark.parametrize(
    ("text", "restored"),
    [
        ("no la he leido todavia", "leído todavía"),
        ("se me perdio el telefono", "perdió teléfono"),
        ("el transporte publico esta muy mal", "público está"),
        ("esta semana subo el cerro", ""),
        ("el no sabia y yo tampoco", "él sabía"),
        ("no se si viene", "sé"),
        ("Trabajo en esta oficina y llego tarde", ""),
        ("Hablé con Tomas", ""),
        ("Sé que el tiene razón", "él"),
        ("Voté por el porque sí", "él"),
        ("Según dijo, el no puede", "él"),
        ("Vivió en el ensanche", ""),
        ("Ganó el no", ""),
    ],
)
def test_missing_accents_are_restored_for_the_parser(spanish, text, restored):
    assert [word.norm for word in words_of(parse(spanish, text)) if word.norm] == restored.split()


def test_the_labels_of_the_bundled_threads_fall_on_words(spanish):
    documents = list(read_documents([REPOSITORY / "corpora/es/threads-1.jsonl"], gold=True))
    spanish.parse(documents)
    spans, zeros = [], []
    for document in documents:
        check(document)
        words = {(s.post, word.start): word for s in document.sentences for word in s.words}
        for mark in document.marks:
            found = words.get((mark.post, mark.start))
            if mark.start < mark.end:
                spans.append(found is not None)
            else:
                zeros.append(found is not None and ("Mood" in found.feats or found.upos in ("PRON", "ADV")))
    assert sum(spans) / len(spans) > 0.99
    assert sum(zeros) / len(zeros) > 0.93


def test_the_labels_of_the_cases_fall_on_words(english, spanish, tmp_path):
    for line in (REPOSITORY / "tests/data/cases/cases.jsonl").read_text(encoding="utf-8").splitlines():
        case, path = json.loads(line), tmp_path / "case.jsonl"
        path.write_text("\n".join(map(json.dumps, case["posts"])))
        (document,) = read_documents([path], gold=True)
        {"en": english, "es": spanish}[case["lang"]].parse([document])
        check(document)
        starts = {(s.post, word.start) for s in document.sentences for word in s.words}
        assert {(mark.post, mark.start) for mark in document.marks} <= starts


def test_raw_text_is_split_as_ancora_splits_it(spanish, shared):
    def tokens(documents):
        return {
            (d.id, s.post, s.words[t.first].start) for d in documents for s in d.sentences for t in s.tokens
        }

    gold = list(read_documents([shared / "corpora/es_ancora/dev.conllu.gz"], gold=True))[:20]
    raw = [Document(document.id, document.posts) for document in gold]
    spanish.parse(raw)
    assert len(tokens(gold) & tokens(raw)) / len(tokens(gold) | tokens(raw)) > 0.98
