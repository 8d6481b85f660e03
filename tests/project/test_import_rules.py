"""The layers of docs/architecture.md, checked on the source."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLUGINS = ("evocoref_en", "evocoref_es", "evocoref_fr", "evocoref_amr")
NEURAL = ("torch", "transformers", "safetensors", "penman")
GOLD = ("evocoref.training", "evocoref.evolution", "evocoref.scoring", "evocoref.evaluation")


def imports(place):
    path = ROOT / place
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)


def within(name, packages):
    return any(name == package or name.startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize(
    ("place", "forbidden"),
    [
        ("evocoref", (*PLUGINS, *NEURAL, "pickle")),
        ("plugins/evocoref_en", ("evocoref_es", "evocoref_amr", *NEURAL, *GOLD)),
        ("plugins/evocoref_es", ("evocoref_en", "evocoref_amr", *NEURAL, *GOLD)),
        ("plugins/evocoref_amr", ("evocoref_en", "evocoref_es", "pickle")),
        *((f"evocoref/{place}", GOLD) for place in ("voting", "linguistics", "frontends", "formats")),
        *((f"evocoref/{name}.py", GOLD) for name in ("resolver", "linker", "tally", "voter", "model")),
    ],
)
def test_forbidden_imports(place, forbidden):
    assert [(file.name, name) for file, name in imports(place) if within(name, forbidden)] == []


@pytest.mark.parametrize(
    ("place", "allowed"),
    [
        ("evocoref/document.py", ()),
        ("evocoref/ballots.py", ()),
        ("evocoref/evolution", ("evolution", "ballots", "errors", "files", "parallel")),
    ],
)
def test_all_that_some_layers_import_of_ours(place, allowed):
    ours = [(file.name, name) for file, name in imports(place) if within(name, ["evocoref"])]
    assert [pair for pair in ours if not within(pair[1], [f"evocoref.{name}" for name in allowed])] == []
