#!/usr/bin/env python3
"""Measures how often perf compare is right, on two programs whose slowdowns are known."""
import argparse
import json
import math
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).resolve().parent / "regress-workloads"
RUNS = 10
RUN_NS = 100e6
SHARE = 0.2
SLOWDOWN = 1.2
SAME_CODE, SLOWER_FUNCTION, SLOWER_PROGRAM = 40, 20, 10

Verdict = dict[str, Any]


@dataclass(frozen=True)
class Workload:
    """A program that runs `rounds` rounds, in each of which `function` does `work` steps."""

    program: Path
    function: str
    rounds: int
    work: int

    def command(self) -> str:
        return shlex.join([str(self.program), str(self.rounds), str(self.work)])

    def with_slower_function(self) -> "Workload":
        return replace(self, work=round(self.work * SLOWDOWN))

    def slower(self) -> "Workload":
        return replace(self, rounds=round(self.rounds * SLOWDOWN))


def compile_program(name: str, build: Path, *libraries: str) -> Path:
    program = build.resolve() / "bench" / f"regress-{name}"
    program.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O2", "-fno-omit-frame-pointer",
                    SOURCES / f"{name}.c", "-o", program, *libraries], check=True)
    return program


def compare(perf: Path, old: Workload, new: Workload, runs: int = RUNS) -> Verdict:
    done = subprocess.run(
        [str(perf.resolve()), "compare", "-q", "--json", "-r", str(runs), "-e", "cpu-clock:u",
         "-F", "10000", old.command(), new.command()], stdout=subprocess.PIPE, text=True,
        env={**os.environ, "PERF_BUILDID_DIR": str(old.program.parent / "regress-binaries")})
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(f"perf compare failed with status {done.returncode}")
    return {**json.loads(done.stdout), "status": done.returncode}


def row_of(verdict: Verdict, workload: Workload) -> Verdict:
    rows: list[Verdict] = verdict["functions"]
    return next(row for row in rows if row["name"] == workload.function)


def calibrate(perf: Path, workload: Workload) -> Workload:
    """Sizes it so that a run takes RUN_NS here, and its function a SHARE of that."""
    for _ in range(2):
        verdict = compare(perf, workload, workload, runs=3)
        own = row_of(verdict, workload)["before"] / workload.rounds
        rest = verdict["total"]["before"] / workload.rounds - own
        workload = replace(workload, work=round(workload.work * rest / own * SHARE / (1 - SHARE)),
                           rounds=5 * math.ceil(RUN_NS * (1 - SHARE) / rest / 5))
    return workload


def report(title: str, hits: dict[str, list[bool]], target: float, at_most: bool = False) -> bool:
    trials = sum(map(len, hits.values()))
    count = sum(map(sum, hits.values()))
    met = count / trials <= target if at_most else count / trials >= target
    parts = ", ".join(f"{name} {sum(found)}/{len(found)}" for name, found in hits.items())
    print(f"{title:<46} {count / trials:4.0%}  target {'<=' if at_most else '>='} {target:4.0%}  "
          f"{'met   ' if met else 'MISSED'}  ({parts})", flush=True)
    return met


def run(perf: Path, build: Path, scale: float = 1) -> bool:
    """Prints each rate beside its target, and returns whether all were met."""
    workloads = {name: calibrate(perf, workload) for name, workload in {
        "archive": Workload(compile_program("archive", build, "-l:libz.a"), "checksum", 50, 100000),
        "join": Workload(compile_program("join", build), "follow", 100, 500)}.items()}

    def trials(count: int) -> range:
        return range(math.ceil(count * scale / len(workloads)))

    print(f"perf compare, {RUNS} runs a side (archive is bound by the processor, join by memory)")
    same = {name: [compare(perf, workload, workload) for _ in trials(SAME_CODE)]
            for name, workload in workloads.items()}
    for name, workload in workloads.items():
        total = sum(verdict["total"]["before"] for verdict in same[name])
        own = sum(row_of(verdict, workload)["before"] for verdict in same[name])
        totals = [verdict["total"] for verdict in same[name]]
        margins = sorted(row["interval_percent"][1] - row["change_percent"] for row in totals)
        print(f"  {name}: {total / len(same[name]) / 1e6:.0f} ms a run, {own / total:.0%} of it in "
              f"{workload.function}; median margin of the total {margins[len(margins) // 2]:.1f}%")

    def same_code_with(status: int) -> dict[str, list[bool]]:
        return {name: [verdict["status"] == status for verdict in verdicts]
                for name, verdicts in same.items()}

    return all([
        report("same code: false alarms", same_code_with(1), 0.05, at_most=True),
        report("same code: exit status 0", same_code_with(0), 0.80),
        report("a fifth of the time 20% slower: caught, named", {
            name: [row_of(compare(perf, workload, workload.with_slower_function()),
                          workload)["finding"] == "slower" for _ in trials(SLOWER_FUNCTION)]
            for name, workload in workloads.items()}, 0.90),
        report("everything 20% slower: caught", {
            name: [compare(perf, workload, workload.slower())["status"] == 1
                   for _ in trials(SLOWER_PROGRAM)]
            for name, workload in workloads.items()}, 1.0)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perf", type=Path, default=Path("perf"))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--scale", type=float, default=1,
                        help="the part of the comparisons to make, such as 0.05 for a quick look")
    arguments = parser.parse_args()
    if arguments.scale <= 0:
        parser.error("--scale must be above 0")
    return 0 if run(arguments.perf, arguments.build, arguments.scale) else 1


if __name__ == "__main__":
    sys.exit(main())
