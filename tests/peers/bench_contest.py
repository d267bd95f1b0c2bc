"""Timing several programs at one job in turns, so that a drifting machine slows them alike."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# glibc keeps freed pages, instead of returning them and faulting them in again.
KEEP_PAGES = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}


class Failure(Exception):
    """A program stopped, or gave a wrong result."""


class Entrant:
    """A whole command, timed from its start to its end."""

    def __init__(self, name: str, words: Sequence[Any], **environment: str) -> None:
        self.name, self.words = name, [str(word) for word in words]
        self.environment = os.environ | environment
        self.times: list[float] = []
        self.peak_bytes = 0
        self.process: subprocess.Popen[str] | None = None

    def start(self, *more: str) -> subprocess.Popen[str]:
        self.messages = tempfile.TemporaryFile("w+")  # noqa: SIM115  (finish closes it)
        self.process = subprocess.Popen(
            [*self.words, *more],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.messages,
            env=self.environment,
            text=True,
        )
        return self.process

    def finish(self) -> str:
        """Waits for the process, if there is one, and returns what it printed."""
        process, self.process = self.process, None
        if not process:
            return ""
        assert process.stdin and process.stdout
        process.stdin.close()
        with process.stdout:
            output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        unit = 1 if sys.platform == "darwin" else 1024
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * unit)
        with self.messages:
            if process.returncode:
                self.messages.seek(0)
                last = self.messages.read().strip().rpartition("\n")[2]
                raise Failure(f"{self.name} ended with status {process.returncode}: {last}")
        return output

    def prepare(self) -> None:
        """Whatever is not timed."""

    def milliseconds(self, seconds: float) -> float:
        times: list[float] = []
        while sum(times) < seconds:
            start = time.perf_counter()
            self.start()
            self.finish()
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times)


class OurBenchmark(Entrant):
    """`yoco bench NAME`, whose time is divided by `count`."""

    def __init__(self, yoco: Path, benchmark: str, flags: Sequence[Any], count: int = 1) -> None:
        super().__init__("yoco", [yoco, "bench", benchmark, "--json", "-", *flags])
        self.benchmark, self.count = benchmark, count

    def milliseconds(self, seconds: float) -> float:
        self.start("--seconds", str(seconds))
        times = {row["name"]: row["ms"] for row in json.loads(self.finish())["results"]}
        return times[self.benchmark] / self.count


class Worker(Entrant):
    """A peer in bench_worker.py, which sleeps between its turns."""

    def __init__(self, job: str, settings: dict[str, Any], **environment: str) -> None:
        script = Path(__file__).with_name("bench_worker.py")
        words = [sys.executable, script, job, json.dumps(settings, default=str)]
        super().__init__(settings["peer"], words, **KEEP_PAGES, **environment)

    def reply(self) -> float:
        assert self.process and self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            self.finish()
        return float(line)

    def prepare(self) -> None:
        self.start()
        self.reply()

    def milliseconds(self, seconds: float) -> float:
        assert self.process
        print(seconds, file=self.process.stdin, flush=True)
        milliseconds = self.reply()
        time.sleep(0.05)  # until its threads have stopped spinning
        return milliseconds


@dataclass
class Contest:
    ours: Entrant
    peers: list[Entrant] = field(default_factory=list)
    check: Callable[[], None] | None = None  # afterwards; raises Failure
    shows_memory: bool = False

    def hold(self, rounds: int, seconds: float) -> None:
        entrants = [self.ours, *self.peers]
        try:
            for entrant in entrants:
                entrant.prepare()
            for _ in range(rounds):
                for entrant in entrants:
                    entrant.times.append(entrant.milliseconds(seconds))
        finally:
            for entrant in entrants:
                entrant.finish()
        if self.check:
            self.check()
