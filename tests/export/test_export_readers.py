"""Exports of real recordings, judged by pprof, speedscope's schema and samply."""
import json
import os
import re
import shutil
import subprocess
import tarfile
from collections import Counter

import jsonschema
import pytest

from support.exports import READERS, export, exported_stacks, firefox_frames, firefox_name
from support.reports import rows
from support.runner import BUILD, PERF, ROOT, Runner

SPEEDSCOPE_VERSION = "1.25.0"
SOURCE = ROOT / "tests/programs/inlined.cc"


@pytest.fixture
def recording(once, program):
    def make(path):
        binary = program("inlined.cc", "-O2")
        Runner(PERF, path.parent)("record", "-o", path, "-N", "-e", "cpu-clock:u", "-F", 5000,
                                  "--call-graph", "auto", "sh", "-c", f"{binary}; {binary} 2")

    return once("export/perf.data", make)


def line_of(comment):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                if line.endswith(comment))


def without_parameters(costs):
    """An export tells overloads apart by their parameters, and a report by their rows."""
    merged = Counter()
    for name, cost in costs.items():
        merged[name.partition("(")[0]] += cost
    return merged


def reported_periods(perf, recording):
    """Self costs, by the names that an export has for them."""
    periods = Counter()
    for row in rows(perf("report", "-i", recording, "--stdio", "--no-children", "-g", "none",
                         "-F", "period,dso,sym", "-t", "\t").stdout):
        period, binary, name = (cell.strip() for cell in row.split("\t"))
        is_address = re.fullmatch(r"\[.\] (0x[0-9a-f]+|0+)", name)
        periods[f"[{binary.strip('[]')}]" if is_address else name[4:]] += int(period)
    assert periods["outermost"] and len(periods) > 3
    return without_parameters(periods)


@pytest.mark.parametrize("form", READERS)
def test_self_costs_are_the_reports(perf, recording, form):
    costs = Counter()
    for stack, weight in exported_stacks(perf, form, "-i", recording, "--no-inline").items():
        costs[stack[-1].replace("\\x3b", ";")] += weight
    assert without_parameters(costs) == reported_periods(perf, recording)


def test_formats_agree_on_inlined_stacks(perf, recording):
    first, *others = (exported_stacks(perf, form, "-i", recording, "--inline") for form in READERS)
    assert any(stack[-4:] == ("main", "outermost", "middle", "innermost") for stack in first)
    assert others == [first] * 3


def test_go_tool_pprof(perf, recording):
    if not shutil.which("go"):
        pytest.skip("go is not installed")

    def pprof(*options):
        done = subprocess.run(["go", "tool", "pprof", "-unit=ns", "-nodefraction=0", *options,
                               "out.pb.gz"], capture_output=True, text=True, check=True,
                              env={**os.environ, "HOME": os.getcwd()})
        assert not done.stderr
        return done.stdout

    def top(*options):
        found = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +\d+(?:ns)? +\S+% +(.*)$",
                           pprof("-top", *options), re.M)
        return +Counter({name: int(cost) for cost, name in found})

    perf("export", "--format", "pprof", "-i", recording, "-o", "out.pb.gz")
    assert without_parameters(top("-noinlines")) == reported_periods(perf, recording)
    assert f"innermost {SOURCE}:{line_of('the hot line')} (inline)" in top("-lines")
    assert "File: inlined\nBuild ID: " in pprof("-top")
    assert re.search(r"\dns +\d+:\s+sink \+= i; // the hot line", pprof("-list", "^innermost"))


@pytest.fixture
def speedscope_schema():
    package = BUILD / f"speedscope-{SPEEDSCOPE_VERSION}.tgz"
    if not package.exists():
        if not shutil.which("npm"):
            pytest.skip("npm is not installed, and the schema comes from speedscope's package")
        done = subprocess.run(["timeout", "60", "npm", "pack", "--fetch-retries=0",
                               f"speedscope@{SPEEDSCOPE_VERSION}"], capture_output=True, text=True)
        if done.returncode:
            pytest.skip(f"npm cannot fetch speedscope: {done.stderr[:200]}")
        os.replace(shutil.copy(package.name, f"{package}.part"), package)
    with tarfile.open(package) as archive:
        return json.load(archive.extractfile("package/dist/release/file-format-schema.json"))


def test_speedscope_schema(perf, recording, speedscope_schema):
    document = json.loads(export(perf, "speedscope", "-i", recording))
    jsonschema.validate(document, speedscope_schema)
    document["profiles"][0]["unit"] = "furlongs"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, speedscope_schema)


def test_firefox_lines_and_inline_depths(perf, recording):
    expected = [("outermost", line_of("the outer call"), 0),
                ("middle", line_of("the middle call"), 1),
                ("innermost", line_of("the hot line"), 2)]
    assert any(
        [(firefox_name(thread, frame), thread["frameTable"]["line"][frame],
          thread["frameTable"]["inlineDepth"][frame])
         for frame in firefox_frames(thread, node)[-3:]] == expected
        and str(SOURCE) in thread["stringArray"]
        for thread in json.loads(export(perf, "firefox", "-i", recording))["threads"]
        for node in thread["samples"]["stack"])


def shape(value, path=""):
    """The kinds of value at each path. Null may stand anywhere."""
    if isinstance(value, dict):
        return {(path, "object")}.union(*(shape(value[key], f"{path}.{key}") for key in value))
    if isinstance(value, list):
        return {(path, "array")}.union(*(shape(item, path + "[]") for item in value))
    kinds = {int: "number", float: "number", str: "string", bool: "boolean", type(None): "null"}
    return {(path, kinds[type(value)])}


def test_firefox_has_samplys_structure(perf, recording):
    samply = os.environ.get("SAMPLY") or shutil.which("samply")
    if not samply:
        pytest.skip("samply is not installed; name it with SAMPLY")
    subprocess.run([samply, "import", "--save-only", "-o", "theirs.json", recording], check=True,
                   capture_output=True, env={"HOME": os.getcwd()})
    with open("theirs.json") as file:
        theirs = json.load(file)
    ours = json.loads(export(perf, "firefox", "-i", recording))
    versions = [each["meta"]["preprocessedProfileVersion"] for each in (ours, theirs)]
    if versions[0] < versions[1]:
        pytest.skip(f"this samply writes the later version {versions[1]} of the format")
    assert versions[0] == versions[1]
    ours["meta"].pop("extra", None)  # Our notes, which the format allows and samply has none of.
    # Each writes markers of its own kinds.
    our_shape, their_shape = ({(path, kind) for path, kind in shape(document)
                               if not re.search(r"marker.*\[\]", path)}
                              for document in (ours, theirs))
    assert {path for path, _ in our_shape} == {path for path, _ in their_shape}
    always_null = {path for path, _ in their_shape} - {path for path, kind in their_shape
                                                       if kind != "null"}
    assert {(path, kind) for path, kind in our_shape - their_shape
            if kind != "null" and path not in always_null} == set()
    library, their_library = ([each for each in document["libs"] if each["name"] == "inlined"]
                              for document in (ours, theirs))
    assert library == their_library != []
    counts = [sum(thread["samples"]["length"] for thread in document["threads"])
              for document in (ours, theirs)]
    assert counts[0] == counts[1]
