"""How often perf compare --duet is right about real programs, on a machine loaded in bursts."""
import json
import math
import os
import queue
import random
import signal
import statistics
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from gate_programs import MAKE_DATABASE, PROGRAMS, Program
from harness import Bench
from regress import Verdict, report

SHARE = 0.2
SUITE_SIZE = 20
AT_ONE_PERCENT = "--duet --threshold 1 --max-time 20"
AT_HALF_A_PERCENT = "--duet --threshold 0.5 --max-time 60"
FOR_A_SUITE = "--duet --threshold 1 --max-time 3m"
CPUS = sorted(os.sched_getaffinity(0))[:8]


@dataclass
class Sized:
    """With the shares of a run that grow with its rounds and its work. The rest is its start."""

    program: Program
    rounds_share: float
    work_share: float

    def with_more_work(self, percent: float) -> Program:
        """Rounds are coarse, so the finer work makes up for their rounding."""
        old, wanted = self.program, percent / 100
        new = old.scaled(1 + wanted / (self.rounds_share + self.work_share))
        left = wanted - (new.rounds / old.rounds - 1) * self.rounds_share
        return replace(new, work=round(old.work * (1 + left / self.work_share)))


@contextmanager
def load_in_bursts() -> Iterator[None]:
    """On each CPU, xz -9 runs for up to two seconds, and then rests for as long."""
    done = threading.Event()

    def burden(cpu: int) -> None:
        chance = random.Random(cpu)
        with open("/dev/urandom", "rb") as noise, subprocess.Popen(
                ["taskset", "-c", str(cpu), "xz", "-9"], stdin=noise,
                stdout=subprocess.DEVNULL) as process:
            while not done.is_set():
                for each in signal.SIGCONT, signal.SIGSTOP:
                    process.send_signal(each)
                    done.wait(chance.uniform(0.1, 2))
            process.kill()

    with ThreadPoolExecutor(len(CPUS)) as pool:
        burdens = [pool.submit(burden, cpu) for cpu in CPUS]
        try:
            yield
        finally:
            done.set()
        for each in burdens:
            each.result()


