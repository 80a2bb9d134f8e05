"""report --latency, and the key and the filter for parallelism."""
import json
import random
from collections import Counter

import pytest

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, PID, SOFTWARE, Recording
from support.recorder import without_privileges
from support.reports import rows, samples_by

PIPELINE = ["sh", "-c", "seq 200000 | sort -r | sha1sum"]


def start(**attr):
    data = Recording()
    data.event(context_switch=1, **attr)
    data.comm("serial", is_exec=True)
    return data


def write_phases():
    """One thread works for two periods, and then four work for two each."""
    data = start()
    data.sample(1, period=2000)
    data.switch(out=True)
    for tid in range(101, 105):
        data.fork(tid)
        data.switch(out=False, pid=tid)
        data.comm("pool", pid=tid)
    for tid in range(101, 105):
        data.sample(1, period=2000, pid=tid)
    data.write()


def write_random(steps, **attr):
    """Returns the number of samples at each level."""
    data, chance, running, levels = start(**attr), random.Random(7), {PID}, Counter()
    for tid in range(101, 104):
        data.fork(tid)
        data.comm(f"job{tid}", pid=tid)
    for _ in range(steps):
        tid = chance.randrange(PID, 104)
        if tid in running and chance.random() < 0.8:
            data.sample(1, period=12000 * chance.randrange(1, 9), pid=tid,
                        callchain=[CONTEXT_USER, 1, 2])
            levels[str(len(running))] += 1
        else:
            data.switch(out=tid in running, pid=tid)
            running ^= {tid}
    data.write()
    return levels


def table(tool, *options):
    return [row.split() for row in rows(tool("report", "--stdio", *options).stdout)]


def test_serial_work_weighs_more_than_its_cpu_time(perf):
    write_phases()
    assert table(perf, "-s", "comm") == [["80.00%", "pool"], ["20.00%", "serial"]]
    assert table(perf, "--latency", "-s", "comm") == [
        ["50.00%", "80.00%", "pool"], ["50.00%", "20.00%", "serial"]]
    assert table(perf, "-s", "parallelism") == [
        ["80.00%", "50.00%", "4"], ["20.00%", "50.00%", "1"]]
    assert table(perf, "--parallelism", "1-2", "-s", "comm") == [["20.00%", "50.00%", "serial"]]
    found = json.loads(perf("report", "--json", "--latency", "-s", "comm").stdout)
    assert [row["counts"][0]["latency"] for row in found["tables"][0]["rows"]] == [50, 50]


def test_threads_that_ran_before_the_recording_and_threads_that_end(perf):
    data = Recording()
    data.event(context_switch=1)
    data.switch(out=True, pid=7)
    data.switch(out=True, pid=8)
    data.sample(1, pid=1)
    data.sample(1, pid=2)
    data.sample(1, pid=1)
    data.exit(2)
    data.sample(1, pid=7)  # It is sampled on its way out, and does not count from here on.
    data.sample(1, pid=1)
    data.write()
    assert samples_by(perf, "perf.data", "parallelism") == {"1": 3, "2": 2}


def test_a_thread_that_only_waits_is_not_on_a_cpu(perf):
    data = start()
    waits = data.event("offcpu-time", type=SOFTWARE, config=3)
    data.sample(1, pid=101, event=waits)
    data.sample(1)
    data.write()
    assert samples_by(perf, "perf.data", "parallelism") == {"1": 2}


def test_a_period_of_one_is_not_rounded_away(perf):
    data = start()
    data.sample(1, period=1)
    data.switch(out=False, pid=101)
    data.sample(1, period=1)
    data.write()
    assert table(perf, "-F", "latency,parallelism") == [["66.67%", "1"], ["33.33%", "2"]]


def test_any_number_of_workers_finds_the_same_levels(perf):
    levels = write_random(12000)
    assert samples_by(perf, "perf.data", "parallelism") == levels
    assert len({perf("report", "--stdio", "--latency", "-s", "comm,parallelism",
                     env={"PERF_WORKERS": threads}).stdout for threads in "127"}) == 1


@pytest.mark.parametrize("options", ["--latency", "-s parallelism", "--parallelism 1",
                                     "-F latency,comm"])
def test_a_recording_without_switches_is_refused(perf, options):
    data = Recording()
    data.sample(1)
    data.write()
    assert "record with --latency" in perf("report", *options.split(), status=255).stderr


def test_an_ordinary_user_records_it(perf):
    perf("record", "--latency", "-o", "perf.data", *PIPELINE, prefix=without_privileges())
    assert sum(float(row[0][:-1]) for row in table(perf, "--latency", "-s", "comm")) == (
        pytest.approx(100, abs=0.05))
    assert " SWITCH events" in perf("report", "--stats").stdout


@pytest.mark.parametrize("options", [
    "--latency -s comm", "--latency --no-children -s comm", "--no-children -s parallelism",
    "--no-children -s latency,comm", "--no-children -F latency,comm", "--parallelism 2-3 -s comm",
    "--latency --no-children --parallelism 2 --percentage relative -s comm",
    "--latency --no-children --hierarchy -s parallelism,comm"])
def test_perf_7_prints_the_same(perf, newest, options):
    write_random(2000, sample_type=BASIC | CALLCHAIN)
    ours, theirs = ([line for line in tool("report", "--stdio", "-g", "none", *options.split())
                     .stdout.splitlines() if "Tip" not in line] for tool in (perf, newest))
    assert ours == theirs


@pytest.mark.parametrize("recorder", ["perf", "newest"])
def test_perf_7_finds_the_same_levels_in_a_real_run(perf, newest, recorder, request):
    request.getfixturevalue(recorder)("record", "--latency", "-o", "perf.data", *PIPELINE)
    assert samples_by(perf, "perf.data", "parallelism") == (
        samples_by(newest, "perf.data", "parallelism"))
