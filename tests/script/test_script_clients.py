"""The command lines of programs that call perf, with the output read by each program's rules."""
import re
import subprocess
from collections import Counter

import pytest

from support import perfdata
from support.script_samples import APP_ID, app, recorded, with_branches


@pytest.fixture
def profile(request):
    return recorded(request, "perf", "-g", "-e", "cpu-clock:u")


def blocks(text):
    """Samples end at a wholly empty line, and comments start with #."""
    kept = "".join(line for line in text.splitlines(True) if not line.startswith("#"))
    assert kept.endswith("\n\n")
    return [(block.split("\n")[0], block.split("\n")[1:]) for block in kept[:-2].split("\n\n")]


def assert_heavy_leads(weights):
    assert weights["heavy"] > weights["light"] > 0


@pytest.mark.parametrize("options", [["--force"], ["--force", "--no-inline"]])
def test_flamegraph_rs_through_inferno(perf, profile, options):
    weights = Counter()
    for heading, frames in blocks(perf("script", *options, "-i", profile).stdout):
        comm, rest = re.match(r"(\S.*?) +\d+(?:/\d+)? (.*)", heading).groups()
        period, event = rest.split(":")[1].split()
        assert comm in ("perf-exec", "sh", "true", "split") and event == "cpu-clock"
        assert all(re.fullmatch(r"\(\S+\)", frame.split()[-1]) for frame in frames)
        weights[frames[0].split()[1].split("+0x")[0]] += int(period)
    assert_heavy_leads(weights)


@pytest.mark.parametrize("options", [
    [], ["--header"], ["-F", "comm,pid,tid,time,period,event,ip,sym,dso,trace"],
    ["-F", "+srcline"]])
def test_stackcollapse_perf(perf, program, profile, options):
    text = perf("script", "-i", profile, *options).stdout
    assert bool(re.search(r"^# cmdline : \S+ record", text, re.M)) == ("--header" in options)
    addresses = {}
    for heading, frames in blocks(text):
        assert re.fullmatch(r"\S.*?\s+(\d+/)?\d+\s+.*:\s*\d+\s+\S+:\s*", heading)
        address, name, _ = re.fullmatch(r"\s*(\w+)\s*(.+) \((.*)\)", frames[0]).groups()
        addresses[name.split("+0x")[0]] = address
        if name.startswith("heavy") and "+srcline" in options:
            assert re.fullmatch(r"  split\.c:\d+", frames[1])
    # Its --inline hands each address to addr2line.
    found = subprocess.run(["addr2line", "-f", "-e", program("split.c", "-Wl,--build-id"),
                            addresses["heavy"]], capture_output=True, text=True, check=True)
    assert found.stdout.startswith("heavy\n")


def test_firefox_profiler(perf, request):
    path = recorded(request, "perf", "-g", "-F", "999")
    text = perf("script", "-F", "+pid", "-i", path).stdout
    for heading, frames in blocks(text):
        assert re.match(r"\S.*\s+\d+/\d+\s+(\[\d+\]\s+)?\d+\.\d+:", heading)
        for frame in frames:
            address, dso = re.fullmatch(r"\s*([0-9a-f]+) .* \(([^)]*)\)", frame).groups()
            if dso.startswith("[kernel"):
                assert "kallsyms" in dso and address.startswith("ffff")
    assert perf("script", "--header", "-i", path).stdout.startswith("# ========\n")


def test_speedscope(perf, profile):
    samples = blocks(perf("script", "-i", profile).stdout)
    times = [float(re.match(r"\S.*\s(\d+\.\d+):", heading)[1]) for heading, _ in samples]
    assert times == sorted(times)
    assert times[-1] - times[0] > 0.05
    assert_heavy_leads(Counter(
        re.fullmatch(r"\s*\w+\s*(.+?)(?:\+0x\w+)? \(\S*\)", frames[0])[1] for _, frames in samples))


