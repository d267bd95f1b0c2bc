"""A step of YOCO, the optimiser and saved models against PyTorch in double precision."""

import subprocess

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from scipy.spatial.distance import pdist, squareform

from test_cluster import peer_groups
from yolo_layers import read_model, relative_error
from yolo_torch import detection_loss, domain_loss, forward, group_means, to_torch

# Large enough that the discriminators weigh as much in the gradients as detection does.
LAMBDAS, REVERSAL = [300, 700, 1100, 1900], 0.75


def drive(build, *words):
    subprocess.run([build / "tests/peers/pytorch", *map(str, words)], check=True)


def under(prefix, tensors):
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def channels_first(values):
    return torch.from_numpy(values).double().permute(0, 3, 1, 2)


class SameSides:
    """Leaky ReLU that takes the side of the kink that we took.

    A few inputs in a million lie within rounding of zero, where both slopes are right. One of them
    changes a small map's gradient by more than 1e-3, even between PyTorch's own two precisions.
    """

    def __init__(self, ours):
        self.inputs = [channels_first(ours[str(i)]) for i in range(len(ours))]
        self.disputed = self.total = 0

    def __call__(self, x, slope):
        ours = self.inputs.pop(0)
        assert relative_error(ours, x.detach()) < 1e-3
        self.disputed += int(((ours > 0) != (x > 0)).sum())
        self.total += x.numel()
        return torch.where(ours > 0, x, slope * x)


def peer_step(network, tensors, paper, activate):
    weights = to_torch(under("before.", tensors), torch.float64)
    maps = forward(network, weights, channels_first(tensors["images"]), True, activate)
    outputs = [maps[name] for name in network.outputs]
    boxes = tensors["boxes"][0].tolist()
    losses = [detection_loss(network.description["heads"], outputs, boxes, paper)]
    seen = [maps[network.backbone]]
    for head, name in enumerate(network.hidden):
        seen.append(group_means(maps[name], torch.from_numpy(tensors[f"groups.{head}"][0, 0]), 4))
    losses += [domain_loss(weights, i, x, REVERSAL, activate) for i, x in enumerate(seen)]
    total = sum(weight * loss for weight, loss in zip([1, *LAMBDAS], losses, strict=True))
    total.backward()
    return [loss.item() for loss in [*losses, total]], weights, maps


@pytest.mark.parametrize("loss", ["paper", "iou"])
@pytest.mark.parametrize(("architecture", "size"), [("nano", (160, 192)), ("yolov3", (96, 64))])
def test_one_step(build, tmp_path, architecture, size, loss):
    drive(build, "step", tmp_path / "step", architecture, loss, *size)
    network, tensors = read_model(tmp_path / "step")
    (tmp_path / "step").unlink()  # half a gigabyte
    sides = SameSides(under("activation.", tensors))
    losses, weights, maps = peer_step(network, tensors, loss == "paper", sides)
    assert not sides.inputs and sides.disputed < 1e-4 * sides.total
    np.testing.assert_allclose(tensors["losses"], losses, rtol=1e-4)

    errors = {}
    for name, weight in weights.items():
        ours = tensors[("gradient." if weight.requires_grad else "after.") + name]
        theirs = weight.grad if weight.requires_grad else weight
        errors[name] = relative_error(
            ours, theirs.permute(2, 3, 1, 0).numpy() if ours.ndim == 4 else theirs.numpy()
        )
    print(f"{len(errors)} tensors, worst {max(errors.values()):.1e}, {sides.disputed} disputed")
    assert {name: error for name, error in errors.items() if not error < 1e-3} == {}

    for image, hidden in enumerate(maps[network.hidden[2]].detach().flatten(2).numpy()):
        distances = squareform(np.nan_to_num(pdist(hidden, "cosine"), nan=1))
        np.testing.assert_array_equal(tensors["groups.2"][0, 0, image], peer_groups(distances, 4))


@pytest.mark.parametrize(("l2", "weight_decay"), [(0, 0), (0.1, 0), (0, 0.5)])
def test_adam(build, tmp_path, l2, weight_decay):
    drive(build, "adam", tmp_path / "steps", l2, weight_decay)
    ours = load_file(tmp_path / "steps")
    values = {k: torch.from_numpy(v).double() for k, v in under("0.value.", ours).items()}
    optimiser = (torch.optim.AdamW if weight_decay else torch.optim.Adam)(
        [
            {"params": [values["layer.weight"]], "weight_decay": l2 + weight_decay},
            {"params": [values["layer.bias"]], "weight_decay": 0},
        ]
    )
    for step in range(20):
        for name, value in values.items():
            value.grad = torch.from_numpy(ours[f"{step}.gradient.{name}"]).double() / 2
        for group in optimiser.param_groups:
            group["lr"] = 0.01 / (step + 1)
        optimiser.step()
        for name, value in values.items():
            np.testing.assert_allclose(ours[f"{step + 1}.value.{name}"], value, rtol=0, atol=3e-7)


@pytest.mark.parametrize(
    ("architecture", "precision"), [("nano", "fp32"), ("small", "fp16"), ("yolov3", "fp32")]
)
def test_saved_model(build, tmp_path, architecture, precision):
    model = tmp_path / "model.safetensors"
    drive(build, "model", model, architecture, precision)
    network, tensors = read_model(model)
    assert {str(tensor.dtype) for tensor in tensors.values()} == {f"float{precision[2:]}"}
    shape = (2, 96, 160, network.description["channels"])
    images = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    np.save(tmp_path / "input.npy", images)
    command = [build / "yoco", "run", model, tmp_path / "input.npy", "--out", tmp_path / "raw"]
    subprocess.run(command, check=True)
    model.unlink()
    with torch.no_grad():
        maps = forward(network, to_torch(tensors, torch.float64), channels_first(images), False)
    for i, name in enumerate(network.outputs):
        assert relative_error(channels_first(np.load(tmp_path / f"raw/{i}.npy")), maps[name]) < 1e-4
