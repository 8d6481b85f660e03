"""`evocoref search`."""

import sys
from typing import Annotated

import typer

from evocoref.cli.common import err
from evocoref.cli.flags import with_flag_groups
from evocoref.cli.resolving import Inputs, Output, Reading, Resolving, Text, _with_progress, output_file
from evocoref.errors import EvocorefError


@with_flag_groups
def search(
    *,
    query: Annotated[str, typer.Argument(help="The name of the thing. Case and accents are ignored.")],
    inputs: Inputs = None,
    text: Text = None,
    to: Annotated[str, typer.Option(help="text, json or csv.")] = "text",
    output: Output = None,
    resolving: Resolving,
    reading: Reading,
) -> None:
    """Find each post that refers to a thing, by name or through a chain, with the reason."""
    from evocoref.formats import documents_from, read_documents
    from evocoref.search import Query, write_hits
    from evocoref.search import search as find

    wanted = Query(query)
    if text is not None and inputs:
        raise EvocorefError("give either --text or files, not both")
    if text is None and not inputs and sys.stdin.isatty():
        raise EvocorefError("there is no input. Name files after the query, give --text, or pipe some in")
    with reading.options() as options, resolving.resolver() as resolver, output_file(output) as file:
        documents = read_documents(inputs or ["-"], options=options) if text is None else documents_from(text)
        # Most threads of an export never name the thing, and need no parse.
        likely = (document for document in documents if wanted.may_match(document))
        stream = resolver.pipe(likely, **resolving.workers)
        matches = write_hits(find(wanted, _with_progress(stream)), to, file)
    posts = "post" if matches.total() == 1 else "posts"
    err.print(f"Found {matches.total():,} {posts}, {matches['chain']:,} of them only through a chain.")
