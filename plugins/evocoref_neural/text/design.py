"""The shape of the networks on text, how they are trained, and where they are kept. Imports no torch."""

from dataclasses import dataclass

NETWORK_FILE = "text-network.safetensors"  # in a model's folder


@dataclass(frozen=True)
class TextDesign:
    encoder: str = "FacebookAI/xlm-roberta-base"  # on the Hugging Face hub, or a folder
    layers: int = 9  # of the encoder; its last ones specialise in masked words, and are not run
    node_width: int = 48
    latent: int = 16  # 0 leaves the graph encoder out
    width: int = 160  # of a mention
    pair_width: int = 96
    dropout: float = 0.45
    folds: int = 4  # one scorer for each, trained on the others
    epochs: int = 7
    learning_rate: float = 2e-3
