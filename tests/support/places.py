"""Recordings of tests/programs/places.c, whose inlined functions are known at every address."""
from pathlib import Path

from support.binaries import BASE, addresses, recording_of, run
from support.perfdata import BASIC, CALLCHAIN, SOFTWARE

# In the order of the symbols at_N. "a>b" is an address in b, where it is inlined into a.
PLACES = ["main", "main>step", "main>step>mix", "parse", "parse>mix", "emit"]


def begin(program):
    """A recording that maps the program as ./app, and the address of each place in it."""
    marked = program("places.c")
    run("objcopy", "--wildcard", "--strip-symbol=at_*", marked, "app")
    data = recording_of(Path("app").absolute(), [])
    data.events[0].name = "cpu-clock"
    data.events[0].attr.update(type=SOFTWARE, sample_type=BASIC | CALLCHAIN)
    marks = addresses(marked)
    return data, {place: BASE + marks[f"at_{number}"] for number, place in enumerate(PLACES)}
