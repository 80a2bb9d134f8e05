"""What record --heap costs: beside heaptrack, beside plain record, and in the program's memory."""
import re
import statistics
from collections.abc import Callable

from case_runtimes import Contest, python, recorder, run_contest, unprivileged
from harness import ROOT, Bench, Command, compile_once, verdict

ALLOCATIONS = 5 * 10**6
MOST_POINTS = 5


def at_its_own_rate(*options: str) -> Callable[[Bench, str], Command]:
    return unprivileged(lambda bench, output: [bench.perf, "record", "-q", "-o", output, *options])


PLAIN, HEAP = at_its_own_rate(), at_its_own_rate("--heap")


def figure(bench: Bench, start: Command, count: int, name: str) -> int:
    text = bench.run([*start, "./allocate", str(count)]).stdout
    return int(re.findall(rf"{name}:?\s+(\d+)", text)[0])


def race_heaptrack(bench: Bench) -> bool:
    """By the loop's own wall clock, which leaves out each tool's start and end."""
    starts: list[Command] = [[], HEAP(bench, "heap.data"), ["heaptrack", "-o", "heaptrack"]]
    rounds = [[figure(bench, start, ALLOCATIONS, "took") / ALLOCATIONS for start in starts]
              for _ in range(bench.runs)]
    medians: list[float] = [statistics.median(times) for times in zip(*rounds)]
    alone, ours, theirs = medians
    met = ours - alone <= (theirs - alone) / 10
    print(f"\nA small allocation and its free take {alone:.1f} ns. We add {ours - alone:.1f} ns, "
          f"and heaptrack {theirs - alone:.0f} ns  {verdict(met, 'a tenth')}")
    return met


def measure_memory(bench: Bench) -> bool:
    short, long = (figure(bench, HEAP(bench, "heap.data"), ALLOCATIONS * times, "RssAnon")
                   for times in (2, 20))
    met = long <= short * 1.25
    print(f"The program's own memory, with the helper's: {short} KiB, and {long} KiB after ten "
          f"times the allocations  {verdict(met, 'no growth')}")
    return met


def run(bench: Bench) -> bool:
    bench.run(["gcc", "-O2", str(ROOT / "bench/workloads/allocate.c"), "-o", "allocate"])
    results = [race_heaptrack(bench), measure_memory(bench)]
    print("A program's CPU time under record --heap, against that under plain record:")
    for name, workload in ("g++", lambda _: compile_once()), ("Python", python):
        results.append(run_contest(bench, Contest(name, workload, PLAIN, HEAP, MOST_POINTS)))
        run_contest(bench, Contest(f"{name}, both at 1 kHz", workload, unprivileged(recorder()),
                                   HEAP, MOST_POINTS))
    return all(results)
