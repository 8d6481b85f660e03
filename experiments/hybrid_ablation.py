"""What each part of the hybrid adds on text.

python experiments/hybrid_ablation.py [--lang en] [--seeds 3] [--folds 2] [--epochs 4]

Each seed trains the networks anew, with and without the VGAE. Scores are CoNLL fitness on dev, after the
gradient fit, in which dev has no say.
"""

import argparse
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from real_corpora import NAMES, print_table, split, spread

from evocoref import registry
from evocoref.evolution import Labelled, evaluate, fit_gradient
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.genes import bounds, hand_weights, with_useful_genes
from evocoref.training.plan import GRADIENT
from evocoref.voting.heuristics import heuristic_of
from evocoref_neural.hybrid import TextNetworks
from evocoref_neural.linking.training import encode_gold, train_linking_network

SCORES = {"antecedent_score", "mention_score", "chain_score", "trust_by_type", "other_links"}
FEATURES, GENES = {"latent_similarity", "edge_probability"}, {"latent"}


def fitted_score(voter: Voter, data: list[Labelled], names: Collection[str]) -> float:
    useful = with_useful_genes(data[0], voter.votes).ballots.genes
    genes = [gene for gene in useful if heuristic_of(gene) in names]
    train, dev = (Labelled(ballots.with_genes(genes), answers) for ballots, answers in data)
    options = {**GRADIENT, **voter.votes.gradient}
    fitted = fit_gradient(
        train, *bounds(genes, voter.votes), start=hand_weights(genes, voter.votes), **options
    )
    return float(evaluate(dev, fitted, "conll")[0])


def runs(lang: str, seeds: int, **sizes: int) -> Iterator[tuple[str, float]]:
    gold = [load_gold([split(lang, name)], lang, entities=True) for name in ("train", "dev")]
    hybrid = Voter(registry.language(lang), registry.vote_set(lang, "hybrid-vgae"))
    votes = {heuristic.name for heuristic in registry.vote_set(lang, "full").heuristics} | SCORES
    assert isinstance(hybrid.votes.network, TextNetworks)
    design = replace(hybrid.votes.network.design, **sizes)  # type: ignore[arg-type]
    examples = encode_gold(gold[0], hybrid, design)
    variants = {
        0: {"Neural votes alone": SCORES, "Hybrid": votes},
        design.latent: {
            "With the VGAE, as features": votes | FEATURES,
            "With the VGAE, as genes": votes | GENES,
            "With the VGAE, as both": votes | FEATURES | GENES,
        },
    }
    for seed, latent in product(range(seeds), variants):
        network = train_linking_network(examples, replace(design, latent=latent), seed).for_training()
        voter = replace(hybrid, network=network)
        data = [labelled(documents, voter, cache=False) for documents in gold]
        yield from ((name, fitted_score(voter, data, names)) for name, names in variants[latent].items())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--seeds", type=int, default=3)
    arguments.add_argument("--folds", type=int, default=2)
    arguments.add_argument("--epochs", type=int, default=4)
    options = arguments.parse_args()
    found = defaultdict(list)
    for name, figure in runs(options.lang, options.seeds, folds=options.folds, epochs=options.epochs):
        found[name].append(figure)
    rows = ([name, spread(figures)] for name, figures in found.items())
    print_table([f"{NAMES[options.lang]} dev", "CoNLL F1"], rows)


if __name__ == "__main__":
    main()
