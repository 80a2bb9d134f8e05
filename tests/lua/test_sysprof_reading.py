"""The commands that read a sysprof stream, on what misc.sysprof writes under LuaJIT."""
import json
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.exports import read_folded
from support.luajit import (SHARED, SPIN, START, LuaJit, contains, defined, needs_luajit,
                            read_stream)

pytestmark = needs_luajit


@pytest.fixture
def luajit(workdir, program):
    """Takes thousands of samples a second."""
    return LuaJit(preload=[program("hurried-timer.c", *SHARED)])


def samples(perf, path="sysprof.bin"):
    return [json.loads(line) for line in perf("script", "--json", "-i", path).stdout.splitlines()]


def names(sample, *binaries):
    """Outermost first, without folders; of these binaries only, if any are given."""
    return [(frame["symbol"] or "?").rpartition("/")[2] for frame in reversed(sample["stack"])
            if not binaries or frame["dso"] in binaries]


@pytest.mark.parametrize("jit", ["on", "off"])
@pytest.mark.parametrize("step", ["sort", "coroutines", "errors", "finalizers", "compilation"])
def test_every_sample_has_its_state_and_lua_frames(perf, luajit, step, jit):
    counters = luajit.script("profile.lua", step, 0.1, jit=jit)
    stream, shown = read_stream(), samples(perf)
    chunks = {stream.chunk(prototype) for prototype in stream.functions} | {"generated"}
    assert len(shown) > 20
    assert Counter(sample["vmstate"] for sample in shown) == +Counter(counters)
    assert [names(sample, "[lua]", "[lua-builtin]") for sample in shown] == [
        [frame for frame in sample.stack
         if frame in stream.builtins.values() or frame.rpartition(":")[0] in chunks]
        for sample in stream.samples]


@pytest.mark.parametrize("jit", ["on", "off"])
def test_report_shows_a_known_split(perf, luajit, jit):
    luajit.script("profile.lua", "split", 0.5, jit=jit)
    share = {name.rpartition("/")[2]: part for name, part in shares(perf)[0].items()}
    assert share[defined("three_quarters")] == pytest.approx(75, abs=8)
    assert share[defined("one_quarter")] == pytest.approx(25, abs=8)
    assert any("[trace" in name for name in share) == (jit == "on")


def shares(perf, *options):
    """Each row's Children, and what was said on stderr."""
    done = perf("report", "--json", "-g", "none", "-i", "sysprof.bin", *options)
    return Counter({row["symbol"]: row["counts"][0]["overhead_children"]
                    for row in json.loads(done.stdout)["tables"][0]["rows"]}), done.stderr


def test_a_trace_that_has_returned_belongs_to_the_caller(perf, luajit):
    luajit.code(START + """
        local function cheap() local x = 0 for i = 1, 100 do x = x + i end return x end
        local function main()
            local text, sum = ("x"):rep(10000), 0
            for i = 1, 10000 do sum = sum + cheap() + (text .. i):upper():reverse():byte(2) end
        end
        main()""")
    share, _ = shares(perf, "--lua-names")
    assert sum(part for name, part in share.items() if name.startswith("cheap")) < 15
    assert max(part for name, part in share.items()
               if name.startswith("main script.lua:3 [trace")) > 40


def test_stripped_functions_stay_apart(perf, luajit):
    # Rounds of one length can keep step with the timer, which then meets the same part of each.
    Path("source.lua").write_text("""
        local function long(n) for _ = 1, 3 * n do end end
        local function short(n) for _ = 1, n do end end
        for i = 1, 400 do local n = 2e4 + i * i * 7919 % 16e4; long(n) short(n) end""")
    luajit("-b", "source.lua", "app.luac")
    luajit("-joff", "-l", "misc", "-e", START, "app.luac")
    share, warnings = shares(perf)
    assert sorted(part for name, part in share.items() if name.startswith("app.luac [function ")
                  ) == pytest.approx([25, 75, 100], abs=15)
    assert "luajit -bg" in warnings
    luajit("-bg", "source.lua", "app.luac")
    luajit("-joff", "-l", "misc", "-e", START, "app.luac")
    share, warnings = shares(perf)
    assert share["source.lua:2"] > share["source.lua:3"] > 0 and "stripped" not in warnings


@pytest.mark.parametrize("step", ["sort", "metamethods", "coroutines", "sine"])
def test_splicing_without_markers_agrees_with_the_writer(perf, luajit, step):
    """But for samples caught entering the VM, which the two stacks alone do not tell."""
    def places(sample):
        return [(frame["dso"], frame["symbol"]) if frame["dso"] in ("[lua]", "[lua-builtin]") else
                "native" for frame in sample["stack"] if frame["symbol"] != "[luajit-vm]"]

    luajit.script("profile.lua", step, 0.2, jit="off")
    Path("bare.bin").write_bytes(
        Path("sysprof.bin").read_bytes().replace(b"perf:stack ", b"perf:other "))
    pairs = [(places(exact), places(spliced))
             for exact, spliced in zip(samples(perf), samples(perf, "bare.bin"))
             if exact["vmstate"].endswith("FUNC")]
    assert len(pairs) > 50
    assert sum(exact == spliced for exact, spliced in pairs) > 0.75 * len(pairs)
    for exact, spliced in pairs:
        assert [each for each in exact if each != "native"] == [
            each for each in spliced if each != "native"]


def test_a_killed_program_leaves_a_profile(perf, luajit):
    luajit.code(f"""{SPIN} {START} spin(0.1) require("ffi").cdef("int raise(int);")
        require("ffi").C.raise(9)""", "-joff", status=-signal.SIGKILL)
    done = perf("export", "--format", "folded", "--lua-names", "-i", "sysprof.bin", text=False)
    (stack, _), = read_folded(done.stdout).most_common(1)
    assert contains(list(stack), ["luajit", ..., "lua_pcall", "script.lua:0", "spin script.lua:2"])
    assert b"kept %d whole samples" % len(read_stream(may_be_cut=True).samples) in done.stderr


def test_from_a_running_program_to_a_flame_graph(perf, luajit):
    Path("app.lua").write_text(
        f'{SPIN} assert(misc.sysprof.start{{mode = "C", path = "/dev/stdout"}}) spin(0.1)')
    with luajit.start("-l", "misc", "app.lua", stdout=subprocess.PIPE) as app:
        done = perf("flamegraph", "-i", "-", "-o", "out.svg", stdin=app.stdout)
    assert app.returncode == 0 and "cut off" not in done.stderr
    assert ">app.lua:2</text>" in Path("out.svg").read_text()
