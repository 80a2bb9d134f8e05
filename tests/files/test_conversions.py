"""data convert, and what inject does to mappings and stacks."""
import json
import os
import platform
import random
import re
import shutil
from pathlib import Path

import pytest

from support import perfdata as p
from support.binaries import BASE, addresses, build_id, code_segment, recording_of
from support.stacks import names, stacks_of

FORMAT = """name: wake
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;

\tfield:int pid;\toffset:4;\tsize:4;\tsigned:1;
\tfield:int prio;\toffset:8;\tsize:4;\tsigned:1;

print fmt: "pid=%d", REC->pid
"""


def without_repeats(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def converted(perf, *options, **how):
    done = perf("data", "convert", "--to-json", "-", *options, text=False, **how)
    return json.loads(done.stdout, object_pairs_hook=without_repeats)


@pytest.mark.parametrize("pipe", [False, True])
def test_json(perf, program, pipe):
    app = program("split.c")
    heavy, main = (BASE + addresses(app)[name] + 2 for name in ("heavy", "main"))
    data = p.Recording()
    data.event("cycles", sample_type=p.BASIC | p.CALLCHAIN)
    wake = data.tracepoint("sched:wake", 7, FORMAT)
    recording_of(app, [], data=data).comm('a"b')
    data.sample(heavy, 5, callchain=[p.CONTEXT_USER, heavy, main, 0x10], time=2 * 10**9, cpu=3)
    data.sample(main, 1, raw=data.pack("HHii", 7, 0, 55, -1), event=wake, time=3 * 10**9)
    data.exit()
    data.write(pipe=pipe)
    source = ["-i", "-" if pipe else "perf.data"]
    stream = Path("perf.data").read_bytes() if pipe else b""
    whole = converted(perf, *source, input=stream)
    assert whole["linux-perf-json-version"] == 1 and "records" not in whole
    assert (whole["headers"]["hostname"], whole["headers"]["nrcpus-avail"]) == ("synthetic", 4)
    who = {"pid": 100, "tid": 100, "comm": 'a"b'}
    frames = [{"ip": hex(heavy), "symbol": "heavy", "dso": "split"},
              {"ip": hex(main), "symbol": "main", "dso": "split"}, {"ip": "0x10"}]
    assert whole["samples"] == [
        {**who, "timestamp": 2 * 10**9, "cpu": 3, "event-name": "cycles", "event-period": 5,
         "callchain": frames},
        {**who, "timestamp": 3 * 10**9, "cpu": 0, "event-name": "sched:wake", "event-period": 1,
         "callchain": frames[1:2], "field-pid": "55", "prio": "-1"}]

    late = converted(perf, *source, "--all", "--time", "2.5,", input=stream)
    assert late["samples"] == whole["samples"][1:]
    assert [(each["type"], each.get("comm") or each.get("filename") or each["ppid"])
            for each in late["records"]] == [
        ("COMM", "app"), ("MMAP2", str(app)), ("COMM", 'a"b'), ("EXIT", 1)]
    assert converted(perf, *source, "--time", "9,", input=stream)["samples"] == []


def test_json_replaces_a_file_only_by_force_and_on_success(perf):
    data = p.Recording()
    data.sample(0x1000)
    data.write()
    Path("out").write_text("mine")
    perf("data", "convert", "--to-json", "out", status=255)
    perf("data", "convert", "--to-json", "out", "-f", "-i", "absent", status=255)
    assert Path("out").read_text() == "mine"
    assert "wrote 1 samples" in perf("data", "convert", "--to-json", "out", "-f").stderr
    assert len(json.loads(Path("out").read_text())["samples"]) == 1


def mappings(perf, path):
    """The process, build id and file name of each."""
    text = perf("script", "-i", path, "--show-mmap-events", "-F", "tid").stdout
    return [(int(pid), "".join(re.findall(r"<(\w+)>", rest)), Path(rest.split()[-1]).name)
            for pid, rest in re.findall(r"MMAP2? (\d+)/\d+: (.*)", text)]


@pytest.mark.parametrize("version", [1, 2])
def test_build_ids_go_into_the_mappings(perf, program, version):
    app = program("split.c")
    offset, address, size = code_segment(app)
    data = p.Recording()
    data.event(sample_type=p.BASIC | p.CALLCHAIN)
    for start, name in enumerate(["sampled", "unused", "caller"], 1):
        data.mmap(str(Path(shutil.copy(app, name)).resolve()), start * BASE + address,
                  -(-size // 4096) * 4096, offset, version=version, time=0)
    data.features["HOSTNAME"] = data.string(platform.node())
    data.mmap("//anon", 9 * BASE, 4096)
    data.fork(200)
    heavy, main = (addresses(app)[name] + 2 for name in ("heavy", "main"))
    data.sample(BASE + heavy, callchain=[p.CONTEXT_USER, BASE + heavy, 3 * BASE + main], pid=200)
    os.utime(data.write(), (2**32, 2**32))  # Whatever the clock does, no binary is newer.
    perf("inject", "--mmap2-buildid-all", "-i", "perf.data", "-o", "all")
    perf("inject", "-B", "-i", "perf.data", "-o", "used")
    identity = build_id(app)
    assert mappings(perf, "all") == [(100, identity, "sampled"), (100, identity, "unused"),
                                     (100, identity, "caller"), (100, "", "anon")]
    assert mappings(perf, "used") == [(100, "", "anon"), (200, identity, "sampled"),
                                      (200, identity, "caller")]
    for path in "all", "used":
        assert [names(stack) for stack in stacks_of(perf, path)] == [["heavy", "main"]]


@pytest.mark.parametrize("seed", range(6))
def test_dropping_mappings_changes_no_sample(perf, seed):
    """Mappings overlap, are inherited, and come in rounds whose two CPUs are out of order."""
    chance = random.Random(seed)
    data = p.Recording()
    data.event(sample_type=p.BASIC | p.CALLCHAIN)
    pids, rounds = [100], []
    for _ in range(20):
        cpus = [], []
        for _ in range(30):
            pid, kind = chance.choice(pids), chance.random()
            if kind < .5:
                number = chance.randrange(30)
                data.mmap(f"/absent/lib{number}", chance.randrange(1, 30) << 12,
                          chance.randrange(1, 5) << 12, chance.randrange(4) << 12, pid=pid,
                          build_id=f"{number:040}" if number > 3 else None)
            elif kind < .55:
                pids.append(chance.randrange(101, 106))
                data.fork(pids[-1], pid)
            else:
                chain = [chance.randrange(1 << 12, 34 << 12) for _ in range(2)]
                data.sample(chain[0], callchain=[p.CONTEXT_USER, *chain], pid=pid)
            chance.choice(cpus).append(data.records.pop())
        rounds += [*cpus[0], *cpus[1], data.encode("FINISHED_ROUND")]
    data.records = rounds
    data.write()
    perf("inject", "-B", "-i", "perf.data", "-o", "used")
    before, after = (perf("script", "-i", path, "-F", "pid,time,ip,dso").stdout
                     for path in ("perf.data", "used"))
    assert after == before and before.count("/absent/lib") > 100
    assert len(set(mappings(perf, "used"))) > 20


@pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64"), reason="no unwinder")
def test_converted_chains_are_the_unwound_ones(perf, program):
    perf("record", "-N", "-o", "perf.data", "-e", "page-faults:u", "-c", 1, "-d", "-W",
         "--intr-regs", "--call-graph", "dwarf,4096",
         program("ticker.c", "-fomit-frame-pointer"), "log", 3)
    size = Path("perf.data").stat().st_size
    fields = ["--no-inline", "-F", "tid,time,addr,weight,iregs,ip,sym,dso"]
    before = perf("script", *fields).stdout
    perf("inject", "--convert-callchain", "-B", "-i", "perf.data", "-o", "perf.data")
    assert perf("script", *fields).stdout == before
    assert [names(stack)[:2] for stack in stacks_of(perf, "perf.data")].count(["tick", "main"]) == 3
    assert "STACK_USER" not in perf("evlist", "-v").stdout + perf("report", "--header-only").stdout
    assert Path("perf.data").stat().st_size < size == Path("perf.data.old").stat().st_size


def test_the_copy_of_a_pipe_without_features_is_finished(perf):
    data = p.Recording()
    data.sample(0x10)
    data.all_features = dict
    data.write("old.data", pipe=True)
    contents = Path("old.data").read_bytes()
    Path("old.data").write_bytes(contents.replace(data.encode("FEATURE", data.words([32])), b""))
    perf("inject", "-i", "old.data", "-o", "perf.data")
    assert perf("report", "--stats").stderr == ""
