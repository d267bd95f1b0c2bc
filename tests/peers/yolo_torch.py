"""YOCO in PyTorch: the network, both detection losses and the four discriminators."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from yolo_layers import NORM_EPSILON, Network

Weights = dict[str, Tensor]
Activation = Callable[[Tensor, float], Tensor]
Head = dict[str, Any]
Slot = tuple[int, int, int, int]  # head, row, column, anchor


def to_torch(tensors: dict[str, np.ndarray], dtype: torch.dtype) -> Weights:
    """Convolutions become [filters, inputs, size, size], and all but the statistics train."""
    weights = {}
    for name, values in tensors.items():
        tensor = torch.from_numpy(values).to(dtype)
        if tensor.dim() == 4:
            tensor = tensor.permute(3, 2, 0, 1).clone(memory_format=torch.channels_last)
        weights[name] = tensor.requires_grad_(not name.endswith((".mean", ".variance")))
    return weights


def activate_in_place(x: Tensor, slope: float) -> Tensor:
    return F.leaky_relu_(x, slope) if slope else x.relu_()


def convolve(weights: Weights, name: str, x: Tensor, stride: int) -> Tensor:
    kernel = weights[f"{name}.weight"]
    return F.conv2d(x, kernel, weights.get(f"{name}.bias"), stride, kernel.shape[-1] // 2)


def forward(
    network: Network,
    weights: Weights,
    images: Tensor,
    training: bool,
    activate: Activation = activate_in_place,
) -> dict[str, Tensor]:
    """The outputs, and the maps that the discriminators read, as [N,C,H,W]."""
    last_user = {name: layer for layer in network.layers for name in layer.inputs}
    wanted = {network.backbone, *network.hidden}
    maps = {"image": images}
    for layer in network.layers:
        name, x = layer.name, maps[layer.inputs[0]]
        if layer.kind == "add":
            other = maps[layer.inputs[1]]
            x = x + other if training else x.add_(other)
        elif layer.kind == "concat":
            x = torch.cat([x, maps[layer.inputs[1]]], 1)
        elif layer.kind == "upsample":
            x = F.interpolate(x, scale_factor=2)
        else:
            x = convolve(weights, name, x, layer.stride)
        if f"{name}.scale" in weights:
            mean, variance, scale, shift = (
                weights[f"{name}.{role}"] for role in ("mean", "variance", "scale", "shift")
            )
            x = F.batch_norm(x, mean, variance, scale, shift, training, 0.1, NORM_EPSILON)
        maps[name] = activate(x, network.slope) if layer.kind == "block" else x
        for used in layer.inputs:
            if last_user[used] is layer and used not in wanted:
                del maps[used]
    return maps


# ---- Detection. A box is [centre x, centre y, width, height, class]. ----


def assign(heads: list[Head], boxes: Any, size: Sequence[int], generously: bool) -> dict[Slot, Any]:
    """The box that each slot answers for, in one image of `size` (height, width)."""
    anchors = [
        (h, a, *shape) for h, head in enumerate(heads) for a, shape in enumerate(head["anchors"])
    ]
    owners: dict[Slot, Any] = {}

    def claim(box: Any, h: int, a: int, dx: float = 0, dy: float = 0) -> bool:
        stride = heads[h]["stride"]
        x, y = box[0] + dx * stride, box[1] + dy * stride
        slot = (h, int(y // stride), int(x // stride), a)
        return 0 <= y < size[0] and 0 <= x < size[1] and owners.setdefault(slot, box) is box

    def likeness(box: Any, width: float, height: float) -> float:
        shared = min(box[2], width) * min(box[3], height)
        return shared / (box[2] * box[3] + width * height - shared)

    for box in boxes:
        for h, a, _, _ in sorted(anchors, key=lambda anchor: -likeness(box, *anchor[2:])):
            if claim(box, h, a):
                break
    rounds = [[(0, 0)], [(-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)]] if generously else []
    for moves, box, (h, a, width, height) in itertools.product(rounds, boxes, anchors):
        if 0.5 <= box[2] / width <= 2 and 0.5 <= box[3] / height <= 2:
            for dx, dy in moves:
                claim(box, h, a, dx, dy)
    return owners


def equation_4(raw: Tensor, box: Tensor, truth: Tensor, stride: int, image: Tensor) -> Tensor:
    """For the slots with an object. Centres are in cells, and sizes shares of the image."""
    wanted = F.pad(F.one_hot(truth[:, 4].long(), raw.shape[1] - 5), (1, 0), value=1)
    centres = ((box[:, :2] - truth[:, :2]) / stride).square().sum()
    sizes = ((box[:, 2:] / image).sqrt() - (truth[:, 2:4] / image).sqrt()).square().sum()
    return 5 * (centres + sizes) + (raw[:, 4:].sigmoid() - wanted).square().sum()


def overlap_and_entropy(raw: Tensor, box: Tensor, truth: Tensor) -> Tensor:
    """The same for the other loss: generalised IoU, with the IoU as the objectness to learn."""
    centres = torch.stack([box[:, :2], truth[:, :2]])
    sizes = torch.stack([box[:, 2:], truth[:, 2:4]])
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = (high.amin(0) - low.amax(0)).clamp(min=0).prod(1)
    hull = (high.amax(0) - low.amin(0)).prod(1)
    union = sizes.prod(2).sum(0) - shared
    iou = shared / union
    classes = F.one_hot(truth[:, 4].long(), raw.shape[1] - 5).to(raw.dtype)
    return (
        2 * (1 - iou + (hull - union) / hull).sum()
        + F.binary_cross_entropy_with_logits(raw[:, 4], iou.detach(), reduction="sum")
        + F.binary_cross_entropy_with_logits(raw[:, 5:], classes, reduction="sum") / 2
    )


def detection_loss(heads: list[Head], outputs: list[Tensor], boxes: Any, paper: bool) -> Tensor:
    """`boxes` has a list for each of the first images; the others are unlabelled."""
    size = [side * heads[0]["stride"] for side in outputs[0].shape[2:]]
    owners = [assign(heads, own, size, not paper) for own in boxes]
    total = outputs[0].new_zeros(())
    for h, (head, output) in enumerate(zip(heads, outputs, strict=True)):
        raw = output[: len(boxes)].permute(0, 2, 3, 1).unflatten(3, (len(head["anchors"]), -1))
        taken = {
            (i, *s[1:]): b for i, own in enumerate(owners) for s, b in own.items() if s[0] == h
        }
        index = torch.tensor(list(taken), dtype=torch.long).reshape(-1, 4)
        truth = raw.new_tensor(list(taken.values())).reshape(-1, 5)
        empty = torch.ones(raw.shape[:4], dtype=torch.bool)
        empty[tuple(index.T)] = False
        background, raw = raw[..., 4], raw[tuple(index.T)]
        centres = index[:, [2, 1]] + 0.5 + head["reach"] * (raw[:, :2].sigmoid() - 0.5)
        sizes = raw.new_tensor(head["anchors"])[index[:, 3]] * raw[:, 2:4].exp()
        box = torch.cat([centres * head["stride"], sizes], 1)
        if paper:
            total = total + 0.5 * (background.sigmoid().square() * empty).sum()
            total = total + equation_4(raw, box, truth, head["stride"], raw.new_tensor(size[::-1]))
        else:
            terms = (F.softplus(background) * empty).sum() + overlap_and_entropy(raw, box, truth)
            total = total + head["stride"] / 8 * terms
    return total / (len(boxes) if paper else sum(map(len, owners)))


# ---- Adaptation ----


def group_means(maps: Tensor, groups: Tensor, count: int) -> Tensor:
    """Eq. 3, for `groups` [N,C]."""
    members = F.one_hot(groups.long(), count).to(maps.dtype)
    return torch.einsum("nchw,ncg->nghw", maps, members / members.sum(1, keepdim=True))


def domain_loss(
    weights: Weights, index: int, x: Tensor, strength: float, activate: Activation
) -> Tensor:
    """Eq. 5 behind a gradient reversal, where the second half of the batch is the target."""
    x = (1 + strength) * x.detach() - strength * x
    name = f"discriminator{index}"
    x = activate(convolve(weights, f"{name}.conv0", x, 2), 0.1)
    x = activate(convolve(weights, f"{name}.conv1", x, 2), 0.1)
    p = convolve(weights, f"{name}.linear", x.mean((2, 3), keepdim=True), 1).flatten().sigmoid()
    d = (torch.arange(len(p)) >= len(p) // 2).to(p.dtype)
    return (-d * p.log() - (1 - d) * (1 - p).log()).mean()
