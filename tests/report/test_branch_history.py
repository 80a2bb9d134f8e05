"""report --branch-history and -g branch."""
import re

from support import perfdata as pd
from support import profiles
from support.profiles import SYMBOLS, address
from support.reports import rows

COND, CALL = 1, 4


def branch(source, target, **flags):
    return address(*source), address(*target), flags


def history(*branch_lists, callers=("dispatch", "start")):
    data = profiles.begin(sample_type=pd.BASIC | pd.BRANCH_STACK | pd.CALLCHAIN * bool(callers),
                          branch_sample_type=pd.BRANCH_ANY)
    for branches in branch_lists:
        data.sample(address("copy"), cpumode=pd.KERNEL, branches=branches,
                    callchain=[pd.CONTEXT_KERNEL, *map(address, ["copy", *callers])])
    data.write()


def graph(perf, *options):
    lines = rows(perf("report", *SYMBOLS, *options).stdout)[1:]
    return [frame for frame in (re.sub(r"^[ |-]*", "", line) for line in lines) if frame]


ENTRY = branch(("dispatch", 11), ("copy", 0), type=CALL, cycles=2, predicted=1)


def loop(**flags):
    return branch(("copy", 40), ("copy", 8), type=COND, **flags)


def test_a_loop_is_folded_and_a_call_is_not_shown_twice(perf):
    history([loop(cycles=10, predicted=1)] * 3 + [ENTRY],
            [loop(cycles=20, predicted=1)] * 3 + [loop(cycles=50, mispredicted=1, aborted=1)] * 2
            + [ENTRY])
    expected = ["copy +8 (COND_BWD predicted:75.0% abort:25.0%)",
                "copy +40 (cycles:23 iter:4 avg_cycles:23)", "copy +0 (CALL CROSS_4K)",
                "dispatch +11 (cycles:2)", "start +16"]
    assert graph(perf, "--branch-history") == expected
    assert graph(perf, "--branch-history", "-G") == expected[::-1]


def test_each_way_has_notes_of_its_own(perf):
    other = branch(("hash", 4), ("copy", 0), cycles=9)
    history(*[[loop(cycles=4), ENTRY]] * 3, [loop(cycles=8), other], callers=())
    assert graph(perf, "--branch-history") == [
        "copy +8 (COND_BWD)", "copy +40 (cycles:5)", "copy +0 (CALL CROSS_4K)",
        "75.00%--dispatch +11 (cycles:2)", "25.00%--hash +4 (cycles:9)"]


def test_the_graph_setting_alone_shows_functions_and_counts_no_children(perf):
    history([loop(), ENTRY, branch(("hash", 4), ("dispatch", 2))], [])
    text = perf("report", *SYMBOLS, "-g", "folded,branch,count").stdout
    assert "Children" not in text
    assert sorted(rows(text)[1:]) == ["1 copy;copy;copy;dispatch;dispatch;hash;start",
                                      "1 copy;dispatch;start"]


def test_the_kernels_frames_come_before_the_programs_branches(perf):
    data = profiles.begin(sample_type=pd.BASIC | pd.BRANCH_STACK | pd.CALLCHAIN,
                          branch_sample_type=pd.BRANCH_ANY)
    data.sample(address("copy"), cpumode=pd.KERNEL,
                branches=[(0x400100, 0x400200, {"cycles": 3}), (0, 0)],
                callchain=[pd.CONTEXT_KERNEL, address("copy"), pd.CONTEXT_USER, 0x400210, 0x400900])
    data.write()
    assert graph(perf, "--branch-history") == ["copy +16", "0x400200", "0x400100 (cycles:3)",
                                               "0x400900"]
