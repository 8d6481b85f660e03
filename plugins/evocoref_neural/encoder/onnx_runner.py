"""BERT, RoBERTa or XLM-R on ONNX Runtime, with eight-bit products.

The graph is built from the published weights as they load. Exporting it would need torch, and an exported
one takes neither our positions and masks nor gives attention between mentions.
"""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from evocoref_neural.encoder.requests import BatchOutput, WindowBatch
from evocoref_neural.encoder.weights import EncoderWeights

WEIGHT_STEPS = 64  # not 127: without VNNI instructions, two such products must fit in 16 bits
GELU_FLOOR, GELU_ZERO = 0.17, 16  # GELU never falls below -0.17, so its negative side needs few steps
MASKED = -50  # added to the logits of what a piece may not see; lower ones give slow subnormal numbers
PROBED_LAYER, PROBED_PIECES = 3, 32
_ONNX_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's extra operators
_INPUTS = {"embedded": TensorProto.FLOAT, "mask": TensorProto.FLOAT, "targets": TensorProto.FLOAT}
_INPUTS |= {"sources": TensorProto.INT64, "split": TensorProto.INT64, "flat": TensorProto.INT64}


class OnnxRunner:
    """Runs batches of windows. Each piece is quantised alone, so a result does not depend on its batch."""

    def __init__(self, weights: EncoderWeights, config: Mapping[str, Any], layers: int, watched: int) -> None:
        """Run the first `layers`, and give the attention of the last `watched` of them."""
        self._heads = config["num_attention_heads"]
        self._positions, self._words = weights.positions(config), weights.word_rows()
        undamped = np.ones(config["hidden_size"], np.float32)
        self._open(_OnnxGraph(weights, config, undamped).build(min(PROBED_LAYER, layers), 1))
        self._open(_OnnxGraph(weights, config, self._damping()).build(layers, watched))

    def _damping(self) -> NDArray:
        """A divisor for each dimension of the states. A few are outliers, and would use up the int8 range."""
        places = np.arange(PROBED_PIECES)[None]
        mention = np.zeros((1, 1), np.int64), np.zeros((1, PROBED_PIECES, 1), np.float32)
        probe = WindowBatch(1000 + places, places, np.ones((1, PROBED_PIECES, PROBED_PIECES), bool), *mention)
        sizes = np.abs(self(probe).states[0]).mean(0)
        # Powers of two, so that processors which round differently still agree.
        return np.exp2(np.round(np.log2(np.maximum(sizes / np.median(sizes), 1)) / 2 - 0.25))

    def _open(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)  # set for each worker
        options.enable_mem_pattern, options.log_severity_level = False, 3  # batches differ in shape
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, batch: WindowBatch) -> BatchOutput:
        windows, pieces = batch.ids.shape
        embedded = self._words[batch.ids.ravel()] + self._positions[batch.positions.ravel()]
        first_rows = pieces * np.arange(windows * self._heads).reshape(windows, self._heads, 1)
        inputs = {
            "embedded": embedded,
            "mask": np.where(batch.visible, np.float32(0), np.float32(MASKED))[:, None],
            "targets": batch.targets[:, None],
            "sources": first_rows + batch.sources[:, None],
            "split": np.array([windows, pieces, self._heads, -1]),
            "flat": np.array([-1, pieces]),
        }
        states, attention = self._session.run(None, inputs)
        return BatchOutput(states.reshape(windows, pieces, -1), attention)


