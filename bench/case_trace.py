"""How much tracing slows a program that does little but system calls, and what each side loses."""
import re
import statistics
from dataclasses import dataclass

from harness import Bench, Command

BYTES = 50_000
CALLS = 2 * BYTES
WORKLOAD = ["sh", "-c", f"dd if=/dev/zero of=/dev/null bs=1 count={BYTES} 2>dd.log"]
MOUNT = 'mount -t tracefs none /sys/kernel/tracing 2>&-; exec "$@"'
PRIVATE_TRACEFS = ["unshare", "-m", "sh", "-c", MOUNT, "sh"]
MODES: dict[str, list[str]] = {"every call": [], "-s": ["-s"], "-e openat": ["-e", "openat"]}


@dataclass
class Run:
    seconds: float
    missing: int


def own_seconds(bench: Bench, command: Command) -> float:
    """By dd's own clock, which leaves out the tracer's start and end."""
    bench.run(command)
    return float(re.findall(r"copied, (\S+) s", (bench.folder / "dd.log").read_text())[0])


def calls_seen(text: str) -> int:
    """Counted from the output, since a tracer's own count leaves out its last losses."""
    lines = len(re.findall(r" ms\): dd/\d+ .*\b(?:read|write)\(.* = 1$", text, re.M))
    return lines + sum(map(int, re.findall(r"^   (?:read|write) +(\d+)", text, re.M)))


def traced(bench: Bench, perf: str, options: list[str]) -> Run:
    output = bench.folder / "trace.txt"
    seconds = own_seconds(bench, [*PRIVATE_TRACEFS, perf, "trace", "-o", str(output), *options,
                                  "--", *WORKLOAD])
    missing = 0 if "-e" in options else max(CALLS - calls_seen(output.read_text()), 0)
    output.unlink()
    return Run(seconds, missing)


def run(bench: Bench) -> bool:
    alone = statistics.median(own_seconds(bench, WORKLOAD) for _ in range(bench.runs))
    print(f"\ndd makes {CALLS} system calls in {alone:.3f} s. Under perf trace, into a file:")
    met = True
    for mode, options in MODES.items():
        rounds = [[traced(bench, perf, options) for perf in (bench.upstream, bench.perf)]
                  for _ in range(bench.runs)]
        theirs, ours = (Run(statistics.median(one.seconds for one in side),
                            max(one.missing for one in side)) for side in zip(*rounds))
        # With nothing to print, both sides cost what the kernel's filter does.
        is_target = "-e" not in options
        wins = ours.seconds < theirs.seconds and ours.missing <= theirs.missing
        met &= wins or not is_target
        print(f"  {mode:<11} upstream {theirs.seconds / alone:6.1f}x, lost {theirs.missing} calls; "
              f"ours {ours.seconds / alone:5.1f}x, lost {ours.missing}"
              + (f" (less than upstream: {'met' if wins else 'MISSED'})" if is_target else ""))
    return met
