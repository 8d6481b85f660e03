"""Requests and replies as JSON Lines, in the format of OpenAI's batch API.

A request's id holds a digest of its thread and the places of its anaphors, so reading replies needs no model.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from evocoref.asking.requests import Request
from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.corpora.standoff import Span, text_digest
from evocoref.runtime.files import read_lines

_REQUEST_ID = re.compile(r"[0-9a-f]{16}(-[0-9a-f]+_[0-9a-f]+_[0-9a-f]+)+")


class BatchReply(NamedTuple):
    digest: str
    places: list[list[int]]  # for each anaphor: its post's index, its start and its length
    completion: Any  # None if the request failed

    def anaphors(self, thread: Document) -> list[Span] | None:
        """Return the anaphors that were asked about, or None if the id was changed and does not fit."""
        if all(
            n < len(thread.posts) and at + size <= len(thread.posts[n].text) for n, at, size in self.places
        ):
            return [(thread.posts[n].id, at, at + size) for n, at, size in self.places]
        return None


def thread_digest(thread: Document) -> str:
    return text_digest(json.dumps([thread.id, [(post.id, post.text) for post in thread.posts]]))


def batch_record(request: Request, body: dict[str, Any]) -> dict[str, Any]:
    numbers = {post.id: number for number, post in enumerate(request.thread.posts)}
    places = (f"{numbers[post]:x}_{start:x}_{end - start:x}" for post, start, end in request.anaphors)
    request_id = "-".join([thread_digest(request.thread), *places])
    return {"custom_id": request_id, "method": "POST", "url": "/v1/chat/completions", "body": body}


def read_replies(path: Path) -> Iterator[BatchReply]:
    for number, line in enumerate(read_lines(path), 1):
        if not (line := line.strip().lstrip("\ufeff")):  # joined files keep their byte-order marks
            continue
        try:
            record = json.loads(line)
            if not _REQUEST_ID.fullmatch(record["custom_id"]):
                raise ValueError("its custom_id is not one that --questions wrote")
            response = record["response"] or {}
            completion = response.get("body") if int(response.get("status_code", 200)) == 200 else None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else getattr(error, "msg", str(error))
            fix = "Give the output file of a batch that ran the file of --questions"
            raise InputError(path, number, f"this is not a reply ({cause}). {fix}") from error
        digest, *places = record["custom_id"].split("-")
        yield BatchReply(digest, [[int(n, 16) for n in place.split("_")] for place in places], completion)
