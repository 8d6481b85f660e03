"""Ballots and their answers on disk, under a key of the documents and of the code that voted."""

import hashlib
import inspect
import json
import os
import sys
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from evocoref.document import Document
from evocoref.evolution import Labelled
from evocoref.resolving.voter import Voter
from evocoref.storage.cache import Cache
from evocoref.training.caches.parses import content_key
from evocoref.voting.ballots import Answers, Ballots, Column

FORMAT_VERSION = 2
BALLOTS = Cache("ballots", ".npz", 20, "files")
_ARRAYS = ("documents", "offsets", "antecedents", "traits")
_COLUMN = ("codes", "genes", "values")


def cache_path(documents: Sequence[Document], voter: Voter) -> Path | None:
    """The cache file for a voter's ballots on these documents, or None if they must not be cached.

    That is so where a heuristic has no source file, as in a notebook, since an edit could not be noticed.
    """
    sources = source_digest(voter)
    if sources is None:
        return None
    votes = voter.votes
    settings = (
        [h.name for h in votes.heuristics],
        votes.version,  # two versions may share their source files and their heuristics' names
        votes.threshold,
        votes.semantic,
        votes.events,
        votes.guarded,
        sorted((voter.first_pass or {}).items()),
        [h.description for h in votes.heuristics],  # rules are data, and not in any source file
        getattr(voter.language.grammar, "learned", None),
    )
    digest = hashlib.sha256(repr((FORMAT_VERSION, settings, voter.network and voter.network.key)).encode())
    digest.update(sources.encode())
    for document in documents:
        digest.update(
            ascii((content_key(document), document.chains, _antecedent_only_flags(document))).encode()
        )
    return BALLOTS.path(digest.hexdigest())


def _antecedent_only_flags(document: Document) -> list[bool] | None:
    only = document.antecedents_only
    return [m in only for chain in document.chains for m in chain.mentions] if document.partial else None


def source_digest(voter: Voter) -> str | None:
    """A digest of all the code and word lists that votes may depend on.

    It takes in whole packages, found from the objects in use, so that no move of a file can hide an edit.
    """
    if not all(heuristic.cacheable for heuristic in voter.votes.heuristics):
        return None
    functions = [inspect.unwrap(heuristic.function) for heuristic in voter.votes.heuristics]
    parts = (voter, voter.language.grammar, voter.language.rewriter, voter.network, voter.votes.network)
    graph_encoder = getattr(voter.network, "graph_encoder", None)  # it comes from another package
    classes = [type(part) for part in (*parts, graph_encoder) if part]
    files: set[Path] = set()
    packages: set[str] = set()
    for definition in (*functions, *classes):
        package = sys.modules.get((definition.__module__ or "").partition(".")[0])
        if folders := getattr(package, "__path__", None):
            packages.update(folders)
        elif (path := _source_file(definition)) is None:
            return None
        else:
            files.add(path)
    files.update(path for folder in packages for path in _package_files(folder))
    if lexicon := getattr(getattr(voter.language.grammar, "lexicon", None), "path", None):
        files.add(lexicon)  # a plugin may give our `Grammar` a word list and no code
    return hashlib.sha256(
        b"".join(sorted(hashlib.sha256(p.read_bytes()).digest() for p in files))
    ).hexdigest()


def _package_files(folder: str) -> Iterator[Path]:
    """List a package's files, except compiled code. A plugin may keep a word list in a file of any type."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        yield from filter(Path.is_file, (Path(parent, name) for name in names))


def _source_file(definition: Any) -> Path | None:
    try:
        path = Path(inspect.getfile(definition))
    except (OSError, TypeError):
        return None
    return path if path.is_file() else None


def read(path: Path) -> Labelled | None:
    return BALLOTS.read(path, _decode)


def write(path: Path, labelled: Labelled) -> None:
    BALLOTS.write(path, partial(_encode, labelled))


def _decode(file: IO[bytes]) -> Labelled:
    with np.load(file, allow_pickle=False) as npz:
        header = json.loads(npz["about"].item())
        links, alone = (
            [
                Column(name, *(npz[f"{side}{i}.{part}"] for part in _COLUMN))
                for i, name in enumerate(header[side])
            ]
            for side in ("links", "alone")
        )
        arrays = {name: npz[name] for name in _ARRAYS}
        ballots = Ballots(header["genes"], links=links, alone=alone, threshold=header["threshold"], **arrays)
        return Labelled(ballots, Answers(*(npz[f"answers.{name}"] for name in Answers.__slots__)))


def _encode(labelled: Labelled, file: IO[bytes]) -> None:
    ballots, answers = labelled
    sides = {"links": ballots.links, "alone": ballots.alone}
    header = {side: [column.name for column in columns] for side, columns in sides.items()}
    arrays = {
        "about": np.array(json.dumps(header | {"genes": ballots.genes, "threshold": ballots.threshold})),
        **{name: getattr(ballots, name) for name in _ARRAYS},
        **{f"answers.{name}": getattr(answers, name) for name in Answers.__slots__},
        **{
            f"{side}{i}.{part}": getattr(column, part)
            for side, columns in sides.items()
            for i, column in enumerate(columns)
            for part in _COLUMN
        },
    }
    # Write the npz by hand, since np.savez_compressed cannot be told to use the fastest compression.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as npz:
        for name, array in arrays.items():
            with npz.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
