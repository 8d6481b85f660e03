"""The names that a mention could have, each with one probability."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from evocoref.document import Mention
from evocoref.linguistics.anaphors import is_nominal, wording
from evocoref.resolution import Resolution
from evocoref.resolving.calibration import MIN_CONFIDENCE
from evocoref.resolving.corrections import LLM_CONFIDENCE

MAX_RIVALS = 5
MIN_PROBABILITY = 0.005


class NameChoice(NamedTuple):
    name: Mention | None  # None for "nothing named" or, for a noun phrase, "nothing else"
    probability: float


class NameChoices:
    """Sums the probabilities of a resolution's links, and of a network's direct names, by name."""

    def __init__(self, resolution: Resolution) -> None:
        self._resolution, self._document = resolution, resolution.document
        self._chain_of = resolution.chain_of

    def of(self, mention: Mention) -> list[NameChoice]:
        """Return a mention's present name, and then its rivals, likeliest first. None is always there."""
        naming, chain = self._resolution.naming, self._chain_of.get(mention)
        sources: list[Mapping[Mention | None, float]] = [self._resolution.probabilities(mention)]
        if naming and (direct := naming.direct_names.get(mention)) is not None:
            sources.append({None: max(1 - sum(direct.values()), 0), **direct})  # type: ignore[dict-item]
        present = self._resolution.answers.get(mention, chain.named_by if chain else None)
        present = None if present == mention else present
        names: dict[str | None, Mention | None] = {None: None, self._words(present): present}
        chances = defaultdict[str | None, float](float)
        for source in sources:
            for candidate, chance in sorted(source.items(), key=lambda item: -item[1]):
                for name, share in self._names_through(candidate):
                    words = self._words(None if name == mention else name)
                    names.setdefault(words, name)
                    chances[words] += chance * share / len(sources)
        first = self._words(present)
        likely = (key for key in chances if key not in (None, first) and chances[key] >= MIN_PROBABILITY)
        kept = [*sorted(likely, key=lambda key: -chances[key])[:MAX_RIVALS], None]
        rivals = sorted((key for key in kept if key != first), key=lambda key: -chances[key])
        if mention in self._resolution.answers:
            confidence = LLM_CONFIDENCE if mention in self._resolution.answered_by else 1.0
        else:
            confidence = chain.confidences.get(mention, 1.0) if chain and present else chances[first]
        # Only the present name's probability is calibrated, so the others are scaled to share the rest.
        rest = sum(chances[key] for key in rivals)
        shares = (chances[key] / rest if rest else 1 / len(rivals) for key in rivals)
        return [
            NameChoice(present, confidence if rivals else 1.0),
            *(NameChoice(names[key], (1 - confidence) * s) for key, s in zip(rivals, shares, strict=True)),
        ]

    def _names_through(self, candidate: Mention | None) -> list[tuple[Mention | None, float]]:
        """Share a link between its candidate's chain's name and, where that is unsure, the candidate."""
        alone = candidate if candidate and is_nominal(self._document, candidate) else None
        if candidate and (chain := self._chain_of.get(candidate)) and chain.named_by:
            confidence = chain.confidences.get(candidate, 1.0)
            # "Rosa Vidal" is no rival of "Mayor Vidal".
            if alone and confidence >= MIN_CONFIDENCE:
                return [(chain.named_by, 1.0)]
            return [(chain.named_by, confidence), (alone, 1 - confidence)]
        return [(alone, 1.0)]

    def _words(self, name: Mention | None) -> str | None:
        return (wording(self._document, name) or self._document.text(name)) if name else None
