"""French for evocoref."""

from pathlib import Path

from evocoref import Language
from evocoref.frontends import Parsing, spacy_model
from evocoref.linguistics import Lexicon
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import UNIVERSAL
from evocoref_fr import votes
from evocoref_fr.grammar import FrenchGrammar

__all__ = ["FRENCH"]

HERE = Path(__file__).parent
HEURISTICS = with_phrases(heuristics_in(votes), HERE / "phrases.toml")

FRENCH = Language(
    code="fr",
    name="French",
    grammar=FrenchGrammar(Lexicon(HERE / "lexicon.toml")),
    sets={
        "paper": PAPER,
        "full": VoteSet("The universal votes and those for French.", heuristics_in(UNIVERSAL, HEURISTICS)),
    },
    parsing=Parsing("fr", spacy_model("fr")),
    models_folder=HERE / "models",
)
