"""English for evocoref."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import full_set
from evocoref_en import votes
from evocoref_en.grammar import GRAMMAR
from evocoref_en.parsing import PARSING
from evocoref_en.rewriting import REWRITER

HEURISTICS = with_phrases(heuristics_in(votes), Path(__file__).with_name("phrases.toml"))
FULL = full_set("English", HEURISTICS, (), gradient={"l2": 200.0, "false_new": 2.0})

ENGLISH = Language(
    code="en",
    name="English",
    grammar=GRAMMAR,
    sets={"paper": PAPER, "full": FULL},
    parsing=PARSING,
    rewriter=REWRITER,
    models_folder=Path(__file__).with_name("models"),
    search_confidence=0.5,  # nine in ten of the hits through chains are then right, on dev replies
)
