"""Running an encoder with transformers: on a GPU, or where `onnx_runner` does not know its architecture."""

from pathlib import Path
from typing import Any

import torch
import transformers

from evocoref.errors import EvocorefError
from evocoref_neural.encoder.requests import BatchOutput, WindowBatch
from evocoref_neural.encoder.weights import Adapters

MASKED = -1e4  # added to the attention logits of what a piece may not see


def load_pretrained(loader: Any, name: str | Path, **options: Any) -> Any:
    """Call a transformers class's `from_pretrained` quietly, and run no code that comes with the model."""
    transformers.logging.set_verbosity_error()  # it would list the layers and heads that we leave out
    transformers.logging.disable_progress_bar()
    try:
        return loader.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise EvocorefError(
            f"the encoder {str(name)!r} cannot be loaded: {str(error).splitlines()[0]} "
            "Give the name of a Hugging Face model, or a folder that holds one."
        ) from error


def load_model(name: str | Path, layers: int | None, **options: Any) -> Any:
    """Load an encoder's first `layers`, or all of them, for inference."""
    config = load_pretrained(transformers.AutoConfig, name)
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[:layers]
    loader = transformers.T5EncoderModel if config.model_type == "t5" else transformers.AutoModel
    return load_pretrained(loader, name, config=config, **options).eval().requires_grad_(False)


class TorchRunner:
    """Runs batches of windows in full precision."""

    def __init__(self, folder: Path, layers: int, watched: int, adapters: Adapters, device: str) -> None:
        model = load_model(folder, layers, attn_implementation="eager", dtype=torch.float32)
        for name, parameter in model.named_parameters():
            parameter.data = torch.from_numpy(adapters.applied_to(name, parameter.data.numpy()))
        self._model, self._device, self._watched = model.to(device), device, watched

    @torch.inference_mode()
    def __call__(self, batch: WindowBatch) -> BatchOutput:
        ids, positions, visible, sources, targets = (torch.as_tensor(a, device=self._device) for a in batch)
        config = self._model.config
        first_position = config.pad_token_id + 1 if "roberta" in config.model_type else 0
        position_ids = {} if config.model_type == "t5" else {"position_ids": positions + first_position}
        mask: Any = torch.where(visible, 0.0, MASKED)[:, None]
        if config.model_type == "modernbert":  # most of its layers attend only to nearby pieces
            far = (positions[:, :, None] - positions[:, None]).abs() > config.local_attention // 2
            mask = {"full_attention": mask, "sliding_attention": mask.masked_fill(far[:, None], MASKED)}
        output = self._model(input_ids=ids, attention_mask=mask, output_attentions=True, **position_ids)
        rows, columns = sources[:, None, :, None], targets[:, None]
        watched = output.attentions[-self._watched :]
        attention = torch.cat([layer.take_along_dim(rows, 2) @ columns for layer in watched], 1)
        return BatchOutput(output.last_hidden_state.cpu().numpy(), attention.cpu().numpy())
