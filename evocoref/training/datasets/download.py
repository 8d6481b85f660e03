"""The public corpora that users can fetch: Universal Dependencies treebanks with coreference."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import IO
from urllib.request import urlopen

from evocoref.errors import EvocorefError
from evocoref.formats.corpora.conllu import read_conllu
from evocoref.runtime.files import atomic_write, cache_dir

BASE_URL = "https://raw.githubusercontent.com/UniversalDependencies"
RELEASE = "r2.16"
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Treebank:
    name: str
    lang: str
    repository: str
    credit: str
    licence: str
    terms: str

    def files(self, folder: Path | None = None) -> list[Path]:
        """Where the train and dev files go: in `folder`, or else in the cache."""
        folder = folder or cache_dir() / "corpora" / f"{self.name}-{RELEASE}"
        return [folder / f"{self.lang}_{self.name}-ud-{split}.conllu" for split in ("train", "dev")]


TREEBANKS = {
    "gum": Treebank(
        name="gum",
        lang="en",
        repository="UD_English-GUM",
        credit="Amir Zeldes and the GUM annotators, Georgetown University",
        licence="CC BY-NC-SA 4.0",
        terms="give credit, no commercial use, share alike",
    ),
    "ancora": Treebank(
        name="ancora",
        lang="es",
        repository="UD_Spanish-AnCora",
        credit="Taulé, Martí and Recasens, University of Barcelona",
        licence="CC BY 4.0",
        terms="give credit",
    ),
}


def download(
    treebank: Treebank,
    folder: Path | None = None,
    base_url: str = BASE_URL,
    progress: Callable[[str, int, int | None], None] = lambda _name, _done, _total: None,
) -> list[Path]:
    """Fetch the files that are not there yet, all or none, and return them. `progress` counts bytes."""
    missing = [path for path in treebank.files(folder) if not path.exists()]
    url = base_url
    try:
        with ExitStack() as stack:
            for path in missing:
                url = f"{base_url.rstrip('/')}/{treebank.repository}/{RELEASE}/{path.name}"
                lines = _copied_lines(url, stack.enter_context(atomic_write(path, "wb")), progress)
                # Reading it on the way keeps out an error page that came as a success.
                if not sum(len(document.chains) for document in read_conllu(lines, "the reply")):
                    raise EvocorefError("the reply has no coreference labels")
    except (OSError, HTTPException, ValueError, EvocorefError) as error:
        fix = "Nothing was saved. Check the connection and the folder, or name a mirror with --base-url"
        raise EvocorefError(f"cannot download {url} ({error}). {fix}") from error
    return missing


def _copied_lines(
    url: str, copy: IO[bytes], progress: Callable[[str, int, int | None], None]
) -> Iterator[str]:
    """The lines at `url`, written to `copy` as they are read.

    Not pooch: it refuses a file:// mirror, and with no hash to pin it would check nothing for us.
    """
    name = url.rpartition("/")[2]
    with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
        done, total = 0, int(reply.headers.get("Content-Length", 0)) or None
        while lines := reply.readlines(1 << 16):
            done += sum(map(copy.write, lines))
            progress(name, done, total)
            yield from (line.decode() for line in lines)
    if total and done < total:
        raise EvocorefError(f"the connection closed after {done} of {total} bytes")
