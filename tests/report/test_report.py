"""What report does beyond upstream's text: its errors, JSON, typed input and terminals."""
import json
import os
import pty
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import perfdata as pd
from support import examples, profiles
from support.profiles import SYMBOLS
from support.reports import rows, samples_by

COUNTS = {"copy": 6, "hash": 3, "compare": 1}
SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", " \n\n")).rstrip().encode(),
    "upper-case": lambda text: re.sub("[0-9a-f]{16}", lambda m: m[0].upper(), text).encode(),
}


def fields(perf, *options):
    text = perf("report", *SYMBOLS, "-t", "|", *options).stdout
    return [[field.strip() for field in row.split("|")] for row in rows(text)]


@pytest.mark.parametrize("options, status, message", [
    ("-s smybol", 255, "'symbol'"),
    ("-F overhaed", 255, "'overhead'"),
    ("-s cgroup_id", 255, "upstream's sort key 'cgroup_id' is not supported"),
    ("-s symbol_from", 255, "branch stacks"),
    ("-s trace_fields", 255, "no such tracepoint field"),
    ("-s wake.target", 255, "no event of the recording matches 'wake'"),
    ("-s snoop", 255, "--mem-mode"),
    ("-b", 255, "no branch stacks"),
    ("--mem-mode", 255, "no data addresses"),
    ("-g", 255, "no call stacks"),
    ("--group-sort-idx 1", 255, "no table has an event number 1"),
    ("--hierarchy -s overhead", 255, "needs a sort key"),
    ("-w 3,x", 255, "'x' is not a width"),
    ("-g fractl", 129, "'fractal'"),
    ("-b --mem-mode", 129, "cannot be used together"),
    ("--branch-history", 255, "no taken branches"),
    ("--branch-history -b", 129, "cannot be used with -b"),
    ("--ignore-callees x", 255, "no call stacks"),
    ("--ignore-callees (", 129, "not a regular expression"),
    ("-H -F overhead_children,sym", 255, "no column 'overhead_children'"),
    ("-T", 255, "record with -s"),
    ("--pretty rwa", 129, "not normal or raw"),
    ("--json --stats", 129, "--json cannot"),
    ("--time-quantum 0ms", 129, "not a length of time"),
    ("--percent-limit 101", 129, "not a percentage"),
    ("--total-cycles", 129, "--total-cycles is not supported"),
    ("--vmlinux missing", 234, "Invalid file: missing"),
    ("--kallsyms System.map-*", 234, "Invalid file: System.map-*"),
])
def test_mistakes_are_named(perf, options, status, message):
    profiles.flat(COUNTS).write()
    done = perf("report", *options.split(), status=status)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("form", SAVED_AS)
def test_system_map_is_shifted_however_it_was_saved(perf, form):
    profiles.flat(COUNTS).write()
    Path("System.map").write_bytes(SAVED_AS[form](profiles.symbol_list(shift=-0x200000)))
    assert samples_by(perf, "perf.data", "sym", "--kallsyms", "System.map") == COUNTS


@pytest.mark.parametrize("form", SAVED_AS)
def test_symbols_from_a_file(perf, form):
    profiles.flat(COUNTS).write()
    Path("wanted").write_bytes(SAVED_AS[form]("copy\ncompare\n"))
    assert samples_by(perf, "perf.data", "sym", *SYMBOLS, "-S", "file://wanted") == {
        "copy": 6, "compare": 1}


@pytest.mark.parametrize("names, wanted", [
    ("pair<int, int>::swap", ["pair<int, int>::swap"]),
    ("copy, pair<int, int>::swap ,", ["copy", "pair<int, int>::swap"]),
    ("operator<,operator>", ["operator<", "operator>"]),
    ("unclosed<,copy", ["copy"]),
])
def test_comma_in_brackets_is_part_of_a_symbol(perf, names, wanted):
    profiles.flat({**COUNTS, "start": 1}).write()
    Path("kallsyms").write_text(
        profiles.symbol_list().replace("hash", "_ZN4pairIiiE4swapEv")
        .replace("compare", "_Zlt1AS_").replace("start", "_Zgt1AS_"))
    report = json.loads(perf("report", *SYMBOLS, "--demangle-kernel", "--json", "-S", names).stdout)
    assert sorted(row["symbol"] for row in report["tables"][0]["rows"]) == wanted


@pytest.mark.parametrize("options, warning", [
    ("-S cpoy", "no sample passes the filters; did you mean --symbols 'copy'?"),
    ("-c alhpa", "no sample passes the filters; did you mean --comms 'alpha'?"),
    ("-d kernel.kallsyms",
     "no sample passes the filters; did you mean --dsos '[kernel.kallsyms]'?"),
    ("-S copy --pid 7", "no sample passes the filters"),
    ("--time 900,901", "no sample passes the filters"),
    ("-s parent", "perf.data has nothing for the key 'parent'; record with -g"),
    ("-S copy -s cpu,time", None),
])
def test_blank_report_is_explained(perf, options, warning):
    profiles.flat(COUNTS).write()
    done = perf("report", *SYMBOLS, *options.split())
    assert done.stderr == (f"perf: warning: {warning}\n" if warning else "")


