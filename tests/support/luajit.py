"""Runs LuaJIT with the module under test."""
import functools
import shutil
import subprocess
from pathlib import Path

import pytest

from support.runner import BUILD, ROOT, SANITIZED, Runner
from support.sysprof_stream import Stream

MODULE = BUILD / "misc.so"
SCRIPTS = ROOT / "tests/lua"
HEADERS = Path("/usr/include/luajit-2.1")
SHARED = ("-shared", "-fPIC", "-D_GNU_SOURCE")
# Reading the clock often lets a crowded scheduler run the thread between the kernel's ticks only.
SPIN = """
    local function spin(seconds)
        local deadline = os.clock() + seconds
        repeat for _ = 1, 2e7 do end until os.clock() > deadline
    end
"""
START = 'assert(misc.sysprof.start{mode = "C", interval = 1})'

needs_luajit = pytest.mark.skipif(not (shutil.which("luajit") and HEADERS.exists()),
                                  reason="LuaJIT and its headers are not installed")


@functools.lru_cache(maxsize=None)
def sanitizer_runtime():
    return subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()


class LuaJit(Runner):
    """Runs luajit, or another host, in the working folder."""

    def __init__(self, path="luajit", preload=()):
        super().__init__(path, Path.cwd())
        self.env["LUA_CPATH"] = f"{BUILD}/?.so;./?.so"
        self.env["LD_PRELOAD"] = " ".join(
            [*map(str, preload), *([sanitizer_runtime()] if SANITIZED else [])])
        # LeakSanitizer cannot run under strace.
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def code(self, text, *flags, **options):
        Path("script.lua").write_text(text)
        return self(*flags, "-l", "misc", "script.lua", **options)

    def lines(self, text, *flags, **options):
        return self.code(text, *flags, **options).stdout.replace("\t", "|").splitlines()

    def script(self, name, *arguments, jit="on"):
        """Returns the counters that it prints."""
        done = self(f"-j{jit}", "-l", "misc", SCRIPTS / name, *arguments, timeout=60)
        return {state: int(count) for state, count in map(str.split, done.stdout.splitlines())}


def read_stream(path="sysprof.bin", **options):
    return Stream(Path(path).read_bytes(), **options)


def defined(name):
    """How a stack shows this function of workloads.lua."""
    lines = (SCRIPTS / "workloads.lua").read_text().splitlines()
    number, = (n for n, line in enumerate(lines, 1) if f"function {name}(" in line)
    return f"workloads.lua:{number}"


def contains(stack, frames):
    """Whether the frames follow each other in the stack; ... stands for any number of others."""
    def match(rest, wanted):
        if not wanted:
            return True
        if wanted[0] is ...:
            return any(match(rest[i:], wanted[1:]) for i in range(len(rest)))
        return bool(rest) and rest[0] == wanted[0] and match(rest[1:], wanted[1:])

    return match(stack, [..., *frames])


def is_whole(sample):
    return not any(frame.startswith("[missing") for frame in sample.stack)


def share(samples, test):
    return sum(map(bool, map(test, samples))) / len(samples)
