"""`evocoref amr`: pretrain and train the network, and score the baselines."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evocoref.cli.common import err
from evocoref.document import Document
from evocoref.errors import EvocorefError, InputError
from evocoref_amr.settings import Design, Schedule

if TYPE_CHECKING:
    from evocoref_amr.network.examples import Example
    from evocoref_amr.network.training import Trainer
    from evocoref_neural.checkpoints import History


app = typer.Typer(help="Coreference over AMR and UMR graphs: VG-AMRCoref.", no_args_is_help=True)

EVERY_NTH_IS_DEV = 20


class Encoder(StrEnum):
    GAT = "gat"
    GCN = "gcn"
    GRN = "grn"


class Baseline(StrEnum):
    STRING_MATCH = "string-match"
    PIPELINE = "pipeline"


def _shape(help: str, *names: str, default: object = False) -> Any:
    shown = default if default is False else str(default)
    return typer.Option(
        *names, help=help, show_default=shown, rich_help_panel="Network (with --init, as there)"
    )


def _run(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Training", **more)


Out = Annotated[Path, typer.Option(help="The folder for the network, its curves and its checkpoints.")]
Dev = Annotated[list[Path] | None, typer.Option(help="Graphs to stop early on. May be repeated.")]
Init = Annotated[Path | None, typer.Option(help="Start from a folder that `pretrain` or `train` wrote.")]
EncoderFlag = Annotated[Encoder | None, _shape("The graph encoder.", default=Design.encoder)]
Layers = Annotated[int | None, _shape("Its layers.", default=Design.layers)]
Width = Annotated[int | None, _shape("Of its states and the latent space.", default=Design.width)]
ConceptWidth = Annotated[int | None, _shape("Of the concept embedding.", default=Design.concept_width)]
Bert = Annotated[str | None, _shape("Add a frozen Hugging Face encoder, by name or folder.")]
BertLayers = Annotated[int | None, _shape("Run only its first layers.")]
NoKl = Annotated[bool, _shape("No sampling and no KL term.", "--no-variational")]
NoEdges = Annotated[bool, _shape("No edge reconstruction.", "--no-edge-loss")]
Paper = Annotated[bool, _shape("Only the paper's inputs, and no shortlist.", "--paper-features")]
Epochs = Annotated[int | None, _run("At most this many.", show_default="about 800 documents' worth")]
Patience = Annotated[int | None, _run("Epochs to wait for a gain on dev.", show_default="a third of them")]
Rate = Annotated[float, _run("Adam's rate at its peak.")]
Dropout = Annotated[float, _run("The share of inputs dropped.")]
Seed = Annotated[int, _run("The same seed gives the same network on a CPU.")]
Device = Annotated[str, _run("auto, cpu, cuda, cuda:1...")]
Resume = Annotated[bool, _run("Go on from the checkpoints in --out.", "--resume")]
Overwrite = Annotated[bool, _run("Write into a folder that is not empty.", "--overwrite")]


@app.command()
def pretrain(
    context: typer.Context,
    graphs: Annotated[list[Path], typer.Argument(help="AMR or UMR files or folders. Chains are not read.")],
    out: Out = Path("amr-pretrained"),
    dev: Dev = None,
    init: Init = None,
    encoder: EncoderFlag = None,
    layers: Layers = None,
    width: Width = None,
    concept_width: ConceptWidth = None,
    bert: Bert = None,
    bert_layers: BertLayers = None,
    no_variational: NoKl = False,
    paper_features: Paper = False,
    epochs: Epochs = None,
    patience: Patience = None,
    learning_rate: Rate = Schedule.learning_rate,
    dropout: Dropout = Schedule.dropout,
    seed: Seed = 0,
    device: Device = "auto",
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Teach the autoencoder to rebuild the edges of unlabelled graphs."""
    with _trainer(context.params) as trainer:
        examples = _examples(graphs, labelled=False)
        if dev:
            held_out = _examples(dev, labelled=False)
        else:
            held_out = examples[EVERY_NTH_IS_DEV - 1 :: EVERY_NTH_IS_DEV]
            del examples[EVERY_NTH_IS_DEV - 1 :: EVERY_NTH_IS_DEV]
        trainer.pretrain(examples, held_out)
    err.print(f"Next: evocoref amr train CORPUS --dev CORPUS --init {out}", soft_wrap=True)


@app.command()
def train(
    context: typer.Context,
    corpus: Annotated[list[Path], typer.Argument(help="UMR or MS-AMR files or folders, with chains.")],
    out: Out = Path("amr-model"),
    dev: Dev = None,
    init: Init = None,
    encoder: EncoderFlag = None,
    layers: Layers = None,
    width: Width = None,
    concept_width: ConceptWidth = None,
    bert: Bert = None,
    bert_layers: BertLayers = None,
    no_variational: NoKl = False,
    no_edge_loss: NoEdges = False,
    paper_features: Paper = False,
    folds: Annotated[
        int, _run("More networks, each trained without one fold, for `--heuristics hybrid`; or 0.")
    ] = 3,
    epochs: Epochs = None,
    patience: Patience = None,
    learning_rate: Rate = Schedule.learning_rate,
    dropout: Dropout = Schedule.dropout,
    seed: Seed = 0,
    device: Device = "auto",
    resume: Resume = False,
    overwrite: Overwrite = False,
) -> None:
    """Train the network to find chains. `resolve`, `evaluate` and `explain` take its folder as --model."""
    if folds < 0 or folds == 1:
        raise EvocorefError(f"--folds must be 0, or from 2 up, not {folds}")
    with _trainer(context.params) as trainer:
        examples, held_out = _examples(corpus, labelled=True), _examples(dev, labelled=True) if dev else []
        if not held_out:
            err.print("Without --dev, training does not stop early.")
        trainer.train(examples, held_out, folds)
    err.print(f"Next: evocoref resolve GRAPHS --model {out}", soft_wrap=True)


