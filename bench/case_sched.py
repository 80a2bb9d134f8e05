"""sched latency and timehist on two processes that take turns on one CPU."""
import os

from harness import Bench

TURNS = 150000
EVENTS = "sched:sched_switch,sched:sched_stat_runtime,sched:sched_waking,sched:sched_migrate_task"
PRIVATE_TRACEFS = ["unshare", "-m", "sh", "-c",
                   'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"', "-"]
VIEWS = ["latency", "timehist", "timehist -s"]


def run(bench: Bench) -> bool:
    path = bench.folder / "sched.data"
    if not path.exists():
        if os.geteuid():
            print("\nsched: skipped, since recording tracepoints needs root")
            return True
        # Not 'sched record', which would record the whole machine.
        bench.run([*PRIVATE_TRACEFS, bench.upstream, "record", "-o", "new.data", "-m", "16384",
                   "-e", EVENTS, "--", "taskset", "-c", "0", bench.upstream, "bench", "sched",
                   "pipe", "-l", str(TURNS)])
        (bench.folder / "new.data").rename(path)
    print(f"\nsched, on {2 * TURNS} switches in {path.stat().st_size / 1e6:.0f} MB:")
    for arguments in VIEWS:
        theirs, ours = bench.measure([[perf, "sched", "-i", str(path), *arguments.split()]
                                      for perf in (bench.upstream, bench.perf)], bench.runs)
        ratio = theirs.seconds / ours.seconds
        print(f"  {arguments:<12} upstream {theirs.seconds:.3f} s {theirs.megabytes:4.0f} MB, "
              f"ours {ours.seconds:.3f} s {ours.megabytes:4.0f} MB, {ratio:4.1f}x")
    return True
