"""`evocoref ask` against llama.cpp's server. Its model is tiny, so this shows the wiring, and no accuracy."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import gguf
import pytest
import requests
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def published(name):
    return json.loads(Path(hf_hub_download(MODEL, name)).read_text("utf-8"))


def write_gguf(path):
    """Convert the published model to llama.cpp's format."""
    config, tokenizer = published("config.json"), published("tokenizer.json")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    pieces = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(pieces)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if p in special else gguf.TokenType.NORMAL for p in pieces]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(published("tokenizer_config.json")["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves each head's rotated halves
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        values = tensor.half() if tensor.ndim == 2 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def url(tmp_path):
    if not (program := shutil.which("llama-server")):
        pytest.skip("no llama-server on PATH")
    write_gguf(model := tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --threads 1 --api-key sesame".split()
    with subprocess.Popen([program, "--model", model, *flags], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_server_takes_the_key_and_keeps_to_the_schema(url, cli, monkeypatch):
    Path("in.txt").write_text("I bought the phone. It is slow, and it is hard to say why.")
    command = "ask", "in.txt", "--model", "en", "--all", "--url", url, "--llm", "smol"
    assert "refused the key" in cli(*command).err
    monkeypatch.setenv("EVOCOREF_API_KEY", "sesame")
    done = cli(*command)
    saved = [json.loads(line) for line in Path("in.txt.labels.jsonl").read_text().splitlines()[1:]]
    dropped = int(found[1]) if (found := re.search(r"Dropped (\d+)", done.err)) else 0
    assert done.code == 0 and len(saved) + dropped == 2 and all(label["llm"] == "smol" for label in saved)
    assert "not the JSON" not in done.err and "missing" not in done.err and "failed" not in done.err
