"""The page's timeline: tracks, ranges, waits, losses and the heat map."""
import random

import pytest

from support import perfdata as pd
from support.pages import (AXIS, ESCAPE, colour, column, drag, exact_figures, point,
                           reported_figures, rows, show, spot)
from support.timelines import Timeline, irregular, server, with_summed_waits

OVERVIEW, TRACK, HEAT_SCALE = 30, 16, 56
RUNNING, RUNNABLE, BLOCKED = [0xe8, 0x77, 0x1a], [0xe7, 0x7f, 0xb9], [0xcd, 0xd5, 0xf6]
WAIT_BAR, LOSS, WHITE = [0x4a, 0x5f, 0xd0], [0xd6, 0x2c, 0x20], [255] * 3
# The rows of server(), below the one for all.
PROCESS, MAIN, WORKER, IDLER, OTHER_PROCESS = range(5)


def middle_of(row):
    return AXIS + OVERVIEW + TRACK * row + TRACK // 2


def test_tracks_show_each_state_and_choose_a_thread(perf, page):
    server().write()
    show(perf, page)
    seconds = [column(page, (second + 0.3) / 4) for second in range(4)]
    assert [[pixels[middle_of(row)] for pixels in seconds] for row in range(MAIN, 5)] == [
        [BLOCKED, RUNNING, BLOCKED, BLOCKED], [RUNNING, BLOCKED, RUNNABLE, RUNNING], [BLOCKED] * 4,
        [WHITE, WHITE, RUNNING, WHITE]]
    page.point(*spot(page, 2.3 / 4, AXIS + 5))
    assert page.text("#tooltip").endswith(
        "Threads running 1.00 Threads runnable 1.00 Threads blocked 2.00")
    page.point(*spot(page, -0.05, middle_of(WORKER)), click=True)
    assert page.text("#summary") == "2.00 s of cpu-clock in 2,000 samples"
    page.point(*spot(page, 0, middle_of(PROCESS), left=5), click=True)
    page.point(*spot(page, -0.05, middle_of(1)), click=True)
    assert page.text("#summary") == "500 ms of cpu-clock in 500 samples"


def test_dragging_selects_a_range_that_keys_move_and_magnify(perf, page):
    server().write()
    show(perf, page)
    drag(page, 0.48, 0.27)
    assert [row[4] for row in rows(page)] == ["sweep", "main"]
    assert point(page, 0.99, 3).startswith("sweep")
    page.open("flamegraph.html", "#time=5001,5001.499999999")
    assert page.text("#range") == "1.000 s to 1.500 s (500 ms)"
    page.press("]]")
    assert page.text("#time-option") == "--time 5002,5002.499999999"
    assert page.text("#summary") == "500 ms of cpu-clock in 500 samples"
    page.press("z")
    assert [column(page, share)[middle_of(WORKER)] for share in (0.05, 0.95)] == [RUNNABLE] * 2
    page.press(ESCAPE)
    assert page.text("#summary") == "3.50 s of cpu-clock in 3,500 samples"


@pytest.mark.parametrize("options", [[], ["--wall"]], ids=["cpu", "wall"])
def test_a_range_has_the_figures_of_report(perf, page, options):
    irregular(seed=1).write()
    show(perf, page, *options)
    chance = random.Random(2)
    assert exact_figures(page) == reported_figures(perf, *options)
    for _ in range(4):
        start = chance.uniform(0, 0.8)
        selected = drag(page, start, start + chance.uniform(0.1, 0.2))
        assert exact_figures(page) == reported_figures(perf, *options, *selected)
        page.press("z")
        if chance.random() < 0.5:
            page.press(ESCAPE)
    page.choose("#thread", "app 101")
    expected = reported_figures(perf, *options, *drag(page, 0.1, 0.9), "--tid", 101)
    assert [exact_figures(page)[part] for part in ("self", "total")] == [
        expected["self"], expected["total"]]


def test_a_narrow_window_shows_all_of_a_ranges_option(perf, page):
    server().write()
    page.resize(800)
    show(perf, page, "--wall", view="#time=5001.25,5001.499999999")
    assert page.box("#time-option")["right"] <= page.box("#timeline .caption")["right"]


def test_both_ends_of_a_range_count_as_in_report(perf, page):
    server().write()
    perf("flamegraph", "--wall")
    for times in "5001,5002", "5001.000000001,5001.999999999", "5001.5,5001.5", "4000,5000.001":
        page.open("flamegraph.html", f"#time={times}")
        assert exact_figures(page) == reported_figures(perf, "--wall", "--time", times)


def test_a_real_recordings_range_has_the_figures_of_report(perf, page, program):
    perf("record", "-o", "perf.data", "-g", "-e", "cpu-clock:u", program("split.c"), "100")
    show(perf, page)
    expected, found = reported_figures(perf, *drag(page, 0.2, 0.7)), exact_figures(page)
    assert found["samples"] == expected["samples"] > 0 and found["period"] == expected["period"]
    for name in "main", "heavy":
        assert (found["self"][name], found["total"][name]) == (
            expected["self"][name], expected["total"][name])


