"""The language "amr": documents of semantic graphs, whatever the language of their text."""

from pathlib import Path

from evocoref.language import Language
from evocoref.voting import VoteSet, heuristics_in
from evocoref.voting.phrases import with_phrases
from evocoref_amr import votes
from evocoref_amr.entry import GraphNetworks
from evocoref_amr.formats.assembly import LANG
from evocoref_amr.nodes import GraphGrammar
from evocoref_amr.rewriting import REWRITER
from evocoref_neural import votes as neural_votes

# Optimising link F1 would make too few links for CoNLL F1. After the gradient fit, a short search is enough.
_SEARCH = {"fitness": "conll", "generations": 100}
_SYMBOLIC = with_phrases(heuristics_in(votes), Path(__file__).with_name("phrases.toml"))
_NEURAL = with_phrases(heuristics_in(neural_votes), neural_votes.PHRASES)

GRAPHS = Language(
    code=LANG,
    name="AMR and UMR graphs",
    grammar=GraphGrammar(),
    sets={
        "full": VoteSet(
            "Symbolic votes on graph nodes.",
            _SYMBOLIC,
            semantic=False,
            guarded=False,
            gradient={"false_new": 2.0, "iterations": 40},
            search=_SEARCH,
        ),
        "hybrid": VoteSet(
            "The symbolic votes, and those of a network that `amr train` wrote.",
            heuristics_in(_NEURAL, _SYMBOLIC),
            semantic=False,
            guarded=False,
            gradient={"l2": 500.0, "false_new": 2.5},
            search=_SEARCH | {"step": 0.004},  # larger moves only fit the training documents
            network=GraphNetworks(),
        ),
    },
    rewriter=REWRITER,
)
