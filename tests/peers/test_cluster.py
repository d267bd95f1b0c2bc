"""Our distances and clusters against SciPy's."""

import subprocess

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform


def peer_groups(distances, group_count):
    """Replays SciPy's merges, since fcluster gives too few groups where heights are equal."""
    count = len(distances)
    members = {i: [i] for i in range(count)}
    merges = linkage(squareform(distances, checks=False), "average")
    for step, (first, second, _, _) in enumerate(merges[: count - group_count]):
        members[count + step] = members.pop(int(first)) + members.pop(int(second))
    groups = np.zeros(count, np.int32)
    for number, group in enumerate(sorted(members.values(), key=lambda m: (-len(m), min(m)))):
        groups[group] = number
    return groups


@pytest.mark.parametrize("kind", ["noise", "features", "dead channels"])
@pytest.mark.parametrize("group_count", [2, 4, 21])
@pytest.mark.parametrize(
    ("count", "length"), [(1024, 169), (512, 676), (256, 2704), (64, 1024), (256, 64), (45, 7)]
)
def test_clusters_equal_scipy(build, tmp_path, count, length, group_count, kind):
    random = np.random.default_rng(count + group_count)
    vectors = random.normal(size=(length, count))
    if kind != "noise":
        vectors += random.normal(size=(length, 6)) @ random.normal(size=(6, count))
        vectors = np.maximum(vectors, vectors / 10)
    if kind == "dead channels":
        vectors[:, random.random(count) < 0.1] = 0
    vectors.astype(np.float32).tofile(tmp_path / "vectors")
    command = [build / "tests/peers/cluster", tmp_path / "vectors", count, length, group_count]
    output = subprocess.run(map(str, command), check=True, capture_output=True).stdout
    groups = np.frombuffer(output, np.int32, count)
    distances = np.frombuffer(output, np.float32, offset=4 * count).reshape(count, count)

    expected = np.nan_to_num(pdist(vectors.T, "cosine"), nan=1)
    np.testing.assert_allclose(squareform(distances, checks=False), expected, rtol=0, atol=1e-5)
    np.testing.assert_array_equal(groups, peer_groups(distances.astype(float), group_count))
