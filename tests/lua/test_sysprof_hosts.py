"""misc.sysprof in programs that embed LuaJIT, and with libraries that come and go."""
import itertools
import shutil
import signal
from pathlib import Path

import pytest

from support.luajit import (HEADERS, SHARED, SPIN, START, LuaJit, contains, is_whole, needs_luajit,
                            read_stream, share)
from support.runner import SANITIZED

pytestmark = needs_luajit
PRELUDE = 'require("misc") ' + " ".join(SPIN.split()) + "\n"
EMBEDDING = ("-fomit-frame-pointer", f"-I{HEADERS}", "-lluajit-5.1")
ROOT = ["main", ..., "lua_pcall", "code:0"]


@pytest.fixture(params=["-pie", "-no-pie"])
def any_host(request, workdir, program):
    return LuaJit(program("lua-host.c", *EMBEDDING, request.param))


@pytest.fixture
def host(workdir, program):
    return LuaJit(program("lua-host.c", *EMBEDDING, "-pie"))


@pytest.fixture
def plugins(program):
    for name in "first", "other":
        shutil.copy(program("lua-plugin.c", *SHARED, "-fomit-frame-pointer", f"-DWORK={name}_work"),
                    f"{name}.so")


def stacks_with(frame):
    found = [sample for sample in read_stream().samples if frame in sample.stack]
    assert found
    return found


def test_host_functions_between_lua_frames(any_host):
    any_host(PRELUDE + START + """
        host.call(function() host.spin(0.1) end)""")
    for sample in stacks_with("host_spin"):
        assert sample.state == "CFUNC" and is_whole(sample)
        assert contains(sample.stack, [*ROOT, "host_call", "code:3", "host_spin"])
        assert sample.lua == ["code:0", "host_call", "code:3", "host_spin"]
    outside = [sample for sample in stacks_with("host_work") if "lua_pcall" not in sample.stack]
    assert {sample.state for sample in outside} == {"INTERP"}
    assert all(contains(sample.stack, ["main", "host_work"]) for sample in outside)
    assert str(any_host.path) in dict(read_stream().objects)


def test_coroutine_resumed_from_c(host):
    host(PRELUDE + START + """
        host.resume(function() spin(0.1) end)""")
    assert share(stacks_with("code:3"), lambda sample: contains(
        sample.stack, [*ROOT, "host_resume", "code:3", "code:1"])) > 0.9
    afterwards = [sample for sample in stacks_with("host_work") if "host_resume" in sample.stack]
    assert afterwards
    for sample in afterwards:
        assert sample.state == "CFUNC"
        assert contains(sample.stack, [*ROOT, "host_resume", "host_work"])


def test_fiber_with_a_stack_of_its_own(host):
    host(PRELUDE + START + """
        host.on_fiber(function() spin(0.1) end)""")
    for sample in stacks_with("code:1"):
        assert contains(sample.stack, ["fiber_main", "code:3", "code:1"])


def test_started_on_a_thread_that_blocks_signals_and_then_exits(host):
    assert host(PRELUDE + f"""
        host.on_thread(function() {START} spin(0.1) end)
        host.spin(0.3)
        print(misc.sysprof.stop())""").stdout == "true\n"
    samples = read_stream().samples
    assert share(samples, lambda sample: contains(
        sample.stack, ["call_on_thread", ..., "code:3", "code:1"])) > 0.8
    assert not any("host_spin" in sample.stack for sample in samples)


def test_one_vm_at_a_time(host):
    assert host(PRELUDE + START + """
        host.in_new_vm([[
            require("misc")
            print(misc.sysprof.start())
            print(misc.sysprof.stop())
            jit.off()
            for _ = 1, 1e8 do end]])
        print(misc.sysprof.stop())
        host.in_new_vm('require("misc") print(misc.sysprof.start())')
        print(misc.sysprof.start())""").stdout.splitlines() == [
            "nil\tprofiler is running already\t22", "nil\tprofiler misuse\t22", *["true"] * 3]
    for sample in stacks_with("[luajit-vm]"):
        assert sample.state == "CFUNC"
        assert contains(sample.stack, [*ROOT, "host_in_new_vm", ..., "lua_pcall", "[luajit-vm]"])


