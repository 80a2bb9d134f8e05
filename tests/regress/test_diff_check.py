"""perf diff --check, on recordings whose costs are known exactly."""
from pathlib import Path

import pytest

from support.exact_profiles import Binary, profile
from support.verdicts import CALM, NAMES, NOISY, USUAL, check, findings, write_side


@pytest.fixture
def app(workdir):
    return Binary("app", NAMES)


def test_same_code_passes(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL)
    assert perf("diff", "--check", "old", "new").stdout == (
        "No slowdown\n\n"
        "Total cpu-clock: 500.00 ms before, 500.00 ms after, +0.0% "
        "(95% interval: -1.0% to +1.0%).\n"
        "Runs: 5 old and 5 new. Functions tested: 3. Threshold: 5%.\n")


def test_slower_function_is_named_with_its_path(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, {**USUAL, "main;load;parse": 80})
    verdict = check(perf, 1)
    assert findings(verdict) == {"parse": "slower"}
    assert (verdict["total"]["finding"], verdict["total"]["change_percent"]) == ("same", 4)
    parse = verdict["functions"][0]
    assert (parse["before"], parse["after"]) == (100e6, 120e6)
    assert parse["grown_path"] == {"calls": ["main", "load", "parse"], "before": 60e6,
                                   "after": 80e6}
    text = perf("diff", "--check", "old", "new", status=1).stdout
    assert text.startswith("Slower: +20.0% in parse\n")
    assert "60.00 ms  80.00 ms  main > load > parse\n" in text
    page = perf("diff", "--check", "--markdown", "old", "new", status=1).stdout
    assert page.startswith("### Slower: +20.0% in `parse`\n")
    assert "| 60.00 ms | 80.00 ms | `main > load > parse` |\n" in page
    assert check(perf, 0, "--threshold", " 25 %")["threshold_percent"] == 25
    assert check(perf, 0, "-S", "solve,emit")["total"]["before"] == 400e6


@pytest.mark.parametrize("factor, status, finding", [(1.2, 1, "slower"), (0.8, 0, "faster"),
                                                     (1.03, 0, "same"), (1.05, 1, "slower")])
def test_uniform_change(perf, app, factor, status, finding):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL, [speed * factor for speed in CALM])
    assert check(perf, status)["total"]["finding"] == finding


def test_speeding_up_one_function_does_not_blame_the_rest(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, {**USUAL, "main;solve": 100})
    assert findings(check(perf, 0)) == {"solve": "faster"}


def test_small_functions_do_not_count(perf, app):
    write_side("old", app, {**USUAL, "main;tiny": 2})
    write_side("new", app, {**USUAL, "main;tiny": 4})
    assert findings(check(perf, 0)) == {}


def test_noise_gives_cannot_tell_and_the_runs_needed(perf, app):
    write_side("old", app, USUAL, NOISY)
    write_side("new", app, USUAL, NOISY)
    verdict = check(perf, 3)
    # The standard error is 10%, and t is 2.306 for 8 degrees of freedom.
    assert verdict["total"]["interval_percent"] == pytest.approx([-23.06, 23.06], abs=0.01)
    # 1.975 * 15.81% * sqrt(2 / n) falls below 5% at n = 79.
    assert 79 <= verdict["runs_needed"] <= 83
    assert set(findings(verdict).values()) == {"undecided"}


def test_interleaved_runs_are_paired_so_that_drift_cancels(perf, app):
    write_side("old", app, USUAL, NOISY, starts=[1, 4, 5, 8, 9])
    write_side("new", app, {**USUAL, "main;emit": 120}, NOISY, starts=[2, 3, 6, 7, 10])
    verdict = check(perf, 1)
    assert verdict["paired"] and findings(verdict) == {"emit": "slower"}
    write_side("new", app, {**USUAL, "main;emit": 120}, NOISY, starts=[12, 13, 16, 17, 20])
    assert not check(perf, 3)["paired"]


def test_one_disturbed_run_in_ten_is_set_aside(perf, app):
    write_side("old", app, USUAL, CALM * 2)
    write_side("new", app, USUAL, CALM + CALM[1:] + [2.0])
    assert abs(check(perf, 0)["total"]["change_percent"]) < 0.5


