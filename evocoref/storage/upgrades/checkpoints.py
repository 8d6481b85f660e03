"""Upgrades of `checkpoint.npz`.

Format 1 has other digests of the data. In the first release it also had no gene names and no record of the
run's inputs. Those are needed only if the votes have changed, and are then worked out from the run folder.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.storage.upgrades import format_version
from evocoref.storage.upgrades.digests import earlier_fingerprint
from evocoref.storage.upgrades.records import EARLIER_SETTINGS

CHECKPOINT_FORMAT = 2
_DATA_ENTRIES = "the training data or heuristics", "the dev data"  # of a checkpoint's identity
_PAIR, _SKIP_VALUE, _SKIP_GENE = range(3)


def upgrade_header(
    header: dict[str, Any], path: Path, history: Sequence[Any], datasets: Sequence[Any], fingerprint: Callable
) -> dict[str, Any]:
    """Return the header in today's format. An old digest of one of `datasets` becomes its `fingerprint`."""
    if format_version(header, path, CHECKPOINT_FORMAT) == 1:
        digests = {earlier_fingerprint(data): fingerprint(data) for data in datasets}
        identity = {name: digests.get(value, value) for name, value in header["identity"].items()}
        defaults = {"genes": None, "inputs": None, "latest": history[-1] if history else None}
        header = defaults | header | {"identity": identity}
    identity = {f"--{name}": value for name, value in EARLIER_SETTINGS.items()} | header["identity"]
    before_restarts = {"population_best": history[-1].best if history else None, "gained_in": 0}
    return before_restarts | header | {"identity": identity}


def with_genes_and_inputs(
    checkpoint: Any,
    path: Path,
    plan: Any,
    *,
    earlier_plans: Callable[[], Sequence[Any]],
    settings: Mapping[str, Any],
    inputs: Mapping[str, Any],
    user_files: Sequence[Path],
) -> Any:
    """Complete a checkpoint of the first release, unless the user has changed the run's settings or files.

    The arguments describe the run that resumes it. `earlier_plans` gives its plan under each earlier version
    of its vote set.
    """
    if checkpoint.inputs is not None:
        return checkpoint
    run = json.loads(path.with_name("run.json").read_bytes())
    expected = json.loads(json.dumps({name: settings[name] for name in inputs if name in settings}))
    if plan.settings.corpus:
        expected["train_documents"] = len(plan.train_documents)
        expected["held_out_documents"] = len(plan.held_out_documents)
    if any(run.get(name, value) != value for name, value in expected.items()):
        return checkpoint
    plans = earlier_plans()
    if any(not file.is_file() or file.stat().st_mtime > path.stat().st_mtime for file in user_files):
        # A newer file was copied, and not edited, if an earlier set still casts the stored votes on it.
        stored = [checkpoint.identity[name] for name in _DATA_ENTRIES]
        if stored not in (
            [data and earlier_fingerprint(data) for data in (p.train, p.held_out)] for p in plans
        ):
            return checkpoint
    if plan.voter.votes.version == 1:  # votes can change without a new version
        plans = [*plans, plan]
    chromosome = checkpoint.progress.chosen
    genes = None if chromosome is None else _gene_names(chromosome, path.parent, run, plans)
    return replace(checkpoint, genes=genes, inputs=inputs)


def _gene_names(
    chromosome: NDArray, folder: Path, run: Mapping[str, Any], plans: Sequence[Any]
) -> Sequence[str] | None:
    """Name a chromosome's genes after the run's model or, if the run was killed, after its set's genes."""
    versions = [plan.train.ballots.genes for plan in plans]
    same_length = next((genes for genes in versions if len(genes) == len(chromosome)), None)
    # run.json counts the genes once its run has written a model. Until then, a model is an overwritten run's.
    if run.get("genes") == len(chromosome) and (weights := _model_weights(folder / "model.json")):
        # With --init, the model also has genes that the run never evolved.
        voted = set(same_length or (gene for genes in versions for gene in genes))
        return _align(chromosome, list(weights), np.array(list(weights.values())), voted)
    if same_length or not plans or (start := plans[0].starting_weights()) is None:
        return same_length
    return _align(chromosome, versions[0], start)


def _model_weights(path: Path) -> dict[str, float]:
    """The weights in a chromosome's order: by heuristic, then by name. Empty without a readable model."""
    try:
        model = json.loads(path.read_bytes())
        ranks = {name: rank for rank, name in enumerate(model["votes"])}
        genes = sorted(model["weights"], key=lambda gene: (ranks.get(gene.partition("[")[0], -1), gene))
        return {gene: float(model["weights"][gene]) for gene in genes}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _align(
    chromosome: NDArray, genes: Sequence[str], weights: NDArray, preferred: Collection[str] = ()
) -> list[str]:
    """Name each value of a chromosome by aligning it, in order, with genes of about the same weights.

    This is Needleman-Wunsch alignment with free gaps, and `preferred` genes win ties. A mistake takes a gene
    for a neighbour of about its weight, which does little harm.
    """
    points, bonus = np.rint(weights * 1000), 1e-6 * np.array([gene in preferred for gene in genes])
    best, moves = np.zeros(len(genes) + 1), np.empty((len(chromosome), len(genes)), np.uint8)
    for place, value in enumerate(chromosome.tolist()):
        paired = best[:-1] + 1 / (1 + np.abs(points - value) / 10) + bonus  # 10 points apart score a half
        reached = np.maximum.accumulate(np.maximum(paired, best[1:]))
        moves[place] = np.select([reached == paired, reached == best[1:]], [_PAIR, _SKIP_VALUE], _SKIP_GENE)
        best[1:] = reached
    names = [f"unknown[{place}]" for place in range(len(chromosome))]
    place, gene = len(chromosome) - 1, len(genes) - 1
    while place >= 0 and gene >= 0:
        move = moves.item(place, gene)
        if move == _PAIR:
            names[place] = genes[gene]
        place, gene = place - (move != _SKIP_GENE), gene - (move != _SKIP_VALUE)
    return names
