"""A wait counts for the calls that led to it."""
import pytest

from support.binaries import BASE, addresses, recording_of
from support.hosts import x86_only
from support.listings import addresses_of, instructions, line_of, sampled
from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, ID, SOFTWARE, Recording
from support.runner import ROOT
from support.terminal import in_terminal

pytestmark = x86_only
SOURCE = ROOT / "tests/programs/calling.c"
CALL_LENGTH = 5


@pytest.fixture
def calls(program):
    """Writes a recording, and returns the addresses of the four calls in serve()."""
    binary = program("calling.c", "-O0")
    first, inlined, recursion, last = found = addresses_of(binary, "serve", "call")
    rest = BASE + addresses(binary)["rest"]
    data = Recording()
    clock, waits = (data.event(name, type=SOFTWARE, config=config,
                               sample_type=BASIC | ID | CALLCHAIN)
                    for name, config in [("cpu-clock:p", 0), ("offcpu-time", 3)])
    recording_of(binary, [], data=data)
    for event, period, callers in [(waits, 100, [first]), (waits, 200, [inlined]),
                                   (waits, 400, [first, recursion, recursion]),
                                   (waits, 300, [last]), (clock, 1000, [inlined])]:
        data.sample(rest, period, event=event, callchain=[
            CONTEXT_USER, rest, *(BASE + call + CALL_LENGTH for call in callers)])
    data.write()
    return found


def periods(perf, *options):
    done = perf("annotate", "--show-total-period", *options, "serve")
    assert "warning" not in done.stderr
    return sampled(done.stdout)


@pytest.mark.parametrize("options", [[], ["-e", "offcpu-time"], ["--no-inline"], ["-S", "serve"]])
def test_each_wait_counts_once_on_its_innermost_call(perf, calls, options):
    first, inlined, _, last = calls
    assert periods(perf, *options) == {first: [500], inlined: [200], last: [300]}


def test_the_calls_have_their_own_lines(perf, calls):
    listing = instructions(perf("annotate", "serve").stdout)
    assert {each.line: each.counts for each in listing if any(each.counts)} == {
        line_of("the first call", SOURCE): [50], line_of("the inlined call", SOURCE): [20],
        line_of("the last instruction", SOURCE): [30]}


def test_time_on_the_cpu_counts_for_calls_when_asked(perf, calls):
    first, inlined, _, last = calls
    assert periods(perf, "--wall") == {first: [500], inlined: [1200], last: [300]}
    assert periods(perf, "-e", "cpu-clock", "--children") == {inlined: [1000]}


@pytest.mark.parametrize("options, message", [
    (["-e", "cpu-clock"], "no function named 'serve' has samples"),
    (["--no-children"], "no function named 'serve' has samples"),
    (["-e", "offcpu"], "has no event 'offcpu', only 'cpu-clock:p', 'offcpu-time'"),
    (["--wall", "-e", "offcpu-time"], "only 'wall-time'"),
    (["--group", "-e", "offcpu-time"], "-e cannot be used with --group")])
def test_refusals(perf, calls, options, message):
    done = perf("annotate", *options, "serve", status=None)
    assert done.returncode and message in done.stderr


def test_a_row_without_self_in_the_browser(perf, calls):
    with in_terminal(perf, "report", "--wall", "-s", "sym", "-S", "serve") as terminal:
        terminal.wait_for(r"% +0.00% .*serve")
        terminal.press("a")
        terminal.wait_for(rf"25.00 .* {calls[0]:x}: .*call", rf"60.00 .* {calls[1]:x}: .*call")
