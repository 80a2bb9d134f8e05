"""Time and memory on two million samples with random stacks in node's code, and on a tenth."""
import random
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Bench, verdict

sys.path.append(str(ROOT / "tests"))
perfdata = __import__("support.perfdata").perfdata

SAMPLES = 2_000_000
REPEATED_STACKS = 20_000
DEPTH = 15
FUNCTIONS = 2000
SAMPLES_IN_A_ROUND = 10_000
BASE = 0x10000000
MOST_MEGABYTES = 1024
COMMANDS = ["report --stdio", "script", "export --format folded"]


def fields(*command: str) -> list[list[str]]:
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [line.split() for line in text.splitlines()]


def functions_of(path: str) -> list[tuple[int, int]]:
    """The file offsets and sizes of its largest functions."""
    shift = next(int(line[2], 16) - int(line[1], 16) for line in fields("readelf", "-lW", path)
                 if line[:1] == ["LOAD"] and "E" in line)
    found = [(int(line[0], 16) - shift, int(line[1], 16))
             for line in fields("nm", "-DS", "--size-sort", "--defined-only", path)
             if line[2] == "T"]
    return found[-FUNCTIONS:]


def write_recording(path: Path, count: int, distinct: int) -> None:
    binary = str(Path(shutil.which("node") or "node").resolve())
    addresses = [struct.pack("<Q", BASE + start + offset) for start, size in functions_of(binary)
                 for offset in range(size)]
    data = perfdata.Recording()
    data.event("cpu-clock", type=perfdata.SOFTWARE, sample_id_all=0,
               sample_type=perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.PERIOD
               | perfdata.CALLCHAIN)
    data.comm("node", pid=1, tid=1)
    build_id = next(line[-1] for line in fields("readelf", "-n", binary) if "ID:" in line)
    data.mmap(binary, BASE, Path(binary).stat().st_size, build_id=build_id, pid=1, tid=1)
    chance = random.Random()
    start = struct.pack("<IHH", 9, perfdata.USER, 56 + 8 * DEPTH)
    with path.open("wb") as file:
        file.write(data.pipe_bytes())
        for number in range(count):
            if number % distinct == 0:
                chance.seed(1)
            chain = chance.choices(addresses, k=DEPTH)
            middle = struct.pack("<IIQQQQ", 1, 1, number + 1, 1, DEPTH + 1, perfdata.CONTEXT_USER)
            file.write(b"".join([start, chain[0], middle, *chain]))
            if number % SAMPLES_IN_A_ROUND == 0:
                file.write(struct.pack("<IHH", 68, 0, 8))


def recording(bench: Bench, count: int, distinct: int) -> str:
    path = bench.folder / f"random-{count}-{distinct}.data"
    if not path.exists():
        bench.folder.mkdir(parents=True, exist_ok=True)
        write_recording(bench.folder / "new.data", count, distinct)
        (bench.folder / "new.data").rename(path)
    return str(path)


def run(bench: Bench) -> bool:
    results = []
    for distinct in REPEATED_STACKS, SAMPLES:
        paths = [recording(bench, count, distinct) for count in (SAMPLES // 10, SAMPLES)]
        print(f"\nFrom {SAMPLES // 10:,} to {SAMPLES:,} samples "
              f"({Path(paths[1]).stat().st_size / 1e6:.0f} MB), with up to {distinct:,} stacks:")
        for command in COMMANDS:
            short, long = bench.measure([[bench.perf, *command.split(), "-i", path]
                                         for path in paths], bench.runs)
            time = long.seconds / short.seconds
            most = MOST_MEGABYTES if distinct == SAMPLES else 1.5 * short.megabytes
            results.append(time <= 10 and long.megabytes <= most)
            print(f"  {command:<23} {short.seconds:5.2f} to {long.seconds:5.2f} s ({time:4.1f}x), "
                  f"{short.megabytes:4.0f} to {long.megabytes:4.0f} MB  "
                  f"{verdict(results[-1], f'10x, {most:.0f} MB')}", flush=True)
    return all(results)
