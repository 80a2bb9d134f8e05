"""Builds jitdump files byte by byte."""
import struct

from support.perfdata import PID

V8_PADDING = 0xDEADBEEF


def header(padding=0):
    return struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, padding, PID, 0, 0)


def jit_record(kind, time, body):
    return struct.pack("<IIQ", kind, 16 + len(body), time) + body


def load(time, address, name, index, size=16):
    body = struct.pack("<IIQQQQ", PID, PID, address, address, size, index)
    return jit_record(0, time, body + name.encode() + bytes(1 + size))


def lines(time, address, entries):
    """Each entry is an offset, a line and the bytes of a file's name."""
    return jit_record(2, time, struct.pack("<QQ", address, len(entries)) + b"".join(
        struct.pack("<QII", address + offset, line, 0) + name + b"\0"
        for offset, line, name in entries))


def example():
    tables = bytes.fromhex("14000000 00000000 017a5200 01781001 1b0c0708 90010000 "
                           "14000000 1c000000 d0ffffff 10000000 00440e10 460e0800 00000000")
    return (header(V8_PADDING) + lines(1, 4096, [(64, 1, b"/a.js"), (68, 2, b"\xff")])
            + jit_record(4, 1, struct.pack("<3Q", len(tables), 0, 0) + tables)
            + load(1, 4096, "JS:*f /a.js:1:1", 1))
