"""Compares our inline chains and lines with llvm-symbolizer's."""
import json
import os
import random
import re
import subprocess

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, Recording
from support.stacks import stacks_of

BASE = 0x7F0000000000


def text_section(binary):
    """Its address, file offset and size."""
    sections = subprocess.run(["readelf", "-SW", binary], capture_output=True, text=True).stdout
    return [int(n, 16) for n in re.search(r" \.text +\w+ +(\w+) (\w+) (\w+)", sections).groups()]


def chains_by_llvm(binary, addresses):
    command = ["llvm-symbolizer", "--no-demangle", "--output-style=JSON", "-e", binary]
    lines = subprocess.run(command, input="\n".join(map(hex, addresses)), capture_output=True,
                           text=True, check=True).stdout.splitlines()
    return [[(frame["FunctionName"], f"{os.path.basename(frame['FileName'])}:{frame['Line']}")
             for frame in json.loads(line)["Symbol"] if frame["FileName"]] for line in lines]


def chains_by_perf(perf, binary, offsets):
    data = Recording()
    data.event("cpu-clock", sample_type=BASIC | CALLCHAIN)
    data.comm("app")
    notes = subprocess.run(["readelf", "-n", binary], capture_output=True, text=True).stdout
    data.mmap(str(binary), BASE, os.path.getsize(binary),
              build_id=re.search(r"Build ID: (\w+)", notes)[1])
    for offset in offsets:
        data.sample(BASE + offset, callchain=[CONTEXT_USER, BASE + offset])
    data.write("addresses.data")
    stacks = stacks_of(perf, "addresses.data", "--inline", "--no-demangle", "-F", "+srcline")
    return [[(frame.name, frame.line) for frame in stack] for stack in stacks]


def disagreements(perf, binary, most):
    """How many addresses have lines, how many of those are inlined, and where the two differ."""
    address, offset, size = text_section(binary)
    chosen = random.Random(1).sample(range(size), min(most, size))
    theirs = chains_by_llvm(binary, [address + n for n in chosen])
    ours = chains_by_perf(perf, binary, [offset + n for n in chosen])
    assert len(theirs) == len(ours) == len(chosen)

    def without_outer_name(chain):
        """We name the real function from the symbol table, as with no debug information."""
        return chain[:-1] + [chain[-1][1]]

    # For start-up code without DWARF, LLVM makes a file name up from the symbol table.
    pairs = [(hex(address + n), their, our) for n, their, our in zip(chosen, theirs, ours)
             if their and their[0][1] != "crtstuff.c:0"]
    return (len(pairs), sum(len(their) > 1 for _, their, _ in pairs),
            [pair for pair in pairs if without_outer_name(pair[1]) != without_outer_name(pair[2])])
