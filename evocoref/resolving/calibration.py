"""Calibrate confidences: a logistic model turns a name's link probability into its chance of being right."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evocoref.errors import EvocorefError
from evocoref.resolution import MentionFeatures
from evocoref.voting import Profile

Calibration = Mapping[str, float]  # a weight for each term that `terms` gives

MIN_CONFIDENCE = 0.7  # of a rewrite, by default: about four in five are then right on real replies

# The defaults, for models that store no calibration. They were fitted on held-out documents.
PLAIN: Calibration = {"pronoun": -0.53, "pronoun.odds": 0.65, "other": -0.53, "other.odds": 0.76}
WITH_NETWORK: Calibration = {"pronoun": -0.61, "pronoun.odds": 0.67, "other": -0.27, "other.odds": 0.54}
PRIOR = 8.0  # the L2 penalty toward the default weights, so that a few labels move them little
ATTRIBUTES = ("setting", "type", "function", "sort")  # of a mention's profile, which `terms` may read
_MAX_PROBABILITY = 0.999
_MAX_NAMES = 3


def checked_confidence(given: float | None, default: float) -> float:
    """Return a user's minimum confidence, or the default. Refuse one outside 0 to 1."""
    if given is not None and not (isinstance(given, int | float) and 0 <= given <= 1):
        raise EvocorefError(f"--min-confidence must be a number from 0 to 1, not {given!r}")
    return default if given is None else given


def attributes_of(profile: Profile) -> dict[str, str]:
    return {name: str(getattr(profile, name)) for name in ATTRIBUTES if hasattr(profile, name)}


def terms(
    linked: float,
    direct: float | None,
    mention: MentionFeatures,
    source: MentionFeatures,
    needs_name: bool,
    names: int,
) -> dict[str, float]:
    """Return the logistic model's inputs for whether `source` is the right name for `mention`.

    `linked` is the probability of that name along links, and `direct` is a network's, if it names anaphors.
    `names` counts the differently worded names in their chain.
    """
    log_odds, group = _log_odds(linked), "pronoun" if needs_name else "other"
    setting, kind = (
        mention.attributes.get("setting", ""),
        mention.attributes.get("type", mention.mention.kind),
    )
    return {
        group: 1.0,
        f"{group}.odds": log_odds,
        f"{group}.setting[{setting}]": 1.0,
        f"{group}.odds[{setting}]": log_odds,
        f"{group}.type[{kind}]": 1.0,
        f"{group}.names[{min(names, _MAX_NAMES)}]": 1.0,
        **{
            f"{group}.source_{name}[{source.attributes.get(name, '')}]": 1.0
            for name in ("type", "function", "sort")
        },
        **({} if direct is None else dict.fromkeys(("direct", f"direct[{setting}]"), _log_odds(direct))),
    }


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1 - _MAX_PROBABILITY), _MAX_PROBABILITY)
    return math.log(probability / (1 - probability))


def confidence(calibration: Calibration, inputs: Mapping[str, float]) -> float:
    logit = sum(calibration.get(term, 0.0) * value for term, value in inputs.items())
    return round(0.5 + 0.5 * math.tanh(logit / 2), 3)


def fit(examples: Sequence[tuple[Mapping[str, float], bool]], default: Calibration) -> dict[str, float]:
    """Find the weights that best predict whether each example's name is right, kept near the default ones."""
    from scipy.optimize import minimize
    from scipy.special import expit

    names = sorted({*default, *(term for inputs, _ in examples for term in inputs)})
    values = np.array([[inputs.get(name, 0.0) for name in names] for inputs, _ in examples])
    values, right = (
        values.reshape(len(examples), len(names)),
        np.array([label for _, label in examples], float),
    )
    prior = np.array([default.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, moved = values @ weights, weights - prior
        total = (np.logaddexp(0, logits) - right * logits).sum() + PRIOR / 2 * moved @ moved
        return total, (expit(logits) - right) @ values + PRIOR * moved

    weights = minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return {name: round(weight, 3) + 0.0 for name, weight in zip(names, weights.tolist(), strict=True)}
