"""perf sched on schedules whose right figures are known."""
import re
import struct

import pytest

from support import schedules
from support.perfdata import Recording
from support.schedules import (
    DEAD, IDLE_WORKER, ON_DISK, PREEMPTED, RUNNABLE, SLEEPING, Schedule, random_schedule)

A, B, C = 10, 20, 30


def started(**options):
    trace = Schedule(**options)
    for tid, name in (A, "a"), (B, "b"), (C, "c"):
        trace.spawn(tid, name)
    return trace


def microseconds(*milliseconds):
    return tuple(int(text.replace(".", "")) for text in milliseconds)


def run(perf, trace, *arguments, **options):
    return perf("sched", "-i", trace.write(), *arguments, **options)


def latencies(done):
    """For each row: its run time, switches, and average and longest delay."""
    return {name: microseconds(*figures) for name, *figures in re.findall(
        r"^  (\S+) +\| +(\S+) ms \| +(\d+) \| avg: *(\S+) ms \| max: *(\S+) ms", done.stdout, re.M)}


def stays(done, name):
    """The wait, delay and run time of each of the task's lines."""
    return [microseconds(*times) for times in re.findall(
        rf"\] +{name}\[\S+ +([\d.]+) +([\d.]+) +([\d.]+) ", done.stdout)]


def summary_row(done, label):
    return re.search(rf"^ *{re.escape(label)} (.*)", done.stdout, re.M)[1].split()


def idle_times(done):
    return re.findall(r"CPU +\d+ idle (?:for +)?(\d\S+|[a-z ]+$)", done.stdout, re.M)


def contended(**options):
    """A is woken, preempted by B, waits for a disk, and is woken again."""
    trace = started(**options)
    trace.wake(100, 1, A)
    trace.switch(130, 0, A)
    trace.wake(400, 0, B)
    trace.switch(410, 0, B, PREEMPTED)
    trace.switch(1410, 0, A, IDLE_WORKER)
    trace.switch(1500, 0, 0, ON_DISK)
    trace.wake(5000, 0, A)
    trace.switch(5020, 0, A)
    trace.switch(5100, 0, 0, SLEEPING)
    return trace


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("wakeups", [["waking"], ["wakeup"], ["wakeup", "waking"]])
def test_delays_after_wakeups_and_preemptions(perf, wakeups, order):
    trace = contended(events=["switch", *wakeups], order=order)
    done = run(perf, trace, "latency")
    assert latencies(done) == {"a:10": (450, 3, 350, 1000), "b:20": (1000, 1, 10, 10)}
    assert "max start:     1.000410 s | max end:     1.001410 s" in done.stdout
    assert not done.stderr
    assert stays(run(perf, trace, "timehist"), "a") == [(0, 30, 280), (1000, 0, 90), (3520, 20, 80)]


def test_states_and_waits_by_state(perf):
    done = run(perf, contended(), "timehist", "-S", "--state")
    assert "".join(re.findall(r"\d +([A-Z]) $", done.stdout, re.M)) == "IRIDIS"
    assert summary_row(done, "a[10]") == ["1", "3", "0.450", "0.000", "3.520", "1.000", "0.050"]


def test_states_are_those_of_the_recorded_kernel(perf):
    trace = started(states={1: "S", 2: "D", 64: "x", 128: "K", 256: "W", 1024: "N"})
    for step, state in enumerate([0, 256, 1026, 4096, 64]):
        trace.switch(100 * step + 10, 0, A)
        trace.switch(100 * step + 20, 0, 0, state)
    text = run(perf, trace, "timehist", "--state").stdout
    assert re.findall(r"a\[10\].* (\w) $", text, re.M) == list("RWDRx")


def test_a_name_that_the_format_keeps_apart(perf):
    trace = started(events=["switch"])
    text = schedules.format_file("wakeup", 400, {}).replace(
        "char comm[16];\toffset:8;\tsize:16", "__data_loc char[] comm;\toffset:8;\tsize:4")
    event = trace.data.tracepoint("sched:sched_wakeup", 400, text)
    for time, offset in (10, 36), (20, 999):
        trace.data.sample(0, event=event, time=trace.when(time), pid=0, raw=struct.pack(
            "<HxxiI12xiii", 400, 0, 6 << 16 | offset, 77, 0, 0) + b"apart\0")
    done = run(perf, trace, "timehist", "-w")
    assert re.findall("awakened: (.*)", done.stdout) == ["apart[77]"]
    assert "skipped 1 damaged" in done.stderr


