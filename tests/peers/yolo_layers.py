"""A model file as a plain list of layers, from which each peer builds its own copy."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

NORM_EPSILON = 1e-5


class Layer(NamedTuple):
    """A "block" (convolution, batch norm, activation), "output", "add", "upsample" or "concat"."""

    kind: str
    name: str
    inputs: tuple[str, ...]
    stride: int = 1


class Network:
    """Darknet-53 and three heads, after table 1 of the YOLOv3 paper. Widths are in the weights."""

    def __init__(self, notes: dict[str, str]) -> None:
        self.description: dict[str, Any] = json.loads(notes["description"])
        pattern = r"blocks ([\d ]+) heads .* pairs (\d) slope (\S+)"
        blocks, pairs, slope = re.findall(pattern, notes["architecture"])[0]
        self.slope = float(slope)
        self.layers: list[Layer] = []
        self.hidden: list[str] = []
        self.outputs: list[str] = []

        x, stages = self.add("block", "image"), []
        for count in map(int, blocks.split()):
            x = self.add("block", x, stride=2)
            for _ in range(count):
                x = self.add("add", self.add("block", self.add("block", x)), x)
            stages.append(x)
        self.backbone = narrow = x
        for head in range(3):
            if head:
                coarse = self.add("upsample", self.add("block", narrow))
                x = self.add("concat", coarse, stages[-1 - head])
            for _ in range(int(pairs)):
                narrow = self.add("block", x)
                x = self.add("block", narrow)
            self.hidden.append(x)
            self.outputs.append(self.add("output", x))

    def add(self, kind: str, *inputs: str, stride: int = 1) -> str:
        weighted = ("block", "output")
        number = sum(layer.kind in weighted for layer in self.layers)
        name = f"conv{number}" if kind in weighted else f"{kind}{len(self.layers)}"
        self.layers.append(Layer(kind, name, inputs, stride))
        return name


def read_model(path: Path) -> tuple[Network, dict[str, np.ndarray]]:
    with safe_open(path, "numpy") as file:
        names = file.keys()
        return Network(file.metadata()), {name: file.get_tensor(name) for name in names}


def folded(tensors: dict[str, np.ndarray], name: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution's weights [filters, inputs, size, size] and bias, with its batch norm."""
    own = {k.split(".")[1]: v.astype("f4") for k, v in tensors.items() if k.startswith(name + ".")}
    weights, bias = own["weight"], own.get("bias")
    if bias is None:
        scale = own["scale"] / np.sqrt(own["variance"] + NORM_EPSILON)
        weights, bias = weights * scale, own["shift"] - own["mean"] * scale
    return np.ascontiguousarray(weights.transpose(3, 2, 0, 1)), bias


def relative_error(actual: Any, expected: Any) -> float:
    """In the L2 norm."""
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
