"""The built-in tables of CPU events, and vendors' event files."""
import json
import platform
import re

import pytest

from support.event_tables import TABLES, digest_of, encodings, machine_of, names_in, read_digests
from support.pmus import AMD_FORMATS, INTEL_FORMATS, add_pmu, attrs_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tables are x86's")
ZEN4 = "AuthenticAMD-25-11-1"


def machine(root, cpuid):
    formats = AMD_FORMATS if "AMD" in cpuid else INTEL_FORMATS
    return {**add_pmu(root, "cpu", 4, formats), "PERF_CPUID": cpuid}


@pytest.mark.parametrize("table", TABLES)
def test_every_event_encodes_as_perf_7_3_does(perf, workdir, table):
    count, digest, dropped = read_digests()[table]
    names = sorted(set(names_in(table)) - set(dropped))
    ours = encodings(perf, *machine_of(workdir, table), names)
    assert (len(ours), digest_of(ours)) == (count, digest)


@pytest.mark.parametrize("table", [
    "skylake", "skylake-server", "cascade-lake", "ice-lake", "ice-lake-server", "sapphire-rapids",
    "alder-lake-core", "zen2", "zen3"])
def test_the_names_of_perf_6_1_still_work(perf, upstream, workdir, table):
    env, pmu = machine_of(workdir, table)
    listing = upstream("list", "--details", "--deprecated", "pmu", env=env).stdout
    names = re.findall(rf"^  (\S+) *\n(?: {{7}}(?! cpu\w*/).*\n)* +{pmu}/", listing, re.M)
    assert len(names) > 150
    assert len(encodings(perf, env, pmu, names)) == len(names)


def test_a_name_is_counted_on_each_of_three_kinds_of_core(perf, workdir):
    env, _ = machine_of(workdir, "arrow-lake-lowpower")
    assert distinct(attrs_of(perf, "br_inst_retired.cond", env)) == [
        (1000, 0x100000011c4, None), (1001, 0x7ec4, None), (1002, 0x7ec4, None)]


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
    ("GenuineIntel-6-8D-1", "tiger-lake"), ("GenuineIntel-6-AE-1", "granite-rapids"),
    ("GenuineIntel-6-B5-0", "meteor-lake-core"), ("GenuineIntel-6-C6-2", "arrow-lake-core"),
    ("AuthenticAMD-23-8-2", "zen1"), ("AuthenticAMD-23-20-1", "zen1"),
    ("AuthenticAMD-26-44-0", "zen5"), ("AuthenticAMD-26-70-0", "zen5"),
    ("AuthenticAMD-26-80-0", "zen6"), ("AuthenticAMD-21-2-0", None), ("GenuineIntel-6-3F-2", None),
    ("GenuineIntel-15-55-4", None), ("nonsense", None),
])
def test_a_cpu_gets_its_own_table_or_none(perf, workdir, cpuid, table):
    listed = perf("list", "--raw-dump", "--deprecated", "pmu", env=machine(workdir, cpuid)).stdout
    assert sorted(listed.split()) == (sorted(names_in(table)) if table else [])


@pytest.mark.parametrize("event", ["uops.none", "uops.none:u", "cpu/uops.none/"])
@pytest.mark.parametrize("cpuid, advised", [("GenuineIntel-6-3F-2", True), (ZEN4, False)])
def test_an_unknown_event_without_a_table_names_the_variable(perf, workdir, event, cpuid, advised):
    message = perf("stat", "-e", event, "true", env=machine(workdir, cpuid), status=129).stderr
    assert ("PERF_EVENTS_PATH" in message) == advised


def test_every_description_is_of_an_event():
    events = {name for table in TABLES for name in names_in(table)}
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


def test_a_map_file_chooses_among_kinds_of_core(perf, workdir, other_cpu):
    env = {**other_cpu, **machine_of(workdir / "hybrid", "arrow-lake-lowpower")[0]}
    with open("files/mapfile.csv", "w") as rows:
        for code, kind in enumerate(["LowPower_Atom", "Atom", "Core"], 1):
            (workdir / f"files/{kind}.json").write_text(
                json.dumps([{"EventName": "work", "EventCode": code}]))
            rows.write(f"GenuineIntel-6-C5,V1,/{kind}.json,hybridcore,0x20,0x000002,{kind}\n")
    assert distinct(attrs_of(perf, "work", env)) == [
        (1000, 3, None), (1001, 2, None), (1002, 1, None)]


@pytest.mark.parametrize("text, message", [
    (None, "files holds no .json files"), ('[\n{"EventName"', "files/core.json:2:"),
    ('[{"EventName": "work", "EventCode": "0xZZ"}]', "work: its EventCode is not a number"),
    ('[{"EventName": "work"}]', "work: it has no EventCode")])
def test_bad_vendor_files_are_named(perf, workdir, other_cpu, text, message):
    if text:
        (workdir / "files/core.json").write_text(text)
    assert message in perf("stat", "-e", "work", "true", env=other_cpu, status=129).stderr
    perf("stat", "-e", "task-clock", "true", env=other_cpu)
