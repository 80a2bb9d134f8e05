"""Stacks through trampolines like those of Python's -X perf, and a jitdump's details."""
import os
import platform
import shutil

import pytest

from support.binaries import warnings
from support.stacks import names, stacks_of

WHOLE = ["evaluate", "py::inner:/app.py", "call_function", "evaluate", "py::outer:/app.py",
         "call_function", "main"]

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64",
                                reason="the trampolines are x86-64's")


def record(perf, program, name, mode, *arguments):
    shutil.copy(program("trampolines.c", "-fomit-frame-pointer"), name)
    path = perf("record", "-o", "perf.data", "-e", "cpu-clock", "-F", 1000, "--call-graph", mode,
                f"./{name}", *arguments, 100).stdout.strip()
    os.unlink(path)


def assert_whole(perf):
    stacks = [stack[stack.index("evaluate"):] for stack in
              map(names, stacks_of(perf, "perf.data", "--no-inline")) if WHOLE[1] in stack]
    assert len(stacks) > 50
    assert all(stack[:len(WHOLE)] == WHOLE and stack[-1] == "_start" for stack in stacks)
    assert not warnings(perf)


@pytest.mark.parametrize("mode", ["auto", "dwarf"])
@pytest.mark.parametrize("form, listing", [("sub", "map"), ("push", "map"), ("push", "dump")])
def test_pythons_trampolines(perf, program, mode, form, listing):
    record(perf, program, "python3.12", mode, form, listing)
    assert_whole(perf)


@pytest.mark.parametrize("mode", ["auto", "dwarf"])
def test_the_unwind_data_and_lines_of_any_jitdump(perf, program, mode):
    record(perf, program, "interpreter", mode, "sub", "dump")
    assert_whole(perf)
    lines = {(frame.name, frame.line) for stack in stacks_of(perf, "perf.data", "-F", "+srcline")
             for frame in stack[1:] if frame.name.startswith("py::")}
    assert lines == {(WHOLE[4], "app.py:10"), (WHOLE[1], "app.py:20")}
