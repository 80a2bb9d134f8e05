"""What wakers add to record --off-cpu, what a busy server loses, and how fast perf waits reads."""
import os
import re
import statistics

import case_sched
from case_off_cpu import ROUNDS, SWITCHES, chatter, life_of, records_lost
from harness import ROOT, Bench, verdict

MOST_ADDED = 0.5
READ_SWITCHES = 1000000
SERVED_RATES = [20000, 50000, 100000]


def wakers_are_cheap(bench: Bench) -> bool:
    workload = chatter(bench, ROUNDS)
    record = [bench.perf, "record", "-o", "wakers.data", "--off-cpu"]
    commands = [workload, [*record, "--no-wakers", *workload], [*record, *workload]]
    rounds = [[life_of(bench.run(command).stdout) for command in commands]
              for _ in range(2 * bench.runs + 1)]
    alone, *recorded = (int(sorted(lives)[bench.runs]) for lives in zip(*rounds))
    without, whole = ((life - alone) / SWITCHES / 1000 for life in recorded)
    met = whole <= (1 + MOST_ADDED) * without
    print(f"  a switch costs {without:.2f} us with --no-wakers and {whole:.2f} us with them, "
          f"{whole / without - 1:+.0%} ({verdict(met, f'{MOST_ADDED:+.0%}')})", flush=True)
    return met


def nothing_is_lost(bench: Bench) -> bool:
    program = str(bench.folder / "server")
    bench.run(["gcc", "-O2", "-pthread", str(ROOT / "bench/workloads/server.c"), "-o", program])
    total = 0
    for rate in SERVED_RATES:
        runs = [bench.run([bench.perf, "record", "-o", "server.data", "--off-cpu", program,
                           str(rate)]) for _ in range(bench.runs)]
        reached = statistics.median(int(done.stdout) for done in runs)
        lost = sum(records_lost(done.stderr) for done in runs)
        total += lost
        print(f"  a server at {reached:.0f} switches a second loses {lost} records in "
              f"{bench.runs} runs ({verdict(not lost, 'none')})", flush=True)
    return not total


def reading_is_fast(bench: Bench) -> bool:
    switches = case_sched.recording(bench, "sched-million", READ_SWITCHES // 2)
    bench.run([bench.perf, "record", "-o", "million.data", "--off-cpu",
               *chatter(bench, READ_SWITCHES * ROUNDS // SWITCHES)])
    ours_command = [bench.perf, "waits", "-i", "million.data"]
    counts = re.findall(r" (\d+)  (?:pipe|CPU)", bench.run(ours_command).stdout)
    theirs, ours = bench.measure([[bench.upstream, "sched", "-i", str(switches), "timehist"],
                                  ours_command], bench.runs)
    met = ours.seconds <= theirs.seconds
    print(f"  {READ_SWITCHES} switches: upstream's sched timehist {theirs.seconds:.2f} s "
          f"{theirs.megabytes:.0f} MB, perf waits {ours.seconds:.2f} s {ours.megabytes:.0f} MB for "
          f"{sum(map(int, counts))} waits, {theirs.seconds / ours.seconds:.1f}x "
          f"({verdict(met, '1x')})")
    return met


def run(bench: Bench) -> bool:
    if os.geteuid():
        print("\nwaits: skipped, since wakers need root")
        return True
    print("\nwaits:")
    return all([wakers_are_cheap(bench), nothing_is_lost(bench), reading_is_fast(bench)])
