"""`evocoref train`: tune an encoder and its scorer on labelled text."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.errors import EvocorefError, import_extra
from evocoref_neural.tuned.unweighed import next_step, write_record


def train(
    corpus: Annotated[list[Path], typer.Argument(help="Labelled files, or exports with their labels files.")],
    dev: Annotated[list[Path], typer.Option(help="Labelled files to stop on. May be repeated.")],
    out: Annotated[Path, typer.Option(help="The folder for the network, its curves and its checkpoint.")],
    lang: Annotated[str | None, typer.Option(help="The language, if the files do not say.")] = None,
    large: Annotated[
        bool, typer.Option("--large", help="Use roberta-large, or else xlm-roberta-large.")
    ] = False,
    encoder: Annotated[
        str | None, typer.Option(help="Another encoder: a Hugging Face name or a folder.")
    ] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="Run only the encoder's first layers.")] = None,
    teacher: Annotated[str | None, typer.Option(help="A model or network that labels --unlabelled.")] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(help="Threads for --teacher. May be repeated.")
    ] = None,
    frozen: Annotated[
        bool | None,
        typer.Option("--frozen/--tuned", help="Train the scorer alone. On a CPU, that is the default."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="At most this many.")] = 8,
    seed: Annotated[int, typer.Option(help="The same seed gives the same network on a CPU.")] = 0,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1...")] = "auto",
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint in --out.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Write into a folder that is not empty.")
    ] = False,
) -> None:
    """Train a network to link mentions and name pronouns. With a GPU, its transformer is tuned too."""
    if bool(teacher) != bool(unlabelled):
        raise EvocorefError("--teacher and --unlabelled go together")
    import_extra("torch", "train")
    from evocoref.runtime.guards import sole_writer
    from evocoref.training.folder import check_free
    from evocoref_neural.corpora import Corpora
    from evocoref_neural.devices import choose_device
    from evocoref_neural.tuned.design import Schedule, shipped_design
    from evocoref_neural.tuned.training import tune

    check_free(out, overwrite or resume)
    chosen, corpora = choose_device(device), Corpora(corpus, dev, lang)
    design = shipped_design(corpora.lang, large)
    if encoder:
        design = replace(design, encoder=encoder, revision=None)
    if layers:
        design = replace(design, layers=layers, watched=min(design.watched, layers))
    if frozen or (frozen is None and chosen.type == "cpu"):
        design = design.frozen()
    with sole_writer(out):
        taught = corpora.taught_lessons(design, teacher, unlabelled, chosen) if teacher and unlabelled else []
        lessons, dev_lessons = corpora.lessons(design)
        schedule = Schedule.suited_to(design, epochs=epochs, seed=seed)
        tune(design, schedule, lessons + taught, {"dev": dev_lessons}, out, chosen, resume)
        write_record(out, corpora.lang)
    err.print(f"Next: {next_step(out)}", soft_wrap=True)
