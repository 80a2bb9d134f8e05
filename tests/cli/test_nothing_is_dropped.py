"""What a command is given, or could have measured, is used or named as left out."""
import os
import signal
import subprocess
import sys

import pytest

from support.perfdata import Recording
from support.recorder import PIPES, finish, without_privileges
from support.reports import samples_by

BACKGROUND = "left processes running in the background"


@pytest.mark.parametrize("command", [["inject"], ["data", "repair", "-o", "out"]])
def test_a_second_input_is_refused(perf, command):
    said = perf(*command, "-i", "one", "--input=two", status=129).stderr
    assert "reads one recording, not both one and two" in said


@pytest.mark.parametrize("line", [
    *(f"{command} -i one --input=two" for command in [
        "report", "script", "annotate", "evlist", "buildid-list", "kvm report", "mem report",
        "sched latency", "data convert --to-json out", "waits", "trace"]),
    *(f"{command} -i one {subcommand} -i two" for command, subcommand in [
        ("sched", "latency"), ("sched", "timehist"), ("sched", "script"), ("mem", "report"),
        ("lock", "contention")])])
@pytest.mark.parametrize("present, absent", [("one", "two"), ("two", "one")])
def test_each_of_two_inputs_is_read(perf, line, present, absent):
    data = Recording()
    data.sample(0x1000)
    data.write(present)
    assert f"cannot open {absent}" in perf(*line.split(), status=None).stderr


def test_a_second_event_to_check_is_refused(perf):
    said = perf("diff", "--check", "-e", "faults", "-e", "cs", "old", "new", status=2).stderr
    assert "it is given as both 'faults' and 'cs', and takes one value" in said


@pytest.mark.parametrize("command", [
    ["mem", "-C", "0", "report", "-C", "1"],
    ["report", "--time", "1,2", "--time", "3,4"], ["stat", "-C", "0", "-C", "1", "true"],
    ["record", "-u", "a", "-u", "b"], ["annotate", "-s", "f", "-s", "g"],
    ["buildid-cache", "-M", "a", "-M", "b"]])
def test_a_second_choice_of_data_is_refused(perf, command):
    assert "takes one value" in perf(*command, status=129).stderr


def test_the_same_input_twice_and_the_default_of_kvm(perf):
    data = Recording()
    data.sample(0x1000)
    data.write("one")
    perf("report", "-i", "one", "-i", "one", "-s", "comm", "-s", "dso")
    perf("kvm", "--host", "report", "-i", "one")


@pytest.mark.parametrize("tool", [["stat", "-e", "faults"], ["record", "-o", "perf.data"]])
@pytest.mark.parametrize("start", ["read line <held &", "setsid -f sh -c 'read line <held'"])
def test_work_left_in_the_background(perf, tool, start):
    os.mkfifo("held")
    try:
        said = perf(*tool, "sh", "-c", f"exec >/dev/null 2>&1; {start}").stderr
    finally:
        open("held", "w").close()
    assert said.count(BACKGROUND) == 1
    assert BACKGROUND not in perf(*tool, "sh", "-c", "true & true & wait").stderr


@pytest.fixture
def family(program):
    """A shell whose grandchild works once it is sent a line."""
    worker = f"echo; read line; exec {program('split.c')} 30"
    with subprocess.Popen(["sh", "-c", f"sh -c 'sh -c \"{worker}\"; true'; true"], text=True,
                          start_new_session=True, **PIPES) as process:
        process.stdout.readline()
        yield process
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("tool", [["stat"], ["record", "-o", "perf.data"]])
def test_children_that_are_left_out_are_named(perf, family, tool):
    def said(*options):
        return perf(*tool, "-p", family.pid, *options, "true").stderr

    assert "leaves out 2 child processes" in said()
    assert "leaves out" not in said("-i") + said("--children-too") + said("--no-children-too")


def measure_family(perf, family, *tool):
    with perf.start(*tool, "--children-too", "-p", family.pid, "sh", "-c", "echo; read line; true",
                    **PIPES) as process:
        process.stdout.readline()
        family.communicate("\n")
        return finish(process)


def test_record_children_too(perf, family):
    measure_family(perf, family, "record", "-o", "perf.data")
    assert "heavy" in samples_by(perf, "perf.data")


def test_stat_children_too(perf, family):
    before = os.times()
    said = measure_family(perf, family, "stat", "-x,", "-e", "task-clock")
    assert float(said.split(",")[0]) > 500 * (os.times().children_user - before.children_user) > 0


def test_perf_is_not_a_child_to_leave_out(perf):
    said = perf("stat", "-e", "faults", prefix=["sh", "-c", '"$@" -p $$ true; true', "sh"]).stderr
    assert "faults" in said and "leaves out" not in said


def unprivileged_counts(perf, *arguments):
    said = perf("stat", "-x,", *arguments, prefix=without_privileges()).stderr
    return {row.split(",")[2]: row.split(",")[0] for row in said.splitlines()}


