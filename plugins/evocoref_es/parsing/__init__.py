"""The Spanish parser: spaCy's model, with corrections for accents, multiword tokens and verbs."""

from pathlib import Path

from evocoref.frontends import Parsing, SpacyModel
from evocoref_es.parsing.accents import restore_accents
from evocoref_es.parsing.multiwords import split
from evocoref_es.parsing.verbs import correct_verbs

_DETERMINERS = "el un una unos unas mi mis tu tus su sus"
_LINKING = f"""{_DETERMINERS} la los las este esta a al con contra de del desde en entre hacia hasta para por
    sin sobre y e o es son"""
_OPENING = f"""{_DETERMINERS} yo tú vos él ella usted ustedes nosotros ellos ellas eso esto ese esa que qué
    cómo dónde cuándo quién sí si pero gracias hola jaja jajaja igual claro exacto hay"""

PARSING = Parsing(
    "es",
    SpacyModel(
        "es_core_news_md",
        "3.8.0",
        "d9326356f53a8dc9c140d7475989ccf737dc1e66748ad22fe51ea8f64fa26037",
    ),
    convert=correct_verbs,
    split=split,
    respell=restore_accents,
    slang=Path(__file__).with_name("slang.tsv"),
    linking_words=frozenset(_LINKING.split()),
    opening_words=frozenset(_OPENING.split()),
    version=4,
)
