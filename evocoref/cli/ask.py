"""`evocoref ask`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evocoref.cli.common import note
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Reading, Resolving, resolutions
from evocoref.cli.review import ExportFiles, LabelsToWrite
from evocoref.errors import EvocorefError
from evocoref.resolution import Detail
from evocoref.runtime.terminal import counted

if TYPE_CHECKING:
    from evocoref.asking.requests import Request


@with_flag_groups
def ask(
    *,
    inputs: ExportFiles,
    url: Annotated[
        str | None, typer.Option(help="Send posts to this OpenAI-compatible server.", metavar="ADDRESS")
    ] = None,
    llm: Annotated[str | None, typer.Option(help="The language model's name there.", metavar="NAME")] = None,
    questions: Annotated[
        Path | None, typer.Option(help="Write the requests as a batch file, and send none.", metavar="FILE")
    ] = None,
    answers: Annotated[Path | None, typer.Option(help="Read a batch's replies.", metavar="FILE")] = None,
    labels: LabelsToWrite = None,
    most: Annotated[int, typer.Option(help="The most requests to make.", min=1, metavar="N")] = 100,
    every: Annotated[bool, typer.Option("--all", help="Ask about the sure anaphors too.")] = False,
    temperature: Annotated[float, typer.Option(help="Some hosted models take only 1.", min=0)] = 0,
    timeout: Annotated[float, typer.Option(help="Seconds to wait for each reply.", min=0.1)] = 600,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Let a language model answer the doubtful questions, and save its answers in a labels file."""
    from evocoref.asking.answering import Answering, choose_requests
    from evocoref.asking.batch_files import batch_record
    from evocoref.asking.client import Client
    from evocoref.formats import read_documents
    from evocoref.formats.writers.records import json_line
    from evocoref.review.export import refuse_corpus
    from evocoref.review.labels import LabelsFile, default_labels
    from evocoref.runtime.guards import refuse_overwriting
    from evocoref.storage.files import atomic_write

    if sum(given is not None for given in (url, questions, answers)) != 1:
        raise EvocorefError(
            "give one of --url ADDRESS, --questions FILE and --answers FILE. Nothing was sent"
        )
    if url is not None and not llm:
        raise EvocorefError("--url needs --llm NAME, the name of a model on that server")
    file = LabelsFile(labels or default_labels(inputs[0]))
    answering = Answering(file)
    file.corrections()  # a bad file fails now, and not after the work
    if questions:
        refuse_overwriting([questions], [*inputs, file.path])
    else:
        file.create()
    if answers:
        with reading.options() as options:
            answering.read(answers, filter(refuse_corpus, read_documents(inputs, options=options)), llm)
        note(answering.summary())
        return
    client = None if url is None else Client(url, timeout)
    if client:
        client.check()
    with resolutions(inputs, None, resolving, reading, Detail.VOTES, refuse_corpus) as stream:
        requests, left = choose_requests(stream, file, most, every)
    action = f"Writing to {questions}" if questions else f"Sending to {llm} at {url}"
    rest = f" {counted(left, 'more request')} can be made by a later run, or a higher --most." * bool(left)
    note(f"{action}: {_contents(requests)}.{rest}")
    if questions:
        with atomic_write(questions) as batch:
            batch.writelines(json_line(batch_record(r, r.body(llm or "", temperature))) for r in requests)
    elif client and llm:
        try:
            answering.ask(client, requests, llm, temperature)
        finally:
            note(answering.summary())


def _contents(requests: "list[Request]") -> str:
    posts = {(request.thread.id, post["post"]) for request in requests for post in request.posts}
    threads, anaphors = {thread for thread, _ in posts}, sum(len(request.anaphors) for request in requests)
    return (
        f"{counted(len(posts), 'post')} of {counted(len(threads), 'thread')}, "
        f"with {counted(anaphors, 'question')}, in {counted(len(requests), 'request')}"
    )
