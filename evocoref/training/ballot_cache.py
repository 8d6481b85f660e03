"""Ballots and their answers on disk, under a key of the documents and of the code that voted."""

import hashlib
import inspect
import json
import logging
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from evocoref.ballots import Answers, Ballots, Column
from evocoref.document import Document
from evocoref.evolution import Labelled
from evocoref.files import atomic_write, cache_dir
from evocoref.training.parse_cache import content_key
from evocoref.voter import Voter

FORMAT_VERSION = 1
KEPT = 20  # the latest files; the rest are removed
_ARRAYS = ("documents", "offsets", "antecedents", "traits")
_COLUMN = ("codes", "genes", "values")
_CORE = Path(__file__).parents[1]


def cache_path(documents: Sequence[Document], voter: Voter) -> Path:
    votes = voter.votes
    settings = (
        [h.name for h in votes.heuristics],
        votes.threshold,
        votes.semantic,
        votes.events,
        votes.guarded,
    )
    digest = hashlib.sha256(repr((FORMAT_VERSION, settings, voter.network and voter.network.key)).encode())
    for path in _sources(voter):
        digest.update(path.read_bytes())
    for document in documents:
        digest.update(ascii((content_key(document), document.chains)).encode())
    return cache_dir() / "ballots" / f"{digest.hexdigest()}.npz"


def _sources(voter: Voter) -> list[Path]:
    """The code and word lists that votes depend on, so that an edit never meets stale ballots."""
    files = {Path(inspect.getfile(h.function)) for h in voter.votes.heuristics}
    folders = {
        _CORE / "voting",
        _CORE / "linguistics",
        Path(inspect.getfile(type(voter.language.grammar))).parent,
    }
    if voter.network:
        folders.add(Path(inspect.getfile(type(voter.network))).parents[1])
    if voter.language.models_folder:
        folders.add(voter.language.models_folder.parent)
    files.update(path for folder in folders for kind in ("py", "toml") for path in folder.rglob(f"*.{kind}"))
    files.update((_CORE / "training" / "answers.py", _CORE / "scoring" / "alignment.py"))
    return sorted(filter(Path.is_file, files))


def read(path: Path) -> Labelled | None:
    try:
        with np.load(path, allow_pickle=False) as file:
            about = json.loads(file["about"].item())
            links, alone = (
                [
                    Column(name, *(file[f"{side}{i}.{part}"] for part in _COLUMN))
                    for i, name in enumerate(about[side])
                ]
                for side in ("links", "alone")
            )
            arrays = {name: file[name] for name in _ARRAYS}
            ballots = Ballots(
                about["genes"], links=links, alone=alone, threshold=about["threshold"], **arrays
            )
            answers = Answers(*(file[f"answers.{name}"] for name in Answers.__slots__))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None  # absent or damaged: vote again
    with suppress(OSError):
        path.touch()
    return Labelled(ballots, answers)


def write(path: Path, labelled: Labelled) -> None:
    ballots, answers = labelled
    sides = {"links": ballots.links, "alone": ballots.alone}
    about = {side: [column.name for column in columns] for side, columns in sides.items()}
    arrays = {
        "about": np.array(json.dumps(about | {"genes": ballots.genes, "threshold": ballots.threshold})),
        **{name: getattr(ballots, name) for name in _ARRAYS},
        **{f"answers.{name}": getattr(answers, name) for name in Answers.__slots__},
        **{
            f"{side}{i}.{part}": getattr(column, part)
            for side, columns in sides.items()
            for i, column in enumerate(columns)
            for part in _COLUMN
        },
    }
    try:
        # An npz, but packed at the fastest level, which np.savez_compressed cannot be told to use.
        with (
            atomic_write(path, "wb") as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as npz,
        ):
            for name, array in arrays.items():
                with npz.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        for old in sorted(path.parent.glob("*.npz"), key=lambda cached: cached.stat().st_mtime)[:-KEPT]:
            old.unlink(missing_ok=True)
    except OSError as error:
        logging.getLogger("evocoref").warning("The ballots are not cached: %s", error)
