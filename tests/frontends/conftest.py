import pytest

from evocoref.frontends import load_parser
from evocoref_en.parsing import PARSING as ENGLISH
from evocoref_es.parsing import PARSING as SPANISH


@pytest.fixture(scope="session")
def english():
    return load_parser(ENGLISH)


@pytest.fixture(scope="session")
def spanish():
    return load_parser(SPANISH)
