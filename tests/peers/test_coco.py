"""Our COCO scores against pycocotools', for each class and overall."""

import json
import subprocess

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def mean(values):
    known = values[values > -1]
    return known.mean() if known.size else np.nan


def peer_scores(truth, results, min_size, max_detections):
    labels = COCO(str(truth))
    scorer = COCOeval(labels, labels.loadRes(str(results)), "bbox")
    scorer.params.maxDets = [1, 10, max_detections]
    scorer.params.areaRng = [[max(low, min_size**2), high] for low, high in scorer.params.areaRng]
    scorer.evaluate()
    scorer.accumulate()
    rows = []
    for classes in [slice(None)] + [slice(k, k + 1) for k in range(len(scorer.params.catIds))]:
        precision = scorer.eval["precision"][:, :, classes, :, 2]  # [IoU, recall, class, area]
        recall = scorer.eval["recall"][:, classes]  # [IoU, class, area, max_detections]
        parts = [precision[..., 0], precision[0, ..., 0], precision[5, ..., 0]]
        parts += [precision[..., area] for area in (1, 2, 3)]
        parts += [recall[..., 0, most] for most in (0, 1, 2)]
        parts += [recall[..., area, 2] for area in (1, 2, 3)]
        parts += list(precision[0, ..., 0])
        rows.append([mean(part) for part in parts])
    return np.array(rows)


def compare(build, truth, results, min_size, max_detections):
    command = [build / "tests/peers/coco", truth, results, str(min_size), str(max_detections)]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    expected = peer_scores(truth, results, min_size, max_detections)
    assert expected[0, 0] > 0
    np.testing.assert_allclose(np.loadtxt(lines), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("min_size", "max_detections"), [(0, 100), (10, 100), (40, 12)])
def test_public_files(build, data, min_size, max_detections):
    folder = data / "formats/coco"
    results = folder / "instances_val2014_fakebbox100_results.json"
    compare(build, folder / "instances_val2014_100.json", results, min_size, max_detections)


@pytest.mark.parametrize("seed", range(12))
def test_scenes_full_of_ties(build, tmp_path, seed):
    """A coarse grid makes equal scores, equal IoUs, and values exactly on every threshold."""
    random = np.random.default_rng(seed)
    images = [int(i) for i in random.permutation(50)[:12]]

    def item():
        size = random.choice([0, 8, 10, 16, 20, 24, 32, 40, 48, 96, 120], 2)
        return {
            "image_id": int(random.choice(images)),
            "category_id": int(random.choice([3, 7])),
            "bbox": [*(random.integers(-1, 5, 2) * 4).tolist(), *size.tolist()],
        }

    labels = [item() | {"id": i + 1, "iscrowd": int(random.random() < 0.05)} for i in range(300)]
    for label in labels:
        label["area"] = label["bbox"][2] * label["bbox"][3] * float(random.choice([1, 1, 0.5]))
    truth = {
        "info": {},
        "images": [{"id": i, "width": 100, "height": 100} for i in images],
        "categories": [{"id": i, "name": f"class {i}"} for i in (3, 7, 9)],
        "annotations": labels,
    }
    results = [item() | {"score": int(random.integers(1, 20)) / 20} for _ in range(900)]
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "results.json").write_text(json.dumps(results))
    min_size, most = [0, 10, 32][seed % 3], [100, 25][seed % 2]
    compare(build, tmp_path / "truth.json", tmp_path / "results.json", min_size, most)
