"""Where the views meet: overloaded names, a search before an annotation, and shared files."""
import pytest

from support.reports import samples_by
from support.terminal import in_terminal


@pytest.fixture
def overloads(perf, program):
    perf("record", "-o", "perf.data", "-N", "-e", "cpu-clock:u", program("overloads.cc"))


@pytest.mark.parametrize("name, functions", [
    ("work", 2), ("work(double)", 1), ("work( int )", 1), ("_Z4worki", 1), ("Box::operator()", 1),
    ("Box<>::operator()", 1), ("Box<int>::operator()(int)", 1)])
def test_annotate_tells_overloads_apart(perf, overloads, name, functions):
    assert perf("annotate", "--stdio", name).stdout.count("Percent |") == functions


def test_annotate_refuses_parameters_that_no_overload_has(perf, overloads):
    assert "no function named" in perf("annotate", "--stdio", "work(char)", status=255).stderr


def test_flamegraph_does_not_replace_the_recording_it_keeps(perf, program):
    done = perf("flamegraph", "--keep", "./both.html", "-o", "both.html", "--", program("split.c"),
                40, status=255)
    assert "name the same file" in done.stderr
    assert samples_by(perf, "both.html")["heavy"]


def test_a_commands_output_stays_out_of_the_picture(perf, program):
    done = perf("flamegraph", "-o", "-", "--format", "svg", "--", "sh", "-c",
                f"echo hello; {program('split.c')} 40")
    assert done.stdout.startswith("<?xml") and "hello\n" in done.stderr


def test_a_search_takes_no_samples_from_an_annotated_callee(perf, program):
    perf("record", "-o", "perf.data", "-g", "-e", "cpu-clock:u", program("stacks.c"))
    with in_terminal(perf, "report") as terminal:
        terminal.wait_for("hot")
        terminal.press("/")
        terminal.type("libc_start")
        terminal.press("Enter")
        terminal.wait_for(r"Symbol: \*libc_start")
        terminal.press("e")
        lines = terminal.wait_for("hot").splitlines()
        first, wanted = (next(n for n, line in enumerate(lines) if word in line)
                         for word in ("[.]", " hot"))
        terminal.press(*["Down"] * (wanted - first), "a")
        terminal.wait_for(r"hot.* [1-9]\d+ samples")
