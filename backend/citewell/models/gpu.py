"""Running an exported model on an NVIDIA GPU, which takes the onnxruntime-gpu package in place of onnxruntime."""

import logging
from pathlib import Path

import onnxruntime

_CUDA = "CUDAExecutionProvider"

logger = logging.getLogger(__name__)


def has_gpu_build() -> bool:
    return _CUDA in onnxruntime.get_available_providers()


def session_on_gpu(graph_file: Path) -> onnxruntime.InferenceSession | None:
    """None if there is no GPU that takes the model."""
    if not has_gpu_build():
        return None
    options = onnxruntime.SessionOptions()
    # So that the weights are widened once, when they are loaded.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    try:
        onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(with_float_products(graph_file), options, providers=[_CUDA])
    except Exception as error:  # ONNX Runtime has no narrower common base.
        logger.warning("%s runs on the CPU, since the GPU did not take it: %s", graph_file.parent.name, error)
        return None
    # Without a device or its libraries, ONNX Runtime takes the CPU by itself, where the int8 graph is the faster.
    if _CUDA not in session.get_providers():
        logger.warning("%s runs on the CPU, since CUDA did not start.", graph_file.parent.name)
        return None
    logger.info("%s runs on the GPU.", graph_file.parent.name)
    return session


def with_float_products(graph_file: Path) -> bytes:
    """The same weights, multiplied as floats. The exporter's int8 operators are made for CPUs."""
    import onnx
    from onnx.helper import make_node

    model = onnx.load(graph_file)
    makers = {name: node for node in model.graph.node for name in node.output}
    users = {name: node for node in model.graph.node for name in node.input}
    widened = {}
    for product in [node for node in model.graph.node if node.op_type == "MatMulInteger"]:
        # The exporter writes Cast(MatMulInteger(quantised input, weights)) * (the input's scale * the weights').
        quantised, weights, _, zero_point = product.input
        result = users[users[product.output[0]].output[0]]
        scale = makers[result.input[1]].input[1]
        name = f"{product.output[0]}_weights"
        widened[result.output[0]] = [
            make_node("DequantizeLinear", [weights, scale, zero_point], [name], axis=-1),
            make_node("MatMul", [makers[quantised].input[0], name], result.output),
        ]

    needed, kept = {output.name for output in model.graph.output}, []
    for node in reversed([new for old in model.graph.node for new in widened.get(old.output[0], [old])]):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(node)
    model.graph.ClearField("node")
    model.graph.node.extend(reversed(kept))
    return bytes(model.SerializeToString())
