"""The attrs that record's options give, and the command lines of programs that call record."""
import os
import re
import signal
import time
from pathlib import Path

import pytest

from support.recorder import Control, errands_in, fake_pmu, finish, opened, sample_count

pytest_plugins = ["support.recorder_fixtures"]
RECORD = ("record", "-N", "-o", "perf.data")


def attrs(tool, path="perf.data"):
    """For each event, its fields as evlist -v prints them."""
    text = tool("evlist", "-v", "-i", path).stdout
    return [dict(re.findall(r"(\w+)(?: \})?: ([\w|]+)(?:,|$)", line))
            for line in text.splitlines() if "sample_type" in line]


@pytest.mark.parametrize("options", [
    "-s -W -T -k mono --switch-events --all-user --sample-cpu",
    "-d --phys-data --data-page-size --code-page-size --transaction --no-period --all-kernel",
    "-g --user-callchains --user-regs=ax,SP -I --no-timestamp",
    "--call-graph fp,9 --kernel-callchains",
    "-D 1",
    "--per-thread -T --namespaces --all-cgroups",
    "--call-graph lbr",
    "-j any_call,u,save_type --sample-identifier -e cycles,branches",
    "-e cycles,branches/branch_type=cond/",
    "-e {cycles,cs}:S --running-time -g",
    "-e cs/period=5,time=0,call-graph=dwarf,stack-size=64/,faults/max-stack=4,no-inherit/",
    "-e mem:0x1000:w,faults/freq=7,overwrite/",
])
def test_attrs_equal_upstreams(perf, upstream, program, options):
    if os.geteuid():
        pytest.skip("some of these options need root")
    found = []
    for tool in perf, upstream:
        tool(*RECORD, "-B", "--no-bpf-event", *options.split(), "true", env=fake_pmu(program))
        found.append(attrs(perf))
    if "cycles" in options:
        # These may be multiplexed, so ours keep their times, and a dummy to hold them against.
        assert found[0].pop()["config"] == "0x9"
        for ours, theirs in zip(*found):
            assert set(ours.pop("read_format").split("|")) == {
                "TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", *theirs.pop("read_format").split("|")}
            for attr in ours, theirs:
                attr["sample_type"] = re.sub(r"\|ID(ENTIFIER)?\b", "", attr["sample_type"])
    assert found[0] == found[1] != []


def test_with_chosen_cpus_mappings_are_tracked_on_all(perf, program):
    calls = opened(perf, fake_pmu(program), "-C", "0", "-e", "cs")
    assert [call["cpu"] for call in calls if not call["mmap"]] == [0]
    assert len({call["cpu"] for call in calls if call["mmap"]}) == os.cpu_count()


def test_cgroups_go_to_the_events_in_order(perf, program):
    if not re.search(r" cgroup2 |perf_event", Path("/proc/self/mounts").read_text()):
        pytest.skip("no cgroup file system is mounted")
    calls = opened(perf, fake_pmu(program), "-a", "-e", "cs,faults,cpu-clock", "-G", "/,,/")
    assert {call["config"] for call in calls if call["flags"] & 4} == {3, 0}
    done = perf(*RECORD, "-a", "-e", "cs", "-G", "absent", "true", env=fake_pmu(program),
                status=255)
    assert "cannot open the cgroup 'absent'" in done.stderr
    done = perf(*RECORD, "-a", "-e", "cycles", "-G", "/", "true", status=255,
                env={**fake_pmu(program), "FAKE_PMU_NO_CONTROLLER": "1"})
    assert "'cycles': the cgroup '/' lacks the perf_event controller" in done.stderr
    assert done.stderr.count("\n") == 1


def test_a_weak_group_that_does_not_fit_is_split(perf, program):
    env = {**fake_pmu(program), "FAKE_PMU_GROUP_LIMIT": "2"}
    perf(*RECORD, "-e", "{cycles,instructions,branches}", "true", env=env, status=255)
    calls = opened(perf, env, "-e", "{cycles,instructions,branches}:W")
    assert {call["config"] for call in calls} == {0, 1, 4}
    assert {(call["group_fd"], call["enable_on_exec"]) for call in calls} == {(-1, 1)}


def test_branch_recordings_say_so_in_their_header(perf, program):
    perf(*RECORD, "-b", "-n", "true", env=fake_pmu(program))
    assert "contains samples with branch stack" in perf(
        "report", "-i", "perf.data", "--header-only").stdout


@pytest.mark.parametrize("reader", ["perf", "upstream"])
def test_leader_sampling_reads_the_members(request, perf, program, reader):
    done = perf(*RECORD, "-e", "{cpu-clock,task-clock}:uS", program("errands.c"), "aa")
    assert done.stderr.count("not measured in threads and processes that start later") == 1
    text = request.getfixturevalue(reader)("script", "-i", "perf.data", "-F", "period,event").stdout
    total = {name: sum(map(int, re.findall(rf"(\d+) +{name}", text)))
             for name in ("cpu-clock", "task-clock")}
    assert total["task-clock"] == pytest.approx(total["cpu-clock"], rel=0.2)
    assert total["task-clock"] > 20e6


