"""Recordings with a profile that is given exactly, of binaries that hold nothing but names."""
import hashlib
import subprocess
from pathlib import Path

from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, SOFTWARE, Recording

TEXT = 0x1000
FUNCTION_SIZE = 0x40
MILLISECOND = 10**6


class Binary:
    def __init__(self, path, names):
        self.path, self.names = Path(path).absolute(), list(names)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Many dynamic symbols would not fit in front of the text.
        scope = ".globl" if len(self.names) < 50 else ".local"
        source = "".join(
            f'{scope} "{name}"\n.type "{name}", @function\n'
            f'"{name}": .skip {FUNCTION_SIZE}\n.size "{name}", {FUNCTION_SIZE}\n'
            for name in self.names)
        self.build_id = hashlib.sha1(source.encode()).hexdigest()
        subprocess.run(["gcc", "-shared", "-nostdlib", "-xassembler", "-", "-o", self.path,
                        f"-Wl,-Ttext={TEXT:#x},--build-id=0x{self.build_id}"],
                       input=source, text=True, check=True)


def profile(binaries, costs, event="cpu-clock", stacks=None, start=10**9, comm="app", **attr):
    """costs maps "main;parse" to a number of samples of 1 ms, which are spread evenly in time."""
    binaries = binaries if isinstance(binaries, list) else [binaries]
    stacks = any(";" in path for path in costs) if stacks is None else stacks
    data = Recording()
    data.now = start
    data.event(event, **{"type": SOFTWARE, "sample_type": BASIC | CALLCHAIN * stacks, **attr})
    data.comm(comm)
    addresses = {}
    for number, binary in enumerate(binaries, 1):
        base = number << 24
        data.mmap(str(binary.path), base + TEXT, FUNCTION_SIZE * len(binary.names), TEXT)
        data.build_id(str(binary.path), binary.build_id)
        addresses.update((name, base + TEXT + FUNCTION_SIZE * index + 8)
                         for index, name in enumerate(binary.names))
    samples = sorted(((i + 0.5) / count, path) for path, count in costs.items()
                     for i in range(count))
    for number, (_, path) in enumerate(samples, 1):
        chain = [addresses[name] for name in reversed(path.split(";"))]
        data.sample(chain[0], MILLISECOND, callchain=[CONTEXT_USER, *chain],
                    time=start + number * MILLISECOND)
    data.round()
    return data
