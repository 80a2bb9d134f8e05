"""perf trace with tracepoints and stacks, and its recordings beside perf 7's."""
import os
import platform
import re
from pathlib import Path

import pytest

from support.probes import PRIVATE_TRACEFS

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64" or os.geteuid() != 0,
                                reason="needs root on x86-64")


@pytest.fixture
def trace(perf):
    def run(*arguments):
        perf("trace", "-o", "trace", *arguments, prefix=PRIVATE_TRACEFS)
        return Path("trace").read_text()

    return run


@pytest.fixture
def caller(program):
    return program("call-site.c", "-O0", "-fno-omit-frame-pointer")


def frames(text):
    return re.findall(r"^ {39}(\w+) \(\S*call-site\S*\)$", text, re.M)


def test_a_filter_and_a_tracepoint_alone(trace):
    text = trace("-e", "syscalls:sys_enter_write", "--filter", "count == 3",
                 "sh", "-c", "echo a; echo bb")
    assert re.fullmatch(
        r" +0\.000 sh/\d+ syscalls:sys_enter_write\(fd: 1, buf: 0x\w+, count: 3\)\n", text)


def test_a_tracepoint_among_calls(trace):
    text = trace("-e", "exit_group,sched:sched_process_exit", "true")
    assert re.findall(r"\( +\): true/\d+ ([\w:]+)\(", text) == [
        "exit_group", "sched:sched_process_exit"]
    assert 'sched_process_exit(comm: "true", pid: ' in text


@pytest.mark.parametrize("mode", ["fp", "dwarf", "auto"])
def test_stacks(trace, caller, mode):
    text = trace("-e", "getpriority,syscalls:sys_enter_getpriority", "--call-graph", mode, caller)
    assert [name for name in frames(text) if name != "_start"] == ["inner", "outer", "main"] * 2


@pytest.mark.skipif(not Path("/sys/kernel/btf/vmlinux").exists(), reason="needs BTF")
def test_enums(trace, caller):
    assert "rule_type: LANDLOCK_RULE_PATH_BENEATH" in trace("-e", "landlock_add_rule", caller)
    assert "mode: HRTIMER_MODE_REL" in trace("-e", "timer:hrtimer_start", "sleep", "0.001")


@pytest.mark.skipif(not Path("/sys/kernel/btf/vmlinux").exists(), reason="needs BTF")
@pytest.mark.parametrize("condition, lines", [
    ("rule_type==LANDLOCK_RULE_PATH_BENEATH", 1), ("rule_type != LANDLOCK_RULE_PATH_BENEATH", 0),
    ('comm != "rule_type" && (rule_type == 9 || rule_type >= LANDLOCK_RULE_PATH_BENEATH)', 1)])
def test_a_filter_takes_the_names_in_an_enum(trace, caller, condition, lines):
    text = trace("-e", "syscalls:sys_enter_landlock_add_rule", "--filter", condition, caller)
    assert len(text.splitlines()) == lines


def test_unnamed_flags_are_hexadecimal(perf, trace):
    assert "flags: 0x2d)" in trace("-e", "landlock_add_rule", perf.path,
                                   "test", "-w", "landlock")


def test_a_refusal_to_record_blames_no_option(perf):
    Path("events").mkdir()
    done = perf("trace", "record", "-o", "perf.data", "true", status=255,
                env={"TRACEFS_PATH": os.getcwd()})
    assert "--event" not in done.stderr and "raw_syscalls" in done.stderr


def test_a_recording_keeps_stacks(perf, trace, caller):
    perf("trace", "record", "-o", "perf.data", "--call-graph", "auto", caller,
         prefix=PRIVATE_TRACEFS)
    assert frames(trace("-i", "perf.data", "-e", "getpriority"))[:3] == ["inner", "outer", "main"]


@pytest.mark.parametrize("recorder", ["perf", "newest"])
def test_both_read_either_recording(request, perf, newest, trace, caller, recorder):
    record = request.getfixturevalue(recorder)
    record("trace", "record", "-o", "perf.data", caller, prefix=PRIVATE_TRACEFS)
    ours, theirs = (
        re.findall(r"\( *([\d.]+) ms\): (\S+) (\w+)\(",
                   tool("trace", "-i", "perf.data", prefix=PRIVATE_TRACEFS).stderr)
        for tool in (perf, newest))
    assert [call[1:] for call in ours] == [call[1:] for call in theirs]
    assert "getpriority" in [call[2] for call in ours]
    # Each rounds half a microsecond in its own way.
    assert all(abs(float(a[0]) - float(b[0])) < 0.0015 for a, b in zip(ours, theirs))
