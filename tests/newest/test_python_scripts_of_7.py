"""Scripts that print all they get, and the newer fields, give the same in perf 7 and in ours."""
import ast
from pathlib import Path

import pytest

from support import perfdata as pd
from support.script_samples import app, with_branches, with_known_code


def both(perf, newest, *words):
    return [tool("script", "-i", "perf.data", *words).stdout for tool in (perf, newest)]


@pytest.mark.parametrize("write", [with_known_code, with_branches])
def test_dictionaries(perf, newest, write):
    write()
    Path("s.py").write_text("""
def process_event(p):
    # The first two differ between versions, and upstream leaves a hole in the last.
    del p["attr"], p["sample"]["datasrc_decode"], p["sample"]["values"]
    print(p)
""")
    ours, theirs = ([ast.literal_eval(line) for line in text.splitlines()]
                    for text in both(perf, newest, "-s", "s.py"))
    assert len(ours) == 2 and ours == theirs


def test_tables(perf, newest):
    data = app(pd.BASIC | pd.CALLCHAIN)
    data.fork(pd.PID, tid=101)
    data.comm("worker", tid=101)
    for tid in (101, pd.PID):
        data.sample(0x400010, tid=tid, callchain=[pd.CONTEXT_USER, 0x400010, 0x999])
        data.switch(True, tid=tid)
    data.write()
    Path("s.py").write_text("""
perf_db_export_mode = perf_db_export_callchains = True
for name in "evsel machine thread comm comm_thread dso symbol sample context_switch".split():
    globals()[name + "_table"] = lambda *row, name=name: print(name, row)
""")
    ours, theirs = (sorted(text.splitlines()) for text in both(perf, newest, "-s", "s.py"))
    assert ours and ours == theirs


def test_fields(perf, newest):
    with_known_code()
    ours, theirs = both(perf, newest, "-G", "-F", "flags,ip,sym,dsoff,srcline,insn,insnlen,srccode")
    assert "nop" in ours and ours == theirs
