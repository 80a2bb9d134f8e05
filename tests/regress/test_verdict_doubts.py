"""A verdict claims no more than its data support."""
import json
import re
import tarfile
from pathlib import Path

import pytest

from support.exact_profiles import MILLISECOND, Binary, profile
from support.verdicts import CALM, NAMES, USUAL, check, findings, write_side

EARLIER, LATER = [1, 2, 3, 4, 5], [181, 182, 183, 184, 185]
STORED = Path(__file__).parents[1] / "recordings"


@pytest.fixture
def app(workdir):
    return Binary("app", NAMES)


def times(factor):
    return [speed * factor for speed in CALM]


def text(perf, status, *options):
    return perf("diff", "--check", *options, "old", "new", status=status).stdout


def save_counters(side, seconds, milliseconds=None):
    for number, value in enumerate(seconds, 1):
        Path(side, str(number), "perf.out").write_text(
            (f"  {milliseconds}.00 msec task-clock:u\n" if milliseconds else "")
            + f"  {value:.9f} seconds time elapsed\n")


def run_command(seconds, children=0, exits=True):
    """An edit that makes the recording one of a command that lived so long."""
    def edit(data):
        start = 10**9
        data.events[0].attr.update(enable_on_exec=1, inherit=1)
        data.comm("app", is_exec=True, time=start)
        for child in range(children):
            data.fork(500 + child, time=start + 1)
        if exits:
            data.exit(time=start + int(seconds * 1e9))
    return edit


def test_twice_the_work_with_most_samples_lost(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL, times(0.4), edit=lambda data: data.lost(800))
    verdict = check(perf, 3)
    assert verdict["total"]["change_percent"] == pytest.approx(100, abs=0.1)
    assert text(perf, 3).startswith("Cannot tell: too many samples are missing\n")
    assert "faster" not in findings(verdict).values()


def test_losses_of_the_old_side_raise_no_alarm(perf, app):
    write_side("old", app, {**USUAL, "main;emit": 80}, edit=lambda data: data.lost(20))
    write_side("new", app, USUAL)
    assert findings(check(perf, 3))["emit"] == "undecided"


@pytest.mark.parametrize("factor, lost, status", [(1, 1, 0), (2, 100, 1)])
def test_losses_that_cannot_change_the_answer(perf, app, factor, lost, status):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL, times(factor), edit=lambda data: data.lost(lost))
    check(perf, status)


def skip(count):
    """An edit that says that the recorder made up for so many samples."""
    return lambda data: data.record("LOST_SAMPLES", data.words([count]), 1 << 14)


def test_skipped_samples_may_have_gone_to_the_wrong_function(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, {**USUAL, "main;solve": 260, "main;emit": 140}, edit=skip(125))
    verdict = check(perf, 3)
    assert findings(verdict)["emit"] == "undecided"
    assert "faster" not in findings(verdict).values()
    assert verdict["total"]["finding"] == "same"
    assert verdict["warnings"] == ["the new side skipped 625 samples (20.00%) under load, so its "
                                   "functions' costs are estimates; use a lower -F"]


@pytest.mark.parametrize("factor, options, status", [
    (1, [], 0), (1.1, [], 1), (1, ["--comms", "app"], 3)])
def test_skipped_samples_leave_only_the_whole_total_true(perf, app, factor, options, status):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL, times(factor), edit=skip(125))
    check(perf, status, *options)


@pytest.mark.parametrize("pauses, status", [(1, 0), (100, 3)])
def test_throttling(perf, app, pauses, status):
    def edit(data):
        for _ in range(pauses):
            for kind, wait in ("THROTTLE", 1), ("UNTHROTTLE", 3 * MILLISECOND):
                data.record(kind, data.words([data.now + wait, 1000, 1000]), time=data.now + wait)

    write_side("old", app, USUAL, sample_period=MILLISECOND)
    write_side("new", app, USUAL, edit=edit, sample_period=MILLISECOND)
    assert check(perf, status)["total"]["change"] == pytest.approx(3e6 * pauses, rel=0.001)


@pytest.mark.parametrize("ending", [{"children": 1}, {"exits": False}])
def test_work_that_outlives_the_recording(perf, app, ending):
    write_side("old", app, USUAL, edit=run_command(0.6))
    write_side("new", app, USUAL, times(0.5), edit=run_command(0.6, **ending))
    assert "new side's processes were still running" in check(perf, 3)["doubt"]
    assert "old side's processes" in perf("diff", "--check", "new", "old", status=3).stdout


def test_overwritten_samples_support_no_verdict(perf, app):
    for side in "old", "new":
        write_side(side, app, USUAL, write_backward=1)
    assert check(perf, 3)["doubt"] == "the new side misses an unknown part of its samples"


@pytest.mark.parametrize("setting", ["inherit", "enable_on_exec"])
def test_a_side_without_its_children_or_its_start(perf, app, setting):
    def edit(data):
        data.event("dummy", type=1, config=9, enable_on_exec=1)
        data.events.reverse()
        run_command(1)(data)
        data.events.reverse()
        data.events[0].attr.update({"inherit": 1, "enable_on_exec": 1, setting: 0})

    write_side("old", app, USUAL, edit=run_command(1))
    write_side("new", app, USUAL, times(0.5), edit=edit)
    verdict = check(perf, 3)
    assert verdict["doubt"] == "only the new side was recorded without its children or its start"
    assert "faster" not in findings(verdict).values()


def test_a_span_that_cuts_off_the_slower_side(perf, app):
    write_side("old", app, USUAL)
    write_side("new", app, USUAL, times(2))
    assert "--time" in check(perf, 3, "--time", "1,1.5")["doubt"]


