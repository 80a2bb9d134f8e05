"""perf script's own rules, on recordings whose every byte is known."""
import json
import re
import struct
import subprocess

import pytest

from support import perfdata as pd
from support.script_samples import app, with_branches

CHAIN = [pd.CONTEXT_USER, 0x400010, 0x400200, 0x999]


def lines(perf, *options):
    return perf("script", "-i", "perf.data", *options).stdout.splitlines()


@pytest.fixture
def three_samples():
    data = app(pd.BASIC | pd.CALLCHAIN)
    data.comm("other one", pid=200)
    data.sample(0x400010, callchain=CHAIN, time=5_000_001_999, cpu=1)
    data.sample(0x400010, callchain=CHAIN, time=5_250_001_999, tid=107, cpu=2)
    data.sample(0x10, callchain=[pd.CONTEXT_USER, 0x10], time=6_000_001_999, pid=200, cpu=3)
    data.write()


def test_default_text(perf, three_samples):
    assert lines(perf)[:5] == [
        "app   100 [001]     5.000001:       1000 cycles: ",
        "\t            1010 [unknown] (/nowhere/app)",
        "\t            1200 [unknown] (/nowhere/app)",
        "\t             999 [unknown] ([unknown])",
        ""]
    assert lines(perf, "-G")[0] == ("             app   100 [001]     5.000001:       1000 "
                                    "cycles:            400010 [unknown] (/nowhere/app)")


@pytest.mark.parametrize("options, expected", [
    (["-F", "time", "--ns"], ["5.000001999:", "5.250001999:", "6.000001999:"]),
    (["-F", "time", "--reltime"], ["0.000000:", "0.250000:", "1.000000:"]),
    (["-F", "time", "--deltatime"], ["0.000000:", "0.250000:", "0.750000:"]),
    (["-F", "tid", "--pid", "100"], ["100", "107"]),
    (["-F", "tid", "--tid", "107,200"], ["107", "200"]),
    (["-F", "tid", "--comms", "other one"], ["200"]),
    (["-F", "tid", "--cpu", "2-3"], ["107", "200"]),
    (["-F", "tid", "--time", "5.1,5.9"], ["107"]),
    (["-F", "tid", "--dsos", "app"], ["100", "107"]),
    (["-F", " pid, tid ,"], ["100/100", "100/107", "200/200"]),
    (["-F", "cpu", "-F", "hw:tid"], ["100", "107", "200"]),
    (["-F", "cpu", "-F", "sw:tid"], ["[001]", "[002]", "[003]"]),
    (["-F", "cpu,period", "-F", "-cpu,-flags"], ["1000"] * 3),
    (["-F", "hw:"], []),
    (["-F", "ip", "--max-stack", "1"], ["1010", "1010", "10"]),
    (["-F", "tid,ip", "--max-stack", "0", "--pid", "100"], ["100", "107"]),
])
def test_options(perf, three_samples, options, expected):
    assert " ".join(lines(perf, *options)).split() == expected


@pytest.mark.parametrize("options, status, says", [
    (["-F", "perod"], 129, "period"),
    (["-F", "+disasm"], 129, "'disasm' is not supported"),
    (["-F", "+pid,comm"], 129, "+ or a -"),
    (["-F", ""], 129, "empty"),
    (["-F", "sw:trace"], 129, "only tracepoints"),
    (["-F", "soft:pid"], 129, "'soft' is not a type"),
    (["-F", "ip,symoff"], 255, "needs 'sym'"),
    (["-F", "+tod"], 255, "-k monotonic"),
    (["-F", "+uregs"], 255, "do not have UREGS attribute set"),
    (["--reltime", "--deltatime"], 129, "exclude"),
    (["--json", "--show-mmap-events"], 129, "--json"),
    (["-F", "+cgroup"], 255, "do not have CGROUP attribute set"),
    (["-s", "x.py"], 255, "cannot open the script x.py"),
    (["-s", "x.pl"], 129, "Perl are not supported"),
    (["-g", "perl"], 129, "Perl are not supported"),
    (["-F", "pid", "-s", "x.py"], 129, "exclude"),
    (["other.data"], 129, "name a recording with -i"),
    (["report", "sctop"], 129, "no script is called 'sctop'"),
    (["report", "flamegraph", "--", "--template", "x"], 129, "--template is not supported"),
    (["--unwind-style", "libdw,dw"], 129, "'dw' is not libdw or libunwind"),
])
def test_refusals(perf, three_samples, options, status, says):
    done = perf("script", "-i", "perf.data", *options, status=status)
    assert says in done.stderr
    assert done.stdout == ""


