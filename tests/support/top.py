"""Reads the screens of top --stdio."""
import contextlib
import re
import signal
import subprocess

import pytest

CLEAR = "\033[H\033[2J\n"
MOST_SCREENS = 600


@contextlib.contextmanager
def stopped_afterwards(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def read_screens(stream):
    screen = ""
    for line in stream:
        if line == CLEAR and screen:
            yield screen
        screen = "" if line == CLEAR else screen + line
    yield screen


@contextlib.contextmanager
def watching(perf, *arguments):
    """Gives a function that returns the next screen of which a condition holds."""
    started = perf.start("top", "--stdio", "--iterations", MOST_SCREENS, *arguments,
                         stdout=subprocess.PIPE)
    with stopped_afterwards(started) as top:
        screens = read_screens(top.stdout)

        def until(holds):
            for screen in screens:
                if holds(screen):
                    return screen
            pytest.fail(f"the last screen was {screen}{top.stderr.read()}")

        yield until
        top.send_signal(signal.SIGINT)
        _, errors = top.communicate()
        assert top.returncode == 0, errors


def rows(screen):
    return [line.split() for line in screen.splitlines() if re.match(r" +[\d.]+%  ", line)]


def share(screen, name):
    return sum(float(row[0][:-1]) for row in rows(screen) if row[-1] == name)
