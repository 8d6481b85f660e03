"""Reading each file by its kind, through folders and ZIP archives, and leaving out side files."""

import logging
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, cast

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats import folders
from evocoref.formats.corpora.standoff import ReferentLabel
from evocoref.formats.entries import Entry, Item, NoPostsError, Privacy, with_source
from evocoref.formats.generic.parquet import parquet_records
from evocoref.formats.generic.workbooks import read_workbook
from evocoref.formats.options import ReadOptions
from evocoref.formats.posts import read_posts
from evocoref.formats.readers import PLAIN_TEXT, read_text
from evocoref.formats.tally import NAMES_SHOWN, FormatFound, LeftOut
from evocoref.runtime.files import DAMAGED_ARCHIVE, damaged_file, open_bytes, source_name, unpacked_limit

PRIVATE_MESSAGE = LeftOut("messages of private chats, unless --include names their file")
BARE_STRINGS = FormatFound("JSON")  # JSON without columns is a list of strings, which are often ids or links
MAX_OPENING_FAULTS = 1000  # how far a file is read to see whether it has any post

FileItem = Item | ReferentLabel

log = logging.getLogger("evocoref")


def read_files(paths: Sequence[str | Path], options: ReadOptions) -> Iterator[FileItem]:
    files: dict[Path, PurePath | None] = {}
    for file, inner in folders.walk(paths):
        if file not in files or inner is None:  # a file that is named itself is always read
            files[file] = inner
    yield from _read_all(files.items(), options)


def _read_all(
    files: Iterable[tuple[Path, PurePath | None]], options: ReadOptions, in_archive: bool = False
) -> Iterator[FileItem]:
    """Read files in turn. If any file in a folder holds posts, the folder's plain texts are left out."""
    prose, no_posts_faults, has_posts = [], [], False
    for path, inner in files:
        if inner and (reason := folders.reason_to_leave_out(inner, options)):
            yield LeftOut(reason)
            continue
        items = _read_file(path, options, in_archive)
        opening = _opening(items)
        is_included = folders.matches(inner or PurePath(path.name), options.include)
        if inner and not options.format and not is_included:
            if opening[:1] in ([PLAIN_TEXT], [BARE_STRINGS]):
                prose.append(path)
                continue
            faults = [item for item in opening if isinstance(item, NoPostsError)]
            if faults and isinstance(opening[-1], InputError):
                no_posts_faults.append(faults[0])
                continue
        allowed = Privacy.PRIVATE_PART if is_included else Privacy.PUBLIC if inner else Privacy.PRIVATE_FILE
        for item in chain(opening, items):
            has_posts = has_posts or (inner is not None and isinstance(item, Entry | Document))
            yield PRIVATE_MESSAGE if isinstance(item, Entry) and item.privacy > allowed else item
        if not opening:
            log.warning("%s holds no posts", source_name(path))
    if not (has_posts or prose):
        yield from no_posts_faults  # nothing else holds posts, so these faults matter
        return
    if names := [fault.source for fault in no_posts_faults] + [str(path) for path in prose if has_posts]:
        shown = ", ".join(names[:NAMES_SHOWN])
        more = f" and {len(names) - NAMES_SHOWN:,} more" if names[NAMES_SHOWN:] else ""
        log.warning("Left out as side files: %s%s. --include reads them", shown, more)
        yield LeftOut("side files", len(names))
    if not has_posts:
        yield from chain.from_iterable(_read_file(path, options, in_archive) for path in prose)


def _opening(items: Iterator[FileItem]) -> list[FileItem]:
    """Take items up to and including the first that is not a fault."""
    found = []
    for item in islice(items, MAX_OPENING_FAULTS):
        found.append(item)
        if not isinstance(item, InputError):
            break
    return found


def _read_file(path: Path, options: ReadOptions, in_archive: bool) -> Iterator[FileItem]:
    """Read one file. A fault that stops its reader becomes the last item."""
    source = source_name(path)
    try:
        with open_bytes(path) as file:
            yield from with_source(_by_kind(file, path, options, in_archive), source)
    except InputError as fault:  # it cannot be opened or read
        yield fault
    except DAMAGED_ARCHIVE as error:
        if isinstance(error, RecursionError):
            raise
        yield damaged_file(source, None, error)


def _by_kind(file: IO[bytes], path: Path, options: ReadOptions, in_archive: bool) -> Iterator[FileItem]:
    source, magic = source_name(path), file.read(5)
    if magic == b"PAR1\x15":
        yield from read_posts(parquet_records(file, source, options.columns), source, options, "Parquet")
    elif magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            source, None, "this is an old or locked Office file. Save it as .xlsx, with no password"
        )
    elif not magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from read_text(file, path, options)
    else:
        limit, archive = unpacked_limit(file.seek(0, 2)), zipfile.ZipFile(file)
        if "xl/workbook.xml" in (names := archive.namelist()):
            _check_size(archive.infolist(), limit, source)
            yield from read_workbook(file, source, options.columns)
        elif "mimetype" in names or "[Content_Types].xml" in names:
            raise InputError(source, None, "this is an office document. Save it as .xlsx, CSV or text")
        elif in_archive:
            raise InputError(
                source, None, "this archive is inside another. Unpack that one, or add --exclude"
            )
        else:
            yield from _read_archive(archive, source, limit, options)


def _read_archive(
    archive: zipfile.ZipFile, source: str, limit: int, options: ReadOptions
) -> Iterator[FileItem]:
    """Read a ZIP archive as a folder. Nothing is unpacked to disk, so its names cannot overwrite files."""
    archive.filename = source
    for member in archive.infolist():  # some Windows programs write backslashes
        member.filename = member.filename.replace("\\", "/")
        archive.NameToInfo[member.filename] = member
    members = {PurePosixPath(member.filename): member for member in archive.infolist() if not member.is_dir()}
    inside = [name for name in members if not any(map(folders.NOT_DATA.match, name.parts))]
    inside.sort(key=folders.sort_key)
    read = [members[name] for name in inside if not folders.reason_to_leave_out(name, options)]
    _check_size(read, limit, source)
    if any(member.flag_bits & 1 for member in read):
        raise InputError(source, None, "this archive has a password. Unpack it")
    root = zipfile.Path(archive)
    yield FormatFound("ZIP")
    files = ((cast(Path, root / members[name].filename), name) for name in inside)
    yield from _read_all(files, options, in_archive=True)


def _check_size(members: Iterable[zipfile.ZipInfo], limit: int, source: str) -> None:
    if sum(member.file_size for member in members) > limit:
        raise InputError(source, None, f"it holds more than the limit of {limit:,} bytes. Unpack or split it")