class Runners:
    """Each CPU stands for a CI runner: it holds one comparison, with its recorders."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.free: queue.Queue[int] = queue.Queue()
        for cpu in CPUS:
            self.free.put(cpu)

    def compare(self, arguments: list[str]) -> Verdict:
        cpu = self.free.get()
        done = subprocess.run(
            ["taskset", "-c", str(cpu), self.bench.perf, "compare", "-q", "--json", *arguments],
            cwd=self.bench.folder, env=self.bench.environment, stdout=subprocess.PIPE)
        self.free.put(cpu)
        if done.returncode not in (0, 1, 3):
            raise SystemExit(f"perf compare failed with status {done.returncode}")
        return {**json.loads(done.stdout), "status": done.returncode}

    def repeat(self, count: int, arguments: list[str]) -> list[Verdict]:
        with ThreadPoolExecutor(len(CPUS)) as pool:
            return list(pool.map(self.compare, [arguments] * count))

    def pair(self, options: str, old: Program, new: Program) -> list[str]:
        return [*options.split(), old.command(self.bench.folder), new.command(self.bench.folder)]


def row_of(verdict: Verdict, program: Program) -> Verdict:
    rows: list[Verdict] = verdict["functions"]
    return next(row for row in rows if row["name"] == program.function)


def growth(runners: Runners, old: Program, new: Program, runs: int) -> tuple[float, Verdict]:
    verdict = runners.compare(runners.pair(f"--duet -r {runs}", old, new))
    return verdict["total"]["change_percent"] / 100, verdict


def calibrate(runners: Runners, program: Program) -> Sized:
    """Sizes it so that a run takes its run_ns here, and its function a SHARE of that."""
    for runs in 8, 8, 30:
        rounds, _ = growth(runners, program, replace(program, rounds=2 * program.rounds), runs)
        work, verdict = growth(runners, program, replace(program, work=2 * program.work), runs)
        total, own = verdict["total"]["before"], row_of(verdict, program)["before"]
        sized, work_factor = Sized(program, rounds, work), program.run_ns * SHARE / own
        left = program.run_ns - total * (1 - rounds - work + work * work_factor)
        program = replace(program,
                          rounds=math.ceil(program.rounds * max(left / total / rounds, 0.5)),
                          work=math.ceil(program.work * work_factor))
    print(f"  {program.name}: {total / 1e6:.0f} ms a run, {1 - rounds - work:.0%} of it to start, "
          f"and {own / total:.0%} in {program.function}", flush=True)
    return sized


def measure(runners: Runners, sized: list[Sized], count: int, options: str,
            vary: Callable[[Sized], Program]) -> dict[str, list[Verdict]]:
    results = {each.program.name: runners.repeat(count // len(sized),
                                                 runners.pair(options, each.program, vary(each)))
               for each in sized}
    for name, verdicts in results.items():
        totals = [verdict["total"] for verdict in verdicts]
        changes = [total["change_percent"] for total in totals]
        margin = statistics.median(total["interval_percent"][1] - total["change_percent"]
                                   for total in totals)
        print(f"  {name}: {statistics.mean(changes):+.2f}% on average, "
              f"median margin {margin:.2f}%, "
              f"{statistics.median(verdict['new_runs'] for verdict in verdicts):.0f} rounds")
    return results


def tally(results: dict[str, list[Verdict]],
          is_hit: Callable[[str, Verdict], bool]) -> dict[str, list[bool]]:
    return {name: [is_hit(name, verdict) for verdict in verdicts]
            for name, verdicts in results.items()}


def exits_with(status: int) -> Callable[[str, Verdict], bool]:
    return lambda name, verdict: bool(verdict["status"] == status)


def same_code(runners: Runners, sized: list[Sized]) -> bool:
    results = measure(runners, sized, 60, AT_ONE_PERCENT, lambda each: each.program)
    return all([report("same code: false alarms", tally(results, exits_with(1)), 0.05,
                       at_most=True),
                report("same code: exit status 0", tally(results, exits_with(0)), 0.80)])


def two_percent(runners: Runners, sized: list[Sized]) -> bool:
    results = measure(runners, sized, 30, AT_ONE_PERCENT, lambda each: each.with_more_work(2))

    def covers(name: str, verdict: Verdict) -> bool:
        low, high = verdict["total"]["interval_percent"]
        return bool(low <= 2 <= high)

    return all([report("2% more work: caught", tally(results, exits_with(1)), 0.90),
                report("2% more work: the interval covers it", tally(results, covers), 0.90)])


def one_function(runners: Runners, sized: list[Sized]) -> bool:
    programs = {each.program.name: each.program for each in sized}
    results = measure(runners, sized, 30, AT_ONE_PERCENT,
                      lambda each: replace(each.program, work=each.program.scaled(1.1).work))

    def names_it(name: str, verdict: Verdict) -> bool:
        return bool(row_of(verdict, programs[name])["finding"] == "slower")

    return report("a fifth of the time 10% slower: named", tally(results, names_it), 0.90)


def one_percent(runners: Runners, sized: list[Sized]) -> bool:
    compiled = [each for each in sized if each.program.is_compiled]
    results = measure(runners, compiled, 20, AT_HALF_A_PERCENT, lambda each: each.with_more_work(1))
    return report("1% more work, in a minute: caught", tally(results, exits_with(1)), 0.80)


def whole_suite(runners: Runners, sized: list[Sized]) -> bool:
    sections = []
    for number in range(SUITE_SIZE):
        program = sized[number % len(sized)].program.scaled(0.75 + number / SUITE_SIZE / 2)
        command = json.dumps(" ".join(program.command(runners.bench.folder).split()))
        sections.append(f"[{program.name}-{number}]\nold = {command}\nnew = {command}\n")
    (runners.bench.folder / "unchanged.suite").write_text("".join(sections))
    verdicts = runners.repeat(10, [*FOR_A_SUITE.split(), "--suite", "unchanged.suite"])
    print(f"  exit statuses: {' '.join(str(verdict['status']) for verdict in verdicts)}")
    return report(f"a suite of {SUITE_SIZE} unchanged benchmarks: passes",
                  tally({"suite": verdicts}, exits_with(0)), 0.90)


def run(bench: Bench) -> bool:
    print(f"\nperf compare --duet, {len(CPUS)} comparisons at once, each confined to one CPU")
    bench.run(MAKE_DATABASE)
    runners = Runners(bench)
    with load_in_bursts():
        with ThreadPoolExecutor(len(CPUS)) as pool:
            sized = list(pool.map(lambda program: calibrate(runners, program), PROGRAMS))
        return all([part(runners, sized)
                    for part in (same_code, two_percent, one_function, one_percent, whole_suite)])