def test_another_processor(perf, app):
    for side in "old", "new":
        write_side(side, app, USUAL,
                   edit=lambda data: data.features.update(CPUDESC=data.string(side)))
    assert "kinds of processor" in check(perf, 3)["doubt"]


def test_a_far_higher_rate_may_hide_a_slowdown(perf, app):
    write_side("old", app, USUAL, freq=1, sample_period=50000)
    write_side("new", app, USUAL, freq=1, sample_period=1000)
    check(perf, 3)


def test_growth_in_a_kernel_that_was_not_sampled(perf, app):
    for side, cpu_time in ("old", 500), ("new", 900):
        write_side(side, app, USUAL, event="cpu-clock:u", exclude_kernel=1)
        save_counters(side, CALM, cpu_time)
    assert "in the kernel" in check(perf, 3)["doubt"]


def test_one_run_in_ten_that_takes_ten_times_as_long(perf, app):
    write_side("old", app, USUAL, CALM * 2)
    write_side("new", app, USUAL, CALM + CALM[1:] + [10])
    assert "far slower" in check(perf, 3)["doubt"]


def test_long_periods_widen_the_interval(perf, app):
    """Two samples hold half of the cost, so the total is far less exact than 500 would make it."""
    def write(path):
        data = profile(app, {"parse": 500})
        for number in 1, 2:
            data.sample(1, 250 * MILLISECOND, time=10**9 + number * 200 * MILLISECOND)
        data.write(path)

    for side in "old", "new":
        Path(side).mkdir()
        for run in "12":
            write(f"{side}/{run}")
    assert check(perf, 3)["total"]["before"] == 1e9


@pytest.mark.parametrize("factor, status, heading", [
    (1.406, 3, "Cannot tell: the sides did not take turns"), (1, 0, "No slowdown"),
    (0.75, 0, "No slowdown"), (2, 1, "Slower"), (0.5, 0, "Faster")])
def test_drift_between_sides_that_did_not_take_turns(perf, app, factor, status, heading):
    write_side("old", app, USUAL, starts=EARLIER)
    write_side("new", app, USUAL, times(factor), starts=LATER)
    assert text(perf, status).startswith(heading) and not check(perf, status)["took_turns"]


def test_drift_of_single_recordings(perf, app):
    profile(app, {"parse": 5000}).write("perf.data.old")
    profile(app, {"parse": 7000}, start=180 * 10**9).write("perf.data")
    assert "did not take turns" in perf("diff", "--check", status=3).stdout


def test_drift_does_not_explain_one_function_or_a_count(perf, app):
    write_side("old", app, USUAL, starts=EARLIER)
    write_side("new", app, {**USUAL, "main;emit": 120}, starts=LATER)
    assert findings(check(perf, 1)) == {"emit": "slower"}
    write_side("old", app, USUAL, starts=EARLIER, event="instructions", type=0, config=1)
    write_side("new", app, USUAL, times(1.1), LATER, event="instructions", type=0, config=1)
    check(perf, 1)


def test_wall_time_comes_from_the_recordings_without_counters(perf, app):
    write_side("old", app, USUAL, edit=run_command(0.6))
    write_side("new", app, USUAL, edit=run_command(6))
    assert text(perf, 1).startswith("Slower: +900.0% in wall time\n")
    assert "by the clock" in perf("diff", "--check", "old/1/perf.data", "new/1/perf.data",
                                  status=3).stdout


@pytest.mark.parametrize("seconds, status", [([1, 9, 2, 20, 4], 3), ([0.8, 1.2, 1, 1.1, 0.9], 0)])
def test_noisy_wall_time(perf, app, seconds, status):
    for side, values in ("old", CALM), ("new", seconds):
        write_side(side, app, USUAL)
        save_counters(side, values)
    assert text(perf, status).startswith("Cannot tell: wall time" if status else "No slowdown")


def test_the_figures_of_a_row_agree(perf, app):
    speeds = [1.0, 1.3, 0.7, 1.1, 0.9, 1.2, 0.8, 1.4, 0.6, 1.0]
    write_side("old", app, USUAL, speeds, starts=range(1, 30, 3))
    write_side("new", app, USUAL, speeds, starts=range(2, 31, 3))
    save_counters("old", [speed * 0.00123 for speed in speeds])
    save_counters("new", [speed * 0.00119 for speed in speeds[:8]] + [0.0015, 0.0012])
    verdict = check(perf, 0)
    wall = verdict["counters"][0]
    assert verdict["paired"] and wall["after"] - wall["before"] == pytest.approx(wall["change"])
    before, after, change = map(float, re.search(
        r"([\d.]+) ms +([\d.]+) ms +([-+\d.]+)% .* wall time", text(perf, 0, "-v")).groups())
    assert 100 * (after / before - 1) == pytest.approx(change, abs=0.1)


def assert_has_all_of(stored, now):
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_has_all_of(value, now[key])
    elif isinstance(stored, list):
        assert len(stored) == len(now)
        for each, its_like in zip(stored, now):
            assert_has_all_of(each, its_like)
    else:
        assert now == (pytest.approx(stored) if isinstance(stored, float) else stored)


def test_kept_runs_and_the_verdict_of_version_1(perf):
    with tarfile.open(STORED / "kept-runs-1.tar.xz") as archive:
        archive.extractall()
    stored = json.loads((STORED / "verdict-1.json").read_text())
    now = json.loads(perf("diff", "--check", "--json", "--symfs", "root", "runs/old", "runs/new",
                          status=1).stdout)
    # Wall time's interval is wider now that it has a part in the verdict.
    for key in "interval", "interval_percent":
        assert len(stored["counters"][0].pop(key)) == len(now["counters"][0][key])
    assert_has_all_of(stored, now)
    assert len(json.loads(perf("results", "--json", "runs").stdout)["runs"]) == 6
