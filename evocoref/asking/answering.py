"""Choose the requests that are worth most, get their answers, and save those in a labels file."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from pathlib import Path

from evocoref.asking.batch_files import read_replies, thread_digest
from evocoref.asking.client import Client, RefusedRequestError
from evocoref.asking.replies import answers_in
from evocoref.asking.requests import Request, requests_for
from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.resolution import Resolution
from evocoref.review.labels import LabelsFile
from evocoref.runtime.terminal import counted

MAX_REFUSALS = 3  # in a row; more mean that the server takes none of our requests

log = logging.getLogger("evocoref")


def choose_requests(
    resolutions: Iterable[Resolution], labels: LabelsFile, most: int, every: bool
) -> tuple[list[Request], int]:
    """Return the requests whose answers would correct most names, best first, and the count of the others."""
    total = 0

    def requests() -> Iterator[Request]:
        nonlocal total
        for resolution in resolutions:
            for request in requests_for(resolution, labels.answered(resolution.document), every):
                total += 1
                yield request

    chosen = nlargest(most, requests(), key=lambda request: request.priority)
    return chosen, total - len(chosen)


@dataclass
class Answering:
    """Saves a language model's answers, and counts them."""

    labels: LabelsFile
    saved: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # by cause

    def ask(self, client: Client, requests: list[Request], llm: str, temperature: float) -> None:
        """Send one request at a time, and save its answers before the next."""
        refusals = 0
        for number, request in enumerate(requests, 1):
            try:
                completion, refusals = client.complete(request.body(llm, temperature)), 0
            except RefusedRequestError as error:
                self.dropped["in a request that failed"] += len(request.anaphors)
                if (refusals := refusals + 1) == min(MAX_REFUSALS, len(requests)):
                    raise
                log.warning("Thread %s is passed over: %s", request.thread.id, error)
                continue
            answers = answers_in(completion, request.thread, request.anaphors, self.dropped)
            self.saved += self.labels.add_llm_answers([(request.thread, answers, llm)])
            if number % 10 == 0:
                log.info("Requests answered: %s of %s", f"{number:,}", f"{len(requests):,}")

    def read(self, path: Path, threads: Iterable[Document], llm: str | None) -> None:
        """Save the answers in a batch's output file. Without `llm`, each reply must name its model."""
        replies, found = defaultdict(list), []
        for reply in read_replies(path):
            replies[reply.digest].append(reply)
        for thread in threads:
            for reply in replies.pop(thread_digest(thread), ()):
                if not (anaphors := reply.anaphors(thread)) or not isinstance(reply.completion, dict):
                    self.dropped["in a request that failed"] += len(reply.places)
                elif isinstance(name := llm or reply.completion.get("model"), str) and name:
                    found.append((thread, answers_in(reply.completion, thread, anaphors, self.dropped), name))
                else:
                    raise InputError(path, None, "a reply does not say which model gave it. Add --llm NAME")
        if left := sum(len(reply.places) for others in replies.values() for reply in others):
            self.dropped["on a thread that has changed or is not in the input"] += left
        self.saved += self.labels.add_llm_answers(found)

    def summary(self) -> str:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in self.dropped.most_common())
        dropped = f" Dropped {counted(self.dropped.total(), 'answer')}: {causes}." if causes else ""
        return f"Saved {counted(self.saved, 'answer')} in {self.labels.path}.{dropped}"
