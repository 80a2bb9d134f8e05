"""The page of a heap profile."""
import pytest

from support.pages import AXIS, column, drag, exact_figures, reported_figures, rows, show, spot
from support.timelines import heap_of_four_seconds

HEAP, RUNNING = [0x3d, 0x99, 0x70], [0xe8, 0x77, 0x1a]


def in_each_second(page, colour):
    return [column(page, (second + 0.5) / 4).count(colour) for second in range(4)]


def test_the_live_heap_has_a_track_above_the_threads(perf, page):
    heap_of_four_seconds().write()
    for view in "", "#event=heap-alloc":
        show(perf, page, view=view)
        assert in_each_second(page, HEAP) == [7, 28, 14, 3]
        assert [pixels > 0 for pixels in in_each_second(page, RUNNING)] == [
            True, False, False, True]
    page.point(*spot(page, 2.5 / 4, AXIS + 10))
    assert page.text("#tooltip").endswith("Live 4.0 MiB")
    page.point(*spot(page, 3.5 / 4, AXIS + 40))
    assert page.text("#tooltip").endswith("State running In sweep ← main")
    page.open("flamegraph.html", "#window=5002.2,5002.4")
    assert in_each_second(page, HEAP) == [14] * 4


def test_the_heaps_of_recordings_made_together_add_up(perf, page):
    for path in "a.data", "b.data":
        heap_of_four_seconds().write(path)
    show(perf, page, "-i", "a.data", "-i", "b.data")
    page.point(*spot(page, 2.5 / 4, AXIS + 10))
    assert page.text("#tooltip").endswith("Live 8.0 MiB")


def test_bytes_are_readable(perf, page):
    heap_of_four_seconds().write()
    show(perf, page, view="#event=heap-alloc")
    assert page.text("#summary") == "8.0 MiB of heap-alloc in 4 samples"
    assert rows(page)[0][:2] == ["50.00%", "4.0 MiB"]
    page.choose("#event", "heap-count")
    assert page.text("#summary").startswith("1.50 k of heap-count")


@pytest.mark.parametrize("event", ["heap-alloc", "heap-count"])
def test_a_range_of_allocations_has_the_figures_of_report(perf, page, event):
    heap_of_four_seconds().write()
    show(perf, page, view=f"#event={event}")
    assert exact_figures(page) == reported_figures(perf, event=event)
    expected = reported_figures(perf, *drag(page, 0.2, 0.6), event=event)
    assert exact_figures(page) == expected and expected["samples"] == 2


@pytest.mark.parametrize("event", ["heap-peak", "heap-live"])
def test_what_is_live_at_one_moment_has_no_ranges(perf, page, event):
    heap_of_four_seconds().write()
    whole = reported_figures(perf, event=event)
    show(perf, page, view=f"#event={event}&time=5002,5003")
    assert exact_figures(page) == whole
    assert drag(page, 0.2, 0.6) == [] and "so it has no ranges" in page.text("#range")
    page.choose("#event", "heap-alloc")
    assert drag(page, 0.2, 0.6)
    page.choose("#event", event)
    assert exact_figures(page) == whole and page.text("#time-option") == ""

    show(perf, page, "--time", "5002.2,5002.4", view=f"#event={event}")
    assert exact_figures(page) == reported_figures(perf, "--time", "5002.2,5002.4", event=event)
    assert page.text("#summary").startswith("4.0 MiB")


def test_the_timeline_is_of_the_chosen_time_though_older_allocations_are_live(perf, page):
    heap_of_four_seconds().write()
    show(perf, page, "--time", "5002.5,5003.5")
    assert page.text("#range").startswith("1.00 s.")
    page.point(*spot(page, 0.75, AXIS + 10))
    assert page.text("#tooltip").endswith("Live 1.0 MiB")
    page.point(*spot(page, 0.02, AXIS + 10))
    assert page.text("#tooltip").endswith(" MiB")
