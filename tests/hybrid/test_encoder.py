"""Reading threads with a real encoder: the tokens, the two runners, its files and the cache."""

import io
import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import evocoref
from evocoref import Document, Post, registry
from evocoref.frontends import load_parser
from evocoref_neural import state_cache
from evocoref_neural.encoder.files import FILES, WEIGHTS, encoder_folder
from evocoref_neural.encoder.reader import Encoder
from evocoref_neural.encoder.requests import EncoderRequest
from evocoref_neural.encoder.torch_runner import TorchRunner
from evocoref_neural.encoder.windows import TokenizedDocument
from evocoref_neural.hybrid import linking_design

SMALL = Encoder("sentence-transformers/all-MiniLM-L6-v2", None, 2, 64, 2)
ENGLISH, MULTILINGUAL = (linking_design(lang).frozen_encoder() for lang in ("en", "es"))
THREAD = [
    ("Nadia Ruiz sold her old bike to a neighbour.", None, "ana"),
    ("@ana @ben She regrets it, see https://example.org/a", 0, "cy"),
    ("@ana He paid too much for it.", 0, "ben"),
]


def parsed(posts):
    thread = [
        Post(str(n), text, None if up is None else str(up), by) for n, (text, up, by) in enumerate(posts)
    ]
    document = Document("1", thread, "en")
    load_parser(registry.language("en").parsing).parse([document])
    return document


def request(posts, encoder=SMALL):
    """Each word is a mention, paired with every earlier one."""
    tokens = encoder.tokenize(parsed(posts))
    words = np.arange(len(tokens.words))
    return EncoderRequest(tokens, words, np.stack([words, words + 1], 1), *np.tril_indices(len(words), -1))


def in_full_precision(encoder):
    exact = replace(encoder)
    vars(exact)["runner"] = TorchRunner(
        encoder.folder, encoder.layers, encoder.watched, encoder.adapters, "cpu"
    )
    return exact


def test_a_reply_has_its_author_and_neither_its_links_nor_its_opening_handles():
    tokenizer, tokens = ENGLISH.tokenizer, ENGLISH.tokenize(parsed(THREAD))
    assert tokenizer.decode(tokens.ids.tolist(), skip_special_tokens=False).split("</s>") == [
        " ana: Nadia Ruiz sold her old bike to a neighbour.",
        " cy: She regrets it, see",
        " ben: He paid too much for it.",
    ]
    words = [tokenizer.decode(tokens.ids[first:end].tolist()).strip() for first, end in tokens.words]
    assert words[10:18] == ["", "", "She", "regrets", "it", ",", "see", ""]


@pytest.mark.parametrize("seed", range(20))
def test_windows_hold_each_piece_once_and_show_it_only_its_own_branch(seed):
    rng, before, ends = random.Random(seed), [], [-1]
    for _ in range(rng.randint(1, 30)):  # depth first: a post answers one on the path to the last
        del ends[rng.randint(1, len(ends)) :]
        before += [ends[-1], *range(len(before), len(before) + rng.randint(0, 40))]
        ends.append(len(before) - 1)
    above = []
    for piece in before:
        above.append({piece, *above[piece]} if piece >= 0 else set())
    tokens = TokenizedDocument(np.arange(len(before)), np.zeros((0, 2)), np.array(before))
    windows = [tokens.window(span, 52) for span in tokens.spans(52)]
    assert [piece for w in windows for piece in w.pieces[w.context :]] == list(range(len(before)))
    for window in windows:
        assert len(window.pieces) <= 50
        for row, piece in enumerate(window.pieces):
            seen = set(window.pieces[window.visible[row]].tolist())
            assert all(other == piece or other in above[piece] or piece in above[other] for other in seen)
            assert above[piece].intersection(window.pieces) <= seen
            assert window.positions[row] == len(above[piece] & seen)


def test_a_reply_attends_to_its_parent_and_not_to_its_sibling():
    asked = request(THREAD)
    [output] = SMALL.encode([asked])
    forms = [word.form for sentence in parsed(THREAD).sentences for word in sentence.words]

    def most_attention(later, earlier):
        pair = (asked.anaphors == forms.index(later)) & (asked.antecedents == forms.index(earlier))
        return output.attention[pair].max()

    assert most_attention("He", "neighbour") > 100
    assert most_attention("He", "She") == 1