def test_a_task_that_never_leaves_its_cpu_has_a_row(perf):
    trace = started()
    trace.switch(10, 0, A)
    trace.ran(4000, 1, 4000, tid=B)
    trace.switch(5000, 0, 0)
    assert latencies(run(perf, trace, "latency"))["b:20"] == (4000, 0, 0, 0)


def test_an_unseen_wakeup_does_not_lower_the_average(perf):
    trace = started()
    trace.switch(10, 0, A)
    trace.wake(15, 1, A)
    trace.switch(20, 0, 0)
    trace.switch(500, 0, A)
    trace.switch(510, 0, 0)
    trace.wake(600, 0, A)
    trace.switch(640, 0, A)
    assert latencies(run(perf, trace, "latency")) == {"a:10": (20, 3, 40, 40)}


def with_a_loss(tell):
    """CPU 1 loses a whole run of A, and says so only after A has run on CPU 0."""
    trace = started()
    trace.switch(50, 1, B)
    trace.switch(60, 0, A)
    trace.switch(100, 0, 0, PREEMPTED)
    for step in range(3000):
        trace.wake(1000 + step, 0, C, kinds=["wakeup"] * (step % 2))
        trace.migrate(1000 + step, 0, C, 0, 1)
        if step % 500 == 0:
            trace.data.round()
    trace.switch(90000, 0, A)
    trace.switch(90010, 0, 0)
    for step in range(3000):
        trace.migrate(90020 + step, 0, C, 0, 1)
    tell(trace)
    return trace


def lost_record(trace):
    trace.lost(95000, 1, 7)
    trace.switch(95000, 1, 0)
    trace.wake(96000, 1, A)
    trace.switch(96005, 1, A)
    trace.switch(96025, 1, 0)


@pytest.mark.parametrize("pipe", [False, True])
def test_a_loss_makes_no_wait(perf, pipe):
    path = with_a_loss(lost_record).write(pipe=pipe)
    done = perf("sched", "latency", "-i", path)
    assert latencies(done)["a:10"] == (70, 3, 5, 5)
    assert re.search(r"INFO: .* lost events \(7 out of \d+, in 1 chunks\)", done.stdout)
    assert "7 samples" in done.stderr and "overlap lost events" in done.stderr
    done = perf("sched", "timehist", "-i", path)
    assert stays(done, "a") == [(0, 0, 40), (0, 0, 10), (0, 5, 20)]
    assert stays(done, "b") == [(0, 0, 0)]
    assert "1.095000 lost 7 events on cpu 1\n" in done.stdout


def with_a_silent_cpu(tell):
    """The same, with 600,000 events while CPU 1 is silent: over twice what memory may hold."""
    def go_on(trace):
        trace.repeat_last(600_000)
        tell(trace)

    return with_a_loss(go_on)


@pytest.mark.parametrize("pipe", [False, True])
def test_a_loss_is_heeded_after_a_long_silence(perf, workdir, pipe):
    path = with_a_silent_cpu(lost_record).write(pipe=pipe)
    (workdir / "tmp").mkdir()
    done = perf("sched", "timehist", "-s", "-i", path, env={"TMPDIR": "tmp"})
    assert "stay in memory" not in done.stderr and not list((workdir / "tmp").iterdir())
    in_memory = perf("sched", "timehist", "-s", "-i", path, env={"TMPDIR": "missing"})
    assert in_memory.stderr.count("stay in memory, since they cannot be written to missing") == 1
    assert in_memory.stdout == done.stdout
    assert latencies(perf("sched", "latency", "-i", path, env={"TMPDIR": "tmp"}))["a:10"] == (
        70, 3, 5, 5)
    untold = with_a_silent_cpu(lambda trace: None).write(pipe=pipe)
    done = perf("sched", "latency", "-i", untold, env={"TMPDIR": "tmp"})
    assert latencies(done)["a:10"][3] == 89900


