"""The plain reasons that a page gives for a mention's name."""

from evocoref import registry
from evocoref.reports.reasons import VOTES_ON


def test_reasons_are_ranked_by_heuristics_that_exist():
    sets = [votes for lang in ("en", "es") for votes in registry.vote_sets(lang).values()]
    known = {heuristic.name for votes in sets for heuristic in votes.heuristics}
    listed = {name for names in VOTES_ON.values() for name in names.split()}
    assert listed - known == set()
