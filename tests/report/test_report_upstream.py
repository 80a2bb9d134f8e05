"""report prints upstream's bytes."""
import shlex

import pytest

from support import profiles
from support.reports import comparable, rows
from support.runner import ROOT

CORPUS = ROOT.parent / "shared/corpus/files"

FLAT = [
    "", "-n --show-total-period", "-s sym", "-s symbol", "-s pid,cpu", "-s dso -n", "-s +cpu",
    "-s sample,comm", "-F overhead,sym", "-F +period", "-F sample,dso -s dso", "-t ,",
    "-t ';' -n -s comm,sym", "-w 12,3,8,10", "-q", "-U", "-c alpha", "-c alpha,beta -s comm",
    "-d libalpha.so", "-S copy,hash", "-S copy --percentage relative", "cop", "--pid 200",
    "--tid 100", "-C 0,2", "--percent-limit 5", "--show-cpu-utilization -s comm", "--header -I",
    "--header-only", "--stats", "--time 2.1,2.2", "--time 10%/2", "--time 0%-10%,50%-60%",
    "-s time,overhead,comm", "-s time --time-quantum 50ms --ns", "--stdio-color always",
    "--hierarchy", "--hierarchy -n -s pid,cpu,sym", "--hierarchy -s {comm,dso},sym",
    "--hierarchy --percent-limit 30 -n", "--hierarchy --percent-limit 30 -t ,", "--hierarchy -q",
]
STACKS = [
    "", "--no-children", "-g", "--no-children -g -n", "-g none", "-G --no-children", "-s sym",
    "-s dso", "-g graph,0,2,period", "-g folded,count", "-F overhead_children,overhead,sym",
    "--percent-limit 5", "-s parent", "-p recurse", "-p recurse -x", "-c beta",
    "--no-children -S hash", "--hierarchy", "--hierarchy --no-children -s comm,sym",
    *(f"-g {style},{order} {children}" for style in ("graph", "fractal,0", "flat", "folded")
      for order, children in [("caller", ""), ("callee", ""), ("callee", "--no-children")]),
]
RECORDINGS = {
    "flat": (lambda: profiles.mixed(stacks=False), FLAT),
    "stacks": (profiles.mixed, STACKS),
    "events": (lambda: profiles.mixed("cycles", "instructions", stacks=False),
               ["", "--group", "--group -n -t ,", "--group --hierarchy", "--stats"]),
    "group": (lambda: profiles.mixed("cycles", "instructions", grouped=True),
              ["", "--no-group -g none", "--no-children -g none --group --group-sort-idx 1"]),
    "branches": (profiles.branches, [
        "", "-b -n", "--no-branch-stack", "-s dso_from,dso_to",
        "-s mispredict,abort,in_tx,cycles"]),
    "loads": (profiles.loads, [
        "--mem-mode", "--mem-mode -s blocked",
        "--mem-mode -n -s mem,snoop,tlb,locked", "-n -s weight,ins_lat",
        "--mem-mode -s dcacheline,data_page_size", "--mem-mode -s phys_daddr,dso_daddr",
        "-s local_weight,code_page_size,transaction,cgroup"]),
    "wakeups": (profiles.wakeups, [
        "", "-n", "-s comm", "-s trace_fields", "-s comm,wake.reason", "-s %1.target/raw",
        "--raw-trace"]),
}


def assert_same(perf, upstream, *arguments):
    ours, theirs = (tool("report", "--stdio", *arguments).stdout for tool in (perf, upstream))
    assert rows(theirs) or "--header-only" in arguments
    assert comparable(ours) == comparable(theirs)


@pytest.mark.parametrize("name, options", [
    (name, options) for name, (_, cases) in RECORDINGS.items() for options in cases])
def test_synthetic_recording(perf, upstream, name, options):
    RECORDINGS[name][0]().write()
    assert_same(perf, upstream, *profiles.SYMBOLS, *shlex.split(options))


@pytest.mark.parametrize("options", [
    "--percent-limit 15 -s comm,sym -w 0,0,0,40", "--no-children -n -d split -g none",
    "--no-children -S heavy,light -g folded", "--no-children -S heavy,light -g none -v", "--stats"])
@pytest.mark.parametrize("recorder", ["perf", "upstream"])
def test_fresh_recording(request, perf, upstream, once, program, recorder, options):
    flags = ["--no-bpf-event"] * (recorder == "upstream")
    # Upstream gives a sample in the PLT to _init.
    split = program("split.c", "-fno-plt")
    path = once(f"report-{recorder}.data", lambda path: request.getfixturevalue(recorder)(
        "record", *flags, "-N", "-g", "-e", "cpu-clock:u", "-o", path, split, 100))
    assert_same(perf, upstream, "-i", path, *options.split())


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of public recordings is absent")
@pytest.mark.parametrize("name", [
    "eclipse-fib-i686", "lnt-segments-dyn", "quipper-armv7-3.4", "quipper-callgraph-3.8",
    "quipper-group_desc-4.14", "quipper-i686-3.4", "quipper-lost_samples-4.4",
    "quipper-piped.hw_and_sw-3.4", "quipper-remmap-3.2", "quipper-weight_struct"])
def test_public_recording(perf, upstream, workdir, name):
    assert_same(perf, upstream, "-f", "-i", CORPUS / f"{name}.data", "--kallsyms", "/dev/null",
                "--symfs", workdir)
