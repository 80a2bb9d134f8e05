"""Builds Go programs, and small files that have Go's table in each of its layouts."""
import os
import struct
import subprocess
from collections import namedtuple

from support.runner import ROOT

BUILD_ID = "0123456789abcdef0123456789abcdef01234567"


def build(source, path, cache, *flags, link="", **environment):
    """$TESTED_GO names another go than the one in the PATH."""
    subprocess.run(
        [os.environ.get("TESTED_GO", "go"), "build", "-buildvcs=false", *flags, "-o", path,
         f"-ldflags=-B 0x{BUILD_ID} {link}", source.name if source.is_file() else "."],
        cwd=source.parent if source.is_file() else source, check=True,
        env={**os.environ, "HOME": str(cache), "GOCACHE": str(cache), "GOFLAGS": "",
             "GOTOOLCHAIN": "local", "CGO_ENABLED": "1", "CC": "gcc", **environment})


def build_shop(*arguments, **options):
    build(ROOT / "tests/programs/shop", *arguments, **options)


# The word of the runtime's moduledata that has the address of the functions' data.
Layout = namedtuple("Layout", "magic data_word")
LAYOUTS = {"1.18": Layout(0xFFFFFFF0, 38), "1.20": Layout(0xFFFFFFF1, 40),
           "1.27": Layout(0xFFFFFFF1, 43)}
FUNCTION_SIZE = 32
# What the table of small_binary() says of three addresses, by their distances from the text.
PLACES = {2: [("main.outer", "outer.go:10")],
          12: [("lib.inner", "inner.go:300"), ("lib.middle", "inner.go:20"),
               ("main.outer", "outer.go:11")],
          FUNCTION_SIZE + 1: [("main.leaf", "outer.go:7")]}
# push %rbp; mov %rsp, %rbp; 20 nops; pop %rbp; ret; and a function without a frame.
CODE = (b"\x55\x48\x89\xe5" + b"\x90" * 20 + b"\x5d\xc3").ljust(FUNCTION_SIZE, b"\xcc") + (
    b"\x90\x90\x90\xc3".ljust(FUNCTION_SIZE, b"\xcc"))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def small_table(magic):
    """The table, the sizes of its five parts, and the functions' data."""
    names = b"main.outer\0main.leaf\0lib.middle\0lib.inner\0"
    files = b"/src/outer.go\0/src/inner.go\0"
    values = bytearray(1)

    def runs(*pairs):
        """From (value, length)."""
        start, previous = len(values), -1
        for value, length in pairs:
            change, previous = value - previous, value
            values.extend(varint(change * 2 if change >= 0 else -change * 2 - 1) + varint(length))
        values.append(0)
        return start

    def record(start, name, sizes, in_files, lines, lists=(), data=()):
        first_line = b"" if magic == LAYOUTS["1.18"].magic else bytes(4)
        return (struct.pack("<II8x5I", start, names.index(name), sizes, in_files, lines, len(lists),
                            0) + first_line + bytes([0, 0, 0, len(data)])
                + struct.pack(f"<{len(lists) + len(data)}I", *lists, *data))

    def call(name, address):
        layout = "<12xII" if magic == LAYOUTS["1.18"].magic else "<4xII4x"
        return struct.pack(layout, names.index(name), address)

    outer = record(0, b"main.outer", runs((0, 1), (8, 24), (0, 1)), runs((0, 8), (1, 8), (0, 10)),
                   runs((10, 4), (11, 4), (20, 4), (300, 4), (12, 10)),
                   [0, 0, runs((-1, 8), (0, 4), (1, 4), (-1, 10))], [0xFFFFFFFF] * 3 + [4])
    leaf = record(FUNCTION_SIZE, b"main.leaf", runs((0, 4)), runs((0, 4)), runs((7, 4)))
    listed = struct.pack("<5I4x", 0, 24, FUNCTION_SIZE, 24 + len(outer), 2 * FUNCTION_SIZE)
    parts = [names, struct.pack("<II", 0, files.index(b"/src/inner")), files, bytes(values),
             listed + outer + leaf]
    starts = [72 + sum(map(len, parts[:number])) for number in range(len(parts))]
    header = struct.pack("<I2xBB8Q", magic, 1, 8, 2, 2, 0, *starts)
    return (header + b"".join(parts), list(map(len, parts)),
            bytes(4) + call(b"lib.middle", 4) + call(b"lib.inner", 8))


def small_binary(layout, *link_flags):
    """A stripped x86-64 program. As with an external linker, its table has no section."""
    def listed(contents):
        return ".byte " + ",".join(map(str, contents))

    table, sizes, data = small_table(layout.magic)
    module = ["table", *(word for size in [*sizes, 3] for word in ("table", size, size)), 0,
              "_start", f"_start + {len(CODE)}", "_start"]
    module += ["zeroes"] * (layout.data_word - len(module)) + ["data"] + [0] * 12
    source = f"""
        .text; .globl _start; .hidden _start; _start: {listed(CODE)}
        .section .go.buildinfo, "aw"; .quad 0
        .section .rodata; zeroes: .zero 64; data: {listed(data)}; table: {listed(table)}
        .section .noptrdata, "aw"; .balign 8; .quad 1, {", ".join(map(str, module))}"""
    return subprocess.run(
        ["clang", "--target=x86_64-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-s",
         f"-Wl,--build-id=0x{BUILD_ID}", *(link_flags or ["-static"]), "-xassembler", "-", "-o",
         "-"], input=source.encode(), check=True, stdout=subprocess.PIPE).stdout
