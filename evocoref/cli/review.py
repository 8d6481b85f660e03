"""`evocoref review`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from evocoref.cli.common import err, note
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import MinConfidence, Reading, Resolving

ExportFiles = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="The export's files or folders.")]
LabelsToWrite = Annotated[
    Path | None, typer.Option(help="Where answers are saved. Default: INPUT.labels.jsonl.", metavar="FILE")
]


@with_flag_groups
def review(
    *,
    inputs: ExportFiles,
    labels: LabelsToWrite = None,
    port: Annotated[int, typer.Option(help="The local port; 0 takes a free one.", min=0, max=65535)] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, if this runs in a terminal.")] = True,
    min_confidence: MinConfidence = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Browse an export in a local page, correct its links, and retrain on your answers."""
    from evocoref.review.chosen_models import ChosenModels
    from evocoref.review.export import Export
    from evocoref.review.labels import LabelsFile, default_labels
    from evocoref.review.server import ReviewServer
    from evocoref.review.session import Session

    if labels is None:
        labels = default_labels(inputs[0])
        if Path("labels.jsonl").exists() and not labels.exists():
            err.print("If labels.jsonl holds your answers on this export, add --labels labels.jsonl.")
    with reading.options() as options:
        models = ChosenModels(labels, resolving.settings(min_confidence=min_confidence))
        export = Export(inputs, options, models.settings())
        workers = resolving.workers | {"jobs": resolving.jobs or 1}  # more would slow the page down
        page = ReviewServer(Session(export, LabelsFile(labels), workers), models, port)
        try:
            page.session.start()
            print(page.url, flush=True)
            note(f"Each answer is saved at once in {labels}. Ctrl-C stops.")
            if browser and sys.stdout.isatty():
                typer.launch(page.url)
            with suppress(KeyboardInterrupt):
                page.server.serve_forever()
        finally:
            page.session.close()
