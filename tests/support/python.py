"""The Pythons that $TESTED_PYTHONS names, or else the system's, and the ways to read them."""
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from support.exports import exported_stacks
from support.recorder import without_privileges
from support.runner import ROOT

SYSTEM_PYTHON = "/usr/bin/python3"
PYTHONS = os.environ.get("TESTED_PYTHONS", SYSTEM_PYTHON).split()
PROGRAMS = ROOT / "tests/programs/python"
LOADED = "a helper is loaded into Python"
each_python = pytest.mark.parametrize("python", PYTHONS, ids=lambda path: Path(path).parts[-3])
each_way = pytest.mark.parametrize("way", ["bpf", "helper"])


def prefix_for(way):
    if way == "helper":
        return without_privileges()
    if os.geteuid():
        pytest.skip("BPF needs root")
    return []


def record(perf, way, *arguments, rate=2000, path="perf.data", **options):
    done = perf("record", "-o", path, "-e", "cpu-clock", "-F", rate, "--call-graph", "auto",
                *arguments, prefix=prefix_for(way), **options)
    assert (LOADED in done.stderr) == (way == "helper"), done.stderr
    return done


def stacks(perf, *options):
    """Nanoseconds by stack, root first. Before 3.11 a name has no class or outer function."""
    found = Counter()
    for stack, weight in exported_stacks(perf, "folded", "--no-inline", *options).items():
        found[tuple(re.sub(r"(?<=\.py:).*\.", "", name) for name in stack[1:])] += weight
    return found


def weight(found, *names):
    return sum(weight for stack, weight in found.items() if set(names) <= set(stack))