def test_a_large_page_merges_what_is_too_small_and_says_so(perf, page):
    timeline = irregular(seed=3, steps=8000)
    timeline.sample("main;serve;rare", 1, 0.001)
    timeline.write()
    done = perf("flamegraph", "--wall", "--max-detail", 15000)
    page.open("flamegraph.html")
    assert page.run("return Math.max(page.profile.calls.count, page.profile.entries.time.length)"
                    ) <= 15000
    for note in "are one frame, [merged]", "samples of a stack share one time":
        assert note in done.stderr and note in page.text("#notes")
    expected, found = reported_figures(perf, "--wall"), exact_figures(page)
    assert found["self"].pop("[merged]") == expected["self"].pop("rare") == 1000
    assert found["total"].pop("[merged]") > 0 and found["total"] <= expected["total"]
    assert found["total"]["main"] == found["period"]
    assert {**found, "total": None} == {**expected, "total": None}

    # Under 8,000 bundles of a few samples cross its ends, each as likely one way as the other.
    expected = reported_figures(perf, "--wall", *drag(page, 0.3, 0.8))
    assert page.text("#range").endswith(", estimated")
    assert exact_figures(page)["samples"] == pytest.approx(expected["samples"], rel=0.02)


def test_clicking_a_wait_shows_its_stack(perf, page):
    server().write()
    show(perf, page)
    page.point(*spot(page, 1.7 / 4, middle_of(WORKER)), click=True)
    assert page.text("#tooltip").endswith("State blocked for 1.00 s In lock ← serve ← main")
    for _ in range(2):
        assert "worker 101 blocked for 1.00 s at 1.000000 s" in page.text("#details header")
        assert [row[0] for row in rows(page, "#stack")] == ["[blocked]", "lock", "serve", "main"]
        page.open("flamegraph.html", "#" + page.driver.current_url.partition("#")[2])
    page.click("#details button:nth-of-type(2)")
    assert page.text("#time-option") == "--time 5001,5002"
    page.click("#stack tr:nth-child(3)")
    assert page.text("#details h2") == "serve"


def test_a_wait_leads_to_its_waker(perf, page):
    server().write()
    show(perf, page)
    page.point(*spot(page, 0.1, middle_of(MAIN)), click=True)
    assert "woken by timer Select its time" in page.text("#details header")
    page.point(*spot(page, 0.3, middle_of(WORKER)), click=True)
    assert "woken by node 100 Go to its waker" in page.text("#details header")
    assert [row[0] for row in rows(page, "#waker-stack")] == ["rare", "sweep", "main"]
    page.click("#details button")
    assert page.text("#details header").startswith("node 100 running at 2.000000 s")
    assert [row[0] for row in rows(page, "#stack")] == ["sweep", "main"]


def test_summed_waits_fill_the_time_between_long_ones_and_are_no_spans(perf, page):
    with_summed_waits().write()
    show(perf, page, "--wall")
    row = slice(AXIS, AXIS + OVERVIEW - 2)
    for second in 0.1, 0.9:
        assert column(page, second / 2)[row] == [BLOCKED] * 14 + [RUNNABLE] * 14
        page.point(*spot(page, second / 2, AXIS + 5), click=True)
        assert page.text("#tooltip").endswith("Short waits runnable for about 50% of the time "
                                              "Short waits blocked for about 50% of the time")
        assert page.text("#details") == ""
    assert column(page, 0.5 / 2)[row] == [BLOCKED] * 28
    page.point(*spot(page, 1.85 / 2, AXIS + 5))
    assert page.text("#tooltip").endswith("State blocked for 900 ms In sweep ← main")
    selected = drag(page, 0.3, 0.45)
    assert page.text("#range").endswith(", estimated")
    assert exact_figures(page) == reported_figures(perf, "--wall", *selected)
    selected = drag(page, 0.05, 0.98)
    assert exact_figures(page) == reported_figures(perf, "--wall", *selected)


def test_each_frame_shows_how_much_of_it_is_waiting(perf, page):
    server().write()
    show(perf, page, "--wall", view="#thread=tid101")
    assert "Waiting 2.00 s (50.00% of the frame) of it runnable 1.00 s (25.00%" in (
        point(page, 0.5, 2))
    page.point(0, 0)
    bar = [colour(page, share, 2, below_top=17) for share in (0.2, 0.4, 0.6)]
    assert bar == [WAIT_BAR, RUNNABLE, colour(page, 0.6, 2)]


def test_losses_are_marked_where_they_happened(perf, page):
    timeline = server()
    timeline.at(3000, timeline.data.lost, 77)
    timeline.write()
    show(perf, page)
    assert LOSS in column(page, 0.75) and LOSS not in column(page, 0.7)
    page.point(*spot(page, 0.75, AXIS - 4))
    assert "Lost 77 samples" in page.text("#tooltip")


def test_the_heat_map_lines_up_a_stall_in_every_second(perf, page):
    timeline = Timeline()
    timeline.process("app")
    for second in range(0, 8000, 1000):
        for start, end in (0, 600), (800, 1000):
            for time in range(second + start, second + end, 10):
                timeline.sample("main;serve", time + 9.999, 9.999)
        timeline.wait("main;lock", second + 600, second + 800)
    timeline.wait("main;poll", 0, 0.001)
    timeline.write()
    show(perf, page, "--wall")
    page.press("h")
    for second in range(8):
        pixels = column(page, (second + 0.5) / 8, HEAT_SCALE)
        assert [pixels[AXIS + round(150 * share)] != [0, 0, 0] for share in (0.3, 0.7, 0.9)] == [
            True, False, True]
    page.drag(*(spot(page, 2.5 / 8, AXIS + 150 * share, HEAT_SCALE) for share in (0.61, 0.79)))
    assert page.text("#time-option") == "--time 5002.6,5002.799999999"
    assert rows(page)[0][::4] == ["100.00%", "lock"]


def test_samples_without_times_have_no_timeline(perf, page):
    data = pd.Recording()
    data.event(sample_type=pd.IP | pd.TID | pd.PERIOD)
    data.sample(0x1000)
    data.write()
    show(perf, page, view="#time=0,1&heat=1")
    assert page.text("#timeline") == "" and page.text("#summary").endswith("in 1 sample")
