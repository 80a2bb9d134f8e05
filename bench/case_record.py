"""Whether record slows a workload more than upstream's does. It needs an idle machine."""
import os
import re
import statistics

from duet import Side, Trial, percent_slower, run_together
from harness import Bench, compile_once, verdict

MOST_PERCENT_SLOWER = 2
# For each of bench.runs: the trials on one CPU, and those with a CPU each.
TRIALS = {"-g": (3, 8), "--call-graph dwarf": (3, 8), "-g -F max": (2, 0),
          "--call-graph dwarf -F 20000": (2, 0)}


def lost_percent(bench: Bench, path: str) -> float:
    """By the kernel's LOST records. Its counters can also hold the ticks that a clock missed."""
    text = bench.run([bench.perf, "script", "-G", "-F", "tid", "--show-lost-events", "-i",
                      path]).stdout
    losses = [int(count) for count in re.findall(r"PERF_RECORD_LOST lost (\d+)", text)]
    return 100 * sum(losses) / (sum(losses) + text.count("\n") - len(losses))


def run_pair(bench: Bench, options: str, tools: list[tuple[str, int]]) -> list[Side]:
    # With that option upstream does not wait for a second at its end.
    sides = run_together(bench, [
        ([tool, "record", "-q", "--no-bpf-event", "-o", f"cost-{index}.data", *options.split()],
         cpu) for index, (tool, cpu) in enumerate(tools)], compile_once())
    for index, side in enumerate(sides):
        side.lost_percent = lost_percent(bench, f"cost-{index}.data")
        (bench.folder / f"cost-{index}.data").unlink()
    return sides


def run_trial(bench: Bench, options: str, cpus: list[int]) -> Trial:
    """Two pairs, with the places swapped: CPUs differ in speed, and one side starts first."""
    return [run_pair(bench, options, list(zip([bench.upstream, bench.perf][::step], cpus)))[::step]
            for step in (1, -1)]


def is_no_slower(label: str, trials: list[Trial], field: str) -> bool:
    """By the upper end of the 95% interval, so that noise cannot pass."""
    low, mean, high = percent_slower(trials, field)
    met = high <= MOST_PERCENT_SLOWER
    print(f"    {label:<44} {mean:+5.1f}% ({low:+.1f} to {high:+.1f}) in {2 * len(trials)} pairs  "
          f"{verdict(met, f'within {MOST_PERCENT_SLOWER}%')}", flush=True)
    return met


def run_setting(bench: Bench, options: str) -> bool:
    first, second = sorted(os.sched_getaffinity(0))[:2]
    print(f"  {options}")
    together, apart = ([run_trial(bench, options, cpus) for _ in range(count * bench.runs)]
                       for count, cpus in zip(TRIALS[options], [[first, first], [first, second]]))
    results = [is_no_slower("one CPU: the compiler's CPU time", together, "cpu_seconds"),
               is_no_slower("one CPU: that, and the recorder's meanwhile", together,
                            "with_recorder")]
    if apart:
        results.append(is_no_slower("a CPU each: wall time", apart, "seconds"))
    pairs = [pair for trial in together + apart for pair in trial]
    theirs, ours = (statistics.mean(each.lost_percent for each in side) for side in zip(*pairs))
    print(f"    upstream lost {theirs:.2f}% of the samples, and we {ours:.2f}%  "
          f"{verdict(ours <= theirs, 'no more')}", flush=True)
    return all(results) and ours <= theirs


def run(bench: Bench) -> bool:
    print("\nA g++ run recorded by us, against one recorded by upstream at the same time:")
    results = [run_setting(bench, options) for options in TRIALS]
    return all(results)
