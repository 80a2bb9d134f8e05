"""The annotation view, driven in tmux."""
import re

import pytest

from support.binaries import BASE, addresses, recording_of
from support.hosts import x86_only
from support.listings import addresses_of, known_recording, line_of
from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, SOFTWARE
from support.terminal import in_terminal

HOT = f"annotated.c:{line_of('the hot line')}"

pytestmark = x86_only


@pytest.fixture
def binary(program):
    return program("annotated.c")


def test_opens_on_the_hottest_line_and_switches_what_it_shows(perf, binary):
    first, _, _ = known_recording(binary)
    with in_terminal(perf, "annotate") as terminal:
        terminal.wait_for(r"^divide  annotated  10 samples", rf"hottest line: {HOT}, 90.00%",
                          rf"60.00 .*│.* {first:x}: +div", rf"^{HOT}, 90.00%, in divide")
        terminal.press("t", "t")
        terminal.wait_for("Samples", rf" 6 .* {first:x}:")
        terminal.press("t", "p")
        terminal.wait_for("global period", rf"40.00 .* {first:x}:")
        terminal.press("Tab", "Tab")
        terminal.wait_for(r"^annotated.c:\d+, 6.67%", "← ret", r"sink\+\+")
        terminal.press("s", "j")
        terminal.wait_for("↑ jne", without=r"sink\+\+|│")
        terminal.press("L")
        terminal.wait_for(rf"60.00%  {HOT}  sink = ")
        terminal.press("Enter")
        terminal.wait_for(rf"^{HOT}, 60.00%", without="Source lines")
        terminal.resize(30, 5)
        terminal.press("End", "Home", "q")
        assert terminal.wait_for_exit() == 0


def test_search_follow_a_call_and_come_back(perf, binary):
    known_recording(binary)
    with in_terminal(perf, "annotate", "divide", env={"LC_ALL": "C"}) as terminal:
        assert terminal.wait_for(r"60.00 .*\|").isascii()
        terminal.press("/")
        terminal.type("<helper")
        terminal.press("Enter", "Enter")
        terminal.wait_for(r"^helper  annotated  5 samples", "the helper's line")
        terminal.press("Left")
        terminal.wait_for(r"^divide  ", rf"^annotated.c:{line_of('the call')}, ")
        terminal.press("?")
        terminal.wait_for("follow a jump or a call")
        terminal.press("q", "q")
        assert terminal.wait_for_exit() == 0


def test_report_keeps_addresses_apart_under_one_stack(perf, binary):
    first, second = addresses_of(binary, "divide", "div")[:2]
    data = recording_of(binary, [])
    data.events[0].attr.update(sample_type=BASIC | CALLCHAIN, type=SOFTWARE)
    for address in first, second, second, second:
        data.sample(BASE + address,
                    callchain=[CONTEXT_USER, BASE + address, BASE + addresses(binary)["main"] + 9])
    data.write()
    with in_terminal(perf, "report", "--no-children") as terminal:
        terminal.wait_for("divide")
        terminal.press("a")
        terminal.wait_for(rf"25.00 .* {first:x}:", rf"75.00 .* {second:x}:", "after the slow one")
        terminal.press("q")
        terminal.wait_for("100.00%.*divide", without="hottest line")
        terminal.press("q")
        assert terminal.wait_for_exit() == 0


def test_inlined_calls_of_the_selected_line(perf, program):
    binary = program("inlined.cc", "-O2")
    recording_of(binary, addresses_of(binary, "_Z9outermostl", "jne")).write()
    with in_terminal(perf, "annotate", size=(160, 24)) as terminal:
        screen = terminal.wait_for("100.00")
        assert re.search(r"^inlined.cc:\d+, .* in innermost\(\):.* into middle .* into outermost",
                         screen, re.M)


def test_missing_objdump_leaves_the_terminal_whole(perf, binary):
    known_recording(binary)
    with in_terminal(perf, "annotate", "--objdump", "absent") as terminal:
        assert terminal.wait_for_exit() == 255
        assert "cannot run 'absent'" in terminal.screen()


def test_report_passes_on_the_objdump_and_its_style(perf, binary):
    known_recording(binary)
    with in_terminal(perf, "report", "-M", "intel") as terminal:
        terminal.wait_for("divide")
        terminal.press("a")
        terminal.wait_for(r"QWORD PTR")
    with in_terminal(perf, "report", "--objdump", "no-such-objdump") as terminal:
        terminal.wait_for("divide")
        terminal.press("a")
        terminal.wait_for("no-such-objdump")
