"""Reading documents: a state for each word, and the attention between the mentions of each pair."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from evocoref.document import Document
from evocoref.errors import InputError, import_extra
from evocoref.model import read_record
from evocoref.voting.ballots import offsets_of
from evocoref_neural import state_cache
from evocoref_neural.encoder.files import CONFIG, TOKENIZER, WEIGHTS, encoder_folder
from evocoref_neural.encoder.jobs import (
    Job,
    Request,
    jobs_of,
    padded,
    pair_attention,
    piece_states,
    spread_out,
)
from evocoref_neural.encoder.runner import Output, Runner
from evocoref_neural.encoder.weights import ARCHITECTURES, Adapters, Weights
from evocoref_neural.encoder.windows import Layout, lay_out

if TYPE_CHECKING:
    from tokenizers import Tokenizer

PADDING_STEP = 8  # a window's padding depends on its own length alone, and so do its results
BATCH_PIECES = 256
CACHE_VERSION = 1  # raise it when the same pieces come to be read differently


class Reading(NamedTuple):
    states: NDArray  # float16, the mean of each word's pieces; 0 for a word that is not read
    # uint8 (pairs, 2 * heads): to the antecedent and back, on a log scale from 1. It is 0 unless one window
    # holds both.
    attention: NDArray


@dataclass(frozen=True)
class Encoder:
    """It is cheap to build. The weights load when it first reads."""

    name: str
    revision: str | None
    layers: int  # only the first so many are run
    window: int
    watched: int  # the attention of so many is read, from the last that is run
    adapters: Adapters = field(default_factory=Adapters)

    @cached_property
    def folder(self) -> Path:
        return encoder_folder(self.name, self.revision)

    @cached_property
    def config(self) -> dict[str, Any]:
        config = read_record(self.folder / CONFIG)
        if not 0 < self.layers <= (depth := config.get("num_hidden_layers") or config.get("num_layers", 0)):
            raise InputError(
                self.folder / CONFIG, None, f"this encoder has {depth} layers, not {self.layers}"
            )
        return config

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        with _reading(self.folder / TOKENIZER):
            tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "</s>" in a post is text
        return tokenizer

    @cached_property
    def runner(self) -> Runner:
        torch = sys.modules.get("torch")  # spaCy imports it wherever it is installed
        on_gpu = torch is not None and torch.cuda.is_available() and find_spec("transformers") is not None
        if self.config["model_type"] in ARCHITECTURES and not on_gpu:
            from evocoref_neural.encoder.onnx_runner import OnnxRunner

            with _reading(self.folder / WEIGHTS):
                weights = Weights(self.folder / WEIGHTS, self.adapters)
                return OnnxRunner(weights, self.config, self.layers, self.watched)
        import_extra("transformers", "train")
        from evocoref_neural.encoder.torch_runner import TorchRunner

        device = "cuda" if on_gpu else "cpu"
        return TorchRunner(self.folder, self.config, self.layers, self.watched, self.adapters, device)

    @cached_property
    def brackets(self) -> tuple[int, int]:
        """The special pieces that open and close a window."""
        ids = self.tokenizer.encode("").ids
        return ids[0], ids[-1]

    def layout_of(self, document: Document) -> Layout:
        return lay_out(document, self.tokenizer, self.brackets[1])

    def read(self, requests: Sequence[Request], cache: bool = False) -> list[Reading]:
        """With `cache`, what was read before comes from disk, and the rest is kept there."""
        if not cache:
            return self._read(requests)
        found = state_cache.read_or_compute(
            list(map(self.digest, requests)),
            [[(np.float16, len(r.layout.words)), (np.uint8, len(r.anaphors))] for r in requests],
            lambda missing: self._read([requests[number] for number in missing]),
        )
        return [Reading(*tables) for tables in found]

    def digest(self, request: Request) -> str:
        layout = request.layout
        arrays = layout.ids, layout.words, layout.before, *request[1:]
        return xxh3_128_hexdigest(self.key.encode() + b"|".join(array.tobytes() for array in arrays))

    @cached_property
    def key(self) -> str:
        """All that a reading depends on, besides the text. It changes when the files do."""
        about = (self.folder / WEIGHTS).stat()
        return repr((CACHE_VERSION, self, about.st_size, about.st_mtime_ns))

    def _read(self, requests: Sequence[Request]) -> list[Reading]:
        width, heads = self.shape
        pieces = [np.zeros((len(request.layout.ids), width), np.float16) for request in requests]
        attention = [np.zeros((len(request.anaphors), 2 * heads), np.uint8) for request in requests]
        for job, output in self.outputs(requests):
            read, states = piece_states(job, output)
            pieces[job.request][read], attention[job.request][job.pairs] = states, pair_attention(job, output)
        layouts = (request.layout for request in requests)
        return list(map(Reading, map(_word_states, layouts, pieces), attention))

    def outputs(
        self, requests: Sequence[Request], cuts: Sequence[tuple[int, int]] | None = None
    ) -> Iterator[tuple[Job, Output]]:
        """The output of each window, or of those of some `cuts`. A document with no pair is not read."""
        waiting: defaultdict[int, list[Job]] = defaultdict(list)
        for number, request in enumerate(requests):
            windows = request.layout.windows(self.window - 2, cuts) if len(request.anaphors) else ()
            for job in jobs_of(number, request, windows):
                length = -(-(len(job.ids) + 2) // PADDING_STEP) * PADDING_STEP
                waiting[length].append(job)
                if len(waiting[length]) >= BATCH_PIECES // length:
                    yield from self._run(waiting.pop(length), length)
        for length, jobs in waiting.items():
            yield from self._run(jobs, length)

    def _run(self, jobs: Sequence[Job], length: int) -> Iterator[tuple[Job, Output]]:
        return zip(jobs, map(Output, *self.runner(padded(jobs, length, *self.brackets))), strict=True)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The width of a word's state, and the number of heads whose attention is read."""
        width = self.config.get("hidden_size") or self.config["d_model"]
        heads = self.config.get("num_attention_heads") or self.config["num_heads"]
        return width, heads * self.watched


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # tokenizers raises no narrower class
        cause = f"the encoder cannot be read ({str(error).partition(chr(10))[0]})"
        raise InputError(path, None, f"{cause}. Delete the file, and fetch or copy it again") from error


def _word_states(layout: Layout, pieces: NDArray) -> NDArray:
    from scipy.sparse import csr_array

    first, end = layout.words.T
    counts = end - first
    shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
    means = csr_array((shares, spread_out(first, end), offsets_of(counts)), (len(counts), len(pieces)))
    return (means @ pieces.astype(np.float32)).astype(np.float16)


@lru_cache(maxsize=2)
def shared(encoder: Encoder) -> Encoder:
    """The equal encoder that this process has used before, with its weights loaded."""
    return encoder
