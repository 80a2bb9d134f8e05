"""How much more a runtime is slowed by --call-graph auto than by -g with no runtime's frames."""
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from duet import Trial, percent_slower, run_together
from harness import ROOT, Bench, Command, verdict

MOST_POINTS = 3
SECONDS_FOR_A_RUN = 10  # of each contest, for each of bench.runs
WORKLOADS = ROOT / "bench/workloads"


def recorder(*options: str) -> Callable[[Bench, str], Command]:
    return lambda bench, output: [bench.perf, "record", "-q", "-F", "1000", "-o", output, *options]


@dataclass
class Contest:
    name: str
    workload: Callable[[Bench], Command]
    # Each gives the start of a command, which writes this file.
    baseline: Callable[[Bench, str], Command] = recorder("-g", "--runtimes", "none")
    judged: Callable[[Bench, str], Command] = recorder("--call-graph", "auto")
    most_points: float = MOST_POINTS


def java(bench: Bench) -> Command:
    bench.run(["javac", "-d", "classes", str(WORKLOADS / "Words.java")])
    return ["java", "-XX:-UsePerfData", "-cp", "classes", "Words", "60"]


def go(bench: Bench) -> Command:
    bench.run(["go", "build", "-o", "words", str(WORKLOADS / "words.go")])
    return ["./words", "60"]


def python(bench: Bench) -> Command:
    return ["/usr/bin/python3", str(WORKLOADS / "words.py"), "40"]


def unprivileged(side: Callable[[Bench, str], Command]) -> Callable[[Bench, str], Command]:
    prefix = [] if os.geteuid() else ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    return lambda bench, output: [*prefix, *side(bench, output)]


CONTESTS = [
    *([] if os.geteuid() else [Contest("Python, BPF", python)]),
    Contest("Python, helper", python, unprivileged(Contest.baseline), unprivileged(Contest.judged)),
    Contest("Java", java),
    Contest("Go", go),
    Contest("Node", lambda bench: ["node", str(WORKLOADS / "words.js"), "100"]),
]


def run_trials(bench: Bench, contest: Contest, workload: Command, cpu: int) -> list[Trial]:
    """Both sides share the CPU, and take turns to start first."""
    recorders = [(side(bench, f"runtime-{cpu}-{index}.data"), cpu)
                 for index, side in enumerate([contest.baseline, contest.judged])]
    end = time.monotonic() + SECONDS_FOR_A_RUN * bench.runs
    trials: list[Trial] = []
    while len(trials) < 2 or time.monotonic() < end:
        trials.append([run_together(bench, recorders[::step], workload)[::step]
                       for step in (1, -1)])
    return trials


def run_contest(bench: Bench, contest: Contest) -> bool:
    """By the upper end of the 95% interval, so that noise cannot pass."""
    workload = contest.workload(bench)
    # A first recording fills the build-id cache.
    bench.run([*contest.judged(bench, "runtime.data"), "--", *workload])
    with ThreadPoolExecutor() as pool:
        trials: list[Trial] = sum(pool.map(
            lambda cpu: run_trials(bench, contest, workload, cpu),
            sorted(os.sched_getaffinity(0))[:2]), [])
    low, mean, high = percent_slower(trials, "cpu_seconds")
    met = high <= contest.most_points
    print(f"  {contest.name:<28} {mean:+5.1f}% ({low:+.1f} to {high:+.1f}) in {2 * len(trials)} "
          f"pairs of {trials[0][0][0].cpu_seconds:.2f} s  "
          f"{verdict(met, f'within {contest.most_points}%')}; with the recorder's own time "
          f"{percent_slower(trials, 'with_recorder')[1]:+.1f}%", flush=True)
    return met


def race_py_spy(bench: Bench) -> bool:
    """It stops the program for each sample, so this goes by the program's own wall clock."""
    subprocess.run([ROOT / "scripts/install-runtimes", "py-spy"], check=True)
    sides: dict[str, Command] = {
        "alone": [], "root" if not os.geteuid() else "user": Contest.judged(bench, "spy.data"),
        "helper": unprivileged(Contest.judged)(bench, "spy.data"),
        "py-spy --native": [str(ROOT / "build/runtimes/py-spy/bin/py-spy"), "record", "-r", "1000",
                            "--native", "-o", "spied.svg"]}

    def seconds(start: Command) -> float:
        # py-spy's status is at times that of a failed wait for the program.
        done = subprocess.run([*start, *["--"][:len(start)], *python(bench)], cwd=bench.folder,
                              env=bench.environment, capture_output=True, text=True)
        return float(done.stdout.partition("took ")[2].split()[0])

    rounds = [[seconds(start) for start in sides.values()] for _ in range(bench.runs)]
    medians: list[float] = [statistics.median(times) for times in zip(*rounds)]
    alone, *ours, spied = medians
    print("  Python's wall time: " + ", ".join(
        f"{name} {100 * (took / alone - 1):+.0f}%" for name, took in zip(
            list(sides)[1:], [*ours, spied])) + f"  {verdict(max(ours) < spied, 'below py-spy')}")
    return max(ours) < spied


def run(bench: Bench) -> bool:
    print("\nA program's CPU time at 1 kHz under --call-graph auto, against that under -g:")
    return all([*(run_contest(bench, contest) for contest in CONTESTS), race_py_spy(bench)])
