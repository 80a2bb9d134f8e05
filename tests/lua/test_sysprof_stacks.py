"""misc.sysprof: the states and stacks that it finds in known workloads."""
import os
import re
from pathlib import Path

import pytest

from support.luajit import (SHARED, SPIN, START, LuaJit, contains, defined, is_whole, needs_luajit,
                            read_stream, share)
from support.runner import SANITIZED
from support.sysprof_stream import STATES

pytestmark = needs_luajit


@pytest.fixture
def luajit(workdir):
    return LuaJit()


@pytest.fixture
def hurried(workdir, program):
    """Takes thousands of samples a second."""
    return LuaJit(preload=[program("hurried-timer.c", *SHARED)])


def profile(luajit, step, seconds, jit, mode="C"):
    counters = luajit.script("profile.lua", step, seconds, mode, jit=jit)
    stream = read_stream()
    assert stream.counts() == counters
    return stream


@pytest.mark.parametrize("state, step, jit, least_share", [
    ("INTERP", "switches", "off", 0.01),
    ("LFUNC", "recursion", "off", 0.7),
    ("FFUNC", "foreign_calls", "off", 0.7),
    ("CFUNC", "c_function", "off", 0.3),
    ("GC", "garbage", "off", 0.1),
    ("EXIT", "exits", "on", 0.1),
    ("RECORD", "compilation", "on", 0.02),
    ("OPT", "compilation", "on", 0.005),
    ("ASM", "compilation", "on", 0.02),
    ("TRACE", "split", "on", 0.7),
])
def test_each_state_is_measured(hurried, state, step, jit, least_share):
    counters = hurried.script("profile.lua", step, 0.2, "D", jit=jit)
    assert counters[state] > least_share * sum(counters.values())
    if jit == "off":
        assert not any(counters[state] for state in ("EXIT", "RECORD", "OPT", "ASM", "TRACE"))


def test_c_functions_are_never_a_guess(hurried):
    """For a moment a function's result lies where the function did."""
    hurried.code("""
        local a, b = package.loaders[1], math.sin
        local function give(f) return f end
        local function work() for _ = 1, 1e7 do give(a) give(b) end end
        """ + START + " work() misc.sysprof.stop()", "-joff")
    working = [sample for sample in read_stream().samples if "script.lua:4" in sample.stack]
    assert len(working) > 100
    assert {sample.state for sample in working} == {"LFUNC", "INTERP"}
    assert {tuple(sample.stack[sample.stack.index("script.lua:4") + 1:]) for sample in working} <= {
        (), ("script.lua:3",), ("[luajit-vm]",), ("script.lua:3", "[luajit-vm]")}


@pytest.mark.parametrize("jit", ["on", "off"])
@pytest.mark.parametrize("timer, seconds, tolerance",
                         [("luajit", 1.5, 0.12), ("hurried", 0.5, 0.05)])
def test_known_split(request, jit, timer, seconds, tolerance):
    samples = profile(request.getfixturevalue(timer), "split", seconds, jit).samples
    for name, expected in ("three_quarters", 0.75), ("one_quarter", 0.25):
        frames = ["lua_pcall", "profile.lua:0", defined("steps.split"), defined(name)]
        assert share(samples, lambda sample: contains(sample.stack, frames)) == pytest.approx(
            expected, abs=tolerance)
    state = "TRACE" if jit == "on" else "LFUNC"
    assert share(samples, lambda sample: sample.state == state) > 0.9


@pytest.mark.parametrize("jit", ["on", "off"])
@pytest.mark.parametrize("step, frames", [
    ("sort", ["table.sort", ..., "by_value"]),
    ("coroutines", ["coroutine.resume", "outer_coroutine", "coroutine.wrap_aux", "inner_coroutine",
                    "spin"]),
    ("errors", ["xpcall", "fail", "fail", ..., "error", ..., "debug.traceback"]),
    ("callbacks", ["ffi.meta.__call", ..., *([] if SANITIZED else ["qsort_r", ...]),
                   "compare_numbers"]),
    ("finalizers", ["collectgarbage", ..., "lua_gc", ..., "finalize", "spin"]),
    ("metamethods", ["pcall", "with_varargs", "index", "spin"]),
])
def test_lua_frames_are_in_place_among_native_ones(hurried, step, frames, jit):
    stream = profile(hurried, step, 0.2, jit)
    named = [[stream.function_names.get(frame, frame) for frame in sample.stack]
             for sample in stream.samples if is_whole(sample)]
    root = ["luajit`lua_cpcall", ..., "lua_pcall", "profile.lua:0"]
    innermost = [stack for stack in named if frames[-1] in stack]
    assert len(named) > 0.95 * len(stream.samples)
    assert [stack for stack in named if stack[0] != "_start" or not contains(stack, root)] == []
    assert len(innermost) > 10
    assert [stack for stack in innermost
            if not contains(stack, [*root, f"steps.{step}", *frames])] == []


def test_trace_is_named_by_its_loop(luajit):
    samples = profile(luajit, "sine", 0.2, "on").samples
    function = defined("steps.sine")
    trace = f"trace workloads.lua:{int(function.split(':')[1]) + 2}"
    assert share(samples, lambda sample: sample.trace == trace and
                 contains(sample.stack, ["profile.lua:0", function, trace])) > 0.8


