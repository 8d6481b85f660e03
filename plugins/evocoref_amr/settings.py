"""The settings of a graph network and of its training. Nothing here imports torch."""

from dataclasses import dataclass

from evocoref.errors import EvocorefError

STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 800, 3, 40


class SettingError(EvocorefError, ValueError):
    """A setting is out of range. In a stored network, a `ValueError` is reported as a damaged file."""


@dataclass(frozen=True)
class GraphDesign:
    encoder: str = "gat"
    layers: int = 3
    width: int = 64  # of the encoder's states and of the latent space
    concept_width: int = 64
    scorer_width: int = 96
    bert: str | None = None  # a Hugging Face encoder, by name or folder
    bert_layers: int | None = None
    variational: bool = True  # sample z, and add the KL term
    edge_loss: bool = True
    features: bool = True  # our node and pair features; without them, only the paper's inputs
    shortlist: int = 12  # how many of a node's candidates reach the antecedent scorer; 0 is all of them

    def __post_init__(self) -> None:
        if self.encoder not in ("gat", "gcn", "grn"):
            raise SettingError(f"there is no encoder {self.encoder!r}: choose gat, gcn or grn")
        if not 1 <= self.layers <= 16:
            raise SettingError(f"--layers must be from 1 to 16, not {self.layers}")
        if self.width % 4 or not all(
            4 <= w <= 2048 for w in (self.width, self.concept_width, self.scorer_width)
        ):
            raise SettingError("widths must be from 4 to 2,048, and --width a multiple of 4")


@dataclass(frozen=True)
class GraphSchedule:
    epochs: int | None = None  # None chooses by the size of the corpus
    patience: int | None = None  # epochs without a gain on dev before stopping; None is a third of all, or 3
    learning_rate: float = 3e-3
    dropout: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if any(count is not None and count < 1 for count in (self.epochs, self.patience)):
            raise SettingError("--epochs and --patience must be from 1 up")
        if not 0 <= self.seed < 2**31:
            raise SettingError(f"--seed must be from 0 to {2**31 - 1}")
        if not (0 < self.learning_rate < 1 and 0 <= self.dropout < 1):
            raise SettingError("--learning-rate must be above 0, and --dropout from 0; both are below 1")

    def epochs_for(self, documents: int) -> int:
        """The number of epochs. A step is one document, so a small corpus needs more."""
        return self.epochs or min(max(round(STEPS / documents), FEWEST_EPOCHS), MOST_EPOCHS)
