"""Flame graphs of the heap."""
import re
from pathlib import Path

import pytest

from support.timelines import heap_of_four_seconds

ALLOCATES = ["/usr/bin/awk", 'BEGIN { text = "x"; for (i = 0; i < 24; i++) text = text text }']


def test_an_svg_has_readable_bytes(perf):
    heap_of_four_seconds().write()
    assert "4.0 MiB" in perf("flamegraph", "-e", "heap-peak", "--format", "svg", "-o", "-").stdout
    assert "iB" not in perf("flamegraph", "-e", "heap-count", "--format", "svg", "-o", "-").stdout


@pytest.mark.parametrize("options, event", [(["--heap"], "heap-alloc"),
                                            (["--heap=64K", "-e", "heap-peak"], "heap-peak"),
                                            (["-e", "heap-peak"], "heap-peak")])
def test_a_commands_heap_is_drawn(perf, options, event):
    perf("flamegraph", *options, "-o", "heap.svg", "--", *ALLOCATES)
    assert re.search(rf"MiB.*{event}|{event}.*MiB", Path("heap.svg").read_text())


def test_a_page_starts_with_the_heap_and_has_the_other_events(perf):
    perf("flamegraph", "--heap", "--", *ALLOCATES)
    text = Path("flamegraph.html").read_text()
    assert "'heap-alloc' does not measure" not in text
    events = re.findall(r'{"name":"([^"]*)","unit"', text)
    assert events[:3] == ["heap-alloc", "heap-count", "heap-peak"]


@pytest.mark.parametrize("arguments, message", [(["--heap"], "needs a command"),
                                                (["--heap", "--wall", "true"], "not the heap")])
def test_what_cannot_draw_the_heap_is_refused(perf, arguments, message):
    assert message in perf("flamegraph", *arguments, status=129).stderr
