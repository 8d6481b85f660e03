"""The command line."""

import atexit
import gc
import logging
import os
import sys

import typer

from evocoref import registry
from evocoref.cli.ask import ask
from evocoref.cli.common import note
from evocoref.cli.compare import compare
from evocoref.cli.corpora import corpora
from evocoref.cli.discover import discover
from evocoref.cli.entities import entities
from evocoref.cli.evaluate import evaluate
from evocoref.cli.evolve import evolve
from evocoref.cli.explain import explain
from evocoref.cli.models import models
from evocoref.cli.output import protecting_inputs
from evocoref.cli.plot import plot
from evocoref.cli.plugins import plugins
from evocoref.cli.resolve import resolve
from evocoref.cli.review import review
from evocoref.cli.score import score
from evocoref.cli.search import search
from evocoref.cli.sweep import sweep
from evocoref.errors import EvocorefError
from evocoref.runtime.garbage import less_collection
from evocoref.storage.folders import move_user_files

COMMANDS = (
    resolve,
    search,
    entities,
    review,
    ask,
    explain,
    evolve,
    discover,
    evaluate,
    compare,
    score,
    sweep,
    plot,
    plugins,
    models,
    corpora,
)


class _ToConsole(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


def build_app(invoked: str = "") -> typer.Typer:
    """Build the command line. Plugins' commands are not loaded if the `invoked` command is built in."""
    app = typer.Typer(
        help="Find which words in a conversation refer to the same thing, and see why.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for command in COMMANDS:
        app.command()(protecting_inputs(command))
    if invoked in [command.__name__ for command in COMMANDS]:
        return app
    for name, added in registry.plugins(registry.COMMANDS).items():
        if isinstance(added, typer.Typer):
            app.add_typer(added, name=name)
        else:
            app.command(name)(added)
    return app


@less_collection()
def main() -> None:
    # Skip the garbage collection at exit, where spaCy's objects would take a tenth of a short run.
    atexit.register(gc.freeze)
    log = logging.getLogger("evocoref")
    log.handlers, log.propagate = [_ToConsole()], False
    log.setLevel(logging.INFO)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        try:
            move_user_files()
            build_app("".join(sys.argv[1:2]))(prog_name="evocoref")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # so that the flush at exit succeeds
    except EvocorefError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'the output'}: {error.strerror or error}")


def _fail(message: str) -> None:
    note(f"Error: {message}", "red")
    sys.exit(2)
