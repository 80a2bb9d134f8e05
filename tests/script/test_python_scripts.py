"""script -s, -g and the scripts that go by a name, on recordings whose every byte is known."""
import ast
import json
import os
import random
import signal
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from support import perfdata as pd
from support.script_samples import APP_ID, app, with_branches, with_known_code

CHAIN = [pd.CONTEXT_USER, 0x400010, 0x999]
FORMAT = """name: demo
ID: 7
format:
\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;
\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;
\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;

\tfield:int from;\toffset:8;\tsize:4;\tsigned:1;
\tfield:__data_loc char[] name;\toffset:12;\tsize:4;\tsigned:0;
\tfield:u64 context;\toffset:16;\tsize:8;\tsigned:0;
\tfield:u8 pair[4];\toffset:24;\tsize:4;\tsigned:0;

print fmt: "%s %s", REC->context ? __print_flags(REC->context, "|", { 1, "S" }, { 2, "D" }) : "R",\
 __print_symbolic(REC->from, { -1, "none" })
"""


@pytest.fixture(autouse=True)
def same_python(perf):
    """A version manager's python3 is a shell script that takes longer than the test."""
    perf.env["PATH"] = f"{Path(sys.executable).parent}:{perf.env['PATH']}"


def run(perf, source, *options, **how):
    Path("s.py").write_text(source)
    return perf("script", "-i", "perf.data", "-s", "s.py", *options, **how)


def printed(perf, source, *options):
    return [ast.literal_eval(line) for line in run(perf, source, *options).stdout.splitlines()]


def write_samples(count=1):
    data = app(pd.BASIC | pd.CALLCHAIN)
    for _ in range(count):
        data.sample(0x400010, callchain=CHAIN, cpu=2, time=5 * 10**9)
    return data.write()


def write_tracepoints(*payloads):
    data = pd.Recording()
    data.tracepoint("my-test:demo", 7, FORMAT)
    data.comm("app")
    for number, name, bits in payloads:
        data.sample(0x10, cpu=1, time=3_000_000_004, raw=struct.pack(
            "<HBxiiIQ4s", 7, 9, 55, number, len(name) + 1 << 16 | 28, bits, b"\1\2\3\4")
            + name + b"\0")
    data.write()


def test_a_sample_is_a_dictionary_of_its_own(perf):
    write_samples(2)
    first, second = printed(perf, "def process_event(p): print(p); p['callchain'][0].clear()")
    assert first == second
    assert first["callchain"] == [{"ip": 0x400010, "dso": "/nowhere/app"}, {"ip": 0x999}]
    assert first.items() >= {"ev_name": "cycles", "comm": "app", "dso_bid": APP_ID,
                             "dso_map_start": 0x400000, "map_pgoff": 0x1000}.items()
    assert first["sample"].items() >= {"pid": 100, "cpu": 2, "ip": 0x400010, "time": 5 * 10**9,
                                       "period": 1000, "cpumode": pd.USER}.items()


def test_branches(perf):
    with_branches()
    branches, _ = printed(perf, "def process_event(p): print(p['brstack'])")
    assert [(b["from"], b["to"], b["predicted"], b["abort"], b["cycles"]) for b in branches] == [
        (0x400100, 0x400200, True, False, 7), (0x400300, 0x400080, False, True, 0)]


def test_any_fields_reach_a_handler_unchanged(perf):
    chance = random.Random(1)
    payloads = [(chance.randint(-2**31, 2**31 - 1), bytes(chance.choices(range(1, 256), k=length)),
                 chance.getrandbits(chance.randint(1, 64))) for length in range(300)]
    write_tracepoints(*payloads)
    assert printed(perf, """
def my_test__demo(event, context, cpu, secs, nsecs, pid, comm, chain, number, name, bits, pair):
    assert (event, cpu, secs, nsecs, pid, comm, chain) == ("my-test__demo", 1, 3, 4, 55, "app", [])
    assert pair == bytearray([1, 2, 3, 4])
    print(ascii((number, name, bits)))
""") == [(number, name.decode(errors="backslashreplace"), bits) for number, name, bits in payloads]


