"""Our .tflite files and our int8 runner against LiteRT's reference kernels, and Arm's Vela."""

import json
import subprocess
import sys

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from PIL import Image

Op = schema.BuiltinOperator
TENSORFLOW_FILE = "models/yolo-fastest-1.1-int8-tflite/yolo-fastest-1.1-int8.tflite"


def run(*words):
    result = subprocess.run(map(str, words), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def isas(build):
    """Those that this machine has."""

    def works(isa):
        command = [build / "yoco", "bench", "layer/none", "machine", "--seconds", "1e-6"]
        return subprocess.run([*command, "--isa", isa], capture_output=True).returncode == 0

    return ["portable", *filter(works, ["neon", "avx2", "avx512"])]


def reference(path):
    """From bytes, LiteRT runs the flatbuffers verifier first."""
    interpreter = Interpreter(
        model_content=path.read_bytes(), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    interpreter.allocate_tensors()
    return interpreter


def assert_same_bytes(build, isas, path, folder, picture=None):
    interpreter = reference(path)
    (details,) = interpreter.get_input_details()
    _, height, width, channels = shape = details["shape"]
    inputs = [np.random.default_rng(0).integers(-128, 128, shape, np.int8)]
    if picture:
        image = Image.open(picture).convert("RGB" if channels == 3 else "L")
        pixels = np.asarray(image.resize((width, height))).reshape(shape)
        inputs.append((pixels.astype(int) - 128).astype(np.int8))
    for values in inputs:
        np.save(folder / "input.npy", values)
        interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        for threads, isa in enumerate(isas, 1):
            flags = ["--out", folder / isa, "--isa", isa, "--threads", threads]
            run(build / "yoco", "run", path, folder / "input.npy", *flags)
            for number, output in enumerate(interpreter.get_output_details()):
                expected = interpreter.get_tensor(output["index"])
                actual = np.load(folder / isa / f"{number}.npy")
                np.testing.assert_array_equal(actual, expected, strict=True, err_msg=isa)
    return expected


# ---- Exports ----


@pytest.fixture(scope="module", params=["shipped", "nano", "small", "yolov3", "darknet"])
def exported(request, build, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    model = folder / "model.safetensors"
    flags = ["--model", model]
    if request.param == "shipped":
        flags = []
    elif request.param == "darknet":  # it has depthwise convolutions and max pooling
        stem = data / "models/yolo-fastest-1.1/yolo-fastest-1.1"
        run(build / "yoco", "convert", f"{stem}.cfg", f"{stem}.weights", "--out", model)
    else:
        run(build / "tests/peers/random_model", request.param, model)
    flags += ["--size", 128 if request.param == "yolov3" else 416, "--samples", 2]
    flags += ["--calibrate", data / "mars/themis/unlabelled"]
    run(build / "yoco", "export", *flags, "--out", folder / "model.tflite")
    return folder / "model.tflite"


def test_tflite_export_gives_the_reference_bytes(build, isas, data, exported, tmp_path):
    picture = min((data / "mars/themis/test/images").iterdir())
    output = assert_same_bytes(build, isas, exported, tmp_path, picture)
    assert len(np.unique(output)) > 20


def test_tflite_verifier_is_at_work(exported, tmp_path):
    """A vector whose length reaches past the file: only the verifier would notice."""
    contents = bytearray(exported.read_bytes())
    author = contents.index(b"Exported by yoco.")
    contents[author - 4 : author] = (2**30).to_bytes(4, "little")
    (tmp_path / "bad.tflite").write_bytes(contents)
    reference(exported)
    with pytest.raises(ValueError, match="not a valid Flatbuffer"):
        reference(tmp_path / "bad.tflite")


def test_tflite_export_is_aligned_and_described(exported):
    contents = np.fromfile(exported, np.uint8)
    model = schema.Model.GetRootAs(contents)
    for buffer in map(model.Buffers, range(1, model.BuffersLength())):
        assert (buffer.DataAsNumpy().ctypes.data - contents.ctypes.data) % 16 == 0
    notes = {note.Name(): note.Buffer() for note in map(model.Metadata, range(2))}
    description = json.loads(model.Buffers(notes[b"yoco"]).DataAsNumpy().tobytes())
    assert len(description["heads"]) == model.Subgraphs(0).OutputsLength()


def test_tflite_export_compiles_with_vela(exported, tmp_path):
    report = run(sys.executable, "-m", "ethosu.vela", exported, "--output-dir", tmp_path)
    assert "CPU operators = 0 " in report


# ---- Other people's files ----


def test_tflite_from_tensorflow_gives_the_reference_bytes(build, isas, data, tmp_path):
    picture = data / "models/darknet-stock/dog.jpg"
    assert_same_bytes(build, isas, data / TENSORFLOW_FILE, tmp_path, picture)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (TENSORFLOW_FILE, "2 of 167 ops mapped"),
        ("models/coral-mobilenet-v1-uint8/mobilenet_v1_0.25_128_quant.tflite", "31 of 31 ops"),
        ("models/coral-mobilenet-v1-uint8/mobilenet_v1_0.25_128_quant_edgetpu.tflite", "already"),
        ("models/coral-split-concat/split_concat.tflite", "3 of 3 ops"),
        ("models/coral-split-concat/split_concat_edgetpu.tflite", "already compiled"),
    ],
)
def test_tflite_rule_check(build, data, name, words):
    assert words in run(build / "yoco", "inspect", data / name)


# ---- Random chains of ops, with scales and shapes that no converter would choose ----


class Chain:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0], outputs=[])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])
        self.tensor([1, self.pick(17, 24), self.pick(16, 23), self.pick(1, 3, 20, 33, 70)])

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def tensor(self, shape, scales=None, zeros=None, values=None, axis=0):
        scales = [self.random.uniform(0.02, 0.08)] if scales is None else scales
        zeros = [int(self.random.integers(-128, 100))] if zeros is None else zeros
        grid = schema.QuantizationParametersT(scale=list(scales), zeroPoint=list(zeros))
        grid.quantizedDimension = axis
        tensor = schema.TensorT(list(shape), schema.TensorType.INT8, quantization=grid)
        if values is not None:
            tensor.type = getattr(schema.TensorType, values.dtype.name.upper())
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def like(self, x, shape=None):
        old = self.graph.tensors[x]
        return self.tensor(shape or old.shape, old.quantization.scale, old.quantization.zeroPoint)

    def op(self, code, inputs, output, options=None):
        op = schema.OperatorT(len(self.model.operatorCodes), inputs, [output])
        if options:
            op.builtinOptions = options
            op.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.model.operatorCodes.append(schema.OperatorCodeT(code, None, 1, code))
        self.graph.operators.append(op)
        return output

    def slide(self, shape, options):
        """Picks a window and sets the options. Gives the window, and the output's sides."""
        usual = self.pick(False, True)
        window = [min(3 if usual else self.pick(1, 2, 5), side) for side in shape[1:3]]
        strides = (1, 1) if usual else (self.pick(1, 2), self.pick(1, 3))
        options.strideH, options.strideW = strides
        valid = options.padding = self.pick(0, 0, 1)
        sides = zip(shape[1:3], window, strides, strict=True)
        return window, [(n - (size if valid else 1)) // stride + 1 for n, size, stride in sides]

    def convolve(self, x, shape):
        depthwise = self.pick(False, False, True)
        options = schema.DepthwiseConv2DOptionsT() if depthwise else schema.Conv2DOptionsT()
        options.depthMultiplier, options.fusedActivationFunction = 1, self.pick(0, 0, 1, 2, 3)
        window, sides = self.slide(shape, options)
        filters = shape[3] if depthwise else self.pick(5, 16, 24, 40, 64, 64, 100, 128)
        most = self.pick(1, 127, 127)  # small weights have ratios of a half and more
        values = self.random.integers(
            -most, most + 1, [1 if depthwise else filters, *window, shape[3]], np.int8
        )
        scales = self.random.uniform(0.5, 2, filters) / most / np.sqrt(values.size / filters)
        zeros = [0] * filters
        weights = self.tensor(values.shape, scales, zeros, values, 3 * depthwise)
        offsets = (self.random.normal(0, 10, filters) / scales).astype(np.int32)
        bias_scales = scales * self.graph.tensors[x].quantization.scale[0]
        bias = self.tensor([filters], bias_scales, zeros, offsets)
        code = Op.DEPTHWISE_CONV_2D if depthwise else Op.CONV_2D
        return self.op(code, [x, weights, bias], self.tensor([1, *sides, filters]), options)

    def pool(self, x, shape):
        options = schema.Pool2DOptionsT()
        (options.filterHeight, options.filterWidth), sides = self.slide(shape, options)
        return self.op(Op.MAX_POOL_2D, [x], self.like(x, [1, *sides, shape[3]]), options)

    def pad(self, x, shape):
        margins = self.random.integers(0, 3, (4, 2), np.int32) * np.int32([[0], [1], [1], [0]])
        padded = self.like(x, (shape + margins.sum(1)).tolist())
        return self.op(Op.PAD, [x, self.tensor([4, 2], [], [], margins)], padded)

    def resize(self, x, shape):
        sides = self.random.integers(1, 30, 2, np.int32)
        options = schema.ResizeNearestNeighborOptionsT(*self.pick((0, 0), (0, 1), (1, 0)))
        inputs = [x, self.tensor([2], [], [], sides)]
        output = self.like(x, [1, *sides.tolist(), shape[3]])
        return self.op(Op.RESIZE_NEAREST_NEIGHBOR, inputs, output, options)

    def activate(self, x, shape):
        kind = self.pick(Op.LEAKY_RELU, Op.QUANTIZE, Op.MUL)
        if kind == Op.MUL:
            factor = self.tensor([1], [self.random.uniform(0, 0.01)], [-128], np.int8([9]))
            scaled = self.op(kind, [x, factor], self.like(x), schema.MulOptionsT())
            return self.op(Op.MAXIMUM, [x, scaled], self.like(x))
        options = schema.LeakyReluOptionsT(0.15) if kind == Op.LEAKY_RELU else None
        return self.op(kind, [x], self.tensor(shape), options)

    def add(self, x, shape):
        inputs = [x, self.activate(x, shape)][:: self.pick(1, -1)]
        return self.op(Op.ADD, inputs, self.tensor(shape), schema.AddOptionsT(self.pick(0, 1)))

    def join(self, x, shape):
        other = self.op(Op.LEAKY_RELU, [x], self.like(x), schema.LeakyReluOptionsT(0.5))
        output = self.like(x, [*shape[:3], 2 * shape[3]])
        return self.op(Op.CONCATENATION, [x, other], output, schema.ConcatenationOptionsT(3))


@pytest.mark.parametrize("seed", range(60))
def test_tflite_random_chain_gives_the_reference_bytes(build, isas, tmp_path, seed):
    chain, x = Chain(seed), 0
    for step in range(9):
        others = chain.pool, chain.pad, chain.resize, chain.activate, chain.add, chain.join
        x = chain.pick(*others, *[chain.convolve] * 3)(x, chain.graph.tensors[x].shape)
        if step % 3 == 2:
            chain.graph.outputs.append(x)
    builder = flatbuffers.Builder()
    builder.Finish(chain.model.Pack(builder), b"TFL3")
    (tmp_path / "chain.tflite").write_bytes(builder.Output())
    assert_same_bytes(build, isas, tmp_path / "chain.tflite", tmp_path)
