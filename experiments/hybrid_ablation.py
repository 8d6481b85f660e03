"""What each part of the hybrid adds on text.

python experiments/hybrid_ablation.py [--lang en] [--seeds 3] [--folds 2] [--epochs 4]

Each seed trains the networks anew, with and without the VGAE. Scores are CoNLL fitness on dev, after the
gradient fit and after evolving on from it; dev has no say in either.
"""

import argparse
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from real_corpora import NAMES, print_table, split, spread

from evocoref import registry
from evocoref.evolution import Labelled, SearchSettings, evaluate, fit_gradient, search
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.genes import bounds, with_useful_genes
from evocoref.training.plan import GRADIENT
from evocoref.voting.heuristics import heuristic_of
from evocoref_amr.text import TextNetworks
from evocoref_amr.text.vgae_encoder import VgaeEncoder
from evocoref_neural.text.training import fit, labelled_examples

SCORES = {"antecedent_score", "mention_score", "chain_score", "trust_by_type"}
FEATURES, GENES = {"latent_similarity", "edge_probability"}, {"latent"}


def scores(voter: Voter, data: list[Labelled], names: Collection[str], seed: int) -> tuple[float, float]:
    genes = [
        gene for gene in with_useful_genes(data[0], voter.votes).ballots.genes if heuristic_of(gene) in names
    ]
    train, dev = (Labelled(ballots.with_genes(genes), answers) for ballots, answers in data)
    limits = bounds(genes, voter.votes)
    fitted = fit_gradient(train, *limits, **{**GRADIENT, **voter.votes.gradient})
    settings = SearchSettings(fitness="conll", generations=100, pm=0.002, seed=seed)
    evolved = search(train, *limits, settings, start=fitted).weights
    before, after = evaluate(dev, [fitted, evolved], "conll")  # type: ignore[arg-type]
    return before, after


def runs(lang: str, seeds: int, **sizes: int) -> Iterator[tuple[str, tuple[float, float]]]:
    gold = [load_gold([split(lang, name)], lang, entities=True) for name in ("train", "dev")]
    plain, hybrid = (
        Voter(registry.language(lang), registry.vote_set(lang, name)) for name in ("full", "hybrid")
    )
    votes = {heuristic.name for heuristic in plain.votes.heuristics}
    with_events = replace(plain, votes=replace(plain.votes, events=True))
    for name, voter in (("Votes alone", plain), ("Votes alone, with events", with_events)):
        data = [labelled(documents, voter) for documents in gold]
        yield from ((name, scores(voter, data, votes, seed)) for seed in range(seeds))

    assert isinstance(hybrid.votes.network, TextNetworks)
    design = replace(hybrid.votes.network.design, **sizes)  # type: ignore[arg-type]
    examples = labelled_examples(gold[0], hybrid, design, VgaeEncoder)
    with_vgae = {
        "Neural alone": SCORES | FEATURES | GENES,
        "Hybrid, embeddings as features": votes | SCORES | FEATURES,
        "Hybrid, embeddings as genes": votes | SCORES | GENES,
        "Hybrid, both": votes | SCORES | FEATURES | GENES,
    }
    for seed in range(seeds):
        for latent, variants in (
            (0, {"Hybrid without the VGAE": votes | SCORES}),
            (design.latent, with_vgae),
        ):
            voter = replace(hybrid, network=fit(examples, replace(design, latent=latent), VgaeEncoder, seed))
            data = [labelled(documents, voter, cache=False) for documents in gold]
            yield from ((name, scores(voter, data, names, seed)) for name, names in variants.items())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--folds", type=int, default=2)
    arguments.add_argument("--epochs", type=int, default=4)
    options = arguments.parse_args()
    found = defaultdict(list)
    for name, pair in runs(options.lang, options.seeds, folds=options.folds, epochs=options.epochs):
        found[name].append(pair)
    rows = ([name, *map(spread, zip(*pairs, strict=True))] for name, pairs in found.items())
    print_table([f"{NAMES[options.lang]} dev", "Gradient fit", "Then the GA"], rows)


if __name__ == "__main__":
    main()
