"""Spanish for evocoref."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import full_set
from evocoref_es import doubling_votes, votes
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing import PARSING
from evocoref_es.rewriting import REWRITER

PHRASES = Path(__file__).with_name("phrases.toml")
HEURISTICS = with_phrases(heuristics_in(votes), PHRASES)
DOUBLING = with_phrases(heuristics_in(doubling_votes), PHRASES)
FULL = full_set("Spanish", HEURISTICS, DOUBLING, gradient={"l2": 120.0, "false_new": 1.25})

SPANISH = Language(
    code="es",
    name="Spanish",
    grammar=GRAMMAR,
    sets={"paper": PAPER, "full": FULL},
    parsing=PARSING,
    rewriter=REWRITER,
    models_folder=Path(__file__).with_name("models"),
)
