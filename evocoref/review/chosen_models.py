"""The retrained models that a user chose, in a file beside the labels, so that a restart keeps them."""

import json
import logging
import os
from dataclasses import replace
from pathlib import Path

from evocoref.errors import InputError
from evocoref.model import read_record
from evocoref.resolving.settings import ResolverSettings
from evocoref.storage.files import atomic_write

VERSION_KEY, FORMAT_VERSION = "evocoref_chosen_models", 1

log = logging.getLogger("evocoref")


class ChosenModels:
    """The retrained model, by language, that replaces that of `base`. Each `--model` has separate choices."""

    def __init__(self, labels: Path, base: ResolverSettings) -> None:
        self.path, self.base = labels.with_name(f"{labels.name.removesuffix('.jsonl')}.models.json"), base
        self._instead_of = self._relative(base.model) if base.model else base.kind
        self._choices: dict[str, dict[str, str]] = {}  # a run folder, by the base model and the language
        if self.path.exists():
            record = read_record(self.path)
            try:
                if record[VERSION_KEY] != FORMAT_VERSION:
                    raise InputError(self.path, None, "a later evocoref wrote this. Upgrade, or delete it")
                for model, folders in record["instead_of"].items():
                    self._choices[model] = {lang: os.fspath(folder) for lang, folder in folders.items()}
            except (KeyError, TypeError, AttributeError) as error:
                raise InputError(self.path, None, "this is no list of chosen models. Delete it") from error
        self._chosen = self._choices.setdefault(self._instead_of, {})
        for lang, folder in self.folders().items():
            if not (folder / "model.json").is_file():
                log.warning("The chosen model %s is gone, so it is not used", folder)
                del self._chosen[lang]

    def folders(self) -> dict[str, Path]:
        """Return the run folder of each language that has a chosen model."""
        return {lang: Path(os.path.normpath(self.path.parent / name)) for lang, name in self._chosen.items()}

    def settings(self) -> ResolverSettings:
        models = ((lang, (folder / "model.json").absolute()) for lang, folder in self.folders().items())
        return replace(self.base, retrained=tuple(sorted(models)))

    def choose(self, lang: str, folder: Path | None) -> None:
        """Use a run folder's model for a language or, with None, go back to the base model."""
        self._chosen.pop(lang, None)
        if folder:
            self._chosen[lang] = self._relative(folder)
        with atomic_write(self.path) as file:
            json.dump({VERSION_KEY: FORMAT_VERSION, "instead_of": self._choices}, file, indent=1)

    def _relative(self, path: Path) -> str:
        """A path as seen from the file, so that the folder that holds both can be moved."""
        return Path(os.path.relpath(path, self.path.parent)).as_posix()
