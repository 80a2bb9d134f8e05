"""Shares on real code, the standard library's tokenize, textwrap and difflib, against py-spy's."""
import math
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.exports import read_folded
from support.python import SYSTEM_PYTHON, each_way, record, stacks
from support.runner import ROOT

PY_SPY = ROOT / "build/runtimes/py-spy/bin/py-spy"
SECONDS = 5
RATE, OUR_RATE = 200, 1000
PROGRAM = """
import difflib, inspect, textwrap, time, tokenize, argparse, io, sys
source = inspect.getsource(argparse)[:12000]
lines = source.splitlines()
def work():
    list(tokenize.generate_tokens(io.StringIO(inspect.getsource(textwrap)).readline))
    for paragraph in source.split("\\n\\n"):
        textwrap.wrap(paragraph, 30)
    list(difflib.unified_diff(lines, lines[::-1]))
    difflib.get_close_matches("add_argument", source.split()[:300])
while time.thread_time() < float(sys.argv[1]):
    work()
"""


def shares(found, function_of):
    """Of the time in work(), that of each function with its callees."""
    counts = Counter()
    for stack, weight in found.items():
        names = set(map(function_of, stack))
        if "work" in names:
            counts.update(dict.fromkeys(names, weight))
    return {name: count / counts["work"] for name, count in counts.items()}, counts["work"]


@each_way
def test_shares_agree(perf, way):
    if not PY_SPY.exists():
        pytest.skip("py-spy is not installed")
    # py-spy ends the program itself, since it can hang if that exits while it is being stopped.
    spied = [PY_SPY, "record", "-r", str(RATE), "-d", str(SECONDS), "-f", "raw", "-o", "spied",
             "--nolineno", "--", SYSTEM_PYTHON, "-c", PROGRAM, str(4 * SECONDS)]
    if way == "bpf":
        record(perf, way, *spied, rate=OUR_RATE, status=None)
    else:
        # It never resumes a thread that it stops at a real-time signal, such as the helper's.
        subprocess.run(spied, stdout=subprocess.DEVNULL, timeout=120)
        record(perf, way, SYSTEM_PYTHON, "-c", PROGRAM, SECONDS, rate=OUR_RATE)
    theirs, their_count = shares(read_folded(Path("spied").read_bytes()),
                                 lambda frame: frame.partition(" ")[0])
    ours, our_time = shares(stacks(perf), lambda frame: re.split("[.:]", frame)[-1])
    # py-spy samples the same stack again while the program waits for a CPU.
    their_count = min(their_count, RATE * SECONDS)
    compared = [name for name, share in theirs.items() if share > 0.03]
    assert len(compared) >= 8
    for name in compared:
        share = (theirs[name] + ours.get(name, 0)) / 2
        error = math.sqrt(share * (1 - share) * (1 / their_count + 10**9 / OUR_RATE / our_time))
        assert ours.get(name, 0) == pytest.approx(theirs[name], abs=5 * error + 1e-9), name
