"""stat's table, CSV and JSON, over counters whose values are scripted."""
import json
import os
import re
import subprocess

import pytest

STALLS = "task-clock,cycles,instructions,stalled-cycles-frontend,stalled-cycles-backend"
RATIOS = STALLS + ",branches,branch-misses,cache-references,cache-misses,bus-cycles"
LAYOUTS = {"table": [], "csv": ["-x,"], "json": ["-j"]}


@pytest.fixture(scope="session")
def german(once):
    def build(path):
        path.mkdir()
        if subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", path / "de_DE"],
                          capture_output=True).returncode:
            pytest.skip("localedef cannot build de_DE: the package locales is missing")

    return {"LOCPATH": str(once("locales", build)), "LC_ALL": "de_DE"}


def without_times(text):
    """Masks what depends on the real clock, and nothing else."""
    text = re.sub(r" *[\d.,]+(?= CPUs utilized|,CPUs utilized)", lambda m: re.sub(
        r"(^ *|(?<=,))\d+[.,]\d{3}$", " N", m[0]), text)
    text = re.sub(r'[\d.]+(?=, "metric-unit" : "CPUs utilized)', "N", text)
    text = re.sub(r"(?<=CPUs utilized) +", " ", text)
    return re.sub(r"\b\d[.,]\d{9}\b", "T", text)


def assert_same(perf, upstream, env, *arguments):
    ours = without_times(perf("stat", *arguments, env=env).stderr)
    for _ in range(50):
        theirs = without_times(upstream("stat", *arguments, env=env).stderr)
        # Upstream prints no interval at all if the command ends before it begins to wait.
        if "-I" not in arguments or re.search(r"\bT\b", theirs):
            break
    assert ours == theirs
    assert re.search(r"\d{3}|not counted", ours)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("arguments", [
    "", "-a", "-ddd", f"-e {RATIOS}", "--no-scale", "-g", "-e task-clock,{cycles,instructions}",
    *(f"{target} {interval} -e {STALLS}"
      for target in ["", "-C 0", "-a", "-a -A", "-a --per-core", "-a --per-die",
                     "-a --per-socket", "-a --per-node"]
      for interval in ["", "-I 9000"]),
])
def test_prints_what_upstream_prints(perf, upstream, scripted, layout, arguments):
    if "-e" not in arguments and os.path.exists("/sys/bus/event_source/devices/cpu/events/slots"):
        pytest.skip("upstream adds top-down events to the default ones on this CPU")
    assert_same(perf, upstream, {**scripted, "COUNTERS_RUNNING": "50"},
                *LAYOUTS[layout], *arguments.split(), "true")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_counters_that_never_ran(perf, upstream, scripted, layout):
    assert_same(perf, upstream, {**scripted, "COUNTERS_RUNNING": "0"},
                *LAYOUTS[layout], "-e", STALLS, "true")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("interval", [[], ["-I", "9000"]])
def test_per_thread_rows(perf, upstream, scripted, layout, interval):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        assert_same(perf, upstream, scripted, *LAYOUTS[layout], *interval, "--per-thread",
                    "-p", idle.pid, "-e", "task-clock,cycles", "true")


@pytest.mark.parametrize("flags", [[], ["--no-csv-summary"]])
def test_summary_after_intervals(perf, upstream, scripted, flags):
    assert_same(perf, upstream, scripted, "-x,", "-I", "9000", "--summary", *flags,
                "-e", "task-clock,cycles", "true")


@pytest.mark.parametrize("flags", [[], ["--no-big-num"]])
def test_table_follows_the_locale(perf, upstream, scripted, german, flags):
    assert_same(perf, upstream, {**scripted, **german}, *flags, "-e", STALLS, "true")
    table = perf("stat", *flags, "-e", STALLS, "true", env={**scripted, **german}).stderr
    assert (" 6000000000 " if flags else " 6.000.000.000 ") in table


def test_csv_and_json_ignore_the_locale(perf, scripted, german):
    env = {**scripted, **german}
    assert perf("stat", "-x,", "-e", "task-clock,cycles", "true", env=env).stderr.splitlines()[
        1] == "6000000000,,cycles,2000000000,100.00,3.000,GHz"
    row = json.loads(perf("stat", "-j", "-e", "task-clock", "true", env=env).stderr)
    assert (row["counter-value"], row["pcnt-running"]) == ("2000.000000", 100)


def test_repeat_prints_the_mean(perf, scripted):
    """The three runs count 6.0, 6.6 and 7.2 billion cycles."""
    arguments = ["stat", "-r3", "-e", "task-clock,cycles", "true"]
    assert perf(*arguments[:1], "-x,", *arguments[1:], env=scripted).stderr.splitlines()[
        1] == "6600000000,,cycles,5.25%,2000000000,100.00,3.000,GHz"
    table = perf(*arguments, env=scripted).stderr
    assert " Performance counter stats for 'true' (3 runs):\n" in table
    assert f"\n{6600000000:18}      {'cycles':32} #    3.000 {'GHz':23}  ( +-  5.25% )\n" in table


