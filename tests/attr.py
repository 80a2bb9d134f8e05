#!/usr/bin/env python3
"""Checks the events that perf opens against the expectations in a folder.

Each test runs one perf command with PERF_TEST_ATTR set, which makes perf write down every event
that it opens. tests/attr/README.md describes the files.
"""
import argparse
import configparser
import os
import platform
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

COMPARED = """cpu flags type size config sample_period sample_type read_format disabled inherit
    pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq
    inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all exclude_host
    exclude_guest exclude_callchain_kernel exclude_callchain_user wakeup_events bp_type config1
    config2 branch_sample_type sample_regs_user sample_stack_user""".split()
EXIT_FAILED = 255


class Failure(Exception):
    """Perf opened something other than what the test expects, or the test cannot be read."""


def values_agree(one: str, other: str) -> bool:
    ones, others = set(one.split("|")), set(other.split("|"))
    return "*" in ones | others or bool(ones & others)


@dataclass(eq=False)
class Event:
    name: str
    values: dict[str, str]
    leader: Optional["Event"] = None

    def differences(self, other: "Event") -> list[str]:
        return [key for key in COMPARED if not values_agree(self.values[key], other.values[key])]


def read_sections(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser()
    try:
        parser.read_string(path.read_text(encoding="utf-8-sig"), str(path))
        return {name: dict(parser[name]) for name in parser.sections()}
    except (OSError, UnicodeError, configparser.Error) as error:
        raise Failure(f"cannot read {path}: {error}") from error


def read_events(paths: list[Path]) -> list[Event]:
    events = []
    for path in paths:
        for name, values in read_sections(path).items():
            if "event" not in name:
                continue
            _, _, base = name.partition(":")
            inherited = read_sections(path.parent / base).get("event", {}) if base else {}
            event = Event(name, {**inherited, **values})
            missing = [key for key in [*COMPARED, "fd", "group_fd"] if key not in event.values]
            if missing:
                raise Failure(f"[{name}] lacks {', '.join(missing)}")
            events.append(event)
    by_fd = {event.values["fd"]: event for event in events}
    for event in events:
        event.leader = by_fd.get(event.values["group_fd"])
    return events


def matches(event: Event, candidates: list[Event]) -> list[Event]:
    return [candidate for candidate in candidates if not event.differences(candidate)]


def describe_mismatch(expected: Event, opened: Event) -> list[str]:
    return [f"expected {key}={expected.values[key]}, got {opened.values[key]}"
            for key in expected.differences(opened)]


def compare(expected: list[Event], opened: list[Event]) -> None:
    """Raises a Failure whose further arguments say how the nearest candidate differs."""
    for event in expected:
        if not matches(event, opened) and event.values.get("optional") != "1":
            details = min((describe_mismatch(event, other) for other in opened), key=len,
                          default=["perf opened no event"])
            raise Failure("match failure", *details)
    for event in opened:
        if not matches(event, expected):
            details = min((describe_mismatch(other, event) for other in expected), key=len,
                          default=["the test expects no event"])
            raise Failure("match failure", *details)
    for side, other_side in ((expected, opened), (opened, expected)):
        for event in side:
            for match in matches(event, other_side):
                if event.leader and (not match.leader or event.leader.differences(match.leader)):
                    raise Failure("group failure", f"[{event.name}] and [{match.name}] have "
                                                   "different leaders")


def version(text: str) -> list[int]:
    return [int(number) for number in text.split("-")[0].split(".")[:2]]


def reason_to_skip(config: dict[str, str]) -> Optional[str]:
    architectures = config.get("arch", "").replace(" ", "")
    is_listed = platform.machine() in architectures.lstrip("!").split(",")
    if architectures and is_listed == architectures.startswith("!"):
        return platform.machine()
    kernel = version(platform.release())
    if "kernel_since" in config and kernel < version(config["kernel_since"]):
        return f"kernel before {config['kernel_since']}"
    if "kernel_until" in config and kernel >= version(config["kernel_until"]):
        return f"kernel {config['kernel_until']} or later"
    return None


class Suite:
    def __init__(self, perf: str, verbosity: int) -> None:
        self.perf = perf
        self.verbosity = verbosity

    def log(self, level: int, message: str) -> None:
        if self.verbosity >= level:
            print(message, file=sys.stderr, flush=True)

    def run_perf(self, config: dict[str, str], folder: str) -> int:
        command = " ".join([shlex.quote(self.perf), config["command"], "-o",
                            shlex.quote(f"{folder}/perf.data"), config.get("args", "")])
        done = subprocess.run(command, shell=True, env={**os.environ, "PERF_TEST_ATTR": folder},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, errors="backslashreplace")
        self.log(2, f"  '{command}' exited with {done.returncode}")
        self.log(3, done.stdout)
        return done.returncode

    def run_test(self, path: Path) -> None:
        config = read_sections(path).get("config", {})
        if "command" not in config:
            raise Failure("[config] names no command")
        self.log(1, f"running '{path}'")
        reason = reason_to_skip(config)
        if reason:
            self.log(1, f"skipped [{reason}] '{path}'")
            return
        expected = read_events([path])
        with tempfile.TemporaryDirectory() as folder:
            status = self.run_perf(config, folder)
            if values_agree(str(status), config.get("ret", "0")):
                compare(expected, read_events(sorted(Path(folder).glob("event*"))))
            elif config.get("test_ret", "").lower() == "true":
                raise Failure(f"perf exited with {status}")
            else:
                self.log(1, f"unsupp  '{path}'")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-d", "--test-dir", type=Path, help="the folder of tests")
    parser.add_argument("-p", "--perf", default="perf", help="the perf to run")
    parser.add_argument("-t", "--test", default="test*", help="a glob of the tests to run")
    parser.add_argument("-v", "--verbose", action="count", default=0)
    options = parser.parse_args()
    if not options.test_dir:
        print("FAILED no -d option specified")
        return EXIT_FAILED
    paths = sorted(options.test_dir.glob(options.test))
    if not paths:
        print(f"FAILED no test matches '{options.test_dir / options.test}'")
        return EXIT_FAILED
    suite = Suite(options.perf, options.verbose)
    for path in paths:
        try:
            suite.run_test(path)
        except Failure as failure:
            for detail in failure.args[1:]:
                suite.log(1, detail)
            print(f"FAILED '{path}' - {failure.args[0]}")
            return EXIT_FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main())
