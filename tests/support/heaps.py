"""Reads heap profiles through perf script."""
import math
import re
from collections import Counter, defaultdict

from support.recorder import without_privileges
from support.stacks import FRAME

INTERVAL = 512 << 10
HEAD = re.compile(r" *(\d+) +(\d+) +(\S+):")


def record_heap(perf, *arguments, interval=None, path="perf.data", allocator="", **options):
    if allocator:
        # Into the command alone, since a sanitized perf cannot run over it.
        arguments = ("sh", "-c", 'LD_PRELOAD="$LD_PRELOAD $0" exec "$@"', allocator, *arguments)
    return perf("record", "-o", path, f"--heap={interval}" if interval else "--heap", *arguments,
                prefix=without_privileges(), **options)


def heap_samples(perf, *options):
    """Each is its pid, its event, its weight and the names in its stack, leaf first."""
    samples = []
    for line in perf("script", "-F", "pid,event,period,ip,sym,dso", "--no-inline",
                     *options).stdout.splitlines():
        if line.startswith("\t"):
            samples[-1][3].append(FRAME.match(line)[2])
        elif head := HEAD.match(line):
            samples.append((int(head[1]), head[3], int(head[2]), []))
    return samples


def weights_under(perf, *options):
    """For each event, the weight of the stacks that have a function, and under None of all."""
    weights = defaultdict(Counter)
    for _, event, period, stack in heap_samples(perf, *options):
        for name in {None, *stack}:
            weights[event][name] += period
    return weights


def is_within_sampling_error(found, total_bytes, per_byte=1):
    """Five standard deviations, which chance exceeds once in a million."""
    return abs(found - total_bytes * per_byte) <= 5 * math.sqrt(total_bytes * INTERVAL) * per_byte
