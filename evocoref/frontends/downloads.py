"""Finding spaCy's models, and fetching them from conda-forge."""

import importlib.util
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from evocoref.errors import EvocorefError
from evocoref.runtime.downloading import authorities, downloading
from evocoref.runtime.files import cache_dir

CHANNEL = "conda-forge"
STALL_SECONDS = 60


class SpacyModel(NamedTuple):
    """A spaCy pipeline on conda-forge, pinned by the SHA-256 of its package."""

    name: str
    version: str
    sha256: str
    build: str = "pyhd8ed1ab_0"
    size: int | None = None  # of the package in bytes, for the progress bar
    # Most models list their words with the commonest first. For one that does not, wordfreq's language code.
    frequencies: str = ""


def cached_folder(model: SpacyModel) -> Path:
    return cache_dir() / "spacy" / f"{model.name}-{model.version}"


def installed_folder(name: str) -> Path | None:
    """The data of a model that was installed as a Python package."""
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    configs = Path(spec.origin).parent.glob(f"{name}-*/config.cfg") if spec and spec.origin else ()
    return max((config.parent for config in configs), default=None)


def find_model(model: SpacyModel) -> Path | None:
    """Where the model is: an installed one comes before the cache."""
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
    from urllib.request import url2pathname

    import pooch

    # Only rattler's synchronous calls: its own downloads can crash the interpreter as it exits.
    from rattler.package_streaming import extract

    package = f"spacy-model-{model.name}-{model.version}-{model.build}.conda"
    archive = folder / package
    local = (
        Path(url2pathname(channel.removeprefix("file://")))
        if channel.startswith("file://")
        else Path(channel)
    )
    if channel != CHANNEL and local.is_dir():
        archive = next(
            (own for own in (local / "noarch" / package, local / package) if own.is_file()), archive
        )
        if not archive.exists():
            raise EvocorefError(f"{local} holds no {package}, nor does its folder noarch")
    else:
        _download(model, channel, package, archive)
    if (found := pooch.file_hash(str(archive))) != model.sha256:
        raise EvocorefError(f"the package's SHA-256 is {found}, not the pinned {model.sha256}")
    extract(archive, folder)


def _download(model: SpacyModel, channel: str, package: str, archive: Path) -> None:
    import pooch
    from rattler import Channel

    with _progress_bar(model) as bar:
        # Not `pooch.retrieve`, which logs to the terminal.
        download = pooch.HTTPDownloader(
            progressbar=bar,
            chunk_size=1 << 16,
            timeout=STALL_SECONDS,
            verify=authorities(),
        )
        download(f"{Channel(channel).base_url}noarch/{package}", archive, None)


@contextmanager
def _progress_bar(model: SpacyModel) -> Iterator[SimpleNamespace]:
    """A rich progress bar behind the methods of tqdm's that pooch calls."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), DownloadColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as progress:
        task = progress.add_task(f"Fetching {model.name}", total=model.size)
        yield SimpleNamespace(
            update=lambda size: progress.advance(task, size),
            reset=lambda: progress.update(task, completed=0),
            close=lambda: None,
        )


def _install(scratch: Path, model: SpacyModel, target: Path) -> None:
    if (target / "config.cfg").is_file():
        return
    if target.exists():
        target.rename(scratch / "damaged")
    try:
        (scratch / "site-packages" / model.name / target.name).rename(target)
    except OSError:
        if not (target / "config.cfg").is_file():  # else another run has just installed it
            raise
