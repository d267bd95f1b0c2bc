"""What `yoco detect IMAGES --sun 270 --json OUT` does for grey images of one tile, on a peer.

Usage: bench_detect.py RUNTIME THREADS MODEL_FOLDER OUT IMAGES
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench_runtimes import RUNTIMES, Run

CONFIDENCE, OVERLAP, SLACK = 0.25, 0.45, 0.2


def sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)


def levels(picture: np.ndarray, last: int) -> Iterator[np.ndarray]:
    """The picture, and each half of that until one fits in `last`."""
    yield picture
    while max(picture.shape) > last:
        picture = np.pad(picture, [(0, side % 2) for side in picture.shape], "edge")
        rows = picture[::2] + picture[1::2]
        picture = (rows[:, ::2] + rows[:, 1::2]) / 4
        yield picture


def prepare(picture: np.ndarray) -> np.ndarray:
    normalised = (picture - picture.mean()) / np.sqrt(picture.var() + 0.004**2)
    return np.pad(normalised, [(0, -side % 32) for side in picture.shape])[None, None]


def decode(head: dict[str, Any], output: np.ndarray) -> np.ndarray:
    """Rows of left, top, right, bottom, score and class."""
    raw = output.reshape(len(head["anchors"]), -1, *output.shape[2:])
    anchor, row, column = np.nonzero(raw[:, 4] >= np.log(CONFIDENCE / (1 - CONFIDENCE)))
    raw = raw[anchor, :, row, column]
    cells = np.column_stack([column, row]) + 0.5 + head["reach"] * (sigmoid(raw[:, :2]) - 0.5)
    centres, halves = (
        cells * head["stride"],
        np.exp(raw[:, 2:4]) * np.array(head["anchors"])[anchor] / 2,
    )
    scores = sigmoid(raw[:, 4:5]) * sigmoid(raw[:, 5:])
    box, kind = np.nonzero(scores >= CONFIDENCE)
    return np.column_stack(
        [(centres - halves)[box], (centres + halves)[box], scores[box, kind], kind]
    )


def suppress(rows: np.ndarray) -> np.ndarray:
    rows = rows[np.argsort(-rows[:, 4])]
    sides = np.minimum(rows[:, None, 2:4], rows[:, 2:4]) - np.maximum(
        rows[:, None, :2], rows[:, :2]
    )
    shared = sides[..., 0].clip(0) * sides[..., 1].clip(0)
    areas = shared.diagonal()
    rivals = (shared > OVERLAP * (areas[:, None] + areas - shared)) & (rows[:, 5:] == rows[:, 5])
    kept = np.ones(len(rows), bool)
    for i in range(len(rows)):
        if kept[i]:
            kept[i + 1 :] &= ~rivals[i, i + 1 :]
    return rows[kept]


class Detector:
    """For many images, it pays OpenVINO to compile the network for each size."""

    def __init__(self, runtime: str, threads: int, folder: Path, many: bool) -> None:
        self.description = json.loads((folder / "model.json").read_text())
        self.load = lambda shape: RUNTIMES[runtime](folder, shape, threads, False)
        self.fixed_shapes = many and runtime == "OpenVINO"
        self.runs: dict[Any, Run] = {}

    def run(self, images: np.ndarray) -> list[Any]:
        shape = images.shape if self.fixed_shapes else None
        if shape not in self.runs:
            self.runs[shape] = self.load(shape)
        return self.runs[shape](images)

    def detect(self, path: Path) -> np.ndarray:
        found, last = [], self.description["width"]
        for level, picture in enumerate(levels(np.asarray(Image.open(path), "f4") / 255, last)):
            outputs = self.run(prepare(picture))
            rows = np.concatenate(list(map(decode, self.description["heads"], outputs)))
            rows[:, :4] = rows[:, :4].clip(0, picture.shape[::-1] * 2)
            side = (rows[:, 2:4] - rows[:, :2]).max(1)
            fits = (side <= last / 2 * (1 + SLACK)) | (max(picture.shape) <= last)
            rows = rows[fits & (side >= (last / 4 * (1 - SLACK) if level else 1))]
            rows[:, :4] *= 2**level
            found.append(suppress(rows))
        return suppress(np.concatenate(found))


def main() -> None:
    runtime, threads, folder, out, images = sys.argv[1:]
    paths = sorted(Path(images).iterdir()) if Path(images).is_dir() else [Path(images)]
    detector = Detector(runtime, int(threads), Path(folder), len(paths) > 1)
    results = [
        {
            "image_id": int(path.stem),
            "file_name": path.name,
            "category_id": int(kind),
            "category_name": detector.description["classes"][int(kind)],
            "bbox": [left, top, right - left, bottom - top],
            "score": score,
        }
        for path in paths
        for left, top, right, bottom, score, kind in detector.detect(path).round(4).tolist()
    ]
    Path(out).write_text(json.dumps(results))
    os._exit(0)  # some runtimes crash while they are taken apart


if __name__ == "__main__":
    main()
