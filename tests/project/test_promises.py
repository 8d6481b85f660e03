"""What later releases must keep: public names, flags, and the files that this one writes."""

import importlib
import inspect
import json
import shutil
from pathlib import Path

import typer

import evocoref
from evocoref.cli import build_app

DATA = Path(__file__).parents[1] / "data"
PUBLIC = ("evocoref", "evocoref.voting", "evocoref.linguistics", "evocoref.frontends")


def surface():
    """Each public name with its parameters, and each command with its flags."""
    found = {}
    for module in map(importlib.import_module, PUBLIC):
        for name in module.__all__:
            item = getattr(module, name)
            plain = inspect.isfunction(item) or hasattr(item, "__dataclass_fields__")
            found[f"{module.__name__}.{name}"] = list(inspect.signature(item).parameters) if plain else []
    pending = [("evocoref", typer.main.get_command(build_app()))]
    for name, command in pending:
        pending += [(f"{name} {own}", inner) for own, inner in getattr(command, "commands", {}).items()]
        found[f"$ {name}"] = [
            flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"
        ]
    return found


def test_no_public_name_argument_or_flag_has_gone():
    promised, present = json.loads((DATA / "public-surface.json").read_text()), surface()
    assert set(promised) == set(present), "a new public name or command goes into public-surface.json"
    assert {name: set(parts) - set(present[name]) for name, parts in promised.items()} == {
        name: set() for name in promised
    }


def test_a_run_folder_of_format_1_opens_whole(cli):
    shutil.copytree(DATA / "run-1", "run")
    stored = json.loads(Path("run/model.json").read_text())["weights"]
    [decision] = evocoref.load("run")("The king came. He sat.").explain()
    votes = dict(decision.chosen.votes)
    assert votes["not_prepositional"] == stored["not_prepositional"]
    assert cli("plot", "run", "-o", "curve.png").code == 0
    assert cli("evolve", "--init", "run", "--generations", 1).code == 0
