"""perf results, and the command lines and patterns of ChromeOS's crosperf."""
import json
import re
import shutil
from pathlib import Path

import pytest

from support.exact_profiles import Binary, profile
from support.perfdata import KERNEL
from support.reports import rows

TEXT = """# started on Mon Jan  1 00:00:00 2024

 Performance counter stats for './app':

{time:>18} msec task-clock                       #    0{mark}978 CPUs utilized
{faults:>18}      page-faults:u                    #    2{mark}435 K/sec
   <not supported>      cycles
{big:>18} ns   duration_time                                     (49{mark}50%)

       1{mark}250000000 seconds time elapsed

       1{mark}000000000 seconds user
       0{mark}125000000 seconds sys
"""
CSV = """1234{mark}56,msec,task-clock,20855757,100{mark}00,0{mark}988,CPUs utilized
8274,,page-faults:u,20855757,100{mark}00,2{mark}349,K/sec
<not supported>,,cycles,0,100{mark}00,,
18446744073709551615,ns,duration_time,21109661,49{mark}50,,
"""
JSON = "".join(
    f'{{"counter-value" : "{value}", "unit" : "{unit}", "event" : "{name}", '
    f'"event-runtime" : 207, "pcnt-running" : {running}}}\n' for value, unit, name, running in [
        ("1234.560000", "msec", "task-clock", "100.00"),
        ("8274.000000", "", "page-faults:u", "100.00"), ("<not supported>", "", "cycles", "100.00"),
        ("18446744073709551615.000000", "ns", "duration_time", "49.50")])
COUNTERS = [
    {"name": "task-clock", "value": 1234.56, "unit": "msec"},
    {"name": "page-faults:u", "value": 8274, "unit": ""},
    {"name": "cycles", "value": None, "unit": "", "status": "not supported"},
    {"name": "duration_time", "value": 2**64 - 1, "unit": "ns", "running_percent": 49.5}]
TIMES = [{"name": name, "value": value, "unit": "seconds"}
         for name, value in [("time elapsed", 1.25), ("user", 1), ("sys", 0.125)]]
CHATTER = "100 items processed\n42 files\n7,apples,pears,3,4\n{\"ok\": 1}\n3 seconds left\n"


def text_in(group="", mark="."):
    return TEXT.format(time=f"1{group}234{mark}56", faults=f"8{group}274", mark=mark,
                       big=f"{2**64 - 1:,}".replace(",", group))


FORMS = {
    "C": text_in(), "en_US": text_in(","), "de_DE": text_in(".", ","),
    "fr_FR": text_in("\u202f", ","), "de_CH": text_in("\u2019"), "spaces": text_in(" ", ","),
    "csv": CSV.format(mark="."), "csv de_DE": CSV.format(mark=","),
    "csv semicolons": CSV.replace(",", ";").format(mark=","),
    "csv tabs": CSV.replace(",", "\t").format(mark="."),
    "csv colons": CSV.replace(",", ":").format(mark="."),
    "json": JSON, "json de_DE": JSON.replace(".", ","),
    "json array": json.dumps([json.loads(line) for line in JSON.splitlines()], indent=2),
}


