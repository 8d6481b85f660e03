"""Rebuild a shipped model in its place: en, es, en-hybrid or es-hybrid.

python experiments/build_model.py NAME [--out RUN]

It is evolved on the real train corpus with the bundled threads, and the generation is chosen on dev.
"""

import argparse
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from real_corpora import FOLDERS, split

import evocoref
from evocoref import registry
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses

# The threads are a twentieth of the words, and the only posts with handles, branches and slang.
THREAD_COPIES = {"full": 4, "hybrid": 2}
SEARCH: dict[str, Any] = {"fitness": "conll", "generations": 200, "pm": 0.002}


def with_parsed_trees(name: str, folder: Path) -> Path:
    """GUM with the front end's trees, which are what users will have."""
    path = folder / FOLDERS["en"] / f"{name}-reparsed.conllu"
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        write_conllu(load_gold([split("en", name)], "en", reparse=True), file)
    return path


def copies_of_threads(lang: str, count: int, folder: Path) -> list[Path]:
    (folder / "bundled").mkdir()
    names = [folder / "bundled" / f"threads-copy-{number + 1}.conllu.gz" for number in range(count)]
    return [Path(shutil.copy(bundled_parses(lang), name)) for name in names]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("name", choices=["en", "es", "en-hybrid", "es-hybrid"])
    arguments.add_argument("--out", type=Path, help="the run folder, with its report")
    options = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("evocoref").setLevel(logging.INFO)
    lang, _, kind = options.name.partition("-")
    heuristics = kind or "full"

    with tempfile.TemporaryDirectory() as scratch:
        train, dev = [split(lang, "train")], [split(lang, "dev")]
        if lang == "en":
            train.append(with_parsed_trees("train", Path(scratch)))
            dev.append(with_parsed_trees("dev", Path(scratch)))
        train += copies_of_threads(lang, THREAD_COPIES[heuristics], Path(scratch))
        run = evocoref.evolve(
            train, dev=dev, lang=lang, heuristics=heuristics, out=options.out, overwrite=True, **SEARCH
        )

    folder = registry.language(lang).models_folder
    assert folder
    (folder / options.name).mkdir(parents=True, exist_ok=True)
    for path in (run.folder / "model.json", *run.folder.glob("*.safetensors")):
        shutil.copy(path, folder / options.name)
    print(f"{options.name}: CoNLL F1 {run.scores['evolved'].conll:.2f} on dev. The run is in {run.folder}")


if __name__ == "__main__":
    main()
