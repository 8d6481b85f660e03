"""Rebuild a shipped model in its place: en or es, alone or with -rules, -hybrid or -large.

python experiments/build_model.py NAME [--network FOLDER]... [--out RUN]

A plain model is fitted to the train corpora, and evolution then scales each heuristic. Rules are discovered
on the same data, and then scaled too. A hybrid or large model weighs the votes of a network that
train_network.py wrote, or of the one that it has, on the documents that were kept from it. Dev chooses the
generation or the round, and calibrates the confidences.
"""

import argparse
import json
import logging
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from conversations import THREADS, TOPICS, labelled_threads, posts
from network_data import PARTIAL, is_kept_back
from real_corpora import FOLDERS, split

import evocoref
from evocoref import registry
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.model import Model
from evocoref.scoring import Scores
from evocoref.training.corpus import load_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.folder import write_rule_file
from evocoref_neural.naming.network import NamingNetwork
from evocoref_neural.unweighed import write_record

SEARCH: dict[str, Any] = {"fitness": "balanced", "generations": 40, "population": 32}
RULES: dict[str, Any] = {"fitness": "balanced", "rules": 300, "chain_rules": 50, "sample": 200_000}
# On so many scales, the genetic algorithm with its default step gains little.
RULE_SCALES: dict[str, Any] = SEARCH | {"engine": "cma", "step": 0.12, "generations": 80, "pull": 0}
# Partial labels never judge a link to a verb, so rules learned on AnCora make too many of them in replies.
RULES_OF: dict[str, dict[str, Any]] = {"es": {"events": False}}


def rewritten(lang: str, name: str, folder: Path, only_kept_back: bool = False) -> Path:
    """A corpus with the front end's trees, which are what users will have."""
    path = folder / FOLDERS[lang] / f"{name}-reparsed.conllu"
    path.parent.mkdir(exist_ok=True)
    documents = load_gold([split(lang, name)], lang, entities=True, reparse=lang == "en")
    with path.open("w", encoding="utf-8") as file:
        write_conllu([d for d in documents if not only_kept_back or is_kept_back(d.id)], file)
    return path


def dev_data(lang: str, scratch: Path) -> list[Path]:
    texts = rewritten(lang, "dev", scratch) if lang == "en" else split(lang, "dev")
    return [texts, *labelled_threads(THREADS[lang] + TOPICS[lang], "dev")]


def training_data(lang: str, scratch: Path) -> dict[str, Any]:
    """The inputs of a plain model, as arguments of `evolve`."""
    train, partial = [split(lang, "train")], PARTIAL if lang == "en" else []
    if lang == "en":
        train.append(rewritten(lang, "train", scratch))
    replies = dict.fromkeys(map(posts, (THREADS[lang][0], *TOPICS[lang])), 2 if lang == "en" else 1.5)
    weights = replies | {bundled_parses(lang): 2} | dict.fromkeys(partial, 0.5)
    threads = labelled_threads(THREADS[lang] + TOPICS[lang], "train")
    return {
        "corpus": [*train, *partial, bundled_parses(lang), *threads],
        "dev": dev_data(lang, scratch),
        "partial": partial,
        "weight": [f"{path}={weight}" for path, weight in weights.items()],
        "lang": lang,
    }


def weighing_data(lang: str, scratch: Path, networks: list[Path]) -> dict[str, Any]:
    """The documents that were kept from a network, as arguments of `evolve`."""
    corpus = [rewritten(lang, "train", scratch, only_kept_back=True)]
    (folder := scratch / "kept_back").mkdir()
    for source in THREADS[lang] + TOPICS[lang]:
        export, labels = labelled_threads((source,), "train")
        header, *lines = labels.read_text("utf-8").splitlines(keepends=True)
        if kept := [line for line in lines if is_kept_back(json.loads(line)["thread"])]:
            (folder / labels.name).write_text("".join([header, *kept]), "utf-8")
            corpus += [export, folder / labels.name]
    (init := scratch / "network").mkdir()
    NamingNetwork.joined(list(map(NamingNetwork.read, networks))).save(init)
    write_record(init, lang)
    return {"corpus": corpus, "dev": dev_data(lang, scratch), "lang": lang, "init": init}


def tie_passes(folder: Path) -> None:
    """Give each rule its scaled weight in the first pass too, so that a reader sees one number for it."""
    model = Model.load(folder / "model.json")
    model = replace(model, first_pass={name: model.weights[name] for name in model.first_pass})
    model.save(folder / "model.json")
    write_rule_file(model, model.vote_set(), folder / "rules.txt", "model.json")


def train(lang: str, kind: str, networks: list[Path], out: Path | None) -> tuple[Path, Scores]:
    with tempfile.TemporaryDirectory() as scratch:
        is_neural = kind in ("hybrid", "large")
        data = (
            weighing_data(lang, Path(scratch), networks) if is_neural else training_data(lang, Path(scratch))
        )
        if kind == "rules":
            found = evocoref.discover(**data, **RULES, **RULES_OF.get(lang, {}), out=Path(scratch, "rules"))
            data |= {"weight": [], "init": found.folder, "start": "init", **RULE_SCALES}
        else:
            data |= {"heuristics": "hybrid" if is_neural else "full", **SEARCH}
        run = evocoref.evolve(**data, out=out, overwrite=True)
        if kind == "rules":
            tie_passes(run.folder)
        return run.folder, run.scores[run.record["saved"]]


def main() -> None:
    names = [lang + kind for lang in FOLDERS for kind in ("", "-rules", "-hybrid", "-large")]
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("name", choices=names)
    arguments.add_argument("--network", type=Path, action="append", help="several are averaged")
    arguments.add_argument("--out", type=Path, help="the run folder, with its report")
    options = arguments.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("evocoref").setLevel(logging.INFO)
    lang, _, kind = options.name.partition("-")
    models = registry.language(lang).models_folder
    assert models
    folder = models / options.name
    run, scores = train(lang, kind, options.network or [folder], options.out)

    folder.mkdir(parents=True, exist_ok=True)
    for path in (run / "model.json", *run.glob("*.safetensors"), *run.glob("rules.txt")):
        shutil.copy(path, folder)
    print(f"CoNLL F1 {scores.conll:.2f} and names F1 {scores.names.f1:.2f} on dev, in {run}")


if __name__ == "__main__":
    main()
