"""What later releases must keep: public names, arguments, flags, entry points and extras."""

import importlib
import json
from pathlib import Path

import pytest
from public_surface import commands, describe, packaging, still_accepts

DATA = Path(__file__).parents[1] / "data"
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
