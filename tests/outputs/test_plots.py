import json

import pytest
from matplotlib import rc_context

from evocoref.cli.plot import plot
from evocoref.errors import EvocorefError

HISTORY = "generation,best,mean,worst,dev\n0,0.5,0.3,0.1,0.4\n1,0.6,0.4,0.1,\n2,0.7,0.5,0.2,0.6\n"


def run(folder, history=HISTORY, **settings):
    folder.mkdir()
    (folder / "history.csv").write_text(history)
    (folder / "run.json").write_text(json.dumps({"fitness": "f1"} | settings))
    return folder


def test_one_run_gives_a_png(tmp_path):
    plot([run(tmp_path / "a")], tmp_path / "out.png")
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_overlaid_runs_are_named_by_the_settings_that_differ(tmp_path):
    runs = [run(tmp_path / "a", pc=0.7, pm=0.01), run(tmp_path / "b", pc=0.9, pm=0.01)]
    with rc_context({"svg.fonttype": "none"}):
        plot(runs, tmp_path / "out.svg", title="$5 or $6")
    picture = (tmp_path / "out.svg").read_text()
    for text in ("pc 0.7", "pc 0.9", "$5 or $6", "Fitness: link F1"):
        assert f">{text}<" in picture


def test_runs_of_different_engines_are_drawn_against_evaluations(tmp_path):
    history = "generation,best,mean,worst,dev,diversity,evaluations\n0,5,3,1,,0.3,50\n1,6,4,1,,0.2,70\n"
    runs = [run(tmp_path / engine, history, engine=engine) for engine in ("deap", "cma")]
    with rc_context({"svg.fonttype": "none"}):
        plot(runs, tmp_path / "out.svg")
    picture = (tmp_path / "out.svg").read_text()
    assert ">Evaluations, on" in picture and ">Diversity<" in picture and ">Generation" not in picture
    with pytest.raises(EvocorefError, match="no evaluations"):
        plot([run(tmp_path / "earlier")], tmp_path / "out.svg", against="evaluations")


@pytest.mark.parametrize(
    ("history", "name", "message"),
    [
        (HISTORY + "3,0.7", "out.png", "line 5: expected numbers"),
        ("generation,best,mean,worst,dev\n", "out.png", "no generation"),
        (HISTORY, "out.doc", ".png, .svg or .pdf"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, history, name, message):
    with pytest.raises(EvocorefError, match=message):
        plot([run(tmp_path / "a", history)], tmp_path / name)


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(EvocorefError, match=r"no history\.csv"):
        plot([tmp_path], tmp_path / "out.png")
