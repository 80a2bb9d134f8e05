"""Each perf reads the other's files and pipes, without a word, and finds the same samples."""
import json
import re
import struct
from collections import Counter
from pathlib import Path

import pytest

from support.mounts import in_private_mounts
from support.perfdata import RECORDS
from support.stacks import names, parse_stacks

TRACEFS = 'mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null; exec "$@"'
TICKS = 30
FAULTS = "-e page-faults:u -c 1 -m 2048"
BOTH = {
    "plain": FAULTS,
    "fp": f"{FAULTS} -g",
    "dwarf": f"{FAULTS} --call-graph dwarf",
    "zstd": f"{FAULTS} -g -z",
    "tracepoint": f"{FAULTS} -e sched:sched_process_exec,sched:sched_process_exit",
}
OURS = {
    **BOTH,
    "auto": f"{FAULTS} --call-graph auto",
    "off-cpu": f"{FAULTS} --off-cpu",
}


def read(tool, is_pipe, *words):
    done = tool(*words, "-i", "-" if is_pipe else "made", text=False,
                input=Path("made").read_bytes() if is_pipe else b"")
    return done.stdout.decode(), done.stderr.decode()


def make(tool, program, options, is_pipe):
    prefix = in_private_mounts(TRACEFS) if "sched:" in options or "off-cpu" in options else ()
    with open("made" if is_pipe else "/dev/null", "wb") as stream:
        tool("record", "--no-bpf-event", "-N", *options.split(), "-o", "-" if is_pipe else "made",
             program("ticker.c", "-O0"), "log", TICKS, stdout=stream, prefix=prefix)


def samples(tool, is_pipe):
    """Each sample's thread, time and period, and how many each event and function has."""
    text, said = read(tool, is_pipe, "script", "-G", "--ns", "-F", "tid,time,period,event,ip,sym")
    assert said == ""
    rows = [line.split() for line in text.splitlines()]
    return (sorted(row[:3] for row in rows),
            Counter(re.sub(r":u?:?$", "", row[3]) for row in rows),
            sum(row[3].startswith("page-faults") and row[-1] == "tick" for row in rows))


def stacks_of_ticks(tool, is_pipe):
    text, _ = read(tool, is_pipe, "script", "--no-inline", "-F", "event,ip,sym,dso")
    faults = [block for block in text.split("\n\n") if "page-faults" in block]
    stacks = [names(stack) for stack in parse_stacks("\n\n".join(faults))]
    return [stack[:2] for stack in stacks if stack[:1] == ["tick"]]


def assert_read_alike(perf, newest, options, is_pipe):
    ours = samples(perf, is_pipe)
    assert samples(newest, is_pipe) == ours and ours[2] == TICKS
    assert ("offcpu-time" in ours[1]) == ("off-cpu" in options)
    assert ours[1]["sched:sched_process_exit"] == ("sched:" in options)
    if re.search("-g|call-graph|off-cpu", options):
        assert (stacks_of_ticks(perf, is_pipe) == stacks_of_ticks(newest, is_pipe)
                == [["tick", "main"]] * TICKS)
    for tool in perf, newest:
        text, said = read(tool, is_pipe, "report", "--header-only")
        assert "# hostname : " in text and said == ""


def piped_sizes(stream):
    offset = 16
    while offset < len(stream):
        kind, _, size = struct.unpack_from("<IHH", stream, offset)
        yield size
        if kind == RECORDS["TRACING_DATA"]:
            size += struct.unpack_from("<I", stream, offset + 8)[0]
        offset += size


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("kind", OURS)
def test_it_reads_ours(perf, newest, program, kind, is_pipe):
    make(perf, program, OURS[kind], is_pipe)
    assert_read_alike(perf, newest, OURS[kind], is_pipe)
    if is_pipe and kind != "zstd":
        assert {size % 8 for size in piped_sizes(Path("made").read_bytes())} == {0}


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("kind", BOTH)
def test_we_read_its(perf, newest, program, kind, is_pipe):
    make(newest, program, BOTH[kind], is_pipe)
    assert_read_alike(perf, newest, BOTH[kind], is_pipe)


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize("options", ["-b", "-B", "--mmap2-buildid-all", "--convert-callchain -B"])
def test_it_reads_what_we_inject_into_its_own(perf, newest, program, options, is_pipe):
    make(newest, program, BOTH["dwarf"] + " --no-buildid-mmap", is_pipe)
    injected = perf("inject", *options.split(), "-i", "made", "-o", "-" if is_pipe else "made",
                    text=False).stdout
    if is_pipe:
        Path("made").write_bytes(injected)
    assert_read_alike(perf, newest, BOTH["dwarf"], is_pipe)


def test_json_has_what_its_json_has(perf, newest, program):
    make(perf, program, BOTH["fp"] + " --sample-cpu", False)
    perf("data", "convert", "-i", "made", "--to-json", "ours")
    newest("data", "convert", "-i", "made", "--to-json", "theirs")
    ours, theirs = (json.loads(Path(name).read_text()) for name in ("ours", "theirs"))
    assert ours["headers"] == theirs["headers"]

    def ticks(converted):
        return [[sample[key] for key in ("timestamp", "pid", "tid", "cpu", "comm")]
                + sample["callchain"][:2] for sample in converted["samples"]
                if sample["callchain"][0].get("symbol") == "tick"]

    assert ticks(ours) == ticks(theirs) and len(ticks(ours)) == TICKS


def test_kallsyms(perf, newest):
    words = ["kallsyms", "schedule", "vfs_read", "no_such_symbol"]
    assert perf(*words).stdout == newest(*words).stdout


def test_each_of_its_features_has_an_answer(perf, newest):
    features = re.findall(r"^ *(\S+): \[.*# (\w+)", newest("version", "--build-options").stdout,
                          re.M)
    done = perf("check", "feature", ",".join(sum(features, ())), status=1)
    assert done.stderr == "" and len(done.stdout.splitlines()) == 2 * len(features) > 40
