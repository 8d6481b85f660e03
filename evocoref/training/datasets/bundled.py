"""The corpus that comes with the package, and its parses."""

import glob
import gzip
import io
from pathlib import Path

from evocoref.errors import EvocorefError
from evocoref.storage.files import atomic_write

_PACKAGE = Path(__file__).parents[2]
# In a wheel the corpora lie inside the package; in a checkout, beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent / "corpora"
_THREADS = "threads*.jsonl"
PARSES = "parses.conllu.gz"


def is_bundled(source: str) -> bool:
    return any(Path(source).match(f"{glob.escape(str(_ROOT))}/*/{name}") for name in (PARSES, _THREADS))


def bundled_folder(lang: str) -> Path:
    if not lang.isalpha() or not (_ROOT / lang).is_dir():
        raise EvocorefError(f"no corpus is bundled for {lang}. Name labelled files: evocoref evolve FILE...")
    return _ROOT / lang


def bundled_threads(lang: str) -> list[Path]:
    return sorted(bundled_folder(lang).glob(_THREADS))


def bundled_parses(lang: str) -> Path:
    """The threads as labelled CoNLL-U, so that evolving on them needs no parser."""
    return bundled_folder(lang) / PARSES


def write_parses(lang: str) -> Path:
    from evocoref.formats.corpora.conllu_writer import write_conllu
    from evocoref.training.corpus import load_gold

    text = io.StringIO()
    write_conllu(load_gold(bundled_threads(lang), lang), text)
    with atomic_write(bundled_parses(lang), "wb") as file:
        file.write(gzip.compress(text.getvalue().encode(), mtime=0))
    return bundled_parses(lang)
