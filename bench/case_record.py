"""How much each tool's record slows a workload, and how many samples it loses."""
import re
import statistics

from harness import Bench, compile_once, side_by_side, verdict

SETTINGS = ["-g", "--call-graph dwarf", "-g -F max", "--call-graph dwarf -F 20000"]
# Medians of the same command differ by about this much.
NOISE = 1.03


def lost_share(bench: Bench, path: str) -> float:
    """By the kernel's LOST records. Its counters can also hold the ticks that a clock missed."""
    text = bench.run([bench.perf, "script", "-G", "-F", "tid", "--show-lost-events", "-i",
                      path]).stdout
    losses = [int(count) for count in re.findall(r"PERF_RECORD_LOST lost (\d+)", text)]
    return 100 * sum(losses) / (sum(losses) + text.count("\n") - len(losses))


def run(bench: Bench) -> bool:
    # Timed from inside, which leaves out the second that upstream waits at its end.
    workload = [str(bench.build / "bench/measure"), *side_by_side(compile_once(), compile_once())]
    results = []
    print("\nTwo g++ runs at once, recorded by upstream and by us:")
    for options in SETTINGS:
        seconds: list[list[float]] = [[], [], []]
        lost: list[list[float]] = [[], []]
        for turn in range(2 * bench.runs + 2):
            # Whoever goes second pays for the removal of the other's file.
            for side, tool in [(0, bench.upstream), (1, bench.perf)][::-1 if turn % 2 else 1]:
                done = bench.run([tool, "record", "-o", "cost.data", *options.split(), "--",
                                  *workload])
                seconds[side].append(float(done.stdout.split()[0]))
                lost[side].append(lost_share(bench, "cost.data"))
                (bench.folder / "cost.data").unlink()
            seconds[2].append(bench.measure_once(workload[1:]).seconds)
        theirs, ours, alone = (statistics.median(side) for side in seconds)
        their_loss, our_loss = (statistics.mean(side) for side in lost)
        results.append(ours <= theirs * NOISE and our_loss <= their_loss)
        print(f"  {options:<28} upstream {theirs / alone - 1:+6.1%}, {their_loss:5.2f}% lost; "
              f"ours {ours / alone - 1:+6.1%}, {our_loss:5.2f}% lost  "
              f"{verdict(results[-1], 'no worse')}", flush=True)
    return all(results)
