"""Reads call stacks from the text of perf script."""
import re
from collections import namedtuple

Frame = namedtuple("Frame", "address name dso line")
FRAME = re.compile(r"\t *([0-9a-f]+) (.*?)(?:\+0x[0-9a-f]+)?(?: \(([^()]*)\))?$")


def parse_stacks(text):
    """A list of frames, leaf first, for each sample."""
    stacks = []
    for block in text.strip("\n").split("\n\n"):
        frames = []
        for line in block.splitlines():
            if match := FRAME.match(line):
                frames.append(Frame(int(match[1], 16), match[2], match[3], None))
            elif frames:
                place, inlined, _ = line.strip().partition(" (inlined)")
                frames[-1] = frames[-1]._replace(line=place,
                                                 dso="inlined" if inlined else frames[-1].dso)
        stacks.append(frames)
    return stacks


def stacks_of(tool, path, *options):
    return parse_stacks(tool("script", "-i", path, *options).stdout)


def names(stack):
    return [frame.name for frame in stack]