def test_an_unhandled_tracepoint_and_the_modules(perf):
    write_tracepoints((-1, b"a", 3), (0, b"b", 0))
    Path("struct.py").write_text("")
    Path("Util.py").write_text("whose = 'mine'")
    assert printed(perf, """
import os, sys
sys.path.append(os.environ["PERF_EXEC_PATH"] + "/scripts/python/Perf-Trace-Util/lib/Perf/Trace")
from perf_trace_context import *
from Core import *
from Util import whose
def trace_unhandled(event, context, fields, whole):
    print((flag_str(event, "context", fields["context"]), symbol_str(event, "from", fields["from"]),
           common_flags(context), fields["common_pid"], whole["sample"]["tid"], whose))
""") == [("S | D", "none", 9, 55, 100, "mine"), ("R", "", 9, 55, 100, "mine")]


def test_a_generated_script_runs_and_spares_an_edited_one(perf):
    write_tracepoints((-1, b"a", 3))
    Path("perf-script.py").write_text("edited")
    perf("script", "-g", "python")
    perf("script", "-g", "python")
    assert Path("perf-script.py.old").read_text() == "edited"
    assert "from_=none, name=a, context_=S | D" in perf("script", "perf-script.py").stdout


def test_other_records_come_in_order(perf):
    data = app()
    data.switch(True, time=2 * 10**9, cpu=1)
    data.record("THROTTLE", data.words([7, 8, 9]))
    data.lost(5)
    data.write()
    *calls, lost = run(perf, "context_switch = throttle = print", "--show-lost-events"
                       ).stdout.splitlines()
    assert calls == ["2000000000 1 100 100 -1 -1 -1 True False 0 -1", "7 8 9 0 100 100"]
    assert lost.endswith("PERF_RECORD_LOST lost 5")


def test_the_script_keeps_its_input_and_arguments(perf):
    write_samples()
    Path("s").write_text("import sys; print(__name__, sys.argv, input())")
    assert perf("script", "-i", "perf.data", "-s", "python:s", "a", "-i", input="typed\n"
                ).stdout == "__main__ ['s', 'a', '-i'] typed\n"


@pytest.mark.parametrize("action, status, says", [
    ("1 / 0", 1, 'Traceback (most recent call last):\n  File "s.py", line 2'),
    ("sys.exit(7)", 7, ""),
    ("os.kill(os.getpid(), 9)", 255, "ended by a signal"),
])
def test_a_script_that_stops_ends_the_command(perf, action, status, says):
    write_samples(5000)
    done = run(perf, f"import os, sys\ndef process_event(p): {action}\ntrace_end = print",
               status=status)
    assert says in done.stderr and done.stdout == ""


def test_without_python(perf):
    write_samples()
    assert "cannot run python3" in run(perf, "", env={"PATH": "/nonexistent"}, status=255).stderr


def test_an_interrupt_still_gives_the_results_of_a_pipe(perf):
    data = app()
    data.sample(0x400010)
    data.round()
    data.round()
    Path("s.py").write_text("def process_event(p): print('sample', flush=True)\n"
                            "def trace_end(): print('end')")
    with perf.start("script", "-i", "-", "s.py", stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                    text=False, start_new_session=True) as running:
        running.stdin.write(data.pipe_bytes())
        running.stdin.flush()
        assert running.stdout.readline() == b"sample\n"
        os.killpg(running.pid, signal.SIGINT)
        assert running.communicate(timeout=60)[0] == b"end\n"
    assert running.returncode == 0


