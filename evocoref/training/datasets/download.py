"""The public corpora that users can fetch: Universal Dependencies treebanks with coreference."""

import io
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from evocoref.errors import EvocorefError
from evocoref.formats.corpora.conllu import read_conllu
from evocoref.storage import downloads
from evocoref.storage.files import atomic_write
from evocoref.storage.folders import cache_dir

BASE_URL = "https://raw.githubusercontent.com/UniversalDependencies"
RELEASE = "r2.16"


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


def download(treebank: Treebank, folder: Path | None = None, base_url: str = BASE_URL) -> list[Path]:
    """Fetch the files that are not there yet, all or none, and return them."""
    missing = [path for path in treebank.files(folder) if not path.exists()]
    advice = "Nothing was saved. Check the connection and the folder, or name a mirror with --base-url"
    with ExitStack() as stack:
        for path in missing:
            url = f"{base_url.rstrip('/')}/{treebank.repository}/{RELEASE}/{path.name}"
            file, reply = stack.enter_context(atomic_write(path, "wb")), io.BytesIO()
            with downloads.downloading(path.name, advice):
                downloads.download(url, reply, path.name)
                # A server may send an error page as a success, so check that this is a labelled corpus.
                lines = io.StringIO(reply.getvalue().decode(errors="replace"))
                if not sum(len(document.chains) for document in read_conllu(lines, "the reply")):
                    raise EvocorefError("the reply has no coreference labels")
            file.write(reply.getvalue())
    return missing
