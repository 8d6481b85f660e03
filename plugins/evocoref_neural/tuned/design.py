"""The shape of a tuned network, and the schedule that trains it. Imports no torch."""

from dataclasses import dataclass, replace
from typing import Any

from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.encoder.weights import Adapters


@dataclass(frozen=True)
class TunedDesign:
    encoder: str  # on the Hugging Face hub, or a folder
    revision: str | None
    layers: int  # only the first so many are run
    watched: int = 4  # the scorer reads the attention of the last so many
    window: int = 384  # pieces read at once
    rank: int = 64  # of the change to each of the encoder's matrices; 0 leaves the encoder frozen
    width: int = 384  # of a mention
    pair_width: int = 192

    def frozen(self) -> "TunedDesign":
        """The same encoder, not tuned. Its heads cannot learn what to attend to, so all of them are read."""
        return replace(
            self, rank=0, watched=self.layers, window=min(self.window, 320), width=256, pair_width=160
        )

    def encoder_with(self, adapters: Adapters) -> Encoder:
        return Encoder(self.encoder, self.revision, self.layers, self.window, self.watched, adapters)


@dataclass(frozen=True)
class Schedule:
    epochs: int = 8
    patience: int = 3  # epochs to wait for a gain on dev
    encoder_rate: float = 8e-4  # Adam's rates at their peak
    scorer_rate: float = 1e-3
    dropout: float = 0.2  # of the scorer
    weight_decay: float = 0.05
    batch_pieces: int = 4096
    seed: int = 0

    @classmethod
    def suited_to(cls, design: TunedDesign, **settings: Any) -> "Schedule":
        """A deep encoder needs smaller steps. With a frozen one, the scorer takes more, and larger."""
        suited: dict[str, Any] = {"encoder_rate": 4e-4} if design.layers > 12 else {}
        if not design.rank:
            suited = {"scorer_rate": 2e-3, "dropout": 0.5, "weight_decay": 0.6, "batch_pieces": 2048}
        return cls(**suited | settings)


def shipped_design(lang: str, large: bool) -> TunedDesign:
    """RoBERTa for English, and XLM-R for any other language."""
    if not large:
        if lang == "en":
            return TunedDesign("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", 8)
        return TunedDesign("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", 10)
    name, revision = (
        ("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59")
        if lang == "en"
        else ("FacebookAI/xlm-roberta-large", "c23d21b0620b635a76227c604d44e43a9f0ee389")
    )
    return TunedDesign(name, revision, 20, watched=6, window=512, rank=16)
