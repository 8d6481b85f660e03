"""English for evocoref."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import CHAINS, CONVERSATION, UNIVERSAL
from evocoref_en import votes
from evocoref_en.grammar import GRAMMAR
from evocoref_en.parsing import PARSING
from evocoref_en.rewriting import REWRITER

__all__ = ["ENGLISH"]

_OWN = with_phrases(heuristics_in(votes), Path(__file__).with_name("phrases.toml"))
_FIRST_RELEASE = VoteSet("The universal votes and those for English.", heuristics_in(UNIVERSAL, _OWN))
FULL = VoteSet(
    "The universal votes, those for English and for conversation, and a second pass over chains.",
    heuristics_in(_FIRST_RELEASE.heuristics, CONVERSATION, CHAINS),
    gradient={"l2": 200.0, "false_new": 2.0},
    version=2,
    earlier=(_FIRST_RELEASE,),
)

ENGLISH = Language(
    code="en",
    name="English",
    grammar=GRAMMAR,
    sets={"paper": PAPER, "full": FULL},
    parsing=PARSING,
    rewriter=REWRITER,
    models_folder=Path(__file__).with_name("models"),
)
