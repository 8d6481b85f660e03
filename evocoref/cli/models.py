"""`evocoref models`: list the models, or fetch what they need."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from evocoref import registry
from evocoref.cli.common import out
from evocoref.errors import EvocorefError

if TYPE_CHECKING:
    from evocoref.frontends import SpacyModel


def models(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[list | download [LANG...]]", help="Without a language, download for all."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
    channel: Annotated[
        str | None, typer.Option(help="A mirror of conda-forge, or a folder with its packages.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="The kind of model to download for: hybrid, large or plain.")
    ] = "hybrid",
) -> None:
    """List the shipped models and the parsers' models, or download parsers and encoders ahead of use."""
    match arguments or ["list"]:
        case ["list"]:
            _list(as_json)
        case ["download", *codes]:
            _download(codes, channel, model)
        case _:
            raise EvocorefError("expected `evocoref models list` or `evocoref models download [LANG...]`")


def _list(as_json: bool) -> None:
    entries = []
    for code, language in registry.languages().items():
        for name, path in language.models.items():
            entries.append(
                {"name": name, "lang": code, "kind": "weights", "state": "shipped", "path": str(path)}
            )
        if language.parsing:
            model = language.parsing.spacy
            entries.append({"name": model.name, "lang": code, "kind": "parser", **_state(model)})
    if as_json:
        print(json.dumps(entries))
        return
    for entry in entries:
        place = entry["path"] or f"evocoref models download {entry['lang']}"
        out.print("{name:<17} {lang:<4} {kind:<8} {state:<11}".format_map(entry), place, soft_wrap=True)


def _state(model: "SpacyModel") -> dict[str, str]:
    from evocoref.frontends.downloads import cached_folder, find_model

    folder = find_model(model)
    if folder is None:
        return {"state": "missing", "path": ""}
    return {"state": "downloaded" if folder == cached_folder(model) else "installed", "path": str(folder)}


def _download(codes: list[str], channel: str | None, kind: str) -> None:
    from evocoref.frontends.downloads import CHANNEL, download_model, find_model
    from evocoref.resolving.resolver import load
    from evocoref.resolving.settings import KINDS

    if kind not in KINDS:
        raise EvocorefError(f"--model must be one of {', '.join(KINDS)}, not {kind!r}")
    for language in [registry.language(code) for code in codes] or registry.languages().values():
        if language.parsing is None:
            if codes:
                out.print(f"{language.code} needs no parser.")
        elif folder := find_model(language.parsing.spacy):
            out.print(f"Already there: {folder}", soft_wrap=True)
        else:
            out.print(f"Saved {download_model(language.parsing.spacy, channel or CHANNEL)}", soft_wrap=True)
        if (name := f"{language.code}-{kind}") in language.models:
            load(name)  # loading fetches the model's encoder
            out.print(f"Ready: {name}")
        elif kind == "large" and language.models:
            out.print(f"There is no large model for {language.code}.")
