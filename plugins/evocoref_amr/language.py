"""The language "amr": documents of semantic graphs, whatever the language of their text."""

from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref_amr import hybrid, votes
from evocoref_amr.formats.assembly import LANG
from evocoref_amr.nodes import GraphGrammar
from evocoref_amr.rewriting import REWRITER

# Link F1 is best with far fewer links than CoNLL F1 is, and after the gradient fit little is left to find.
_SEARCH = {"fitness": "conll", "generations": 100}

GRAPHS = Language(
    code=LANG,
    name="AMR and UMR graphs",
    grammar=GraphGrammar(),
    sets={
        "full": VoteSet(
            "Symbolic votes on graph nodes.",
            heuristics_in(votes),
            semantic=False,
            guarded=False,
            gradient={"false_new": 2.0, "iterations": 40},
            search=_SEARCH,
        ),
        "hybrid": VoteSet(
            "The symbolic votes, and those of a network that `amr train` wrote.",
            heuristics_in(hybrid, votes),
            semantic=False,
            guarded=False,
            gradient={"l2": 500.0, "false_new": 2.5},
            search=_SEARCH | {"step": 0.004},  # larger moves only fit the training documents
            network=hybrid.TrainedNetworks(),
        ),
    },
    rewriter=REWRITER,
)
