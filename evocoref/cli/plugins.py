"""`evocoref plugins`: list the installed languages and heuristics."""

import json
from typing import Annotated, Any

import typer
from rich.table import Column, Table

from evocoref import registry
from evocoref.cli.common import out
from evocoref.cli.resolving import Add


def plugins(
    lang: Annotated[str | None, typer.Option(help="List only this language.")] = None,
    heuristics: Annotated[str | None, typer.Option(help="List only this set of heuristics.")] = None,
    add: Add = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the languages, their sets of heuristics, and what each heuristic tests."""
    listing: dict[str, Any] = {}
    for code, language in ({lang: registry.language(lang)} if lang else registry.languages()).items():
        names = [name for name in registry.vote_sets(code) if heuristics in (None, name)]
        listing[code] = {"name": language.name, "models": list(language.models), "sets": {}}
        for name in names or ([heuristics] if lang and heuristics else []):
            votes = registry.vote_set(code, name, add or ())
            described = [
                {"name": h.name, "sign": h.sign.name.lower(), "description": h.description}
                for h in votes.heuristics
            ]
            listing[code]["sets"][name] = {"description": votes.description, "heuristics": described}
    if as_json:
        print(json.dumps(listing, ensure_ascii=False))
    else:
        _print(listing)


def _print(listing: dict[str, Any]) -> None:
    for code, language in listing.items():
        out.print(
            f"{code}: {language['name']}. Models: {', '.join(language['models']) or 'none'}", style="bold"
        )
        shown: set[str] = set()
        for name, votes in language["sets"].items():
            new = [heuristic for heuristic in votes["heuristics"] if heuristic["name"] not in shown]
            shown.update(heuristic["name"] for heuristic in new)
            repeated = len(votes["heuristics"]) - len(new)
            above = f" {repeated} are listed above." if repeated else ""
            out.print(f"\n  {name}, {len(votes['heuristics'])} heuristics. {votes['description']}{above}")
            table = Table(Column(no_wrap=True), Column(no_wrap=True), "", box=None, show_header=False)
            for heuristic in new:
                table.add_row(f"   {heuristic['name']}", heuristic["sign"], heuristic["description"])
            out.print(table)
        out.print()