def test_single_recordings_are_labelled(perf, app):
    profile(app, USUAL).write("perf.data.old")
    profile(app, {**USUAL, "main;emit": 250}).write("perf.data")
    text = perf("diff", "--check", status=1).stdout
    assert text.startswith("Slower: +30.0% in total (sampling noise only)\n")
    assert "repeated runs" in text and "main > emit" in text


def test_rows_pair_across_rebuilds(perf):
    rust = "_ZN4core4sort5merge17h{}E"
    old = ["run.isra.0", "scan", rust.format("0123456789abcdef"), "fold.llvm.123", "inflate"]
    new = ["run.constprop.1.isra.2", "scan.part.0", rust.format("fedcba9876543210"),
           "fold.llvm.98765", "inflate"]
    write_side("old", [Binary("tool-old", old[:4]), Binary("libz.so.1.2.11", old[4:])],
               dict.fromkeys(old, 100))
    write_side("new", [Binary("renamed", new[:4]), Binary("libz.so.1.3", new[4:])],
               dict.fromkeys(new, 100))
    verdict = check(perf, 0)
    assert findings(verdict) == {}
    assert {(row["binary"], row["name"]) for row in verdict["functions"]} == {
        ("renamed", "run"), ("renamed", "scan"), ("renamed", "core::sort::merge"),
        ("renamed", "fold"), ("libz.so", "inflate")}


CALLED = {"main;solve": 200, "main;solve;helper": 100, "main;emit": 200}
INLINED = {"main;solve": 300, "main;emit": 200}
MOVED = {"solve": "moved", "helper": "moved"}


@pytest.mark.parametrize("stacks", [True, False])
@pytest.mark.parametrize("old, new, expected", [
    (CALLED, INLINED, MOVED),
    (INLINED, CALLED, MOVED),
    (CALLED, {"main;solve": 200, "main;solve;other": 100, "main;emit": 200},
     {"helper": "moved", "other": "moved"}),
    (CALLED, {**INLINED, "main;emit": 220}, {**MOVED, "emit": "slower"}),
    (CALLED, {**INLINED, "main;solve": 360}, {"solve": "slower", "helper": "faster"}),
    (INLINED, {**INLINED, "main;solve;helper": 20}, {"helper": "slower"}),
    (CALLED, {"main;solve": 200, "main;emit": 220}, {"helper": "faster", "emit": "slower"}),
    (INLINED, {"main;solve": 250, "main;emit": 250}, {"solve": "faster", "emit": "slower"}),
], ids=["inlined", "outlined", "renamed", "beside a regression", "inlined and slower", "new work",
        "unrelated removal", "unrelated trade"])
def test_cost_that_moves(perf, app, old, new, expected, stacks):
    write_side("old", app, old, stacks=stacks)
    write_side("new", app, new, stacks=stacks)
    assert findings(check(perf, int("slower" in expected.values()))) == expected


def test_inlined_into_one_of_two_callers(perf, app):
    write_side("old", app, {**CALLED, "main;emit;helper": 50})
    write_side("new", app, {**INLINED, "main;emit;helper": 50})
    assert findings(check(perf, 0)) == MOVED


def test_inlining_of_functions_too_small_to_be_tested(perf, app):
    write_side("old", app,
               {**USUAL, "main;other": 20, "main;other;tiny": 3, "main;other;helper": 4})
    write_side("new", app, {**USUAL, "main;other": 27})
    assert findings(check(perf, 0)) == dict.fromkeys(["other", "tiny", "helper"], "moved")


def test_warns_of_lost_samples_and_other_machines(perf, app):
    def edit(data):
        data.lost(125)
        data.features["HOSTNAME"] = data.string("elsewhere")

    write_side("old", app, USUAL)
    write_side("new", app, USUAL, edit=edit)
    machines, lost = check(perf, 3)["warnings"]
    assert "different machines" in machines and "'elsewhere'" in machines
    assert "lost 625 samples (20.00%)" in lost
    assert f"Warning: {lost}\n" in perf("diff", "--check", "old", "new", status=3).stdout


