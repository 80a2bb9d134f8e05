"""The payloads of tracepoints in script: real ones, and ones made to mislead the formatter."""
import json
import os
import struct
import subprocess

import pytest

from support import examples
from support.perfdata import Recording
from support.script_samples import RECORDERS

PRIVATE_TRACEFS = ["unshare", "-m", "sh", "-c",
                   'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"', "-"]
FORMAT = """name: demo
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int count;\toffset:8;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] name;\toffset:12;\tsize:4;\tsigned:0;
\tfield:void * where;\toffset:16;\tsize:8;\tsigned:0;
\tfield:u16 pair[2];\toffset:24;\tsize:4;\tsigned:0;

print fmt: {}
"""
NAMED = '"%s has %d", __get_str(name), REC->count'


def payload(count=3, name=b"abc\0", offset=28, kind=7, order="<"):
    return struct.pack(order + "HxxiiIQ2H", kind, 100, count, len(name) << 16 | offset, 0xBEEF,
                       1, 2) + name


def fields(count=3, name="abc"):
    return f"count={count} name={name} where=0xbeef pair=ARRAY[0001, 0002]"


def write(rule, raw, order="<"):
    data = Recording(order)
    data.tracepoint("test:demo", 7, FORMAT.format(rule))
    data.sample(0x10, raw=raw)
    return data.write()


@pytest.mark.parametrize("rule, raw, expected", [
    (NAMED, payload(), "abc has 3"),
    (NAMED, payload(name=b"a\x1b[2J\nb\0"), "a\\x1b[2J\\x0ab has 3"),
    (NAMED, payload(name=b"no nul!!"), "no nul!! has 3"),
    (NAMED, payload(offset=0xFFF0), fields(name="[damaged]")),
    (NAMED, payload(kind=8), fields()),
    (NAMED, payload()[:12], "count=3 name=[damaged] where=[damaged] pair=[damaged]"),
    ('"%s", __not_in_the_library(name)', payload(count=-5), fields(count=-5)),
    ('"%d", 12 / REC->count', payload(), "4"),
    ('"%d", 12 / REC->count', payload(count=0), fields(count=0)),
    ('"%d", REC->pair[REC->count]', payload(count=1), "2"),
    ('"%d", REC->pair[REC->count]', payload(count=1 << 30), fields(count=1 << 30)),
    ('"%s", __print_hex(__get_dynamic_array(name), REC->count)', payload(), "61 62 63"),
    ('"%s", __print_hex(__get_dynamic_array(name), REC->count)', payload(count=1 << 30),
     fields(count=1 << 30)),
    ('"%*d", REC->count, REC->count', payload(), "  3"),
    ('"%*d", REC->count, REC->count', payload(count=1 << 30), fields(count=1 << 30)),
], ids=lambda value: value if isinstance(value, str) else "")
def test_payload(perf, rule, raw, expected):
    assert perf("script", "-F", "trace", "-i", write(rule, raw)).stdout == expected + "\n"


@pytest.mark.parametrize("order", "<>")
def test_json_and_byte_order(perf, order):
    path = write(NAMED, payload(count=-2, order=order), order)
    assert perf("script", "-F", "trace", "-i", path).stdout == "abc has -2\n"
    assert json.loads(perf("script", "--json", "-i", path).stdout)["trace"] == {
        "count": -2, "name": "abc", "where": "0xbeef", "pair": [1, 2]}


@pytest.fixture
def trace(request):
    probe = [*PRIVATE_TRACEFS, "test", "-d", "/sys/kernel/tracing/events/syscalls"]
    if os.geteuid() or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("tracepoints need root and tracefs")

    def record(recorder, *options):
        quick = ["--no-bpf-event"] if recorder == "upstream" else []
        request.getfixturevalue(recorder)(
            "record", *quick, "-o", "perf.data", *options, "--", "sh", "-c",
            "sleep 0.01; echo hello; cat absent; true", prefix=PRIVATE_TRACEFS)
        return "perf.data"

    return record


@pytest.mark.parametrize("recorder", RECORDERS)
def test_real_tracepoints_match_upstream(perf, upstream, trace, recorder):
    path = trace(recorder, "-e", "sched:sched_switch", "-e", "sched:sched_process_*", "-e",
                 "timer:hrtimer_start")
    for command in (["evlist"], ["evlist", "--trace-fields"], ["script"]):
        text = perf(*command, "-i", path).stdout
        assert text == upstream(*command, "-i", path).stdout
    for part in ("prev_comm=sleep", "sched:sched_process_fork: comm=sh", "function=hrtimer_wakeup"):
        assert part in text


def test_filter_and_a_format_that_the_library_may_not_know(perf, trace):
    path = trace("perf", "-e", "syscalls:sys_enter_write", "--filter", "fd == 1")
    sample, = map(json.loads, perf("script", "--json", "-i", path).stdout.splitlines())
    assert (sample["trace"]["fd"], sample["trace"]["count"]) == (1, len("hello\n"))
    text = perf("script", "-F", "trace", "-i", path).stdout
    assert "fd=1 " in text or "fd: 0x00000001" in text
    assert "FAILED" not in text
    assert text.count("\n") == 1


def test_a_stream_that_we_write_keeps_the_formats_and_names(perf, upstream):
    examples.tracepoint().write()
    stream = perf("inject", "-i", "perf.data", "-o", "-", text=False).stdout
    for reader in perf, upstream:
        text = reader("script", "-i", "-", "-F", "event,trace", input=stream, text=False).stdout
        assert text.split() == [b"sched:wakeup:", b"comm=sleeper", b"prio=120"]
