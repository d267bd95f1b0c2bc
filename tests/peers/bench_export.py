"""Usage: bench_export.py FOLDER. Writes its model.safetensors in the forms that the peers read."""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from yolo_layers import Network, folded, read_model

Tensors = dict[str, np.ndarray]


def write_onnx(network: Network, tensors: Tensors, path: Path) -> None:
    nodes = []
    constants = {"twice": np.array([1, 1, 2, 2], np.float32)}
    for kind, name, inputs, stride in network.layers:
        if kind == "add":
            nodes.append(helper.make_node("Add", inputs, [name]))
        elif kind == "concat":
            nodes.append(helper.make_node("Concat", inputs, [name], axis=1))
        elif kind == "upsample":
            nearest = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            nodes.append(helper.make_node("Resize", [*inputs, "", "twice"], [name], **nearest))
        else:
            own = [f"{name}.weight", f"{name}.bias"]
            constants.update(zip(own, folded(tensors, name), strict=True))
            size = constants[own[0]].shape[-1]
            window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
            sums = f"{name}.sums" if kind == "block" else name
            nodes.append(helper.make_node("Conv", [*inputs, *own], [sums], **window))
            if kind == "block" and network.slope:
                nodes.append(helper.make_node("LeakyRelu", [sums], [name], alpha=network.slope))
            elif kind == "block":
                nodes.append(helper.make_node("Relu", [sums], [name]))
    shape = ["batch", network.description["channels"], "height", "width"]
    graph = helper.make_graph(
        nodes,
        "yolov3",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, [None] * 4) for n in network.outputs],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )


def write_ncnn(network: Network, tensors: Tensors, folder: Path) -> None:
    """In ncnn a blob has one reader, so a layer with two is followed by a Split."""
    plain = {"add": "BinaryOp 0=0", "concat": "Concat 0=0", "upsample": "Interp 0=1 1=2.0 2=2.0"}
    activation = f" 9=2 -23310=1,{network.slope}" if network.slope else " 9=1"
    lines, blob_count, data = ["Input image 0 1 image"], 1, []
    blobs = {"image": ["image"]}
    for kind, name, inputs, stride in network.layers:
        if kind in plain:
            operation, settings = plain[kind].split(" ", 1)
        else:
            weights, bias = folded(tensors, name)
            data += [bytes(4), weights.tobytes(), bias.tobytes()]  # four zeros announce fp32
            size, operation = weights.shape[-1], "Convolution"
            settings = f"0={len(bias)} 1={size} 3={stride} 4={size // 2} 5=1 6={weights.size}"
            settings += activation if kind == "block" else ""
        sources = " ".join(blobs[used].pop() for used in inputs)
        lines.append(f"{operation} {name} {len(inputs)} 1 {sources} {name} {settings}")
        splits = sum(name in layer.inputs for layer in network.layers) > 1
        blobs[name] = [f"{name}.a", f"{name}.b"] if splits else [name]
        lines += [f"Split {name}.split 1 2 {name} {name}.a {name}.b"] * splits
        blob_count += 1 + 2 * splits
    header = ["7767517", f"{len(lines)} {blob_count}"]
    (folder / "model.param").write_text("\n".join(header + lines) + "\n")
    (folder / "model.bin").write_bytes(b"".join(data))


def export(folder: Path) -> None:
    network, tensors = read_model(folder / "model.safetensors")
    write_onnx(network, tensors, folder / "model.onnx")
    write_ncnn(network, tensors, folder)
    (folder / "model.json").write_text(
        json.dumps(network.description | {"outputs": network.outputs})
    )


if __name__ == "__main__":
    export(Path(sys.argv[1]))
