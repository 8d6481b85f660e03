"""Tune a shipped network on the lessons that build_lessons.py wrote. It needs no parser.

python experiments/tune_network.py en|es LESSONS OUT [--frozen] [--large] [--teacher FOLDER]...

Without --frozen it needs a GPU. With teachers, it learns their answers on the unlabelled threads too.
Run it again to resume.
"""

import argparse
import json
import logging
from pathlib import Path

import torch

from evocoref_neural.devices import choose_device
from evocoref_neural.text.design import NETWORK_FILE
from evocoref_neural.tuned.design import Schedule, shipped_design
from evocoref_neural.tuned.judging import f1
from evocoref_neural.tuned.lessons import Lesson, read_lessons, write_lessons
from evocoref_neural.tuned.modules import TunedModule
from evocoref_neural.tuned.running import all_parts, judged, taught
from evocoref_neural.tuned.storage import Stored
from evocoref_neural.tuned.training import tune
from evocoref_neural.tuned.unweighed import write_record


def module_in(folder: Path) -> TunedModule:
    return TunedModule.of(Stored.read(folder / NETWORK_FILE), choose_device())


def lessons_in(folder: Path, prefix: str) -> dict[str, list[Lesson]]:
    return {
        path.stem.removeprefix(prefix): read_lessons(path) for path in sorted(folder.glob(f"{prefix}*.npz"))
    }


def taught_lessons(folder: Path, lang: str, teachers: list[Path]) -> list[Lesson]:
    """The teachers' answers are kept beside the lessons, for their next pupil."""
    path = folder / f"{lang}-taught-by-{'-'.join(teacher.name for teacher in teachers)}.npz"
    if not path.exists():
        write_lessons(
            path, taught(list(map(module_in, teachers)), read_lessons(folder / f"{lang}-unlabelled.npz"))
        )
    return read_lessons(path)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("lang")
    arguments.add_argument("lessons", type=Path)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--large", action="store_true")
    arguments.add_argument("--frozen", action="store_true")
    arguments.add_argument("--teacher", type=Path, action="append")
    arguments.add_argument("--texts", type=float, default=1.0, help="the importance of GUM or AnCora")
    arguments.add_argument("--schedule", type=json.loads, default={}, help='such as {"epochs": 4}')
    options = arguments.parse_args()
    logging.basicConfig(format=f"%(asctime)s {options.out.name} %(message)s")
    logging.getLogger("evocoref").setLevel(logging.INFO)
    torch.set_num_threads(1)

    corpora, dev = (lessons_in(options.lessons, f"{options.lang}-{part}-") for part in ("train", "dev"))
    corpora["texts"] = [lesson._replace(importance=options.texts) for lesson in corpora["texts"]]
    lessons = [lesson for corpus in corpora.values() for lesson in corpus]
    if options.frozen:  # fiction does not help a scorer alone, and each parse of a text would be read
        kept = (lesson for name in ("topics", "replies", "bundled", "texts") for lesson in corpora[name])
        lessons = list({lesson.fingerprint: lesson for lesson in reversed(list(kept))}.values())
    if options.teacher:
        lessons += taught_lessons(options.lessons, options.lang, options.teacher)
    design = shipped_design(options.lang, options.large)
    design = design.frozen() if options.frozen else design
    schedule = Schedule.suited_to(design, **options.schedule)
    chosen_on = {name: found for name, found in dev.items() if name != "unseen"}
    tune(design, schedule, lessons, chosen_on, options.out, choose_device(), resume=True)
    write_record(options.out, options.lang)

    module = module_in(options.out)
    counts = {name: judged(module, all_parts(module, found)) for name, found in dev.items()}
    scores = {
        f"{name} {task}": round(f1(found, task), 1)
        for name, found in counts.items()
        for task in ("names", "links")
    }
    (options.out / "scores.json").write_text(json.dumps(scores) + "\n")
    print(options.out.name, scores)


if __name__ == "__main__":
    main()