def test_vmlinux_is_shifted(perf):
    profiles.flat(COUNTS).write()
    Path("kernel.s").write_text("".join(
        f".globl {name}\n.type {name},@function\n{name}: .skip 4096\n.size {name},4096\n"
        for name in profiles.FUNCTIONS[:-1]))
    subprocess.run("gcc -nostdlib -static -Wl,-e,start -o vmlinux kernel.s".split(), check=True)
    assert samples_by(perf, "perf.data", "sym", "--vmlinux", "vmlinux", "--symfs", ".") == COUNTS


def test_symfs_replaces_the_root(perf, program, workdir):
    shutil.copy(program("split.c"), "app")
    perf("record", "-N", "-e", "cpu-clock:u", "-o", "perf.data", "./app", 40)
    below = Path("board", *workdir.parts[1:])
    below.mkdir(parents=True)
    assert "heavy" not in samples_by(perf, "perf.data", "sym", "--symfs=board")
    os.rename("app", below / "app")
    assert "heavy" in samples_by(perf, "perf.data", "sym", "--symfs=board")


def test_crosperf_reads_the_reports(perf):
    profiles.flat({"copy": 1500, "hash": 500}).write()
    text = perf("report", "-n", "--symfs", ".", *SYMBOLS, "-i", "perf.data", "--stdio").stdout
    assert re.findall(r"#\s+Samples: \d+\S? of event '([^']+)'", text) == ["cycles"]
    assert [row.split(None, 5) for row in rows(text)] == [
        ["75.00%", "1500", "alpha", "[kernel.kallsyms]", "[k]", "copy"],
        ["25.00%", "500", "alpha", "[kernel.kallsyms]", "[k]", "hash"]]
    text = perf("report", "-n", "-s", "dso", "-i", "perf.data").stdout
    assert [row.split() for row in rows(text)] == [["100.00%", "2000", "[kernel.kallsyms]"]]


def test_crosperf_finds_the_command_line(perf):
    perf("record", "-N", "-o", "perf.data", "true")
    text = perf("report", "--header-only", "-i", "perf.data").stdout
    assert "-o perf.data true" in re.search(
        r"^#\scmdline\s:\s+(.*perf\s+record\s+.*)$", text, re.M)[1]


def test_second_match_of_a_glob_is_warned_of(perf):
    profiles.flat(COUNTS).write()
    shutil.copy("kallsyms", "kallsyms-2")
    done = perf("report", *SYMBOLS, "kallsyms-2")
    assert not rows(done.stdout) and "'kallsyms-2' is a file" in done.stderr


def test_dump_shows_what_the_heat_map_reads(perf):
    profiles.mixed(stacks=False).write()
    text = perf("report", "-D").stdout
    assert re.search(r"PERF_RECORD_MMAP2 100/100: \[0x400000\(0x10000\) @ .*/libalpha.so$", text,
                     re.M)
    assert text.count("PERF_RECORD_SAMPLE(IP, ") == text.count(" ...... dso: ") == 400
    assert re.search(r"Aggregated stats:\n(.*\n)* +SAMPLE events: +400", text)


@pytest.mark.parametrize("disposition", [signal.SIG_DFL, signal.SIG_IGN])
@pytest.mark.parametrize("option", ["--stdio", "--hierarchy", "--json", "-D"])
def test_closed_pipe_ends_it_quietly(perf, option, disposition):
    profiles.mixed().write()
    reader, writer = os.pipe()
    os.close(reader)
    done = perf("report", option, *SYMBOLS, stdout=writer, status=None,
                preexec_fn=lambda: signal.signal(signal.SIGPIPE, disposition))
    os.close(writer)
    assert done.returncode == (0 if disposition == signal.SIG_IGN else -signal.SIGPIPE)
    assert "pipe" not in done.stderr.lower()


def test_pager_and_colour_only_on_a_terminal(perf):
    profiles.flat(COUNTS).write()
    env = {"PERF_PAGER": "cat > paged", "TERM": "xterm"}
    assert "\033" not in perf("report", *SYMBOLS, env=env).stdout
    assert not Path("paged").exists()
    screen, terminal = pty.openpty()
    perf("report", "--stdio", *SYMBOLS, env=env, stdout=terminal)
    os.close(terminal)
    os.close(screen)
    assert "\033[31m  60.00%\033[m" in Path("paged").read_text()


def test_branch_ends_have_offsets(perf):
    profiles.branches().write()
    assert fields(perf, "-s", "addr_from,addr_to")[0] == ["50.00%", "[k] dispatch+0x10", "[k] copy"]


