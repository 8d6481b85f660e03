import logging
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from browsers import browser, visit  # noqa: F401
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    """CI sets EVOCOREF_NO_SKIPS, so that a missing corpus, browser or extra cannot hide a test."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped") if reporter else None
    if skipped and os.environ.get("EVOCOREF_NO_SKIPS"):
        reporter.write_line(f"\n{len(skipped)} skipped, which EVOCOREF_NO_SKIPS makes a failure", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and scorer cases, which are other people's and not in the repository."""
    folder = Path(os.environ.get("EVOCOREF_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip(f"no corpora in {folder}: set EVOCOREF_DATA to the folder that holds them")
    return folder


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, which has the models loaded already, in an empty folder."""
    from evocoref.cli import main

    log = logging.getLogger("evocoref")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evocoref", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        captured = capsys.readouterr()
        return SimpleNamespace(code=ended.value.code or 0, out=captured.out, err=captured.err)

    return run


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    """An empty cache, but for the spaCy models, and an empty data folder."""
    from evocoref.storage.folders import cache_dir

    models, folder = cache_dir() / "spacy", tmp_path / "cache"
    models.mkdir(parents=True, exist_ok=True)
    folder.mkdir()
    (folder / "spacy").symlink_to(models)
    monkeypatch.setenv("EVOCOREF_CACHE", str(folder))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return folder
