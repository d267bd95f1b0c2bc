"""One peer at one job, in a process of its own, so that no two share threads or settings.

It sets up, checks its result and prints a line. Then, for each number of seconds that it reads,
it works that long and prints its median time in milliseconds.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bench_runtimes import RUNTIMES
from yolo_layers import read_model, relative_error

Work = tuple[Callable[[], Any], int]  # and how many things one call does


def read_images(check: str, batch: int) -> np.ndarray:
    """[N,C,H,W], but still channels-last in memory."""
    return np.load(f"{check}/input.npy").repeat(batch, 0).transpose(0, 3, 1, 2)


def check_outputs(outputs: list[Any], check: str, bf16: bool) -> None:
    """Against our fp32 outputs. A wrong layer gives an error near 1."""
    assert len(outputs) == 3
    for i, output in enumerate(outputs):
        ours = np.load(f"{check}/{i}.npy").repeat(len(output), 0).transpose(0, 3, 1, 2)
        error = relative_error(output, ours)
        assert error < (0.2 if bf16 else 1e-3), f"output {i} differs from ours by {error:.2g}"


def inference(peer: str, threads: int, model: str, check: str, batch: int, bf16: bool) -> Work:
    images = read_images(check, batch)
    images = images if peer == "PyTorch" else np.ascontiguousarray(images)
    run = RUNTIMES[peer](Path(model), images.shape, threads, bf16)
    check_outputs(run(images), check, bf16)
    return lambda: run(images), batch


def training(peer: str, threads: int, model: str, check: str, batch: int, bf16: bool) -> Work:
    """Forward, Eq. 4 on the same two boxes as in `yoco bench`, backward and Adam."""
    import torch

    from yolo_torch import detection_loss, forward, to_torch

    torch.set_num_threads(threads)
    network, tensors = read_model(Path(model, "model.safetensors"))
    weights = to_torch(tensors, torch.float32)
    images = torch.from_numpy(read_images(check, batch))
    with torch.no_grad():
        maps = forward(network, weights, images[:1], False)
    check_outputs([maps[name].numpy() for name in network.outputs], check, False)
    optimiser = torch.optim.Adam([w for w in weights.values() if w.requires_grad], 1e-4, fused=True)
    boxes = [[[15, 20, 20, 22, 0], [16, 16, 30, 28, 1]]] * batch

    def step() -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            maps = forward(network, weights, images, True)
        outputs = [maps[name].float() for name in network.outputs]
        detection_loss(network.description["heads"], outputs, boxes, True).backward()
        optimiser.step()
        optimiser.zero_grad()

    step()
    return step, batch


def clustering(peer: str, threads: int, count: int, length: int, side_by_side: bool) -> Work:
    """A batch of maps like those of `yoco bench`. Cutting the tree into groups is left out."""
    from fastcluster import linkage
    from scipy.spatial.distance import pdist, squareform

    random = np.random.default_rng(0)
    batch = -(-16 // threads) * threads
    maps = random.uniform(-1, 1, (batch, length, count))
    maps += random.uniform(-1, 1, (batch, length, 6)) @ random.uniform(-1, 1, (6, count))
    maps = np.maximum(maps, maps / 10).astype(np.float32)

    def cluster(vectors: np.ndarray) -> Any:
        products = vectors.T @ vectors  # NumPy sees the symmetry, and calls syrk
        scales = products.diagonal() ** -0.5
        products *= scales
        products *= scales[:, None]
        distances = np.subtract(1, squareform(products, checks=False), dtype=np.float64)
        return linkage(distances, "average", preserve_input=False)

    few = maps[0, :, :32]
    assert np.allclose(cluster(few), linkage(pdist(few.T, "cosine"), "average"), atol=1e-4)
    each = ThreadPoolExecutor(threads).map if side_by_side else map
    return lambda: list(each(cluster, maps)), batch


def scoring(peer: str, threads: int, truth: str, results: str, ours: float) -> Work:
    """From the two files to the twelve figures."""
    from faster_coco_eval import COCO, COCOeval_faster

    def score() -> None:
        labels = COCO(truth)
        scorer = COCOeval_faster(labels, labels.loadRes(results), "bbox")
        scorer.evaluate()
        scorer.accumulate()
        scorer.summarize()
        assert abs(scorer.stats[0] - ours) < 1e-5, f"AP {scorer.stats[0]}, and ours is {ours}"

    return score, 1


def decoding(peer: str, threads: int, path: str) -> Work:
    from PIL import Image

    def decode() -> None:
        with Image.open(path) as image:
            image.load()

    return decode, 1


def median_milliseconds(work: Callable[[], Any], seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever a library prints is no reply
    jobs: list[Callable[..., Work]] = [inference, training, clustering, scoring, decoding]
    work, count = {job.__name__: job for job in jobs}[sys.argv[1]](**json.loads(sys.argv[2]))
    print(0, file=replies)
    for line in sys.stdin:
        print(median_milliseconds(work, float(line)) / count, file=replies)
    os._exit(0)  # some runtimes crash while they are taken apart


if __name__ == "__main__":
    main()
