"""Threads that are read through /proc, for each compiler and runtime; and their lines that wait."""
import re
import shutil
from pathlib import Path

import pytest

from support import go
from support.hosts import x86_only
from support.java import NEEDS_JAVA, java_with
from support.python import each_python
from support.runner import ROOT
from support.sleepers import CUT, assert_shapes_agree, seen_both_ways

pytest_plugins = ["support.recorder_fixtures"]
pytestmark = x86_only
PROGRAMS = ROOT / "tests/programs"
SCRIPT = """import os
def wait():
    print(os.getpid(), flush=True)
    os.read(0, 1)
with open("/proc/self/comm", "w") as comm:
    comm.write("reading")
wait()
"""


def assert_agree(seen, function):
    found, sampled = seen
    names = [name for name, _ in found]
    assert function in names and CUT not in names
    assert names in [[name for name, _ in stack] for stack in sampled]


def waiting_lines(perf, function, *options):
    listing = perf("annotate", "-i", "found.data", "-e", "offcpu-time", *options, function).stdout
    return re.findall(r"^ +100.00 : +\d+: +(.*)", listing, re.M)


@pytest.mark.parametrize("frames", ["-fno-omit-frame-pointer", "-fomit-frame-pointer"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_compiler(perf, program, background, compiler, level, frames):
    binary = program("asleep.cc", level, frames, "-fstack-clash-protection", compiler=compiler)
    assert_shapes_agree(perf, background, binary, "-fno-" in frames)


@each_python
def test_python(perf, background, python):
    Path("app.py").write_text(SCRIPT)
    seen = seen_both_ways(perf, background, [python, "app.py"], ["reading"], "pipe")
    assert_agree(seen["reading"], "app.py:wait")
    assert waiting_lines(perf, "app.py:wait") == ["os.read(0, 1)"]


@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
def test_go(perf, background, once):
    cache = once("go/cache", Path.mkdir)
    binary = once("go/asleep", lambda path: go.build(PROGRAMS / "asleep.go", path, cache,
                                                     CGO_ENABLED="0"))
    seen = seen_both_ways(perf, background, [binary], ["reading"], "pipe")
    assert_agree(seen["reading"], "main.wait")


@pytest.mark.parametrize("mode", [pytest.param(mode, marks=NEEDS_JAVA)
                                  for mode in ("-Xint", "-Xcomp")])
def test_java(perf, background, once, mode):
    command = [*java_with(once, PROGRAMS / "Asleep.java"), mode,
               "-XX:TieredStopAtLevel=1", "Asleep"]
    seen = seen_both_ways(perf, background, command, ["parking", "entering"])
    assert_agree(seen["parking"], "Asleep.park")
    assert_agree(seen["entering"], "Asleep.enter")
    assert waiting_lines(perf, "Asleep.park", "--prefix", PROGRAMS) == ["LockSupport.park();"]
