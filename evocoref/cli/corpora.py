"""`evocoref corpora`: list corpora, check a labelled file, or download a public one."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evocoref.cli.common import out
from evocoref.errors import EvocorefError
from evocoref.runtime.terminal import printable

if TYPE_CHECKING:
    from evocoref.training.datasets.statistics import Statistics


_BUNDLED = ("es", "en")
_EXAMPLES = 5


def corpora(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[list | stats FILE... | download NAME]", help="Files alone mean stats."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every fault.")] = False,
    folder: Annotated[Path | None, typer.Option("--out", help="Download here, not into the cache.")] = None,
    base_url: Annotated[str | None, typer.Option(help="Download from a mirror of UD's repositories.")] = None,
) -> None:
    """List corpora, show a file's statistics and labelling faults, or download gum or ancora."""
    match arguments or ["list"]:
        case ["list"]:
            _list(as_json)
        case ["download", name]:
            _download(name, folder, base_url)
        case ["download", *_]:
            raise EvocorefError("name one corpus to download: `evocoref corpora` lists them")
        case ["stats"]:
            raise EvocorefError("name the labelled files: evocoref corpora stats FILE...")
        case ["stats", *files] | [*files]:
            _print_statistics(_statistics([Path(file) for file in files]), as_json)


def _statistics(paths: list[Path]) -> "Statistics":
    from evocoref.formats import read_documents
    from evocoref.training.datasets.statistics import statistics

    return statistics(read_documents(paths, gold=True))


def _list(as_json: bool) -> None:
    from evocoref.training.datasets.bundled import bundled_threads
    from evocoref.training.datasets.download import RELEASE, TREEBANKS

    entries = []
    for lang in _BUNDLED:
        files = bundled_threads(lang)
        size = _statistics(files)
        about = f"{size.documents} threads, {size.posts} posts, model-written and model-labelled"
        entries.append((f"bundled-{lang}", lang, about, files))
    for name, treebank in TREEBANKS.items():
        about = f"{treebank.repository} {RELEASE}, by {treebank.credit}. {treebank.licence}"
        entries.append((name, treebank.lang, about, [path for path in treebank.files() if path.exists()]))
    if as_json:
        fields = ("name", "lang", "about", "files")
        print(json.dumps([dict(zip(fields, entry, strict=True)) for entry in entries], default=str))
        return
    for name, lang, about, files in entries:
        out.print(f"{name} ({lang})", style="bold")
        place = str(files[0].parent) if files else f"To fetch it: evocoref corpora download {name}"
        out.print(f"  {about}\n  {place}", soft_wrap=True)


def _print_statistics(statistics: "Statistics", as_json: bool) -> None:
    from evocoref.training.datasets.statistics import FAULTS

    if as_json:
        print(json.dumps(statistics.to_json()))
        return
    for name, value in statistics.to_json().items():
        if isinstance(value, int):
            out.print(f"{name.replace('_', ' '):<18}{value:>10,}")
    out.print(f"{'languages':<18}{printable(', '.join(statistics.languages)) or 'not named':>10}")
    if not statistics.faults:
        out.print("\nNo labelling faults.")
    for kind, why in FAULTS.items():
        faults = [fault for fault in statistics.faults if fault.kind == kind]
        if faults:
            out.print(f"\n{kind}: {len(faults):,} ({why})", style="bold", soft_wrap=True)
        for fault in faults[:_EXAMPLES]:
            line = f"  {fault.source}, document {fault.document}, post {fault.post}: {fault.text[:80]!r}"
            out.print(printable(line), soft_wrap=True)
        if faults[_EXAMPLES:]:
            out.print(f"  and {len(faults) - _EXAMPLES:,} more: --json lists them all")


def _download(name: str, folder: Path | None, base_url: str | None) -> None:
    from evocoref.training.datasets.download import BASE_URL, RELEASE, TREEBANKS, download

    if name not in TREEBANKS:
        raise EvocorefError(f"there is no corpus {name!r} to download: choose {' or '.join(TREEBANKS)}")
    treebank = TREEBANKS[name]
    out.print(f"{treebank.repository} {RELEASE}, by {treebank.credit}", soft_wrap=True)
    out.print(f"Licence: {treebank.licence} ({treebank.terms})", soft_wrap=True)
    fetched = download(treebank, folder, base_url or BASE_URL)
    train, dev = treebank.files(folder)
    for path in (train, dev):
        out.print(f"{'Saved' if path in fetched else 'Already there:'} {path}", soft_wrap=True)
    command = shlex.join(["evocoref", "evolve", str(train), "--dev", str(dev), "--lang", treebank.lang])
    out.print(f"To train on it: {command}", soft_wrap=True)
