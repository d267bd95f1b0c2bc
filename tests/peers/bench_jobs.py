"""The jobs of the comparison: their inputs, and how we and each peer are told to do them."""

import hashlib
import json
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from bench_contest import KEEP_PAGES, Contest, Entrant, Failure, OurBenchmark, Worker
from bench_runtimes import RUNTIMES

# ONNX Runtime has no bf16 convolution for x86, and neither it nor ncnn can be held to AVX2.
BF16_PEERS, AVX2_PEERS = ["PyTorch", "OpenVINO", "ncnn"], ["PyTorch", "OpenVINO"]
ONLY_AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


def call(*words: Any) -> None:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stderr.strip() or done.stdout.strip())


def write_coco_files(truth: Path, results: Path, images: int) -> None:
    """80 classes, and for each image 7 objects and 20 detections that more or less fit them."""
    random = np.random.default_rng(0)
    labels: list[Any] = []
    found = []
    for image in range(images):
        boxes = np.hstack([random.uniform(0, 400, (7, 2)), 8 * 25 ** random.random((7, 2))])
        owners = [{"image_id": image, "category_id": int(c)} for c in random.integers(0, 80, 7)]
        for owner, box in zip(owners, boxes.round(2).tolist(), strict=True):
            area = box[2] * box[3]
            labels.append(owner | {"id": len(labels) + 1, "bbox": box, "area": area, "iscrowd": 0})
        for i in random.integers(0, 7, 20):
            box = (boxes[i] + np.tile(boxes[i, 2:], 2) * random.uniform(-0.3, 0.3, 4)).round(2)
            found.append(owners[i] | {"bbox": box.tolist(), "score": round(random.random(), 5)})
    pictures = [{"id": i, "width": 640, "height": 640} for i in range(images)]
    classes = [{"id": i, "name": f"class {i}"} for i in range(80)]
    truth.write_text(json.dumps({"images": pictures, "categories": classes, "annotations": labels}))
    results.write_text(json.dumps(found))


def check_detections(ours: Path, theirs: Path) -> None:
    """Rounding may tip a few boxes over a threshold."""
    boxes = defaultdict(list)
    wanted, found = json.loads(ours.read_text()), json.loads(theirs.read_text())
    for row in wanted:
        boxes[row["image_id"], row["category_name"]].append(row["bbox"])
    same = sum(
        any(
            max(abs(a - b) for a, b in zip(box, row["bbox"], strict=True)) < 0.1
            for box in boxes[row["image_id"], row["category_name"]]
        )
        for row in found
    )
    if not same or same < 0.95 * max(len(wanted), len(found)):
        raise Failure(f"{theirs}: {same} of its {len(found)} boxes are among our {len(wanted)}")


