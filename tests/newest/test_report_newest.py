"""report's newer options, beside perf 7."""
import pytest

from support import perfdata as pd
from support import profiles
from support.profiles import SYMBOLS
from support.reports import rows


def words(tool, *options):
    text = tool("report", "--stdio", *SYMBOLS, *options).stdout
    return sorted(row.split() for row in rows(text))


@pytest.mark.parametrize("options", [
    "-s tgid", "-s comm_nodigit", "-s symoff -d [kernel.kallsyms]", "-s comm --showcpuutilization",
    "-H -F overhead,sample,comm,dso", "-s symbol_size -S copy,hash",
    "-F overhead,symbol_size -S copy,hash"])
def test_rows(perf, newest, options):
    profiles.mixed(stacks=False).write()
    ours = words(perf, *options.split())
    assert ours and ours == words(newest, *options.split())


@pytest.mark.parametrize("pattern", ["recurse", "dispatch|sys_"])
def test_ignored_callees(perf, newest, pattern):
    profiles.mixed().write()
    options = "--no-children", "-s", "sym", "-d", "[kernel.kallsyms]", "--ignore-callees", pattern
    assert words(perf, *options) == words(newest, *options) != words(perf, *options[:-2])


def test_branch_history_without_loops(perf, newest):
    data = profiles.begin(sample_type=pd.BASIC | pd.BRANCH_STACK,
                          branch_sample_type=pd.BRANCH_ANY)
    at = profiles.address
    for missed in 0, 0, 0, 1:
        data.sample(at("copy"), cpumode=pd.KERNEL, branches=[
            (at("copy", 4), at("copy", 9),
             {"type": 1, "cycles": 3 + missed, "predicted": not missed, "mispredicted": missed}),
            (at("hash"), at("copy", 2), {"type": 4, "cycles": 7, "predicted": 1})])
    data.write()
    ours, theirs = (rows(tool("report", "--stdio", *SYMBOLS, "--branch-history",
                              "--no-children").stdout)[1:] for tool in (perf, newest))
    assert len(ours) == 5 and ours == theirs
