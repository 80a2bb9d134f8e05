"""The event language of -e."""
import os

import pytest

from support.pmus import ATOM_TYPE, add_pmu, attrs_of, hybrid_machine


@pytest.fixture
def server(workdir):
    for number in 0, 1:
        add_pmu(workdir, f"uncore_imc_{number}", 1001 + number, cpumask="0", events={
            "reads": "event=0x04,umask=0x03", "reads.unit": "MiB", "reads.scale": "6.103515625e-5",
            "writes": "event=0x04,umask=0x0c"})
    add_pmu(workdir, "wide", 1003, {"event": "config:0-7,32-35", "core": "config2:4-7"},
            events={"per-core": "event=0x1,core=?"})
    add_pmu(workdir, "soft", 1, {"event": "config:0-63"},
            events={"pages": "event=2", "pages.unit": "KiB", "pages.scale": "4"})
    return add_pmu(workdir, "cpu", 4, events={"mem-loads": "event=0xcd,umask=0x1,ldlat=3"})


@pytest.fixture
def tracefs(workdir):
    for number, name in enumerate(["sched/sched_switch", "sched/sched_wakeup", "mine/k"]):
        (workdir / "tracing/events" / name).mkdir(parents=True)
        (workdir / "tracing/events" / name / "id").write_text(f"{60000 + number}\n")
    return {"TRACEFS_PATH": str(workdir / "tracing")}


def first_requests(attrs):
    """Drops each request that only repeats a refused one with other flags."""
    codes = [(attr.get("type"), attr.get("config"), attr.get("config1")) for attr in attrs]
    return [attr for attr, code, before in zip(attrs, codes, [None, *codes]) if code != before]


def rows_of(perf, events, env=None):
    perf("stat", "-x;", "-o", "counts", "-e", events, "true", env=env)
    with open("counts") as counts:
        return [line.split(";") for line in counts if ";" in line]


def names_of(perf, events, env=None):
    return [row[2] for row in rows_of(perf, events, env)]


CACHES = ["L1-dcache", "l1i", "LLC", "Data-TLB", "iTLB", "bpu", "node"]


@pytest.mark.parametrize("events", [
    "cycles,instructions,cache-references,cache-misses,branches,branch-misses,bus-cycles,"
    "idle-cycles-frontend,stalled-cycles-backend,ref-cycles,cpu-cycles,branch-instructions",
    "cpu-clock,task-clock,faults,cs,migrations,minor-faults,major-faults,alignment-faults,"
    "emulation-faults,dummy,page-faults,context-switches,cpu-migrations",
    ",".join(f"{cache}{rest}" for rest in ["", "-loads", "-load-misses", "-miss"]
             for cache in CACHES),
    "l1d-write,LLC-misses-store,dTLB-prefetches,L1-icache-speculative-read-misses,node-store-refs",
    "cs:u,faults:k,cs:h,faults:G,cs:H,faults:p,cs:ppp,faults:uG,cs:I,faults:D,cs:e,faults:ukh,cs:",
    "{cs:k,faults}:u,named{cs,faults}:D,{cs:p,faults}:pe,{cs:G,faults}:k,{cs:H,faults}:G",
    "r1a8,rC0:u,cpu/r1a8/,cpu/r0x3c/k,cpu//,cpu/config=1,config1=2,config2=3/",
    "cpu/event=0xa8,umask=1,cmask=0x10,inv,edge=0/upp,cpu/config=1,umask=2/,wide/event=0x28f/",
    "mem-loads,cpu/event=1/,cpu/mem-loads/pp,cpu/event=2/,mem-loads/cmask=1/u",
    "wide/per-core,core=3/",
    "INST_RETIRED.ANY,br_inst_retired.near_call:u,cpu/l1d.replacement,cmask=2/k",
    "cs/period=5/u,faults/name=mine/,cs/config1=7/",
    "mem:0x1000,mem:4104/8:w,mem:0x2000:x,mem:0x3000/1:rw:u,mem:0x4000:u",
])
def test_attrs_are_upstreams(perf, upstream, server, events):
    ours = first_requests(attrs_of(perf, events, server, status=None))
    assert ours and ours == first_requests(attrs_of(upstream, events, server, status=None))


