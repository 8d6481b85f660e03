"""Finding spaCy's models, and fetching them from conda-forge."""

import hashlib
import importlib.util
import tempfile
from pathlib import Path
from typing import NamedTuple

from evocoref.errors import EvocorefError
from evocoref.storage.downloads import download, downloading, local_path
from evocoref.storage.folders import cache_dir

CHANNEL = "conda-forge"


class SpacyModel(NamedTuple):
    """A spaCy pipeline on conda-forge, pinned by the SHA-256 of its package."""

    name: str
    version: str
    sha256: str
    build: str = "pyhd8ed1ab_0"
    # wordfreq's language code, for a model whose vectors are not sorted by word frequency.
    frequencies: str = ""


def cached_folder(model: SpacyModel) -> Path:
    return cache_dir() / "spacy" / f"{model.name}-{model.version}"


def installed_folder(name: str) -> Path | None:
    """Find the folder of a model that was installed as a Python package."""
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    configs = Path(spec.origin).parent.glob(f"{name}-*/config.cfg") if spec and spec.origin else ()
    return max((config.parent for config in configs), default=None)


def find_model(model: SpacyModel) -> Path | None:
    """Find the model's folder among the installed packages, or else in the cache."""
    if not model.sha256:
        return None
    cached = cached_folder(model)
    return installed_folder(model.name) or (cached if (cached / "config.cfg").is_file() else None)


def download_model(model: SpacyModel, channel: str = CHANNEL) -> Path:
    """Fetch the model into the cache. The folder appears whole or not at all."""
    if not model.sha256:
        raise EvocorefError(
            f"there is no spaCy model to fetch for the language {model.name!r}. Give CoNLL-U with trees, or "
            "add --parser stanza, --parser udpipe:FILE or --parser spacy:MODEL"
        )
    target = cached_folder(model)
    advice = (
        "Check the connection and the folder (EVOCOREF_CACHE moves it), then run: evocoref models download\n"
        "To work offline, give --channel a folder that holds its .conda file, "
        f"install {model.name} with pip, or copy the folder {target.name} there from another machine."
    )
    with downloading(f"the spaCy model {model.name} into {target.parent}", advice):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
            _fetch(model, channel, Path(scratch))
            _install(Path(scratch), model, target)
    return target


def _fetch(model: SpacyModel, channel: str, folder: Path) -> None:
    """Download the model's conda package, check it, and unpack it into `folder`."""
    # Only rattler's synchronous calls are used: its downloads can crash the interpreter as it exits.
    from rattler import Channel
    from rattler.package_streaming import extract

    package = f"spacy-model-{model.name}-{model.version}-{model.build}.conda"
    if channel != CHANNEL and (local := local_path(channel)).is_dir():
        archive = local / "noarch" / package if (local / "noarch" / package).is_file() else local / package
        if not archive.is_file():
            raise EvocorefError(f"{local} holds no {package}, nor does its folder noarch")
    else:
        with (archive := folder / package).open("wb") as copy:
            download(f"{Channel(channel).base_url}noarch/{package}", copy, model.name)
    with archive.open("rb") as file:
        if (found := hashlib.file_digest(file, "sha256").hexdigest()) != model.sha256:
            raise EvocorefError(f"the package's SHA-256 is {found}, not the pinned {model.sha256}")
    extract(archive, folder)


def _install(scratch: Path, model: SpacyModel, target: Path) -> None:
    """Move the unpacked model to `target`, in place of any incomplete folder."""
    if (target / "config.cfg").is_file():
        return
    if target.exists():
        target.rename(scratch / "damaged")
    try:
        (scratch / "site-packages" / model.name / target.name).rename(target)
    except OSError:
        if not (target / "config.cfg").is_file():  # else another run has just installed it
            raise
