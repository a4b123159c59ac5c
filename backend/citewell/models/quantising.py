"""Make a graph's weights int8.

These are the weights and operators that ONNX Runtime's `quantize_dynamic` gives with `per_channel` and `reduce_range`.
That function goes through the columns one by one in Python, which was most of an export's time.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node

# With all eight bits, the products overflow on CPUs that lack VNNI.
_LARGEST_WEIGHT = 64


def quantise(source: Path, target: Path) -> None:
    model = onnx.load(source)
    graph = model.graph
    floats = {each.name: each for each in graph.initializer if each.data_type == TensorProto.FLOAT}
    matrices = {name for name, each in floats.items() if len(each.dims) == 2}
    stored: dict[str, NDArray[Any]] = {}
    nodes: dict[str, Any] = {}
    for node in graph.node:
        replacement = [node]
        if node.op_type == "MatMul" and node.input[1] in matrices:
            names = _parts(f"{node.input[1]}/columns")
            stored.update(zip(names, _by_column(numpy_helper.to_array(floats[node.input[1]])), strict=True))
            replacement = _product(node, *names)
        elif node.op_type == "Gather" and node.input[0] in matrices:
            names = _parts(f"{node.input[0]}/table")
            stored.update(zip(names, _as_a_whole(numpy_helper.to_array(floats[node.input[0]])), strict=True))
            replacement = _look_up(node, *names)
        # By output, so that an input to several products is quantised once.
        nodes.update((each.output[0], each) for each in replacement)

    replaced = matrices & (_inputs(graph.node) - _inputs(nodes.values()))
    weights = [each for each in graph.initializer if each.name not in replaced]
    weights += [numpy_helper.from_array(values, name) for name, values in stored.items()]
    smaller = onnx.helper.make_graph(list(nodes.values()), graph.name, graph.input, graph.output, weights)
    model = onnx.helper.make_model(smaller, ir_version=model.ir_version, opset_imports=model.opset_import)
    # External data is mapped, not copied, at load.
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}.data")


def _inputs(nodes: Iterable[Any]) -> set[str]:
    return {name for node in nodes for name in node.input}


def _parts(name: str) -> tuple[str, str, str]:
    return f"{name}/quantised", f"{name}/scale", f"{name}/zero"


def _by_column(weights: NDArray[np.float32]) -> tuple[NDArray[Any], ...]:
    scale = np.abs(weights).max(axis=0) / _LARGEST_WEIGHT
    scale[scale < np.finfo(np.float32).tiny] = 1
    return np.rint(weights / scale).astype(np.int8), scale, np.zeros(len(scale), np.int8)


def _as_a_whole(table: NDArray[np.float32]) -> tuple[NDArray[Any], ...]:
    low, high = table.min(initial=0), table.max(initial=0)
    scale = np.array(float(high - low) / 255 or 1, np.float32)
    zero = np.rint(-low / scale)
    return (np.rint(table / scale) + zero).clip(0, 255).astype(np.uint8), scale, np.array(zero, np.uint8)


def _product(node: Any, weights: str, scale: str, zero: str) -> list[Any]:
    given, given_scale, given_zero = _parts(node.input[0])
    integers, unscaled, both_scales = (f"{node.output[0]}/{step}" for step in ("integers", "unscaled", "scales"))
    return [
        make_node("DynamicQuantizeLinear", [node.input[0]], [given, given_scale, given_zero]),
        make_node("Mul", [given_scale, scale], [both_scales]),
        make_node("MatMulInteger", [given, weights, given_zero, zero], [integers]),
        make_node("Cast", [integers], [unscaled], to=TensorProto.FLOAT),
        make_node("Mul", [unscaled, both_scales], node.output),
    ]


def _look_up(node: Any, table: str, scale: str, zero: str) -> list[Any]:
    rows = f"{node.output[0]}/rows"
    gather = make_node("Gather", [table, node.input[1]], [rows])
    gather.attribute.extend(node.attribute)
    return [gather, make_node("DequantizeLinear", [rows, scale, zero], node.output)]
