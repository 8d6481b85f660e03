"""Votes, network and hybrids on Czech UMR, with default settings. Dev is scored, and chooses nothing."""

from collections.abc import Collection
from functools import cache, partial

from amr_runs import Figures, Runs, documents, examples

from evocoref.evolution import Labelled, SearchSettings, evaluate, fit_gradient, search
from evocoref.resolving.voter import Voter
from evocoref.scoring import score
from evocoref.training.corpus import labelled
from evocoref.training.genes import bounds, with_useful_genes
from evocoref.training.plan import GRADIENT
from evocoref.voting.heuristics import heuristic_of
from evocoref_amr import votes as symbolic
from evocoref_amr.language import GRAPHS
from evocoref_amr.network.ensemble import GraphEnsemble
from evocoref_amr.network.resolver import NetworkResolver
from evocoref_amr.network.training import Trainer
from evocoref_amr.settings import GraphDesign, GraphSchedule

FOLDS = 3
TRAIN, DEV = "cs_umr/train", "cs_umr/dev"
SYMBOLIC = set(vars(symbolic))
SCORES = {"antecedent_score", "mention_score", "chain_score", "other_links"}
FEATURES = SCORES | {"latent_similarity", "edge_probability"}


def ensemble(runs: Runs, vgae: bool, seed: int) -> GraphEnsemble:
    folder = runs.path("networks" if vgae else "networks without vgae", seed)
    if not (folder / "model.json").exists():
        design = GraphDesign(variational=vgae, edge_loss=vgae)
        Trainer(design, GraphSchedule(seed=seed), out=folder, resume=True).train(examples(TRAIN), folds=FOLDS)
    return GraphEnsemble.load(folder).out_of_fold_for(documents(TRAIN))


def network_alone(runs: Runs, seed: int) -> Figures:
    resolutions = NetworkResolver(ensemble(runs, True, seed).members[0].network).pipe(documents(DEV))
    return {"Mean F1": score(zip(documents(DEV), (r.document for r in resolutions), strict=True)).conll}


@cache
def ballots(runs: Runs, vgae: bool | None, seed: int) -> tuple[Voter, Labelled, Labelled]:
    """Without a network if `vgae` is None."""
    votes = GRAPHS.sets["full" if vgae is None else "hybrid"]
    voter = Voter(GRAPHS, votes, None if vgae is None else ensemble(runs, vgae, seed))
    train = with_useful_genes(labelled(documents(TRAIN), voter), votes)
    return voter, train, labelled(documents(DEV), voter)


def evolved(runs: Runs, vgae: bool | None, heuristics: Collection[str], seed: int) -> Figures:
    voter, train, dev = ballots(runs, vgae, 0 if vgae is None else seed)
    genes = [gene for gene in train.ballots.genes if heuristic_of(gene) in heuristics]
    train, dev = (Labelled(data.ballots.with_genes(genes), data.answers) for data in (train, dev))
    limits = bounds(genes, voter.votes)
    # The hybrid's strong L2 penalty suits votes that only correct the network's score.
    options = (voter.votes if "antecedent_score" in heuristics else GRAPHS.sets["full"]).gradient
    start = fit_gradient(train, *limits, **{**GRADIENT, **options})
    result = search(train, *limits, SearchSettings(**voter.votes.search, seed=seed), start=start)
    after, before = (float(evaluate(dev, weights, "conll")[0]) for weights in (result.weights, start))
    return {"Mean F1": after, "Before the GA": before}


def main() -> None:
    runs = Runs(__doc__)
    rows = {
        "Network alone": partial(network_alone, runs),
        "Hybrid: features and genes": partial(evolved, runs, True, SYMBOLIC | FEATURES | {"latent"}),
        "Hybrid: embeddings as features": partial(evolved, runs, True, SYMBOLIC | FEATURES),
        "Hybrid: embeddings as genes": partial(evolved, runs, True, SYMBOLIC | {"latent"}),
        "Neural votes alone": partial(evolved, runs, True, FEATURES),
        "Symbolic votes alone": partial(evolved, runs, None, SYMBOLIC),
        "Hybrid without the VGAE": partial(evolved, runs, False, SYMBOLIC | SCORES),
    }
    runs.table("Votes", rows)


if __name__ == "__main__":
    main()
