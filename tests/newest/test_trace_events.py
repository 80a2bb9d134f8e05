"""perf trace with tracepoints and stacks, and its recordings beside perf 7's."""
import os
import platform
import re
from pathlib import Path

import pytest

MOUNT = 'mount -t tracefs none /sys/kernel/tracing 2>&-; exec "$@"'
TRACEFS = ["unshare", "-m", "sh", "-c", MOUNT, "sh"]

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64" or os.geteuid() != 0,
                                reason="needs root on x86-64")


@pytest.fixture
def trace(perf):
    def run(*arguments):
        perf("trace", "-o", "trace", *arguments, prefix=TRACEFS)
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


def test_a_recording_keeps_stacks(perf, trace, caller):
    perf("trace", "record", "-o", "perf.data", "--call-graph", "auto", caller, prefix=TRACEFS)
    assert frames(trace("-i", "perf.data", "-e", "getpriority"))[:3] == ["inner", "outer", "main"]


@pytest.mark.parametrize("recorder", ["perf", "newest"])
def test_both_read_either_recording(request, perf, newest, trace, caller, recorder):
    record = request.getfixturevalue(recorder)
    record("trace", "record", "-o", "perf.data", caller, prefix=TRACEFS)
    ours, theirs = (
        re.findall(r"\( *([\d.]+) ms\): (\S+) (\w+)\(",
                   tool("trace", "-i", "perf.data", prefix=TRACEFS).stderr)
        for tool in (perf, newest))
    assert [call[1:] for call in ours] == [call[1:] for call in theirs]
    assert "getpriority" in [call[2] for call in ours]
    # Each rounds half a microsecond in its own way.
    assert all(abs(float(a[0]) - float(b[0])) < 0.0015 for a, b in zip(ours, theirs))