def test_counts_that_need_privilege(perf):
    naps = [sys.executable, "-Sc", "import time\nfor _ in range(200): time.sleep(0.001)"]
    found = unprivileged_counts(perf, "-r2", "-e", "{faults,cs},migrations,cgroup-switches", *naps)
    assert found["migrations:u"] == found["cgroup-switches:u"] == "<not counted>"
    assert int(found["cs:u"]) >= 200 and int(found["faults:u"]) > 0
    assert unprivileged_counts(perf, "-i", "-e", "cs", *naps) == {"cs:u": "<not counted>"}
    assert unprivileged_counts(perf, "-e", "cs:u", *naps) == {"cs:u": "0"}


def test_joined_recordings(perf):
    data = Recording()
    data.sample(0x1000)
    assert perf("script", "-i", data.write()).stderr == ""
    data.write().write_bytes(2 * data.file_bytes())
    assert "only the first is read" in perf("script").stderr


def test_script_says_that_there_are_no_samples(perf):
    data = Recording()
    data.comm("idle")
    assert "has no samples" in perf("script", "-i", data.write()).stderr
    assert perf("script", "--show-task-events").stderr == ""


def counts_file(cpu_map):
    data = Recording()
    for name in "faults", "cs":
        data.event(name, sample_type=1 << 16, sample_period=0, sample_id_all=0)
    data.raw_record(73, data.pack("QQ16sQ16s", 2, 71, b"", 72, b""))
    data.raw_record(74, cpu_map + bytes(-len(cpu_map) % 8))
    for time in 500, 900:
        for cpu in 1, 0:
            for identity in 1000, 1001:
                data.raw_record(76, data.pack("QIIQQQ", identity, cpu, 1, time + cpu, 20, 10))
        data.raw_record(77, data.words([0, time]))
    return data


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("cpu_map", [
    b"\0\0\2\0\x21\0\x22\0", b"\1\0\2\0\4\0\0\0\0\0\6\0\0\0",
    b"\1\0\1\0\x08\0\0\0\0\0\0\0\0\0\6\0\0\0", b"\2\0\0\0\x21\0\x22\0"])
def test_script_prints_counts(perf, cpu_map, pipe):
    counts_file(cpu_map).write(pipe=pipe)
    assert [line.split() for line in perf("script").stdout.splitlines()[1:]] == [
        [str(33 + cpu), "72", str(time + cpu), "20", "10", str(time), name]
        for time in (500, 900) for name in ("faults", "cs") for cpu in (0, 1)]
    assert "counts of 'stat record'" in perf("script", "--json", status=255).stderr


@pytest.mark.parametrize("options", [[], ["-I", 20]])
def test_counts_are_printed_as_upstream_does(perf, upstream, options):
    upstream("stat", "record", "-o", "perf.data", "-e", "task-clock,faults", *options, "sleep", .07)
    expected = upstream("script", "-i", "perf.data").stdout
    assert "faults" in expected and perf("script").stdout == expected


def write_piece(path, first_second, identity):
    data = Recording()
    data.event("cpu-clock", ids=[identity], type=1)
    times = [(first_second + second) * 10**9 for second in range(10)]
    for time in times:
        data.comm(f"at{time // 10**9}", time=time - 1)
        data.sample(0x1000, time=time)
    data.features[21] = data.words([times[0], times[-1]])
    data.write(path)


@pytest.mark.parametrize("identities, seconds", [
    ((7, 7, 7), [100, 101, 102, 103, 104, 105]), ((7, 8, 9), [100, 101, 110, 111, 120, 121])])
def test_a_share_of_time_is_of_all_pieces_of_one_recording(perf, identities, seconds):
    os.mkdir("pieces")
    for number, identity in enumerate(identities):
        write_piece(f"pieces/perf.data.{number}", 100 + 10 * number, identity)
    for command, form in ("export", "folded"), ("flamegraph", "svg"):
        text = perf(command, "--format", form, "-i", "pieces", "--time", "0%-20%", "-o", "-").stdout
        assert [second for second in range(100, 130) if f"at{second}" in text] == seconds


@pytest.mark.parametrize("command, shown", [
    (["diff", "old", "new"], "100.00%"), (["diff", "--check", "old", "new"], "Total cpu-clock"),
    (["flamegraph", "--diff", "old", "-i", "new", "--format", "svg", "-o", "-"], "<svg"),
    (["export", "--format", "folded", "-i", "old", "-i", "new", "-o", "-"], " 200000000")])
def test_the_default_event_of_perf_7_pairs_with_ours(perf, command, shown):
    for path, name, config in ("old", "cpu-clock:ppp", 0), ("new", "task-clock:ppp", 1):
        data = Recording()
        data.event(name, type=1, config=config)
        data.comm("app")
        for number in range(100):
            data.sample(0x1000, period=10**6, time=10**9 + number * 10**6)
        data.write(path)
    done = perf(*command, status=None)
    assert shown in done.stdout and "-clock" not in done.stderr
