"""Writes sysprof streams: bare ones as Tarantool does, and ones with our writer's markers."""
from pathlib import Path

STATES = ["INTERP", "LFUNC", "FFUNC", "CFUNC", "GC", "EXIT", "RECORD", "OPT", "ASM", "TRACE"]
END = b"\x80"
MARKER_ADDRESS = 1 << 52


def encode(*fields):
    """Integers as LEB128, and texts after their length."""
    out = bytearray()
    for field in fields:
        if isinstance(field, int):
            while field >= 0x80:
                out.append(field & 0x7f | 0x80)
                field >>= 7
            out.append(field)
        else:
            text = field.encode() if isinstance(field, str) else field
            out += encode(len(text)) + text
    return bytes(out)


def lua(prototype, line):
    return encode(1, prototype, line)


def c_function(address):
    return encode(2, address)


def builtin(number):
    return encode(3, number)


class Stream:
    """Symbols go to the table until the first sample, and are late ones from then on."""

    def __init__(self):
        self.table, self.events = bytearray(), bytearray()
        self.event_ends = []

    def symbol(self, kind, *fields):
        if self.events:
            self.events += encode(10 + kind, *fields)
        else:
            self.table += encode(kind, *fields)
        return self

    def prototype(self, address, chunk, line):
        return self.symbol(0, address, chunk, line)

    def native(self, address, name):
        return self.symbol(1, address, name)

    def trace(self, number, prototype, line):
        return self.symbol(2, number, prototype, line)

    def marker(self, text):
        return self.native(MARKER_ADDRESS, f"perf:{text}")

    def add(self, record, count):
        for _ in range(count):
            self.events += record
            self.event_ends.append(len(self.events))
        return self

    def sample(self, state, frames=(), host=(), count=1):
        """Both stacks are innermost first."""
        stack = b"".join(frames) + END if state in ("LFUNC", "FFUNC", "CFUNC") else b""
        return self.add(encode(STATES.index(state)) + stack + encode(*host, 0), count)

    def trace_sample(self, number, prototype, line, count=1):
        return self.add(encode(9, number, prototype, line), count)

    def finished_sample(self, state, stack, count=1):
        """A sample of our writer's, whose own body names nothing that stack does."""
        body = {"TRACE": encode(99, 0, 0)}.get(
            state, (END if state.endswith("FUNC") else b"") + encode(1, 0))
        return self.add(encode(11, MARKER_ADDRESS, f"perf:stack {stack}", STATES.index(state))
                        + body, count)

    def heading(self):
        return b"ljs\3\0\0\0" + self.table + END + b"ljp\2\0\0\0"

    def bytes(self):
        return self.heading() + self.events + END

    def write(self, path="sysprof.bin"):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_bytes(self.bytes())
        return path


NATIVES = ["main", "lua_pcall", "lua_call", "lua_loadx", "lj_BC_FUNCC", "lj_BC_ADDVV",
           "lj_vm_cpcall", "lj_ff_coroutine_resume", "lj_vm_foldarith", "lj_cf_table_sort",
           "cpparser", "each", "helper", "malloc", "lj_gc_step"]
FUNCTIONS = {"top": 0, "f": 10, "g": 20, "h": 30}
BUILTINS = {"pcall": 20, "xpcall": 21, "load": 23, "math.sin": 44, "table.sort": 93}


def native_address(name):
    return 0x400000 + 0x100 * NATIVES.index(name)


def prototype_address(name):
    return 0x7f0000001000 + 0x80 * list(FUNCTIONS).index(name)


def frames_of(names):
    """A Lua stack from names, outermost first."""
    return [lua(prototype_address(name), FUNCTIONS[name]) if name in FUNCTIONS else
            builtin(BUILTINS[name]) if name in BUILTINS else c_function(native_address(name))
            for name in reversed(names.split())]


def host_of(names):
    return [native_address(name) + 0x10 for name in reversed(names.split())]


def bare_stream():
    """With a table of NATIVES, and of FUNCTIONS in app.lua."""
    stream = Stream()
    for name in reversed(NATIVES):
        stream.native(native_address(name), name)
    for name, line in FUNCTIONS.items():
        stream.prototype(prototype_address(name), "@app.lua", line)
    return stream


def bare_example():
    stream = bare_stream().trace(1, prototype_address("f"), 12)
    stream.sample("LFUNC", frames_of("top pcall f"), host_of("main lua_pcall lj_BC_ADDVV"), 4)
    stream.sample("CFUNC", frames_of("top each"), host_of("main lua_pcall lj_BC_FUNCC each"), 3)
    stream.prototype(0x5000, "local x = 1\nreturn x", 0).native(0x9000, "late")
    stream.sample("FFUNC", [builtin(44), lua(0x5000, 0)], [0x9008])
    stream.sample("GC", host=host_of("main lua_pcall lj_BC_ADDVV lj_gc_step"))
    return stream.trace_sample(1, prototype_address("f"), 10, 2)


def marked_stream(interval_ns=10_000_000):
    """With app.lua:0, :10 and :20 at a0, a1 and a2, and main at 400100 in /no/such/luajit."""
    stream = Stream().marker(f"interval {interval_ns:x}").marker("process 4d2 4d3 my lua")
    stream.marker("mode C").marker("vm 408000 40c000").native(0x408000, "[luajit-vm]")
    stream.marker("object 400000 500000 400000 0102030405060708 /no/such/luajit")
    stream.native(0x400000, "[luajit]").native(0x400100, "main").native(0x400200, "[luajit]")
    for number in range(3):
        stream.prototype(0xa0 + number, "@app.lua", 10 * number)
    return stream


def marked_example():
    stream = marked_stream().finished_sample("LFUNC", "la1 la0 n400110", 5)
    stream.marker("builtin 2c math.sin").marker("function a2 sum").trace(3, 0xa2, 22)
    stream.finished_sample("FFUNC", "n400210 b2c la1 la0 n400110", 2)
    stream.finished_sample("TRACE", "t3 la2 la0 n400110", 3)
    return stream.finished_sample("GC", "n408010 x3 la0 n400110")
