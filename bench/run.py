#!/usr/bin/env python3
"""Measures our perf beside upstream's. Documentation/benchmarks.md gives the method."""
import argparse
import importlib
import os
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import regress
from harness import RECORDINGS, ROOT, Bench, Command, Cost, compile_once, side_by_side, verdict


@dataclass
class Case:
    name: str
    arguments: str
    recording: str | None
    least_ratio: float
    most_megabytes: float | None = None
    least_gain: float | None = None  # of two workers over one


CASES = [
    Case("report-flat", "report --stdio", "flat", 22),
    Case("report-stacks", "report --stdio", "stacks", 70),
    Case("report-processes", "report --stdio", "processes", 20),
    Case("script-stacks", "script", "stacks", 18, least_gain=1.5),
    Case("script-dwarf", "script --no-inline", "dwarf", 12, most_megabytes=150, least_gain=1.5),
    Case("script-inlined", "script", "inlined", 45),
    Case("report-srcline", "report --stdio -s srcline", "inlined", 5),
    Case("record-true", "record -o true.data true", None, 25),
    Case("stat-true", "stat true", None, 3),
]
EXPORT = Case("export", "export --format folded", "dwarf", 3)
# What runs below one of these could run on any thread.
SHARED_WORK = {"start_thread", "take_and_run", "do_next_item", "pool__sort"}
ROW = "{:<17} {:>17} {:>19} {:>17} {:>7} {:>8}  {}"


def shown(cost: Cost) -> str:
    return f"{cost.seconds:.4g} s {cost.megabytes:4.0f} MB"


def run_case(bench: Bench, case: Case) -> bool:
    arguments = case.arguments.split()
    size = floor = ""
    if case.recording:
        path = RECORDINGS[case.recording](bench)
        arguments += ["-i", str(path)]
        scan = [str(bench.build / "bench/scan"), str(path)]
        samples = int(bench.run(scan).stdout.split()[0])
        size = f"{samples // 1000}k, {path.stat().st_size / 1e6:.0f} MB"
        floor = f"{bench.measure([scan], bench.runs)[0].seconds:.3f} s"
    commands = [[bench.upstream, *arguments], [bench.perf, *arguments]]
    bench.measure_once(commands[1])
    theirs, ours = bench.measure(commands, bench.runs if case.recording else 3 * bench.runs)
    ratio = theirs.seconds / ours.seconds
    met = ratio >= case.least_ratio and ours.megabytes < (case.most_megabytes or 1e9)
    target = f"{case.least_ratio}x" + (f", {case.most_megabytes} MB" if case.most_megabytes else "")
    print(ROW.format(case.name, size, shown(theirs), shown(ours), f"{ratio:.1f}x", floor,
                     verdict(met, target)), flush=True)
    return met


def serial_share(bench: Bench, command: Command) -> float:
    """Of the CPU time, what only the main thread can do. It limits the gain from more cores."""
    bench.run([bench.perf, "record", "-o", "self.data", "--call-graph", "auto", "--", "bash", "-c",
               'for _ in {1..10}; do "$@" >/dev/null; done', "-", *command])
    folded = bench.run([bench.perf, "export", "--format", "folded", "--comms", "perf", "-i",
                        "self.data"]).stdout
    stacks = [line.rsplit(" ", 1) for line in folded.splitlines()]
    serial = sum(int(weight) for stack, weight in stacks if not SHARED_WORK & {*stack.split(";")})
    return serial / sum(int(weight) for _, weight in stacks)


def run_workers(bench: Bench) -> bool:
    met = True
    print(f"\n{'case':<17} {'one worker':>10} {'two':>8} {'gain':>6} {'serial':>7} {'with 16':>9}")
    for case in [*CASES, EXPORT]:
        if not case.recording:
            continue
        command = [bench.perf, *case.arguments.split(), "-i",
                   str(RECORDINGS[case.recording](bench))]
        one, two = bench.measure([["env", f"PERF_WORKERS={count}", *command] for count in (1, 2)],
                                 3 * bench.runs)
        many = bench.measure_once(["env", "PERF_WORKERS=16", *command])
        gain = one.seconds / two.seconds
        share = serial_share(bench, ["env", "PERF_WORKERS=2", *command])
        met &= gain >= (case.least_gain or 0)
        print(f"{case.name:<17} {one.seconds:8.3f} s {two.seconds:6.3f} s {gain:5.2f}x",
              f"{share:7.0%} {many.megabytes:6.0f} MB",
              verdict(gain >= case.least_gain, f"{case.least_gain}x") if case.least_gain else "",
              flush=True)
    return met


def run_scan(bench: Bench) -> bool:
    path = str(RECORDINGS["stacks"](bench))
    scan, ours = bench.measure([[str(bench.build / "bench/scan"), path],
                                [bench.perf, "report", "--stdio", "-g", "none", "-i", path]],
                               3 * bench.runs)
    ratio = ours.seconds / scan.seconds
    print(ROW.format("-g none, scan", "", "", shown(ours), f"{ratio:.1f}x", f"{scan.seconds:.3f} s",
                     verdict(ratio <= 8, "within 8x")), flush=True)
    return ratio <= 8


