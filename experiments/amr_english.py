"""The six English UMR documents: train on five, resolve the sixth, and score the six responses together."""

from functools import partial

from amr_runs import Figures, Runs, documents, examples, figures

from evocoref.resolving.resolver import load
from evocoref.scoring import score
from evocoref_amr.baselines import pipeline, string_match
from evocoref_amr.network.resolver import NetworkResolver
from evocoref_amr.network.training import Trainer
from evocoref_amr.settings import GraphDesign, GraphSchedule

EPOCHS, PRETRAINING_EPOCHS = 20, 4


def network(design: GraphDesign, seed: int, pretrain: bool = False) -> Figures:
    trainer = Trainer(design, GraphSchedule(PRETRAINING_EPOCHS, seed=seed))
    init = trainer.pretrain(examples("en_umr/pretrain")) if pretrain else None
    pairs = []
    for left_out in examples("en_umr/coref"):
        rest = [example for example in examples("en_umr/coref") if example is not left_out]
        [trained] = Trainer(design, GraphSchedule(EPOCHS, seed=seed), init).train(rest)
        [resolution] = NetworkResolver(trained.network).pipe([left_out.document])
        pairs.append((left_out.document, resolution.document))
    return figures(score(pairs))


def baseline(through_text: bool, seed: int) -> Figures:
    keys = documents("en_umr/coref")
    responses = pipeline(keys, load("en")) if through_text else string_match(keys)
    return figures(score(zip(keys, responses, strict=True)))


def main() -> None:
    runs = Runs(__doc__)
    baselines = {"String match": partial(baseline, False), "Pipeline": partial(baseline, True)}
    runs.table("English baseline", baselines, seeds=[0])
    rows = {
        "AMRCoref (GRN, no VGAE)": partial(
            network, GraphDesign(encoder="grn", variational=False, edge_loss=False)
        ),
        "VG-AMRCoref": partial(network, GraphDesign()),
        "VG-AMRCoref, pretrained": partial(network, GraphDesign(), pretrain=True),
        "VG-AMRCoref, BERT": partial(network, GraphDesign(bert="google-bert/bert-base-cased")),
    }
    runs.table("English", rows)


if __name__ == "__main__":
    main()
