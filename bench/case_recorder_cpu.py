"""The recorder's own CPU time with --call-graph auto, as a share of a compiler's."""
import resource
import statistics

from harness import Bench, compile_for, verdict

COMPILER_SECONDS = 5
MOST_PERCENT = 2


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def own_percent(bench: Bench, rate: int) -> float:
    """From the recorder's start to its end, with the check of the stacks."""
    before = cpu_seconds_of_children()
    done = bench.run([bench.perf, "record", "-o", "own.data", "--call-graph", "auto", "-F",
                      str(rate), "--", str(bench.build / "bench/measure"),
                      *compile_for(COMPILER_SECONDS)])
    return 100 * ((cpu_seconds_of_children() - before) / float(done.stdout.split()[1]) - 1)


def run(bench: Bench) -> bool:
    slow, usual = (statistics.median(own_percent(bench, rate) for _ in range(bench.runs))
                   for rate in (1000, 4000))
    met = usual <= MOST_PERCENT
    print(f"\nWith --call-graph auto, the recorder takes {usual:.2f}% of g++'s CPU time "
          f"({verdict(met, f'{MOST_PERCENT}%')}), and {slow:.2f}% at 1 kHz")
    return met