def test_lbr_call_stacks_are_not_counted_as_branches(perf):
    profiles.branches(branch_type=1 << 11).write()
    assert fields(perf) == [["100.00%", "alpha", "[kernel.kallsyms]", "[k] copy"]]


def test_socket_comes_from_the_topology(perf):
    data = profiles.begin()
    siblings = data.pack("I", 1) + data.string("0-3")
    data.features["CPU_TOPOLOGY"] = 2 * siblings + data.pack("8I", 0, 0, 1, 0, 0, 1, 1, 1)
    for cpu in 0, 1, 1, 3:
        data.sample(0x400100, cpu=cpu)
    data.write()
    assert fields(perf, "-s", "socket") == [["75.00%", "000"], ["25.00%", "001"]]


def test_chosen_event_orders_children_and_sets_the_limit(perf):
    data = profiles.begin("cycles", "misses", sample_type=pd.BASIC | pd.CALLCHAIN)
    for function, *periods in ("copy", 90, 1), ("hash", 9, 9), ("compare", 1, 90):
        ip = profiles.address(function)
        for event, period in zip(data.events, periods):
            data.sample(ip, period, pd.KERNEL, [pd.CONTEXT_KERNEL, ip], event=event)
    data.write()
    shown = fields(perf, "--group", "--group-sort-idx", 1, "--percent-limit", 5, "-g", "none")
    assert [row[-1] for row in shown] == ["[k] compare", "[k] hash"]


def test_hierarchy_sums_only_what_it_shows(perf):
    profiles.flat(COUNTS).write()
    assert fields(perf, "--hierarchy", "-s", "comm,sym", "-S", "hash") == [
        ["30.00%", "alpha"], ["30.00%", "[k] hash"]]


def test_hierarchy_says_that_it_has_no_children_column(perf):
    profiles.flat(COUNTS).write()
    plain, asked = perf("report", "-H"), perf("report", "-H", "--children")
    assert asked.stdout == plain.stdout
    assert "--children has no effect" in asked.stderr and "--children" not in plain.stderr


def test_json_holds_the_table(perf):
    data = profiles.begin(sample_type=pd.BASIC | pd.CALLCHAIN)
    data.comm('a "b", c')
    for leaf, period in ("copy", 2**60), ("copy", 2**61), ("hash", 2**60):
        chain = [pd.CONTEXT_KERNEL, profiles.address(leaf), profiles.address("start")]
        data.sample(chain[1], period, pd.KERNEL, chain)
    data.write()
    report = json.loads(perf("report", "--json", "-s", "comm,symbol", *SYMBOLS).stdout)
    table, = report["tables"]
    assert table["events"] == [{"name": "cycles", "samples": 3, "period": 2**62}]
    assert [row["symbol"] for row in table["rows"]] == ["start", "copy", "hash"]
    assert table["rows"][1] == {
        "comm": 'a "b", c', "symbol": "copy", "symbol_level": "k",
        "counts": [{"samples": 2, "period": 3 * 2**60, "overhead": 75,
                    "period_children": 3 * 2**60, "overhead_children": 75}],
        "call_graph": [{"frames": ["start", "copy"], "samples": 2, "period": 3 * 2**60,
                        "branches": []}]}


def test_field_belongs_to_its_events_table(perf):
    data = profiles.wakeups()
    data.sample(0x400100, event=data.event("cycles", sample_type=pd.BASIC))
    data.write()
    assert fields(perf, "-s", "reason") == [["66.67%", "timer"], ["33.33%", "io"], ["100.00%"]]
    assert fields(perf, "-s", "trace", "--raw-trace")[0] == ["44.44%", "target=5 reason=timer"]
    wake, cycles = json.loads(perf("report", "--json", "-s", "reason").stdout)["tables"]
    assert wake["rows"][0]["demo:wake.reason"] == "timer" and list(cycles["rows"][0]) == ["counts"]


def test_json_of_costs_and_of_nothing(perf):
    profiles.loads().write()
    table, = json.loads(perf("report", "--json", "-s", "local_weight,weight").stdout)["tables"]
    assert [(row["local_weight"], row["weight"]) for row in table["rows"]] == [
        (4, 20), (90, 180), (300, 300)]
    profiles.begin().write()
    assert json.loads(perf("report", "--json").stdout)["tables"] == []


@pytest.mark.parametrize("stacks, options", [(False, []), (True, ["-g", "none", "--no-children"])])
def test_the_tip_suggests_recording_stacks_only_where_there_are_none(perf, stacks, options):
    data = examples.started(pd.BASIC | pd.CALLCHAIN * stacks)
    data.sample(examples.APP_START, callchain=[pd.CONTEXT_USER, examples.APP_START])
    data.write()
    assert ("perf record -g" in perf("report", *options).stdout) == (not stacks)
