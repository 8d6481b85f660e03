"""The settings of a resolver: the keywords of `evocoref.load`, and the model flags of the commands."""

from dataclasses import KW_ONLY, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from evocoref.errors import EvocorefError
from evocoref.linguistics.rewriting import MODES
from evocoref.model import find_model
from evocoref.registry import as_added
from evocoref.resolving.calibration import MIN_CONFIDENCE, checked_confidence
from evocoref.resolving.user_graphs import graph_paths
from evocoref.runtime.user_code import UserPart

KINDS = ("plain", "rules", "hybrid", "large")
DEFAULT_KIND = "hybrid"


@dataclass(frozen=True)
class ResolverSettings:
    model: Path | None = None
    kind: str = DEFAULT_KIND  # of the shipped model that each language gets, unless `model` is for it
    retrained: tuple[tuple[str, Path], ...] = ()  # languages, each with the model that `review` chose for it
    _: KW_ONLY
    lang: str | None = None
    force_lang: bool = False
    parser: str = "spacy"
    reparse: bool = False
    slang: Path | None = None
    add: tuple[Path | UserPart, ...] = ()
    off: tuple[str, ...] = ()
    graphs: tuple[Path, ...] = ()
    write_graphs: bool = False  # the graphs are for the output, so the model need not read them
    min_confidence: float = MIN_CONFIDENCE
    rewrite: str = "sentence"
    labels: Path | None = None

    @classmethod
    def from_user(cls, model: str | PathLike[str] | None = None, **values: Any) -> "ResolverSettings":
        """Check and convert values as a user gives them. None stands for the default."""
        given = cls(*_model_and_kind(model), **{name: v for name, v in values.items() if v is not None})
        if given.rewrite not in MODES:
            raise EvocorefError(f"--rewrite must be {' or '.join(MODES)}, not {given.rewrite!r}")
        return replace(
            given,
            slang=Path(given.slang) if given.slang else None,
            add=as_added(given.add),
            off=_as_tuple(given.off),
            graphs=tuple(map(Path, _as_tuple(given.graphs))),
            min_confidence=checked_confidence(given.min_confidence, MIN_CONFIDENCE),
            labels=Path(given.labels) if given.labels else None,
        )

    @property
    def files(self) -> list[Path]:
        """The files and folders that are read when a model is loaded."""
        paths = self.model, *dict(self.retrained).values(), self.slang, *self.add, *graph_paths(self.graphs)
        return [path for path in paths if isinstance(path, Path)]

    def for_other_languages(self) -> "ResolverSettings":
        """Return these settings without the files and names that fit only the user's chosen language."""
        return replace(self, parser=self.parser.partition(":")[0], slang=None, add=(), off=(), graphs=())


def _model_and_kind(model: str | PathLike[str] | None) -> tuple[Path | None, str]:
    """Return the file of the model that is named, if any, and the kind of model for the other languages.

    Beside a shipped model they get its kind. Beside a user's model they get the default.
    """
    if model is None or (model in KINDS and not Path(model, "model.json").exists()):
        return None, str(model or DEFAULT_KIND)
    path = find_model(model)
    is_shipped = isinstance(model, str) and not path.is_relative_to(model)
    return path, (str(model).partition("-")[2] or "plain") if is_shipped else DEFAULT_KIND


def _as_tuple(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | PathLike) else tuple(given)
