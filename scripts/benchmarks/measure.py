"""What the benchmark suites share: timing a command in a fresh folder, running Spin, printing a table."""

import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Sequence

ROOT = Path(__file__).resolve().parents[2]
TRAWL = ROOT / "build" / "trawl"
MODELS = ROOT / "configs" / "bench"


@dataclass
class Cost:
    seconds: float
    peak_mb: float
    output: str
    cpu_seconds: float = 0  # Of user and system.

    @property
    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.output)
        return report


def timed(command: Sequence[object], folder: str, cores: int, statuses: Sequence[int] = (0,),
          cpu_cap: int | None = None) -> Cost:
    """Time and peak memory of `command`, held to `cores` cores. It is killed after `cpu_cap` CPU seconds."""
    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        if cpu_cap:
            resource.setrlimit(resource.RLIMIT_CPU, (cpu_cap, cpu_cap))

    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.monotonic()
        child = subprocess.Popen(words, cwd=folder, stdout=out, stderr=err, preexec_fn=confine)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode not in statuses:
            sys.exit(f"{' '.join(words)} ended with status {child.returncode}:\n{err.read()}")
        return Cost(seconds, usage.ru_maxrss / 1024, out.read(), usage.ru_utime + usage.ru_stime)


def trawl(*words: object, cores: int = 1, folder: str | None = None) -> Cost:
    """Runs trawl with --json, in `folder` or else in an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        return timed([TRAWL, *words, "--json"], folder or empty, cores, (0, 1, 3))


def spin(model: Path, defines: Sequence[str], states: int, reduce: bool) -> Cost:
    """Spin's cost for the whole state space, from the file on, with its table and stack sized for it.

    Attempts with too shallow a stack are not held against it.
    """
    with tempfile.TemporaryDirectory() as folder:
        plain = [] if reduce else ["-o1", "-o2", "-o3"]
        seconds = timed(["spin", *plain, *defines, "-a", model], folder, 1).seconds
        flags = ["-DSAFETY", "-DNOCLAIM", "-DNOFAIR", "-DMEMLIM=16000", *([] if reduce else ["-DNOREDUCE"])]
        seconds += timed(["gcc", "-O2", "-w", *flags, "-o", "pan", "pan.c"], folder, 1).seconds
        depth = 1_000_000
        while True:
            pan = timed(["./pan", "-n", "-E", "-A", f"-m{depth}", f"-w{math.ceil(math.log2(states))}"], folder, 1)
            if "depth too small" not in pan.output:
                return Cost(seconds + pan.seconds, pan.peak_mb, pan.output)
            depth *= 3


def spin_states(cost: Cost) -> int:
    found = re.search(r"(\S+) states, stored", cost.output)
    if not found:
        sys.exit(f"pan printed no count:\n{cost.output}")
    return round(float(found[1]))


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""
    def line(cells: Sequence[object]) -> None:
        shown = [f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells]
        print("|", " | ".join(shown), "|", flush=True)

    line(heading)
    line(["---"] * len(heading))
    for row in rows:
        line(row)
    print()
