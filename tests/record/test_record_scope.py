"""Buffers for each thread, and what is recorded of cgroups, namespaces, mappings and build ids."""
import os
import re
from pathlib import Path

import pytest

from support.recorder import PIPES, errands_in, fake_pmu, finish, opened, without_privileges
from support.reports import samples_by

pytest_plugins = ["support.recorder_fixtures"]
RECORD = ("record", "-N", "-o", "perf.data")


def shown(perf, kind):
    text = perf("script", "-i", "perf.data", f"--show-{kind}-events").stdout
    return re.findall(r"PERF_RECORD_.*(?:\n\t\t.*)*", text)


def own_cgroup():
    rows = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    paths = {controllers: path for _, controllers, path in rows}
    return paths.get("perf_event") or paths[""]


@pytest.mark.parametrize("stacks", ["no", "auto"])
def test_per_thread_has_each_running_thread_and_no_later_one(perf, running, control, background,
                                                             stacks):
    recorder = background(perf.start(*RECORD, "-D", "-1", control.option, "--per-thread",
                                     "--call-graph", stacks, "-p", str(running.process.pid)))
    control.send("enable")
    running.run("awnc")
    buffers = Path(f"/proc/{recorder.pid}/maps").read_text().count("[perf_event]")
    control.send("stop")
    finish(recorder)
    assert buffers == (4 if stacks == "auto" else 2)
    assert errands_in(perf) == {"first", "in_worker"}


def test_per_thread_binds_to_no_cpu_unless_whole_cpus_are_asked_for(perf, program):
    calls = opened(perf, {}, "--per-thread")
    assert [(call["cpu"], call["inherit"]) for call in calls] == [(-1, 0)]
    done = perf(*RECORD, "--per-thread", "-a", "--synth=no", "true", env=fake_pmu(program))
    assert "-a overrides --per-thread" in done.stderr


@pytest.mark.parametrize("options", [[], ["--call-graph", "auto"], ["--off-cpu", "-e", "dummy"]])
def test_samples_and_waits_name_their_cgroup(perf, running, control, background, options):
    recorder = background(perf.start(*RECORD, "-D", "-1", control.option, "--all-cgroups", *options,
                                     "-p", str(running.process.pid)))
    control.send("enable")
    running.run("wn")
    control.send("stop")
    finish(recorder)
    assert set(samples_by(perf, "perf.data", "cgroup")) == {own_cgroup()}


def test_an_old_kernel_is_named_as_the_reason_for_no_cgroups(perf, program):
    done = perf(*RECORD, "--all-cgroups", "true", status=255,
                env={**fake_pmu(program), "FAKE_PMU_KERNEL": "5.4"})
    assert "needs Linux 5.7" in done.stderr


def test_namespaces_of_running_threads_and_of_changes(perf, running):
    if os.geteuid():
        pytest.skip("some of these options need root")
    ours = f"{os.stat('/proc/self/ns/uts').st_ino:#x}"
    perf(*RECORD, "--namespaces", "-p", str(running.process.pid), "true")
    assert {re.search(r"/(\d+) - .*uts: \d+/(\w+)", record, re.S).groups()
            for record in shown(perf, "namespace")} == {
        (str(running.process.pid), ours), (str(running.worker_tid), ours)}
    perf(*RECORD, "--namespaces", "unshare", "--uts", "true")
    assert [ours in record for record in shown(perf, "namespace")] == [True, False]


def test_namespaces_say_what_privilege_they_need(perf):
    done = perf(*RECORD, "--namespaces", "true", status=255, prefix=without_privileges())
    assert "recording namespaces needs CAP_PERFMON" in done.stderr


@pytest.mark.parametrize("options, address, source, maps", [
    ("-d", True, True, 1), ("-d --no-data-mmap", True, True, 0),
    ("--sample-mem-info", False, True, 0), ("--data-mmap", False, False, 1)])
def test_the_parts_of_data_can_be_chosen_one_by_one(perf, options, address, source, maps):
    call = opened(perf, {}, *options.split())[0]
    assert (bool(call["sample_type"] & 1 << 3), bool(call["sample_type"] & 1 << 15),
            call["mmap_data"]) == (address, source, maps)


@pytest.mark.parametrize("kinds, expected", [
    ("no", set()), ("task", {"COMM"}), ("mmap", {"COMM", "MMAP2"}), ("cgroup", {"CGROUP"}),
    ("task,cgroup", {"COMM", "CGROUP"}), ("all", {"COMM", "MMAP2", "CGROUP"})])
def test_synth_chooses_what_is_listed(perf, running, kinds, expected):
    perf(*RECORD, "--all-cgroups", "--synth", kinds, "-p", str(running.process.pid), "true")
    counts = perf("report", "-i", "perf.data", "--stats").stdout
    assert set(re.findall(r" (COMM|MMAP2|CGROUP) events", counts)) == expected


@pytest.mark.parametrize("options, setting, in_mappings", [
    (["--buildid-mmap"], "no-mmap", True), ([], "mmap", True),
    (["--no-buildid-mmap"], "cache", False), ([], "no-mmap", False)])
def test_build_ids_are_listed_and_cached_wherever_they_go(perf, running, program, options, setting,
                                                          in_mappings):
    perf("config", f"record.build-id={setting}")
    perf("record", "--all-user", "-o", "perf.data", *options, "-p", running.process.pid, "true")
    name = program("errands.c").name
    [mapping] = [record for record in shown(perf, "mmap") if record.endswith(name)]
    assert bool(re.search(r"<[0-9a-f]{40}>", mapping)) == in_mappings
    assert ("build_id: 1" in perf("evlist", "-v", "-i", "perf.data").stdout) == in_mappings
    assert name in perf("buildid-list", "-i", "perf.data").stdout
    assert name in perf("buildid-cache", "--list").stdout


def test_threads_enlarge_the_buffers_and_pin_perf_but_not_the_command(perf, background):
    allowed = os.sched_getaffinity(0)
    recorder = background(perf.start(*RECORD, f"--threads=0/{max(allowed)}", "sh", "-c",
                                     "echo $$; exec cat", **PIPES))
    command = int(recorder.stdout.readline())
    assert os.sched_getaffinity(recorder.pid) == {max(allowed)}
    assert os.sched_getaffinity(command) == allowed
    start, end = re.search(r"^(\w+)-(\w+) .*\[perf_event\]",
                           Path(f"/proc/{recorder.pid}/maps").read_text(), re.M).groups()
    finish(recorder)
    assert Path("perf.data").is_file()
    if os.geteuid() == 0 and os.cpu_count() <= 64:
        assert int(end, 16) - int(start, 16) > 4 << 20


@pytest.mark.parametrize("kernel", [None, "6.18"])
def test_deferred_stacks_are_whole_and_older_kernels_walk_at_once(perf, program, kernel):
    env = {**fake_pmu(program), "FAKE_PMU_KERNEL": kernel} if kernel else {}
    perf(*RECORD, "-e", "cpu-clock", "--call-graph", "fp,64,defer",
         program("errands.c", "-O0"), "a", env=env)
    attr = perf("evlist", "-v", "-i", "perf.data").stdout
    release = tuple(map(int, re.findall(r"\d+", kernel or os.uname().release)[:2]))
    assert ("defer_callchain: 1, defer_output: 1" in attr) == (release >= (6, 19))
    assert "sample_max_stack: 64" in attr
    assert re.search(r" first\n.* run_errand\n.* main\n",
                     perf("script", "-i", "perf.data", "-F", "ip,sym").stdout)
