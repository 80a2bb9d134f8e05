"""perf list. A made-up tracefs keeps it from mounting the real one."""
import json
import re

import pytest

from support.pmus import add_pmu, hybrid_machine


@pytest.fixture
def machine(workdir):
    for name in "sched/sched_switch/id", "sched/enable", "irq/softirq_entry/id", "ftrace/x/format":
        (workdir / "tracing/events" / name).parent.mkdir(parents=True, exist_ok=True)
        (workdir / "tracing/events" / name).write_text("1\n")
    add_pmu(workdir, "power", 1001, events={
        "energy": "event=0x02", "energy.unit": "Joules", "energy.scale": "0.25"})
    return {**add_pmu(workdir, "cpu", 4, events={"mem-loads": "event=0xcd,umask=0x1"}),
            "TRACEFS_PATH": str(workdir / "tracing")}


@pytest.mark.parametrize("arguments", ["sw", "hw", "cache", "--no-desc pmu", "--raw-dump sw pmu"])
def test_output_is_upstreams(perf, upstream, machine, arguments):
    # Intel's tables have gained events since 6.1, and this one has not.
    env = {**machine, "PERF_CPUID": "AuthenticAMD-25-1-1"}
    # Upstream takes an event that it has no description of for one of the kernel's.
    ours, theirs = (re.sub(r"^  l2_request_g1.all_no_prefetch .*\n|\S*g1.all_no_prefetch\S* ", "",
                           tool("list", *arguments.split(), env=env).stdout, flags=re.M)
                    for tool in (perf, upstream))
    assert ours == theirs


def test_everything_is_listed_in_upstreams_order(perf, machine):
    text = perf("list", env=machine).stdout
    places = [text.index(part) for part in [
        "context-switches OR cs", "duration_time", "mem-loads OR cpu/mem-loads/", "power/energy/",
        "\ncache:\n  core_snoop_response", "\npipeline:\n", "rNNN", "mem:<addr>",
        "irq:softirq_entry", "\nMetric Groups:\n", "Summary:\n"]]
    assert places == sorted(places)


@pytest.mark.parametrize("word, names", [
    ("tracepoint", "irq:softirq_entry sched:sched_switch"), ("sched:*", "sched:sched_switch"),
    ("s-switch", ""), ("ENERG", "power/energy/"), ("_switch$", ""),
    ("d?switch", "sched:sched_switch"), ("task-cl", "task-clock"),
    ("br_misp_retired.near_[ct]", "br_misp_retired.near_call br_misp_retired.near_taken"),
    ("branch_MPKI", "branch_MPKI")])
def test_filters(perf, machine, word, names):
    assert perf("list", "--raw-dump", word, env=machine).stdout.split() == names.split()


def test_details(perf, machine):
    assert perf("list", "--details", "l1d.replacement", env=machine).stdout.splitlines() == [
        "", "cache:", f"  {'l1d.replacement':50}",
        "       [Cache lines brought into the L1 data cache]",
        "        cpu/event=0x51,period=2000003,umask=0x1/ "]


def test_json(perf, machine):
    entries = json.loads(perf("list", "--json", env=machine).stdout)
    events = {entry["EventName"]: entry for entry in entries if "EventName" in entry}
    assert events["power/energy/"] == {
        "Unit": "power", "EventName": "power/energy/", "EventType": "Kernel PMU event",
        "ScaleUnit": "0.25Joules", "Encoding": "power/event=0x02/"}
    assert events["page-faults"]["EventAlias"] == "faults"
    assert events["inst_retired.any"]["Topic"] == "pipeline"
    assert any(entry.get("MetricName") == "IPC" and entry["MetricExpr"] for entry in entries)
    assert json.loads(perf("list", "--json", "no-such-event", env=machine).stdout) == []


def test_deprecated_events_are_hidden(perf, machine):
    def listed(*flags):
        return perf("list", "--raw-dump", *flags, "useless_pref", env=machine).stdout

    assert (listed(), listed("--deprecated")) == ("", "l2_lines_out.useless_pref ")


def test_one_kind_of_core(perf, workdir):
    env = hybrid_machine(workdir)
    entries = json.loads(perf("list", "--json", "--cputype", "atom", "pmu", env=env).stdout)
    assert {entry["Unit"] for entry in entries} == {"cpu_atom"}
    assert "kind 'big'" in perf("list", "--cputype", "big", "pmu", env=env, status=129).stderr


def test_unreadable_tracepoints_stop_only_their_own_list(perf):
    env = {"TRACEFS_PATH": "absent"}
    everything = perf("list", env=env)
    assert "task-clock" in everything.stdout and "absent/events" in everything.stderr
    assert "absent/events" in perf("list", "tracepoint", env=env, status=255).stderr


def test_one_unit(perf, machine):
    def listed(unit):
        return perf("list", "--raw-dump", "--unit", unit, env=machine).stdout.split()

    assert listed("power") == ["power/energy/"]
    assert {"duration_time", "num_cpus"} < set(listed("tool"))
    assert {"cpu/mem-loads/", "IPC", "power/energy/", "task-clock"} & set(listed("cpu")) == {
        "cpu/mem-loads/", "IPC"}
    assert "'power'" in perf("list", "--unit", "powr", env=machine, status=129).stderr


def test_into_a_file(perf, workdir):
    assert perf("list", "-j", "-o", "events.json", "sw").stdout == ""
    assert (workdir / "events.json").read_text() == perf("list", "-j", "sw").stdout
