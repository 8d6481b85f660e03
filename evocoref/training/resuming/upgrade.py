"""Bringing a run's checkpoint up to today's votes, before the search resumes from it."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evocoref.evolution import Labelled, checkpoint
from evocoref.evolution.migration import migrate
from evocoref.evolution.space import Space
from evocoref.training.corpus import labelled
from evocoref.training.folder import read_run
from evocoref.training.genome import Genome
from evocoref.training.plan import Plan
from evocoref.training.resuming.gene_names import earlier_votes, recover_genes
from evocoref.training.resuming.inputs import modified_since, same_inputs, same_settings

log = logging.getLogger("evocoref")


def upgrade_checkpoint(path: Path, plan: Plan, genome: Genome, inputs: Mapping[str, Any]) -> None:
    """Rewrite a checkpoint whose votes differ through no change of the user's.

    Any other is left as it is, for the search to resume or to refuse.
    """
    stored, genes = checkpoint.read(path), genome.train.ballots.genes
    space = Space.of(len(genes), *genome.bounds, genome.start)
    dev = _over_genes(genome.held_out, genome.train)
    identity = checkpoint.identify(genome.train, dev, space, plan.search, plan.chooses_on_dev)
    differences = stored.differences(identity)
    if not differences or any(map(checkpoint.is_flag, differences)):
        return

    old_genes, chosen = stored.genes, stored.progress.chosen
    if stored.inputs is None:
        run = read_run(path.parent)
        if not same_settings(run, plan):
            return
        if modified_since(path, plan) and not _cast_by_earlier_set(stored, plan):
            return
        if old_genes is None and chosen is not None:
            old_genes = recover_genes(chosen, path.parent, run, plan)
    elif not same_inputs(stored.inputs, inputs):
        return
    stored.check_generations(path, plan.search.generations)

    if chosen is None:
        outcome = "It had finished no generation, so it starts again"
    elif old_genes is None:
        outcome = (
            "The checkpoint's genes cannot be identified, so its population is lost and a new one starts"
        )
    else:
        kept = len(set(old_genes).intersection(genes))
        counts = f"{kept:,} kept, {len(genes) - kept:,} new, {len(old_genes) - kept:,} dropped"
        outcome = f"It resumes from its population (genes: {counts}), which is scored again"
    log.warning("%s: the votes differ from those with which this run began. %s", path.parent, outcome)
    progress = migrate(
        stored.progress,
        old_genes,
        genome.train,
        space,
        plan.search,
        defaults=plan.baseline() if genome.start is None else genome.start,
        dev=dev,
        choose_on_dev=plan.chooses_on_dev,
    )
    checkpoint.save(path, checkpoint.Checkpoint(identity, progress, stored.history, genes, inputs))


def _cast_by_earlier_set(stored: checkpoint.Checkpoint, plan: Plan) -> bool:
    """Whether an earlier set still casts the stored votes. If so, newer files were copied and not edited."""
    for voter, train in earlier_votes(plan):
        dev = _over_genes(plan.held_out and labelled(plan.held_out_documents, voter), train)
        if not stored.differences(checkpoint.identify_data(train, dev)):
            return True
    return False


def _over_genes(dev: Labelled | None, train: Labelled) -> Labelled | None:
    if dev is None or dev.ballots.genes == train.ballots.genes:
        return dev
    return Labelled(dev.ballots.with_genes(train.ballots.genes), dev.answers)
