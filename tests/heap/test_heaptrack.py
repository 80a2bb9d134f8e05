"""The top sites of real programs, beside those that heaptrack finds."""
import functools
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.heaps import heap_samples, is_within_sampling_error, record_heap

QUERIES = """
    create table t(a integer primary key, b text);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
        insert into t select i, hex(i * 7919) || printf('%.*c', i % 2000, 'x') from n;
    create index by_text on t(b);
    select length(group_concat(b)) from t;"""
SOURCE = "#include <vector>\nint sum(std::vector<int> v) { v.push_back(1); return v[0]; }\n"


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def sqlite():
    return ["sqlite3", ":memory:", QUERIES]


def compiler():
    """heaptrack does not follow g++ to it."""
    Path("sum.ii").write_text(output_of("g++", "-E", "-xc++", "-", input=SOURCE))
    return [output_of("g++", "-print-prog-name=cc1plus").strip(), "-quiet", "-O2", "sum.ii"]


@functools.cache
def site_of(names):
    """The first three functions that have names, without their parameters."""
    return tuple(re.split(r"[(<@]| \(", name)[0] for name in names
                 if not name.startswith(("0x", "[unknown]", "operator new")))[:3]


def heaptracks_sites(cost):
    output_of("heaptrack_print", "-f", next(Path().glob("theirs.*")), "-F", "folded",
              "--flamegraph-cost-type", cost, "--disable-builtin-suppressions")
    sites = Counter()
    for line in Path("folded").read_text().splitlines():
        stack, _, weight = line.rpartition("; ")
        sites[site_of(tuple(stack.split(";")[::-1]))] += int(weight)
    return sites


def our_sites(samples, wanted):
    sites = Counter()
    for _, event, period, stack in samples:
        if event == wanted:
            sites[site_of(tuple(stack))] += period
    return sites


@pytest.mark.parametrize("workload", [sqlite, compiler])
def test_the_top_sites_agree(perf, workload):
    command = workload()
    output_of("heaptrack", "-o", "theirs", *command)
    record_heap(perf, *command, interval=1)
    samples = heap_samples(perf)
    peak = heaptracks_sites("peak")
    for theirs, event in (heaptracks_sites("allocations"), "heap-count"), (peak, "heap-peak"):
        ours = our_sites(samples, event)
        # Hash tables of addresses grow a little differently in each run.
        assert {site: ours[site] for site, _ in theirs.most_common(3)} == pytest.approx(
            dict(theirs.most_common(3)), rel=0.02)
        assert ours.most_common(1)[0][0] == theirs.most_common(1)[0][0]
    record_heap(perf, *command)
    site, size = peak.most_common(1)[0]
    assert is_within_sampling_error(our_sites(heap_samples(perf), "heap-peak")[site], size)
