#!/usr/bin/env python3
"""usage: import_events.py PERF CPUID PMU >events/MODEL.txt

Prints the names and encodings of a CPU's core events, as the kernel's perf at PERF knows them.
event-tables.h gives the format. PMU is cpu, cpu_core or cpu_atom.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

# Each term's first bit and width. Only the way back from an attr matters, so they need not be real.
CONFIG_TERMS = {"event": (0, 12), "umask": (12, 16), "any": (28, 1), "cmask": (29, 8),
                "edge": (37, 1), "inv": (38, 1)}
CONFIG1_TERMS = ("offcore_rsp", "ldlat", "frontend")
UNUSED_PMU_TYPE = 1000


class Event(NamedTuple):
    topic: str
    name: str
    terms: str


def make_sysfs(root: Path, pmu: str) -> None:
    for number, name in enumerate([pmu] if pmu == "cpu" else ["cpu_core", "cpu_atom"]):
        folder = root / "devices" / name
        (folder / "format").mkdir(parents=True)
        (folder / "type").write_text(f"{UNUSED_PMU_TYPE + number}\n")
        for term, (first, width) in CONFIG_TERMS.items():
            (folder / "format" / term).write_text(f"config:{first}-{first + width - 1}\n")
        for term in CONFIG1_TERMS:
            (folder / "format" / term).write_text("config1:0-63\n")
        if name != "cpu":
            (folder / "cpus").write_text("0\n")
    (root / "devices/system/cpu").mkdir(parents=True)
    (root / "devices/system/cpu/online").write_text("0\n")
    (root / "bus/event_source").mkdir(parents=True)
    (root / "bus/event_source/devices").symlink_to(root / "devices")


def listed_events(listing: str, pmu: str) -> Iterator[Event]:
    topic, name = "other", ""
    for line in listing.splitlines():
        if heading := re.fullmatch(r"(\S.*):", line):
            topic = heading[1]
        elif undescribed := re.match(rf"  (\S+) OR {pmu}/", line):
            name = ""
            yield Event(topic, undescribed[1], "")
        elif entry := re.fullmatch(r"  (\S+) *", line):
            name = entry[1]
        elif name and (encoding := re.fullmatch(rf" +{pmu}/(\S+)/( .*)?", line)):
            yield Event(topic, name, encoding[1])


def requested_configs(log: str) -> Iterator[tuple[int, int]]:
    """`perf list` cuts values to 32 bits, so they are taken from the attrs of `perf stat -vv`."""
    for attr in re.findall(r"^perf_event_attr:\n((?:  .*\n)*)", log, re.M):
        fields = dict(re.findall(r"(config1?)(?: })? +(\w+)", attr))
        yield int(fields.get("config", "0"), 0), int(fields.get("config1", "0"), 0)


def table_line(event: Event, config: int, config1: int) -> str:
    terms = {term: config >> first & (1 << width) - 1
             for term, (first, width) in CONFIG_TERMS.items()}
    if config1:
        terms[next(term for term in CONFIG1_TERMS if f"{term}=" in event.terms)] = config1
    period = re.search(r"period=(\w+)", event.terms)
    columns = [event.name, f"{terms.pop('event'):x}", f"{terms.pop('umask'):x}",
               str(int(period[1], 0) if period else 0),
               ",".join(f"{term}={value:#x}" for term, value in terms.items() if value)]
    return " ".join(columns).rstrip()


def print_table(perf: Callable[..., str], pmu: str) -> None:
    current = set(listed_events(perf("list", "--details", "pmu"), pmu))
    events = sorted(listed_events(perf("list", "--details", "--deprecated", "pmu"), pmu))
    configs = list(requested_configs(
        perf("stat", "-vv", *(f"-e{pmu}/{event.name}/" for event in events), "true")))
    if not events or len(configs) != len(events):
        sys.exit(f"perf lists {len(events)} events and encodes {len(configs)}")
    for index, event in enumerate(events):
        if index == 0 or event.topic != events[index - 1].topic:
            print(f"[{event.topic}]")
        print(("" if event in current else "-") + table_line(event, *configs[index]))


def main(path: str, cpuid: str, pmu: str) -> None:
    with tempfile.TemporaryDirectory() as sysfs:
        make_sysfs(Path(sysfs), pmu)
        print_table(lambda *arguments: subprocess.check_output(
            [path, *arguments], text=True, stderr=subprocess.STDOUT,
            env={"SYSFS_PATH": sysfs, "PERF_CPUID": cpuid, "PATH": "/usr/bin:/bin"}), pmu)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
