"""script, evlist and buildid-list print what upstream prints."""
import re

import pytest

from support.runner import ROOT
from support.script_samples import RECORDERS, recorded

CORPUS = ROOT.parent / "shared/corpus/files"
SIDE_BAND = ["--show-task-events", "--show-mmap-events", "--show-switch-events"]
STACKS = ["-g", "-e", "cpu-clock:u"]
MEMORY = ["-e", "page-faults:u", "-c", "5", "-d", "-W", "--sample-cpu", "--phys-data",
          "--data-page-size", "--code-page-size", "--user-regs=ax,ip", "--intr-regs=sp", "-k",
          "monotonic", "--namespaces", "--switch-events"]
GROUP = ["-e", "{cpu-clock,page-faults}:uS"]


def without_library_names(text):
    """We name more of the vdso and of PLTs, and may choose or list other aliases."""
    text = re.sub(r" \(or [^()]*\)", "", text)
    return re.sub(r"(?<= )(?!heavy|light|main)\S+ (\([/[]\S*\))", r"\1", text)


def assert_same(perf, upstream, *command, tidy=without_library_names):
    ours, theirs = (tidy(tool(*command).stdout).splitlines() for tool in (perf, upstream))
    assert ours == theirs
    assert ours


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("options", [
    ["--no-inline"], ["-G", "--ns", "-F", "+pid,+misc", *SIDE_BAND],
    ["--no-inline", "-F", "comm,ip,sym,dso", "--stop-bt", "heavy", "-S", "heavy,light"],
    ["-F", "tid,time", "--deltatime"], ["-F", "time", "--show-round-events"]], ids=" ".join)
def test_stacks(request, perf, upstream, recorder, options):
    assert_same(perf, upstream, "script", "-i", recorded(request, recorder, *STACKS), *options)


@pytest.mark.parametrize("options", [
    ["-F", "+tod,+data_src,+weight,+iregs,+uregs,+phys_addr,+data_page_size,+code_page_size"],
    ["-F", "pid,event,addr,ip", "--show-namespace-events", *SIDE_BAND],
    ["-F", "tid", "-D"]], ids=" ".join)
def test_memory_samples(request, perf, upstream, options):
    assert_same(perf, upstream, "script", "-i", recorded(request, "upstream", *MEMORY), *options)


@pytest.mark.parametrize("command", [
    ["script"], ["script", "-D"], ["script", "--header-only"], ["evlist"], ["evlist", "-v"],
    ["evlist", "-F"], ["evlist", "-g"], ["evlist", "--trace-fields"], ["buildid-list"],
    ["buildid-list", "-H"]], ids=" ".join)
def test_leader_sampling(request, perf, upstream, command):
    assert_same(perf, upstream, *command, "-i", recorded(request, "upstream", *GROUP),
                tidy=lambda text: without_library_names(re.sub(r".*vdso.*\n", "", text)))


@pytest.mark.parametrize("command", [["evlist", "-v"], ["buildid-list"]], ids=" ".join)
def test_listings_of_our_recording(request, perf, upstream, command):
    assert_same(perf, upstream, *command, "-i", recorded(request, "perf", *STACKS), tidy=str)


@pytest.mark.parametrize("name, options", [
    ("aperf-callgraph", SIDE_BAND), ("quipper-callgraph-3.8", []), ("quipper-armv7-3.4", []),
    ("quipper-i686-3.4", SIDE_BAND), ("quipper-weight_struct", []), ("perfparser-probe", []),
    ("quipper-raw_callgraph_branch-3.4", ["-F", "ip,brstack"]),
    ("quipper-branch-4.14", ["-F", "brstackoff,dso"]),
    ("quipper-branch_stack_spec", ["-F", "brstacksym", "--show-bpf-events"]),
    ("quipper-ctx_switch_namespaces-4.14", ["--show-namespace-events", *SIDE_BAND]),
    ("quipper-intel_pt-4.14", ["--no-itrace", *SIDE_BAND]),
    ("quipper-lost_samples-4.4", ["-D"]), ("quipper-group_desc-4.14", [])])
def test_public_recordings(perf, upstream, name, options):
    path = CORPUS / f"{name}.data"
    if not path.exists():
        pytest.skip("the corpus of public recordings is not here")
    assert_same(perf, upstream, "script", "-f", "-i", path, *options,
                tidy=lambda text: re.sub(r"\S+ (\(\[vdso\]\))", r"\1", text))
    assert_same(perf, upstream, "evlist", "-f", "-g", "-i", path)
    assert_same(perf, upstream, "buildid-list", "-f", "-i", path)
    assert_same(perf, upstream, "report", "--stats", "-f", "-i", path)
    assert_same(perf, upstream, "script", "--header-only", "-f", "-i", path)
