"""Each peer's inference at its best settings. A runtime is imported only when it is loaded."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Shape = tuple[int, ...] | None  # [N,C,H,W], or None for any
Run = Callable[[np.ndarray], list[Any]]  # from images to the heads' outputs, all [N,C,H,W]


def load_pytorch(folder: Path, shape: Shape, threads: int, bf16: bool) -> Run:
    import torch

    from yolo_layers import folded, read_model
    from yolo_torch import forward

    torch.set_num_threads(threads)
    dtype = torch.bfloat16 if bf16 else torch.float32
    network, tensors = read_model(folder / "model.safetensors")
    weights = {}
    for name in (layer.name for layer in network.layers if layer.kind in ("block", "output")):
        kernel, bias = (torch.from_numpy(part).to(dtype) for part in folded(tensors, name))
        weights[f"{name}.weight"] = kernel.contiguous(memory_format=torch.channels_last)
        weights[f"{name}.bias"] = bias

    def run(images: np.ndarray) -> list[Any]:
        with torch.inference_mode():
            x = torch.from_numpy(images).to(dtype, memory_format=torch.channels_last)
            maps = forward(network, weights, x, False)
            return [maps[name].float().numpy() for name in network.outputs]

    return run


def load_onnx_runtime(folder: Path, shape: Shape, threads: int, bf16: bool) -> Run:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    for name, axis in {"batch": 0, "height": 2, "width": 3}.items():
        if shape:
            options.add_free_dimension_override_by_name(name, shape[axis])
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
    return lambda images: session.run(None, {"image": images})


def load_openvino(folder: Path, shape: Shape, threads: int, bf16: bool) -> Run:
    # Its model converter is slow to import, and reports each import to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    core = openvino.Core()
    model = core.read_model(folder / "model.onnx")
    if shape:
        model.reshape(list(shape))
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,
        "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
    }
    compiled = core.compile_model(model, "CPU", settings)
    if "ONEDNN_MAX_CPU_ISA" in os.environ:
        kernels = [
            op.get_rt_info()["primitiveType"].astype(str)
            for op in compiled.get_runtime_model().get_ops()
        ]
        assert not any("conv_avx512" in kernel for kernel in kernels), "not held to AVX2"
    request = compiled.create_infer_request()
    return lambda images: list(
        request.infer(images, share_inputs=True, share_outputs=True).values()
    )


def load_ncnn(folder: Path, shape: Shape, threads: int, bf16: bool) -> Run:
    import ncnn

    outputs = json.loads((folder / "model.json").read_text())["outputs"]
    net, pools = ncnn.Net(), (ncnn.UnlockedPoolAllocator(), ncnn.PoolAllocator())
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = False
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    net.opt.use_bf16_storage = bf16
    net.load_param(str(folder / "model.param"))
    net.load_model(str(folder / "model.bin"))

    def run_one(image: np.ndarray) -> list[Any]:
        with net.create_extractor() as extractor:
            extractor.set_blob_allocator(pools[0])
            extractor.set_workspace_allocator(pools[1])
            extractor.input("image", ncnn.Mat(image).clone())
            return [np.array(extractor.extract(name)[1]) for name in outputs]

    return lambda images: [np.stack(head) for head in zip(*map(run_one, images), strict=True)]


RUNTIMES = {
    "PyTorch": load_pytorch,
    "ONNX Runtime": load_onnx_runtime,
    "OpenVINO": load_openvino,
    "ncnn": load_ncnn,
}
