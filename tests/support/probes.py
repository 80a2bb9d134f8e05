"""Probes belong to the whole machine, so each test has its own binaries and group of events."""
import re
import subprocess
import uuid

from support.runner import ROOT

LIST = "/sys/kernel/tracing/uprobe_events"
PRIVATE_TRACEFS = ["unshare", "-m", "sh", "-c",
                   'mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null; exec "$@"', "sh"]


def line_of(mark):
    lines = (ROOT / "tests/programs/probed.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"@{mark} " in line)


def with_tracefs(*command, **options):
    return subprocess.run([*PRIVATE_TRACEFS, *command], capture_output=True, text=True, **options)


class Probes:
    """In arguments, "G:" stands for the test's group; so it does in what comes back."""

    def __init__(self, perf):
        self.perf = perf
        self.group = f"t{uuid.uuid4().hex[:11]}"

    def run(self, *arguments, tool=None, **options):
        words = [re.sub(r"\bG:", f"{self.group}:", str(word)) for word in arguments]
        done = (tool or self.perf)(*words, prefix=PRIVATE_TRACEFS, **options)
        done.stdout, done.stderr = (text.replace(self.group, "G")
                                    for text in (done.stdout, done.stderr))
        return done

    def add(self, binary, *probes, options=(), **more):
        return self.run("probe", *options, "-x", binary, *(f"--add=G:{p}" for p in probes), **more)

    def defined(self):
        """The names of its events, once for each place."""
        return sorted(re.findall(rf":{self.group}/(\w+)", with_tracefs("cat", LIST).stdout))

    def counts(self, *command):
        rows = self.run("stat", "-x,", "-e", "G:*", *command).stderr
        return {name: int(count) for count, name in re.findall(r"^(\d+),,G:(\w+),", rows, re.M)}

    def hits(self, *command):
        """For each sample, the event's name and arguments."""
        self.run("record", "-o", "hits.data", "-e", "G:*", *command)
        rows = self.run("script", "-i", "hits.data", "-F", "event,trace").stdout
        return [f"{name} {arguments}".strip()
                for name, arguments in re.findall(r"G:(\w+): \(.*?\) *(.*)", rows)]

    def remove_all(self):
        for name in set(self.defined()):
            with_tracefs("sh", "-c", f"echo -:{self.group}/{name} >>{LIST}", check=True)