@dataclass
class Jobs:
    build: Path
    threads: int
    detector: Path | None  # in place of the shipped model

    def __post_init__(self) -> None:
        self.yoco, self.cache = self.build / "yoco", self.build / "bench-peers"
        self.driver = self.build / "tests/peers/pytorch"
        self.models: dict[str, Path] = {}
        self.cache.mkdir(exist_ok=True)

    def model(self, name: str) -> Path:
        """A folder with the model in every form. It is exported again only if it has changed."""
        if name in self.models:
            return self.models[name]
        folder = self.cache / name
        folder.mkdir(exist_ok=True)
        path, stamp = folder / "model.safetensors", folder / "digest"
        if name == "shipped" and self.detector:
            shutil.copyfile(self.detector, path)
        else:
            call(self.driver, "model", path, name, "fp32")
        exporter = Path(__file__).with_name("bench_export.py")
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, lambda: hashlib.sha1(exporter.read_bytes())).digest()
        if not stamp.exists() or stamp.read_bytes() != digest:
            call(sys.executable, exporter, folder)  # a child's peak memory would include ours
            stamp.write_bytes(digest)
        return self.models.setdefault(name, folder)

    def tiles(self, count: int) -> Path:
        folder = self.cache / f"tiles-{count}"
        if not (folder / "scenes.csv").exists():
            shutil.rmtree(folder, ignore_errors=True)
            call(self.yoco, "simulate", "--out", folder, "--count", count, "--size", 416)
        return folder / "images"

    def network(
        self, job: str, shape: str, bf16: bool = False, avx2: bool = False, threads: int = 0
    ) -> Contest:
        """`shape` is ARCH/WIDTHxHEIGHT/BATCH. Each peer must first reproduce `yoco run`."""
        architecture, size, batch = shape.split("/")
        width, height = map(int, size.split("x"))
        threads = threads or self.threads
        model, check = self.model(architecture), self.cache / "check"
        channels = json.loads((model / "model.json").read_text())["channels"]
        check.mkdir(exist_ok=True)
        image = np.random.default_rng(0).uniform(-1, 1, (1, height, width, channels))
        np.save(check / "input.npy", image.astype(np.float32))
        call(self.yoco, "run", model / "model.safetensors", check / "input.npy", "--out", check)

        flags = ["--threads", threads] + ["--precision", "bf16"] * bf16 + ["--isa", "avx2"] * avx2
        names = BF16_PEERS if bf16 else AVX2_PEERS if avx2 else list(RUNTIMES)
        settings = {"model": model, "check": check, "batch": int(batch), "bf16": bf16}
        return Contest(
            OurBenchmark(self.yoco, f"{job}/{shape}", flags, int(batch)),
            [
                Worker(
                    job,
                    settings | {"peer": name, "threads": threads},
                    **(ONLY_AVX2 if avx2 else {}),
                )
                for name in (["PyTorch"] if job == "training" else names)
            ],
            shows_memory=job == "training",
        )

    def clustering(self, count: int, length: int) -> Contest:
        """The threads either share each product, or take an image each as ours do."""
        settings = {"threads": self.threads, "count": count, "length": length}
        ways = {"fastcluster, threads in BLAS": False, "an image a thread": True}
        return Contest(
            OurBenchmark(self.yoco, f"cluster/{count}x{length}", ["--threads", self.threads]),
            [
                Worker(
                    "clustering",
                    settings | {"peer": name, "side_by_side": side_by_side},
                    OPENBLAS_NUM_THREADS=str(1 if side_by_side else self.threads),
                )
                for name, side_by_side in ways.items()
            ],
        )

    def scoring(self, images: int) -> Contest:
        """Our whole command, against the peer in a Python that has already started."""
        truth, results, scores = (self.cache / f"{n}.json" for n in ("truth", "results", "scores"))
        write_coco_files(truth, results, images)
        words = [self.yoco, "eval", "--data", truth, "--detections", results]
        words += ["--threads", str(self.threads)]
        call(*words, "--json", scores)
        settings = {"peer": "faster-coco-eval", "threads": self.threads, "truth": truth}
        settings |= {"results": results, "ours": json.loads(scores.read_text())["all"]["AP"]}
        return Contest(Entrant("yoco", words), [Worker("scoring", settings)])

    def decoding(self, ending: str) -> Contest:
        """A file that Pillow wrote at its default settings. Both sides use one thread."""
        path = self.cache / f"tile.{ending}"
        Image.open(self.tiles(1) / "000000.png").save(path)
        peer = Worker("decoding", {"peer": "Pillow", "threads": 1, "path": path})
        return Contest(OurBenchmark(self.yoco, f"decode/{path}", ["--threads", 1]), [peer])

    def detection(self, count: int) -> Contest:
        """Whole commands, from starting the process to the written results."""
        model, images, ours = self.model("shipped"), self.tiles(count), self.cache / "yoco.json"
        words: list[Any] = [self.yoco, "detect", images, "--sun", 270, "--json", ours]
        words += ["--threads", self.threads] + ["--model", self.detector] * bool(self.detector)
        script = [sys.executable, Path(__file__).with_name("bench_detect.py")]
        results = {name: self.cache / f"{name}.json" for name in RUNTIMES if name != "PyTorch"}
        environment = KEEP_PAGES | {"OPENBLAS_NUM_THREADS": "1"}
        peers = [
            Entrant(name, [*script, name, self.threads, model, path, images], **environment)
            for name, path in results.items()
        ]

        def check() -> None:
            for path in results.values():
                check_detections(ours, path)

        return Contest(Entrant("yoco", words), peers, check)
