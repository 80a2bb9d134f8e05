"""perf sched beside upstream, on made-up schedules and on a real recording.

recordings/sched-guest.data.xz is from the guest of tests/vm (Linux 6.1, two CPUs):
perf sched record -B -- sh -c 'contend 8 & for i in 1 2 3; do ls / | cat >/dev/null; done; wait'
"""
import lzma
import re
import struct
from pathlib import Path

import pytest

from support.perfdata import RECORDS, data_section
from support.runner import ROOT
from support.schedules import Schedule, random_schedule, write_kallsyms


def both(perf, upstream, path, *arguments):
    ours, theirs = (tool("sched", "-i", path, *arguments).stdout for tool in (perf, upstream))
    # Upstream calls the state Z that the kernel and its format call X.
    return ours, theirs.replace("     Z ", "     X ")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("arguments", [
    "latency", "latency -p", "latency -s runtime", "lat -p --sort switch,max", "latency -p -s pid",
    "timehist", "timehist -w", "timehist -M", "timehist -V", "timehist -n", "timehist --state",
    "timehist -wMVn --state", "timehist -SM", "timehist -sM", "timehist -s --state",
    "timehist -SM -p 10", "timehist -wM -t 11,20", "timehist -S -C 1 --state", "script",
])
def test_made_up_schedules(perf, upstream, seed, arguments):
    ours, theirs = both(perf, upstream, random_schedule(seed).write(), *arguments.split())
    assert ours == theirs and "worker" in ours


@pytest.mark.parametrize("options", ["", "-w", "-n --state", "--max-stack 2", "--no-call-graph"])
def test_stacks(perf, upstream, options):
    path = random_schedule(3, stacks=True).write()
    ours, theirs = both(perf, upstream, path, "timehist", "--kallsyms", write_kallsyms(),
                        *options.split())
    assert ours == theirs
    assert ("futex_wait <- do_futex" in ours) == (options != "--no-call-graph")


def test_a_span_of_time(perf, upstream):
    """Upstream lengthens the wait before a run that the span cuts, so those lines are left out."""
    ours, theirs = (text.splitlines() for text in both(
        perf, upstream, random_schedule(1).write(), "timehist", "--time", "1.1,1.3"))
    first_lines = {next(i for i, line in enumerate(ours) if f"[000{cpu}]" in line)
                   for cpu in range(3)}
    assert len(ours) == len(theirs) > 50
    for index, (mine, other) in enumerate(zip(ours, theirs)):
        assert mine == other or (index in first_lines and mine[-10:] == other[-10:])


@pytest.mark.parametrize("arguments", [
    "latency", "latency -p", "latency -s max", "latency -s pid", "timehist -wn"])
def test_ties_and_long_names(perf, upstream, arguments):
    trace = Schedule()
    for step, (tid, name) in enumerate([(5, "b"), (9, "a"), (1234567, "c"), (8, "a"), (6, "d")]):
        trace.spawn(tid, name * 15, pid=123456 if name == "c" else None)
        trace.wake(100 * step + 10, 0, tid)
        trace.switch(100 * step + 20, 0, tid)
        trace.ran(100 * step + 29, 0, 10)
        trace.switch(100 * step + 30, 0, 0)
    ours, theirs = both(perf, upstream, trace.write(), *arguments.split())
    assert ours == theirs.replace("c[1234567 ", "c[1234567]") and "c" * 15 in ours


@pytest.fixture
def real():
    packed = (ROOT / "tests/recordings/sched-guest.data.xz").read_bytes()
    Path("real.data").write_bytes(lzma.decompress(packed))
    return "real.data"


def within_upstreams_grasp(path):
    """A copy without what misleads upstream: its latency knows neither sched_waking nor the state
    of a preempted task, and it takes a reaped thread's id from the sample, where it is -1."""
    contents = bytearray(Path(path).read_bytes().replace(b"sched_waking", b"sched_wakeup"))
    switch = int(re.search(rb"name: sched_switch\nID: (\d+)", contents)[1])
    start, size = data_section(contents)
    position = start
    while position < start + size:
        kind, _, length = struct.unpack_from("<IHH", contents, position)
        if kind == RECORDS["SAMPLE"]:
            tid, raw = position + 28, position + 60
            contents[tid:tid + 4] = contents[raw + 4:raw + 8]
            if struct.unpack_from("<H28x2xQ", contents, raw) == (switch, 0x100):
                struct.pack_into("<Q", contents, raw + 32, 0)
        position += length
    Path("plain.data").write_bytes(contents)
    return "plain.data"


def test_real_history(perf, upstream, real):
    ours, theirs = (text.splitlines() for text in both(perf, upstream, real, "timehist", "-wMVn"))
    assert len(ours) == len(theirs) > 150
    differing = [other for mine, other in zip(ours, theirs) if mine != other]
    assert len(differing) == 5 and all(":-1[-1/" in line for line in differing)
    assert upstream("sched", "-i", within_upstreams_grasp(real), "timehist",
                    "-wMVn").stdout.splitlines() == ours


def rows_by_task(text, pattern):
    return {match[1]: match[2].split() for match in re.finditer(pattern, text, re.M)}


def test_real_latency(perf, upstream, real):
    ours, theirs = (rows_by_task(tool("sched", "-i", path, "latency", "-p").stdout,
                                 r"^  (\S+:\d+) +\|(.*)")
                    for tool, path in ((perf, real), (upstream, within_upstreams_grasp(real))))
    assert len(ours) == 16 and ours == theirs


@pytest.mark.parametrize("options", ["-sM", "-s --state"])
def test_real_summary(perf, upstream, real, options):
    ours, theirs = (rows_by_task(tool("sched", "-i", path, "timehist", *options.split()).stdout,
                                 r"^ *(\S+\[\S+\]|Total.*:) (.*)")
                    for tool, path in ((perf, real), (upstream, within_upstreams_grasp(real))))
    # Upstream counts each CPU's first run, whose start it has not seen, as one of length 0.
    for first in ("rcu_preempt[15]", "perf[103]") if options == "-sM" else ():
        assert theirs[first][3] == "0.000" != ours[first][3]
        del ours[first][3:7], theirs[first][3:7]
    assert len(ours) == 20 and list(ours.items()) == list(theirs.items())
