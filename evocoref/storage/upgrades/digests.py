"""The digests by which earlier releases identified training data and the runs of a sweep.

A digest cannot be converted, so these functions compute the old one from today's data, to be compared with
the stored one. They must never change.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evocoref.storage.upgrades.records import EARLIER_SETTINGS

_SEARCH_SETTINGS = """pc pm population generations engine fitness selection crossover mutation step patience
    pull seed jobs backend scheduler""".split()


def earlier_fingerprint(data: Any) -> str:
    """The digest of a `Labelled` in a checkpoint of format 1."""
    ballots, answers = data
    digest = hashlib.sha256()
    for array in (
        np.array([ballots.threshold, len(ballots.links)], np.float64),
        *(ballots.documents, ballots.offsets, ballots.antecedents, ballots.traits),
        *(answers.chains, answers.anaphoric, answers.sizes, answers.documents),
        *([answers.coverage] if np.any(answers.coverage) else []),
        *(part for c in ballots.links + ballots.alone for part in (c.codes, c.genes, c.values)),
    ):
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def earlier_trial_keys(
    datasets: Sequence[Any], pool: Mapping[str, Any], trials: Sequence[Mapping[str, Any]]
) -> Iterator[str | None]:
    """Yield the key under which an earlier release's sweep would have stored each trial.

    It is None if that release could not run the trial, or trained another model (see `had_other_passes`).
    """
    data = [(earlier_fingerprint(dataset), dataset.ballots.genes) for dataset in datasets]
    common = [data, [pool["weights"], pool["init"]], pool["gradient"]]
    pools = {"weights": _digest(common), "scales": _digest([*common, "scales"])}
    for trial in trials:
        search = {name: trial["search"][name] for name in _SEARCH_SETTINGS}
        choices = [trial[name] for name in ("train", "held_out", "without", "start")]
        possible = all(trial["search"][n] == v for n, v in (EARLIER_SETTINGS | {"evaluations": 0}).items())
        same = possible and not had_other_passes(pool, trial)
        yield _digest([pools[trial["chromosome"]], *choices, search]) if same else None


def had_other_passes(pool: Mapping[str, Any], trial: Mapping[str, Any]) -> bool:
    """Whether an earlier sweep tuned another model for this trial than `evolve` trains.

    It fitted no first pass, and kept the second pass of --init as it was when a heuristic was switched off.
    """
    return bool(pool["second_pass"] and (trial["without"] if pool["init"] else trial["start"] == "gradient"))


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=float).encode()).hexdigest()[:24]
