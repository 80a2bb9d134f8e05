"""What report, annotate, diff, compare, export and the copying commands make of a heap profile."""
import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.exports import Pprof, export, exported_stacks
from support.heaps import INTERVAL, record_heap, weights_under
from support.perfdata import Recording
from support.terminal import in_terminal

# "known known 1000" churns 1000 blocks of 500 bytes, fills 4000 of 100000 and leaks 2000.
ALLOCATED, CALLS, PEAK, LIVE = 600_500_000, 7000, 400_000_000, 200_000_000
TOTALS = "Heap: 573 MiB allocated in 7000 calls; 381 MiB at the peak; 191 MiB live at the end"
TABLES = ["heap-alloc", "heap-count", "heap-peak", "heap-live"]
FLAT = ("--stdio", "--no-children", "-g", "none", "-s", "sym")


@pytest.fixture
def exact(perf, known):
    record_heap(perf, known, "known", "1000", interval=1)


@pytest.fixture
def copies(program):
    return program("heap/copies.c", "-O2", "-g")


def tables_of(text, title=r"# Samples: .* of event '(.*)'"):
    parts = re.split(title, text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_report_has_the_heap_first_and_in_bytes(perf, exact):
    text = perf("report", *FLAT, "--no-skip-empty").stdout
    tables = tables_of(text)
    assert TOTALS in text
    assert list(tables)[:6] == [*TABLES, "mmap-alloc", "mmap-live"]
    assert len(tables) > 6
    assert f"{ALLOCATED} (573 MiB)" in tables["heap-alloc"]
    assert re.search(r" 66.61% +381 MiB +\[.\] fill", tables["heap-alloc"])
    assert re.search(r" 57.14% +4000 +\[.\] fill", tables["heap-count"])
    assert "heap-free" not in text + perf("report", *FLAT, "--group").stdout
    assert re.search(r"100.00% +573 MiB +0.00% +0 B .* main", perf("report", "--stdio").stdout)


def test_scripts_get_plain_numbers(perf, exact):
    for options in (("-F", "period,sym"), ("-t", ",", "--show-total-period")):
        table = tables_of(perf("report", *FLAT, *options).stdout)["heap-live"]
        assert re.search(rf"\b{LIVE}\b.* leak", table)
        assert "MiB" not in table


def test_json_has_the_totals(perf, exact):
    report = json.loads(perf("report", "--json").stdout)
    assert report["heap"] == {"heap-alloc": ALLOCATED, "heap-count": CALLS, "heap-peak": PEAK,
                              "heap-live": LIVE, "mmap-alloc": 0, "mmap-live": 0}
    assert [table["events"][0]["name"] for table in report["tables"]][:4] == TABLES


def test_browser_leads_with_the_totals(perf, exact):
    with in_terminal(perf, "report", "--no-children", size=(100, 24)) as terminal:
        terminal.wait_for(TOTALS, "'heap-alloc', Total: 573 MiB", r"66.61% +381 MiB .* fill")
        terminal.press("Tab")
        terminal.wait_for(TOTALS, "'heap-count', Total: 7000")


def test_helper_has_a_plain_name(perf):
    data = Recording()
    data.mmap("/memfd:perf-heap-helper (deleted)", 0x10000, 4096, build_id="12" * 20)
    data.sample(0x10010)
    data.write()
    text = perf("report", "--stdio", "-g", "none", "-s", "dso").stdout
    assert re.search(r"% +perf-heap-helper *\n", text)


def test_annotate_gives_a_call_its_bytes(perf, copies):
    record_heap(perf, copies, "1000", interval=1)
    done = perf("annotate", "--stdio", "-e", "heap-alloc", "copy")
    assert re.search(r"100.00 +9.5 MiB :.* (call|bl) .*strdup", done.stdout)
    done = perf("annotate", "--stdio", "-e", "heap-alloc", "steady")
    assert re.search(r"100.00 +191 MiB :.* (call|bl) .*malloc", done.stdout)
    assert "not at the start" not in done.stderr


def test_diff_is_of_bytes(perf, known):
    record_heap(perf, known, "known", "1000", interval=1, path="old.data")
    record_heap(perf, known, "known", "3000", interval=1, path="new.data")
    record_heap(perf, known, "held", interval=1, path="other.data")
    tables = tables_of(perf("diff", "old.data", "new.data").stdout, r"# Event '(.*)'")
    assert list(tables)[:4] == TABLES
    assert not {"heap-free", "mmap-alloc"} & set(tables)
    assert re.search(r"#\n +488 KiB +\+977 KiB .* churn\n +381 MiB +\+0 B .* fill",
                     tables["heap-alloc"])
    assert re.search(r" 1000 +\+2000 .* churn", tables["heap-count"])
    gone = perf("diff", "-t", ",", "old.data", "other.data").stdout
    assert re.search(rf"^{PEAK} *,-{PEAK} *,.* fill", gone, re.M)


def test_compare_names_the_function_that_allocates_more(perf, copies):
    done = perf("compare", "--heap=1", "-r", "2", "--warmup", "0", "-o", "runs",
                f"{copies} 100", f"{copies} 500", status=1)
    assert done.stdout.startswith("Larger: +400.0% in copy\n")
    verdict = json.loads(perf("diff", "--check", "--json", "runs/old", "runs/new", status=1).stdout)
    assert (verdict["version"], verdict["event"], verdict["unit"]) == (1, "heap-alloc", "bytes")
    assert [(row["name"], row["change"]) for row in verdict["functions"]
            if row["finding"] == "slower"] == [("copy", 4_000_000)]


def test_a_suite_calls_a_heap_larger(perf, copies):
    Path("suite").write_text(f"[more]\nold = {copies} 100\nnew = {copies} 500\n"
                             f"[less]\nold = {copies} 500\nnew = {copies} 100\n")
    text = perf("compare", "--heap=1", "-r", "2", "--warmup", "0", "--suite", "suite",
                "--threshold", "1", status=1).stdout
    assert text.startswith("2 benchmarks, of which 1 larger, 1 not larger")
    assert re.search(r"less +smaller", text) and not re.search("slow|fast", text)


def test_compare_of_the_heap_ignores_time(perf, copies):
    done = perf("compare", "--heap=1", "-r", "2", "--warmup", "0", "--json",
                f"{copies} 0; sleep 0.0", f"{copies} 0; sleep 0.2")
    assert not any(counter["decides"] for counter in json.loads(done.stdout)["counters"])


def test_sampling_error_is_no_growth(perf, copies):
    """Copies of one run agree exactly, which must not pass for certainty."""
    record_heap(perf, copies, "0")
    for side in ("old", "new"):
        for run in range(4):
            Path(side, str(run)).mkdir(parents=True)
            shutil.copy("perf.data", Path(side, str(run)))
    done = perf("diff", "--check", "--json", "--threshold", "1", "old", "new", status=3)
    total = json.loads(done.stdout)["total"]
    weight = 100_000 / -math.expm1(-100_000 / INTERVAL)
    error = (2 * total["before"] * (weight - 100_000) / 4) ** 0.5
    # The copies ran at one time, so they are 4 pairs. Student's t for 97.5% then has this value.
    assert total["interval"][1] == pytest.approx(3.182 * error, rel=0.02)


@pytest.mark.parametrize(("kind", "after"), [("LOST", 100_000), ("LOST_SAMPLES", 150_000)])
def test_only_lost_allocations_are_made_up_for(perf, kind, after):
    for side in ("old", "new"):
        data = Recording()
        event = data.event("heap-alloc", type=1)
        for number in range(100):
            data.sample(0x1000, time=number + 1)
        if side == "new":
            data.record(kind, data.words([event.ids[0], 50] if kind == "LOST" else [50]), time=200)
        data.write(f"{side}.data")
    done = perf("diff", "--check", "--json", "old.data", "new.data", status=3)
    assert json.loads(done.stdout)["total"]["after"] == after


def test_unseen_heap_is_no_gain(perf, copies, program):
    static = program("heap/copies.c", "-O2", "-static")
    done = perf("compare", "--heap=1", "-r", "2", "--warmup", "0", f"{copies} 0", f"{static} 0",
                status=3)
    assert done.stdout.startswith("Cannot tell: the new side ran a program whose heap")


def test_pprof_has_the_usual_types(perf, exact):
    profile = Pprof(export(perf, "pprof"))
    totals = {kind: sum(profile.stacks(column).values())
              for column, kind in enumerate(profile.types) if re.match("alloc|inuse|peak", kind[0])}
    assert totals == {("alloc_objects", "count"): CALLS, ("alloc_space", "bytes"): ALLOCATED,
                      ("peak_objects", "count"): 4000, ("peak_space", "bytes"): PEAK,
                      ("inuse_objects", "count"): 2000, ("inuse_space", "bytes"): LIVE}


def test_pprof_counts_the_objects_that_samples_stand_for(perf, copies):
    record_heap(perf, copies, "1000")
    profile = Pprof(export(perf, "pprof"))
    objects, live = (sum(profile.stacks(profile.types.index(kind)).values())
                     for kind in (("alloc_objects", "count"), ("inuse_space", "bytes")))
    assert (objects, live) == (weights_under(perf)["heap-count"][None], 0)


def test_go_tool_pprof(perf, exact):
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    export(perf, "pprof", "-o", "heap.pb.gz")
    for options, row in (((), rf"{PEAK}B .* fill"), (("-inuse_space",), rf"{LIVE}B .* leak")):
        done = subprocess.run(["go", "tool", "pprof", "-top", "-unit=B", *options, "heap.pb.gz"],
                              capture_output=True, text=True, check=True,
                              env={**os.environ, "HOME": os.getcwd()})
        assert re.search(row, done.stdout)


def test_folded_and_speedscope_are_in_bytes(perf, exact):
    assert sum(exported_stacks(perf, "folded").values()) == ALLOCATED
    file = json.loads(export(perf, "speedscope"))
    shown = file["profiles"][file["activeProfileIndex"]]
    assert (shown["unit"], shown["endValue"]) == ("bytes", ALLOCATED)


def test_inject_copies_only_the_stored_samples(perf, exact):
    perf("inject", "-b", "-i", "perf.data", "-o", "copy.data")
    original, copy = (re.findall(r"(\S+) stats:\n(?:.*\n)*? +SAMPLE events: +(\d+)",
                                 perf("report", "--stats", "-i", path).stdout)
                      for path in ("perf.data", "copy.data"))
    assert original == copy
    assert ("heap-alloc", str(CALLS)) in copy
    assert TOTALS in perf("report", *FLAT, "-i", "copy.data").stdout


def test_allocations_are_not_time(perf, known):
    record_heap(perf, "--off-cpu", "--latency", known, "growth")
    assert "heap-alloc" in tables_of(perf("report", *FLAT).stdout)
    assert list(tables_of(perf("report", *FLAT, "--wall").stdout)) == ["wall-time"]
    assert not set(TABLES) & set(tables_of(perf("report", *FLAT, "--latency").stdout))
