"""Either half of SigLIP 2 as an ONNX graph, built from its published weights without PyTorch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from har_ros.observations import EMBEDDING_WIDTH as WIDTH
from har_ros.skeleton import Array
from har_ros.vision.encoders import SIDE_PX, TOKENS

LAYERS, HEADS, EPSILON = 12, 12, 1e-6
PATCH_PX = 16
LEVELS = 63  # of a weight, each way. With more, the sums of a processor without VNNI overflow
OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
IR_VERSION = 8
Weights = Mapping[str, Array]


def read_weights(header: Path, part: Path, first_byte: int, prefix: str) -> Weights:
    """The tensors named `prefix`, from a safetensors file's header and its bytes from `first_byte` on."""
    entries, start = json.loads(header.read_bytes()[8:]), header.stat().st_size - first_byte
    return {
        name.removeprefix(prefix): np.memmap(part, "<f4", "r", start + one["data_offsets"][0], tuple(one["shape"]))
        for name, one in entries.items()
        if name.startswith(prefix)
    }


def image_half(weights: Weights, is_quantised: bool) -> bytes:
    """From (1, 3, 224, 224) RGB in -1 to 1, to a (1, 1, WIDTH) embedding."""
    graph = Graph(weights, is_quantised)
    kernel, bias = (graph.weight(f"embeddings.patch_embedding.{part}") for part in ("weight", "bias"))
    patches = graph.reshape(graph.add("Conv", "input", kernel, bias, strides=[PATCH_PX] * 2), 1, WIDTH, -1)
    x = graph.norm(graph.encoder(graph.add("Transpose", patches, perm=[0, 2, 1])), "post_layernorm")
    projections = zip(
        *(np.split(weights[f"head.attention.in_proj_{part}"], 3) for part in ("weight", "bias")), strict=True
    )
    inputs = (graph.weight("head.probe"), x, x)
    pooled = graph.attention(*(graph.product(one, *own) for one, own in zip(inputs, projections, strict=True)))
    x = graph.linear(pooled, "head.attention.out_proj")
    return graph.serialised(
        graph.add("Add", x, graph.mlp(graph.norm(x, "head.layernorm"), "head.mlp")), 3, SIDE_PX, SIDE_PX
    )


def text_half(weights: Weights) -> bytes:
    """From the (1, TOKENS, WIDTH) embeddings of a phrase's tokens, to the same shape. The last is the phrase's."""
    graph = Graph(weights, is_quantised=False)
    return graph.serialised(graph.linear(graph.norm(graph.encoder("input"), "final_layer_norm"), "head"), TOKENS, WIDTH)


class Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Weights, is_quantised: bool) -> None:
        self._weights, self._is_quantised = weights, is_quantised
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def encoder(self, x: str) -> str:
        x = self.add("Add", x, self.weight("embeddings.position_embedding.weight"))
        for layer in (f"encoder.layers.{number}" for number in range(LAYERS)):
            normed = self.norm(x, f"{layer}.layer_norm1")
            attended = self.attention(*(self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"))
            x = self.add("Add", x, self.linear(attended, f"{layer}.self_attn.out_proj"))
            x = self.add("Add", x, self.mlp(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp"))
        return x

    def attention(self, queries: str, keys: str, values: str) -> str:
        return self.add("MultiHeadAttention", queries, keys, values, domain="com.microsoft", num_heads=HEADS)

    def mlp(self, x: str, name: str) -> str:
        return self.linear(self.add("FastGelu", self.linear(x, f"{name}.fc1"), domain="com.microsoft"), f"{name}.fc2")

    def norm(self, x: str, name: str) -> str:
        return self.add(
            "LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), epsilon=EPSILON
        )

    def linear(self, x: str, name: str) -> str:
        return self.product(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def product(self, x: str, matrix: Array, bias: Array) -> str:
        """With an (outputs, inputs) `matrix`."""
        product = self._in_8_bits(x, matrix) if self._is_quantised else self.add("MatMul", x, self.constant(matrix.T))
        return self.add("Add", product, self.constant(bias))

    def _in_8_bits(self, x: str, matrix: Array) -> str:
        """Each token has its own scale, or the few huge ones would drown the others."""
        peaks, scales = (
            self.add("ReduceMax", self.add("Abs", x), axes=[-1]),
            np.abs(matrix).max(axis=1) / LEVELS + 1e-12,
        )
        levels = self.constant(np.rint(matrix.T / scales).astype(np.int8))
        inputs = self.add("Div", x, peaks), levels, self.constant(scales), self.constant(np.zeros(len(scales), np.int8))
        return self.add("Mul", self.add("DynamicQuantizeMatMul", *inputs, domain="com.microsoft"), peaks)

    def reshape(self, x: str, *shape: int) -> str:
        return self.add("Reshape", x, self.constant(np.array(shape, np.int64)))

    def weight(self, name: str) -> str:
        return self.constant(self._weights[name])

    def constant(self, values: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"node{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def serialised(self, output: str, *input_shape: int) -> bytes:
        ends: dict[str, list[int | None]] = {"input": [1, *input_shape], output: [1, None, WIDTH]}
        inputs, outputs = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, ends[name])] for name in ends)
        graph = helper.make_graph(self._nodes, "siglip2", inputs, outputs, self._constants)
        return bytes(helper.make_model(graph, opset_imports=OPSETS, ir_version=IR_VERSION).SerializeToString())
