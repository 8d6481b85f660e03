"""The cache folder, which may be deleted, and the data folder, which holds the user's own files."""

import errno
import glob
import logging
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import platformdirs

UserFiles = Literal["udpipe", "encoders"]

log = logging.getLogger("evocoref")


def cache_dir() -> Path:
    return Path(os.environ.get("EVOCOREF_CACHE") or platformdirs.user_cache_dir("evocoref"))


def data_dir() -> Path:
    return platformdirs.user_data_path("evocoref")


def user_file(kind: UserFiles, name: str) -> Path:
    """Return the path of a user's model: in the data folder, or in the cache if it could not be moved."""
    move_user_files()
    path, in_cache = data_dir() / kind / name, cache_dir() / kind / name
    return in_cache if in_cache.exists() and not path.exists() else path


def move_user_files() -> None:
    """Move the user's models from the cache, where earlier releases kept them, to the data folder."""
    for kind in get_args(UserFiles):
        _move_contents(cache_dir() / kind, data_dir() / kind)


@cache  # so that each warning is given once
def _move_contents(old: Path, new: Path) -> None:
    for name in glob.glob("*", root_dir=old):  # unlike Path.glob, it never raises for an unreadable folder
        source, target = old / name, new / name
        try:
            if not target.exists():
                _move(source, target)
                log.warning("%s is now kept at %s, so that the cache may be deleted", source, target)
            elif source.stat().st_mtime > target.stat().st_mtime:
                log.warning("%s is not used, because %s exists. To use it, move it there", source, target)
        except OSError as error:
            log.warning("%s cannot be moved to %s (%s). Do not delete it with the cache", source, new, error)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink() or source.parent.is_symlink():  # the files lie outside the cache, and stay there
        target.symlink_to(source.resolve(strict=True))
        return
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The original stays: a cache on another disk may be shared, or outlive a container's home folder.
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
            copy = Path(scratch, source.name)
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, copy)
            copy.rename(target)