@app.command()
def baseline(
    gold: Annotated[list[Path], typer.Argument(help="UMR or MS-AMR files or folders, with chains.")],
    kind: Annotated[
        Baseline, typer.Option(help="Equal concepts, or a text model's chains.")
    ] = Baseline.STRING_MATCH,
    model: Annotated[str, typer.Option(help="The pipeline's text model.")] = "en",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
) -> None:
    """Score a baseline that learns nothing from graphs."""
    from evocoref.cli.score import print_scores
    from evocoref.resolving.resolver import load
    from evocoref.scoring import score
    from evocoref_amr.baselines import pipeline, string_match

    documents = _read(gold, labelled=True)
    responses = string_match(documents) if kind == Baseline.STRING_MATCH else pipeline(documents, load(model))
    scores = score(zip(documents, responses, strict=True))
    if as_json:
        print(json.dumps(scores.to_json()))
    else:
        print_scores(scores)


def _read(paths: list[Path], labelled: bool) -> list[Document]:
    from evocoref_amr.corpus import read_graphs

    documents = read_graphs(paths, labelled)
    graphs = sum(len(document.sentences) for document in documents)
    err.print(f"Read {len(documents):,} documents with {graphs:,} graphs.")
    return documents


def _examples(paths: list[Path], labelled: bool) -> list["Example"]:
    from evocoref_amr.network.examples import Example

    with err.status("Reading graphs"):
        return [Example.of(document, candidates=labelled) for document in _read(paths, labelled)]


def _design(flags: dict[str, Any], inherited: Design | None) -> Design:
    names = ("encoder", "layers", "width", "concept_width", "bert", "bert_layers")
    asked = {name: flags[name] for name in names if flags[name] is not None}
    if "bert" in asked and Path(asked["bert"]).is_dir():
        asked["bert"] = str(Path(asked["bert"]).resolve())  # the model may be used from anywhere
    asked |= {"features": False, "shortlist": 0} if flags["paper_features"] else {}
    for name, value in asked.items():
        if inherited and getattr(inherited, name) != value:
            cause = f"its {name} is {getattr(inherited, name)}, not {value}"
            raise InputError(flags["init"], None, f"{cause}. Leave that flag out, or pretrain with it too")
    asked |= {"variational": not flags["no_variational"], "edge_loss": not flags.get("no_edge_loss")}
    return replace(inherited or Design(), **asked)


@contextmanager
def _trainer(flags: dict[str, Any]) -> Iterator["Trainer"]:
    from evocoref.runtime.guards import sole_writer
    from evocoref.training.folder import check_free
    from evocoref_amr.network.storage import StoredNetwork, network_path
    from evocoref_amr.network.training import Trainer
    from evocoref_neural.checkpoints import best_epoch
    from evocoref_neural.devices import choose_device

    out, init = Path(flags["out"]), flags["init"] and Path(flags["init"])
    start = StoredNetwork.load(network_path(init.parent if init.is_file() else init)) if init else None
    design = _design(flags, start.network.design if start else None)
    schedule = Schedule(*(flags[name] for name in ("epochs", "patience", "learning_rate", "dropout", "seed")))
    device = choose_device(flags["device"])
    if flags["resume"] and not (out / "checkpoints").is_dir():
        raise InputError(out, None, "there is no checkpoint here. Check --out, or leave out --resume")
    progress = _Progress()
    trainer = Trainer(design, schedule, start, out, flags["resume"], str(device), progress.show)
    try:
        with sole_writer(out):
            check_free(out, flags["overwrite"] or flags["resume"])
            yield trainer
    except KeyboardInterrupt:
        err.print("Interrupted. The same command with --resume goes on from the last whole epoch.")
        raise
    finally:
        progress.bar.stop()
    kept = best_epoch(trainer.history)
    on_dev = f", which scores {kept['dev']:.1f} on dev" if "dev" in kept else ""
    err.print(
        f"Kept epoch {kept['epoch']}{on_dev}. Wrote {out}, with the curves in loss.png.", soft_wrap=True
    )


class _Progress:
    """A bar on a terminal, and anywhere a line for each epoch."""

    def __init__(self) -> None:
        from rich.progress import Progress

        self.bar = Progress(console=err, transient=True, disable=not err.is_terminal)
        self.task = self.bar.add_task("")
        self.shown: dict[str, int] = {}

    def show(self, stage: str, done: int, steps: int, history: "History") -> None:
        self.bar.start()
        if done == 1:
            self.bar.reset(self.task)
        self.bar.update(self.task, description=stage, completed=done, total=steps)
        for row in history[self.shown.get(stage, 0) :]:
            figures = "  ".join(f"{name} {value:.4g}" for name, value in row.items())
            err.print(f"{stage}: {figures}", soft_wrap=True)
        self.shown[stage] = len(history)