def test_records_suit_tarantools_reader(hurried):
    samples = profile(hurried, "sine", 0.2, "off").samples
    in_sine = [sample for sample in samples if sample.lua[-1:] == ["math.sin"]]
    assert len(in_sine) > len(samples) / 4
    assert {(sample.state, *sample.lua) for sample in in_sine} == {
        ("FFUNC", "profile.lua:0", defined("steps.sine"), "math.sin")}
    for sample in in_sine:
        assert contains(sample.host, ["luajit`lua_cpcall", "[luajit-vm]", ..., "lua_pcall",
                                      "[luajit-vm]"])
        assert sample.host.count("lua_pcall") == 1


def test_mode_l_has_top_frames(hurried):
    samples = profile(hurried, "recursion", 0.1, "off", "L").samples
    assert share(samples, lambda sample: sample.lua == sample.stack == [defined("fib")]) > 0.7
    assert all(len(sample.lua) <= 1 == len(sample.host) for sample in samples)


def test_deep_stack_says_where_it_was_cut(luajit):
    samples = profile(luajit, "deep", 0.2, "off").samples
    cut = ["lua_pcall", "[missing 3]", *[defined("descend")] * 511, defined("spin")]
    assert share(samples, lambda sample: sample.stack[-len(cut):] == cut) > 0.6


def test_deeply_nested_coroutines(luajit):
    luajit.code(SPIN + START + """
        local function nest(depth)
            if depth == 0 then spin(0.2) else coroutine.wrap(nest)(depth - 1) end
        end
        nest(150)""")
    assert share(read_stream().samples, lambda sample: is_whole(sample) and
                 sample.stack.count("coroutine.wrap_aux") == 150) > 0.8


@pytest.mark.parametrize("jit", ["on", "off"])
def test_reused_addresses_get_new_names(hurried, jit):
    hurried.code(START + """
        for round = 1, 60 do
            loadstring("for _ = 1, 2e6 do end", "=round" .. round)()
            jit.flush()
            collectgarbage()
        end""", f"-j{jit}")
    stream = read_stream()
    rounds = [{int(number) for number in re.findall(r"round(\d+):", " ".join(sample.stack))}
              for sample in stream.samples]
    in_order = [number for numbers in rounds for number in numbers]
    assert all(len(numbers) <= 1 for numbers in rounds) and in_order == sorted(in_order)
    assert len(set(in_order)) > max(40, len(stream.functions))


def test_functions_are_named_by_their_definitions(hurried):
    definitions = {
        "local function plain() WORK end run(plain)": "plain",
        "function t.a.field() WORK end run(t.a.field)": "t.a.field",
        "function t:method ( ) WORK end run(t.method) -- function other()": "t:method",
        "t.assigned = function() WORK end run(t.assigned)": "t.assigned",
        "run(({x = 1, in_table = function() WORK end}).in_table)": "in_table",
        "local function my_function() WORK end run(my_function)": "my_function",
        "run(function() WORK end)": None,
        "local a, b = function() WORK end run(a)": None,
        "local function one() end local function two() WORK end run(two)": None,
    }
    hurried.code("\r\n".join([f"{START} local t, run = {{a = {{}}}}, pcall", *definitions])
                 .replace("WORK", "for _ = 1, 5e6 do end"), "-joff")
    stream = read_stream()
    frames = [f"script.lua:{line}" for line in range(2, len(definitions) + 2)]
    assert set(frames) <= {frame for sample in stream.samples for frame in sample.stack}
    assert [stream.function_names.get(frame) for frame in frames] == list(definitions.values())


def test_changed_source_gives_no_name(luajit):
    Path("module.lua").write_text("local function old()\nfor _ = 1, 2e8 do end\nend return old")
    luajit.code(START + """
        local work = dofile("module.lua")
        local file = assert(io.open("module.lua", "w"))
        file:write("local function new()\\nend")
        file:close()
        work()""")
    stream = read_stream()
    assert any("module.lua:1" in sample.stack for sample in stream.samples)
    assert stream.function_names == {}


@pytest.mark.parametrize("has_namesake, names", [(False, ["right"]), (True, [])])
def test_source_is_not_confused_by_a_chdir(luajit, has_namesake, names):
    source = "local function right() for _ = 1, 2e8 do end end return right"
    Path("module.lua").write_text(source)
    os.mkdir("other")
    if has_namesake:
        Path("other/module.lua").write_text(source.replace("right", "wrong"))
    luajit.code(START + """
        local work, ffi = dofile("module.lua"), require("ffi")
        ffi.cdef("int chdir(const char *);")
        assert(ffi.C.chdir("other") == 0)
        work()""")
    stream = read_stream()
    assert any("module.lua:1" in sample.stack for sample in stream.samples)
    assert list(stream.function_names.values()) == names


def test_builtins_have_the_vms_own_names(hurried):
    names = hurried.lines("for id, name in ipairs(require('jit.vmdef').ffnames) do print(name) end")
    hurried.script("soak.lua", 0.2, jit="off")
    builtins = read_stream().builtins
    assert len(builtins) > 10
    assert builtins == {number: names[number - 1] for number in builtins}


def test_soak(luajit):
    counters = luajit.script("soak.lua", 2)
    assert read_stream().counts() == counters and sum(counters.values()) > 100


def test_hurried_soak(hurried):
    counters = hurried.script("soak.lua", 1.5)
    stream = read_stream()
    assert stream.counts() == counters and all(counters[state] for state in STATES)
    assert share(stream.samples, lambda sample: "[missing 2]" in sample.stack) < 0.01
