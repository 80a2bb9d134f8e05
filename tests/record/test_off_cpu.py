"""
record --off-cpu, on a program that times its own waits.

Some kernels leave a few of their interrupts' wake-ups unreported, and such a wait is rightly in an
unknown state. So a single wait that must be blocked is one that a thread ends.
"""
import json
import math
import os
import re
import signal
import socket
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from support.exports import read_folded
from support.recorder import PIPES, finish, wait_until, without_privileges
from support.reports import rows

pytest_plugins = ["support.recorder_fixtures"]

MILLISECOND = 1_000_000
# Two clocks are read one after the other, and a host may take the CPU away in between.
SLACK = 2 * MILLISECOND
MODES = ["fp", "dwarf", "auto"]


@pytest.fixture
def waits(program):
    return program("waits.c", "-D_GNU_SOURCE")


@pytest.fixture
def privileged():
    if os.geteuid():
        pytest.skip("the stack at a switch needs root")


class Steps:
    """What tests/programs/waits.c printed."""

    def __init__(self, text):
        lines = [line.split() for line in text.splitlines() if line != "ready"]
        self.pid = int(lines.pop()[1])
        self.span = {name: (int(start), int(end)) for name, start, end, _, _ in lines}
        self.delay = {name: int(delay) for name, *_, delay in lines}
        self.cpu = {name: int(cpu) for name, *_, cpu, _ in lines}

    def during(self, step):
        """The options that choose the main thread in that step."""
        span = ",".join(f"{each // 10**9}.{each % 10**9:09}" for each in self.span[step])
        return ["--tid", self.pid, "--time", span]


def record(perf, *arguments, output="perf.data", **options):
    done = perf("record", "-o", output, "--off-cpu", *arguments, **options)
    return Steps(done.stdout), done.stderr


def folded(perf, *options):
    return read_folded(perf("export", "--format", "folded", *options, text=False).stdout)


def waited(perf, *options):
    return folded(perf, "-e", "offcpu-time", *options)


def total(stacks, *names):
    return sum(weight for stack, weight in stacks.items() if set(names) <= set(stack))


def waits_in(perf, path="perf.data"):
    samples = map(json.loads, perf("script", "--json", "-i", path).stdout.splitlines())
    return [sample for sample in samples if sample["event"] == "offcpu-time"]


def absences(perf, tid, span=(0, math.inf)):
    """
    The length of each, and whether it was preempted, by the records of --switch-events. The wall
    clock less the thread's CPU clock will not do: it also holds the time for which a hypervisor
    kept the CPU from a thread that was on it.
    """
    text = perf("script", "--show-switch-events", "--ns", "-G", "-F", "tid,time").stdout
    switches = [(int(seconds + fraction), way) for seconds, fraction, way in re.findall(
        rf"^ *{tid} +(\d+)\.(\d{{9}}): PERF_RECORD_SWITCH (IN|OUT preempt|OUT)", text, re.M)]
    return [(end - start, way == "OUT preempt")
            for (start, way), (end, _) in zip(switches, switches[1:])
            if way != "IN" and span[0] < start < span[1]]


def time_switched_out(perf, steps, step):
    return sum(length for length, _ in absences(perf, steps.pid, steps.span[step]))


def time_preempted(away):
    return sum(length for length, was_preempted in away if was_preempted)


def assert_runnable_for(delay, stacks, away, charged=0, ran=0, earlier=0):
    """
    By the kernel's count of the delay. That leaves out a thread that is preempted on its way into
    or out of a sleep, so ours may be more by some of the preemptions.

    The kernel also dates a switch by the moment that it was asked for, which in a VM is tens of
    microseconds before it happens. So with wake-ups, some of the CPU time that the kernel @charged
    is runnable time for us, and some of the time that we saw that it @ran is the kernel's delay.

    Ours may also hold the delay that was counted @earlier.
    """
    runnable, unknown = total(stacks, "[runnable]"), total(stacks, "[unknown-state]")
    assert delay > 50 * MILLISECOND
    assert runnable - time_preempted(away) - charged - earlier - SLACK <= delay
    assert delay <= runnable + unknown + ran + SLACK


