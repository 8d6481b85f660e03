import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and scorer cases, which are other people's and not in the repository."""
    folder = Path(os.environ.get("EVOCOREF_DATA", Path(__file__).parents[2] / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip(f"no corpora in {folder}: set EVOCOREF_DATA to the folder that holds them")
    return folder
