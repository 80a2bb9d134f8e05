"""Reads perf annotate's text, and makes recordings with samples on chosen instructions."""
import collections
import re

from support.binaries import recording_of, run
from support.runner import ROOT

SOURCE = ROOT / "tests/programs/annotated.c"
Instruction = collections.namedtuple("Instruction", "counts address text line function")


def line_of(comment, source=SOURCE):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if comment in line)


def instructions(text):
    """Each instruction of the text, with the source line and the heading above it."""
    found, line, function = [], None, None
    for row in text.splitlines():
        if match := re.fullmatch(r"([ \d.]*\d) : +([0-9a-f]+): +(.*)", row):
            found.append(Instruction([float(n) for n in match[1].split()], int(match[2], 16),
                                     match[3], line, function))
        elif match := re.match(r" + : (\d+) ", row):
            line = int(match[1])
        elif match := re.fullmatch(r" + : {6}(.*\(\):.*)", row):
            function = match[1]
    return found


def sampled(text):
    return {each.address: each.counts for each in instructions(text) if any(each.counts)}


def addresses_of(binary, function, mnemonic=""):
    listing = run("objdump", "--no-show-raw-insn", f"--disassemble={function}", binary)
    return [int(address, 16) for address in re.findall(rf"^ *(\w+):\t{mnemonic}", listing, re.M)]


def known_recording(binary):
    """divide has 6 samples on its first division, 3 on its second and 1 on its return; helper 5."""
    first, second = addresses_of(binary, "divide", "div")[:2]
    last = addresses_of(binary, "divide", "ret")[0]
    helper = addresses_of(binary, "helper")[0]
    recording_of(binary, [first] * 6 + [second] * 3 + [last] + [helper] * 5).write()
    return first, second, last