def test_warns_when_names_are_missing(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL)
    app.path.unlink()
    assert "100% of the old side's cost has no function name" in check(perf, 0)["warnings"][0]


def test_of_the_saved_counters_only_wall_time_decides(perf, app):
    for side, seconds in ("old", 1), ("new", 2):
        write_side(side, app, USUAL)
        for run in Path(side).iterdir():
            (run / "perf.out").write_text(
                f"  50  page-faults\n  {seconds}.0 seconds time elapsed\n")
    verdict = check(perf, 1)
    assert [(row["name"], row["change_percent"]) for row in verdict["counters"]] == [
        ("wall time", 100), ("page-faults", 0)]
    assert [row["decides"] for row in verdict["counters"]] == [True, False]
    assert perf("diff", "--check", "old", "new", status=1).stdout.startswith(
        "Slower: +100.0% in wall time\n")
    assert not check(perf, 0, "-S", "parse")["counters"][0]["decides"]


def test_the_summary_of_intervals_is_not_added_to_them(perf, app):
    for side in "old", "new":
        write_side(side, app, USUAL)
        for run in Path(side).iterdir():
            (run / "perf.out").write_text("".join(
                f"{when},{count},,faults,99,100.00,,\n"
                for when, count in [("0.100000000", 3), ("0.200000000", 4), ("summary", 7)]))
    assert check(perf, 0)["counters"][0]["before"] == 7


def test_part_of_a_run_does_not_pass_for_a_faster_one(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL)
    cut = Path("new/2/perf.data")
    cut.write_bytes(cut.read_bytes()[:cut.stat().st_size // 2])
    done = perf("diff", "--check", "old", "new", status=2)
    assert "new/2/perf.data is not whole" in done.stderr and done.stdout == ""


def test_sides_that_overlap(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL)
    assert "both an old and a new side" in perf("diff", "--check", ".", status=2).stderr
    assert "./old/1/perf.data is on both sides" in perf("diff", "--check", "old", "./old").stdout


def test_a_new_function_has_no_negative_zero(perf, app):
    write_side("old", app, USUAL, [1, 1])
    write_side("new", app, {**USUAL, "main;other": 20}, [0.5, 1.5])
    assert "+0.00 ms to" in perf("diff", "--check", "old", "new", status=3).stdout


def test_names_stay_text_in_markdown(perf):
    name = "a|b`<img>`"
    binary = Binary("app", [name])
    write_side("old", binary, {name: 100})
    write_side("new", binary, {name: 200})
    page = perf("diff", "--check", "--markdown", "old", "new", status=1).stdout
    assert "| `app` | `` a\\|b`<img>` `` |\n" in page


def test_what_counts_as_a_run(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL)
    profile(app, USUAL).write("new/sixth")
    profile(app, USUAL).write("new/1/perf.data.old")
    Path("new/notes.txt").write_text("not a recording")
    Path("new/latest").symlink_to("5")
    assert check(perf, 0)["new_runs"] == 6
    Path("new/2/perf.data").write_bytes(b"")
    assert "new/2/perf.data" in perf("diff", "--check", "old", "new", status=2).stderr


@pytest.mark.parametrize("arguments, message", [
    ("a missing", "missing"), ("a folder", "no recording in folder"), ("a empty", "no samples"),
    ("a faults", "no event 'cpu-clock', only 'page-faults'"), ("a user", "only 'cpu-clock:u'"),
    ("-e cycles a a", "no event 'cycles'"), ("a a a", "two sides"), ("-p a a", "--period"),
    ("--threshold 0 a a", "'0'"), ("--threshold 2,5 a a", "'2,5'"), ("--bogus a a", "bogus"),
    ("--json --markdown a a", "both"), ("--kallsyms missing a a", "missing"),
])
def test_errors_exit_with_2(perf, app, arguments, message):
    profile(app, USUAL).write("a")
    profile(app, {}).write("empty")
    profile(app, USUAL, "page-faults", config=2).write("faults")
    profile(app, USUAL, "cpu-clock:u", exclude_kernel=1).write("user")
    Path("folder").mkdir()
    done = perf("diff", *arguments.split(), "--check", status=2)
    assert message in done.stderr and done.stdout == ""
