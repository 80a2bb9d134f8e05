"""Every view and verdict covers the work on all kinds of core."""
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from support.cores import ALDER_LAKE, ARROW_LAKE, BIG_LITTLE, WRITERS, hybrid_profile, machine
from support.exact_profiles import Binary
from support.exports import exported_stacks
from support.terminal import in_terminal

HYBRID = [writer for writer in WRITERS if writer != "not hybrid"]


@pytest.fixture
def app(workdir):
    return Binary("app", ["fast", "slow"])


def write_mixed(app, writer="ours", path="perf.data", pipe=False):
    hybrid_profile(app, writer, {"fast": 10, "slow": 10}, {"slow": 20}).write(path, pipe)


def write_side(folder, data, counters=None):
    for run in "123":
        Path(folder, run).mkdir(parents=True)
        data.write(f"{folder}/{run}/perf.data")
        if counters:
            Path(folder, run, "perf.out").write_text(counters)


def check(perf, status, *options):
    return json.loads(perf("diff", "--check", "--json", *options, "old", "new",
                           status=status).stdout)


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("writer", HYBRID)
def test_folded_stacks_add_up(perf, app, writer, pipe):
    write_mixed(app, writer, pipe=pipe)
    for options in (), ("-e", "cycles"):
        done = perf("export", "--format", "folded", *options)
        assert [line for line in done.stdout.splitlines() if line.startswith("app;")] == [
            "app;fast 10000", "app;slow 30000"]
        assert " + ".join(name.split("/")[0] for name, _, _ in WRITERS[writer]) in done.stderr


@pytest.mark.parametrize("form", ["folded", "pprof", "speedscope", "firefox"])
def test_exports_are_those_of_a_plain_recording(perf, app, form):
    write_mixed(app, "not hybrid")
    plain = exported_stacks(perf, form)
    write_mixed(app)
    assert exported_stacks(perf, form) == plain and len(plain) == 2


def test_one_kind_can_still_be_chosen(perf, app):
    write_mixed(app)
    assert perf("export", "--format", "folded", "-e", "cpu_atom/cycles/").stdout == (
        "app;slow 20000\n")
    write_side("old", hybrid_profile(app, "ours", {"fast": 10}, {"slow": 20}))
    write_side("new", hybrid_profile(app, "ours", {"fast": 90}, {"slow": 20}))
    verdict = check(perf, 0, "-e", "cpu_atom/cycles/")
    assert verdict["total"]["after"] == 20000 and "only one kind" in verdict["warnings"][0]


def test_flame_graphs(perf, app):
    write_mixed(app)
    write_mixed(app, "not hybrid", "plain.data")
    perf("flamegraph", "-o", "graph.svg")
    assert re.search(r"slow[^<]*75", Path("graph.svg").read_text())
    assert "sum of cpu_core + cpu_atom" in Path("graph.svg").read_text()
    perf("flamegraph", "-o", "graph.html")
    events = re.search(r'"events":(\[.*?\])', Path("graph.html").read_text())[1]
    assert [event["name"] for event in json.loads(events)] == ["cycles"]
    assert "sum of cpu_core + cpu_atom" in Path("graph.html").read_text()
    perf("flamegraph", "--diff", "plain.data", "-i", "perf.data", "-o", "change.svg")


def test_report_has_a_table_for_each_kind_and_the_browser_their_sum(perf, app):
    write_mixed(app)
    assert re.findall(r"Samples: (\d+) +of event '(.*)'", perf("report", "--stdio").stdout) == [
        ("20", "cpu_core/cycles/"), ("20", "cpu_atom/cycles/")]
    with in_terminal(perf, "report", size=(120, 24)) as terminal:
        terminal.wait_for(r"40 of event 'cycles \(cpu_core \+ cpu_atom\)'", r"75.00%.*slow")


@pytest.mark.parametrize("writer", HYBRID)
def test_diff_pairs_hybrid_and_plain(perf, app, writer):
    write_mixed(app, writer)
    hybrid_profile(app, "not hybrid", {"fast": 20, "slow": 20}, {}).write("plain")
    done = perf("diff", "perf.data", "plain")
    assert done.stdout.count("# Event") == 1 and "has no event" not in done.stderr
    assert re.search(r"75.00% +-25.00% .*slow", done.stdout)
    assert re.search(r"50.00% +\+25.00% .*slow", perf("diff", "plain", "perf.data").stdout)


@pytest.mark.parametrize("old", ["ours", "not hybrid"])
@pytest.mark.parametrize("new", HYBRID)
def test_five_times_the_work_on_another_kind_is_slower(perf, app, old, new):
    write_side("old", hybrid_profile(app, old, {"slow": 100}, {}))
    write_side("new", hybrid_profile(app, new, {"slow": 100}, {"slow": 400}))
    verdict = check(perf, 1, "-e", "cycles")
    assert verdict["total"]["change_percent"] == 400 and " + " in verdict["core_kinds"]


