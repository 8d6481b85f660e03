import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("workers", ["0", "1"])
@pytest.mark.parametrize(("no_skips", "status"), [("", 0), ("1", 1)])
def test_missing_corpora_skip_with_a_reason_but_fail_in_ci(tmp_path, workers, no_skips, status):
    for name in ("conftest.py", "browsers.py"):
        (tmp_path / name).write_text((ROOT / "tests" / name).read_text())
    (tmp_path / "test_corpus.py").write_text("def test_corpus(shared): assert shared")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-rs", "--numprocesses", workers],
        cwd=tmp_path,
        env=os.environ | {"EVOCOREF_DATA": str(tmp_path), "EVOCOREF_NO_SKIPS": no_skips},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert "set EVOCOREF_DATA" in done.stdout
