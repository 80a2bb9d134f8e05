"""Time and memory on a recording ten times as long, with the same stacks and with new ones."""
import subprocess

from harness import RECORDINGS, Bench, verdict

TIMES = 10
# In proportion, with a margin for the noise of a shared machine.
MOST_GROWTH = 1.2 * TIMES
COMMANDS = ["report --stdio", "script", "export --format folded"]
MODES: dict[str, list[str]] = {"the same stacks": [], "every stack different": ["distinct"]}


def lengthened(bench: Bench, times: int, mode: list[str]) -> str:
    path = bench.folder / f"long-{times}.data"
    with path.open("wb") as file:
        subprocess.run([bench.build / "bench/lengthen", RECORDINGS["stacks"](bench), str(times),
                        *mode], stdout=file, check=True)
    return str(path)


def run(bench: Bench) -> bool:
    results = []
    for title, mode in MODES.items():
        paths = [lengthened(bench, times, mode) for times in (1, TIMES)]
        print(f"\nFrom 1 to {TIMES} times the samples, with {title}:")
        for command in COMMANDS:
            short, long = bench.measure([[bench.perf, *command.split(), "-i", path]
                                         for path in paths], bench.runs)
            time, memory = long.seconds / short.seconds, long.megabytes / short.megabytes
            most_memory = MOST_GROWTH if mode else 1.5
            results.append(time <= MOST_GROWTH and memory <= most_memory)
            print(f"  {command:<23} {short.seconds:5.2f} to {long.seconds:5.2f} s ({time:4.1f}x), "
                  f"{short.megabytes:4.0f} to {long.megabytes:4.0f} MB ({memory:3.1f}x)  "
                  f"{verdict(results[-1], f'{MOST_GROWTH:g}x, {most_memory:g}x')}", flush=True)
    (bench.folder / f"long-{TIMES}.data").unlink()
    return all(results)
