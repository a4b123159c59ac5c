"""No GPU takes part: ONNX Runtime is only made to say that it has one, and does the sums on the CPU."""

import numpy as np
import onnx
import onnxruntime
import pytest

from citewell.core.config import Config
from citewell.models.gpu import with_float_products
from citewell.models.graph import Graph
from citewell.models.manifest import DEFAULT_MODELS, DEFAULT_RERANKER, ENTAILER, GRAPH_FILE, export_folder

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
PAIR = "Who signs for a parcel?", "Parcels arrive at noon, and the front desk signs for them."

pytestmark = pytest.mark.usefixtures("models")


def result_of(task, name):
    graph = Graph(export_folder(Config().cache, task, name))
    return graph.run(graph.tokenizer.encode(*PAIR))


def pretend_cuda(monkeypatch, state):
    """Gives the list of the providers that each run was meant for."""
    runs = []

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers):
            if providers == [CUDA] and state == "out of memory":
                raise RuntimeError("CUDA failure 2: out of memory")
            self.asked_for = providers
            super().__init__(graph, options, providers=[CPU])

        def get_providers(self):
            return self.asked_for if state == "works" else [CPU]

        def run(self, *arguments):
            runs.extend(self.asked_for)
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU] if state == "absent" else [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return runs


@pytest.mark.parametrize(
    ("state", "provider", "logged"),
    [("works", CUDA, ""), ("absent", CPU, ""), ("no device", CPU, "did not start"), ("out of memory", CPU, "memory")],
)
def test_a_model_runs_on_a_gpu_that_works_and_else_on_the_cpu(monkeypatch, caplog, state, provider, logged):
    runs = pretend_cuda(monkeypatch, state)

    (logit,) = result_of("reranker", DEFAULT_RERANKER)

    assert runs == [provider]
    assert logit > 3
    assert logged in caplog.text if logged else "CPU" not in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize(("task", "name"), [*DEFAULT_MODELS, ("entailer", ENTAILER)])
def test_the_graph_for_a_gpu_has_no_int8_products_and_the_same_results(monkeypatch, task, name):
    graph = onnx.load_from_string(with_float_products(export_folder(Config().cache, task, name) / GRAPH_FILE)).graph
    expected = result_of(task, name)
    runs = pretend_cuda(monkeypatch, "works")

    actual = result_of(task, name)

    assert not {node.op_type for node in graph.node} & {"MatMulInteger", "DynamicQuantizeLinear"}
    assert runs == [CUDA]
    assert np.linalg.norm(actual - expected) < 0.2 * np.linalg.norm(expected)