def test_run_table_lists_each_run(perf):
    table = perf("stat", "-r4", "--table", "--null", "true").stderr
    runs = [float(time) for time in re.findall(r"^ +([\d.]+) \([+-][\d.]+\) #+$", table, re.M)]
    mean = re.search(r"# Final result:\n +(\d+\.(\d+)) \+- [\d.]+ seconds time elapsed", table)
    assert len(runs) == 4
    assert sum(runs) / 4 == pytest.approx(float(mean[1]), abs=1.01 * 10 ** -len(mean[2]))


def test_intervals_are_differences(perf, scripted):
    lines = perf("stat", "-x,", "-I", "10", "--interval-count", "3", "--summary", "-e", "cycles",
                 "sleep", "100", env=scripted).stderr.splitlines()
    assert [line.split(",")[1] for line in lines] == ["6000000000"] * 3 + ["18000000000"]


def test_ratios_need_events_of_one_scope(perf, scripted):
    lines = perf("stat", "-x,", "-e", "cycles:u,instructions:k,instructions:u", "true",
                 env=scripted).stderr.splitlines()
    assert [line.split(",")[5] for line in lines] == ["", "", "1.50"]


def test_metric_only(perf, scripted):
    def shown(*layout):
        return perf("stat", *layout, "--metric-only", "-e", "task-clock,cycles,instructions",
                    "true", env=scripted).stderr

    assert shown("-x,") == "GHz,insn per cycle,\n3.000,1.50,\n"
    assert json.loads(shown("-j")) == {"GHz": "3.000", "insn per cycle": "1.50"}
    assert f"{'GHz':>20} {'insn per cycle':>20} \n{'3.000':>20} {'1.50 ':>20} \n" in shown()


def test_sums_follow_the_topology(perf, scripted, workdir):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if cpus != [0, 1]:
        pytest.skip("CPUs 0 and 1 are needed")
    for cpu, socket in [(0, 7), (1, 3)]:
        folder = workdir / f"devices/system/cpu/cpu{cpu}"
        (folder / "node2").mkdir(parents=True)
        (folder / "topology").mkdir()
        (folder / "topology/physical_package_id").write_text(f"{socket}\n")
        (folder / "topology/core_id").write_text("5\n")

    def rows(option):
        text = perf("stat", "-x,", "-C", "0,1", option, "-e", "cycles", "true",
                    env={**scripted, "SYSFS_PATH": str(workdir)}).stderr
        return [line.split(",")[:3] for line in text.splitlines()]

    assert rows("--per-core") == [["S3-D0-C5", "1", "6600000000"], ["S7-D0-C5", "1", "6000000000"]]
    assert rows("--per-node") == [["N2", "2", "12600000000"]]


def make_pmu(sysfs, pmu, files):
    for name, text in files.items():
        path = sysfs / "bus/event_source/devices" / pmu / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")


@pytest.fixture
def two_controllers(scripted, workdir):
    (workdir / "devices").symlink_to("/sys/devices")
    for number in range(2):
        make_pmu(workdir, f"uncore_imc_{number}", {
            "type": str(20 + number), "cpumask": "0", "format/event": "config:0-7",
            "events/reads": "event=1", "events/reads.unit": "MiB", "events/reads.scale": "0.25"})
    return {**scripted, "SYSFS_PATH": str(workdir)}


@pytest.mark.parametrize("arguments", [
    "-e imc/reads/", "-e reads,imc/event=2/ -a", "-e imc/reads/ -a --per-socket -x,",
    "-e {imc/reads/,imc/event=2/} -a -A"])
def test_an_event_of_several_pmus_has_one_row(perf, upstream, two_controllers, arguments):
    assert_same(perf, upstream, two_controllers, *arguments.split(), "true")


def test_what_is_not_merged(perf, two_controllers):
    def rows(*arguments):
        text = perf("stat", "-x,", *arguments, "true", env=two_controllers).stderr
        return [line.split(",")[0:3:2] for line in text.splitlines()]

    assert rows("-e", "reads,reads") == [["500500.00", "reads"]] * 2
    assert rows("--no-merge", "-e", "reads") == [
        ["250250.00", "reads [uncore_imc_0]"], ["250250.00", "reads [uncore_imc_1]"]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_cgroup_column(perf, upstream, scripted, layout):
    if " cgroup" not in open("/proc/mounts").read():
        pytest.skip("no cgroup file system is mounted")
    assert_same(perf, upstream, scripted, *LAYOUTS[layout], "-a", "-e", STALLS, "-G", "/", "true")


def metrics(perf, env, *arguments):
    return json.loads(perf("stat", "-j", "--metric-only", *arguments, "true", env=env).stderr)


def test_generic_metrics(perf, scripted):
    assert metrics(perf, scripted, "-M", "ipc,CPI,Branches,cache_miss_rate,TLB") == {
        "IPC": "1.50", "CPI": "0.67", "branch_miss_rate": "1.4", "branch_MPKI": "2.33",
        "cache_miss_rate": "7.5", "dtlb_miss_rate": "3.3", "itlb_MPKI": "1.22"}


def test_metrics_share_events(perf, scripted):
    def events(*flags):
        text = perf("stat", "-x,", *flags, "-M", "IPC,CPI", "true", env=scripted).stderr
        return [name for line in text.splitlines() if (name := line.split(",")[2])]

    assert events() == ["instructions", "cycles"]
    assert events("--metric-no-merge") == ["instructions", "cycles", "cycles", "instructions"]