def test_gprof2dot(perf, profile):
    text = subprocess.run(["c++filt"], input=perf("script", "-i", profile).stdout,
                          capture_output=True, text=True, check=True).stdout
    calls = Counter()
    for _, frames in blocks(text):
        parsed = [re.fullmatch(r"\s+[0-9a-fA-F]+\s+(.*?)(?:\+0x\w+)?\s+\((.*)\)", frame)
                  for frame in frames]
        assert all(parsed), frames
        calls.update(callee[1] for callee, caller in zip(parsed, parsed[1:]) if caller[1] == "main")
    assert_heavy_leads(calls)


def test_jmh_perfasm(perf, request):
    path = recorded(request, "perf", "--freq", "1000", "--event", "cpu-clock:u")
    done = perf("script", "--fields", "time,event,ip,sym,dso", "--input", path)
    rows = [re.fullmatch(r"\s*\d+\.\d+: +cpu-clock:u: +([0-9a-f]+) (\S+) \((\S+)\)", line)
            for line in (done.stdout + done.stderr).splitlines()]
    assert all(rows), done.stderr
    assert_heavy_leads(Counter(row[2] for row in rows))
    assert all(int(row[1], 16) > 1 << 32 for row in rows)


MMAP2 = re.compile(r"PERF_RECORD_MMAP2 (-?\d+)/\d+: \[(0x[a-f0-9]+)\((0x[a-f0-9]+)\) @ "
                   r"(0x[a-f0-9]+|0) .*\]: [-a-z]+ (.*)")
APP_MAPPING = ("100", "0x400000", "0x2000", "0x1000", "/nowhere/app")


def test_llvm_profgen(perf):
    path = with_branches()
    text = perf("script", "--show-mmap-events", "-F", "comm,pid", "-i", path).stdout
    assert MMAP2.findall(text) == [APP_MAPPING]
    mapping, sample = perf("script", "--show-mmap-events", "-F", "ip,brstack", "-i", path,
                           "--pid", "101").stdout.splitlines()
    assert MMAP2.match(mapping)
    ip, *branches = sample.split()
    assert (ip, [branch.split("/")[:2] for branch in branches]) == (
        "400010", [["0x400100", "0x400200"], ["0x400300", "0x400080"]])


def test_llvm_profgen_data_accesses(perf):
    data = app(perfdata.BASIC | perfdata.ADDR)
    data.sample(0x400010, addr=0x601040)
    text = perf("script", "-D", "-i", data.write()).stdout
    assert re.findall(r"PERF_RECORD_SAMPLE\(.*\): (\d+)/\d+: (0x\w+) period: \d+ addr: (0x\w+)",
                      text) == [("100", "0x400010", "0x601040")]


def test_perf2bolt(perf):
    path = with_branches()

    def run(*command, status=0):
        return perf(*command, "-f", "-i", path, status=status)

    assert run("buildid-list").stdout.split() == [APP_ID, "/nowhere/app"]
    for itrace in ([], ["--itrace=i1usl64"]):
        assert run("script", "-F", "pid,ip,brstack", *itrace).stdout.split()[:4] == [
            "100", "400010", "0x400100/0x400200/P/-/-/7/CALL", "0x400300/0x400080/M/X/A/0/"]
    assert run("script", "-F", "pid,event,ip").stdout.split()[:3] == ["100", "cycles:", "400010"]
    assert run("script", "-F", "pid,event,addr,ip", status=255).stderr == (
        "Samples for 'cycles' event do not have ADDR attribute set. Cannot print 'addr' field.\n")
    assert MMAP2.findall(run("script", "--show-mmap-events", "--no-itrace").stdout) == [APP_MAPPING]
    tasks = run("script", "--show-task-events", "--no-itrace").stdout
    assert re.search(r" \d+\.\d{6}: PERF_RECORD_COMM exec: app:100/100\n", tasks)
    assert re.search(r" \d+\.\d{6}: PERF_RECORD_FORK\(101:101\):\(100:100\)\n", tasks)
