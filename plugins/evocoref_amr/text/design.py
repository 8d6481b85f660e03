"""The shape of the networks on text, and how they are trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextDesign:
    encoder: str = "FacebookAI/xlm-roberta-base"  # on the Hugging Face hub, or a folder
    layers: int = 9  # of the encoder; the last ones serve its own task, and cost time
    node_width: int = 48
    latent: int = 16  # 0 leaves the VGAE out
    width: int = 160  # of a mention
    pair_width: int = 96
    dropout: float = 0.45
    folds: int = 4  # one scorer for each, trained on the others
    epochs: int = 7
    learning_rate: float = 2e-3
