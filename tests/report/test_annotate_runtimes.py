"""A runtime's functions have lines and no code."""
import os
import re
from pathlib import Path

import pytest

from support.perfdata import Recording, padded
from support.terminal import in_terminal

FIRST_ADDRESS, LINES = 0x7FFE000000000000, 1 << 20
SOURCE = "".join(f"\t  line {number}\033\r\n" for number in range(1, 41))


def write_recording(path, samples_by_line):
    data = Recording()
    data.event("cpu-clock")
    data.mmap("[java]", FIRST_ADDRESS, 1 << 44)
    for number, label in enumerate([f"app.Main.work\t{path}", "a stub\t"]):
        data.record("KSYMBOL", data.pack("QIHH", FIRST_ADDRESS + number * LINES, LINES, 0x4650, 1)
                    + padded(label))
    for line, count in samples_by_line.items():
        for _ in range(count):
            data.sample(FIRST_ADDRESS + line)
    data.write()


def write_source(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(SOURCE)
    os.utime(path, (0, 0))


def listed(done):
    return {int(number): (float(share), text) for share, number, text in
            re.findall(r"^ +([\d.]+) : +(\d+): (.*)", done.stdout, re.M)}


@pytest.mark.parametrize("root, options", [
    (".", []), ("src", []), ("src/main/java", []), ("core/src/test/kotlin", []),
    ("far/away", ["--prefix", "far/away"]), ("absolute", [])])
def test_lines_near_samples_are_listed_as_written(perf, root, options):
    write_source(f"{root}/app/Main.java")
    write_recording(os.path.abspath("absolute/app/Main.java") if root == "absolute" else
                    "app/Main.java", {2: 1, 20: 6, 22: 2, 39: 1})
    done = perf("annotate", "--stdio", *options)
    lines = listed(done)
    assert list(lines) == [*range(1, 5), *range(15, 25), *range(34, 41)]
    assert {number: share for number, (share, _) in lines.items() if share} == {
        2: 10, 20: 60, 22: 20, 39: 10}
    assert all(text.startswith(" " * 10 + f"line {number}") for number, (_, text) in lines.items())
    assert done.stdout.count(" ...\n") == 2 and "\033" not in done.stdout and not done.stderr


def test_without_the_source_the_numbers_remain(perf):
    write_recording("app/Main.java", {0: 1, 20: 2, LINES - 1: 1})
    done = perf("annotate", "--stdio")
    assert listed(done) == {0: (25, "(no line is known)"), 20: (50, "Main.java:20"),
                            LINES - 1: (25, f"Main.java:{LINES - 1}")}
    assert "app/Main.java" in done.stderr and "--prefix" in done.stderr


def test_a_source_that_has_changed_is_doubted(perf):
    write_source("Main.java")
    write_recording("Main.java", {20: 1, 41: 1})
    assert "has no line 41" in perf("annotate", "--stdio").stderr
    write_recording("Main.java", {20: 1})
    os.utime("Main.java", (0, os.stat("perf.data").st_mtime + 1))
    assert "Main.java is newer than perf.data" in perf("annotate", "--stdio").stderr


def test_a_stub_has_no_source(perf):
    write_recording("Main.java", {LINES: 1})
    assert "a stub: it has no source file" in perf("annotate", "--stdio", status=255).stderr


@pytest.mark.parametrize("command, keys", [("annotate", []), ("report", ["a"])])
def test_the_browser(perf, command, keys):
    write_source("Main.java")
    write_recording("Main.java", {2: 1, 20: 3})
    with in_terminal(perf, command) as terminal:
        terminal.wait_for("app.Main.work")
        terminal.press(*keys, "H")
        terminal.wait_for("hottest line: Main.java:20, 75.00%", r"75.00 +20: +line 20")
        terminal.press("Tab", "s", "o", "R", "i", "q", "Enter")
        terminal.wait_for(r"^Main.java:2, 25.00%, in app.Main.work", r"25.00 +2: +line 2\b")
