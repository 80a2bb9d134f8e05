"""The sort keys and options that regroup rows: by process, by offset, by level and by caller."""
import shutil
from pathlib import Path

import pytest

from support import perfdata as pd
from support import profiles
from support.binaries import BASE, addresses, names, recording_of
from support.listings import addresses_of, line_of
from support.hosts import x86_only
from support.profiles import SYMBOLS, address
from support.reports import rows, samples_by


def test_threads_by_process_and_by_names_without_numbers(perf):
    data = pd.Recording()
    for tid, name in enumerate(["w12/3:a", "w7/55:a", "x\x011"], 200):
        data.comm(name, pid=200, tid=tid)
        data.sample(0x500, pid=200, tid=tid)
    data.comm("123", pid=300)
    data.sample(0x500, pid=300)
    data.write()
    assert samples_by(perf, "perf.data", "tgid") == {"200:w12/3:a": 3, "300:123": 1}
    assert samples_by(perf, "perf.data", "comm_nodigit") == {
        "w<N>/<N>:a": 2, "x\\x01<N>": 1, "<N>": 1}


def test_offsets_in_symbols(perf):
    data = profiles.flat({"copy": 2, "hash": 1})
    data.sample(address("copy", 0), cpumode=pd.KERNEL)
    data.write()
    assert samples_by(perf, "perf.data", "symoff", *SYMBOLS) == {
        "copy+0x10": 2, "copy+0x0": 1, "hash+0x10": 1}


@x86_only
def test_source_lines_of_branches(perf, program):
    binary = program("annotated.c")
    hot = addresses_of(binary, "divide", "div")[0]
    data = pd.Recording()
    data.event(sample_type=pd.BASIC | pd.BRANCH_STACK, branch_sample_type=pd.BRANCH_ANY)
    recording_of(binary, [], data=data).sample(BASE + hot, branches=[(BASE + hot, 0x10)] * 2)
    data.write()
    assert samples_by(perf, "perf.data", "srcline_from") == {
        f"annotated.c:{line_of('the hot line')}": 2}
    assert samples_by(perf, "perf.data", "srcline_to") == {"??:0": 2}


@pytest.mark.parametrize("options", [("-F", "sample,comm,sym"),
                                     ("-F", "sample,sym,comm", "-s", "sample,comm,sym")])
def test_fields_of_a_hierarchy(perf, options):
    profiles.flat({"copy": 2, "hash": 1}).write()
    assert [row.split() for row in rows(perf("report", *SYMBOLS, "-H", *options).stdout)] == [
        ["3", "alpha"], ["2", "[k]", "copy"], ["1", "[k]", "hash"]]


def test_ignored_callees_count_for_the_outermost_match(perf):
    data = profiles.begin(sample_type=pd.BASIC | pd.CALLCHAIN)
    for stack in "copy recurse hash recurse start", "recurse start", "copy start":
        chain = list(map(address, stack.split()))
        data.sample(chain[0], cpumode=pd.KERNEL, callchain=[pd.CONTEXT_KERNEL, *chain])
    data.write()
    options = *SYMBOLS, "--ignore-callees", "^rec"
    assert samples_by(perf, "perf.data", "sym", *options) == {"recurse": 2, "copy": 1}
    text = perf("report", *options, "-g", "none", "-F", "overhead_children,sym").stdout
    assert [row.split()[::2] for row in rows(text)] == [
        ["100.00%", "start"], ["66.67%", "recurse"], ["33.33%", "copy"]]


@pytest.mark.parametrize("folder, symfs, expected", [
    ("root", "root,flat", "divide"), ("root", "root,hierarchy", "?"), ("root", "root", "?"),
    ("root/opt/bin", "root,hierarchy", "divide"), ("root/opt/bin", "root,flat", "?"),
    ("a,b", "a,b,flat", "divide"), ("a,flat/opt/bin", "a,flat", "divide")])
def test_layouts_of_symfs(perf, program, folder, symfs, expected):
    binary = program("annotated.c")
    recording_of(binary, [addresses(binary)["divide"]], path="/opt/bin/app").write()
    Path(folder).mkdir(parents=True)
    shutil.copy(binary, f"{folder}/app")
    assert names(perf, "perf.data", "--symfs", symfs) == {expected}
    assert ("divide" in perf("script", "--symfs", symfs).stdout) == (expected == "divide")