def test_hosts_own_handler_keeps_its_signals(host):
    assert host(PRELUDE + START + """
        spin(0.05)
        print(host.raise())
        misc.sysprof.stop()
        spin(0.05)
        print(host.raise())""").stdout == "1\n2\n"


def test_unknown_layout_fails_start(workdir, program):
    host = LuaJit(program("lua-host.c", *EMBEDDING, "-DFOREIGN_LAYOUT", "-rdynamic"))
    assert host(PRELUDE + 'print(misc.sysprof.start{mode = "C"})').stdout.startswith(
        "nil\tprofiler does not support this VM: calibration failed at the global state")
    assert not Path("sysprof.bin").exists()


LOAD_IN_TURN = START + """
    local ffi = require("ffi")
    ffi.cdef("int plugin_spin(void *);")
    for _, name in ipairs({"first", "other", "first"}) do
        ffi.load("./" .. name .. ".so").plugin_spin(nil)
        collectgarbage()
    end"""


def test_libraries_that_replace_each_other(plugins):
    LuaJit().code(LOAD_IN_TURN)
    stream = read_stream()
    working = [sample for sample in stream.samples if sample.stack[-1].endswith("_work")]
    assert [name for name, _ in itertools.groupby(sample.stack[-1] for sample in working)] == [
        "first_work", "other_work", "first_work"]
    for sample in working:
        assert is_whole(sample)
        assert contains(sample.stack, ["script.lua:0", "ffi.meta.__call", ..., "plugin_spin"])
    assert [path for path, _ in stream.objects if Path(path).parent == Path.cwd()] == [
        str(Path.cwd() / f"{name}.so") for name in ("first", "other", "first")]


def test_replaced_file_lends_no_names(plugins):
    LuaJit().code("""
        local spin = package.loadlib("./first.so", "plugin_spin")
        os.rename("other.so", "first.so")
        """ + START + " spin()")
    assert share(read_stream().samples, lambda sample: is_whole(sample) and sample.stack[-3:] == [
        "script.lua:0", "[first.so]", "[first.so]"]) > 0.7


def test_code_without_unwind_tables_leaves_a_gap(program):
    plugin = program("lua-plugin.c", *SHARED, "-fomit-frame-pointer",
                     "-fno-asynchronous-unwind-tables")
    LuaJit().code(START + f' package.loadlib("{plugin}", "plugin_spin")()')
    for sample in stacks_with("work"):
        assert sample.stack[-5:] == ["lua_pcall", "script.lua:0", "plugin_spin", "[missing 2]",
                                     "work"]


def test_wild_pointer_in_a_frame_is_not_followed(plugins):
    LuaJit().code(START + ' package.loadlib("./first.so", "plugin_spin_in_broken_frame")()')
    for sample in stacks_with("first_work"):
        assert sample.state == "INTERP"
        assert sample.stack[-5:] == ["lua_pcall", "[missing 2]", "plugin_spin_in_broken_frame",
                                     "plugin_spin", "first_work"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has its own malloc")
def test_handler_neither_allocates_nor_locks(plugins, program):
    luajit = LuaJit(preload=[program("handler-rules.c", *SHARED)])
    as_in_a_handler = f"""
        local ffi = require("ffi")
        ffi.cdef("int sighold(int); void *malloc(size_t);")
        ffi.C.sighold({int(signal.SIGPROF)})
        ffi.C.malloc(1)"""
    luajit.code(as_in_a_handler, status=77)
    luajit.code(LOAD_IN_TURN)
    assert stacks_with("other_work")
    assert sum(luajit.script("soak.lua", 0.3).values())
