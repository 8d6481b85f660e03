import signal
import subprocess
import sys
from functools import partial

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=90_000)


@pytest.fixture
def review(tmp_path):
    """Starts `evocoref review` in an empty folder, and gives its address and its process."""
    running = []

    def start(*arguments):
        command = [sys.executable, "-m", "evocoref", "review", *map(str, arguments)]
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore Ctrl-C
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=heed)
        running.append(process)
        return process.stdout.readline().strip(), process

    yield start
    for process in running:
        process.kill()
        process.communicate()
