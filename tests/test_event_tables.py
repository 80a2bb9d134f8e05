"""The built-in tables of CPU events, and vendors' event files."""
import json
import re

import pytest

from support.pmus import AMD_FORMATS, INTEL_FORMATS, add_pmu, attrs_of, hybrid_machine
from support.runner import ROOT

TABLES = ROOT / "arch/x86/events"
KNOWN_TO_UPSTREAM = {
    "skylake": "GenuineIntel-6-5E-3", "skylake-server": "GenuineIntel-6-55-4",
    "cascade-lake": "GenuineIntel-6-55-7", "ice-lake": "GenuineIntel-6-7E-5",
    "ice-lake-server": "GenuineIntel-6-6A-6", "sapphire-rapids": "GenuineIntel-6-8F-8",
    "alder-lake-core": "GenuineIntel-6-97-2", "alder-lake-atom": "GenuineIntel-6-97-2",
    "zen2": "AuthenticAMD-23-31-0", "zen3": "AuthenticAMD-25-1-1",
}
ZEN4 = "AuthenticAMD-25-11-1"


def machine(root, cpuid):
    formats = AMD_FORMATS if "AMD" in cpuid else INTEL_FORMATS
    return {**add_pmu(root, "cpu", 4, formats), "PERF_CPUID": cpuid}


def names_in(table):
    return re.findall(r"^-?(\w\S*) ", (TABLES / f"{table}.txt").read_text(), re.M)


def listed_periods(perf, env, pmu):
    text = perf("list", "--details", "--deprecated", "pmu", env=env).stdout
    entries = re.findall(rf"^  (\S+) *\n(?: {{7}}(?! cpu\w*/).*\n)* +{pmu}/\S*period=(\w+)",
                         text, re.M)
    return {name: int(period, 0) for name, period in entries}


def listed_names(perf, env):
    """Upstream writes cpu/NAME/ for the events that it has no description of."""
    names = perf("list", "--raw-dump", "pmu", env=env).stdout.split()
    return sorted(name.removeprefix("cpu/").rstrip("/") for name in names)


@pytest.mark.parametrize("table", KNOWN_TO_UPSTREAM)
def test_every_event_encodes_as_upstream_does(perf, upstream, workdir, table):
    pmu = f"cpu_{table[-4:]}" if table.startswith("alder") else "cpu"
    env = machine(workdir, KNOWN_TO_UPSTREAM[table]) if pmu == "cpu" else hybrid_machine(workdir)
    names = names_in(table)
    assert listed_names(perf, env) == listed_names(upstream, env)
    periods = listed_periods(perf, env, pmu)
    assert periods == listed_periods(upstream, env, pmu)
    assert len(periods) >= len(names) - 1 or table.startswith("zen")
    # In parts, since a machine with counters needs a descriptor for each event.
    for start in range(0, len(names), 800):
        part = names[start:start + 800]
        events = ",".join(f"{pmu}/{name}/" for name in part)
        attrs = attrs_of(perf, events, env)
        assert len(attrs) >= len(part)
        assert distinct(attrs) == distinct(attrs_of(upstream, events, env))


def distinct(attrs):
    """Both tools ask again, with other flags, when the kernel refuses an event."""
    codes = [(attr["type"], attr.get("config"), attr.get("config1")) for attr in attrs]
    return [code for code, before in zip(codes, [None, *codes]) if code != before]


def test_zen4_agrees_with_libpfm4(perf, workdir):
    """Upstream 6.1 takes Zen 4 for Zen 3."""
    env = {**machine(workdir, ZEN4), "LIBPFM_FORCE_PMU": "amd64_fam19h_zen4"}
    pairs = {
        "ex_ret_instr": "RETIRED_INSTRUCTIONS",
        "ex_ret_brn_misp": "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
        "ls_not_halted_cyc": "CYCLES_NOT_IN_HALT",
        "ls_dispatch.store_dispatch": "LS_DISPATCH:STORE_DISPATCH",
        "op_cache_hit_miss.op_cache_miss": "OP_CACHE_HIT_MISS:OC_MISS",
        "de_no_dispatch_per_slot.backend_stalls": "DISPATCH_STALLS_1:BE_STALLS",
    }
    ours = distinct(attrs_of(perf, ",".join(pairs), env))
    assert ours == distinct(attrs_of(perf, ",".join(pairs.values()), env, "--pfm-events"))
    assert ours[-1] == (4, 0x100001ea0, None)
    assert len(attrs_of(perf, ",".join(names_in("zen4")), env)) >= len(names_in("zen4")) > 300


