"""The shape of the networks on text, how they are trained, and where they are kept. Imports no torch."""

from dataclasses import dataclass

NETWORK_FILE = "text-network.safetensors"  # in a model's folder


@dataclass(frozen=True)
class TextDesign:
    encoder: str = "FacebookAI/xlm-roberta-base"  # on the Hugging Face hub, or a folder
    layers: int = 9  # of the encoder; its last ones specialise in masked words, and are not run
    node_width: int = 48
    latent: int = 0  # the dimensions of the graph encoder, which 0 leaves out
    width: int = 192  # of a mention
    pair_width: int = 128
    dropout: float = 0.4
    folds: int = 4  # one scorer for each, trained on the others
    epochs: int = 8
    learning_rate: float = 3e-3
    revision: str | None = None  # of the encoder on the hub
    window: int = 256  # pieces read at once