@pytest.mark.parametrize("encoder", [SMALL, ENGLISH, MULTILINGUAL], ids=lambda encoder: encoder.name)
def test_onnx_reads_as_transformers_does(encoder):
    long_post = [("The council closed it, and they regret that. " * 9, None, None)]
    requests = [request(THREAD, encoder), request(long_post, encoder)]
    outputs = encoder.encode(requests), in_full_precision(encoder).encode(requests)
    for asked, quick, exact in zip(requests, *outputs, strict=True):
        ours, theirs = (asked.tokens.word_means(output.states) for output in (quick, exact))
        read = theirs.any(1)
        ours, theirs = (states[read] - theirs[read].mean(0, np.float32) for states in (ours, theirs))
        assert (
            np.mean(np.vecdot(ours, theirs) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1))
            > 0.97
        )
        assert np.abs(quick.attention.astype(int) - exact.attention).mean() < 5


def test_a_thread_is_read_the_same_in_any_batch():
    requests = [request([(f"{name} sold it to her.", None, None)]) for name in ("Ana", "Eva", "Tom", "Ida")]
    for together, asked in zip(SMALL.encode(requests), requests, strict=True):
        assert np.array_equal(together.states, SMALL.encode([asked])[0].states)


@pytest.mark.parametrize("text", ["@ana @ben", "a </s> b \ud83d c", "x" * 5000 + " it", "\u200b \ufeff it"])
def test_odd_posts_give_a_finite_state_for_each_word(text):
    asked = request([("Hello there", None, "ana"), (text, 0, "\ud83d")], ENGLISH)
    [output] = ENGLISH.encode([asked])
    states = asked.tokens.word_means(output.states)
    assert len(states) == len(asked.sources)
    assert np.isfinite(states).all()


def test_the_cache_is_filled_on_request_mended_and_bounded(tmp_path, monkeypatch):
    first, second = request(THREAD), request(THREAD[:2])
    monkeypatch.setenv("EVOCOREF_CACHE", str(tmp_path))
    [fresh] = SMALL.encode([first])
    assert not list(tmp_path.iterdir())
    SMALL.encode([first], cache=True)
    [entry] = tmp_path.glob("states/*/*")
    size = entry.stat().st_size
    misshapen = io.BytesIO()
    np.savez(misshapen, fresh.states[1:], fresh.attention)
    for content in (entry.read_bytes(), entry.read_bytes()[:100], misshapen.getvalue()):
        entry.write_bytes(content)
        assert all(map(np.array_equal, SMALL.encode([first], cache=True)[0], fresh))
    os.utime(entry, (0, 0))
    monkeypatch.setattr(state_cache, "STATES", replace(state_cache.STATES, limit=size))
    SMALL.encode([second], cache=True)
    assert not entry.exists()
    assert len(list(tmp_path.glob("states/*/*"))) == 1


def test_offline_it_says_what_to_copy_where_and_then_uses_the_copy(tmp_path):
    script = f"from evocoref_neural.encoder.files import *; print(encoder_folder({SMALL.name!r}, None))"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "XDG_DATA_HOME": str(tmp_path)}
    offline["EVOCOREF_CACHE"] = str(tmp_path / "cache")

    def run():
        return subprocess.run(
            [sys.executable, "-c", script], env=os.environ | offline, capture_output=True, text=True
        )

    folder, message = tmp_path / "evocoref" / "encoders" / "all-MiniLM-L6-v2", run().stderr
    assert f"take {', '.join(FILES)} from" in message
    assert f"copy them into {folder}" in message
    shutil.copytree(SMALL.folder, folder)
    assert run().stdout.strip() == str(folder)


def test_a_faulty_folder_is_named(tmp_path):
    with pytest.raises(evocoref.EvocorefError, match=r"lacks config\.json"):
        encoder_folder(str(tmp_path), None)
    shutil.copytree(SMALL.folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / WEIGHTS).write_bytes(json.dumps({"cut": "short"}).encode())
    with pytest.raises(evocoref.InputError, match=r"model\.safetensors: the encoder cannot be read"):
        replace(SMALL, name=str(tmp_path)).encode([request(THREAD)])
    with pytest.raises(evocoref.InputError, match="has 6 layers, not 7"):
        replace(SMALL, layers=7).encode([request(THREAD)])
