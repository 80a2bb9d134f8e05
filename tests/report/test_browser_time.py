"""Selecting a range of time in perf report's browser."""
import re

from support.terminal import in_terminal
from support.timelines import server


def test_a_range_is_marked_on_a_chart_typed_and_undone(perf):
    server().write()
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for(r"^Samples: 3500 of")
        terminal.press("T")
        terminal.wait_for("Samples over time", r"^\^-+$", r"0\.000 s to .* of 4\.000 s")
        terminal.press("End", "PageUp", "Space", "PageUp", "Left", "Right")
        terminal.wait_for(r"^-+\^{11}-{10}$")
        terminal.press("Enter")
        times = re.search(r"Time: (\S+)", terminal.wait_for("Time: "))[1]
        count = perf("script", "--time", times, "-F", "event").stdout.count("cpu-clock")
        assert 0 < count < 1000
        terminal.wait_for(rf"^Samples: {count} of", r"\] copy", without="sweep")

        terminal.press("T", "t")
        terminal.type("5001.1,5001.2")
        terminal.press("Enter")
        terminal.wait_for(r"^Samples: 101 of", "Time: 5001.1,5001.2 ", "sweep")
        terminal.press("o")
        terminal.type("cpu")
        terminal.press("Enter")
        terminal.wait_for(r"^Samples: 101 of", "CPU")
        terminal.press("T", "t")
        terminal.type("soon")
        terminal.press("Enter")
        terminal.wait_for("'soon' is not")
        terminal.press("Enter")
        terminal.wait_for(r"^Samples: 101 of", without="soon")
        terminal.press("Escape")
        terminal.wait_for(r"^Samples: 3500 of", without="Time: ")


def test_a_pipe_has_no_second_reading_for_a_range(perf):
    timeline = server()
    timeline.write()
    timeline.data.write("stream", pipe=True)
    with in_terminal(perf, "report", "-i", "-", piped="stream") as terminal:
        terminal.wait_for(r"^Samples: 3500 of")
        terminal.press("T")
        terminal.wait_for("A pipe cannot be read again", "--time")
