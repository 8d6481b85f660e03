"""`evocoref train`: train a naming network on labelled text."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.errors import EvocorefError, import_extra
from evocoref_neural.unweighed import next_step, write_record


def train(
    corpus: Annotated[list[Path], typer.Argument(help="Labelled files, or exports with their labels files.")],
    dev: Annotated[list[Path], typer.Option(help="Labelled files for early stopping. May be repeated.")],
    out: Annotated[Path, typer.Option(help="The folder for the network, its curves and its checkpoint.")],
    lang: Annotated[str | None, typer.Option(help="The language, if the files do not say.")] = None,
    large: Annotated[
        bool, typer.Option("--large", help="Use roberta-large for English, and xlm-roberta-large otherwise.")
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
        typer.Option("--frozen/--tuned", help="Freeze the encoder (default on a CPU), or fine-tune it."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="The maximum number of epochs.")] = 8,
    seed: Annotated[int, typer.Option(help="The random seed. On a CPU, one seed gives one network.")] = 0,
    device: Annotated[str, typer.Option(help="Where to train: auto, cpu, cuda, cuda:1...")] = "auto",
    resume: Annotated[bool, typer.Option("--resume", help="Continue from the checkpoint in --out.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Write into a folder that is not empty.")
    ] = False,
) -> None:
    """Train a network to link mentions and name pronouns. With a GPU, its transformer is fine-tuned too."""
    if bool(teacher) != bool(unlabelled):
        raise EvocorefError("--teacher and --unlabelled go together")
    import_extra("torch", "train")
    from evocoref.runtime.guards import sole_writer
    from evocoref.training.corpus import read_gold
    from evocoref.training.folder import check_free
    from evocoref_neural.devices import choose_device
    from evocoref_neural.naming.corpora import gold_examples, teacher_examples
    from evocoref_neural.naming.design import NamingSchedule, shipped_design
    from evocoref_neural.naming.training import train_naming_network

    check_free(out, overwrite or resume)
    torch_device, gold = choose_device(device), read_gold(corpus, lang)
    lang = gold[0].lang or ""
    dev_gold, design = read_gold(dev, lang), shipped_design(lang, large)
    if encoder:
        design = replace(design, encoder=encoder, revision=None)
    if layers:
        design = replace(design, layers=layers, watched=min(design.watched, layers))
    if frozen or (frozen is None and torch_device.type == "cpu"):
        design = design.frozen()
    with sole_writer(out):
        base_encoder, from_teacher = design.build_encoder(), []
        if teacher and unlabelled:
            from_teacher = teacher_examples(teacher, unlabelled, lang, base_encoder, torch_device)
        examples = gold_examples(gold, lang, base_encoder) + from_teacher
        dev_examples = {"dev": gold_examples(dev_gold, lang, base_encoder)}
        schedule = NamingSchedule.suited_to(design, epochs=epochs, seed=seed)
        train_naming_network(design, schedule, examples, dev_examples, out, torch_device, resume)
        write_record(out, lang)
    err.print(f"Next: {next_step(out)}", soft_wrap=True)
