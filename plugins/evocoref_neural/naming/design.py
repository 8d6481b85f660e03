"""The settings of a naming network and of its training. Stored files fix the names of the fields."""

from dataclasses import dataclass, replace
from typing import Any

from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.encoder.weights import Adapters


@dataclass(frozen=True)
class NamingDesign:
    encoder: str  # on the Hugging Face hub, or a folder
    revision: str | None
    layers: int  # how many of the encoder's are run
    watched: int = 4  # of how many of those, from the last, the scorer reads the attention
    window: int = 512  # word pieces read at once
    rank: int = 64  # of the adapter on each of the encoder's matrices; 0 leaves the encoder frozen
    width: int = 384  # of a mention's vector
    pair_width: int = 192
    cosines: bool = False  # whether the scorer reads how alike two mentions' states are

    def frozen(self) -> "NamingDesign":
        """The design without adapters. Its attention heads cannot learn, so all of them are read."""
        return replace(self, rank=0, watched=self.layers, width=256, pair_width=160, cosines=True)

    def build_encoder(self, adapters: Adapters | None = None) -> Encoder:
        adapters = adapters or Adapters()
        return Encoder(self.encoder, self.revision, self.layers, self.window, self.watched, adapters)


@dataclass(frozen=True)
class NamingSchedule:
    epochs: int = 8
    patience: int = 3  # epochs to wait for a gain on dev
    encoder_rate: float = 8e-4  # Adam's rates at their peak
    scorer_rate: float = 1e-3
    dropout: float = 0.2  # of the scorer
    weight_decay: float = 0.05
    batch_pieces: int = 4096
    seed: int = 0

    @classmethod
    def suited_to(cls, design: NamingDesign, **settings: Any) -> "NamingSchedule":
        """The defaults for a design: small steps for a deep encoder, and large ones for a frozen one."""
        suited: dict[str, Any] = {"encoder_rate": 4e-4} if design.layers > 12 else {}
        if not design.rank:
            suited = {"scorer_rate": 2e-3, "dropout": 0.5, "weight_decay": 0.6, "batch_pieces": 2048}
        return cls(**suited | settings)


def shipped_design(lang: str, large: bool) -> NamingDesign:
    """The design of the shipped networks: RoBERTa for English, and XLM-R for any other language."""
    if not large:
        if lang == "en":
            return NamingDesign("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 8)
        return NamingDesign("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", 10)
    name, revision = (
        ("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59")
        if lang == "en"
        else ("FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389")
    )
    return NamingDesign(name, revision, 18, watched=6, rank=16)
