"""Spanish for evocoref."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import CHAINS, CONVERSATION, UNIVERSAL
from evocoref_es import context_votes, doubling_votes, votes
from evocoref_es.grammar import GRAMMAR
from evocoref_es.parsing import PARSING
from evocoref_es.rewriting import REWRITER

__all__ = ["SPANISH"]

_PHRASES = Path(__file__).with_name("phrases.toml")
_OWN = with_phrases(heuristics_in(votes, context_votes), _PHRASES)
_DOUBLING = with_phrases(heuristics_in(doubling_votes), _PHRASES)
_FIRST_RELEASE = VoteSet("The universal votes and those for Spanish.", heuristics_in(UNIVERSAL, _OWN))
FULL = VoteSet(
    "The universal votes, those for Spanish and for conversation, and a second pass over chains.",
    heuristics_in(_FIRST_RELEASE.heuristics, CONVERSATION, _DOUBLING, CHAINS),
    gradient={"l2": 120.0, "false_new": 1.25},
    version=2,
    earlier=(_FIRST_RELEASE,),
)

SPANISH = Language(
    code="es",
    name="Spanish",
    grammar=GRAMMAR,
    sets={"paper": PAPER, "full": FULL},
    parsing=PARSING,
    rewriter=REWRITER,
    models_folder=Path(__file__).with_name("models"),
)
