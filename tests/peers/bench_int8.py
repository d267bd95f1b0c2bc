"""Our int8 runner beside LiteRT with XNNPACK and OpenVINO, on the same .tflite and threads."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bench_contest import Contest, Entrant, OurBenchmark

LITERT_TARGET, OPENVINO_TARGET = 1.5, 1.0

# The peers fuse ReLU more readily than the leaky kind, so YOLOv3 is timed with both.
MODELS = {
    "yolov3": "yolov3",
    "yolov3-relu": "yolov3 widths 32 64 128 256 512 1024 blocks 1 2 8 8 4 "
    "heads 512 256 128 pairs 3 slope 0",
    "shipped": None,
}


class Call(Entrant):
    """A function in this process."""

    def __init__(self, name: str, work: Callable[[], object]) -> None:
        super().__init__(name, [])
        self.work = work

    def prepare(self) -> None:
        self.work()

    def milliseconds(self, seconds: float) -> float:
        times: list[float] = []
        while sum(times) < seconds:
            start = time.perf_counter()
            self.work()
            times.append(time.perf_counter() - start)
        time.sleep(0.05)  # until its threads have stopped spinning
        return 1e3 * statistics.median(times)


def peers(path: Path, threads: int) -> list[Entrant]:
    # Its model converter is slow to import, and reports each import to its makers.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    import openvino

    litert = Interpreter(model_path=str(path), num_threads=threads)  # XNNPACK is its default
    litert.allocate_tensors()
    (details,) = litert.get_input_details()
    values = np.random.default_rng(0).integers(-128, 128, details["shape"], np.int8)
    litert.set_tensor(details["index"], values)

    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    compiled = openvino.Core().compile_model(path, "CPU", settings)
    request = compiled.create_infer_request()
    request.set_input_tensor(openvino.Tensor(values))
    layers = [op.get_rt_info() for op in compiled.get_runtime_model().get_ops()]
    kernels = [
        layer["primitiveType"].astype(str)
        for layer in layers
        if layer["layerType"].astype(str) == "Convolution"
    ]
    in_int8 = sum(kernel.lower().endswith(("i8", "u8")) for kernel in kernels)
    return [
        Call("LiteRT", litert.invoke),
        Call(
            f"OpenVINO ({in_int8} of {len(kernels)} convolutions in int8)",
            lambda: request.infer(share_outputs=True),
        ),
    ]


def export(build: Path, architecture: str | None, folder: Path) -> Path:
    def run(*words: Any) -> None:
        subprocess.run([str(word) for word in words], check=True, capture_output=True)

    model, path = folder / "model.safetensors", folder / "model.tflite"
    run(build / "yoco", "simulate", "--out", folder / "images", "--count", 1)
    if architecture:
        run(build / "tests/peers/random_model", architecture, model)
    flags = ["--model", model] if architecture else []
    run(build / "yoco", "export", *flags, "--calibrate", folder / "images/images", "--out", path)
    return path


def compare(build: Path, name: str, path: Path, threads: int) -> None:
    ours = OurBenchmark(build / "yoco", f"int8/{path}", ["--threads", threads])
    contest = Contest(ours, peers(path, threads))
    contest.hold(3, 0.5)
    our_time = statistics.median(ours.times)
    for peer, target in zip(contest.peers, (LITERT_TARGET, OPENVINO_TARGET), strict=True):
        peer_time = statistics.median(peer.times)
        ratio = peer_time / our_time
        verdict = "met" if ratio >= target else "MISSED"
        print(
            f"{name:<18}{our_time:>8.3g}{ratio:>7.2f}x{target:>7g}x {verdict:<8}"
            f"{peer.name} {peer_time:.3g}",
            flush=True,
        )


def main() -> None:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="in place of the usual exports")
    parser.add_argument("--threads", type=int, default=cores)
    options = parser.parse_args()
    build = Path(os.environ.get("BUILD", "build")).resolve()
    print(f"Medians in ms, for one image of 416 px. Threads: {options.threads}.")
    print(f"{'int8':<18}{'yoco':>8}{'ratio':>8}{'target':>8}{'':9}peer", flush=True)
    for path in options.files:
        compare(build, path.stem, path, options.threads)
    for name, architecture in {} if options.files else MODELS.items():
        with tempfile.TemporaryDirectory() as folder:
            compare(build, name, export(build, architecture, Path(folder)), options.threads)


if __name__ == "__main__":
    main()
