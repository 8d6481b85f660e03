"""An encoder in full precision, as transformers runs it: on a GPU, or where `onnx_runner` lacks its kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import transformers

from evocoref_neural.encoder.runner import Batch, Output
from evocoref_neural.encoder.weights import Adapters

HIDDEN = -1e4


class TorchRunner:
    def __init__(
        self,
        folder: Path,
        config: Mapping[str, Any],
        layers: int,
        watched: int,
        adapters: Adapters,
        device: str,
    ) -> None:
        transformers.logging.set_verbosity_error()  # it would list the layers and heads that we leave out
        transformers.logging.disable_progress_bar()
        self._device, self._kind, self._watched = device, config["model_type"], watched
        self._first_position = config["pad_token_id"] + 1 if "roberta" in self._kind else 0
        loader, depth = (
            (transformers.T5EncoderModel, "num_layers")
            if self._kind == "t5"
            else (transformers.AutoModel, "num_hidden_layers")
        )
        shape = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        setattr(shape, depth, layers)
        if kinds := getattr(shape, "layer_types", None):
            shape.layer_types = kinds[:layers]
        model = loader.from_pretrained(folder, config=shape, attn_implementation="eager", dtype=torch.float32)
        for name, parameter in model.named_parameters():
            parameter.data = torch.from_numpy(adapters.applied_to(name, parameter.data.numpy()))
        self._model = model.eval().to(device)

    @torch.inference_mode()
    def __call__(self, batch: Batch) -> Output:
        ids, positions, visible, sources, targets = (
            torch.as_tensor(own, device=self._device) for own in batch
        )
        placed = {} if self._kind == "t5" else {"position_ids": positions + self._first_position}
        mask: Any = torch.where(visible, 0.0, HIDDEN)[:, None]
        if self._kind == "modernbert":  # most of its layers see only so far
            far = (positions[:, :, None] - positions[:, None]).abs() > self._model.config.local_attention // 2
            mask = {"full_attention": mask, "sliding_attention": mask.masked_fill(far[:, None], HIDDEN)}
        output = self._model(
            input_ids=ids,
            attention_mask=mask,
            output_attentions=True,
            **placed,
        )
        rows, columns = sources[:, None, :, None], targets[:, None]
        watched = output.attentions[-self._watched :]
        attention = torch.cat([layer.take_along_dim(rows, 2) @ columns for layer in watched], 1)
        return Output(output.last_hidden_state.cpu().numpy(), attention.cpu().numpy())