def test_user_and_kernel_cycles_stay_two_events(perf, app):
    data = hybrid_profile(app, "ours", {"fast": 1}, {"slow": 2})
    for name, number in ("cpu_core/cycles:u/", 4), ("cpu_atom/cycles:u/", 10):
        data.sample(0x1008, event=data.event(name, config=number << 32, exclude_kernel=1))
    data.write()
    assert re.findall(r"# Event '(.*)'", perf("diff", "perf.data", "perf.data").stdout) == [
        "cycles (cpu_core + cpu_atom)", "cycles:u (cpu_core + cpu_atom)"]


@pytest.mark.parametrize("rows", [
    "1000,,cpu_core/instructions/,75,75.00,,\n600,,cpu_atom/instructions/,25,25.00,,\n",
    "750,,cpu_core/instructions/,75,100.00,,\n150,,cpu_atom/instructions/,25,100.00,,\n",
    "750,,cpu_core/instructions/,30,40.00,,\n150,,cpu_atom/instructions/,10,40.00,,\n",
    "<not counted>,,cpu_core/instructions/,0,0.00,,\n900,,cpu_atom/instructions/,99,100.00,,\n",
], ids=["scaled by upstream", "ours", "ours and multiplexed", "on one kind"])
def test_saved_counters_add_up(perf, app, rows):
    data = hybrid_profile(app, "ours", {"slow": 100}, {})
    write_side("old", data, "900,,instructions,100,100.00,,\n")
    write_side("new", data, rows)
    assert [(row["name"], row["after"]) for row in check(perf, 0)["counters"]] == [
        ("instructions", 900)]


@pytest.mark.parametrize("kinds, settings", [(ARROW_LAKE, {}), (BIG_LITTLE, {"aiming": "ENOENT"})])
def test_compare_sees_work_on_every_kind(perf, arm, workdir, program, kinds, settings):
    split = program("split.c")
    verdict = json.loads((arm if kinds is BIG_LITTLE else perf)(
        "compare", "--json", "-e", "instructions:u", "-r", 4, "--warmup", 0,
        f"taskset -c 0 {split} 20", f"taskset -c 1 {split} 100", status=1,
        env=machine(workdir, program, kinds, **settings)).stdout)
    assert verdict["event"] == "instructions:u" and verdict["total"]["finding"] == "slower"
    assert sorted(verdict["core_kinds"].split(" + ")) == sorted(kinds)
    assert not [warning for warning in verdict["warnings"] if "multiplexed" in warning]
    assert "cycles" in [counter["name"].split(":")[0] for counter in verdict["counters"]]


def test_annotate_shows_a_function_once(perf, workdir, program):
    spin = f"{program('split.c')} 30"
    perf("record", "-o", "perf.data", "sh", "-c", f"taskset -c 0 {spin}; taskset -c 1 {spin}",
         env=machine(workdir, program, ALDER_LAKE))
    headings = re.findall(r"^.*cpu_atom.*$", perf("annotate", "--stdio", "heavy").stdout, re.M)
    assert len(headings) == 1 and "(cpu_core + cpu_atom)" in headings[0]


def test_top_shows_work_on_the_second_kind(perf, workdir, program):
    with subprocess.Popen(["taskset", "-c", "1", program("split.c"), "20000"]) as spinner:
        try:
            text = perf("top", "--stdio", "--iterations", 3, "-d", 0.5, "-p", spinner.pid,
                        env=machine(workdir, program, ALDER_LAKE)).stdout
        finally:
            spinner.kill()
    assert "(cpu_core + cpu_atom)]" in text and re.search("heavy|light", text)


def test_no_sample_is_lost_or_counted_twice_whatever_the_names(perf, app):
    draw = random.Random(13)
    pieces = ["cpu_core", "cpu_atom", "armv8_x", "/", "/", "/", "cycles", ":", "u", ",", "a=1"]
    for _ in range(30):
        data = hybrid_profile(app, "ours", {"fast": 1}, {"fast": 1})
        for _ in range(6):
            name = draw.choice(["cpu_core/", "cpu_atom/", ""]) + "".join(draw.choices(pieces, k=4))
            data.sample(0x1008, event=data.event(name, type=draw.choice([0, 4, 10]),
                                                 config=draw.choice([0, 4, 10]) << 32))
        data.write()
        profiles = json.loads(perf("export", "--format", "speedscope").stdout)["profiles"]
        assert sum(sum(profile["weights"]) for profile in profiles) == 8000
