"""The default report on two million random stacks in node's code, and on a tenth of them."""
import random
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Bench, verdict

sys.path.append(str(ROOT / "tests"))
perfdata = __import__("support.perfdata").perfdata

STACKS = 2_000_000
DEPTH = 15
FUNCTIONS = 2000
STACKS_IN_A_ROUND = 10_000
BASE = 0x10000000
MOST_MEGABYTES = 1024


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


def write_recording(path: Path, binary: str, count: int) -> None:
    addresses = [struct.pack("<Q", BASE + start + offset) for start, size in functions_of(binary)
                 for offset in range(size)]
    data = perfdata.Recording()
    data.event("cpu-clock", type=perfdata.SOFTWARE, sample_id_all=0,
               sample_type=perfdata.IP | perfdata.TID | perfdata.TIME | perfdata.PERIOD
               | perfdata.CALLCHAIN)
    data.comm("node", pid=1, tid=1)
    build_id = next(line[-1] for line in fields("readelf", "-n", binary) if "ID:" in line)
    data.mmap(binary, BASE, Path(binary).stat().st_size, build_id=build_id, pid=1, tid=1)
    chance = random.Random(1)
    start = struct.pack("<IHH", 9, perfdata.USER, 56 + 8 * DEPTH)
    with path.open("wb") as file:
        file.write(data.pipe_bytes())
        for number in range(1, count + 1):
            chain = chance.choices(addresses, k=DEPTH)
            middle = struct.pack("<IIQQQQ", 1, 1, number, 1000, DEPTH + 1, perfdata.CONTEXT_USER)
            file.write(b"".join([start, chain[0], middle, *chain]))
            if number % STACKS_IN_A_ROUND == 0:
                file.write(struct.pack("<IHH", 68, 0, 8))


def run(bench: Bench) -> bool:
    paths = {count: bench.folder / f"random-{count}.data" for count in (STACKS // 10, STACKS)}
    for count, path in paths.items():
        if not path.exists():
            write_recording(path, str(Path(shutil.which("node") or "node").resolve()), count)
    tenth, whole = bench.measure([[bench.perf, "report", "--stdio", "-i", str(path)]
                                  for path in paths.values()], bench.runs)
    growth = whole.seconds / tenth.seconds
    met = growth <= 10 and whole.megabytes <= MOST_MEGABYTES
    print(f"\nreport --stdio on {STACKS:,} distinct stacks ({paths[STACKS].stat().st_size / 1e6:.0f}"
          f" MB): {whole.seconds:.2f} s and {whole.megabytes:.0f} MB; on a tenth, "
          f"{tenth.seconds:.2f} s and {tenth.megabytes:.0f} MB ({growth:.1f}x)  "
          f"{verdict(met, f'10x, {MOST_MEGABYTES} MB')}")
    return met
