"""Reads an hour of Lua samples as a sysprof stream, and the same stacks as a perf.data file."""
import random
import struct

from harness import Bench

SAMPLES = 360_000
FUNCTIONS = 2_000
STACKS = 20_000
DEPTH = 30
MARKER_ADDRESS = 1 << 52
LFUNC, LUA_FRAME, LATE_NATIVE, END = b"\1", b"\1", b"\x0b", b"\x80"


def number(value: int) -> bytes:
    return bytes([value & 0x7f | 0x80]) + number(value >> 7) if value >> 7 else bytes([value])


def text(value: str) -> bytes:
    return number(len(value)) + value.encode()


def address(function: int) -> int:
    return 0x7f0000000000 + 0x100 * function


def stream(stacks: list[list[int]], order: list[int], finished: bool) -> bytes:
    """With finished stacks as our writer adds them, or without as Tarantool's writes."""
    table = b"".join(b"\0" + number(address(each)) + text(f"@module{each // 20}.lua") + number(each)
                     for each in range(FUNCTIONS))
    samples = []
    for stack in stacks:
        marker = "perf:stack " + " ".join(f"l{address(each):x}" for each in stack)
        samples.append((LATE_NATIVE + number(MARKER_ADDRESS) + text(marker)) * finished + LFUNC +
                       b"".join(LUA_FRAME + number(address(each)) + number(each) for each in stack)
                       + END + b"\0")
    return (b"ljs\3\0\0\0" + table + END + b"ljp\2\0\0\0" +
            b"".join(samples[index] for index in order) + END)


def perf_data(stacks: list[list[int]], order: list[int]) -> bytes:
    """In pipe mode, with one task-clock event that samples an address and a call chain."""
    attr = struct.pack("<IIQQQ", 1, 64, 1, 10_000_000, 0x21).ljust(64, b"\0")
    samples = [struct.pack(f"<IHHQQ{DEPTH}Q", 9, 2, 24 + 8 * DEPTH, address(stack[0]), DEPTH,
                           *map(address, stack)) for stack in stacks]
    return (b"PERFILE2" + struct.pack("<QIHH", 16, 64, 0, 72) + attr +
            b"".join(samples[index] for index in order))


def run(bench: Bench) -> bool:
    chance = random.Random(1)
    stacks = [chance.sample(range(FUNCTIONS), DEPTH) for _ in range(STACKS)]
    order = chance.choices(range(STACKS), k=SAMPLES)
    files = {"lua-stacks.data": perf_data(stacks, order),
             "lua-ours.bin": stream(stacks, order, True),
             "lua-tarantool.bin": stream(stacks, order, False)}
    bench.folder.mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        (bench.folder / name).write_bytes(contents)
    costs = bench.measure([[bench.perf, "report", "--stdio", "-g", "none", "-i", name]
                           for name in files], bench.runs)
    print(f"report of {SAMPLES} samples, {DEPTH} frames each")
    for (name, contents), cost in zip(files.items(), costs):
        print(f"  {name:18} {len(contents) / 2**20:4.0f} MB {cost.seconds:7.3f} s "
              f"{cost.seconds / costs[0].seconds:5.1f}x {cost.megabytes:5.0f} MB of memory")
    return True
