"""perf sched map, and the span and histogram of perf sched latency."""
import re

from support.schedules import PREEMPTED, Schedule, random_schedule

A, B, C = 10, 20, 30


def started(**options):
    trace = Schedule(**options)
    for tid, name in (A, "alpha"), (B, "beta"), (C, "gamma"):
        trace.spawn(tid, name)
    return trace


def two_cpus():
    trace = started()
    trace.switch(10, 1, A)
    trace.switch(20, 0, B)
    trace.switch(30, 1, C)
    trace.switch(40, 0, 0)
    trace.rename(45, A, "delta")
    trace.switch(50, 0, A)
    return trace


def drawn(perf, trace, *options):
    done = perf("sched", "map", "-i", trace.write(), *options)
    return [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_each_switch_shows_what_every_cpu_runs(perf):
    assert drawn(perf, two_cpus()) == [
        "*A0 1.000010 secs A0 => alpha:10", "*B0 A0 1.000020 secs B0 => beta:20",
        "B0 *C0 1.000030 secs C0 => gamma:30", "*. C0 1.000040 secs . => swapper:0",
        "*A0 C0 1.000050 secs A0 => delta:10"]


def test_columns_can_be_chosen(perf):
    assert drawn(perf, two_cpus(), "--cpus", "1") == [
        "*A0 1.000010 secs A0 => alpha:10", "*B0 1.000030 secs B0 => gamma:30"]
    assert drawn(perf, two_cpus(), "--compact")[:2] == [
        "*A0 1.000010 secs A0 => alpha:10 (CPU 1)", "A0 *B0 1.000020 secs B0 => beta:20 (CPU 0)"]


def test_tasks_can_be_chosen_by_name(perf):
    expected = ["*A0 - 1.000020 secs A0 => beta:20", "*. - 1.000040 secs"]
    assert drawn(perf, two_cpus(), "--task-name", "beta,other") == expected
    assert drawn(perf, two_cpus(), "--task-name", "et", "--fuzzy-name") == expected
    assert "no task of such a name" in perf("sched", "map", "--task-name", "et").stderr


def test_a_cpu_whose_events_were_lost_is_unknown(perf):
    trace = started()
    trace.switch(10, 1, A)
    trace.switch(20, 0, B)
    trace.lost(30, 1, 7)
    assert drawn(perf, trace)[1:] == ["*B0 ? 1.000020 secs B0 => beta:20", "lost 7 events on cpu 1"]


def test_no_two_tasks_share_a_symbol(perf):
    trace = Schedule(cpus=1)
    for tid in range(10, 1010):
        trace.spawn(tid, "task", announced=False)
        trace.switch(tid, 0, tid)
    assert len({line.split()[0] for line in drawn(perf, trace)}) == 1000


def test_the_map_is_upstreams(perf, upstream):
    path = random_schedule(1, cpus=2).write()
    ours, theirs = (tool("sched", "map", "--compact", "-i", path).stdout
                    for tool in (perf, upstream))
    assert ours == theirs and "worker" in ours


def delayed():
    """Alpha waits 30 and 2,500 microseconds for a CPU, and beta 150."""
    trace = started()
    trace.wake(100, 0, A)
    trace.switch(130, 0, A)
    trace.wake(850, 0, B)
    trace.ran(1000, 0, 870)
    trace.switch(1000, 0, B, PREEMPTED)
    trace.ran(3500, 0, 2500)
    trace.switch(3500, 0, A)
    return trace.write()


def test_latency_in_a_span_of_time(perf):
    done = perf("sched", "latency", "-i", delayed(), "--time", "1.0005,1.002")
    assert re.findall(r"(\w+):\d+ +\| +(\S+) ms \| +(\d+) \| avg: *(\S+)", done.stdout) == [
        ("beta", "1.000", "1", "0.150"), ("alpha", "0.500", "0", "0.000")]


def test_the_histogram_of_delays(perf):
    def rows(*options):
        done = perf("sched", "latency", "-i", delayed(), *options)
        return re.findall(r"^  (.*?) +\| +1 \|  33.3% \| #{13}$", done.stdout, re.M)

    assert rows("-H") == ["16 - 32 us", "128 - 256 us", "2 - 4 ms"]
    assert rows("--hist-mode", "linear") == ["< 100 us", "100 - 200 us", ">= 2.1 ms"]
