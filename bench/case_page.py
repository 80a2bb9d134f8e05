"""The size of the flame graph's page, and how soon it opens and answers in Chromium."""
import itertools
import random
import statistics
import struct
from collections.abc import Iterator
from pathlib import Path

from devtools import Tab, chromium
from harness import Bench, verdict

SECONDS, THREADS, FUNCTIONS = 600, 32, 20000
TEXT, FUNCTION_SIZE, CONTEXT_KERNEL = 0xFFFFFFFF81000000, 64, 2**64 - 128
MOST_MEGABYTES, MOST_SECONDS_TO_OPEN, MOST_SECONDS_TO_SELECT = 15, 3, 0.2
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def stacks(chance: random.Random) -> Iterator[bytes]:
    """Chains of 8 to 40 frames. Each is the last one, with a few calls undone and a few made."""
    callees = [[chance.randrange(FUNCTIONS) for _ in range(8)] for _ in range(FUNCTIONS)]
    stack = [0]
    while True:
        del stack[max(1, len(stack) - 1 - int(chance.expovariate(0.4))):]
        while len(stack) < 8 or (len(stack) < 40 and chance.random() < 0.75):
            stack.append(callees[stack[-1]][int(chance.random() * 8)])
        yield struct.pack(f"<{len(stack) + 2}Q", len(stack) + 1, CONTEXT_KERNEL,
                          *(TEXT + FUNCTION_SIZE * number + 8 for number in reversed(stack)))


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 1, 8 + len(body)) + body


def recording(bench: Bench, samples: int, stack_count: int) -> Path:
    """Cycles in a kernel's functions. Periods and times are random, and so compress badly."""
    path, chance = bench.folder / f"page-{samples}-{stack_count}.data", random.Random(1)
    if path.exists():
        return path
    bench.folder.mkdir(parents=True, exist_ok=True)
    (bench.folder / "page-symbols").write_text(f"{TEXT:x} T _text\n" + "".join(
        f"{TEXT + FUNCTION_SIZE * n + 4:x} T module_{n % 97}_step_{n}\n"
        for n in range(FUNCTIONS + 1)))
    pool = list(itertools.islice(stacks(chance), stack_count))
    chance.shuffle(pool)
    with open(path.with_suffix(".new"), "wb") as out:
        ip_tid_time_callchain_period = 1 | 2 | 4 | 32 | 256
        out.write(b"PERFILE2" + struct.pack("<Q", 16) + record(64, struct.pack(
            "<IIQQQ96x", 0, 128, 0, 1, ip_tid_time_callchain_period)))
        out.write(record(1, struct.pack("<iiQQQ24s", -1, 0, TEXT, 1 << 24, TEXT,
                                        b"[kernel.kallsyms]_text")))
        for tid in range(100, 100 + THREADS):
            out.write(record(3, struct.pack("<ii8s", 100, tid, b"server")))
        for number in range(samples):
            chain = pool[number % stack_count]
            time = 10**12 + int((number + chance.random()) * SECONDS * 10**9 / samples)
            out.write(record(9, chain[16:24] + struct.pack(
                "<iiQQ", 100, 100 + chance.randrange(THREADS), time,
                chance.randrange(1500000, 2500000)) + chain))
    return path.with_suffix(".new").rename(path)


def seconds_to_select(tab: Tab, end: float) -> float:
    """From letting go of a drag over most of the timeline, until the page is painted again."""
    box = tab.evaluate("document.querySelector('#tracks canvas').getBoundingClientRect().toJSON()")
    tab.evaluate("window.answer = new Promise(done => addEventListener('pointerup', event => "
                 f"{PAINTED}.then(() => done(performance.now() - event.timeStamp)), "
                 "{once: true})), 0")
    before = tab.evaluate("document.querySelector('#summary').textContent")
    for kind, share in ("Pressed", 0.16), ("Moved", end), ("Released", end):
        tab.send("Input.dispatchMouseEvent", type=f"mouse{kind}", button="left", clickCount=1,
                 x=box["x"] + share * box["width"], y=box["y"] + 30)
    milliseconds: float = tab.evaluate("window.answer")
    if tab.evaluate("document.querySelector('#summary').textContent") == before:
        raise SystemExit("the page did not follow the selection")
    return milliseconds / 1000


def measure(bench: Bench, tab: Tab, samples: int, stack_count: int) -> tuple[float, float, float]:
    path, page = recording(bench, samples, stack_count), bench.folder / "page.html"
    cost = bench.measure_once([bench.perf, "flamegraph", "--kallsyms", "page-symbols", "-i",
                               str(path), "-o", str(page)])
    openings, selections = [], []
    for number in range(bench.runs):
        tab.open(f"{page.as_uri()}?{number}")
        openings.append(tab.evaluate(
            "new Promise(done => (function check() { window.page ? done() : setTimeout(check) })())"
            f".then(() => {PAINTED}).then(() => performance.now() / 1000)"))
        selections += [seconds_to_select(tab, end) for end in (0.99, 0.97, 0.95)]
    figures = page.stat().st_size / 1e6, statistics.median(openings), statistics.median(selections)
    merged = tab.evaluate("document.querySelector('#notes').textContent.includes('[merged]')")
    print(f"  {samples:,} samples, {stack_count:,} stacks{', merged' * merged}: made in "
          f"{cost.seconds:.1f} s and {cost.megabytes:.0f} MB; {figures[0]:.1f} MB, opens in "
          f"{figures[1]:.2f} s, selects in {figures[2] * 1000:.0f} ms")
    return figures


def run(bench: Bench) -> bool:
    print(f"\nThe page of {SECONDS // 60} minutes of {THREADS} threads:")
    with chromium() as tab:
        megabytes, opening, selection = measure(bench, tab, 1000000, 300000)
        results = {f"under {MOST_MEGABYTES} MB": megabytes < MOST_MEGABYTES,
                   f"opens in {MOST_SECONDS_TO_OPEN} s": opening < MOST_SECONDS_TO_OPEN,
                   f"selects in {MOST_SECONDS_TO_SELECT} s": selection < MOST_SECONDS_TO_SELECT}
        print(f"    ({', '.join(verdict(met, target) for target, met in results.items())})")
        measure(bench, tab, 2000000, 2000000)
    return all(results.values())
