"""Choosing which files of a folder or a ZIP archive are read."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from evocoref.errors import InputError
from evocoref.formats.options import ReadOptions
from evocoref.formats.threads.ordering import natural_key
from evocoref.runtime.files import STDIN

NOT_DATA = re.compile(r"(?i)\.|~\$|__(pycache|MACOSX)|(readme|licen[cs]e|copying|thumbs\.db|desktop\.ini)\b")
_SIDE_TYPES = frozenset(
    """html htm css svg ico png jpg jpeg gif webp heic tgs mp3 m4a ogg opus wav mp4 mov webm pdf doc docx
    ppt pptx vcf ttf otf woff woff2 eot map md py ipynb sh r yml yaml toml log dat""".split()
)
# PHEME's saved pages, and a Twitter archive's viewer.
_SIDE_FOLDERS = re.compile(r"urls-content|assets|\w+_media")


def list_files(paths: Sequence[str | Path]) -> list[Path]:
    return list(dict.fromkeys(file for file, _ in walk(paths)))


def walk(paths: Sequence[str | Path]) -> Iterator[tuple[Path, PurePath | None]]:
    """Yield each file with its path inside the folder that was named, or with None if it was named itself."""
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        if path != STDIN and not os.path.exists(path):
            raise InputError(path, None, "there is no such file or folder. Check the path")
        if path == STDIN or not path.is_dir():
            yield path, None
            continue
        inside = []
        for folder, folders, names in os.walk(path):
            folders[:] = [name for name in folders if not NOT_DATA.match(name)]
            inside += [Path(folder, name) for name in names if not NOT_DATA.match(name)]
        if not inside:
            raise InputError(path, None, "the folder holds no files to read")
        yield from ((file, file.relative_to(path)) for file in sorted(inside, key=sort_key))


def sort_key(path: PurePath) -> list[str]:
    return [natural_key(part) for part in path.parts]


def reason_to_leave_out(inner: PurePath, options: ReadOptions) -> str | None:
    """Say why a file of a folder is not read, judging by its name alone."""
    if matches(inner, options.exclude):
        return "files that --exclude names"
    if options.include:
        return None if matches(inner, options.include) else "files that --include does not name"
    side = inner.suffix[1:].lower() in _SIDE_TYPES or any(map(_SIDE_FOLDERS.fullmatch, inner.parts[:-1]))
    return "side files" if side else None


def matches(inner: PurePath, patterns: Sequence[str]) -> bool:
    """Say whether a pattern matches the file's name, a folder above it, or several of these in a row."""
    patterns = [patterns] if isinstance(patterns, str) else patterns
    shapes = (f"*/{pattern.strip('/')}/*" for pattern in patterns)
    return any(fnmatchcase(f"/{inner.as_posix()}/", shape) for shape in shapes)
