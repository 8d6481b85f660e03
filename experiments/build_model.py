"""Rebuild a shipped model in its place: en or es, alone or with -rules or -hybrid.

python experiments/build_model.py NAME [--out RUN]

A plain model is fitted to the train corpora, and evolution then scales each heuristic. A hybrid first trains
its networks. Rules are discovered on the data of the plain model. Dev chooses the generation or the round,
and calibrates the confidences.
"""

import argparse
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from conversations import THREADS, labelled_threads, posts
from real_corpora import CORPORA, FOLDERS, split

import evocoref
from evocoref import registry
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.scoring import Scores
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses

SEARCH: dict[str, Any] = {"fitness": "balanced", "generations": 40, "population": 32}
RULES: dict[str, Any] = {"fitness": "balanced", "rules": 300, "chain_rules": 60}
# Partial labels never judge a link to a verb, so rules learned on AnCora make too many of them in replies.
RULES_OF: dict[str, dict[str, Any]] = {"es": {"events": False, "sample": 200_000}}
# These mark only some kinds of entity. `corpus_mix.py` shows which of such corpora help.
PARTIAL = [CORPORA / name / "train.conll.gz" for name in ("en_litbank", "en_gicoref")]


def rewritten(lang: str, name: str, folder: Path) -> Path:
    """A corpus with the front end's trees, which are what users will have."""
    path = folder / FOLDERS[lang] / f"{name}-reparsed.conllu"
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        write_conllu(load_gold([split(lang, name)], lang, reparse=lang == "en"), file)
    return path


def training_data(lang: str, scratch: Path, hybrid: bool = False) -> dict[str, Any]:
    """The inputs of a shipped model, as arguments of `evolve`."""
    train, dev = [split(lang, "train")], [split(lang, "dev")]
    weights = {posts(THREADS[lang][0]): 2 if lang == "en" else 1.5, bundled_parses(lang): 2}
    partial = PARTIAL if lang == "en" and not hybrid else []  # they do not help its networks
    if lang == "en":
        train.append(rewritten(lang, "train", scratch))
        dev.append(rewritten(lang, "dev", scratch))
    return {
        "corpus": [*train, *partial, bundled_parses(lang), *labelled_threads(THREADS[lang], "train")],
        "dev": [*dev, *labelled_threads(THREADS[lang], "dev")],
        "partial": partial,
        "weight": [f"{path}={weight}" for path, weight in (weights | dict.fromkeys(partial, 0.5)).items()],
        "lang": lang,
    }


def train(lang: str, kind: str, out: Path | None) -> tuple[Path, Scores]:
    with tempfile.TemporaryDirectory() as scratch:
        data = training_data(lang, Path(scratch), kind == "hybrid")
        data.update(out=out, overwrite=True)
        if kind == "rules":
            found = evocoref.discover(**data, **RULES, **RULES_OF.get(lang, {}))
            return found.folder, found.scores["rules"]
        run = evocoref.evolve(**data, heuristics=kind or "full", **SEARCH)
        return run.folder, run.scores["evolved"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("name", choices=["en", "es", "en-rules", "es-rules", "en-hybrid", "es-hybrid"])
    arguments.add_argument("--out", type=Path, help="the run folder, with its report")
    options = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("evocoref").setLevel(logging.INFO)
    lang, _, kind = options.name.partition("-")
    run, scores = train(lang, kind, options.out)

    folder = registry.language(lang).models_folder
    assert folder
    (folder / options.name).mkdir(parents=True, exist_ok=True)
    for path in (run / "model.json", *run.glob("*.safetensors"), *run.glob("rules.txt")):
        shutil.copy(path, folder / options.name)
    print(f"CoNLL F1 {scores.conll:.2f} and names F1 {scores.names.f1:.2f} on dev, in {run}")


if __name__ == "__main__":
    main()
