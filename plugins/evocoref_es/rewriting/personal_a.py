"""Which direct objects take the personal "a": "vi a la tesorera", but "vi la caldera"."""

import re

from evocoref.document import Word
from evocoref.linguistics.rewriting import Rank, Referent
from evocoref.search.query import fold
from evocoref_es.grammar import GRAMMAR

# Beside the lexicon's people. Masculine and singular; the feminine is derived.
PEOPLE = frozenset(
    fold("""
    abogado administrador adolescente agresor ahijado albañil alumno amante anciano anfitrión aprendiz
    arquitecto asesino asesor asistente atleta autónomo ayudante bailarín barbero bibliotecario bombero
    caballero cajero camarero camionero campesino capitán carabinero carnicero carpintero cartero casero
    chaval chavo chiquillo chiquilín chofer cirujano colega comandante comerciante comisario comprador
    concursante conserje contador coordinador coronel cuidador culpable cuñado dama decano delegado
    delincuente dependiente desconocido detective detenido diseñador docente editor embajador empleador
    encargado enemigo enfermo escultor espectador estafador extranjero familiar farmacéutico fontanero
    fotógrafo fundador ganador guardia guía gurí herido huésped inquilino inspector intendente invitado
    jardinero jubilado ladrón lector legislador magistrado manifestante mecánico menor mesero militar
    nene niñero notario novato nuera obispo obrero oficial operario organizador panadero pariente pastor
    peatón peluquero pescador pibe pintor plomero portero presentador primo profe programador proveedor
    redactor refugiado regidor repartidor reportero rival sacerdote sargento síndico sospechoso suegro
    supervisor tesorero tipo traductor tutor vendedor veterinario viajero vigilante visitante viudo
    vocero voluntario votante yerno""").split()
)
PERSON_SUFFIX = re.compile(r"(\w{3}ista|olog[oa]|iatra)s?$")
NOT_PEOPLE = frozenset("revista entrevista autopista conquista".split())
# Their object takes "a" whatever it is: "obliga a los restaurantes a cerrar".
VERBS = frozenset("obligar ayudar acusar invitar demandar denunciar sustituir reemplazar preceder".split())


def takes_personal_a(referent: Referent, verb: str) -> bool:
    name = referent.name
    if name.rank == Rank.TAG:
        return name.head.form.startswith("@")
    category = _category(name.head)
    if not category or name.rank != Rank.DESCRIPTION:
        category = next(filter(None, map(_category, referent.heads[:50])), category)
    if category == "person" or (category == "animal" and not name.plural):
        return True
    if name.head.entity.endswith("person") or (
        verb in VERBS and category in ("organization", "group", "place")
    ):
        return True
    bare = name.rank == Rank.NAME and name.words[0].upos != "DET"
    return bare and not category and name.head.entity[2:] in ("", "organization")


def _category(word: Word) -> str:
    lexicon, lemma = GRAMMAR.lexicon, word.lemma.lower()
    folded = fold(lemma)
    if word.upos == "PROPN" and folded in lexicon.first_names:
        return "person"
    if word.upos not in ("NOUN", "PROPN", "ADJ"):
        return ""
    if listed := lexicon.categories.get(lemma):
        return listed
    masculines = (lemma, re.sub("a$", "o", lemma), lemma.removesuffix("a"))
    if any(fold(form) in PEOPLE for form in masculines):
        return "person"
    if PERSON_SUFFIX.search(folded) and folded not in NOT_PEOPLE:
        return "person"
    kin = (lexicon.categories.get(form) for form in masculines[1:])
    return next((category for category in kin if category in ("person", "animal")), "")