def test_deferred_stacks_are_joined_or_shown_apart(perf):
    data = app(pd.BASIC | pd.CALLCHAIN)
    data.sample(0x99, cpumode=pd.KERNEL,
                callchain=[pd.CONTEXT_KERNEL, 0x99, pd.CONTEXT_USER_DEFERRED, 0x4D])
    data.deferred_callchain(0x4D, [0x400010, 0x400200])
    data.write()
    assert " ".join(lines(perf, "-F", "tid,ip", "--merge-callchains")).split() == [
        "100", "99", "1010", "1200"]
    assert " ".join(lines(perf, "-F", "tid,ip", "--no-merge-callchains")).split() == (
        "100 99 4d 100 DEFERRED CALLCHAIN [cookie: 4d] 1010 1200".split())


def test_cgroup_flags_and_offset_in_the_file(perf):
    data = app(pd.BASIC | pd.CGROUP)
    data.sample(0x400010)
    data.record("CGROUP", data.words([0]) + pd.padded("/web"))
    data.sample(0x999)
    data.write()
    assert lines(perf, "-F", "flags,cgroup,ip,dsoff") == [
        " " * 24 + " unknown           400010 (/nowhere/app+0x1010)",
        " " * 24 + " /web              999 ([unknown])"]


def test_a_field_that_an_event_lacks_is_not_invented(perf):
    data = app(pd.BASIC | pd.IDENTIFIER | pd.WEIGHT)
    plain = data.event("instructions", config=1, sample_type=pd.BASIC | pd.IDENTIFIER)
    data.sample(0x400010, weight=42)
    data.sample(0x400010, event=plain)
    data.write()
    assert [line.split() for line in lines(perf, "-F", "event,weight")] == [
        ["cycles:", "42"], ["instructions:"]]


@pytest.mark.parametrize("field, expected", [
    ("brstack", " 0x400100/0x400200/P/-/-/7/CALL  0x400300/0x400080/M/X/A/0/ "),
    ("brstackoff", " 0x1100/0x1200/P/-/-/7/CALL  0x1300/0x1080/M/X/A/0/ "),
    ("brstacksym", "[unknown]/[unknown]/P/-/-/7/CALL [unknown]/[unknown]/M/X/A/0/ "),
])
def test_branches(perf, field, expected):
    with_branches()
    assert lines(perf, "-F", field) == [expected] * 2


def test_itrace_is_refused_where_it_would_matter(perf):
    data = app()
    data.sample(0x400010)
    data.features["AUXTRACE"] = data.words([0])
    data.write()
    assert "hardware trace" in perf("script", "-i", "perf.data", "--itrace=i1us", status=255).stderr
    assert lines(perf, "-F", "tid", "--no-itrace") == ["  100 "]


def test_kernel_path(perf, program):
    vmlinux = program("split.c", "-no-pie")
    symbols = subprocess.run(["nm", vmlinux], capture_output=True, text=True, check=True).stdout
    start = int(re.search(r"(\w+) T heavy", symbols)[1], 16)
    data = pd.Recording()
    data.mmap("[kernel.kallsyms]heavy", start, 0x100, start, pd.KERNEL, version=1, pid=-1, tid=0)
    data.sample(start, cpumode=pd.KERNEL)
    data.write()
    options = ["-F", "ip,sym,dso", "-k", vmlinux]
    assert lines(perf, *options)[0].endswith(" heavy ([kernel.kallsyms])")
    assert lines(perf, *options, "--show-kernel-path")[0].endswith(f" heavy ({vmlinux})")


def test_json(perf, three_samples):
    first, _, last = map(json.loads, lines(perf, "--json", "--max-stack", "2"))
    leaf = {"ip": "0x400010", "symbol": None, "dso": "/nowhere/app", "dso_address": "0x1010"}
    assert first == {
        "event": "cycles", "comm": "app", "pid": 100, "tid": 100, "cpu": 1,
        "time_ns": 5_000_001_999, "period": 1000, "location": leaf,
        "stack": [leaf, {**leaf, "ip": "0x400200", "dso_address": "0x1200"}]}
    assert last["comm"] == "other one"
    assert last["stack"] == [{"ip": "0x10", "symbol": None, "dso": None}]


