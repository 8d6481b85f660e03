"""The English parser: spaCy's model, with its trees converted to Universal Dependencies."""

from pathlib import Path

from evocoref.document import Word
from evocoref.frontends import Parsing, SpacyModel, Vocabulary
from evocoref_en.parsing.lost_verbs import restore_verb
from evocoref_en.parsing.titles import find_titles
from evocoref_en.parsing.ud_names import restore_names
from evocoref_en.parsing.ud_tags import retag
from evocoref_en.parsing.ud_trees import restructure

_ARTICLES = "a an the my your our their"
_LINKING = f"{_ARTICLES} its about against and at by for from in into is are of on or to with without"
_OPENING = f"""{_ARTICLES} i you he she it we they this that these those there what why how where when who
    yes yeah yep no nope not ok okay oh lol haha thanks thank please sorry but if same good great"""


def _convert(words: list[Word], vocabulary: Vocabulary) -> None:
    restore_names(words)
    restructure(words)
    retag(words)
    restore_verb(words, vocabulary)


PARSING = Parsing(
    "en",
    SpacyModel(
        "en_core_web_md",
        "3.8.0",
        "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
        frequencies="en",
    ),
    convert=_convert,
    titles=find_titles,
    slang=Path(__file__).with_name("slang.tsv"),
    linking_words=frozenset(_LINKING.split()),
    opening_words=frozenset(_OPENING.split()),
    stand_in="Sam",
    version=7,
)