@pytest.mark.parametrize("cpuid, table", [
    ("GenuineIntel-6-9E-D", "skylake"), ("GenuineIntel-6-55-B", "cascade-lake"),
    ("GenuineIntel-6-8F", "sapphire-rapids"), ("GenuineIntel-6-97-5", "alder-lake-core"),
    ("GenuineIntel-6-BE-0", "alder-lake-atom"), ("AuthenticAMD-23-71-0", "zen2"),
    ("AuthenticAMD-25-50-0", "zen3"), ("AuthenticAMD-25-61-2", "zen4"),
    ("AuthenticAMD-23-8-2", None), ("AuthenticAMD-26-2-1", None), ("GenuineIntel-6-3F-2", None),
    ("GenuineIntel-15-55-4", None), ("nonsense", None),
])
def test_a_cpu_gets_its_own_table_or_none(perf, workdir, cpuid, table):
    listed = perf("list", "--raw-dump", "--deprecated", "pmu", env=machine(workdir, cpuid)).stdout
    assert sorted(listed.split()) == (sorted(names_in(table)) if table else [])


def test_every_description_is_of_an_event():
    events = {name for table in [*KNOWN_TO_UPSTREAM, "zen4"] for name in names_in(table)}
    assert set(names_in("descriptions")) - events == set()


VENDOR_EVENTS = [
    {"EventName": "STALLS.ANY", "EventCode": "0xA3", "UMask": "0x04", "CounterMask": "4",
     "Invert": "1", "EdgeDetect": "0", "MSRIndex": "0x00", "BriefDescription": "All\n\x1b[2J"},
    {"EventName": "OCR.READS", "EventCode": "0xB7, 0xBB", "UMask": "0x01",
     "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3FBFC00001"},
    {"EventName": "INST_RETIRED.ANY", "EventCode": "0x00", "UMask": "0x01"},
    {"EventName": "NEW.REGISTER", "EventCode": "0x2a", "MSRIndex": "0x3e0", "MSRValue": "0x1"},
    {"EventName": "UNC_M_CAS", "EventCode": "0x04", "Unit": "iMC"},
    {"MetricName": "IPC", "MetricExpr": "instructions / cycles"},
]


@pytest.fixture
def other_cpu(workdir):
    (workdir / "files").mkdir()
    return {**machine(workdir, "GenuineIntel-6-3F-2"), "PERF_EVENTS_PATH": "files"}


@pytest.mark.parametrize("content, encoding", [
    (VENDOR_EVENTS, "utf-8"), ({"Header": {}, "Events": VENDOR_EVENTS}, "utf-8-sig"),
    (VENDOR_EVENTS, "utf-16")])
def test_vendor_files(perf, workdir, other_cpu, content, encoding):
    (workdir / "files/core.json").write_text(json.dumps(content), encoding=encoding)
    assert distinct(attrs_of(perf, "stalls.any,ocr.reads,inst_retired.any", other_cpu)) == [
        (4, 0x48004a3, None), (4, 0x1b7, 0x3fbfc00001), (4, 0xc0, None)]
    listing = perf("list", "pmu", env=other_cpu).stdout
    assert "[All \\x1b[2J]" in listing and "unc_m_cas" not in listing
    assert "msr_3e0" in perf("stat", "-e", "new.register", "true", env=other_cpu, status=129).stderr


@pytest.mark.parametrize("separator, quote", [(",", ""), (",", '"'), (";", ""), ("; ", '"'),
                                              ("\t", "")])
def test_a_map_file_chooses_among_cpus(perf, workdir, other_cpu, separator, quote):
    for name, code in ("old", "0x11"), ("new", "0x22"):
        (workdir / f"files/{name}.json").write_text(
            json.dumps([{"EventName": "work", "EventCode": code}]))
    rows = ["Family-model Version Filename EventType", "GenuineIntel-6-3 V1 /old.json core",
            "GenuineIntel-6-3F V1 /old.json uncore",
            f"GenuineIntel-6-(3C|3F){'{1,2}' if quote else ''} V1 /new.json core"]
    (workdir / "files/mapfile.csv").write_text("".join(
        separator.join(quote + cell + quote for cell in row.split()) + "\r\n" for row in rows))
    assert distinct(attrs_of(perf, "work", other_cpu)) == [(4, 0x22, None)]
    unknown = {**other_cpu, "PERF_CPUID": "GenuineIntel-6-11-1"}
    assert "no row for" in perf("stat", "-e", "work", "true", env=unknown, status=129).stderr


@pytest.mark.parametrize("text, message", [
    (None, "files holds no .json files"), ('[\n{"EventName"', "files/core.json:2:"),
    ('[{"EventName": "work", "EventCode": "0xZZ"}]', "work: its EventCode is not a number"),
    ('[{"EventName": "work"}]', "work: it has no EventCode")])
def test_bad_vendor_files_are_named(perf, workdir, other_cpu, text, message):
    if text:
        (workdir / "files/core.json").write_text(text)
    assert message in perf("stat", "-e", "work", "true", env=other_cpu, status=129).stderr
    perf("stat", "-e", "task-clock", "true", env=other_cpu)
