"""`evocoref amr`: pretrain and train the network, and score the baselines."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import flag, with_flag_groups
from evocoref.cli.score import AsJson, print_scores
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref_amr.settings import GraphDesign, GraphSchedule

if TYPE_CHECKING:
    from evocoref_amr.network.examples import GraphExample
    from evocoref_amr.network.training import Trainer


app = typer.Typer(help="Coreference over AMR and UMR graphs: VG-AMRCoref.", no_args_is_help=True)

EVERY_NTH_IS_DEV = 20
EncoderKind = Literal["gat", "gcn", "grn"]


def _network(help: str, *names: str, default: object = None) -> Any:
    panel = "Network (--init sets the defaults)"
    return flag(panel, help, *names, show_default=str(default) if default else False)


_training = partial(flag, "Training")

Out = Annotated[Path, typer.Option(help="The folder for the network, its curves and its checkpoints.")]
Dev = Annotated[list[Path] | None, typer.Option(help="Graphs for early stopping. May be repeated.")]


@dataclass
class GraphTrainingFlags:
    """The flags that `pretrain` and `train` share."""

    init: Annotated[Path | None, typer.Option(help="Start from a folder of `pretrain` or `train`.")] = None
    encoder: Annotated[EncoderKind | None, _network("The graph encoder.", default=GraphDesign.encoder)] = None
    layers: Annotated[int | None, _network("The graph encoder's depth.", default=GraphDesign.layers)] = None
    width: Annotated[int | None, _network("The size of node vectors.", default=GraphDesign.width)] = None
    concept_width: Annotated[
        int | None, _network("The size of concept embeddings.", default=GraphDesign.concept_width)
    ] = None
    bert: Annotated[str | None, _network("Add a frozen Hugging Face encoder, by name or folder.")] = None
    bert_layers: Annotated[int | None, _network("Run only the first layers of --bert.")] = None
    no_variational: Annotated[bool, _network("Omit sampling and the KL term.", "--no-variational")] = False
    paper_features: Annotated[
        bool, _network("Use only the paper's inputs, and no shortlist.", "--paper-features")
    ] = False
    epochs: Annotated[int | None, _training("The most epochs to run.", show_default="about 800 steps")] = None
    patience: Annotated[
        int | None, _training("Epochs to wait for a gain on dev.", show_default="a third of them")
    ] = None
    learning_rate: Annotated[float, _training("Adam's peak learning rate.")] = GraphSchedule.learning_rate
    dropout: Annotated[float, _training("The share of inputs dropped.")] = GraphSchedule.dropout
    seed: Annotated[int, _training("The random seed. On a CPU, one seed gives one network.")] = 0
    device: Annotated[str, _training("Where to train: auto, cpu, cuda, cuda:1...")] = "auto"
    resume: Annotated[bool, _training("Continue from the checkpoints in --out.", "--resume")] = False
    overwrite: Annotated[bool, _training("Write into a folder that is not empty.", "--overwrite")] = False


@app.command()
@with_flag_groups
def pretrain(
    graphs: Annotated[list[Path], typer.Argument(help="AMR or UMR files or folders. Chains are not read.")],
    flags: GraphTrainingFlags,
    out: Out = Path("amr-pretrained"),
    dev: Dev = None,
) -> None:
    """Train the autoencoder to reconstruct the edges of unlabelled graphs."""
    with _trainer(flags, out, edge_loss=True) as trainer:
        examples = _examples(graphs, labelled=False)
        if dev:
            held_out = _examples(dev, labelled=False)
        else:
            held_out = examples[EVERY_NTH_IS_DEV - 1 :: EVERY_NTH_IS_DEV]
            del examples[EVERY_NTH_IS_DEV - 1 :: EVERY_NTH_IS_DEV]
        trainer.pretrain(examples, held_out)
    err.print(f"Next: evocoref amr train CORPUS --dev CORPUS --init {out}", soft_wrap=True)


@app.command()
@with_flag_groups
def train(
    corpus: Annotated[list[Path], typer.Argument(help="UMR or MS-AMR files or folders, with chains.")],
    flags: GraphTrainingFlags,
    out: Out = Path("amr-model"),
    dev: Dev = None,
    no_edge_loss: Annotated[bool, _network("Omit the edge reconstruction loss.", "--no-edge-loss")] = False,
    folds: Annotated[int, _training("How many fold networks to add, for `--heuristics hybrid`; or 0.")] = 3,
) -> None:
    """Train the network to find chains. `resolve`, `evaluate` and `explain` take its folder as --model."""
    if folds < 0 or folds == 1:
        raise EvocorefError(f"--folds must be 0, or from 2 up, not {folds}")
    with _trainer(flags, out, edge_loss=not no_edge_loss) as trainer:
        examples, held_out = _examples(corpus, labelled=True), _examples(dev, labelled=True) if dev else []
        if not held_out:
            err.print("Without --dev, training does not stop early.")
        trainer.train(examples, held_out, folds)
    err.print(f"Next: evocoref resolve GRAPHS --model {out}", soft_wrap=True)


@app.command()
def baseline(
    gold: Annotated[list[Path], typer.Argument(help="UMR or MS-AMR files or folders, with chains.")],
    kind: Annotated[
        Literal["string-match", "pipeline"],
        typer.Option(help="Link equal concepts, or follow a text model's chains."),
    ] = "string-match",
    model: Annotated[str, typer.Option(help="The pipeline's text model.")] = "en",
    as_json: AsJson = False,
) -> None:
    """Score an untrained baseline on labelled graphs."""
    from evocoref.resolving.resolver import load
    from evocoref.scoring import score
    from evocoref_amr.baselines import pipeline, string_match

    documents = _read(gold, labelled=True)
    responses = string_match(documents) if kind == "string-match" else pipeline(documents, load(model))
    print_scores(score(zip(documents, responses, strict=True)), as_json)


def _read(paths: list[Path], labelled: bool) -> list[Document]:
    from evocoref_amr.corpus import read_graphs

    documents = read_graphs(paths, labelled)
    graphs = sum(len(document.sentences) for document in documents)
    err.print(f"Read {len(documents):,} documents with {graphs:,} graphs.")
    return documents


def _examples(paths: list[Path], labelled: bool) -> list["GraphExample"]:
    from evocoref_amr.network.examples import GraphExample

    with err.status("Reading graphs"):
        return [GraphExample.of(document, candidates=labelled) for document in _read(paths, labelled)]


def _design(flags: GraphTrainingFlags, inherited: GraphDesign | None) -> GraphDesign:
    """The design that the flags ask for, which must agree with that of --init."""
    names = ("encoder", "layers", "width", "concept_width", "bert", "bert_layers")
    asked = {name: value for name in names if (value := getattr(flags, name)) is not None}
    if "bert" in asked and Path(asked["bert"]).is_dir():
        asked["bert"] = str(Path(asked["bert"]).resolve())  # the model may be used from anywhere
    asked |= {"features": False, "shortlist": 0} if flags.paper_features else {}
    for name, value in asked.items():
        if inherited and getattr(inherited, name) != value:
            cause = f"its {name} is {getattr(inherited, name)}, not {value}"
            raise InputError(str(flags.init), None, f"{cause}. Leave that flag out, or pretrain with it too")
    return replace(inherited or GraphDesign(), variational=not flags.no_variational, **asked)


@contextmanager
def _trainer(flags: GraphTrainingFlags, out: Path, edge_loss: bool) -> Iterator["Trainer"]:
    """Set up a run from the flags, and show its progress and its result."""
    from rich.progress import Progress

    from evocoref.runtime.guards import sole_writer
    from evocoref.training.folder import check_free
    from evocoref_amr.network.storage import StoredNetwork, network_path
    from evocoref_amr.network.training import Trainer
    from evocoref_neural.devices import choose_device
    from evocoref_neural.training import best_epoch

    init = flags.init
    start = StoredNetwork.load(network_path(init.parent if init.is_file() else init)) if init else None
    design = replace(_design(flags, start.network.design if start else None), edge_loss=edge_loss)
    schedule = GraphSchedule(flags.epochs, flags.patience, flags.learning_rate, flags.dropout, flags.seed)
    device = choose_device(flags.device)
    if flags.resume and not (out / "checkpoints").is_dir():
        raise InputError(out, None, "there is no checkpoint here. Check --out, or leave out --resume")
    bar = Progress(console=err, transient=True, disable=not err.is_terminal)
    task = bar.add_task("")

    def show_progress(stage: str, done: int, steps: int) -> None:
        bar.start()
        if done == 1:
            bar.reset(task)
        bar.update(task, description=stage, completed=done, total=steps)

    trainer = Trainer(design, schedule, start, out, flags.resume, str(device), show_progress)
    try:
        with sole_writer(out):
            check_free(out, flags.overwrite or flags.resume)
            yield trainer
    except KeyboardInterrupt:
        err.print("Interrupted. The same command with --resume continues from the last whole epoch.")
        raise
    finally:
        bar.stop()
    kept = best_epoch(trainer.history)
    on_dev = f", which scores {kept['dev']:.1f} on dev" if "dev" in kept else ""
    err.print(
        f"Kept epoch {kept['epoch']}{on_dev}. Wrote {out}, with the curves in loss.png.", soft_wrap=True
    )
