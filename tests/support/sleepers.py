"""The stacks of sleeping threads, as the kernel samples them and as /proc shows them."""
import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from support.recorder import PIPES, finish, wait_until

CUT = "[truncated]"
KERNEL = 1 << 63
RECORD = ("record", "--off-cpu", "--call-graph", "auto", "-e", "cpu-clock", "-F", 10, "-N")


def are_asleep(pid, names, place):
    asleep = set()
    for task in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            name = (task / "comm").read_text().strip()
            if ("State:\tS" in (task / "status").read_text()
                    and place in (task / "wchan").read_text()):
                asleep.add(name)
    return asleep >= set(names)


def waits_by_thread(perf, path):
    """The user frames of each blocked wait, innermost first, as (function, address)."""
    stacks = {}
    for line in perf("script", "--json", "--no-inline", "-i", path).stdout.splitlines():
        sample = json.loads(line)
        if sample.get("state") == "blocked":
            stacks.setdefault(sample["comm"], []).append([
                (frame.get("symbol"), frame.get("dso_address")) for frame in sample["stack"]
                if frame.get("symbol") == CUT or int(frame["ip"], 16) < KERNEL])
    return stacks


def seen_both_ways(perf, background, command, threads, place=""):
    """For each thread: its stack through /proc, and those of its waits that the kernel sampled.

    The command prints its pid once the threads have their last waits ahead of them, and ends
    with its input. `place` is part of the name of the kernel's function in which those wait.
    """
    if os.geteuid():
        pytest.skip("the stack at a switch needs root")
    recorder = background(perf.start(*RECORD, "-o", "sampled.data", "--", *command, **PIPES))
    pid = int(recorder.stdout.readline())
    wait_until(lambda: are_asleep(pid, threads, place))
    perf(*RECORD, "-o", "found.data", "-p", pid, "--", "sleep", 0.01)
    finish(recorder)
    found, sampled = (waits_by_thread(perf, f"{each}.data") for each in ("found", "sampled"))
    return {name: (found[name][0], sampled[name]) for name in threads}


SHAPES = ["plain", "pushing", "switching", "locking", "probing", "above_alloca"]
UNSIZED_SHAPES = ["allocating", "realigned", "realigned_far"]


def assert_shapes_agree(perf, background, binary, has_frame_pointers=True):
    """For a build of tests/programs/asleep.cc."""
    seen = seen_both_ways(perf, background, [binary], SHAPES + UNSIZED_SHAPES)
    # Without them, the innermost frame that has one is that of the function with alloca().
    may_be_cut = UNSIZED_SHAPES + ([] if has_frame_pointers else ["above_alloca"])
    for shape, (found, sampled) in seen.items():
        whole = sampled[-1]
        assert {shape, "run", "start_thread"} <= {name for name, _ in whole}, whole
        if shape in may_be_cut and found[-1][0] == CUT:
            assert found[-2][0] == shape and found[:-1] == whole[:len(found) - 1], found
        else:
            assert found == whole, (shape, found, whole)
