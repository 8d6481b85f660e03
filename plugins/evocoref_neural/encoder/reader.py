"""The encoder: it gives a state for each word piece, and the attention between the mentions of each pair."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from xxhash import xxh3_128_hexdigest

from evocoref.document import Document
from evocoref.errors import InputError, import_extra
from evocoref.model import read_record
from evocoref_neural import state_cache
from evocoref_neural.encoder.files import CONFIG, TOKENIZER, WEIGHTS, encoder_folder
from evocoref_neural.encoder.requests import (
    BatchOutput,
    EncoderRequest,
    WindowBatch,
    WindowInput,
    WindowOutput,
    padded_batch,
    window_inputs,
    window_output,
)
from evocoref_neural.encoder.weights import ARCHITECTURES, Adapters, EncoderWeights
from evocoref_neural.encoder.windows import Spans, TokenizedDocument, pieces_in, tokenize

if TYPE_CHECKING:
    from tokenizers import Tokenizer

PADDING_STEP = 8  # padding depends only on a window's length, so its results do not depend on its batch
BATCH_PIECES = 256
CACHE_VERSION = 1  # raise it whenever the same pieces get other states


class EncoderOutput(NamedTuple):
    """The encoder's output for a request, as arrays or tensors."""

    states: Any  # a row for each word piece
    attention: Any  # as in `WindowOutput`, for all the pairs; 0 unless one window holds both mentions


@dataclass(frozen=True)
class Encoder:
    """A pretrained transformer. Its weights load on first use, and its `repr` is part of its cache keys."""

    name: str  # on the Hugging Face hub, or a folder
    revision: str | None
    layers: int  # how many are run, from the first
    window: int  # how many word pieces are read at once
    watched: int  # of how many layers the attention is read, from the last that is run
    adapters: Adapters = field(default_factory=Adapters)

    @cached_property
    def folder(self) -> Path:
        return encoder_folder(self.name, self.revision)

    @cached_property
    def config(self) -> dict[str, Any]:
        config = read_record(self.folder / CONFIG)
        depth = config.get("num_hidden_layers") or config.get("num_layers", 0)
        if not 0 < self.layers <= depth:
            cause = f"this encoder has {depth} layers, not {self.layers}"
            raise InputError(self.folder / CONFIG, None, cause)
        return config

    @property
    def width(self) -> int:
        """The size of a state."""
        return self.config.get("hidden_size") or self.config["d_model"]

    @property
    def attention_width(self) -> int:
        """The number of attention weights for a pair: each watched head, in both directions."""
        return 2 * self.watched * (self.config.get("num_attention_heads") or self.config["num_heads"])

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        with _reported_as_unreadable(self.folder / TOKENIZER):
            tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "</s>" in a post is text
        return tokenizer

    @cached_property
    def special_pieces(self) -> tuple[int, int]:
        """The ids that open and close a window."""
        ids = self.tokenizer.encode("").ids
        return ids[0], ids[-1]

    @cached_property
    def runner(self) -> Callable[[WindowBatch], BatchOutput]:
        """Runs the transformer: on ONNX Runtime, or on torch for a GPU or another architecture."""
        torch = sys.modules.get("torch")  # spaCy imports it wherever it is installed
        on_gpu = torch is not None and torch.cuda.is_available() and find_spec("transformers") is not None
        if self.config["model_type"] in ARCHITECTURES and not on_gpu:
            from evocoref_neural.encoder.onnx_runner import OnnxRunner

            with _reported_as_unreadable(self.folder / WEIGHTS):
                weights = EncoderWeights(self.folder / WEIGHTS, self.adapters)
                return OnnxRunner(weights, self.config, self.layers, self.watched)
        import_extra("transformers", "train")
        from evocoref_neural.encoder.torch_runner import TorchRunner

        return TorchRunner(self.folder, self.layers, self.watched, self.adapters, "cuda" if on_gpu else "cpu")

    @cached_property
    def key(self) -> str:
        """All that its output depends on, besides the text. It changes when the weights' file does."""
        file = (self.folder / WEIGHTS).stat()
        return repr((CACHE_VERSION, self, file.st_size, file.st_mtime_ns))

    def digest(self, request: EncoderRequest) -> str:
        """A cache key for this encoder's output on a request."""
        return xxh3_128_hexdigest(self.key.encode() + b"|".join(a.tobytes() for a in request.arrays()))

    def tokenize(self, document: Document) -> TokenizedDocument:
        return tokenize(document, self.tokenizer, separator=self.special_pieces[1])

    def encode(
        self, requests: Sequence[EncoderRequest], spans: Sequence[Spans] = (), cache: bool = False
    ) -> list[EncoderOutput]:
        """Encode each request, or only its `spans`. With `cache`, outputs are kept on disk and reused."""
        spans = spans or [request.tokens.spans(self.window) for request in requests]
        if not cache:
            return self._encode(requests, spans)
        digests, shapes = [], []
        for request, read in zip(requests, spans, strict=True):
            digests.append(xxh3_128_hexdigest(f"{self.digest(request)} {read}".encode()))
            shapes.append([(np.float16, len(pieces_in(read))), (np.uint8, len(request.anaphors))])

        def encode_missing(missing: list[int]) -> list[EncoderOutput]:
            return self._encode([requests[n] for n in missing], [spans[n] for n in missing])

        return list(map(EncoderOutput._make, state_cache.read_or_compute(digests, shapes, encode_missing)))

    def _encode(self, requests: Sequence[EncoderRequest], spans: Sequence[Spans]) -> list[EncoderOutput]:
        states = [np.zeros((len(request.tokens.ids), self.width), np.float16) for request in requests]
        attention = [np.zeros((len(r.anaphors), self.attention_width), np.uint8) for r in requests]
        for output in self.window_outputs(requests, spans):
            states[output.request][output.pieces] = output.states
            attention[output.request][output.pairs] = output.attention
        kept = (rows[pieces_in(read)] for rows, read in zip(states, spans, strict=True))
        return list(map(EncoderOutput, kept, attention))

    def window_outputs(
        self, requests: Sequence[EncoderRequest], spans: Sequence[Spans] = ()
    ) -> Iterator[WindowOutput]:
        """Encode a batch at a time, in no set order. A document with no pair is skipped."""
        by_length: defaultdict[int, list[WindowInput]] = defaultdict(list)
        for number, request in enumerate(requests):
            read = spans[number] if spans else request.tokens.spans(self.window)
            for item in window_inputs(number, request, read if len(request.anaphors) else [], self.window):
                length = -(-(len(item.ids) + 2) // PADDING_STEP) * PADDING_STEP
                by_length[length].append(item)
                if len(by_length[length]) >= BATCH_PIECES // length:
                    yield from self._run(by_length.pop(length), length)
        for length, inputs in by_length.items():
            yield from self._run(inputs, length)

    def _run(self, inputs: Sequence[WindowInput], length: int) -> Iterator[WindowOutput]:
        return map(window_output, inputs, *self.runner(padded_batch(inputs, length, *self.special_pieces)))


@contextmanager
def _reported_as_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # tokenizers raises no narrower class
        cause = f"the encoder cannot be read ({str(error).partition(chr(10))[0]})"
        raise InputError(path, None, f"{cause}. Delete the file, and fetch or copy it again") from error


@lru_cache(maxsize=2)
def shared(encoder: Encoder) -> Encoder:
    """Return an equal encoder that this process has used before, so that its weights load only once."""
    return encoder
