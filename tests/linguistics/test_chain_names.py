import pytest
from parsed_threads import marked, parsed, profiles_of

from evocoref import registry
from evocoref.document import Chain


@pytest.mark.parametrize(
    ("lang", "thread", "label"),
    [
        ("en", "[She]{1} came. [The mayor]{2} spoke. [Anna]{3} left.", "Anna"),
        ("en", "[Baker]{1} came. [Tom Baker]{2} left.", "Tom Baker"),
        ("en", "[The mayor]{1} came. [The woman]{2} left.", "The mayor"),
        ("en", "[My friend]{1} came. [The doctor]{2} left.", "The doctor"),
        ("en", "[@lucia_r]{1} won. [The singer]{2} cried.", "The singer"),
        ("en", "[The man who called Tom]{1} smiled. [He]{2} left.", "The man"),
        ("en", "Tom took [Anna's]{1} bike. [She]{2} cried.", "Anna"),
        ("en", "[She]{1} lost [her]{2} bike.", "She"),
        ("en", "kim: [I]{1} lost [my]{2} bike", "@kim"),
        ("en", "kim: Hello // raj: [You]{1} lost [your]{2} bike", "@kim"),
        ("es", "Pedro saludó a [la alcaldesa, Rosa Vidal]{1}. [Ella]{2} sonrió.", "Rosa Vidal"),
        ("es", "[]{1}Estaba cansada. []{2}Tenía sueño.", "(cansada)"),
    ],
)
def test_a_chain_takes_its_best_name(lang, thread, label):
    document = parsed(lang, thread)
    profiles = profiles_of(document)
    chain = Chain([marked(document, profiles, mark.chain).mention for mark in document.marks])
    assert registry.language(lang).rewriter.label(document, chain) == label
