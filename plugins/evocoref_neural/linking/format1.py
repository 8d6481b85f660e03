"""Version 1 of the file of text networks, whose weights are converted to version 2's as they load.

Its scorers read fewer features and no attention, have GELU on mentions, and read a document as a word list.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from evocoref.errors import import_extra
from evocoref_neural.encoder.word_states import model_key, word_states
from evocoref_neural.linking.inputs import LinkingInputs, linking_inputs
from evocoref_neural.linking.network import LinkingNetwork
from evocoref_neural.text.features import PAIR_LABELS
from evocoref_neural.text.inputs import DocumentMentions
from evocoref_neural.text.scoring import NUMPY, STATE_SCALE

OLD_VIEWS, OLD_TRAITS, OLD_PAIR_FEATURES, OLD_PAIR_LABELS, OLD_STATE_SCALE = 3, 13, 19, 128, 0.3


class Format1Network(LinkingNetwork):
    mention_ops = NUMPY._replace(activation=lambda values: values * ndtr(values))

    def weights(self, group: str) -> dict[str, NDArray]:
        """Convert a group. The file has the standardiser and graph encoder under "0.", then the scorers."""
        prefix = f"{int(group) + 1}." if group.isdigit() else "0."
        stored = {key.removeprefix(prefix): a for key, a in self.arrays.items() if key.startswith(prefix)}
        weights = {name: array.astype(np.float32) for name, array in stored.items()}
        if group.isdigit():
            return _converted_scorer(weights)
        standard = {name: weights.pop(name) for name in ("centre", "spread")}
        return standard if group == "standard" else weights

    def encoder_key(self) -> str:
        return model_key(self.design.encoder)

    def fetch_encoder(self) -> None:
        import_extra("transformers", "train")  # which fetches it on first use

    def inputs(self, documents: Sequence[DocumentMentions]) -> Iterator[LinkingInputs]:
        from evocoref_neural.devices import choose_device, one_thread

        design, (centre, spread) = self.design, self.standardiser
        for mentions in documents:
            words = [word.form for sentence in mentions.document.sentences for word in sentence.words]
            with one_thread():
                states = word_states(words, design.encoder, design.layers, str(choose_device()), self.cache)
            no_attention = np.zeros((len(mentions.pairs.anaphors), 1), np.uint8)
            inputs = linking_inputs(mentions, (states - centre) / spread, no_attention, self.graph_encoder)
            yield inputs._replace(
                states=inputs.states[:, : OLD_VIEWS * len(centre)].astype(np.float16),
                traits=inputs.traits[:, :OLD_TRAITS],
                features=inputs.features[:, :OLD_PAIR_FEATURES],
            )


def _converted_scorer(old: dict[str, NDArray]) -> dict[str, NDArray]:
    """Split the layers that version 1 fused, and give zero weights to the columns that it lacked."""
    new = dict(old)
    for part in ("weight", "bias"):
        new[f"mention.{part}"] = old[f"mention.{part}"] * (OLD_STATE_SCALE / STATE_SCALE)
        for end in ("later", "earlier"):
            new[f"{end}.{part}"], new[f"{end}_factor.{part}"] = np.split(old[f"{end}.{part}"], 2)
    new["product.weight"], new["pair.weight"] = np.hsplit(old["pair.weight"], [len(old["pair.weight"])])
    new["product.bias"] = np.zeros_like(old["pair.bias"])
    added_columns = [OLD_PAIR_LABELS] * (PAIR_LABELS - OLD_PAIR_LABELS + 1)  # labels, and one of attention
    for name in ("pair.weight", "direct.weight"):
        new[name] = np.insert(new[name], added_columns, 0, axis=1)
    return new
