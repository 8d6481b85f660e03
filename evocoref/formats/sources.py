"""From paths to what their files hold: through folders and ZIP archives, and past side files."""

import logging
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, TypeVar, cast

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats import folders
from evocoref.formats.corpora.standoff import Referent
from evocoref.formats.entries import Entry, Privacy, SideFile
from evocoref.formats.generic.parquet import parquet_records
from evocoref.formats.generic.workbooks import read_workbook
from evocoref.formats.options import ReadOptions
from evocoref.formats.posts import Item, read_posts
from evocoref.formats.readers import PLAIN_TEXT, read_text
from evocoref.formats.tally import NAMES_SHOWN, LeftOut, Taken
from evocoref.runtime.files import DAMAGED_ARCHIVE, damaged_file, open_bytes, source_name, unpacked_limit

SIDE_FILE = LeftOut("side files")
PRIVATE_MESSAGE = LeftOut("messages of private chats, unless --include names their file")
BARE_STRINGS = Taken("JSON")  # with no columns: as often ids or links as posts
SIDE_RECORDS = 1000  # a file that opens with so many faults is read no further, to see if it is a side file

Read = TypeVar("Read")

log = logging.getLogger("evocoref")


def read_files(paths: Sequence[str | Path], options: ReadOptions) -> Iterator[Item | Referent]:
    files: dict[Path, PurePath | None] = {}
    for file, inner in folders.walk(paths):
        if file not in files or inner is None:  # one that is named is always read
            files[file] = inner
    yield from _read_all(files.items(), options)


def from_source(items: Iterator[Read], source: str) -> Iterator[Read | InputError]:
    """Name the source of each item, and end with the fault that stops the reader, if one does."""
    try:
        for item in items:
            if isinstance(item, Entry | Document):
                item.source = item.source or source
            yield item
    except InputError as fault:
        yield fault


def _read_all(
    files: Iterable[tuple[Path, PurePath | None]], options: ReadOptions, in_archive: bool = False
) -> Iterator[Item | Referent]:
    """A folder's plain text is read only if no other file holds posts. Else it is notes or link lists."""
    prose, side, has_posts = [], [], False
    for path, inner in files:
        if inner and (reason := folders.reason_to_leave(inner, options)):
            yield LeftOut(reason)
            continue
        items = _read_file(path, options, in_archive)
        opening = _opening(items)
        if inner and not options.format and not folders.is_included(inner, options):
            if opening[:1] in ([PLAIN_TEXT], [BARE_STRINGS]):
                prose.append(path)
                continue
            faults = [own for own in opening if isinstance(own, SideFile)]
            if faults and isinstance(opening[-1], InputError):
                side.append(faults[0])
                continue
        allowed = Privacy.PUBLIC if inner else Privacy.PRIVATE_FILE  # naming a chat's file asks for it
        if folders.is_included(inner or PurePath(path.name), options):
            allowed = Privacy.PRIVATE_PART
        for item in chain(opening, items):
            has_posts = has_posts or (inner is not None and isinstance(item, Entry | Document))
            yield PRIVATE_MESSAGE if isinstance(item, Entry) and item.privacy > allowed else item
        if not opening:
            log.warning("%s holds no posts", source_name(path))
    if not (has_posts or prose):
        yield from side  # so they were meant as the posts
        return
    names = [own.source for own in side] + [str(path) for path in prose if has_posts]
    if names:
        more = f" and {len(names) - NAMES_SHOWN:,} more" * bool(names[NAMES_SHOWN:])
        log.warning(
            "Left out as side files: %s%s. --include reads them", ", ".join(names[:NAMES_SHOWN]), more
        )
        yield SIDE_FILE._replace(number=len(names))
    if not has_posts:
        yield from chain.from_iterable(_read_file(path, options, in_archive) for path in prose)


def _opening(items: Iterator[Item | Referent]) -> list[Item | Referent]:
    """Up to the first item that is no fault."""
    found = []
    for item in islice(items, SIDE_RECORDS):
        found.append(item)
        if not isinstance(item, InputError):
            break
    return found


def _read_file(path: Path, options: ReadOptions, in_archive: bool) -> Iterator[Item | Referent]:
    """Each item names its source. The last is the fault that stops the reader, if one does."""
    source = source_name(path)
    try:
        with open_bytes(path) as file:
            yield from from_source(_by_kind(file, path, options, in_archive), source)
    except InputError as fault:  # it cannot be opened or read
        yield fault
    except DAMAGED_ARCHIVE as error:
        if isinstance(error, RecursionError):
            raise
        yield damaged_file(source, None, error)


def _by_kind(
    file: IO[bytes], path: Path, options: ReadOptions, in_archive: bool
) -> Iterator[Item | Referent]:
    source, magic = source_name(path), file.read(5)
    if magic == b"PAR1\x15":
        yield from read_posts(
            parquet_records(file, source, options.columns),
            source,
            options.columns,
            options.posts_key,
            "Parquet",
        )
    elif magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            source, None, "this is an old or a locked Office file. Save it as .xlsx, with no password"
        )
    elif not magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from read_text(file, path, options)
    else:
        limit = unpacked_limit(file.seek(0, 2))
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
            if "xl/workbook.xml" in names:
                _check_size(archive.infolist(), limit, source)
                yield from read_workbook(archive, source, options.columns)
            elif "mimetype" in names or "[Content_Types].xml" in names:
                raise InputError(
                    source, None, "this is a document of an office program. Save it as .xlsx, CSV or text"
                )
            elif in_archive:
                raise InputError(
                    source, None, "this archive is inside another. Unpack that one, or add --exclude"
                )
            else:
                yield from _read_archive(archive, source, limit, options)


def _read_archive(
    archive: zipfile.ZipFile, source: str, limit: int, options: ReadOptions
) -> Iterator[Item | Referent]:
    """Nothing is unpacked to disk, so no name in it can reach a file."""
    archive.filename = source
    for member in archive.infolist():  # some Windows programs write backslashes
        member.filename = member.filename.replace("\\", "/")
        archive.NameToInfo[member.filename] = member
    members = {PurePosixPath(member.filename): member for member in archive.infolist() if not member.is_dir()}
    inside = sorted(
        (name for name in members if not any(map(folders.NOT_DATA.match, name.parts))), key=folders.in_order
    )
    read = [members[name] for name in inside if not folders.reason_to_leave(name, options)]
    _check_size(read, limit, source)
    if any(member.flag_bits & 1 for member in read):
        raise InputError(source, None, "this archive has a password. Unpack it")
    root = zipfile.Path(archive)
    yield Taken("ZIP")
    files = ((cast(Path, root / members[name].filename), name) for name in inside)
    yield from _read_all(files, options, in_archive=True)


def _check_size(members: Iterable[zipfile.ZipInfo], limit: int, source: str) -> None:
    if sum(own.file_size for own in members) > limit:
        raise InputError(
            source, None, f"it holds more than the limit of {limit:,} bytes. Unpack it, or split it"
        )
