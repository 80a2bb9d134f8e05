"""record's newer options, beside perf 7."""
import re

import pytest

from support.reports import samples_by

RECORD = ("record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "perf.data")


def attr_of(perf):
    text = perf("evlist", "-v", "-i", "perf.data").stdout.splitlines()[0]
    fields = dict(re.findall(r"(\w+)(?: \})?: ([\w|]+)(?:,|$)", text))
    return {name: value for name, value in fields.items() if name not in ("size", "exclude_guest")}


@pytest.mark.parametrize("options", [
    "--per-thread -T", "--all-cgroups", "--call-graph fp,defer",
    "--data-mmap", "--sample-mem-info", "-d --no-data-mmap", "--buildid-mmap", "--no-buildid-mmap",
    "-B --buildid-mmap"])
def test_attrs_equal_perf_7s(perf, newest, options):
    found = []
    for tool in perf, newest:
        tool(*RECORD, *options.split(), "true")
        found.append(attr_of(perf))
    assert found[0] == found[1]


@pytest.mark.parametrize("options, key", [
    ("--all-cgroups", "cgroup"), ("--per-thread", "comm"), ("--threads", "comm"),
    ("--threads -z", "comm"), ("--no-buildid-mmap", "dso")])
def test_each_reads_what_the_other_records(perf, newest, program, options, key):
    for number, writer in enumerate([perf, newest]):
        path = f"{number}.data"
        writer(*RECORD[:-1], path, *options.split(), program("errands.c"), "an")
        assert samples_by(perf, path, key) == samples_by(newest, path, key) != {}


def test_deferred_stacks_are_joined_alike(perf, newest, program):
    for writer in perf, newest:
        writer(*RECORD, "--call-graph", "fp,defer", program("errands.c", "-O0"), "a")
        counts = [len(re.findall(r" first\n.* run_errand\n.* main\n",
                                 reader("script", "-i", "perf.data", "-F", "ip,sym").stdout))
                  for reader in (perf, newest)]
        assert counts[0] == counts[1] > 0
