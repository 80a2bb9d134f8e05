"""What is given up when a kernel or a PMU refuses an event, on models of their refusals."""
import os
import re
import resource

import pytest

from support.pmus import add_pmu
from support.recorder import fake_pmu, opened, without_privileges
from support.runner import BUILD, Runner

RECORD = ("record", "-o", "perf.data")
FORMAT_LOST = 16
WEIGHT, WEIGHT_STRUCT = 1 << 14, 1 << 24
CPUIDS = {"amd": "AuthenticAMD-25-11-1"}


@pytest.fixture
def machine(program):
    def environment(cpu, kernel="6.12"):
        return {**fake_pmu(program), "FAKE_PMU_CPU": cpu, "FAKE_PMU_KERNEL": kernel,
                "PERF_CPUID": CPUIDS.get(cpu, "GenuineIntel-6-6A-6")}
    return environment


def hardware(calls, *fields):
    return {tuple(call[field] for field in fields) for call in calls if call["type"] in (0, 4)}


def doctor_says(perf, env, row, prefix=()):
    text = perf("doctor", env=env, prefix=prefix).stdout
    return re.search(rf"^  {re.escape(row)} +(.*)", text, re.M)[1]


@pytest.mark.parametrize("kernel, flags", [
    ("6.0", {"ksymbol", "build_id"}), ("5.15", {"ksymbol", "build_id"}), ("5.4", {"ksymbol"}),
    ("4.18", set())])
def test_an_old_kernel_costs_only_what_it_lacks(perf, machine, kernel, flags):
    calls = opened(perf, machine("intel", kernel), "-W")
    lost = FORMAT_LOST if kernel == "6.0" else 0
    assert hardware(calls, "precise_ip", "exclude_guest", "read_format") == {(3, 1, 4 | lost)}
    assert calls[0]["sample_type"] & (WEIGHT | WEIGHT_STRUCT) == (
        WEIGHT_STRUCT if "build_id" in flags else WEIGHT)
    assert set(re.findall(r"(ksymbol|build_id): 1", perf("evlist", "-v").stdout)) == flags


def test_memory_samples_stay_precise_on_an_old_kernel(perf, machine, workdir):
    sysfs = add_pmu(workdir / "sys", "cpu", 4, events={"mem-loads": "event=0xcd,umask=1,ldlat=3"})
    calls = opened(perf, {**machine("intel", "5.15"), **sysfs},
                   command=("mem", "-t", "load", "record"))
    assert hardware(calls, "precise_ip") == {(3,)}


@pytest.mark.parametrize("cpu, event, precision, excludes_guests", [
    ("intel", None, 3, 1), ("virtual", None, 0, 1), ("amd", None, 2, 0), ("amd", "cycles:p", 1, 0),
    ("amd", "cycles:pp", 2, 0), ("amd", "cycles:P", 2, 0), ("amd", "instructions:P", 0, 0),
    ("amd", "cycles:uP", 0, 1), ("apple", "cycles:P", 3, 1), ("apple", "cycles:D", 0, 1)])
def test_each_pmu_gives_what_it_can(perf, machine, cpu, event, precision, excludes_guests):
    if os.geteuid():
        pytest.skip("sampling the kernel needs root")
    calls = opened(perf, machine(cpu), *(["-e", event] if event else []))
    assert hardware(calls, "precise_ip", "exclude_guest", "read_format") == {
        (precision, excludes_guests, 4 | FORMAT_LOST)}


def test_an_ordinary_user_on_amd_gets_plain_cycles(perf, machine):
    calls = opened(perf, machine("amd", "5.4"), prefix=without_privileges())
    assert hardware(calls, "precise_ip", "exclude_kernel") == {(0, 1)}


@pytest.mark.parametrize("mode, precision", [("fp", 3), ("dwarf", 0), ("auto", 0)])
def test_copied_stacks_are_not_sampled_precisely(perf, machine, mode, precision):
    calls = opened(perf, machine("intel"), "--call-graph", mode)
    assert hardware(calls, "precise_ip") == {(precision,)}


@pytest.mark.parametrize("cpu, kernel, options, reason", [
    ("amd", "6.12", "-e instructions:pp", "write :P"),
    ("amd", "6.12", "-e cycles:upp", "cover the kernel and user space alike"),
    ("virtual", "6.12", "-e cycles:upp", "write :P"),
    ("intel", "5.4", "--data-page-size", "needs Linux 5.11")])
def test_what_the_user_chose_is_never_given_up(perf, machine, cpu, kernel, options, reason):
    done = perf(*RECORD, *options.split(), "true", env=machine(cpu, kernel), status=255)
    assert reason in done.stderr and "cpu-clock" not in done.stderr


def test_each_step_is_shown(perf, machine):
    if os.geteuid():
        pytest.skip("sampling the kernel needs root")
    text = perf(*RECORD, "-v", "-e", "cycles:pp", "true", env=machine("amd", "5.15")).stderr
    assert re.findall(r"; trying (\w+ \w+ \w+)", text) == [
        "without a count", "without build ids", "without records of", "with guests included"]
    assert re.findall(r"need not be opened (\w+ \w+ \w+)", text) == [
        "without build ids", "without records of"]


def test_doctor_climbs_the_same_ladder(perf, machine):
    assert doctor_says(perf, machine("apple"), "Hardware counters (cycles)") == "yes"
    assert doctor_says(perf, machine("virtual"), "Precise samples (:p)").startswith("no")
    assert "the kernel and user space alike" in doctor_says(
        perf, machine("amd"), "Precise samples (:p)", without_privileges())
    if not os.geteuid():
        assert doctor_says(perf, machine("amd"), "Precise samples (:p)") == "yes"


def with_descriptors(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_events_that_just_fit_the_soft_limit_leave_room_for_the_output(perf):
    for spare in range(2, 12):
        done = perf(*RECORD, "-e", ",".join(["cs"] * 8), "sh", "-c", "ulimit -Sn",
                    preexec_fn=with_descriptors(8 * os.cpu_count() + spare, 4096))
        assert int(done.stdout) == 8 * os.cpu_count() + spare


def test_the_hard_limit_is_named_if_it_leaves_no_room(perf):
    limit = 8 * os.cpu_count() + 8
    done = perf(*RECORD, "-e", ",".join(["cs"] * 8), "true", status=255,
                preexec_fn=with_descriptors(limit, limit))
    assert f"the limit is {limit}" in done.stderr


def test_every_compared_run_has_the_users_own_limit(perf, workdir):
    command = "sh -c 'ulimit -Sn >>limits'"
    perf("compare", "-r", "2", command, command, status=None,
         preexec_fn=with_descriptors(200, 4096))
    assert set((workdir / "limits").read_text().split()) == {"200"}


def test_an_unknown_processor_gets_frame_pointers_and_the_reason(perf, program):
    other = Runner(BUILD / "perf-other", perf.env["HOME"])
    done = other(*RECORD, "--call-graph", "auto", program("stacks.c"), "recursion")
    assert "cannot unwind programs for this processor, so stacks follow frame" in done.stderr
    assert re.search(r" hot\n.* recurse\n.* recurse\n", perf("script", "-F", "ip,sym").stdout)
    assert "cannot unwind programs for this processor" in other(
        *RECORD, "--call-graph", "dwarf", "true", status=255).stderr
