"""French for evocoref."""

from pathlib import Path

from evocoref import Language
from evocoref.frontends import Parsing, SpacyModel
from evocoref.linguistics import Lexicon
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.paper import PAPER
from evocoref.voting.phrases import with_phrases
from evocoref.voting.universal import UNIVERSAL
from evocoref_fr import votes
from evocoref_fr.grammar import FrenchGrammar

__all__ = ["FRENCH"]

HERE = Path(__file__).parent
MODEL = SpacyModel(
    "fr_core_news_md", "3.8.0", "39a8d255a1a028cd8e29317a53837d66669e72609676aedfe171bcf4229d5cab"
)
HEURISTICS = with_phrases(heuristics_in(votes), HERE / "phrases.toml")

FRENCH = Language(
    code="fr",
    name="French",
    grammar=FrenchGrammar(Lexicon(HERE / "lexicon.toml")),
    sets={
        "paper": PAPER,
        "full": VoteSet("The universal votes and those for French.", heuristics_in(UNIVERSAL, HEURISTICS)),
    },
    parsing=Parsing("fr", MODEL),
    models_folder=HERE / "models",
)