def test_times_come_from_the_chosen_clock(perf, program):
    before = time.clock_gettime(time.CLOCK_MONOTONIC)
    perf(*RECORD, "-k", "1", program("errands.c"), "a")
    times = re.findall(r"[\d.]+", perf("script", "-i", "perf.data", "-F", "time").stdout)
    assert before < float(times[0]) < float(times[-1]) < time.clock_gettime(time.CLOCK_MONOTONIC)


def test_switches_and_counts_without_samples(perf, upstream):
    done = perf(*RECORD, "-n", "-s", "--switch-events", "sh", "-c", "sleep 0.01; exit")
    counts = upstream("report", "-i", "perf.data", "--stats").stdout
    assert sample_count(done.stderr) == 0
    assert " SWITCH events" in counts and " READ events" in counts


@pytest.mark.parametrize("config, options, stack_size", [
    ("[call-graph]\nrecord-mode = dwarf\ndump-size = 1024", "-g", "1024"),
    ("[record]\ncall-graph = dwarf,512", "-g", "512"),
    ("[call-graph]\ndump-size = 1024", "--call-graph=dwarf", "1024"),
    ("[call-graph]\nrecord-mode = dwarf", "--call-graph=fp", None),
    ("[call-graph]\nrecord-mode = dwarf", "-q", None),
])
def test_perfconfig_chooses_what_g_means(perf, config, options, stack_size):
    Path(".perfconfig").write_text(config)
    perf(*RECORD, options, "true")
    assert attrs(perf)[0].get("sample_stack_user") == stack_size


def test_a_wrong_setting_is_named_with_its_line(perf):
    Path(".perfconfig").write_text("[record]\nbuild-id = never\n")
    assert ".perfconfig:2" in perf(*RECORD, "true", status=255).stderr


@pytest.mark.parametrize("name, value", [("aio", "2"), ("debuginfod", "system")])
def test_a_setting_without_effect_is_named(perf, name, value):
    Path(".perfconfig").write_text(f"[record]\n{name} = {value}\n")
    assert f".perfconfig:2: record.{name} has no effect" in perf(*RECORD, "true").stderr
    assert perf(*RECORD, "-q", "true").stderr == ""


def test_flamegraph_rs(perf, program):
    done = perf("record", "-F", "997", "--call-graph", "dwarf,64000", "-g", "-z=3", "-o",
                "perf.data", program("errands.c", "-fomit-frame-pointer"), "aa")
    assert "compressed" in done.stderr
    assert "level = 3" in perf("report", "-i", "perf.data", "--header-only").stdout
    assert attrs(perf)[0]["sample_stack_user"] == "64000"
    stacks = perf("script", "--force", "--no-inline", "-i", "perf.data").stdout
    assert re.search(r" first\+.*\n(.* run_errand\+.*\n)?.* main\+", stacks)


@pytest.mark.parametrize("ending", ["stop", "SIGTERM"])
def test_hotspot(perf, running, background, control, ending):
    help_text = perf("record", "--help").stdout
    assert "--switch-events" in help_text and "--sample-cpu" in help_text
    recorder = background(perf.start(
        "record", "-o", "perf.data", "--call-graph", "dwarf,8192", "--event", "cycles", "--aio",
        "-z", "--compression-level=5", "--sample-cpu", "--mmap-pages", "16M", "--switch-events",
        "--pid", f"{running.process.pid},{running.process.pid}", "-D", "-1",
        *Control.option.split("=")))
    control.send("enable", "\n\0")
    running.run("aw")
    if ending == "stop":
        control.send("stop", "\n\0")
    else:
        recorder.terminate()
    finish(recorder, 0 if ending == "stop" else -signal.SIGTERM)
    assert errands_in(perf) == {"first", "in_worker"}


def test_hotspot_with_its_scheduler_tracepoint(perf):
    mount = 'mount -t tracefs none /sys/kernel/tracing 2>/dev/null; exec "$@"'
    if os.geteuid() or "tracefs" not in Path("/proc/filesystems").read_text():
        pytest.skip("tracepoints need root and tracefs")
    perf(*RECORD, "--event", "cycles", "--switch-events", "--event", "sched:sched_switch",
         "--exclude-perf", "sleep", "0.01", prefix=["unshare", "-m", "sh", "-c", mount, "sh"])
    assert "prev_comm=sleep" in perf("script", "-i", "perf.data").stdout


def test_jmh_perfasm(perf, program):
    probe = perf("record", "-q", "--event", "cycles", "-o", "-", "echo", "1", text=False)
    assert probe.stdout.startswith(b"PERFILE2") and probe.stderr == b"1\n"
    for frequency in "1000", "max":
        perf("record", "--freq", frequency, "--event", "cycles", "--output", "perf.bin",
             program("errands.c"), "a")
        done = perf("script", "--fields", "time,event,ip,sym,dso", "--input", "perf.bin")
        assert re.search(r"^ *\d+\.\d+: +[\w:-]+: +[0-9a-f]+ first \(/.*errands\)$", done.stdout,
                         re.M)


def test_rustc_perf(perf, program):
    perf("record", "--call-graph=dwarf", "--output=perf", "--freq=299",
         "--event=cycles:u,instructions:u", program("errands.c"), "aa", env=fake_pmu(program))
    text = perf("script", "-i", "perf").stdout
    assert set(re.findall(r"\d+ +(\w+:u):", text)) == {"cycles:u", "instructions:u"}
    assert " main+" in text
