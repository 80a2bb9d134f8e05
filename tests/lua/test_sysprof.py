"""misc.sysprof: its API, and what becomes of the file when things go wrong."""
import errno
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest

from support.exports import exported_stacks
from support.flames import page_text
from support.luajit import MODULE, SCRIPTS, SPIN, START, LuaJit, needs_luajit, read_stream
from support.runner import PERF, ROOT, SANITIZED
from support.sysprof_stream import STATES, CutOff

pytestmark = needs_luajit
BAD_MODE = "nil|profiler misuse: profiler mode must be 'D', 'L' or 'C'|22"
BAD_INTERVAL = "nil|profiler misuse: profiler interval must be greater than 1|22"


@pytest.fixture
def luajit(workdir):
    return LuaJit()


def failure(code):
    return f"nil|{os.strerror(code)}|{code}"


def injecting(fault, *options):
    return ["strace", "-o", "/dev/null", *options, "-e", f"inject={fault}"]


def test_acceptance(luajit):
    lines = luajit("-l", "misc", SCRIPTS / "acceptance.lua", status=None).stdout.splitlines()
    assert [line for line in lines if not line.startswith("ok ")] == ["1..44"]
    assert len(lines) == 45
    assert read_stream("L.bin").samples and read_stream("C.bin").samples


def test_options(luajit):
    cases = {
        "": "true",
        "{unknown = 1}, 'extra'": "true",
        "{mode = 'c'}": BAD_MODE,
        "{mode = ''}": BAD_MODE,
        "{mode = 'CC'}": BAD_MODE,
        "{mode = 'C\\0'}": BAD_MODE,
        "{mode = false}": BAD_MODE,
        "{interval = 0.9}": BAD_INTERVAL,
        "{interval = 0/0}": BAD_INTERVAL,
        "{interval = 1.5}": "true",
        "{interval = math.huge}": "true",
        "{interval = '0'}": "true",
        "{mode = 'D', path = 5}": "true",
        "{mode = 'L', path = '.'}": "nil|.: Is a directory|21",
        "{mode = 'L', path = 'a\\0b'}": "nil|a: Invalid argument|22",
        "{mode = 'L', path = '/dev/full'}": failure(errno.ENOSPC),
    }
    code = "\n".join(f"print(misc.sysprof.start({case})) misc.sysprof.stop()" for case in cases)
    assert dict(zip(cases, luajit.lines(code))) == cases
    assert os.listdir() == ["script.lua"]
    assert "bad argument #1 to 'start' (table expected, got nil)" in luajit.code(
        "misc.sysprof.start(nil)", status=1).stderr


def test_report(luajit):
    before, running, after, again = luajit.lines(SPIN + """
        local function show(report)
            local words = {}
            for state, count in pairs(report.vmstate) do
                words[#words + 1] = state .. "=" .. count
            end
            print(report.samples, unpack(words))
        end
        show(misc.sysprof.report())
        misc.sysprof.start{interval = 1}
        print(misc.sysprof.report())
        spin(0.1)
        misc.sysprof.stop()
        misc.sysprof.start{mode = "C", path = "no/such"}
        show(misc.sysprof.report())
        misc.sysprof.start{interval = 1000}
        misc.sysprof.stop()
        show(misc.sysprof.report())""")
    assert sorted(before.split("|")) == sorted(["0", *(f"{state}=0" for state in STATES)])
    assert running == "nil|profiler misuse|22"
    total, *counts = (int(word.split("=")[-1]) for word in after.split("|"))
    assert total == sum(counts) > 0
    assert again == before


@pytest.mark.parametrize("interval", [1, 20])
def test_samples_stand_for_the_cpu_time(perf, luajit, interval):
    used, = luajit.lines(SPIN + f"""
        misc.sysprof.start{{mode = "L", interval = {interval}}}
        local start = os.clock()
        spin(0.5)
        print(os.clock() - start)
        os.execute("sleep 0.3")""")
    weight = sum(exported_stacks(perf, "folded", "-i", "sysprof.bin").values())
    assert weight / 1e9 == pytest.approx(float(used), rel=0.2)


def test_a_late_sample_weighs_all_the_intervals_that_have_passed(perf, luajit):
    used, = luajit.lines(SPIN + """
        local ffi = require("ffi")
        ffi.cdef("int sighold(int); int sigrelse(int);")
        misc.sysprof.start{mode = "L"}
        local start = os.clock()
        ffi.C.sighold(27)
        spin(0.5)
        ffi.C.sigrelse(27)
        print(os.clock() - start)""")
    assert len(read_stream().samples) < 5
    weight = sum(exported_stacks(perf, "folded", "-i", "sysprof.bin").values())
    assert weight / 1e9 == pytest.approx(float(used), rel=0.2)


