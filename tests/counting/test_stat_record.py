"""stat record and stat report, over scripted counters and built recordings."""
import json
import random
from pathlib import Path

import pytest

from support import examples
from support.counts import PER_CPU, TOOL, Counts, two_sockets
from support.pmus import add_pmu


def report(perf, *options, columns=3):
    lines = perf("stat", "report", "-x,", *options).stderr.splitlines()
    return [",".join(line.split(",")[:columns]).strip() for line in lines]


@pytest.mark.parametrize("arguments", [
    "", "-I 9000", "--no-scale -e cycles", "-M IPC,cs_per_second", "-a --per-core", "-C 0 -A",
    "-e duration_time,user_time,num_cpus,{cycles,cs}", "-a -e cs,cs -G /", "-e imc/event=4/",
    "-a --for-each-cgroup / -M IPC", "-a -A -M CPUs_utilized"])
def test_the_report_is_what_was_printed(perf, scripted, workdir, arguments):
    env = {**scripted, "COUNTERS_RUNNING": "50"}
    if "imc" in arguments:
        add_pmu(workdir, "uncore_imc_0", 20, cpumask=0)
        env.update(add_pmu(workdir, "uncore_imc_1", 21, cpumask=0))
    printed = perf("stat", "record", "-j", "-o", "perf.data", *arguments.split(), "true", env=env)
    assert "counter-value" in printed.stderr
    assert perf("stat", "-j", "report").stderr == printed.stderr


def test_a_pipe_holds_nothing_of_the_command(perf, scripted):
    done = perf("stat", "record", "-e", "faults", "--pre", "echo first", "echo", "second",
                env=scripted, text=False)
    assert done.stderr == b"first\nsecond\n"
    table = perf("stat", "report", input=done.stdout, text=False).stderr.decode()
    assert "stats for 'pipe':" in table and "12345      faults" in table
    assert b" 12345 " in perf("script", input=done.stdout, text=False).stdout


def test_the_earlier_recording_is_kept(perf):
    Path("perf.data").write_text("earlier")
    perf("stat", "record", "-o", "perf.data", "no-such-command", status=255)
    assert Path("perf.data").read_text() == "earlier"
    perf("stat", "record", "-o", "perf.data", "false", status=1)
    assert Path("perf.data.old").read_text() == "earlier"
    assert "task-clock" in perf("stat", "report").stderr


@pytest.mark.parametrize("option, rows", [
    ("--scale", "1111,,faults"), ("-A", "CPU0,1, CPU1,10, CPU2,100, CPU3,1000,"),
    ("--per-socket", "S0,2,11 S1,2,1100"), ("--per-node", "N0,2,11 N5,2,1100"),
    ("--per-core", "S0-D0-C0,1,1 S0-D0-C1,1,10 S1-D0-C0,1,100 S1-D0-C1,1,1000"),
    ("--per-cluster", "S0-D0-CLS0,1,1 S0-D0-CLS1,1,10 S1-D0-CLS2,2,1100"),
    ("--per-cache", "S0-D0-L3-ID0,2,11 S1-D0-L3-ID2,2,1100"),
    ("--per-cache=l2", "S0-D0-L2-ID0,1,1 S0-D0-L2-ID1,1,10 S1-D0-L2-ID2,2,1100")])
def test_sums_follow_the_recorded_machine(perf, option, rows):
    two_sockets().write()
    assert report(perf, option) == rows.split()


@pytest.mark.parametrize("stored", [(4, 6), (0, 1)], ids=["numbers", "indexes"])
def test_a_count_keeps_its_cpu(perf, stored):
    data = Counts()
    event = data.counted("cs")
    data.describe([4, 6], aggregation=PER_CPU)
    for cpu, value in zip(stored, [40, 60]):
        data.reading(event, value, cpu)
    data.end_round()
    data.write()
    assert report(perf, columns=2) == ["CPU4,40", "CPU6,60"]
    assert [line.split()[0] for line in perf("script").stdout.splitlines()[1:]] == ["4", "6"]


def test_intervals_are_differences_scaled_by_their_own_times(perf):
    data = Counts()
    event = data.counted("cycles")
    data.describe(interval=1000)
    for second, value, running in (1, 30, 100), (2, 50, 150):
        data.reading(event, value, enabled=100 * second, running=running)
        data.end_round(second * 10**9)
    data.reading(event, 999)
    data.write()
    assert report(perf, columns=2) == ["1.000000000,30", "2.000000000,40"]


def test_tool_events_without_ids_are_told_apart(perf):
    data = Counts()
    events = [data.counted("cs"), data.counted("duration_time", ids=[], type=TOOL),
              data.counted("num_cpus", ids=[], type=TOOL)]
    data.describe()
    for event, value in zip(events, [5, 6, 7]):
        data.reading(event, value)
    data.end_round()
    data.write()
    assert report(perf) == ["5,,cs", "6,,duration_time", "7,,num_cpus"]


def test_what_cannot_be_reported_is_refused(perf):
    def refusal(data, *options):
        data.write()
        return perf("stat", "report", *options, status=255).stderr

    assert "holds samples" in refusal(examples.two_events())
    assert "no counts for each thread" in refusal(two_sockets(), "--per-thread")
    assert "CPU 0 a cache" in refusal(two_sockets(), "--per-cache=L4")
    data = two_sockets()
    data.records.pop()
    assert "before its first counts are complete" in refusal(data)
    data.reading(data.events[0], 1, 0, thread=1)
    data.end_round()
    assert "unknown CPU or thread" in refusal(data)


def test_report_names_the_command_that_reads_counts(perf):
    two_sockets().write()
    assert "read it with 'perf stat report'" in perf("report").stderr


def test_damaged_records_give_rows_or_an_error(perf):
    chance = random.Random(1)
    for _ in range(30):
        data = two_sockets()
        index = chance.randrange(len(data.records))
        record = bytearray(data.records[index])
        record[chance.randrange(8, len(record))] = chance.choice([0, 1, 57, 255])
        data.records[index] = bytes(record)
        data.write()
        done = perf("stat", "report", "-j", "--per-cluster", status=None)
        if done.returncode:
            assert (done.returncode, done.stderr[:16]) == (255, "perf: perf.data:")
        else:
            assert [json.loads(line)["cluster"] for line in done.stderr.splitlines()]
