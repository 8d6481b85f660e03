"""Cross-validation folds. Documents are known by a fingerprint of their content, so copies share a fold."""

import hashlib
import json
import random
from collections.abc import Iterable, Mapping


def digest_of(content: object, length: int) -> str:
    """A fingerprint of JSON data. Stored networks list these, so neither content nor length may change."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:length]


def assign_folds(fingerprints: Iterable[str], count: int, rng: random.Random | None = None) -> dict[str, int]:
    """Assign the distinct documents to the folds in turn: in sorted order, or shuffled by `rng`."""
    distinct = sorted(set(fingerprints))
    if rng:
        rng.shuffle(distinct)
    return {fingerprint: place % count for place, fingerprint in enumerate(distinct)}


def training_set(folds: Mapping[str, int], held_out: int) -> list[str]:
    """The fingerprints of every fold but one."""
    return [fingerprint for fingerprint, fold in folds.items() if fold != held_out]
