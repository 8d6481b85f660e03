import pytest

from evocoref import registry
from evocoref.formats import documents_from
from evocoref.frontends import load_parser
from evocoref.resolving.voter import Voter
from evocoref.voting import Candidates


def graph_of(posts, lang="en", heuristics="paper"):
    language = registry.language(lang)
    documents = documents_from(posts)
    load_parser(language.parsing).parse(documents)
    voter = Voter(language, registry.vote_set(lang, heuristics))
    return voter, voter.graph(documents)


def texts(graph):
    return [graph.documents[0].text(profile.mention) for profile in graph.profiles]


def candidates(graph, text):
    names, routes = texts(graph), Candidates(graph).route
    anaphor = len(names) - 1 - names[::-1].index(text)
    edges = range(*graph.offsets[anaphor : anaphor + 2])
    return {names[graph.antecedents[edge]]: routes.names[routes.codes[edge]] for edge in edges}


def votes_on(text, anaphor, candidate, lang="en"):
    voter, graph = graph_of(text, lang)
    names = texts(graph)
    pairs = [(names[a], names[c]) for a, c in zip(graph.anaphors, graph.antecedents, strict=True)]
    edge = pairs.index((anaphor, candidate))
    return {column.name for column in voter.ballots(graph).links if column.values[column.codes[edge]]}


def test_english_mentions():
    _, graph = graph_of("Nadia sold her old bike to a neighbour. He loves it.")
    assert list(zip(texts(graph), (p.kind for p in graph.profiles), strict=True)) == [
        ("Nadia", "name"),
        ("her old bike", "noun"),
        ("her", "possessive"),
        ("a neighbour", "noun"),
        ("He", "pronoun"),
        ("it", "pronoun"),
    ]


def test_verbs_are_candidates_only_for_the_sets_and_the_words_that_may_refer_to_them():
    text = "Nadia decided to move. She knows that. The decision hurt."
    plain, hybrid = (graph_of(text, heuristics=name)[1] for name in ("full", "hybrid"))
    assert "decided" not in texts(plain)
    assert candidates(hybrid, "She") == candidates(plain, "She")
    assert {"decided", "move"} <= set(candidates(hybrid, "that"))
    assert "decided" in candidates(hybrid, "The decision")
    assert "move" not in candidates(hybrid, "The decision")


def test_spanish_has_clitics_relatives_and_dropped_subjects():
    _, graph = graph_of("La ministra que llegó ayer presentó su plan. Quiere mejorarlo.", "es")
    kinds = dict(zip(texts(graph), (p.kind for p in graph.profiles), strict=True))
    assert {"que": "relative", "su": "possessive", "": "zero", "lo": "clitic"}.items() <= kinds.items()


def test_an_acronym_in_brackets_is_a_mention_of_its_own():
    _, graph = graph_of("La Junta Central Electoral (JCE) anunció los resultados.", "es")
    assert "JCE" in texts(graph)


def test_candidates_follow_the_thread():
    _, graph = graph_of(
        [
            {"id": "1", "thread": "t", "author": "kim", "text": "The bridge opened."},
            {"id": "2", "thread": "t", "parent": "1", "author": "raj", "text": "Marta sold a laptop."},
            {"id": "3", "thread": "t", "parent": "1", "author": "lee", "text": "Marta hates it."},
        ]
    )
    assert candidates(graph, "it") == {"Marta": "post", "The bridge": "ancestor"}
    assert candidates(graph, "Marta") == {"Marta": "branch", "The bridge": "ancestor"}


def test_a_quoted_post_offers_candidates():
    _, graph = graph_of(
        [
            {"id": "1", "author": "kim", "text": "The bridge opened."},
            {"id": "2", "parent": "1", "author": "raj", "text": "The tunnel closed."},
            {"id": "3", "parent": "1", "quoted": "2", "author": "lee", "text": "It leaks."},
        ]
    )
    assert candidates(graph, "It") == {"The tunnel": "quote", "The bridge": "ancestor"}


def test_candidates_are_bounded_however_long_the_text():
    _, graph = graph_of("The mayor saw Marta. She liked the plan. " * 150)
    assert len(graph.profiles) == 600
    assert max(graph.offsets[1:] - graph.offsets[:-1]) < 60
    assert (graph.antecedents < graph.anaphors).all()


def test_the_papers_genes_are_in_its_order_with_its_bounds_and_weights():
    votes = registry.vote_set("es", "paper")
    assert [h.hand for h in votes.heuristics] == [0.2, 0.1, 0.1, 0.2, 0.1, 0.2, -0.2, -0.2, -0.1, -0.1, -0.1]
    assert [h.sign.value for h in votes.heuristics] == [(0, 1)] * 6 + [(-1, 0)] * 5
    assert votes.threshold == 0.5


@pytest.mark.parametrize(
    ("vote", "text", "anaphor", "voted", "silent"),
    [
        ("definite_precedence", "The dog bit a cat. It ran.", "It", "The dog", "a cat"),
        ("not_prepositional", "A dog sat on a mat. It ran.", "It", "A dog", "a mat"),
        ("pleonasm", "A dog bit a cat. The dog ran.", "The dog", "A dog", "a cat"),
        ("syntactic_parallelism", "A dog bit a cat. It ran.", "It", "A dog", "a cat"),
        ("semantic_parallelism", "A cat was bitten by a dog. Ana fed it.", "it", "A cat", "a dog"),
        ("gender_agreement", "The king met the queen. She smiled.", "She", "The king", "the queen"),
        ("number_agreement", "A dog bit two cats. They ran.", "They", "A dog", "two cats"),
        ("person_agreement", "I met the king. He smiled.", "He", "I", "the king"),
        ("reflexive", "The king said that the duke hurt himself.", "himself", "The king", "the duke"),
        ("semantic_agreement", "The king bought a car. He smiled.", "He", "a car", "The king"),
    ],
)
def test_each_of_the_papers_votes(vote, text, anaphor, voted, silent):
    assert vote in votes_on(text, anaphor, voted)
    assert vote not in votes_on(text, anaphor, silent)