class _OnnxGraph:
    def __init__(self, weights: EncoderWeights, config: Mapping[str, Any], damping: NDArray) -> None:
        """The states are divided by `damping` before they are quantised, and the weights make up for it."""
        self._weights, self._damping, self._epsilon = weights, damping, config["layer_norm_eps"]
        self._head_width = config["hidden_size"] // config["num_attention_heads"]
        self._model = helper.make_model(
            helper.make_graph([], "encoder", [], []),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_ONNX_RUNTIME, 1)],
            ir_version=9,
        )

    def build(self, layers: int, watched: int) -> bytes:
        states = self._op("LayerNormalization", "embedded", *self._norm("embeddings"), epsilon=self._epsilon)
        attention = []
        for layer in range(layers):
            mixed, weights = self._attend(states, f"encoder.layer.{layer}.attention")
            states = self._feed_forward(mixed, f"encoder.layer.{layer}")
            if layer >= layers - watched:
                attention.append(self._between_mentions(weights))
        outputs = states, self._op("Concat", *attention, axis=1)
        graph = self._model.graph
        graph.input.extend(helper.make_tensor_value_info(name, kind, None) for name, kind in _INPUTS.items())
        graph.output.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs)
        return self._model.SerializeToString()

    def _attend(self, states: str, name: str) -> tuple[str, str]:
        """The new states, and the attention weights."""
        quantised = self._damped(states)

        def heads(part: str, order: list[int], factor: float = 1.0) -> str:
            table, bias = self._dense(f"{name}.self.{part}")
            values = self._product(quantised, table * (factor * self._damping))
            if part == "query":  # the softmax cancels the keys' bias, and the values' is added below
                values = self._op("Add", values, factor * bias)
            return self._op("Transpose", self._op("Reshape", values, "split"), perm=order)

        queries, keys = heads("query", [0, 2, 1, 3], self._head_width**-0.5), heads("key", [0, 2, 3, 1])
        weights = self._op("Softmax", self._op("Add", self._op("MatMul", queries, keys), "mask"), axis=-1)
        mixed = self._op("MatMul", weights, heads("value", [0, 2, 1, 3]))
        mixed = self._op("Flatten", self._op("Transpose", mixed, perm=[0, 2, 1, 3]), axis=2)
        table, bias = self._dense(f"{name}.output.dense")
        bias += table @ self._weights[f"{name}.self.value.bias"]
        return self._add_and_norm(self._product(self._quantised(mixed), table), bias, states, name), weights

    def _feed_forward(self, states: str, name: str) -> str:
        table, bias = self._dense(f"{name}.intermediate.dense")
        inner = self._product(self._damped(states), table * self._damping)
        inner = self._op("Gelu", self._op("Add", inner, bias), domain=_ONNX_RUNTIME)
        table, bias = self._dense(f"{name}.output.dense")
        return self._add_and_norm(
            self._product(self._quantised(inner, after_gelu=True), table), bias, states, name
        )

    def _between_mentions(self, weights: str) -> str:
        rows = self._op("Gather", self._op("Reshape", weights, "flat"), "sources")
        return self._op("MatMul", rows, "targets")

    def _damped(self, states: str) -> tuple[str, str, NDArray]:
        return self._quantised(self._op("Mul", states, 1 / self._damping))

    def _quantised(self, values: str, after_gelu: bool = False) -> tuple[str, str, NDArray]:
        """Quantise each row. Returns the bytes, each row's scale, and the zero point."""
        zero = np.array(GELU_ZERO if after_gelu else 128, np.uint8)
        steps = 255 - int(zero)
        largest = self._op(
            "ReduceMax", values if after_gelu else self._op("Abs", values), np.array([1]), keepdims=0
        )
        least = np.float32(GELU_FLOOR * steps / GELU_ZERO if after_gelu else 1e-6)
        step = self._op("Div", self._op("Max", largest, np.array(least)), np.array(steps, np.float32))
        zeros = self._op("Expand", zero, self._op("Shape", step))
        quantised = self._op("QuantizeLinear", values, step, zeros, axis=0)
        return quantised, self._op("Unsqueeze", step, np.array([1])), zero

    def _product(self, inputs: tuple[str, str, NDArray], table: NDArray) -> str:
        quantised, row_steps, zero = inputs
        steps = np.maximum(np.abs(table).max(1), 1e-12) / WEIGHT_STEPS
        table = np.round(table / steps[:, None]).astype(np.int8).T
        return self._op(
            "MatMulIntegerToFloat", quantised, table, row_steps, steps, zero, domain=_ONNX_RUNTIME
        )

    def _add_and_norm(self, values: str, bias: NDArray, residual: str, name: str) -> str:
        total = self._op("Add", self._op("Add", values, bias), residual)
        return self._op("LayerNormalization", total, *self._norm(f"{name}.output"), epsilon=self._epsilon)

    def _dense(self, name: str) -> tuple[NDArray, NDArray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _norm(self, name: str) -> tuple[NDArray, NDArray]:
        return self._dense(f"{name}.LayerNorm")

    def _op(self, kind: str, *inputs: str | NDArray, **attributes: Any) -> str:
        """Add a node, and give the name of its output. An array among the inputs is a constant."""
        graph = self._model.graph
        output = f"{kind}{len(graph.node)}"
        names = [value if isinstance(value, str) else f"{output}.{n}" for n, value in enumerate(inputs)]
        for value, name in zip(inputs, names, strict=True):
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(value, name))
        graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output
