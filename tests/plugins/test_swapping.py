import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import evocoref
from evocoref import registry

MINE = '''
from evocoref.voting import by, heuristic

@heuristic(sign="heuristic", hand=0.1)
def short_candidate(anaphor, candidate):
    """The candidate has at most two words."""
    return candidate.length <= 2

@heuristic(pairwise=True)
def short_one_by_one(anaphor, candidate):
    """The same, a pair at a time."""
    return candidate.length <= 2

@heuristic(pairwise=True)
def route_taken(anaphor, candidate):
    """A gene for each way to the candidate."""
    return candidate.route
'''


def install(folder, name, group, entry, source):
    """A real distribution, found as any installed one is."""
    (folder / f"{name}.py").write_text(source)
    (info := folder / f"{name}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{entry}\n")


def run(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-m", "evocoref", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=folder)


def test_a_package_replaces_a_shipped_entry_of_the_same_name(tmp_path):
    install(tmp_path, "mine", "evocoref.graph_encoders", "vgae = mine:Encoder", "class Encoder: ...")
    program = "from evocoref import registry; print(registry.plugin('evocoref.graph_encoders', 'vgae'))"
    found = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "mine.Encoder" in found


def test_every_heuristic_is_listed_with_a_description(cli):
    listing = json.loads(cli("plugins", "--json").out)
    assert {"en", "es", "amr"} <= set(listing)
    assert list(listing["es"]["sets"]) == ["paper", "full", "hybrid", "hybrid-vgae"]
    sets = [votes for language in listing.values() for votes in language["sets"].values()]
    assert all(heuristic["description"] for votes in sets for heuristic in votes["heuristics"])
    assert "su_owner" in cli("plugins", "--lang", "es").out


def test_a_heuristic_can_be_switched_off(cli):
    cli("evolve", "--generations", 2, "--off", "recency", "--out", "run")
    genes = json.loads(Path("run/model.json").read_text())["weights"]
    assert len(genes) == 10
    assert "recency" not in genes
    explain = "explain", "--model", "en", "--text", "Nadia locked her bike.", "--all-votes", "--unlinked"
    assert "type_pair[" in cli(*explain).out
    assert "type_pair[" not in cli(*explain, "--off", "type_pair").out


def test_own_heuristics_come_from_one_file_that_only_the_user_can_name(cli):
    Path("mine.py").write_text(MINE)
    assert cli("evolve", "--lang", "en", "--generations", 5, "--add", "mine.py", "--out", "run").code == 0
    genes = json.loads(Path("run/model.json").read_text())["weights"]
    assert {"short_candidate", "short_one_by_one", "route_taken[post]", "route_taken[ancestor]"} < set(genes)
    resolve = "resolve", "--model", "run", "--text", "Ana came. She sat."
    assert cli(*resolve, "--add", "mine.py").code == 0
    refused = cli(*resolve)
    assert refused.code == 2
    assert "short_candidate" in refused.err
    assert "--add" in refused.err


def test_a_function_of_one_pair_votes_as_one_of_arrays(tmp_path):
    from evocoref.resolving.voter import Voter
    from evocoref.training.corpus import labelled, load_gold
    from evocoref.training.datasets.bundled import bundled_parses

    (tmp_path / "mine.py").write_text(MINE)
    voter = Voter(registry.language("en"), registry.vote_set("en", "paper", [tmp_path / "mine.py"]))
    columns = labelled(load_gold([bundled_parses("en")])[:10], voter, cache=False).ballots.links
    arrays, pairs = (column.values[column.codes] for column in columns[11:13])
    assert 0 < arrays.sum() < len(arrays)
    assert arrays.tolist() == pairs.tolist()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef broken(:\n", "mine.py, line 2: SyntaxError"),
        ("import absent_module\n", "mine.py, line 1: ModuleNotFoundError"),
        ("x = 1\n", "defines no heuristic"),
        (MINE.replace("candidate.length", "candidate.colour"), "a mention has no attribute 'colour'"),
        (MINE.replace("<= 2", "* float('nan')"), "a vote must be a number"),
    ],
)
def test_a_faulty_file_of_heuristics_is_named(cli, source, message):
    Path("mine.py").write_text(source)
    done = cli("evolve", "--generations", 1, "--add", "mine.py")
    assert done.code == 2
    assert message in done.err


def test_a_package_adds_heuristics_and_a_broken_plugin_takes_nothing_down(tmp_path):
    install(
        tmp_path, "extra_votes", "evocoref.heuristics", "extra = extra_votes", f'LANGUAGES = ["en"]\n{MINE}'
    )
    install(
        tmp_path, "bad_language", "evocoref.languages", "xx = bad_language:XX", "raise RuntimeError('boom')"
    )
    install(tmp_path, "bad_votes", "evocoref.heuristics", "bad = bad_votes", "1 / 0")
    done = run(tmp_path, "plugins", "--json")
    listing = json.loads(done.stdout)
    names = {code: [h["name"] for h in listing[code]["sets"]["full"]["heuristics"]] for code in ("en", "es")}
    assert "short_candidate" in set(names["en"]) - set(names["es"])
    assert "'xx' (bad_language:XX) is broken: RuntimeError: boom" in done.stderr
    assert "uninstall bad_votes" in done.stderr
    done = run(tmp_path, "resolve", "--model", "en", "--text", "Nadia came. She was tired.")
    assert (done.returncode, done.stdout) == (0, "Nadia came. Nadia was tired.\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model["weights"].update(vanished=0.5), "genes of vanished"),
        (lambda model: model["weights"].pop("recency"), "no weight for recency"),
        (lambda model: model["weights"].update(recency="high"), "the weight of recency must be a number"),
        (
            lambda model: model["weights"].update(recency=float("nan")),
            "the weight of recency must be a number",
        ),
        (lambda model: model.update(set_version=0), "version 0"),
        (lambda model: model.update(format_version=99), "upgrade evocoref"),
        (lambda model: model.pop("lang"), '"lang" is missing'),
        (lambda model: model.update(resolver="magic"), "no installed plugin"),
    ],
)
def test_a_model_that_no_longer_fits_is_refused(tmp_path, change, message):
    model = json.loads((Path(__file__).parents[1] / "data" / "run-1" / "model.json").read_text())
    change(model)
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(evocoref.InputError, match=message) as refusal:
        evocoref.load(tmp_path)
    assert "model.json" in str(refusal.value)
