import logging

import pytest

from amr.samples import run, write_stories


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """A cache of its own, and the logger as the command line found it."""
    monkeypatch.setenv("EVOCOREF_CACHE", str(tmp_path / "cache"))
    log = logging.getLogger("evocoref")
    monkeypatch.setattr(log, "handlers", [])
    monkeypatch.setattr(log, "propagate", True)


@pytest.fixture(scope="session")
def stories(tmp_path_factory):
    """Folders `train` and `dev`, and `model`, which `amr train` wrote."""
    folder = tmp_path_factory.mktemp("stories")
    write_stories(folder / "train", 24)
    write_stories(folder / "dev", 4, seed=1)
    flags = ["--epochs", 5, "--folds", 2, "--learning-rate", 0.01, "--out", folder / "model"]
    assert run("amr", "train", folder / "train", "--dev", folder / "dev", *flags) == 0
    return folder