def save(contents, path="run/perf.out"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def runs(perf, *options, status=0):
    return json.loads(perf("results", "--json", *options, "run", status=status).stdout)["runs"]


def counters(perf, contents, *options):
    save(contents)
    return runs(perf, *options)[0]["counters"]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(perf, form):
    text = FORMS[form]
    expected = COUNTERS + TIMES * ("seconds" in text)
    assert counters(perf, text) == expected
    assert counters(perf, text.replace("\n", "\r\n").encode("utf-16")) == expected
    assert counters(perf, "".join(line.strip() + "\n" for line in text.split("\n"))) == expected
    if form != "json array":
        assert counters(perf, CHATTER + text.replace("\n", "\n" + CHATTER)) == expected


@pytest.mark.parametrize("line, expected", [
    ("  12,34,567      cycles", {"value": 1234567}),
    ("  20.02 task-clock-msecs  # 0.9 CPUs", {"name": "task-clock-msecs", "value": 20.02}),
    ("  0.0327 +- 0.0003 seconds time elapsed  ( +-  0.61% )",
     {"name": "time elapsed", "value": 0.0327, "spread_percent": 0.61}),
    ("CPU1           5      page-faults", {"scope": "CPU1", "value": 5}),
    ("S0-D0-C1     2        123      page-faults", {"scope": "S0-D0-C1", "value": 123}),
    ("   bash-97    <not counted> msec task-clock", {"scope": "bash-97", "status": "not counted"}),
    ("     0.010080047      50      faults", {"time": 0.010080047, "value": 50}),
    ("     0.010086278,CPU0,50,,faults,99,100.00,,",
     {"time": 0.010086278, "scope": "CPU0", "value": 50}),
    ("51,,faults,0,98%,207,100,00,,", {"value": 51, "spread_percent": 0.98}),
    ("5,,cpu/event=1,umask=2/,207,100.00,,", {"name": "cpu/event=1,umask=2/", "value": 5}),
    ("\033[1m   8.274\033[0m      faults  #  2,435 K/sec", {"value": 8274}),
])
def test_other_lines(perf, line, expected):
    [counter] = counters(perf, line + "\n")
    assert counter.items() >= expected.items()


@pytest.mark.parametrize("printed, value", [
    ("1,23,45,678", 12345678), ("12,34,56,789", 123456789), ("12,3456,7890", 1234567890),
    ("1234,5678", 12345678), ("1'234'567.8", 1234567.8)])
def test_grouped_numbers_are_not_times_or_fractions(perf, printed, value):
    found = counters(perf, TEXT.format(time="1.50", faults=printed, big=1, mark="."))
    assert found[1] == {**COUNTERS[1], "value": value}


@pytest.mark.parametrize("printed", ["8?274", "progress...      8274"])
def test_a_spoiled_line_of_the_table_does_not_vanish(perf, printed):
    save(TEXT.format(time="1.50", faults=printed, big=1, mark="."))
    assert "perf.out:6: this looks like a counter" in perf("results", "run", status=255).stderr


def test_bare_chatter_is_no_counter_among_csv_or_intervals(perf):
    assert counters(perf, "5 test-cases\n" + FORMS["csv"]) == COUNTERS
    assert len(counters(perf, "5 test-cases\n     0.010080047      50      faults\n")) == 1


def test_intervals_before_a_summary(perf):
    found = counters(perf, "     0.010080047      50      faults\n" + FORMS["C"])
    assert (found[0]["time"], found[0]["value"], len(found)) == (0.010080047, 50, 8)


def test_an_ambiguous_number_is_not_guessed(perf):
    save("\n             8.274      page-faults\n")
    message = perf("results", "run", status=255).stderr
    assert "perf.out:2: '8.274' is ambiguous" in message and "--decimal-mark" in message
    assert runs(perf, "--decimal-mark", ",")[0]["counters"][0]["value"] == 8274
    assert runs(perf, "--decimal-mark", ".")[0]["counters"][0]["value"] == 8.274


def test_appended_reports_keep_their_own_locales(perf):
    found = counters(perf, text_in(",") + text_in(".", ","))
    assert [(c["report"], c["value"]) for c in found if "faults" in c["name"]] == [
        (1, 8274), (2, 8274)]


@pytest.mark.parametrize("contents, message", [
    ("", "no counters"), (CHATTER, "no counters"), (JSON[:-20], "perf.out:4"),
    (CSV.format(mark=".")[:-12], "perf.out:4: the line of duration_time"),
    ('5" disk' + CSV.format(mark="."), "'5\" disk1234.56'"),
    ("done" + CSV.format(mark="."), "'done1234.56'"),
])
def test_bad_counters_do_not_cost_the_profile(perf, contents, message):
    save(contents)
    profile(Binary("app", ["work"]), {"work": 3}).write("run/perf.data")
    done = perf("results", "run", status=255)
    assert message in done.stderr and "[.] work" in done.stdout
    assert runs(perf, status=255)[0]["counters"] is None


@pytest.mark.parametrize("tool", ["perf", "upstream"])
@pytest.mark.parametrize("options", ["", "-x,", "-j", "-r 2", "-x; -r 2"])
def test_real_output(request, perf, tool, options):
    Path("run").mkdir()
    request.getfixturevalue(tool)("stat", "-e", "task-clock,page-faults", "-o", "run/perf.out",
                                  *options.split(), "true")
    clock, faults = runs(perf)[0]["counters"][:2]
    assert clock["name"].startswith("task-clock") and clock["unit"] == "msec"
    assert faults["name"].startswith("page-faults") and 10 < faults["value"] < 1000


@pytest.fixture
def board(workdir):
    """A device's results, and the build folder that has its binaries."""
    binary = Binary("chrome", ["paint", "layout"])
    data = profile(binary, {"paint": 1200, "layout": 400})
    data.kernel_mmap()
    for _ in range(400):
        data.sample(0xFFFFFFFF81000110, 10**6, KERNEL)
    save(data.file_bytes(), "run/profiling/iteration.1/perf.data")
    save("ffffffff81000000 T _text\nffffffff81000100 T do_idle\nffffffff81000200 T _etext\n",
         "board/boot/System.map-6.1")
    save(binary.path.read_bytes(), f"board{binary.path}")
    save(binary.path.read_bytes(), "board/usr/lib/debug/boot/vmlinux")
    binary.path.unlink()
    return ["--symfs=board", "--vmlinux", "board/usr/lib/debug/boot/vmlinux", "--kallsyms",
            "board/boot/System.map-6.1"]


BOARD_ROWS = [["60.00%", "1200", "app", "chrome", "[.]", "paint"],
              ["20.00%", "400", "app", "[kernel.kallsyms]", "[k]", "do_idle"],
              ["20.00%", "400", "app", "chrome", "[.]", "layout"]]


def test_report_and_counters_of_a_device(perf, board):
    assert runs(perf, *board)[0]["counters"] is None
    save(text_in(".", ","), "run/debug/perf.out")
    lines = [line.split() for line in rows(perf("results", *board, "run").stdout)]
    assert lines[:2] == [["1234.56", "msec", "task-clock"], ["8274", "page-faults:u"]]
    assert sorted(lines[7:]) == sorted(BOARD_ROWS)
    [run] = runs(perf, *board)
    assert run["report"]["tables"][0]["rows"][0]["symbol"] == "paint"
    assert run["counters"] == COUNTERS + TIMES


def test_two_of_a_kind_are_named(perf):
    save(text_in(), "run/a/perf.out")
    save(text_in(), "run/b/perf.out")
    assert "run/a/perf.out and run/b/perf.out" in perf("results", "run", status=255).stderr
    shutil.move("run/a", "run/10")
    shutil.move("run/b", "run/9")
    assert [run["folder"] for run in runs(perf)] == ["run/9", "run/10"]


def test_folder_without_results(perf):
    assert "no perf.data or perf.out" in perf("results", ".", status=255).stderr
    assert "missing" in perf("results", "missing", status=255).stderr


def test_crosperf_reads_our_report(perf, board):
    data = "run/profiling/iteration.1/perf.data"
    text = perf("report", "-n", *board, "-i", data, "--stdio").stdout
    assert re.search(r"#\s+Samples: \d+\S? of event '([^']+)'", text)[1] == "cpu-clock"
    assert sorted(line.split(None, 5) for line in rows(text)) == sorted(BOARD_ROWS)
    by_binary = rows(perf("report", "-n", "-s", "dso", "-i", data).stdout)
    assert [line.split() for line in by_binary] == [
        ["80.00%", "1600", "chrome"], ["20.00%", "400", "[kernel.kallsyms]"]]
    unmatched = perf("report", "--kallsyms", "board/none-*", "-i", data, status=234)
    assert unmatched.stderr.startswith("Invalid file: board/none-*")


def test_crosperf_reads_our_stat_and_header(perf):
    perf("stat", "-e", "page-faults", "-o", "perf.out", "true")
    found = dict(reversed(match.groups()) for line in Path("perf.out").read_text().splitlines()
                 if (match := re.match(r"\s*([0-9.]+) +(\S+)", line)))
    assert int(found.get("page-faults") or found["page-faults:u"]) > 10 and "seconds" in found
    perf("record", "-o", "perf.data", "true")
    header = perf("report", "--header-only", "-i", "perf.data").stdout
    assert re.search(r"^#\scmdline\s:\s+(.*perf\s+record\s+.*)$", header, re.M)
    assert re.search(r"PERF_RECORD_MMAP2 \d+/\d+: .* r-xp \S+/true$",
                     perf("report", "-D", "-i", "perf.data").stdout, re.M)


def test_csv_beside_a_table_is_not_dropped_silently(perf):
    save("8274,,page-faults,100,100.00,,\n Performance counter stats for 'x':\n\n  8275  cycles\n")
    assert "perf.out:1: this looks like a counter in CSV" in perf("results", "run").stderr
