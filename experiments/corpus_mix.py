"""What each English corpus adds to GUM and the labelled tweets: names F1 on dev after one gradient fit.

python experiments/corpus_mix.py

The second pass is off. The added corpora count half, and are partial, as none marks all that GUM does.
"""

from collections.abc import Iterator
from typing import Any

from conversations import dev_sets, labelled_threads
from real_corpora import CORPORA, print_table, split

from evocoref import registry
from evocoref.evolution import Labelled, evaluate
from evocoref.resolving.voter import Voter
from evocoref.training.corpus import labelled
from evocoref.training.plan import set_up

ADDED = ("en_litbank", "en_gicoref", "en_email", "en_mudoco", "en_winobias")


def rows(dev: dict[str, Labelled]) -> Iterator[list[str]]:
    base = [split("en", "train"), *labelled_threads(("en_posts",), "train")]
    mixes: dict[str, dict[str, Any]] = {
        "Nothing": {"corpus": base},
        "en_irc": {"corpus": base + labelled_threads(("en_irc",), "train")},
    }
    for name in ADDED:
        files = [path for path in sorted((CORPORA / name).glob("*.gz")) if "dev" not in path.name]
        mixes[name] = {"corpus": base + files, "partial": files, "weight": [f"{path}=0.5" for path in files]}
    for name, mix in mixes.items():
        setup = set_up(mix | {"lang": "en", "heuristics": "full", "dev": split("en", "dev")})
        plan = setup.plan(setup.training_data())
        weights, genes = plan.starting_weights(), plan.train.ballots.genes
        assert weights is not None
        sets = (data.with_genes(genes) for data in dev.values())
        yield [name, *(f"{evaluate(data, weights, 'names')[0]:.1f}" for data in sets)]


def main() -> None:
    voter = Voter(registry.language("en"), registry.vote_set("en", "full"))
    dev = {name: labelled(gold, voter) for name, gold in dev_sets("en").items()}
    print_table(["Added", *dev], rows(dev))


if __name__ == "__main__":
    main()
