"""Names that a recording holds for JIT code, and the tiers of JavaScript functions."""
import os
from pathlib import Path

import pytest

from support.binaries import warnings
from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, PID, Recording
from support.reports import rows, samples_by

CODE = 0x7F0000000000
TIERS = ["JS:~f /a b/app.js:3:9", "JS:^f /a b/app.js:3:9", "JS:+f /a b/app.js:3:9",
         "JS:*f /a b/app.js:3:9", "JS:*'f /a b/app.js:3:9", "LazyCompile:*f /a b/app.js:3:9",
         "InterpretedFunction:f /a b/app.js:3:9"]


def lines_for(functions):
    return "".join(f"{CODE + 16 * i:x} 10 {name}\n" for i, name in enumerate(functions))


def recording_of(functions, path="perf.data", in_map=False):
    """A sample in each function, called by the last."""
    data = Recording()
    data.event(sample_type=BASIC | CALLCHAIN)
    data.mmap("//anon", CODE, 4096)
    if in_map:
        os.makedirs("tmp", exist_ok=True)
        Path(f"tmp/perf-{PID}.map").write_text(lines_for(functions))
    else:
        data.jit_names(lines_for(functions))
    for i in range(len(functions)):
        data.sample(CODE + 16 * i,
                    callchain=[CONTEXT_USER, CODE + 16 * i, CODE + 16 * len(functions) - 1])
    data.write(path)


@pytest.mark.parametrize("order", "<>")
def test_a_reused_address_has_the_name_of_its_time(perf, order):
    data = Recording(order)
    data.mmap("//anon", CODE, 4096, time=1)
    data.jit_names(f"{CODE:x} 20 first\nno line of a map\n", time=10)
    data.sample(CODE + 24, time=20)
    data.jit_names(f"{CODE + 16:x} 10 second\n", time=30)
    data.mmap("//anon", CODE, 8192, time=35)
    for time in 40, 41:
        data.sample(CODE + 24, time=time)
    data.write()
    assert samples_by(perf, "perf.data") == {"first": 1, "second": 2}
    assert not warnings(perf)


@pytest.mark.parametrize("in_map", [False, True])
def test_tiers_are_one_row_unless_asked(perf, in_map):
    recording_of([*TIERS, "JS:*f /a b/app.js:7:9"], in_map=in_map)
    assert samples_by(perf, "perf.data", "sym", "--symfs", ".") == {
        "JS:f /a b/app.js:3:9": len(TIERS), "JS:f /a b/app.js:7:9": 1}
    text = perf("report", "--stdio", "--symfs", ".", "-s", "sym", "-g", "folded,0,caller").stdout
    assert text.count("[.] JS:f /a b/app.js:3:9") == 1
    assert text.count("JS:f /a b/app.js:7:9;JS:f /a b/app.js:3:9") == 2
    assert set(TIERS) < set(samples_by(perf, "perf.data", "sym", "--symfs", ".", "--jit-tiers"))


@pytest.mark.parametrize("old, new, shown", [
    ("JS:^parse /old/a.js:3:9", "JS:*parse file:///new folder/b.mjs:40:1", "JS:parse"),
    ("JS:~get size /a.js:3:9", "LazyCompile:*get size /a.js:4", "JS:get size"),
    ("Script:~ /old/app.js:1:1", "JS:* /new/other.js:1:1", "JS:(top level)"),
    ("JS:~ /old/app.js:5:1", "JS:* /new/app.js:6:1", "JS: app.js"),
    ("JS:~read node:fs:10:1", "JS:+read node:fs:12:1", "JS:read node:fs"),
    ("JS:*map /a/node_modules/x/node_modules/y/i.js:1:1", "JS:^map /b/node_modules/y/i.js:2:1",
     "JS:map y/i.js"),
    ("JS:add-3-liftoff", "JS:add-3-turbofan", "JS:add-3")])
def test_diff_pairs_across_tiers_edits_and_checkouts(perf, old, new, shown):
    recording_of([old], "old.data")
    recording_of([new], "new.data")
    (row,) = rows(perf("diff", "-s", "symbol", "old.data", "new.data").stdout)
    assert row.split()[0] == "100.00%" and row.rstrip().endswith(f"[.] {shown}")


def test_other_names_are_left_as_they_are(perf):
    others = ["Function::call", "RegExp:^a*", "py::f:/app.py", "Builtin:ArrayMap"]
    recording_of(others)
    assert set(samples_by(perf, "perf.data")) == set(others)