def run_export(bench: Bench) -> bool:
    samply = shutil.which(os.environ.get("SAMPLY", "samply"))
    if not samply:
        print("export: not measured; install samply, or name it with SAMPLY")
        return False
    path = str(RECORDINGS["dwarf"](bench))
    commands = [[samply, "import", "--save-only", "-o", "samply.json", path],
                [bench.perf, *EXPORT.arguments.split(), "-i", path]]
    bench.measure(commands, 1)
    theirs, ours = bench.measure(commands, bench.runs)
    ratio = theirs.seconds / ours.seconds
    print(ROW.format("export, samply", "", shown(theirs), shown(ours), f"{ratio:.1f}x", "",
                     verdict(ratio >= EXPORT.least_ratio, f"{EXPORT.least_ratio}x")), flush=True)
    return ratio >= EXPORT.least_ratio


def run_browser(bench: Bench) -> bool:
    """Upstream may first put up a warning, which counts as its first screen."""
    arguments = ["report", "-i", str(RECORDINGS["stacks"](bench))]
    rounds = [[bench.seconds_until_shown([tool, *arguments], [b"Children", b"Press any key"])
               for tool in (bench.upstream, bench.perf)] for _ in range(bench.runs)]
    theirs, ours = (statistics.median(pair[side] for pair in rounds) for side in (0, 1))
    print(ROW.format("browser", "", f"{theirs:.4g} s", f"{ours:.4g} s", f"{theirs / ours:.1f}x", "",
                     verdict(theirs >= 15 * ours, "15x")), flush=True)
    return theirs >= 15 * ours


def run_auto(bench: Bench) -> bool:
    """--call-graph auto on a compiler, on two busy cores."""
    workload = side_by_side(compile_once(), compile_once())

    def record(mode: str) -> list[str]:
        return [bench.perf, "record", "-F", "1000", "-o", f"as-{mode}.data", "--call-graph", mode,
                "--", *workload]

    messages = "".join(bench.run(record("auto")).stderr for _ in range(bench.runs))
    lost = sum(map(int, re.findall(r"lost (\d+) samples", messages)))
    modes = ["fp", "dwarf", "auto"]
    alone, *recorded = bench.measure([workload, *map(record, modes)], 2 * bench.runs + 1)
    sizes = {mode: (bench.folder / f"as-{mode}.data").stat().st_size for mode in modes}
    print(f"\nTwo g++ runs at once take {alone.seconds:.2f} s. Recorded at 1 kHz:")
    for mode, cost in zip(modes, recorded):
        print(f"  --call-graph {mode:<6} {cost.seconds / alone.seconds - 1:+6.1%} wall time, "
              f"{cost.cpu_seconds / alone.cpu_seconds - 1:+6.1%} CPU time, "
              f"{sizes[mode] / 1e6:6.2f} MB file")
    ratio = sizes["dwarf"] / sizes["auto"]
    print(f"  auto is {ratio:.1f}x smaller than dwarf ({verdict(ratio >= 20, '20x')}), "
          f"and lost {lost} samples ({verdict(not lost, 'none')})")
    return ratio >= 20 and not lost


def main() -> int:
    own_files = {path.stem.removeprefix("case_").replace("_", "-"): path.stem
                 for path in sorted(ROOT.glob("bench/case_*.py"))}
    names = [*(case.name for case in CASES), "scan", "export", "browser", "workers", "auto",
             *own_files, "regress"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perf", type=Path, required=True)
    parser.add_argument("--upstream", type=Path, help="default: the newest that Debian has")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {' '.join(names)}")
    options = parser.parse_args()
    chosen = options.cases or names
    if unknown := set(chosen) - set(names):
        parser.error(f"unknown case {unknown.pop()}; the cases are {' '.join(names)}")
    subprocess.run([ROOT / "scripts/install-packages", "bench"], check=True)
    upstream = options.upstream or options.build / "bench/newest/perf"
    if not options.upstream and not upstream.exists():
        subprocess.run([ROOT / "scripts/newest-perf", upstream.parent], check=True)
    bench = Bench(str(options.perf.resolve()), str(upstream.resolve()), options.build.resolve(),
                  options.runs)

    print(f"upstream is {bench.run([bench.upstream, 'version']).stdout.strip()}")
    print(ROW.format("case", "samples, size", "upstream", "ours", "ratio", "scan", "target"))
    results = [run_case(bench, case) for case in CASES if case.name in chosen]
    results += [run(bench) for name, run in
                [("scan", run_scan), ("export", run_export), ("browser", run_browser),
                 ("workers", run_workers), ("auto", run_auto)]
                if name in chosen]
    results += [importlib.import_module(module).run(bench)
                for name, module in own_files.items() if name in chosen]
    if "regress" in chosen:
        results.append(regress.run(Path(bench.perf), bench.build))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
