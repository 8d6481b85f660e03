"""The public corpora that users can fetch: Universal Dependencies treebanks with coreference."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.request import url2pathname

from evocoref.errors import EvocorefError
from evocoref.formats.corpora.conllu import read_conllu
from evocoref.runtime.downloading import authorities, downloading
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
    advice = "Nothing was saved. Check the connection and the folder, or name a mirror with --base-url"
    with ExitStack() as stack:
        for path in missing:
            url = f"{base_url.rstrip('/')}/{treebank.repository}/{RELEASE}/{path.name}"
            copy = stack.enter_context(atomic_write(path, "wb"))
            with downloading(path.name, advice):
                content = bytearray()
                for block, total in _blocks(url):
                    content += block
                    progress(path.name, len(content), total)
                # Reading it keeps out an error page that came as a success.
                lines = (line.decode(errors="replace") for line in content.splitlines(keepends=True))
                if not sum(len(document.chains) for document in read_conllu(lines, "the reply")):
                    raise EvocorefError("the reply has no coreference labels")
            copy.write(content)
    return missing


def _blocks(url: str) -> Iterator[tuple[bytes, int | None]]:
    """The bytes at an address, a block at a time, each with their total if it is known."""
    import requests

    if url.startswith("file://"):
        yield Path(url2pathname(url.removeprefix("file://"))).read_bytes(), None
        return
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS, verify=authorities()) as reply:
        reply.raise_for_status()
        total = None if "Content-Encoding" in reply.headers else int(reply.headers.get("Content-Length", 0))
        yield from ((block, total or None) for block in reply.iter_content(1 << 16))
