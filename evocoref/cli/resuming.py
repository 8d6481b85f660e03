"""Create, check and remove the journal folder beside an output, which `resolve --resume` reads."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xxhash

from evocoref import registry
from evocoref.cli.common import warn
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.folders import list_files
from evocoref.resolving.journal import ChangedInputError, Journal
from evocoref.resolving.settings import ResolverSettings
from evocoref.resolving.user_graphs import graph_paths
from evocoref.runtime.files import STDIN
from evocoref.runtime.guards import sole_writer
from evocoref.runtime.user_code import file_of
from evocoref.storage.files import WriteError

_HEADER = "run"


def journal_for(output: Path | None, resume: bool) -> Journal | None:
    """Return the journal of an output file, or None if the output is a pipe or a device."""
    if output is None or output == STDIN or (output.exists() and not output.is_file()):
        if resume:
            raise EvocorefError("--resume needs an output file. Name it with -o")
        return None
    target = Path(os.path.realpath(output))
    unique = xxhash.xxh32_hexdigest(os.fsencode(target.name))  # the whole name may be too long
    return Journal(target.with_name(f".{target.name[:40]}.{unique}.resume"), resume)


def _fingerprint(inputs: list[Path], settings: ResolverSettings, flags: Mapping[str, Any]) -> dict[str, str]:
    """Return a digest of each thing that the output depends on, under its name for an error message."""
    models = []
    if model := settings.model:
        models = [model, *sorted(model.parent.glob("*.safetensors"))]
        models += model.parent.glob("rules.txt") if model.name == "model.json" else ()
    files: dict[str, Iterable[Path | None]] = {
        "the input": list_files(inputs),
        "the model": models,
        "the installed code and models": registry.installed_files(),
        "the file of --parser": [Path(settings.parser.partition(":")[2])],
        "the file of --labels": [settings.labels],
        "the file of --slang": [settings.slang],
        "the files of --add": [file_of(given) for given in map(str, settings.add)],
        "the files of --graphs": list_files(graph_paths(settings.graphs)),
    }
    given = {f"--{name.replace('_', '-')}": value for name, value in flags.items()}
    given |= {name: _file_digests(paths) for name, paths in files.items()}
    return {name: xxhash.xxh3_128_hexdigest(ascii(value).encode()) for name, value in given.items()}


def _file_digests(paths: Iterable[Path | None]) -> list[tuple[str, str]]:
    """Return each file's name and digest. A pipe is not read: the journal checks its posts instead."""
    found = []
    for path in paths:
        if path and os.path.isfile(path) and os.access(path, os.R_OK):
            with path.open("rb") as file:
                found.append((path.name, hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()))  # type: ignore[arg-type]
    return found


@contextmanager
def open_journal(
    journal: Journal, output: Path, inputs: list[Path], settings: ResolverSettings, flags: Mapping[str, Any]
) -> Iterator[None]:
    """Make the journal's folder, or check it against this run. Remove it unless the run can resume."""
    header = _fingerprint(inputs, settings, flags)
    piped = not inputs or not all(path.is_file() or path.is_dir() for path in inputs)
    with sole_writer(output):
        try:
            _prepare(journal, output, header, piped)
        except OSError as error:
            cause = f"{error.strerror or error}. Check the path, its permissions and the free space"
            raise WriteError(f"{output} cannot be written: {cause}") from error
        try:
            yield
        except BaseException as error:
            # Bad input cannot be resumed, since the input or the flags have to change.
            if isinstance(error, InputError) or journal.read(0) is None:
                shutil.rmtree(journal.folder, ignore_errors=True)
            elif not isinstance(error, ChangedInputError):
                warn("To continue from here, run the same command with --resume")
            raise
        shutil.rmtree(journal.folder, ignore_errors=True)


def _prepare(journal: Journal, output: Path, header: dict[str, str], piped: bool) -> None:
    """Keep an interrupted run's journal if it matches this run, or else start a new one."""
    earlier = journal.read(_HEADER) if journal.read(0) else None
    changed = [name for name in header if earlier and earlier.get(name) != header[name]]
    if changed and journal.resume:
        raise EvocorefError(
            f"{output} cannot be resumed, since these changed: {', '.join(changed)}. "
            "Give what the interrupted run had or, to start again, drop --resume"
        )
    if earlier and not changed and (journal.resume or not piped):
        for unfinished in journal.folder.glob(".*.partial"):
            unfinished.unlink()
        if not journal.resume:  # its batches stay, so forgetting the flag loses nothing
            warn(f"Starting {output} again. To continue its interrupted run, stop and add --resume")
        return
    if journal.folder.exists():
        shutil.rmtree(journal.folder)
    journal.folder.mkdir(mode=0o700, parents=True)
    journal.write(_HEADER, header)
