import evocoref


def chains(text):
    result = evocoref.load("fr")(text)
    return [[result.document.text(mention) for mention in chain.mentions] for chain in result.chains]


def test_pronouns_and_possessives_join_a_name():
    assert chains("Marie a vendu sa voiture. Elle est contente.") == [["Marie", "sa", "Elle"]]


def test_an_empty_il_stays_alone():
    assert chains("Paul est sorti, mais il pleut.") == []