def test_instruction_and_source_as_fields_and_in_a_script(perf):
    code = with_known_code()
    assert perf("script", "-F", "insn,insnlen,srccode").stdout.splitlines() == [
        f" ilen: {len(code)} insn: {code.hex(' ')}", "|3        \tnop",
        f" ilen: {len(code)} insn: {code.hex(' ')}"]
    assert printed(perf, """
from perf_trace_context import *
def process_event(p):
    context, call = perf_script_context, p["callchain"][0]
    print((perf_sample_insn(context), perf_sample_srccode(context), call["sym_srcline"],
           call["sym"]["binding"], p["symbol"]))
""") == [(code, (str(Path("known.s").resolve()), 3, "\tnop"), "known.s:3", 1, "_start")] * 2


def test_tables_give_each_row_before_it_is_named(perf):
    write_samples(2)
    rows = printed(perf, """
perf_db_export_mode = perf_db_export_callchains = True
for name in "thread comm dso call_path sample".split():
    globals()[name + "_table"] = lambda *row, name=name: print((name, *row))
""")
    assert rows[:-2] == [
        ("thread", 1, 1, 1, 100, 100), ("comm", 1, "app", 1, 1_000_001_000, 1),
        ("dso", 1, 1, "app", "/nowhere/app", APP_ID), ("call_path", 1, 0, 0, 0),
        ("call_path", 2, 1, 0, 0x999), ("call_path", 3, 2, 1, 0x400010)]
    assert [(row[1], row[9], row[22]) for row in rows[-2:]] == [(1, 0x400010, 3), (2, 0x400010, 3)]
    assert "perf_db_export_calls is not supported" in run(
        perf, "perf_db_export_mode = perf_db_export_calls = True", status=1).stderr


def test_flamegraph_and_gecko_are_our_own_commands(perf):
    write_samples().rename("in.data")
    perf("script", "-i", "in.data", "report", "flamegraph", "--", "-f", "svg", "--allow-download")
    assert Path("flamegraph.svg").read_text() == perf(
        "flamegraph", "-i", "in.data", "--format", "svg", "-o", "-").stdout
    perf("script", "report", "gecko", "-i", "in.data")
    assert json.loads(Path("gecko_profile.json").read_text()) == json.loads(
        perf("export", "--format", "firefox", "-i", "in.data").stdout)


def test_an_installed_script_records_into_its_report(perf, workdir):
    folder = workdir / "scripts/python/bin"
    folder.mkdir(parents=True)
    for step, body in [("record", 'echo recorded "$@"'), ("report", 'cat; echo reported "$@"')]:
        (folder / f"mine-{step}").write_text(f"#!/bin/sh\n# description: my own\n{body}\n")
        (folder / f"mine-{step}").chmod(0o755)
    env = {"PERF_EXEC_PATH": str(workdir)}
    assert perf("script", "-l", env=env).stdout.split()[-3:] == ["mine", "my", "own"]
    assert perf("script", "mine", "-F", "9", "app", env=env).stdout == (
        "recorded --output=- -F 9 app\nreported --input=-\n")


def test_the_helpers(perf):
    write_samples()
    assert printed(perf, """
from Util import *
from EventClass import *
stats = {}
for value in 1, 2, 9:
    add_stats(stats, "key", value)
print((stats["key"], nsecs_str(nsecs(3, 4)), strerror(-2), syscall_name(99999),
       create_event("e", "c", "d", "s", bytes(168) + bytes([5]) + bytes(7)).lat))
""") == [((1, 9, 4, 3), "    3.000000004", "ENOENT", "99999", 5)]


def test_counts(perf):
    perf("stat", "record", "-o", "perf.data", "-e", "page-faults", "true")
    *_, thread, value, _, _, time, _ = perf("script").stdout.split()
    assert printed(perf, """
def stat__page_faults(cpu, thread, time, value, enabled, running): print((thread, time, value))
stat__page_faults_u = stat__page_faults
stat__interval = print
""") == [(int(thread), int(time), int(value)), int(time)]
    assert "not samples" in run(perf, "", "--pid", "1", status=255).stderr
