#!/usr/bin/env python3
"""usage: import_events.py PERF CPUID PMU >events/MODEL.txt

Prints the names and encodings of a CPU's core events, as the kernel's perf at PERF lists them.
event-tables.h gives the format. PMU is cpu, cpu_core or cpu_atom.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator


def make_sysfs(root: Path, pmu: str) -> None:
    for number, name in enumerate([pmu] if pmu == "cpu" else ["cpu_core", "cpu_atom"]):
        folder = root / "devices" / name
        (folder / "format").mkdir(parents=True)
        (folder / "type").write_text(f"{4 + number}\n")
        if name != "cpu":
            (folder / "cpus").write_text(f"{number}\n")
    (root / "bus/event_source").mkdir(parents=True)
    (root / "bus/event_source/devices").symlink_to(root / "devices")


def listed_events(listing: str, pmu: str) -> Iterator[tuple[str, str, str]]:
    """Gives each event's topic, name and terms."""
    topic = name = ""
    for line in listing.splitlines():
        if heading := re.fullmatch(r"(\S.*):", line):
            topic = heading[1]
        elif entry := re.fullmatch(r"  (\S+)( OR \S+)? *", line):
            name = entry[1]
        elif encoding := re.fullmatch(rf" +{pmu}/(\S+)/( .*)?", line):
            yield topic, name, encoding[1]


def table_line(name: str, encoding: str, deprecated: bool) -> str:
    terms = {key: int(value, 0) for key, value in re.findall(r"(\w+)=(\w+)", encoding)}
    line = f"{name} {terms.pop('event'):x} {terms.pop('umask', 0):x} {terms.pop('period', 0)}"
    rest = ",".join(f"{key}={value:#x}" for key, value in terms.items() if value)
    return f"{'-' if deprecated else ''}{line} {rest}".rstrip()


def main(perf: str, cpuid: str, pmu: str) -> None:
    with tempfile.TemporaryDirectory() as sysfs:
        make_sysfs(Path(sysfs), pmu)
        current, everything = (
            list(listed_events(subprocess.check_output(
                [perf, "list", "--details", *flags, "pmu"], text=True,
                env={"SYSFS_PATH": sysfs, "PERF_CPUID": cpuid}), pmu))
            for flags in ([], ["--deprecated"]))
    last_topic = ""
    for topic, name, encoding in sorted(everything):
        if topic != last_topic:
            print(f"[{topic}]")
        last_topic = topic
        print(table_line(name, encoding, (topic, name, encoding) not in current))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