def assert_runnable_without_wakeups(perf, steps):
    """Then the delay is shared among neighbouring waits, so only the thread's total is exact."""
    assert_runnable_for(steps.delay["life"], waited(perf, "--tid", steps.pid),
                        absences(perf, steps.pid), earlier=steps.delay["start-up"])


def asleep(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "S"


@pytest.mark.parametrize("mode", MODES)
def test_each_wait_has_its_length_and_its_stack(perf, waits, privileged, mode):
    steps, _ = record(perf, "--switch-events", "--call-graph", mode, waits, "sleep", "mutex",
                      "pipe", "disk", "compute")
    stacks = waited(perf, "--tid", steps.pid)
    for step in ("sleep", "mutex", "pipe", "disk"):
        own = waited(perf, *steps.during(step))
        assert total(own) == pytest.approx(time_switched_out(perf, steps, step), abs=SLACK), step
        assert total(own, "main", f"step_{step}", "[blocked]") == pytest.approx(
            total(own, "[blocked]"), abs=SLACK), step
    preempted = time_preempted(absences(perf, steps.pid, steps.span["sleep"]))
    slept, doubted = (total(stacks, "step_sleep", state)
                      for state in ("[blocked]", "[unknown-state]"))
    assert 200 * MILLISECOND - preempted - SLACK <= slept + doubted
    assert slept <= time_switched_out(perf, steps, "sleep") - steps.delay["sleep"] + SLACK
    assert total(stacks, "step_pipe", "[unknown-state]") == 0
    assert total(stacks, "step_compute", "[blocked]") < 5 * MILLISECOND
    running = folded(perf, "--tid", steps.pid)
    assert total(running, "step_compute") > 0
    assert total(folded(perf, "--wall", "--tid", steps.pid), "main") == (
        total(stacks, "main") + total(running, "main"))


def test_waiting_for_a_cpu_is_runnable_time(perf, waits, privileged):
    steps, _ = record(perf, "--switch-events", waits, "crowded")
    own = waited(perf, *steps.during("crowded"))
    assert total(own, "step_crowded") == pytest.approx(time_switched_out(perf, steps, "crowded"),
                                                       abs=SLACK)
    # Making a thread can block as well, while another recorder opens or closes a tracepoint.
    runnable = total(own, "step_crowded", "[runnable]")
    assert runnable >= time_preempted(absences(perf, steps.pid, steps.span["crowded"])) - SLACK
    # The kernel's count is short by a part of each switch, which adds up on a busy machine.
    assert 50 * MILLISECOND < steps.delay["crowded"] <= runnable + SLACK


def test_a_woken_thread_is_runnable_until_it_runs(perf, waits, privileged):
    steps, _ = record(perf, waits, "pipe")
    own = [wait for wait in waits_in(perf) if wait["tid"] == steps.pid]
    index = max(range(len(own)), key=lambda i: own[i]["period"] * (own[i]["state"] == "blocked"))
    blocked, runnable = own[index:index + 2]
    assert runnable["state"] == "runnable"
    assert runnable["time_ns"] - runnable["period"] == blocked["time_ns"]


def as_observer(observer):
    """A prefix for record. Root sees wake-ups, also in a pid namespace, and a user does not."""
    if observer == "namespace":
        return ["unshare", "--pid", "--fork", "--mount-proc"]
    return without_privileges() if observer == "user" else []


def cpu_and_delay_of(tid):
    return [int(count) for count in Path(f"/proc/{tid}/schedstat").read_text().split()[:2]]


@pytest.mark.parametrize("observer", ["root", "namespace", "user"])
@pytest.mark.parametrize("step", ["ticks", "disk"])
def test_a_thread_woken_by_interrupts_waits_for_its_cpu(perf, waits, privileged, observer, step):
    steps, _ = record(perf, "--switch-events", waits, "starve", step, prefix=as_observer(observer))
    stacks = waited(perf, *steps.during("life"))
    start, end = steps.span["life"]
    away = absences(perf, steps.pid, (start, end))
    if observer == "user":
        assert_runnable_without_wakeups(perf, steps)
    else:
        assert_runnable_for(steps.delay["life"], stacks, away, charged=steps.cpu["life"],
                            ran=end - start - sum(length for length, _ in away))
    assert total(stacks, "[blocked]") > 0
    assert total(stacks, "[unknown-state]") < steps.delay["life"] / 10
    assert "too late" not in perf("report", "--stdio").stderr


@pytest.mark.parametrize("observer", ["root", "user"])
def test_a_server_that_another_process_wakes_waits_for_its_cpu(perf, waits, privileged, control,
                                                               background, observer):
    client, served = socket.socketpair()
    server = background(subprocess.Popen(
        [*as_observer(observer), waits, "starve", "line", "socket"], stdin=served,
        stdout=subprocess.PIPE, text=True))
    server.stdout.readline()
    wait_until(lambda: asleep(server.pid))
    recorder = background(perf.start("record", "-o", "perf.data", "--off-cpu", control.option,
                                     "--switch-events", "-p", server.pid,
                                     prefix=as_observer(observer), **PIPES))
    control.send("ping")
    cpu_before, delay_before = cpu_and_delay_of(server.pid)
    client.send(b"\n")
    while cpu_and_delay_of(server.pid)[1] < delay_before + 300 * MILLISECOND:
        client.send(b"x")
        client.recv(1)
        wait_until(lambda: asleep(server.pid))
    cpu_after, delay_after = cpu_and_delay_of(server.pid)
    delay = delay_after - delay_before
    control.send("stop")
    finish(recorder)
    stacks = waited(perf, "--tid", server.pid)
    assert_runnable_for(delay, stacks, absences(perf, server.pid),
                        charged=0 if observer == "user" else cpu_after - cpu_before)
    assert total(stacks, "[unknown-state]") < delay / 100
    samples = map(json.loads, perf("script", "--json").stdout.splitlines())
    assert {sample["pid"] for sample in samples} == {server.pid}
    assert "sched" not in perf("evlist").stdout


def test_a_last_wait_that_nothing_accounts_for_is_in_an_unknown_state(perf, waits):
    """The kernel's count goes with a thread that is not the command itself."""
    steps, _ = record(perf, "--switch-events", "sh", "-c", f"{waits} starve ticks; true",
                      prefix=without_privileges())
    assert_runnable_without_wakeups(perf, steps)


def test_frame_pointers_go_on_where_the_copy_ends(perf, waits, privileged):
    record(perf, "-g", waits, "deep", "compute")
    stacks = folded(perf, "--wall")
    deep = max((stack for stack in stacks if "descend" in stack), key=stacks.get)
    start = deep.index("main")
    assert deep[start:start + 13] == ("main", "step_deep", *["descend"] * 10, "usleep")
    assert len({stack[:stack.index("main")] for stack in stacks
                if {"descend", "step_compute"} & set(stack) and "main" in stack}) == 1
    assert "schedule" not in deep and "__schedule" not in deep


def test_a_deep_stack_without_frame_pointers_is_marked(perf, program, privileged):
    frameless = program("waits.c", "-D_GNU_SOURCE", "-fomit-frame-pointer")
    _, stderr = record(perf, "-g", "-F", "1", frameless, "deep")
    for said in (stderr, perf("report", "--wall", "--stdio").stderr):
        assert re.search(r"\d\d% of the waiting time,? are incomplete: no frame pointers", said)
    assert total(waited(perf), "descend") == total(waited(perf), "descend", "[truncated]") > 0
    _, stderr = record(perf, frameless, "deep")
    assert not re.search("waiting time,? are incomplete", stderr)
    assert total(waited(perf), "descend") == total(waited(perf), "descend", "main") > 0


def test_a_clock_that_tracepoints_cannot_use_loses_only_wakeups(perf, waits, privileged):
    steps, stderr = record(perf, "--switch-events", "-k", "realtime", waits, "starve", "ticks")
    assert "tracepoints cannot use the clock" in stderr
    stacks = waited(perf, "--tid", steps.pid)
    assert_runnable_without_wakeups(perf, steps)
    assert total(stacks, "step_ticks", "[runnable]") > steps.delay["ticks"] * 0.9
    assert total(stacks, "[unknown-state]") < steps.delay["ticks"] / 10


def test_wall_says_what_time_it_lacks(perf, waits, privileged):
    for event, lacks_kernel in (("cpu-clock", False), ("cpu-clock:u", True)):
        record(perf, "-e", event, waits, "sleep")
        stderr = perf("report", "--wall", "--stdio").stderr
        assert ("no samples of time on the CPU in the kernel" in stderr) == lacks_kernel


def test_every_reader_tells_the_states_apart(perf, waits, privileged):
    record(perf, waits, "pipe", "crowded", output="perf.data.old")
    record(perf, waits, "pipe", "crowded")
    by_state = Counter()
    for wait in waits_in(perf):
        by_state[wait["state"]] += wait["period"]
    assert set(by_state) - {"unknown"} == {"blocked", "runnable"}
    for state in "blocked", "runnable":
        assert total(waited(perf), f"[{state}]") == by_state[state]
    assert total(waited(perf), "[unknown-state]") == by_state["unknown"]

    text = perf("report", "--wall", "--no-children", "-g", "none", "-F", "period,state").stdout
    shown = {state: int(period) for period, state in map(str.split, rows(text))}
    assert shown == {**by_state, "running": total(folded(perf))}
    assert "of event 'wall-time'" in text and "offcpu-time" not in text
    assert re.search(r" waits +blocked +\S+ +\[k\]", perf("report", "--stdio").stdout)
    assert re.search(r"Event 'offcpu-time'.* blocked .*\[k\]", perf("diff").stdout, re.S)
    assert "wall-time" in perf("diff", "--check", "--wall", "perf.data.old", "perf.data",
                               status=None).stdout
    assert re.search(r"offcpu-time: \n\t +0 \[runnable\] \(\[unknown\]\)\n", perf("script").stdout)
    assert "offcpu-time: [blocked] " in perf("script", "-G").stdout
    assert "[blocked]" in perf("flamegraph", "--wall", "--format", "svg", "-o", "-").stdout


def test_flamegraph_records_waits_for_wall(perf, waits, privileged):
    graph = perf("flamegraph", "--wall", "--format", "svg", "-o", "-", "--", waits, "pipe").stdout
    assert "step_pipe" in graph and "[blocked]" in graph


@pytest.mark.parametrize("options", [[], ["--call-graph", "dwarf"], ["-z"]])
def test_upstream_reads_the_same_weights(perf, upstream, waits, options):
    record(perf, *options, waits, "sleep", "chatter")
    done = upstream("report", "--stdio", "--no-children", "-g", "none", "-s", "comm")
    assert re.search(r"'offcpu-time'\n# Event count \(approx.\): (\d+)", done.stdout)[1] == str(
        total(waited(perf)))
    assert "out of order" not in done.stderr + upstream("script", "-G").stderr
    assert "too late" not in perf("report", "--stdio").stderr


def test_a_pipe_carries_waits(perf, waits):
    recording = perf("record", "--off-cpu", "-o", "-", waits, "pipe", text=False).stdout
    done = perf("export", "--format", "folded", "--wall", "-i", "-", input=recording, text=False)
    assert total(read_folded(done.stdout), "[blocked]") > 190 * MILLISECOND


def test_an_ordinary_user_gets_each_threads_time(perf, waits):
    steps, stderr = record(perf, "--switch-events", waits, "sleep", "pipe",
                           prefix=without_privileges())
    assert re.search("under 10 ms no stacks.*kernel.perf_event_paranoid=1", stderr)
    assert total(waited(perf, *steps.during("life"))) == pytest.approx(
        time_switched_out(perf, steps, "life"), abs=SLACK)
    report = perf("report", "--stdio")
    assert re.search(rf"{steps.pid}:waits +blocked", report.stdout)
    assert "no mapping" not in report.stderr


@pytest.mark.parametrize("attach", [False, True])
def test_an_open_wait_counts_while_the_events_are_on(perf, waits, control, background, attach):
    command = [waits, "line"]
    if attach:
        target = background(subprocess.Popen(command, text=True, **PIPES))
        target.stdout.readline()
        wait_until(lambda: asleep(target.pid))
        command = ["-p", target.pid]
    recorder = background(perf.start("record", "-o", "perf.data", "--off-cpu", "-D", "-1",
                                     control.option, *command, **PIPES))
    if not attach:
        recorder.stdout.readline()
    least = most = 0
    for last in ("disable", "stop"):
        time.sleep(0.2)
        asked = time.monotonic_ns()
        control.send("enable")
        answered = time.monotonic_ns()
        time.sleep(0.2)
        least += time.monotonic_ns() - answered
        control.send(last)
        most += time.monotonic_ns() - asked
    finish(recorder)
    stacks = waited(perf)
    assert least <= total(stacks) <= most
    if os.geteuid() == 0:
        assert total(stacks, "step_line", "[blocked]") > 0.9 * least


def test_a_killed_recording_has_most_of_a_long_wait(perf, waits, background):
    recorder = background(perf.start("record", "-o", "perf.data", "--off-cpu", waits, "line",
                                     **PIPES))
    recorder.stdout.readline()
    wait_until(lambda: sum(wait["period"] for wait in waits_in(perf)) > 1000 * MILLISECOND)
    recorder.kill()
    finish(recorder, -signal.SIGKILL)
    assert total(waited(perf), "[blocked]") > 900 * MILLISECOND


def test_a_wait_is_shared_out_among_switched_files(perf, waits):
    steps, _ = record(perf, "--switch-output=0.15s", waits, "sleep", "sleep", "sleep")
    files = sorted(Path().glob("perf.data.*"))
    own = [wait for path in files for wait in waits_in(perf, path) if wait["tid"] == steps.pid]
    assert len(files) > 1
    assert sum(wait["period"] for wait in own) >= 600 * MILLISECOND
    assert all(earlier["time_ns"] <= later["time_ns"] - later["period"]
               for earlier, later in zip(own, own[1:]))


def test_time_takes_its_part_of_a_wait(perf, waits):
    steps, _ = record(perf, waits, "sleep")
    end = max(waits_in(perf), key=lambda wait: wait["period"])["time_ns"]

    def span(start, stop):
        times = (end - start * MILLISECOND, end - stop * MILLISECOND)
        return ",".join(f"{each // 10**9}.{each % 10**9:09}" for each in times)

    assert total(waited(perf, "--time", span(150, 100))) == 50 * MILLISECOND
    assert total(waited(perf, "--time", f"{span(90, 60)} {span(100, 80)}")) == 40 * MILLISECOND


def test_lost_records_invent_no_wait(perf, waits, privileged, background):
    recorder = background(perf.start("record", "-o", "perf.data", "--off-cpu", "-m", "16", waits,
                                     "line", "chatter", "compute", "line", "sleep", **PIPES))
    recorder.stdout.readline()
    recorder.send_signal(signal.SIGSTOP)
    recorder.stdin.write("\n")
    recorder.stdin.flush()
    while recorder.stdout.readline() != "ready\n":
        pass
    recorder.send_signal(signal.SIGCONT)
    time.sleep(0.3)
    stderr = finish(recorder)
    assert re.search(r"lost \d+ samples", stderr) and "waits are cut short" in stderr
    stacks = waited(perf)
    assert total(stacks, "step_chatter", "[blocked]") < 90 * MILLISECOND
    assert total(stacks, "step_sleep") >= 200 * MILLISECOND
    assert "were lost while recording" in perf("report", "--stdio").stderr


@pytest.mark.parametrize("options, cause", [
    (["-C", "0"], "may end on another"), (["--overwrite"], "needs every switch"),
    (["--no-timestamp"], "needs the times"), (["-a", "-e", "cpu-clock", "-G", "x"], "-G")])
def test_what_would_hide_a_switch_is_refused(perf, options, cause):
    assert cause in perf("record", "--dry-run", "--off-cpu", *options, status=129).stderr


def test_wall_needs_both_halves(perf):
    perf("record", "-o", "perf.data", "true")
    assert "record with --off-cpu" in perf("report", "--wall", status=255).stderr
    perf("record", "-o", "perf.data", "--off-cpu", "-e", "page-faults", "true")
    assert "add -e cpu-clock" in perf("report", "--wall", status=255).stderr