def test_json_of_branches(perf):
    with_branches()
    branches = json.loads(lines(perf, "--json")[0])["branches"]
    assert [(b["from"]["ip"], b["to"]["ip"], b["predicted"], b.get("cycles"))
            for b in branches] == [("0x400100", "0x400200", True, 7),
                                   ("0x400300", "0x400080", False, None)]


@pytest.mark.parametrize("command", [
    ["script", "--show-task-events", "--show-mmap-events"], ["script", "-D"], ["script", "--json"],
    ["evlist"], ["buildid-list"]])
def test_names_never_reach_the_terminal_as_control_sequences(perf, command):
    data = pd.Recording()
    data.event("ev\x1b[2J")
    data.build_id("/no\x1b[2J", "ab" * 20)
    data.comm("a\x1b[2J\nb")
    data.mmap("/no\x1b[2J", 0x400000, 0x1000)
    data.sample(0x400010)
    text = perf(*command, "-i", data.write()).stdout
    assert "\x1b" not in text
    assert "\\x1b[2J" in text


def rare_records():
    data = app(pd.BASIC | pd.DATA_SRC)
    data.lost(12)
    data.record("SWITCH_CPU_WIDE", struct.pack("<ii", 7, 8), misc=3 << 13)
    data.record("KSYMBOL", struct.pack("<QIHH", 0xFFFFFFFFC0000000, 64, 1, 0) + pd.padded("prog"))
    data.record("BPF_EVENT", struct.pack("<HHI8x", 2, 0, 9))
    data.record("CGROUP", data.words([5]) + pd.padded("/a/b"))
    data.round()
    for source in (0x10268100142, 0x1026A100142, 0x5080021, 0x10650100842, 0x229100144, 0):
        data.sample(0x400010, data_source=source)
    return data


def test_rare_records_and_data_sources_match_upstream(perf, upstream):
    rare_records().write()
    options = ["-F", "comm,tid,misc,time,data_src"] + [
        f"--show-{kind}-events" for kind in ("lost", "switch", "bpf", "cgroup", "round")]
    assert lines(perf, *options) == lines(upstream, *options)
    assert len(lines(perf, *options)) == 12


def test_text_poke(perf):
    data = app()
    data.record("TEXT_POKE", struct.pack("<QHH", 0xFFFFFFFF81000010, 2, 2) + b"\x66\x90\xeb\x05")
    data.write()
    assert lines(perf, "-F", "tid", "--show-text-poke-events") == [
        "  100 PERF_RECORD_TEXT_POKE ffffffff81000010 old len 2 new len 2",
        "            Old bytes: 66 90", "            New bytes: eb 05"]


def test_dump_of_records_with_impossible_counts_ends(perf):
    data = app()
    for kind in ("NAMESPACES", "TEXT_POKE", "READ", "AUX"):
        data.record(kind, b"\xff" * 16)
    for kind in ("ID_INDEX", "THREAD_MAP", "CPU_MAP", "TIME_CONV"):
        data.raw_record(kind, b"\xff" * 16)
    data.sample(0x400010)
    text = perf("script", "-D", "-i", data.write()).stdout
    assert "PERF_RECORD_SAMPLE(IP, 0x2): 100/100: 0x400010" in text
    assert len(text) < 10_000


def test_dump_is_in_time_order_unless_unsorted(perf):
    data = app()
    data.sample(0x400020, time=9000)
    data.sample(0x400010, time=8000)
    data.write()
    for option, expected in [("-D", ["8000", "9000"]),
                             ("--dump-unsorted-raw-trace", ["9000", "8000"])]:
        assert [line.split()[1] for line in lines(perf, option) if "_SAMPLE" in line] == expected
    assert lines(perf, "-F", "time", "--deltatime", "--show-round-events") == [
        "    0.000000: ", "   -0.000001: "]


def many_samples():
    data = app(pd.BASIC | pd.CALLCHAIN)
    data.sample(0x400010, callchain=CHAIN * 20)
    data.records += data.records[-1:] * 2000
    return data.write()


def test_a_closed_pipe_ends_it_quietly(perf):
    with perf.start("script", "-F", "comm,ip", "-i", many_samples(),
                    stdout=subprocess.PIPE) as script:
        assert script.stdout.readline().startswith("app ")
        script.stdout.close()
        assert script.stderr.read() == ""
        assert script.wait(60) in (0, -13)


def test_a_full_disk_is_an_error(perf):
    with open("/dev/full", "w") as full:
        assert "No space left" in perf("script", "-i", many_samples(), stdout=full,
                                       status=255).stderr
