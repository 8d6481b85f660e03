"""Which files of a folder or a ZIP archive are read."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from evocoref.errors import InputError
from evocoref.formats.options import ReadOptions
from evocoref.formats.threads.ordering import natural_key
from evocoref.runtime.files import STDIN

NOT_DATA = re.compile(
    r"\.|~\$|__(pycache|MACOSX)|(readme|licen[cs]e|copying|thumbs\.db|desktop\.ini)\b", re.I
)
_SIDE_TYPES = frozenset(
    """html htm css svg ico png jpg jpeg gif webp heic tgs mp3 m4a ogg opus wav mp4 mov webm pdf doc docx
    ppt pptx vcf ttf otf woff woff2 eot map md py ipynb sh r yml yaml toml log dat""".split()
)
# PHEME's saved pages, and a Twitter archive's viewer.
_SIDE_FOLDERS = re.compile(r"urls-content|assets|\w+_media")


def list_files(paths: Sequence[str | Path]) -> list[Path]:
    return list(dict.fromkeys(file for file, _ in walk(paths)))


def walk(paths: Sequence[str | Path]) -> Iterator[tuple[Path, PurePath | None]]:
    """Each file, with its path inside its folder unless it was named itself."""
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
        yield from ((file, file.relative_to(path)) for file in sorted(inside, key=in_order))


def in_order(path: PurePath) -> list[str]:
    return [natural_key(part) for part in path.parts]


def reason_to_leave(inner: PurePath, options: ReadOptions) -> str | None:
    """By its name alone."""
    if _matches(inner, options.exclude):
        return "files that --exclude names"
    if options.include:
        return None if is_included(inner, options) else "files that --include does not name"
    side = inner.suffix[1:].lower() in _SIDE_TYPES or any(map(_SIDE_FOLDERS.fullmatch, inner.parts[:-1]))
    return "side files" if side else None


def is_included(inner: PurePath, options: ReadOptions) -> bool:
    return _matches(inner, options.include)


def _matches(inner: PurePath, patterns: Sequence[str]) -> bool:
    """A pattern may fit the file's name, a folder's above it, or any run of them."""
    patterns = [patterns] if isinstance(patterns, str) else patterns
    shapes = (f"*/{pattern.strip('/')}/*" for pattern in patterns)
    return any(fnmatchcase(f"/{inner.as_posix()}/", shape) for shape in shapes)
