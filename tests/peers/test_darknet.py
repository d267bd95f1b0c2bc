"""Converted Darknet networks against OpenCV's DNN module, which reads the same two files."""

import json
import re
import struct
import subprocess

import cv2
import numpy as np
import pytest

FASTEST = "models/yolo-fastest-1.1/yolo-fastest-1.1"
MOBILENET = "models/mobilenetv2-yolov3-nano-coco/MobileNetV2-YOLOv3-Nano-coco"
STOCK = "models/darknet-stock"
HEADER = struct.pack("<iiiq", 0, 2, 0, 32013312)


def yoco(build, *words):
    result = subprocess.run([build / "yoco", *map(str, words)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result


def convolutions(cfg):
    """For each: its filters, the inputs that one filter sees, and whether it has batch norm."""
    widths = []
    for section in re.sub("#.*", "", cfg.read_text()).split("[")[2:]:
        options = dict(re.findall(r"(\w+) *= *(.*)", section))
        width = widths[-1] if widths else 3
        if section.startswith("convolutional"):
            inputs = width // int(options.get("groups", 1)) * int(options["size"]) ** 2
            width = int(options["filters"])
            yield width, inputs, options.get("batch_normalize") == "1"
        elif section.startswith("route"):
            width = sum(widths[int(layer)] for layer in options["layers"].split(","))
        widths.append(width)


def random_weights(cfg, layer_count=None):
    random = np.random.default_rng(0)
    parts = []
    for filters, inputs, normalised in list(convolutions(cfg))[:layer_count]:
        parts.append(random.normal(0, 0.1, filters))
        if normalised:
            parts += [random.uniform(*span, filters) for span in [(0.7, 1), (-0.1, 0.1), (0.7, 1)]]
        parts.append(random.standard_normal(filters * inputs, np.float32) / inputs**0.5)
    return HEADER + np.concatenate(parts, dtype="<f4").tobytes()


def with_darknet_epsilon(cfg, weights):
    """Darknet adds 1e-5 to a variance and OpenCV 1e-6, so this adds the difference."""
    values, start = np.frombuffer(weights, "<f4", offset=len(HEADER)).copy(), 0
    for filters, inputs, normalised in convolutions(cfg):
        if normalised:
            values[start + 3 * filters : start + 4 * filters] += 9e-6
        start += filters * (inputs + (4 if normalised else 1))
    return HEADER + values.tobytes()


def opencv_heads(cfg, weights, image):
    network = cv2.dnn.readNetFromDarknet(np.fromfile(cfg, np.uint8), np.frombuffer(weights, "u1"))
    network.setInput(np.ascontiguousarray(image.transpose(0, 3, 1, 2)))
    layers = [int(name.split("_")[1]) for name in network.getUnconnectedOutLayersNames()]
    heads = network.forward([f"conv_{layer - 1}" for layer in sorted(layers)])
    return [head.transpose(0, 2, 3, 1) for head in heads]


def largest_error(build, folder, heads, image):
    """Of any of our raw outputs, as a share of its head's largest."""
    np.save(folder / "image.npy", image)
    paths = yoco(build, "run", folder / "x.safetensors", folder / "image.npy", "--out", folder)
    ours = [np.load(path) for path in paths.stdout.splitlines()]
    assert [head.shape for head in ours] == [head.shape for head in heads]
    return max(abs(a - b).max() / abs(b).max() for a, b in zip(ours, heads, strict=True))


def dog(data, width, height):
    image = cv2.imread(str(data / STOCK / "dog.jpg"))[..., ::-1]
    return cv2.resize(image, (width, height))[None].astype(np.float32) / 255


@pytest.mark.parametrize(
    "name", [FASTEST, MOBILENET, f"{STOCK}/yolov3", f"{STOCK}/yolov3-tiny", f"{STOCK}/yolov3-spp"]
)
def test_raw_outputs_equal_opencv(build, data, tmp_path, name):
    cfg, trained = data / f"{name}.cfg", data / f"{name}.weights"
    weights = trained.read_bytes() if trained.exists() else random_weights(cfg)
    (tmp_path / "x.weights").write_bytes(weights)
    yoco(build, "convert", cfg, tmp_path / "x.weights", "--out", tmp_path / "x.safetensors")
    image = dog(data, 320, 320 if trained.exists() else 256)
    as_is, matched = (
        largest_error(build, tmp_path, opencv_heads(cfg, file, image), image)
        for file in (weights, with_darknet_epsilon(cfg, weights))
    )
    print(f"{cfg.name}: {as_is:.1e} as it is, {matched:.1e} with equal epsilons")
    assert as_is < 3e-3
    assert matched < 2e-5


@pytest.mark.parametrize("flags", [[], ["--half"]])
def test_finds_what_darknet_finds(build, data, tmp_path, flags):
    files = [data / f"{FASTEST}.cfg", data / f"{FASTEST}.weights", data / STOCK / "coco.names"]
    model = tmp_path / "x.safetensors"
    yoco(build, "convert", *files, "--out", model, *flags)
    found = yoco(build, "detect", "--model", model, data / STOCK / "dog.jpg", "--json", "-")
    # Darknet lines up the corner pixels' centres as it resizes; we line up the images' edges.
    expected = [("car", 0.88, [454, 78, 230, 102]), ("dog", 0.65, [122, 222, 244, 295])]
    for box, (name, score, place) in zip(json.loads(found.stdout)[:2], expected, strict=True):
        assert box["category_name"] == name
        assert box["score"] == pytest.approx(score, abs=0.02)
        assert box["bbox"] == pytest.approx(place, abs=2.5)


@pytest.mark.parametrize(
    ("layer_count", "size", "left_out"),
    [(None, 248_007_048, "conv58, conv66, conv74"), (52, 162_482_580, "conv52 to conv74")],
)
def test_yolov3_starts_from_darknet(build, data, tmp_path, layer_count, size, left_out):
    """The sizes are those of yolov3.weights and of darknet53.conv.74."""
    weights = random_weights(data / STOCK / "yolov3.cfg", layer_count)
    assert len(weights) == size
    (tmp_path / "start").write_bytes(weights)
    yoco(build, "simulate", "--out", tmp_path / "data", "--count", 2, "--size", 64)
    flags = ["--arch", "yolov3", "--recipe", "paper", "--size", 64, "--batch", 1, "--steps", 1]
    paths = ["--source", tmp_path / "data", "--init", tmp_path / "start", "--out", tmp_path / "run"]
    assert f"layers: {left_out}\n" in yoco(build, "train", *flags, *paths).stderr
    assert "61,534,504" in yoco(build, "inspect", tmp_path / "run/best.safetensors").stdout
