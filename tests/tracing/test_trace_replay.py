"""perf trace -i, on recordings that are written event by event."""
import platform
import re

import pytest

from support.perfdata import CONTEXT_KERNEL, CONTEXT_USER, Recording
from support.system_calls import CLOSE, LSEEK, READ, Calls, mixed

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.fixture
def replay(perf):
    """Returns the lines without their padding. No tracefs names the arguments."""
    def run(calls, *options, env={}):
        done = perf("trace", "-i", calls.data.write(), "-o", "-", *options,
                    env={"TRACEFS_PATH": "absent", **env})
        run.said = done.stderr
        return [" ".join(line.split()) for line in done.stdout.splitlines()]

    return run


FAILED = '0.000 ( 2.000 ms): one/10 chdir(filename: "/no") = -1 ENOENT (No such file or directory)'
TICK = 'one/10 demo:tick(name: "a\\"\\x1b", delta: -2, at: 0xabc)'


def test_calls_and_tracepoints(replay):
    assert replay(mixed()) == [
        FAILED, "3.000 ( ): two/20 close(arg0: 0x7) ...", f"4.000 ( ): {TICK}",
        "3.000 ( 5.000 ms): two/20 ... [continued]: close()) = 0"]
    assert "most arguments have no names" in replay.said


@pytest.mark.parametrize("options, expected", [
    ("-e chdir", [FAILED]),
    ("-e demo:*", [f"0.000 {TICK}"]),
    ("-e chdir,demo:tick", [FAILED, f"4.000 ( ): {TICK}"]),
    ("--max-events 1", [FAILED]),
    ("-p 20", ["0.000 ( 5.000 ms): two/20 close(arg0: 0x7) = 0"]),
    ("-C 1 --show-cpu", ["0.000 [001] ( 5.000 ms): two/20 close(arg0: 0x7) = 0"])])
def test_choices(replay, options, expected):
    assert replay(mixed(), *options.split()) == expected


def test_settings(replay, workdir):
    (workdir / "settings").write_text("[trace]\nshow_duration = no\nshow_arg_names = no\n"
                                      "show_zeros = yes\n")
    lines = replay(mixed(), env={"PERF_CONFIG": "settings"})
    assert lines[1:3] == ["3.000 two/20 close(0x7, 0, 0, 0, 0, 0) ...",
                          '4.000 one/10 demo:tick("a\\"\\x1b", -2, 0, 0xabc)']
    assert replay.said.count("'trace.show_zeros' is not supported") == 1


def test_one_summary_for_all_threads(replay):
    calls = mixed()
    calls.enter(9, CLOSE)
    calls.leave(10, CLOSE, -9)
    lines = replay(calls, "-s", "--summary-mode=total", "--max-summary=1")
    assert "total, 6 events" in lines
    assert [line for line in lines if line.endswith("%")] == [
        "close 2 1 6.000 1.000 3.000 5.000 66.67%"]


def test_a_loss_that_is_reported_late_parts_the_halves_of_two_calls(replay):
    calls = Calls()
    calls.enter(0, LSEEK, 1)
    calls.leave(5, LSEEK, 2, cpu=1)
    calls.data.lost(2, time=10**9 + 6 * 10**6, cpu=0)
    calls.enter(7, LSEEK, 3)
    calls.leave(8, LSEEK, 3)
    assert replay(calls) == [
        "0.000 ( ): one/10 lseek(arg0: 0x1) ...", "? ( ): one/10 ... [continued]: lseek()) = 2",
        "LOST 2 events!", "7.000 ( 1.000 ms): one/10 lseek(arg0: 0x3) = 3"]
    assert "1 calls overlap lost events" in replay.said
    assert "a narrower target" in replay.said and "larger -c" not in replay.said


def test_a_choice_that_leaves_nothing_is_told(replay):
    assert replay(mixed(), "-p", "99") == [] and "no calls or tracepoints to show" in replay.said


def test_a_damaged_event_counts_as_a_loss(replay):
    calls = Calls()
    calls.enter(0, LSEEK, 1)
    calls.hit("raw_syscalls:sys_exit", 1, "")
    calls.leave(2, LSEEK, 2)
    assert replay(calls)[-1].startswith("? ") and "skipped 1 damaged" in replay.said


def test_a_call_across_two_pieces_neither_ends_its_thread_nor_has_a_duration(perf):
    first, second = Calls(), Calls()
    first.enter(0, LSEEK, 1)
    second.data.records.clear()
    second.data.fork(10, 1, time=0)
    second.data.comm("one", pid=10, time=0)
    second.leave(5, LSEEK, 2)
    done = perf("trace", "-i", first.data.write("a"), "-i", second.data.write("b"), "-o", "-")
    assert re.fullmatch(r" +0\.000 \( +\): one/10 lseek\(.*\.\.\.\n +\? \( +\): one/10 .* = 2\n",
                        done.stdout)


def test_damage_is_reported_once(perf, workdir):
    (workdir / "cut").write_bytes(mixed().data.pipe_bytes()[:-12])
    said = perf("trace", "-i", "cut", "-o", "-").stderr
    assert said.count("cut off") == 1


def test_a_32_bit_program_is_told_by_its_mappings(replay):
    calls = Calls()
    calls.data.mmap("[vdso]", 0xF7F00000, 0x2000, pid=10, time=2)
    for time, pid in (0, 10), (2, 20):
        calls.enter(time, 3, pid=pid)
        calls.leave(time + 1, 3, 0, pid=pid)
    assert re.findall(r"(\w+)\(\)", " ".join(replay(calls))) == ["read", "close"]


def test_stacks(replay):
    calls = Calls(stacks=True)
    calls.data.mmap("/absent/app", 0x400000, 0x1000, pid=10, time=2)
    stack = [CONTEXT_KERNEL, 0xFFFFFFFF81000010, CONTEXT_USER, 0x400100, 0x400200]
    calls.enter(0, READ, stack=stack)
    calls.leave(1, READ, 0, stack=stack)
    user = ["[0x100] (/absent/app)", "[0x200] (/absent/app)"]
    assert replay(calls)[1:] == user
    assert replay(calls, "--kernel-syscall-graph", "--max-stack", "2")[1:] == [
        "[0xffffffff81000010] ([unknown])", user[0]]


@pytest.mark.parametrize("arguments, message", [
    ("-i plain.data", "no system calls and no tracepoints"),
    ("-i sampled.data", "only some hits of raw_syscalls:sys_exit"),
    ("-i foreign.data", "another kind of processor"),
    ("-i perf.data -e sched:sched_switch", "no tracepoint 'sched:sched_switch'"),
    ("-i perf.data --call-graph fp", "it has no stacks")])
def test_refusals(perf, arguments, message):
    plain, sampled, foreign = Recording(), mixed(), mixed()
    plain.sample(1)
    plain.write("plain.data")
    sampled.events["raw_syscalls:sys_exit"].attr["sample_period"] = 10
    sampled.data.write("sampled.data")
    foreign.data.features["ARCH"] = foreign.data.string("aarch64")
    foreign.data.write("foreign.data")
    mixed().data.write()
    assert message in perf("trace", *arguments.split(), status=255).stderr
