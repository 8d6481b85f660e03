"""Word states from transformers, for the networks on semantic graphs and those on text of format 1."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import EvocorefError, import_extra
from evocoref_neural import state_cache

FORMAT_VERSION = 1


@dataclass(frozen=True)
class FrozenEncoder:
    """Maps a list of words to a float16 array. Each word's row is the mean state of its pieces.

    It is cheap to build and to pickle. The model is loaded, once a process, only when the cache misses.
    """

    name: str  # on the Hugging Face hub, or a folder
    layers: int | None = None  # run only the first layers
    window: int = 256  # pieces read at once; neighbouring windows overlap by an eighth
    device: str = field(default="cpu", compare=False)
    cache: bool = field(default=False, compare=False)  # for training, which reads the same text again

    def __call__(self, words: Sequence[str]) -> NDArray:
        if not self.cache:
            return self._encode(words)
        digest = hashlib.sha256(json.dumps([self.key, list(words)]).encode()).hexdigest()
        if found := state_cache.read(digest, (np.float16, len(words))):
            return found[0]
        states = self._encode(words)
        state_cache.write(digest, states)
        return states

    @property
    def width(self) -> int:
        return self([]).shape[1]

    @cached_property
    def key(self) -> str:
        """The cache key: all that the states depend on. A folder's key changes when its files do."""
        folder = Path(self.name)
        files = sorted(path for path in folder.iterdir() if path.is_file()) if folder.is_dir() else []
        stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return json.dumps([FORMAT_VERSION, self.name, stamps, self.layers, self.window])

    def _encode(self, words: Sequence[str]) -> NDArray:
        torch = import_extra("torch", "amr")
        tokenizer, model = _load(self.name, self.layers, self.device)
        sums = np.zeros((len(words), model.config.hidden_size), np.float32)
        weights = np.zeros(len(words), np.float32)
        if not words:
            return sums.astype(np.float16)
        pieces = tokenizer(list(words), is_split_into_words=True, verbose=False)
        ids, word_ids = pieces["input_ids"], pieces.word_ids()
        inside = [place for place, word in enumerate(word_ids) if word is not None]
        first, end = (inside[0], inside[-1] + 1) if inside else (0, 0)
        opening, closing = ids[:first], ids[end:]  # special tokens, which every window repeats
        room = min(self.window, tokenizer.model_max_length) - len(opening) - len(closing)
        for start, stop in _windows(first, end, room):
            window = torch.tensor([opening + ids[start:stop] + closing], device=self.device)
            with torch.inference_mode():
                states = model(input_ids=window).last_hidden_state[0, first : first + stop - start]
            # Where windows overlap, a piece counts most in the one that gives it most context.
            context = np.minimum(np.arange(1, stop - start + 1), np.arange(stop - start, 0, -1))
            np.add.at(sums, word_ids[start:stop], states.float().cpu().numpy() * context[:, None])
            np.add.at(weights, word_ids[start:stop], context)
        return (sums / np.maximum(weights, 1)[:, None]).astype(np.float16)


def _windows(first: int, end: int, room: int) -> list[tuple[int, int]]:
    """Overlapping ranges of about equal length, at most `room`, that cover `first` to `end`."""
    if end - first <= room:
        return [(first, end)] if end > first else []
    overlap = room // 8
    count = -(-(end - first - overlap) // (room - overlap))
    starts = [first + (end - first - overlap) * index // count for index in range(count + 1)]
    return [(starts[index], starts[index + 1] + overlap) for index in range(count)]


@lru_cache(maxsize=2)
def _load(name: str, layers: int | None, device: str) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "amr")
    transformers.logging.set_verbosity_error()  # it would list the layers and heads that we leave out
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, trust_remote_code=False
        )
        model = transformers.AutoModel.from_pretrained(name, config=config, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise EvocorefError(
            f"the encoder {name!r} cannot be loaded: {str(error).splitlines()[0]} "
            "Give the name of a Hugging Face model, or a folder that holds one."
        ) from error
    return tokenizer, model.eval().requires_grad_(False).to(device, _precision(device))


def _precision(device: str) -> Any:
    """A processor with bfloat16 instructions is several times faster in it, and any other far slower."""
    torch = import_extra("torch", "amr")
    # Older releases of torch cannot tell.
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if device == "cpu" and capabilities.get("avx512_bf16") else torch.float32
