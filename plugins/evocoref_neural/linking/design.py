"""The settings of a linking network. Stored networks fix the names of the fields."""

from dataclasses import dataclass

from evocoref_neural.encoder.reader import Encoder, shared


@dataclass(frozen=True)
class LinkingDesign:
    encoder: str  # on the Hugging Face hub, or a folder
    layers: int  # how many of the encoder's layers are run; its last ones specialise in masked words
    node_width: int = 48  # of the graph encoder's states
    latent: int = 0  # the dimensions of the graph encoder's output; 0 leaves it out
    width: int = 192  # of a mention's vector
    pair_width: int = 128
    dropout: float = 0.4
    folds: int = 4  # one scorer for each, trained on the others
    epochs: int = 8
    learning_rate: float = 3e-3
    revision: str | None = None  # of the encoder on the hub
    window: int = 256  # word pieces read at once

    def frozen_encoder(self) -> Encoder:
        return shared(Encoder(self.encoder, self.revision, self.layers, self.window, watched=self.layers))