def test_names_are_upstreams(perf, upstream, server):
    events = "cs:u,{faults:k,dummy}:u,cs/period=9/u,cs/name='a,b=c'/,soft/pages/,user_time,r1a8"
    assert names_of(perf, events, server) == names_of(upstream, events, server)


def test_a_term_replaces_an_events_own_value(perf, server):
    """Upstream 6.1 asks for 3 | 4."""
    assert attrs_of(perf, "cpu/mem-loads,ldlat=4/", server)[0]["config1"] == 4
    assert attrs_of(perf, "cpu/ldlat=4,mem-loads/", server)[0]["config1"] == 4


def test_units_and_scales(perf, server):
    scaled, plain = rows_of(perf, "{soft/pages/,faults}", server)
    assert (float(scaled[0]), scaled[1]) == (4 * int(plain[0]), "KiB") and int(plain[0])


def test_spaces_and_case_are_forgiven(perf):
    assert names_of(perf, " CS , { faults:u,\tdummy } ,cs/ period = 5 , name = x /\r\n") == [
        "CS", "faults:u", "dummy", "x"]


def test_software_events_do_not_read_sysfs(perf, workdir):
    """Reading this PMU would block for ever."""
    env = add_pmu(workdir, "cpu_core", 4)
    (workdir / "devices/cpu_core/type").unlink()
    os.mkfifo(workdir / "devices/cpu_core/type")
    perf("stat", "-e", "task-clock,{cs,faults}:u,duration_time", "true", env=env, timeout=30)


def test_hybrid_cpus_get_an_event_for_each_kind_of_core(perf, workdir):
    env = hybrid_machine(workdir)
    events = "instructions:u,LLC-loads,r1a,cpu_atom/cycles/,inst_retired.nop,cs"
    assert names_of(perf, events, env) == [
        "cpu_core/instructions:u/", "cpu_atom/instructions:u/", "cpu_core/LLC-loads/",
        "cpu_atom/LLC-loads/", "cpu_core/r1a/", "cpu_atom/r1a/", "cpu_atom/cycles/",
        "cpu_core/inst_retired.nop/", "cs"]
    attrs = first_requests(attrs_of(perf, events, env))
    assert [(attr.get("type", 0), attr["config"]) for attr in attrs] == [
        (0, 4 << 32 | 1), (0, ATOM_TYPE << 32 | 1), (3, 4 << 32 | 2), (3, ATOM_TYPE << 32 | 2),
        (4, 0x1a), (ATOM_TYPE, 0x1a), (0, ATOM_TYPE << 32), (4, 0x2c0), (1, 3)]


def test_a_group_stays_on_one_pmu(perf, workdir):
    env = hybrid_machine(workdir)
    assert names_of(perf, "{cs,cycles,branches},{cs,cycles,inst_retired.nop}", env) == [
        "cs", "cpu_core/cycles/", "cpu_core/branches/", "cs", "cpu_atom/cycles/",
        "cpu_atom/branches/", "cs", "cpu_core/cycles/", "cpu_core/inst_retired.nop/"]
    refused = perf("stat", "-e", "{cpu_core/r1/,cpu_atom/r1/}", "true", env=env, status=129)
    assert "several kinds of core" in refused.stderr


@pytest.mark.parametrize("event", ["imc/reads/", "uncore_imc/reads/", "imc_*/reads/", "reads"])
def test_one_name_covers_numbered_pmus(perf, server, event):
    attrs = first_requests(attrs_of(perf, event, server))
    assert [(attr["type"], attr["config"]) for attr in attrs] == [(1001, 0x304), (1002, 0x304)]


