"""Train a shipped network on the training examples that build_examples.py wrote.

python experiments/train_network.py en|es EXAMPLES OUT [--frozen] [--large] [--teacher FOLDER]

It needs no parser and, with --frozen, no GPU. With a teacher, it also learns that network's answers: on
the unlabelled threads and, in half the epochs, on the labelled topics. Run it again to resume.
"""

import argparse
import json
import logging
import zlib
from dataclasses import replace
from pathlib import Path

import torch

from evocoref_neural.devices import choose_device
from evocoref_neural.naming.design import NamingDesign, NamingSchedule, shipped_design
from evocoref_neural.naming.examples import NamingExample, read_examples, write_examples
from evocoref_neural.naming.module import NamingModule
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.naming.running import evaluate, prepared_parts, with_teacher_targets
from evocoref_neural.naming.training import train_naming_network
from evocoref_neural.unweighed import write_record

TAUGHT = ("train-topics", "unlabelled")


def examples_in(folder: Path, prefix: str) -> dict[str, list[NamingExample]]:
    return {
        path.stem.removeprefix(prefix): read_examples(path) for path in sorted(folder.glob(f"{prefix}*.npz"))
    }


def sample_of(examples: list[NamingExample], share: float) -> list[NamingExample]:
    """About that share of the texts, in one parse each. A larger share holds a smaller one."""
    first_parses = {example.fingerprint: example for example in reversed(examples)}
    return [e for text, e in first_parses.items() if zlib.crc32(text.encode()) % 100 < 100 * share]


def teacher_examples(folder: Path, lang: str, teacher: Path) -> list[NamingExample]:
    """The topics and the unlabelled threads with a teacher's answers, which are saved for later runs."""
    path = folder / f"{lang}-taught-by-{teacher.name}.npz"
    if not path.exists():
        examples = (e for name in TAUGHT for e in read_examples(folder / f"{lang}-{name}.npz"))
        write_examples(
            path, list(with_teacher_targets(NamingNetwork.read(teacher), examples, choose_device()))
        )
    return read_examples(path)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("lang")
    arguments.add_argument("examples", type=Path)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--large", action="store_true")
    arguments.add_argument("--frozen", action="store_true")
    arguments.add_argument("--window", type=int, default=NamingDesign.window, help="in word pieces")
    arguments.add_argument("--teacher", type=Path)
    arguments.add_argument("--texts", type=float, default=1.0, help="the importance of GUM or AnCora")
    arguments.add_argument(
        "--shares", type=json.loads, default={}, help='of files to read, as in {"train-texts": 0.3}'
    )
    arguments.add_argument("--schedule", type=json.loads, default={}, help='such as {"epochs": 4}')
    options = arguments.parse_args()
    logging.basicConfig(format=f"%(asctime)s {options.out.name} %(message)s")
    logging.getLogger("evocoref").setLevel(logging.INFO)
    torch.set_num_threads(1)

    corpora, dev = (examples_in(options.examples, f"{options.lang}-{part}-") for part in ("train", "dev"))
    for file, share in options.shares.items():
        part, _, name = file.partition("-")
        files = corpora if part == "train" else dev
        files[name] = sample_of(files[name], share)
    dev = {name: found for name, found in dev.items() if found}
    corpora["texts"] = [example._replace(importance=options.texts) for example in corpora["texts"]]
    # Fiction does not help a scorer over a frozen encoder.
    names = ("topics", "replies", "bundled", "texts") if options.frozen else corpora
    examples = [example for name in names for example in corpora[name]]
    if options.teacher:
        examples += teacher_examples(options.examples, options.lang, options.teacher)
    design = replace(shipped_design(options.lang, options.large), window=options.window)
    design = design.frozen() if options.frozen else design
    schedule = NamingSchedule.suited_to(design, **options.schedule)
    chosen_on = {name: found for name, found in dev.items() if name != "unseen"}
    train_naming_network(design, schedule, examples, chosen_on, options.out, choose_device(), resume=True)
    write_record(options.out, options.lang)

    module = NamingModule.from_network(NamingNetwork.read(options.out), choose_device())
    scores = {
        f"{name} {task}": round(f1, 1)
        for name, found in dev.items()
        for task, f1 in evaluate(module, prepared_parts(module, found)).items()
    }
    (options.out / "scores.json").write_text(json.dumps(scores) + "\n")
    print(options.out.name, scores)


if __name__ == "__main__":
    main()
