"""Resuming a run whose votes have changed since its checkpoint, as they do with a new version of a set."""

import hashlib
import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from evocoref.evolution import checkpoint
from evocoref.evolution.migration import migrate
from evocoref.evolution.space import Space
from evocoref.formats import ReadOptions
from evocoref.formats.inputs import list_files
from evocoref.model import find_model
from evocoref.resolving.user_graphs import graph_paths
from evocoref.runtime.user_code import UserPart, file_of
from evocoref.storage.upgrades.checkpoints import with_genes_and_inputs
from evocoref.training.caches.parses import content_key
from evocoref.training.corpus import labelled
from evocoref.training.genes import with_useful_genes
from evocoref.training.genome import Genome
from evocoref.training.plan import Plan
from evocoref.training.settings import settings_record, split_weight

log = logging.getLogger("evocoref")


def describe_inputs(plan: Plan, options: ReadOptions) -> dict[str, Any]:
    """The run's settings, with a digest of each file in place of its path, so that files may be moved."""
    inputs: dict[str, Any] = asdict(plan.settings) | {
        "format": options.format,
        "columns": dict(options.columns),
    }
    inputs["weight"] = [split_weight(given)[1] for given in plan.settings.weight]
    for name, paths in _user_files(plan).items():
        inputs[name] = [_digest(path, plan) for path in paths]
    inputs["add"] += [given for given in plan.settings.add if isinstance(given, UserPart)]
    return json.loads(json.dumps(inputs))


def migrate_checkpoint(path: Path, plan: Plan, genome: Genome, inputs: Mapping[str, Any]) -> None:
    """Move a checkpoint's population to today's genes, if the votes have changed and the inputs have not.

    Any other checkpoint is left as it is, for the search to resume or to refuse.
    """
    genes = genome.train.ballots.genes
    space = Space.of(len(genes), *genome.bounds, genome.start)
    dev = genome.held_out and genome.held_out.with_genes(genes)
    stored = checkpoint.read(path, genome.train, dev)
    identity = checkpoint.identify(genome.train, dev, space, plan.search, plan.chooses_on_dev)
    differences = stored.differences(identity)
    if not differences or any(map(checkpoint.is_flag, differences)):
        return
    stored = with_genes_and_inputs(
        stored,
        path,
        plan,
        earlier_plans=partial(_earlier_plans, plan),
        settings=settings_record(plan.settings, plan.search),
        inputs=inputs,
        user_files=[file for files in _user_files(plan).values() for file in files],
    )
    # Compare only the settings that both releases have.
    if stored.inputs is None or any(stored.inputs.get(name, now) != now for name, now in inputs.items()):
        return
    stored.check_limits(path, plan.search)

    if stored.progress.chosen is None:
        outcome = "It had finished no generation, so it starts again"
    elif stored.genes is None:
        outcome = "Its genes cannot be identified, so its population is lost and a new one starts"
    else:
        kept = len(set(stored.genes).intersection(genes))
        counts = f"{kept:,} kept, {len(genes) - kept:,} new, {len(stored.genes) - kept:,} dropped"
        outcome = f"It resumes from its population (genes: {counts}), which is scored again"
    log.warning("%s: the votes differ from those with which this run began. %s", path.parent, outcome)
    progress = migrate(
        stored.progress,
        stored.genes,
        genome.train,
        space,
        plan.search,
        defaults=plan.baseline() if genome.start is None else genome.start,
        dev=dev,
        choose_on_dev=plan.chooses_on_dev,
    )
    checkpoint.save(path, checkpoint.SearchCheckpoint(identity, progress, stored.history, genes, inputs))


def _earlier_plans(plan: Plan) -> list[Plan]:
    """The plan under each earlier version of its vote set, the oldest first, and with no second pass."""
    plans = []
    for votes in sorted(plan.voter.votes.earlier, key=lambda votes: votes.version):
        if votes.heuristics and (plan.voter.network or not votes.network):
            network = plan.voter.network if votes.network else None
            voter = replace(plan.voter, votes=votes, network=network, first_pass=None)
            train = with_useful_genes(labelled(plan.train_documents, voter), votes, plan.init_weights)
            dev = plan.held_out and labelled(plan.held_out_documents, voter).with_genes(train.ballots.genes)
            plans.append(replace(plan, voter=voter, train=train, held_out=dev))
    return plans


def _user_files(plan: Plan) -> dict[str, list[Path]]:
    """The user's files by setting. Bundled corpora and shipped models are left out: releases change them."""
    settings = plan.settings
    files = {name: list_files(getattr(settings, name)) for name in ("corpus", "dev", "partial")}
    files["add"] = [file_of(given) for given in settings.add if not isinstance(given, UserPart)]
    files["graphs"] = list_files(graph_paths(settings.graphs))
    files["slang"] = [Path(settings.slang)] if settings.slang else []
    if settings.init and settings.init not in plan.voter.language.models:
        model = find_model(settings.init)
        networks = sorted(model.parent.glob("*.safetensors")) if plan.voter.network else []
        files["init"] = [model, *networks]
    return files


def _digest(path: Path, plan: Plan) -> str:
    if path.is_file():
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    # A pipe cannot be read twice, so the documents stand in for it.
    documents = [(content_key(d), d.chains) for d in (*plan.train_documents, *plan.held_out_documents)]
    return hashlib.sha256(ascii(documents).encode()).hexdigest()