def test_a_loss_at_the_very_end_makes_no_wait(perf):
    assert latencies(run(perf, with_a_loss(lambda trace: None), "latency"))["a:10"][3] == 89900
    done = run(perf, with_a_loss(lambda trace: trace.data.record(
        "LOST_SAMPLES", trace.data.words([7]), time=0)), "latency")
    assert latencies(done)["a:10"][3] == 0 and "lost events (7 out" in done.stdout


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_lost_every_time_shown_is_true(perf, seed):
    def lines(trace):
        return {line[0]: microseconds(*line[1:]) for line in re.findall(
            r"^(.{54}) +([\d.]+) +([\d.]+) +([\d.]+) $", run(perf, trace, "timehist").stdout, re.M)}

    trace = random_schedule(seed, steps=3000, preempted=PREEMPTED)
    truth, whole, dropped = lines(trace), trace.data.records, [0] * 3
    trace.data.records = []
    for record in whole:
        if record[0] == 9:
            time, _, cpu = struct.unpack_from("<QQI", record, 24)
            if (time // 10**7 + 5 * cpu + seed) % 40 < 3 and 1.1e9 < time < 5e9:
                dropped[cpu] += 1
                continue
            if dropped[cpu]:
                trace.data.lost(dropped[cpu], time=time, cpu=cpu)
                dropped[cpu] = 0
        trace.data.records.append(record)
    pairs = [pair for key, times in lines(trace).items() for pair in zip(times, truth[key])]
    assert all(shown in (0, true) for shown, true in pairs)
    assert sum(shown != true for shown, true in pairs) > 50
    assert sum(0 < shown == true for shown, true in pairs) > len(pairs) / 2


def test_an_event_that_comes_too_late_makes_no_wait(perf):
    trace = started()
    trace.switch(10, 1, B)
    trace.wake(20, 0, A)
    trace.switch(9000, 0, A)
    for _ in range(3):
        trace.data.round()
    trace.switch(30, 1, A)
    trace.switch(40, 1, B)
    assert latencies(run(perf, trace, "latency"))["a:10"][3] == 0


def test_a_recording_of_one_task_makes_no_runs_or_idle_time(perf):
    trace = started(events=["switch"])
    for time in 100, 5000, 9000:
        trace.running[0] = A
        trace.switch(time, 0, 0)
    done = run(perf, trace, "timehist", "-S")
    assert stays(done, "a") == [(0, 0, 0)] * 3 and idle_times(done) == ["time unknown"] * 2
    assert "missing in 2 places" in done.stderr and "no event sched:" in done.stderr


def test_missing_switches_make_no_delay(perf):
    """A is recorded. B, which it wakes, runs and sleeps unseen before it next follows A."""
    trace = started()
    trace.running[0] = A
    trace.wake(100, 0, B)
    trace.switch(110, 0, C)
    trace.running[0] = A
    trace.ran(90000, 0, 5)
    trace.switch(90010, 0, B)
    assert latencies(run(perf, trace, "latency"))["b:20"] == (0, 1, 0, 0)


def test_events_that_start_before_switches_and_outlast_them_are_no_fault(perf):
    trace = started()
    trace.wake(5, 1, C)
    for time, tid in (10, A), (20, B), (30, C), (40, A):
        trace.running[0] = tid
        trace.ran(time, 0, 1)
        if tid == B:
            trace.switch(25, 0, C)
    done = run(perf, trace, "latency")
    assert latencies(done) == {"c:30": (1, 1, 0, 0), "a:10": (2, 0, 0, 0), "b:20": (1, 0, 0, 0)}
    assert not done.stderr


def test_idle_time_includes_both_ends_and_a_busy_cpu_has_none(perf):
    trace = started(cpus=4)
    trace.running[0] = trace.running[2] = A
    trace.switch(1000, 0, B, RUNNABLE)
    trace.switch(3000, 1, C)
    trace.switch(4000, 1, 0)
    trace.ran(5000, 2, 1)
    trace.switch(11000, 0, A)
    done = run(perf, trace, "timehist", "-s")
    assert idle_times(done) == ["0.000", "9.000", "0.000", "entire time window"]
    assert "( 90.00%)" in done.stdout
    done = run(perf, trace, "timehist", "-s", "--time", "1.002,1.006")
    assert idle_times(done)[1] == "3.000" and "( 75.00%)" in done.stdout


def test_a_span_cuts_runs_but_not_waits(perf):
    done = run(perf, contended(), "timehist", "--time", "1.00145,1.00505")
    assert stays(done, "a") == [(1000, 0, 50), (3520, 20, 30)] and not stays(done, "b")


def test_chosen_cpus(perf):
    trace = started()
    trace.wake(10, 0, A)
    trace.switch(15, 0, A)
    trace.ran(99, 1, 80, tid=A)
    trace.switch(100, 0, 0, RUNNABLE)
    trace.migrate(110, 0, A, 0, 1)
    trace.switch(300, 1, A)
    trace.ran(399, 1, 99)
    trace.switch(400, 1, 0)
    assert latencies(run(perf, trace, "latency", "-C", 0)) == {"a:10": (80, 1, 5, 5)}
    assert latencies(run(perf, trace, "latency", "-C", 1)) == {"a:10": (99, 1, 200, 200)}
    done = run(perf, trace, "timehist", "-wM", "-C", 1)
    assert stays(done, "a") == [(200, 0, 100)] and "[0000]" not in done.stdout
    assert summary_row(run(perf, trace, "timehist", "-s"), "a[10]")[-1] == "1"


@pytest.mark.parametrize("announced", [True, False])
def test_a_reaped_thread_keeps_its_name_and_a_reused_id_is_a_new_task(perf, announced):
    trace = started()
    trace.switch(10, 0, A)
    trace.switch(20, 0, 0, DEAD, tid=-1)
    trace.spawn(A, "heir\x1b[2J", time=500, announced=announced)
    trace.switch(900, 0, A)
    trace.switch(930, 0, 0)
    done = run(perf, trace, "timehist", "-S")
    assert stays(done, "a") == [(0, 0, 10)] and stays(done, r"heir\\x1b\[2J") == [(0, 0, 30)]
    assert re.search(r"heir.*\n\nTerminated tasks:\n +a\[10\]", done.stdout)


def test_a_pid_namespace_does_not_mix_up_names(perf):
    trace = started()
    trace.spawn(5000, "a-inside", announced=False)
    trace.switch(10, 0, 5000)
    trace.switch(20, 0, 0, pid=A, tid=A)
    done = run(perf, trace, "timehist")
    assert "a-inside[5000]" in done.stdout and "PID namespace" in done.stderr


def test_a_pipe_on_standard_input(perf):
    trace = contended()
    piped = perf("sched", "latency", input=trace.data.pipe_bytes(), text=False).stdout
    assert piped.decode() == run(perf, trace, "latency").stdout and b"a:10" in piped


@pytest.mark.parametrize("arguments, status, message", [
    ("", 129, "give record, latency, map, timehist or script"),
    ("rep", 129, "'perf sched replay' is not supported"),
    ("latncy", 129, "did you mean 'latency'"),
    ("-D latency", 129, "--dump-raw-trace is not supported"),
    ("timehist -I", 129, "--idle-hist is not supported"),
    ("timehist -sw", 129, "-s excludes"),
    ("latency -s runtim", 129, "did you mean 'runtime'"),
    ("latency perf.data", 129, "named with -i"),
    ("latency -C 2", 255, "without a CPU 2"),
    ("timehist --time 2,1", 255, "stops before it starts"),
    ("latency -i plain.data", 255, "record with 'perf sched record'"),
    ("latency -i sampled.data", 255, "only some hits of sched_switch"),
    ("latency -i odd.data", 255, "no usable field next_pid"),
    ("record true", 255, "cannot read the tracepoints in absent"),
])
def test_refusals(perf, workdir, arguments, status, message):
    plain, sampled = Recording(), contended()
    plain.sample(1)
    plain.write("plain.data")
    sampled.events["switch"].attr["sample_period"] = 10
    sampled.write("sampled.data")
    (workdir / "odd.data").write_bytes(
        contended().write().read_bytes().replace(b"next_pid", b"next_tid"))
    done = perf("sched", *arguments.split(), status=status, env={"TRACEFS_PATH": "absent"})
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize("question", ["-h", "--list-opts"])
def test_records_options_are_listed_without_tracefs(perf, question):
    assert "--call-graph" in perf("sched", "record", question, env={"TRACEFS_PATH": "no"}).stdout
