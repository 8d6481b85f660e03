"""What later releases must keep: public names, arguments, flags, entry points and extras."""

import importlib
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from public_surface import commands, describe, packaging, still_accepts

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
PROMISED = json.loads((DATA / "public-surface.json").read_text())


@pytest.mark.parametrize("name", [name for name in PROMISED["names"] if "." not in name.partition(":")[2]])
def test_no_public_name_method_or_argument_has_gone(name):
    present = describe(name)
    for member, promised in PROMISED["names"].items():
        if member == name or member.startswith(f"{name}."):
            assert still_accepts(promised, present[member]), member


@pytest.mark.parametrize(
    ("present", "accepted"),
    [
        ("a b= * c=", True),
        ("a= b= d= * c= e=", True),
        ("a b= c=", True),
        ("b= a * c=", False),
        ("a b * c=", False),
        ("a * b= c=", False),
        ("a b= * c= d", False),
        ("a b=", False),
    ],
)
def test_the_guard_knows_a_break(present, accepted):
    assert still_accepts(["a", "b=", "*", "c="], present.split()) == accepted


@pytest.mark.parametrize(("part", "read"), [("commands", commands), ("packaging", packaging)])
def test_no_flag_entry_point_or_extra_has_gone(part, read):
    present = read()
    assert set(present) <= set(PROMISED[part]), "a new one goes into public-surface.json"
    for name, promised in PROMISED[part].items():
        assert set(promised) <= set(present.get(name, ())), name


def test_every_module_of_the_first_release_imports_by_its_old_path():
    for path in (DATA / "version-1" / "modules.txt").read_text().split():
        module = importlib.import_module(path)
        assert module is importlib.import_module(module.__name__)


def promised_names():
    """The top-level names of each public module."""
    modules = defaultdict(set)
    for module, _, name in (name.partition(":") for name in PROMISED["names"]):
        modules[module].add(name.partition(".")[0])
    return modules


def test_the_manual_lists_the_public_surface():
    page = (ROOT / "docs" / "public-surface.md").read_text("utf-8")
    sections = dict(re.findall(r"(?ms)^## (.*?)\n(.*?)(?=^## |\Z)", page))

    def quoted(text):
        return set(re.findall(r"`(.*?)`", text))

    def table(heading):
        return {key: quoted(cell) for key, cell in re.findall(r"(?m)^\| `(.*?)` \|(.*)", sections[heading])}

    assert table("Names") == promised_names()
    assert table("Entry points") | {"extras": quoted(sections["Extras"])} == {
        group: set(names) for group, names in PROMISED["packaging"].items()
    }


def test_only_public_modules_declare_all_and_each_of_their_names_is_promised():
    promised = defaultdict(set)
    for path, names in promised_names().items():
        promised[importlib.import_module(path).__name__] |= names  # an old path gives the new module

    declared = {}
    for package in [ROOT / "evocoref", *ROOT.glob("plugins/evocoref_*"), *ROOT.glob("plugins/*/evocoref_*")]:
        for file in package.rglob("*.py"):
            if re.search(r"(?m)^__all__\b", file.read_text("utf-8")):
                module = ".".join(file.relative_to(package.parent).with_suffix("").parts)
                module = module.removesuffix(".__init__")
                declared[module] = set(importlib.import_module(module).__all__)
    assert declared == promised
