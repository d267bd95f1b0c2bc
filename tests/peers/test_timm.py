"""Our backbone, started from timm's darknet53, against timm's own features."""

import subprocess

import numpy as np
import timm
import torch
from safetensors.torch import save_file


def test_features_equal_timm(build, tmp_path):
    torch.manual_seed(0)
    network = timm.create_model("darknet53.c2ns_in1k", pretrained=False).eval()
    # timm starts each block's last scale at zero, which would hide the block.
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.weight.data.uniform_(0.4, 0.8)
            layer.bias.data.normal_(0, 0.2)
            layer.running_mean.normal_(0, 0.2)
            layer.running_var.uniform_(0.5, 1.5)
    save_file(network.state_dict(), tmp_path / "model.safetensors")
    image = torch.rand(1, 96, 128, 3)
    np.save(tmp_path / "image.npy", image.numpy())
    paths = [tmp_path / name for name in ("model.safetensors", "image.npy", "features.npy")]
    subprocess.run([build / "tests/peers/backbone", *paths], check=True)

    mean, deviation = (torch.tensor(network.pretrained_cfg[key]) for key in ("mean", "std"))
    with torch.no_grad():
        features = network.forward_features(((image - mean) / deviation).permute(0, 3, 1, 2))
    expected = features[0].permute(1, 2, 0).numpy()
    error = np.linalg.norm(np.load(paths[2]) - expected) / np.linalg.norm(expected)
    print(f"relative error {error:.1e}")
    assert error < 2e-5