def test_tracepoints(perf, tracefs):
    attrs = attrs_of(perf, "sched:*:u,mine:k,sched:sched_switch/period=2/", tracefs, status=None)
    assert (attrs[0]["type"], attrs[0]["config"], attrs[0]["exclude_kernel"]) == (2, 60000, 1)
    assert [attr["config"] for attr in first_requests(attrs)] == [60000, 60001, 60002, 60000]


@pytest.mark.parametrize("marked, message", [
    ("cs,>>>fualts", "unknown event 'fualts'"),
    ("cs,>>>", "expected an event"),
    ("cs,>>>,faults", "expected an event"),
    ("cs >>>faults", "expected ',' between events"),
    ("cs>>>}", "expected ',' between events"),
    ("{cs,faults>>>", "expected ',' or '}'"),
    ("{cs,>>>{faults}}", "groups cannot nest"),
    ("{>>>}", "expected an event"),
    ("cs:u>>>z", "unknown modifier 'z'"),
    ("inst_retired.any:>>>x", "unknown modifier 'x'"),
    ("cs:u>>>u", "given twice"),
    ("cs:>>>b", "not supported"),
    ("{cs:pp,faults}:>>>pp", "three levels"),
    ("cs/>>>perod=3/", "did you mean 'period'"),
    ("cs/>>>period=0/", "cannot be 0"),
    ("cs/>>>period/", "needs a value"),
    ("cs/>>>period=1k/", "needs a decimal or 0x number, not '1k'"),
    ("cs/>>>percore/", "not supported"),
    ("cs/name=>>>'a/", "not closed"),
    ("cs/name='é',>>>/", "expected a term"),
    ("cpu/event=1>>>", "expected '/'"),
    ("cpu/event=1,>>>umask=0x100/", "at most 255"),
    ("cpu/>>>event=0x10000000000000000/", "needs a decimal or 0x number"),
    ("cpu/>>>mem-load/", "did you mean 'mem-loads'"),
    ("cpu/mem-loads,>>>inst_retired.any/", "are two events"),
    ("wide/>>>per-core/", "needs a value for 'core'"),
    (">>>cpi/event=1/", "did you mean 'cpu'"),
    ("mem:>>>main", "expected an address"),
    ("mem:0x10/>>>0", "cannot be 0"),
    ("mem:0x10:w>>>x", "r, w, rw or x"),
    ("cs,>>>sched:sched_swich", "did you mean 'sched:sched_switch'"),
])
def test_an_error_marks_its_place(perf, server, tracefs, marked, message):
    events = marked.replace(">>>", "")
    stderr = perf("stat", "-e", events, "true", env={**server, **tracefs}, status=129).stderr
    assert message in stderr and stderr.count("\n") == 1
    assert f"at column {marked.index('>>>') + 1} of '{marked}'" in stderr


@pytest.mark.parametrize("typed, meant", [
    ("cyles:u", "cycles"), ("instrutions:uppp", "instructions"), ("task_clock:x", "task-clock"),
    ("LLC-laod-misses", "LLC-load-misses"), ("inst_retird.any:k", "inst_retired.any"),
    ("iTLB-stores", "dTLB-stores")])
def test_a_mistyped_event_gets_the_nearest_name(perf, server, tracefs, typed, meant):
    stderr = perf("stat", "-e", typed, "true", env={**server, **tracefs}, status=129).stderr
    assert f"unknown event '{typed.split(':')[0]}'; did you mean '{meant}'?" in stderr


def test_libpfm4_names(perf):
    attrs = attrs_of(perf, "perf::page-faults:u,{perf::cs,perf::task-clock}", None, "--pfm-events")
    assert [attr["config"] for attr in first_requests(attrs)] == [2, 3, 1]
    assert attrs[0]["exclude_kernel"] and "exclude_user" not in attrs[0]
    for events, message in ("no_such", "cannot encode 'no_such'"), ("{perf::cs", "lacks its '}'"):
        assert message in perf("stat", "--pfm-events", events, "true", status=129).stderr
