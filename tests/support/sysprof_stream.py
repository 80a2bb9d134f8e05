"""A strict parser of sysprof files, written from the format's description alone."""
import bisect
from dataclasses import dataclass, field

STATES = "INTERP LFUNC FFUNC CFUNC GC EXIT RECORD OPT ASM TRACE".split()
END = 0x80
MARKER = 1 << 52


class CutOff(Exception):
    pass


@dataclass
class Sample:
    """Stacks are lists of names, outermost first. `stack` comes from the perf:stack marker."""
    state: str
    stack: list
    lua: list = field(default_factory=list)
    host: list = field(default_factory=list)
    trace: str = ""


class Stream:
    def __init__(self, data, may_be_cut=False):
        self.data, self.at = data, 0
        self.samples, self.facts, self.objects = [], {}, []
        self.functions, self.natives, self.traces, self.builtins = {}, {}, {}, {}
        self.function_names = {}
        self.starts, self.stack = [], None
        try:
            self.parse()
        except CutOff:
            if not may_be_cut:
                raise

    def take(self, size):
        if self.at + size > len(self.data):
            raise CutOff(f"the stream ends at byte {len(self.data)}")
        self.at += size
        return self.data[self.at - size:self.at]

    def byte(self):
        return self.take(1)[0]

    def number(self):
        value = shift = 0
        while (byte := self.byte()) & 0x80:
            value |= (byte & 0x7f) << shift
            shift += 7
        value |= byte << shift
        assert value < 1 << 53
        return value

    def string(self):
        return self.take(self.number()).decode(errors="backslashreplace")

    def parse(self):
        assert self.take(7) == b"ljs\3\0\0\0"
        while (kind := self.byte()) != END:
            self.symbol(kind)
        assert self.take(7) == b"ljp\2\0\0\0"
        while (kind := self.byte()) != END:
            if kind < len(STATES):
                self.sample(STATES[kind])
            else:
                self.symbol(kind - 10)
        assert self.at == len(self.data), "bytes follow the end"

    def symbol(self, kind):
        key = self.number()
        if kind == 0:
            self.functions[key] = (self.string(), self.number())
        elif kind == 1 and key == MARKER:
            self.marker(*self.string().removeprefix("perf:").partition(" ")[::2])
        elif kind == 1:
            if key not in self.natives:
                bisect.insort(self.starts, key)
            self.natives[key] = self.string()
        else:
            assert kind == 2
            proto, line = self.number(), self.number()
            self.traces[key] = f"trace {self.chunk(proto)}:{line}"

    def marker(self, kind, text):
        if kind == "stack":
            namers = {"n": self.native, "c": self.native, "l": self.function,
                      "b": self.builtins.__getitem__, "t": self.traces.__getitem__,
                      "x": "[missing {}]".format}
            self.stack = [namers[frame[0]](int(frame[1:], 16)) for frame in text.split()][::-1]
        elif kind == "builtin":
            number, name = text.split(" ", 1)
            self.builtins[int(number, 16)] = name
        elif kind == "function":
            proto, name = text.split(" ", 1)
            self.function_names[self.function(int(proto, 16))] = name
        elif kind == "object":
            start, end, _, build_id, path = text.split(" ", 4)
            self.objects.append((path, build_id))
            self.starts = [s for s in self.starts if not int(start, 16) <= s < int(end, 16)]
            self.natives = {s: self.natives[s] for s in self.starts}
        else:
            self.facts[kind] = text

    def chunk(self, proto):
        return self.functions[proto][0].lstrip("@=").rpartition("/")[2]

    def function(self, proto, line=None):
        assert line in (None, self.functions[proto][1])
        return f"{self.chunk(proto)}:{self.functions[proto][1]}"

    def native(self, address):
        after = bisect.bisect(self.starts, address)
        assert after, f"no symbol lies below {address:#x}"
        return self.natives[self.starts[after - 1]]

    def sample(self, state):
        assert self.stack is not None, "a sample without a perf:stack"
        sample = Sample(state, self.stack)
        self.stack = None
        if state == "TRACE":
            sample.trace = self.traces[self.number()]
            self.function(self.number(), self.number())
        else:
            while state.endswith("FUNC") and (kind := self.byte()) != END:
                value = self.number()
                assert kind in (1, 2, 3)
                sample.lua.insert(0, self.function(value, self.number()) if kind == 1 else
                                  self.native(value) if kind == 2 else self.builtins[value])
            while address := self.number():
                sample.host.insert(0, self.native(address))
        self.samples.append(sample)

    def counts(self):
        return {state: sum(sample.state == state for sample in self.samples) for state in STATES}