def test_an_earlier_profile_is_kept(luajit):
    luajit.code(SPIN + START + "spin(0.05)")
    earlier = Path("sysprof.bin").read_bytes()
    luajit.code(START)
    assert Path("sysprof.bin.old").read_bytes() == earlier != Path("sysprof.bin").read_bytes()


def test_loading_from_a_coroutine_in_a_strict_program(luajit):
    assert luajit("-e", SPIN + f"""
        setmetatable(_G, {{__index = error, __newindex = error}})
        debug.sethook(function() end, "c")
        local hook = debug.gethook()
        coroutine.wrap(function()
            assert(require("misc") == misc)
            {START}
        end)()
        collectgarbage()
        spin(0.1)
        print(misc.sysprof.stop(), debug.gethook() == hook)""").stdout == "true\ttrue\n"
    assert read_stream().samples


def test_second_start_leaves_the_live_file_alone(luajit):
    refusal, samples = luajit.lines(SPIN + START + """
        spin(0.05)
        print(misc.sysprof.start{mode = "C"})
        spin(0.05)
        assert(misc.sysprof.stop())
        print(misc.sysprof.report().samples)""")
    assert refusal == "nil|profiler is running already|22"
    assert len(read_stream().samples) == int(samples)


@pytest.mark.parametrize("ending, status", [("", 0), ("os.exit(3)", 3), ("error('x')", 1)])
def test_file_is_complete_without_stop(luajit, ending, status):
    luajit.code(SPIN + START + " spin(0.1) " + ending, status=status)
    assert read_stream().samples


def test_killed_process_keeps_its_samples(luajit):
    luajit.code(SPIN + START + """ spin(0.1)
        require("ffi").cdef("int raise(int);")
        require("ffi").C.raise(9)""", status=-signal.SIGKILL)
    with pytest.raises(CutOff):
        read_stream()
    with open("sysprof.bin", "ab") as file:
        file.write(b"\x80")
    assert read_stream().samples


def test_full_disk_comes_back_from_stop(luajit):
    Path("sysprof.bin").touch()
    full = injecting("write:error=ENOSPC:when=4+", "-P", Path("sysprof.bin").resolve())
    assert luajit.lines(SPIN + START + """
        spin(0.2)
        print(misc.sysprof.start())
        print(misc.sysprof.stop())
        print(misc.sysprof.report().samples)
        print(misc.sysprof.start())""", prefix=full) == [
            "nil|profiler is running already|22", failure(errno.ENOSPC), "2", "true"]
    assert len(read_stream(may_be_cut=True).samples) == 2
    assert "the profile is incomplete: No space left on device" in luajit.code(
        SPIN + START + " spin(0.2)", prefix=full).stderr


def test_file_size_limit_does_not_kill(luajit):
    assert luajit.lines(
        SPIN + START + " spin(0.2) print(misc.sysprof.stop())",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    ) == [failure(errno.EFBIG)]


def test_interrupted_writes_are_repeated(luajit):
    Path("sysprof.bin").touch()
    samples, = luajit.lines(
        SPIN + START + """ spin(0.1) assert(misc.sysprof.stop())
        print(misc.sysprof.report().samples)""",
        prefix=injecting("write:error=EINTR:when=1+2", "-P", Path("sysprof.bin").resolve()))
    assert len(read_stream().samples) == int(samples) > 0


@pytest.mark.parametrize("reader, result", [("cat", "true"), ("head -c 1", failure(errno.EPIPE))])
def test_fifo(luajit, reader, result):
    os.mkfifo("sysprof.bin")
    with subprocess.Popen(f"{reader} <sysprof.bin >copy.bin; : >done", shell=True):
        assert luajit.lines(SPIN + START + f"""
            repeat spin(0.05) until {str(reader == "cat").lower()} or io.open("done")
            spin(0.05)
            print(misc.sysprof.stop())""") == [result]
    assert reader != "cat" or read_stream("copy.bin").samples


def test_forked_child_has_its_own_profile(luajit):
    child_stop, samples = luajit.lines(SPIN + START + """
        local ffi = require("ffi")
        ffi.cdef("int fork(void); int wait(int *);")
        spin(0.05)
        if ffi.C.fork() == 0 then
            print(misc.sysprof.stop())
            assert(misc.sysprof.start{mode = "C", interval = 1, path = "child.bin"})
            spin(0.1)
            return
        end
        ffi.C.wait(nil)
        spin(0.05)
        assert(misc.sysprof.stop())
        print(misc.sysprof.report().samples)""")
    parent, child = read_stream(), read_stream("child.bin")
    assert child_stop == "nil|profiler is not running|22"
    assert len(parent.samples) == int(samples)
    assert child.samples and child.facts["process"] != parent.facts["process"]


def test_jit_p_is_not_displaced(luajit):
    refusal, retry = luajit.lines("""
        require("jit.p").start("f", "/dev/null")
        print(misc.sysprof.start{mode = "C"})
        require("jit.p").stop()
        print(misc.sysprof.start())""")
    assert refusal.startswith("nil|profiler cannot share SIGPROF: stop jit.p") and retry == "true"
    assert not Path("sysprof.bin").exists()


