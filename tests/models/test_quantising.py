import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper, parser

from citewell.models.quantising import quantise

GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
small (int64[1, tokens] ids) => (float[1, tokens, 64] result) {
    rows = Gather(table, ids)
    first = MatMul(rows, shared)
    second = MatMul(rows, with_an_empty_column)
    sum = Add(first, second)
    third = MatMul(sum, shared)
    result = Add(third, bias)
}
"""


@pytest.mark.slow
def test_the_int8_graph_gives_what_onnx_runtimes_own_quantiser_gives(tmp_path):
    from onnxruntime.quantization import QuantType, quantize_dynamic

    shapes = {"table": (50, 64), "shared": (64, 64), "with_an_empty_column": (64, 64), "bias": (64,)}
    random = np.random.default_rng(0)
    weights = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    weights["with_an_empty_column"][:, 3] = 0
    model = parser.parse_model(GRAPH)
    model.graph.initializer.extend(numpy_helper.from_array(values, name) for name, values in weights.items())
    original, ours, theirs = (tmp_path / f"{name}.onnx" for name in ("original", "ours", "theirs"))
    onnx.save(model, original)

    quantise(original, ours)

    quantize_dynamic(original, theirs, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
    ids = {"ids": np.arange(50)[None]}
    actual, expected = (onnxruntime.InferenceSession(path).run(None, ids)[0] for path in (ours, theirs))
    assert actual == pytest.approx(expected, abs=1e-3)
    assert sum(path.stat().st_size for path in tmp_path.glob("ours*")) < original.stat().st_size / 2
