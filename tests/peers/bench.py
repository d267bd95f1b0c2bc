"""Our speed beside the best other software's, with the same threads and precision.

A ROW is "main" or "wide" for a table, "int8", or any part of a row's name. None runs them all.
"""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from bench_contest import Contest, Entrant, Failure
from bench_jobs import Jobs


class Row(NamedTuple):
    name: str
    target: float  # the least ratio of the fastest peer's time to ours
    contest: Callable[[Jobs], Contest]
    rounds: int = 3
    seconds: float = 1  # a turn; at least one run


def network(name: str, target: float, job: str, shape: str, rounds: int, **more: Any) -> Row:
    return Row(name, target, lambda jobs: jobs.network(job, shape, **more), rounds)


def tables(tiny: bool) -> dict[str, list[Row]]:
    def size(architecture: str, width: int, batch: int = 1, height: int = 0) -> str:
        if tiny:
            return f"nano/96x64/{min(batch, 2)}"
        return f"{architecture}/{width}x{height or width}/{batch}"

    def wide(name: str, shape: str, rounds: int = 2, **more: Any) -> Row:
        return network(name, 1, "inference", shape, rounds, **more)._replace(seconds=0.6)

    def cluster(count: int, length: int) -> Row:
        return Row(f"cluster-{count}x{length}", 2, lambda j: j.clustering(count, length), 3, 0.5)

    usual, batch_of_8 = size("yolov3", 416), size("yolov3", 416, 8)
    return {
        "main": [
            network("inference-fp32", 1.6, "inference", usual, 4),
            network("inference-bf16", 1.3, "inference", usual, 4, bf16=True),
            network("training-fp32", 2, "training", batch_of_8, 3),
            network("training-bf16", 1.4, "training", batch_of_8, 3, bf16=True),
            network("training-nano", 2, "training", size("nano", 256, 16), 3),
            *(cluster(1024 >> head, 169 << 2 * head) for head in range(3)),
            Row("score-5000", 2, lambda jobs: jobs.scoring(50 if tiny else 5000)),
            Row("decode-png", 1, lambda jobs: jobs.decoding("png"), 3, 0.3),
            Row("decode-jpeg", 0.7, lambda jobs: jobs.decoding("jpg"), 3, 0.3),
        ],
        "wide": [
            *(wide(f"size-{side}", size("yolov3", side)) for side in (96, 320, 608)),
            wide("size-1024x768", size("yolov3", 1024, height=768)),
            *(wide(f"batch-{batch}", size("yolov3", 416, batch)) for batch in (1, 3)),
            wide("batch-32", size("yolov3", 416, 32), 1),
            *(wide(f"arch-{name}", size(name, 416)) for name in ("nano", "small")),
            wide("one-thread", usual, threads=1),
            wide("avx2", usual, avx2=True),
            Row("detect-cold", 1, lambda jobs: jobs.detection(1), 3, 0.3),
            Row("detect-1000", 1, lambda jobs: jobs.detection(4 if tiny else 1000), 1),
        ],
    }


LEGEND = """\
Medians, in ms. Networks: for each image, YOLOv3 at 416 px, fp32 and batch 1 unless the name says
otherwise; training at batch 8, and nano's at 256 px and batch 16. Clustering: for each image of a
batch. Scoring: from the JSON files. Decoding: a 416 px grey tile. detect: the whole command.
The ratio is the fastest peer's time over ours. Our peak memory is at least the 0.27 GB with
which `yoco bench` measures the machine. Only PyTorch and OpenVINO can be held to AVX2.
"""


def describe(row: Row, contest: Contest) -> str:
    def time(entrant: Entrant) -> float:
        return statistics.median(entrant.times)

    def figure(entrant: Entrant) -> str:
        return f"{time(entrant):.0f}" if time(entrant) >= 100 else f"{time(entrant):.3g}"

    peers = sorted(contest.peers, key=time)
    ratio = time(peers[0]) / time(contest.ours)
    verdict = "met" if ratio >= row.target else "MISSED"
    line = f"{row.name:<18}{figure(contest.ours):>8}{ratio:>7.2f}x{row.target:>7g}x {verdict:<8}"
    line += "; ".join(f"{peer.name} {figure(peer)}" for peer in peers)
    if contest.shows_memory:
        uses = (f"{e.name} {e.peak_bytes / 1e9:.2f} GB" for e in (contest.ours, *peers))
        line += f" (peak memory: {', '.join(uses)})"
    return line


def run_table(title: str, rows: list[Row], jobs: Jobs, tiny: bool) -> bool:
    """Returns whether every row could be measured."""
    print(f"\n{title:<18}{'yoco':>8}{'ratio':>8}{'target':>8}{'':9}peers", flush=True)
    complete = True
    for row in rows:
        try:
            contest = row.contest(jobs)
            contest.hold(*((1, 0.01) if tiny else (row.rounds, row.seconds)))
            print(describe(row, contest), flush=True)
        except Failure as failure:
            print(f"{row.name:<18}not measured: {failure}", flush=True)
            complete = False
    return complete


def main() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--threads", type=int, default=cores)
    parser.add_argument("--model", type=Path, help="for detect, in place of the shipped model")
    parser.add_argument("--tiny", action="store_true", help="toy sizes, to try the script out")
    options = parser.parse_args()

    everything = tables(options.tiny)
    names = [row.name for rows in everything.values() for row in rows]
    for word in options.rows:
        if word not in (*everything, "int8") and not any(word in name for name in names):
            parser.error(f"no row is named like '{word}'; there are {', '.join(names)}")
    words = options.rows or [*everything, "int8"]
    jobs = Jobs(Path(os.environ.get("BUILD", "build")).resolve(), options.threads, options.model)
    print(
        f"{LEGEND}Threads: {options.threads}."
        + " Toy sizes: the times mean nothing." * options.tiny
    )
    complete = True
    for title, rows in everything.items():
        rows = [row for row in rows if title in words or any(word in row.name for word in words)]
        if rows:
            complete &= run_table(title, rows, jobs, options.tiny)
    int8 = Path(__file__).with_name("bench_int8.py")
    if "int8" in words and int8.exists():
        print(flush=True)
        complete &= subprocess.run([sys.executable, int8]).returncode == 0
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
