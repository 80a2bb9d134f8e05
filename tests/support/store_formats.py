"""Reads what is pushed, with other people's decoders, and refuses what the real stores refuse."""
import functools
import gzip
import json
import re
import subprocess
import tempfile
import threading
from collections import namedtuple

from support.exports import Pprof, message
from support.runner import ROOT

# The stack is root first. Labels have Pyroscope's spelling, whichever protocol brought them.
Row = namedtuple("Row", "labels type unit stack value time")
UNDOTTED = {"service.name": "service_name", "host.name": "host", "container.id": "container_id",
            "process.executable.name": "process"}
NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")
# Pyroscope's defaults. A profile above the burst size is refused with 429 for ever.
MOST_SAMPLES, MOST_LABELS, LONGEST_NAME, LONGEST_VALUE, BURST = 16000, 30, 1024, 2048, 2 << 20
SECOND = 10**9
OLDEST, NEWEST = 3600 * SECOND, 600 * SECOND


class Refusal(Exception):
    def __init__(self, text, status=400):
        super().__init__(text)
        self.status = status


def require(condition, text, status=400):
    if not condition:
        raise Refusal(text, status)


def check_profile(labels, nr_samples, time, now):
    require(len(labels) <= MOST_LABELS, "too many label names")
    require(labels.get("service_name"), "service name is not provided")
    for name, value in labels.items():
        require(NAME.fullmatch(name) and len(name) <= LONGEST_NAME, f"invalid label name {name}")
        require(len(value.encode()) <= LONGEST_VALUE, "label value too long")
    require(nr_samples <= MOST_SAMPLES, "the profile has too many samples")
    require(now - OLDEST < time < now + NEWEST, "the profile is outside of the ingestion window")


@functools.lru_cache(maxsize=None)
def go_pprof():
    return subprocess.run(["go", "tool", "-n", "pprof"], check=True, capture_output=True,
                          text=True).stdout.strip()


def rows_by_go(labels, time, profile):
    with tempfile.NamedTemporaryFile() as file:
        file.write(profile)
        file.flush()
        text = subprocess.run([go_pprof(), "-raw", "-symbolize=none", file.name], check=True,
                              capture_output=True, text=True).stdout
    types, samples, locations = re.search(
        r"^Samples:\n(.*?)\n(.*)^Locations\n(.*)^Mappings", text, re.M | re.S).groups()
    types = [each.removesuffix("[dflt]").split("/") for each in types.split()]
    names = {}
    for line in locations.splitlines():
        number, name = re.fullmatch(r" *(?:(\d+): 0x\w+ (?:M=\d+ )?)?(.*) \S*:\d+(?::\d+)? s=.*",
                                    line).groups()
        if number:
            current = names[number] = []
        current.append(name)
    for values, stack, own in re.findall(r"^([ \d]+): ([ \d]*)\n((?: {16}\w+:\[.*\n)*)", samples,
                                         re.M):
        merged = {**dict(re.findall(r"(\w+):\[(.*?)\](?= \w+:\[|$)", own, re.M)), **labels}
        frames = tuple(name for number in stack.split() for name in names[number])[::-1]
        for (kind, unit), value in zip(types, values.split()):
            # Pyroscope keeps only the growth of such running totals, and nothing of the first.
            if not (labels["__name__"] == "memory" and kind.startswith("alloc_")
                    and labels.get("__delta__") != "false"):
                yield Row(merged, kind, unit, frames, int(value), time)


def read_pyroscope(body, now):
    """Checks a PushRequest. Returns its bytes unpacked, and a function that gives its rows."""
    profiles, plain = [], body
    for series in map(message, message(body)[1]):
        pairs = [(pair[1][0].decode(), pair[2][0].decode()) for pair in map(message, series[1])]
        labels = dict(pairs)
        require(len(labels) == len(pairs), "duplicate label name")
        require(NAME.fullmatch(labels.get("__name__", "")), "invalid metric name")
        for sample in map(message, series[2]):
            unpacked, pprof = gzip.decompress(sample[1][0]), Pprof(sample[1][0])
            time = sum(pprof.fields[9])
            require(len(unpacked) <= BURST, "push rate limit exceeded", 429)
            require(all(NAME.fullmatch(kind) for kind, _ in pprof.types), "invalid sample type")
            require(pprof.fields[11], "the profile has no period type")
            own = {pprof.text(label, 1): pprof.text(label, 2) for label in map(
                message, {label for each in pprof.fields[2] for label in message(each)[3]})}
            check_profile({**own, **labels}, len(pprof.fields[2]), time, now)
            profiles.append((labels, time, sample[1][0]))
            plain += unpacked
    require(profiles, "no profiles received")
    return plain, lambda: [row for profile in profiles for row in rows_by_go(*profile)]


class OtlpDecoder:
    """A process of the Python that scripts/install-runtimes installs, started on first need."""

    def __init__(self):
        self.process, self.lock = None, threading.Lock()

    def decode(self, body):
        with self.lock:
            self.process = self.process or subprocess.Popen(
                [ROOT / "build/runtimes/otlp/bin/python3", "-I",
                 ROOT / "tests/support/otlp_decoder.py"],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            print(body.hex(), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

    def close(self):
        if self.process:
            self.process.communicate()
        self.process = None


def check_dictionary(tables):
    for name, table in tables.items():
        first = table[0] if table else None
        require(first == "" or first and all(value in (0, "0", "", []) for value in first.values()),
                f"{name}[0] is not the zero value")
        require(len({json.dumps(entry) for entry in table}) == len(table), f"{name} has duplicates")


def read_otlp(decoder, body, now):
    """The same for an ExportProfilesServiceRequest."""
    request = decoder.decode(body)
    require("error" not in request, request.get("error"))
    require("dictionary" in request, "missing profile metadata dictionary")
    require(len(body) <= BURST, "push rate limit exceeded", 429)
    tables, rows = request["dictionary"], []
    check_dictionary(tables)
    text = tables["string_table"]
    functions = [text[function["name_strindex"]] for function in tables["function_table"]]
    locations = [[functions[line["function_index"]] for line in location["lines"]]
                 for location in tables["location_table"]]
    stacks = [tuple(name for index in stack["location_indices"] for name in locations[index])[::-1]
              for stack in tables["stack_table"]]
    for resource in request["resource_profiles"]:
        pairs = resource["resource"]["attributes"]
        labels = {UNDOTTED.get(pair["key"], pair["key"].replace(".", "_")):
                  pair["value"]["string_value"] for pair in pairs}
        require(len(labels) == len(pairs), "duplicate attribute")
        for profile in (each for scope in resource["scope_profiles"] for each in scope["profiles"]):
            time = int(profile["time_unix_nano"])
            check_profile(labels, len(profile["samples"]), time, now)
            kind, unit = (text[profile["sample_type"][f"{key}_strindex"]]
                          for key in ("type", "unit"))
            for sample in profile["samples"]:
                require(len(sample["values"]) == 1, "sample values length mismatch")
                rows.append(Row(labels, kind, unit, stacks[sample["stack_index"]],
                                int(sample["values"][0]), time))
    return body, lambda: rows
