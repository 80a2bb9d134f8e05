"""Runs a workload under two recorders at once, so that the machine's noise hits both."""
import math
import statistics
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass

from harness import Bench, Command

# It says that it is ready, and waits, so that both sides' workloads start together.
AFTER_A_LINE = ["sh", "-c", 'echo; read -r _; "$@"; read -r _', "sh"]


@dataclass
class Side:
    seconds: float
    cpu_seconds: float
    with_recorder: float  # the same, plus the recorder's CPU time while the workload ran
    lost_percent: float = 0


Pair = list[Side]  # the baseline, and what is judged
Trial = list[Pair]


def cpu_seconds_of(pid: int) -> float:
    """The id of the clock is what clock_getcpuclockid() makes."""
    return time.clock_gettime(~pid << 3 | 2)


def run_together(bench: Bench, recorders: list[tuple[Command, int]], workload: Command) -> Pair:
    """Each recorder shares its CPU with its workload, as on a busy machine."""
    sides = []
    # Timed from inside, which leaves out the recorder's start and end.
    timed = [*AFTER_A_LINE, str(bench.build / "bench/measure"), *workload]
    with ExitStack() as stack:
        started = [stack.enter_context(subprocess.Popen(
            ["taskset", "-c", str(cpu), *recorder, "--", *timed],
            cwd=bench.folder, env=bench.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, bufsize=0)) for recorder, cpu in recorders]
        pipes = [(each.pid, each.stdin, each.stdout) for each in started
                 if each.stdin and each.stdout and each.stdout.readline()]
        before = [cpu_seconds_of(pid) for pid, _, _ in pipes]
        for _, commands, _ in pipes:
            commands.write(b"\n")
        times = [answers.readline().split() for _, _, answers in pipes]
        for (pid, _, _), start, (wall, cpu, _) in zip(pipes, before, times):
            sides.append(Side(float(wall), float(cpu), float(cpu) + cpu_seconds_of(pid) - start))
        for _, commands, _ in pipes:
            commands.write(b"\n")
    for each in started:
        if each.returncode:
            raise SystemExit(f"{each.args!r} failed")
    return sides


def percent_slower(trials: list[Trial], field: str) -> list[float]:
    """The mean, between the ends of its 95% interval."""
    logs = [statistics.mean(math.log(getattr(judged, field) / getattr(baseline, field))
                            for baseline, judged in trial) for trial in trials]
    freedom = len(logs) - 1
    # The start of a series for the quantile of Student's t.
    quantile = 1.96 + 2.372 / freedom + 2.822 / freedom ** 2 + 2.556 / freedom ** 3
    margin = quantile * statistics.stdev(logs) / len(logs) ** 0.5
    return [100 * math.expm1(statistics.mean(logs) + way * margin) for way in (-1, 0, 1)]