@pytest.mark.parametrize("ending", ["jit_p.stop() print(misc.sysprof.stop())",
                                    "print(misc.sysprof.stop()) spin(0.05) jit_p.stop()"])
def test_samples_lost_to_jit_p_are_reported(luajit, ending):
    lost, again = luajit.lines(SPIN + START + f"""
        local jit_p = require("jit.p")
        jit_p.start("f", "/dev/null")
        spin(0.4)
        {ending}
        assert(misc.sysprof.start{{interval = 1}})
        spin(0.05)
        print(misc.sysprof.stop(), misc.sysprof.report().samples > 0)""")
    assert lost.startswith("nil|profiler missed samples: SIGPROF") and again == "true|true"
    read_stream()


def test_samples_lost_to_a_blocked_signal_are_reported(perf, luajit):
    luajit.code(SPIN + START + " spin(0.1)")
    os.rename("sysprof.bin", "whole.bin")
    assert luajit.lines(SPIN + START + f"""
        local ffi = require("ffi")
        ffi.cdef("int sighold(int);")
        ffi.C.sighold({int(signal.SIGPROF)})
        spin(0.2)
        print(misc.sysprof.stop())""")[0].startswith("nil|profiler missed samples: SIGPROF")
    assert "missed samples" in perf("report", "-i", "sysprof.bin").stderr
    assert "missed samples" not in perf("report", "-i", "whole.bin").stderr
    refusal = perf("diff", "--check", "whole.bin", "sysprof.bin", status=None)
    assert refusal.returncode and "sysprof.bin is not whole" in refusal.stderr


def test_a_reused_descriptor_is_left_to_the_program(luajit):
    assert luajit.lines(SPIN + START + """
        local ffi = require("ffi")
        ffi.cdef("int close(int);")
        for fd = 3, 64 do ffi.C.close(fd) end
        local files = {}
        for i = 1, 8 do files[i] = io.open("own" .. i, "w") end
        spin(0.05)
        print(misc.sysprof.stop())
        for _, file in ipairs(files) do assert(file:write("mine") and file:close()) end
        """) == [failure(errno.EBADF)]
    assert {path.read_bytes() for path in Path().glob("own*")} == {b"mine"}


def test_a_closed_standard_output_does_not_become_the_file(luajit):
    luajit.code(SPIN + START + " spin(0.05) print('text') io.stdout:flush() spin(0.05)",
                prefix=["sh", "-c", 'exec "$@" >&-', "sh"])
    assert read_stream().samples


def test_a_second_process_leaves_the_live_file_alone(luajit):
    Path("second.lua").write_text('print(misc.sysprof.start{mode = "C"})')
    refusal, samples = luajit.lines(SPIN + START + """
        spin(0.05)
        os.execute("luajit -l misc second.lua")
        assert(misc.sysprof.stop())
        print(misc.sysprof.report().samples)""")
    assert refusal == "nil|sysprof.bin: another process is writing to it|16"
    assert len(read_stream().samples) == int(samples) > 0


def test_refused_memory_reads_fail_start(luajit):
    assert luajit.lines('print(misc.sysprof.start{mode = "C"})',
                        prefix=injecting("process_vm_readv:error=EPERM")) == [
        "nil|profiler cannot read memory safely: process_vm_readv: Operation not permitted|1"]
    assert not Path("sysprof.bin").exists()


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs the address space")
def test_little_address_space(luajit):
    luajit.code(SPIN + START + " spin(0.05)",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20)))
    assert read_stream().samples


def test_module_exports_only_its_entry():
    listing = subprocess.check_output(["nm", "-Dj", "--defined-only", MODULE], text=True)
    assert listing.split() == ["luaopen_misc"]


def test_build_goes_on_without_the_headers():
    def module(*settings):
        return subprocess.check_output(
            ["make", "-s", "-C", ROOT, "BUILD=build", "--eval=show: ; @echo $(LUA_MODULE)", "show",
             *settings], text=True, stderr=subprocess.STDOUT,
            env={**os.environ, "MAKEFLAGS": ""}).strip()

    assert module() == "build/misc.so"
    assert module("LUAJIT_INCLUDE=/no/such/folder") == module("LUAJIT_INCLUDE=") == ""


def test_manual_leads_to_a_flame_graph(luajit):
    page = (ROOT / "Documentation/sysprof.md").read_text()
    script, commands = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("lua", "sh"))
    Path("app.lua").write_text(script)
    subprocess.run(["sh", "-ec", commands], check=True,
                   env={**luajit.env, "PATH": f"{PERF.parent}:{luajit.env['PATH']}"})
    for name in "fib app.lua:1", "sort_words app.lua:5", "app.lua:0":
        assert f"`{name}`" in page and name in page_text("app.html")
