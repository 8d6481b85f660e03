"""The language "amr": documents of semantic graphs, whatever the language of their text."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref_amr import hybrid, votes
from evocoref_amr.formats.assembly import LANG
from evocoref_amr.nodes import GraphGrammar
from evocoref_amr.rewriting import REWRITER

__all__ = ["GRAPHS"]

GRAPHS = Language(
    code=LANG,
    name="AMR and UMR graphs",
    grammar=GraphGrammar(),
    sets={
        "full": VoteSet(
            "Symbolic votes on graph nodes.", heuristics_in(votes), semantic=False, guarded=False
        ),
        "hybrid": VoteSet(
            "The symbolic votes, and those of a network that `amr train` wrote.",
            heuristics_in(hybrid, votes),
            semantic=False,
            guarded=False,
            network=hybrid.TrainedNetworks(),
        ),
    },
    rewriter=REWRITER,
    models_folder=Path(__file__).parent / "models",
)
