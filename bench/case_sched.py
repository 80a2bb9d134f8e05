"""sched latency and timehist on two processes that take turns on one CPU."""
import os
from pathlib import Path

from harness import Bench

TURNS = 150000
EVENTS = "sched:sched_switch,sched:sched_stat_runtime,sched:sched_waking,sched:sched_migrate_task"
PRIVATE_TRACEFS = ["unshare", "-m", "sh", "-c",
                   'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"', "-"]
SILENT_TURNS = 50000
VIEWS = ["latency", "timehist", "timehist -s"]


def recording(bench: Bench, name: str, turns: int, first: str = "") -> Path:
    path = bench.folder / f"{name}.data"
    if not path.exists():
        # Not 'sched record', which would record the whole machine.
        bench.run([*PRIVATE_TRACEFS, bench.upstream, "record", "-o", "new.data", "-m", "16384",
                   "-e", EVENTS, "--", "sh", "-c",
                   f'{first} exec taskset -c 0 "$0" bench sched pipe -l {turns}', bench.upstream])
        (bench.folder / "new.data").rename(path)
    return path


def memory_is_bounded(bench: Bench) -> bool:
    """Another CPU has a few events at the start, and holds back all that follow."""
    first = f"taskset -c {max(os.sched_getaffinity(0))} sleep 0.01;"
    paths = [recording(bench, f"sched-silent-{times}x", times * SILENT_TURNS, first)
             for times in (1, 10)]
    small, large = bench.measure([[bench.perf, "sched", "-i", str(path), "latency"]
                                  for path in paths], bench.runs)
    print(f"  latency with a silent CPU: {small.seconds:.3f} s {small.megabytes:4.0f} MB, and at "
          f"ten times the events {large.seconds:.3f} s {large.megabytes:4.0f} MB")
    return large.megabytes < 2 * small.megabytes


def run(bench: Bench) -> bool:
    if os.geteuid():
        print("\nsched: skipped, since recording tracepoints needs root")
        return True
    path = recording(bench, "sched", TURNS)
    print(f"\nsched, on {2 * TURNS} switches in {path.stat().st_size / 1e6:.0f} MB:")
    for arguments in VIEWS:
        theirs, ours = bench.measure([[perf, "sched", "-i", str(path), *arguments.split()]
                                      for perf in (bench.upstream, bench.perf)], bench.runs)
        ratio = theirs.seconds / ours.seconds
        print(f"  {arguments:<12} upstream {theirs.seconds:.3f} s {theirs.megabytes:4.0f} MB, "
              f"ours {ours.seconds:.3f} s {ours.megabytes:4.0f} MB, {ratio:4.1f}x")
    return memory_is_bounded(bench)
