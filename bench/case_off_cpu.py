"""What record --off-cpu costs a program that does nothing but switch."""
import re

from harness import ROOT, Bench, Command

ROUNDS = 5
SWITCHES = ROUNDS * 2 * 20000


def life_of(printed: str) -> int:
    start, end = re.findall(r"^life (\d+) (\d+)", printed, re.M)[0]
    return int(end) - int(start)


def records_lost(said: str) -> int:
    return sum(map(int, re.findall(r"lost (\d+) samples", said)))


def chatter(bench: Bench, rounds: int) -> Command:
    program = str(bench.folder / "waits")
    bench.run(["gcc", "-O2", "-g", "-pthread", "-fno-omit-frame-pointer", "-D_GNU_SOURCE",
               str(ROOT / "tests/programs/waits.c"), "-o", program])
    # On one CPU every turn is a switch, and the time does not depend on waking another.
    return ["taskset", "-c", "0", program, *["chatter"] * rounds]


def run(bench: Bench) -> bool:
    workload = chatter(bench, ROUNDS)
    variants = ["-g", "--off-cpu", "--off-cpu --no-wakers", "--off-cpu -g"]
    commands = [workload] + [[bench.perf, "record", "-o", f"off-{index}.data", *options.split(),
                              "--", *workload] for index, options in enumerate(variants)]
    rounds = [[bench.run(command) for command in commands] for _ in range(2 * bench.runs + 1)]
    costs = [sorted(life_of(done.stdout) for done in runs)[bench.runs] for runs in zip(*rounds)]
    print(f"\nTwo threads switch {SWITCHES} times in {costs[0] / 1e9:.2f} s. Recorded with:")
    for index, options in enumerate(variants):
        lost = sum(records_lost(each[index + 1].stderr) for each in rounds)
        size = (bench.folder / f"off-{index}.data").stat().st_size
        print(f"  {options:<29} {costs[index + 1] / costs[0]:5.2f}x the time, "
              f"{(costs[index + 1] - costs[0]) / SWITCHES / 1000:+5.2f} us a switch, "
              f"{size / 1e6:5.1f} MB file, {lost // len(rounds)} records lost a run")
    return True
