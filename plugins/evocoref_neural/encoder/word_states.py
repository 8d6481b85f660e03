"""States for a flat list of words, with no thread or mentions, from any model that transformers loads.

Graph networks with `--bert` and text networks of format 1 were trained on these, so the windows are fixed.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evocoref.errors import import_extra
from evocoref_neural import state_cache
from evocoref_neural.folds import digest_of

WINDOW = 256  # word pieces read at once; neighbouring windows overlap by an eighth


def word_states(words: Sequence[str], name: str, layers: int | None, device: str, cache: bool) -> NDArray:
    """A float16 row for each word: the mean state of its pieces. With `cache`, it is kept on disk."""
    if not cache:
        return _encode(words, name, layers, device)
    digest = digest_of([model_key(name), layers, list(words)], 64)
    [[states]] = state_cache.read_or_compute(
        [digest],
        [[(np.float16, len(words))]],
        lambda missing: ([_encode(words, name, layers, device)] for _ in missing),
    )
    return states


def model_key(name: str) -> str:
    """A cache key for a model on the hub or in a folder. A folder's key changes when its files do."""
    files = sorted(path for path in Path(name).glob("*") if path.is_file())
    return json.dumps([name, [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]])


def _encode(words: Sequence[str], name: str, layers: int | None, device: str) -> NDArray:
    tokenizer, model = _load(name, layers, device)
    sums = np.zeros((len(words), model.config.hidden_size), np.float32)
    weights = np.zeros(len(words), np.float32)
    if not words:
        return sums.astype(np.float16)
    pieces = tokenizer(list(words), is_split_into_words=True, verbose=False)
    ids, word_ids = pieces["input_ids"], pieces.word_ids()
    inside = [index for index, word in enumerate(word_ids) if word is not None]
    first, end = (inside[0], inside[-1] + 1) if inside else (0, 0)
    opening, closing = ids[:first], ids[end:]  # special pieces, which every window repeats
    room = min(WINDOW, tokenizer.model_max_length) - len(opening) - len(closing)
    for start, stop in _overlapping_ranges(first, end, room):
        window = import_extra("torch", "train").tensor([opening + ids[start:stop] + closing], device=device)
        states = model(input_ids=window).last_hidden_state[0, first : first + stop - start]
        # Where windows overlap, a piece counts most in the one that gives it most context.
        context = np.minimum(np.arange(1, stop - start + 1), np.arange(stop - start, 0, -1))
        np.add.at(sums, word_ids[start:stop], states.float().cpu().numpy() * context[:, None])
        np.add.at(weights, word_ids[start:stop], context)
    return (sums / np.maximum(weights, 1)[:, None]).astype(np.float16)


def _overlapping_ranges(first: int, end: int, room: int) -> list[tuple[int, int]]:
    """Ranges of about equal length, at most `room`, that cover `first` to `end`."""
    if end - first <= room:
        return [(first, end)] if end > first else []
    overlap = room // 8
    count = -(-(end - first - overlap) // (room - overlap))
    starts = [first + (end - first - overlap) * index // count for index in range(count + 1)]
    return [(starts[index], starts[index + 1] + overlap) for index in range(count)]


@lru_cache(maxsize=2)
def _load(name: str, layers: int | None, device: str) -> tuple[Any, Any]:
    torch, transformers = import_extra("torch", "train"), import_extra("transformers", "train")
    from evocoref_neural.encoder.torch_runner import load_model, load_pretrained

    # bfloat16 is several times faster on a processor with instructions for it, and far slower on any other.
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # absent from older torch
    dtype = torch.bfloat16 if device == "cpu" and capabilities.get("avx512_bf16") else torch.float32
    tokenizer = load_pretrained(transformers.AutoTokenizer, name, add_prefix_space=True)
    return tokenizer, load_model(name, layers).to(device, dtype)
