"""perf c2c report beside perf 7's, and with its less usual options beside 6.1's."""
import re

import pytest

from support import accesses

BOTH = ["-d lcl -N --no-source", "-d rmt -NN -c pid,tid", "-d peer -c iaddr,dso",
        "--show-all --full-symbols"]


@pytest.mark.parametrize("oracle, options", [
    *(("upstream", options) for options in BOTH),
    *(("newest", options) for options in [*BOTH, "", "--double-cl"])])
def test_text_is_the_same(perf, request, program, oracle, options):
    accesses.mixed(program("split.c", "-no-pie")).write()
    ours, theirs = (tool("c2c", "report", "--stdio", *options.split()).stdout
                    for tool in (perf, request.getfixturevalue(oracle)))
    assert accesses.comparable(ours) == accesses.comparable(theirs) and accesses.offsets(ours)


def test_call_graphs_are_the_same(perf, newest, program):
    accesses.mixed(program("split.c", "-no-pie"), stacks=True).write()
    ours, theirs = (
        sorted(re.findall(r"--[\d.]+%--\w+|---[a-z]\w+", tool(
            "c2c", "report", "--stdio", "--no-source", "-g", "graph,0,caller").stdout))
        for tool in (perf, newest))
    assert ours == theirs and len(ours) > 10
