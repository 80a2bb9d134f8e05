"""Which events stat counts where, on made-up sysfs trees and scripted counters."""
import json
from pathlib import Path

import pytest

from support.pmus import add_pmu, hybrid_machine


@pytest.fixture
def rows(perf, scripted):
    def run(arguments, env=(), *keys):
        text = perf("stat", "-j", *arguments.split(), "true", env={**scripted, **dict(env)}).stderr
        found = [json.loads(line) for line in text.splitlines()]
        return [" ".join(str(row[key]) for key in keys) for row in found] if keys else found

    return run


@pytest.fixture
def machine(workdir):
    """Eight CPUs, of which the first six are online: two threads a core, and two sockets."""
    files = {"present": "0-7", "online": "0-5", "smt/active": 1}
    for cpu in range(6):
        files.update({f"cpu{cpu}/{name}": value for name, value in {
            "topology/physical_package_id": cpu // 4, "topology/core_id": cpu // 2 % 2,
            "topology/cluster_id": 9, "topology/thread_siblings_list": f"{cpu & 6}-{cpu | 1}",
            "cache/index0/level": 1, "cache/index0/shared_cpu_list": cpu,
            "cache/index1/level": 3, "cache/index1/shared_cpu_list": "0-5", "cache/index1/id": 7,
        }.items()})
    for name, value in files.items():
        path = workdir / "devices/system/cpu" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
    return {"SYSFS_PATH": str(workdir)}


@pytest.mark.parametrize("option, key, expected", [
    ("--per-cache", "cache", ["S0-D0-L3-ID7 2"]), ("--per-cluster", "cluster", ["S0-D0-CLS9 2"]),
    ("--per-cache=L1", "cache", ["S0-D0-L1-ID0 1", "S0-D0-L1-ID1 1"])])
def test_caches_and_clusters(rows, machine, option, key, expected):
    assert rows(f"-C 0,1 -e cs {option}", machine, key, "aggregate-number") == expected


@pytest.mark.parametrize("target, facts", [
    ("", {"num_cpus": 8, "num_cpus_online": 6, "num_cores": 3, "num_dies": 2, "num_packages": 2,
          "tool/smt_on/": 1, "has_pmem": 0, "target_cpu": 0, "core_wide": 0}),
    ("-C 0", {"num_cpus": 1, "target_cpu": 1, "core_wide": 0}), ("-C 0,1", {"core_wide": 1})])
def test_facts_of_the_machine(rows, machine, target, facts):
    found = rows(f"{target} -e {','.join(facts)}", machine)
    assert {row["event"]: float(row["counter-value"]) for row in found} == facts


def test_software_events_under_their_pmu(rows):
    assert rows("-e software/cpu-clock/,software/faults,name=f/", (), "event", "counter-value") == [
        "software/cpu-clock/ 2000.000000", "f 12345.000000"]


def test_the_term_cpu(perf, rows, workdir):
    assert rows("-C 0,1 -A -e cs/cpu=1/,cs/cpu=0,cpu=1/", (), "cpu") == ["1", "0", "1"]
    env = hybrid_machine(workdir)
    assert rows("-a -A -e cs/cpu=cpu_atom/,cycles/cpu=0/", env, "cpu", "event") == [
        "1 cs/cpu=cpu_atom/", "0 cpu_core/cycles,cpu=0/"]
    assert "another kind" in perf(
        "stat", "-e", "cpu_atom/cycles,cpu=0/", "true", env=env, status=129).stderr


def test_one_kind_of_core(perf, rows, workdir):
    env = hybrid_machine(workdir)
    assert rows("--cputype atom -e cs,{cycles,branches} -M IPC", env, "event") == [
        "cs", *(f"cpu_atom/{name}/" for name in ["cycles", "branches", "instructions", "cycles"])]
    for arguments, message in ("--cputype big", "kind 'big'"), ("-e cs --cputype atom", "precede"):
        assert message in perf("stat", *arguments.split(), "true", env=env, status=129).stderr


def test_one_of_several_pmus(rows, workdir):
    for number in 0, 1:
        env = add_pmu(workdir, f"uncore_imc_{number}", 20 + number, events={"reads": "event=4"})
    assert rows("--pmu-filter imc_1 --no-merge -e reads,cs", env, "event") == [
        "reads [uncore_imc_1]", "cs"]


def test_metrics_by_their_newer_names(rows):
    assert rows("--metric-only -M Rates,insn_per_cycle") == [{
        "cs_per_second": "339.00", "migrations_per_second": "4.50", "cycles_frequency": "3.00",
        "page_faults_per_second": "6172.50", "branch_frequency": "750.00",
        "insn_per_cycle": "1.50"}]


def test_each_cgroup_has_its_events_and_metrics(perf, rows):
    assert rows("-C 0 --for-each-cgroup ^/$,. -e cs,cycles", (), "event", "cgroup") == [
        "cs /", "cycles /", "cs .", "cycles ."]
    assert rows("-C 0 --for-each-cgroup /,. -M IPC --metric-only") == [
        {"cgroup": "/", "IPC": "1.50"}, {"cgroup": ".", "IPC": "1.50"}]
    for arguments, message in [("-a --for-each-cgroup ^absent$", "no cgroup"),
                               ("--for-each-cgroup /", "needs -a"),
                               ("-a -e cs -G / --for-each-cgroup /", "with -G")]:
        assert message in perf("stat", *arguments.split(), "true", status=129).stderr


def test_zeroes_can_be_hidden(rows):
    assert rows("--hide-zero-events -e target_cpu,cs", (), "event") == ["cs"]


def test_a_json_file_has_only_json(perf):
    perf("stat", "-j", "-o", "out", "-e", "faults", "true")
    assert json.loads(Path("out").read_text())["unit"] == ""
    perf("stat", "-j", "-o", "out", "--append", "-e", "faults", "true")
    lines = Path("out").read_text().splitlines()
    assert [next(iter(json.loads(line))) for line in lines] == [
        "counter-value", "started-on", "counter-value"]
    Path("out").rename("perf.out")
    ours = perf("results", "--json", ".").stdout
    Path("perf.out").write_text("\n".join([lines[0], "# started on Monday", lines[2]]))
    assert ours == perf("results", "--json", ".").stdout


@pytest.mark.parametrize("layout", ["-j", "-x,", "--scale"])
@pytest.mark.parametrize("option, scope", [
    ("--per-cache", "S0-D0-L3-ID7"), ("--per-cluster", "S0-D0-CLS9")])
def test_results_reads_caches_and_clusters(perf, scripted, machine, layout, option, scope):
    perf("stat", layout, option, "-C0,1", "-e", "cs", "-o", "perf.out", "true",
         env={**scripted, **machine})
    counter = json.loads(perf("results", "--json", ".").stdout)["runs"][0]["counters"][0]
    assert {scope, "cs", "1423"} <= set(map(str, counter.values()))
