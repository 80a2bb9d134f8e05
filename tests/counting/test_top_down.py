"""TopdownL1 and arm64's events, on made-up sysfs trees and scripted counters."""
import json
import platform

import pytest

from support.pmus import AMD_FORMATS, INTEL_FORMATS, add_pmu, requested_attrs

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="the tables are x86's")
SHARES = ["tma_frontend_bound", "tma_bad_speculation", "tma_retiring", "tma_backend_bound"]
SORTED = ["topdown-fe-bound", "topdown-bad-spec", "topdown-retiring", "topdown-be-bound"]
P_CORE = {"slots": "event=0x00,umask=0x4",
          **{name: f"event=0x00,umask={mask}" for name, mask in zip(SORTED, [130, 129, 128, 131])}}
E_CORE = dict(zip(SORTED, ["event=0x71,umask=0x0", "event=0x73,umask=0x0", "event=0x72,umask=0x0",
                           "event=0x74,umask=0x0"]))
ANY_THREAD = 1 << 21


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def top_down(perf, env):
    """The count of each event, and the figures of --metric-only."""
    command = ["stat", "-j", "-M", "TopdownL1", "true"]
    rows = [json.loads(line) for line in perf(*command, env=env).stderr.splitlines()]
    counts = {row["event"]: float(row["counter-value"]) for row in rows if "event" in row}
    return counts, json.loads(perf("stat", "--metric-only", *command[1:], env=env).stderr)


def shares(slots, parts, suffix=""):
    return {name + suffix: f"{100 * max(0, part) / slots:.1f}" for name, part in zip(SHARES, parts)}


def sorted_shares(counts, pmu, suffix=""):
    parts = [counts[f"{pmu}/{name}/"] for name in SORTED]
    return shares(sum(parts), parts, suffix)


@x86_only
@pytest.mark.parametrize("cpuid, events", [
    ("GenuineIntel-6-6A-6", P_CORE), ("GenuineIntel-6-8C-1", P_CORE),
    ("GenuineIntel-6-CF-2", P_CORE), ("GenuineIntel-6-AD-1", P_CORE),
    ("GenuineIntel-6-AF-3", E_CORE), ("GenuineIntel-6-BE-0", E_CORE),
    ("GenuineIntel-19-1-0", P_CORE), ("GenuineIntel-6-DD-0", E_CORE)])
def test_it_follows_from_sysfs(perf, scripted, workdir, cpuid, events):
    env = {**scripted, **add_pmu(workdir, "cpu", 4, events=events), "PERF_CPUID": cpuid}
    counts, figures = top_down(perf, env)
    assert figures == sorted_shares(counts, "cpu")
    assert list(counts) == [f"cpu/{name}/" for name in events]


@x86_only
@pytest.mark.parametrize("model, kinds", [
    ("97", 2), ("AA", 2), ("C6", 2), ("C5", 3), ("BD", 2), ("CC", 2)])
def test_each_kind_of_core_has_its_own(perf, scripted, workdir, model, kinds):
    pmus = ["cpu_core", "cpu_atom", "cpu_lowpower"][:kinds]
    for number, pmu in enumerate(pmus):
        env = add_pmu(workdir, pmu, 4 + 6 * number, events=E_CORE if number else P_CORE,
                      cpus=number)
    env = {**scripted, **env, "PERF_CPUID": f"GenuineIntel-6-{model}-2"}
    counts, figures = top_down(perf, env)
    assert figures == {name: share for pmu in pmus
                       for name, share in sorted_shares(counts, pmu, f" [{pmu}]").items()}
    assert len(counts) == 1 + 4 * kinds
    assert perf("list", "--raw-dump", "metric", env=env).stdout.split().count("tma_retiring") == 1
    listed = json.loads(perf("list", "-j", "metric", env=env).stdout)
    assert {row["Unit"] for row in listed if row["MetricName"] == "tma_retiring"} == set(pmus)
    generic = perf("stat", "-j", "--metric-only", "-M", "IPC,ipc", "true", env=env).stderr
    assert [name for name, _ in json.loads(generic, object_pairs_hook=list)] == [
        f"IPC [{pmu}]" for pmu in pmus]


@x86_only
@pytest.mark.parametrize("smt", [0, 1])
def test_skylake_takes_its_slots_from_core_clocks(perf, scripted, workdir, smt):
    env = {**scripted, **add_pmu(workdir, "cpu", 4), "PERF_CPUID": "GenuineIntel-6-55-4"}
    write(workdir / "devices/system/cpu/smt/active", smt)
    count, figures = top_down(perf, env)
    clocks = count["cpu_clk_unhalted.thread"]
    if smt:
        alone = count["cpu_clk_unhalted.one_thread_active"] / count["cpu_clk_unhalted.ref_xclk"]
        clocks = clocks / 2 * (1 + alone)
    frontend, retired = count["idq_uops_not_delivered.core"], count["uops_retired.retire_slots"]
    issued = count["uops_issued.any"] + 4 * count["int_misc.recovery_cycles"]
    assert figures == shares(
        4 * clocks, [frontend, issued - retired, retired, 4 * clocks - frontend - issued])
    # The kernel keeps events that count for both threads from ordinary users.
    attrs = requested_attrs(perf("stat", "-vv", "-M", "TopdownL1", "true", env=env).stderr)
    assert attrs and not any(attr["config"] & ANY_THREAD for attr in attrs)


@x86_only
@pytest.mark.parametrize("model, width", [("25-61", 6), ("26-2", 8), ("26-50", 8)])
def test_zen(perf, scripted, workdir, model, width):
    env = {**scripted, **add_pmu(workdir, "cpu", 4, AMD_FORMATS),
           "PERF_CPUID": f"AuthenticAMD-{model}-1"}
    count, figures = top_down(perf, env)
    assert figures == shares(width * count["ls_not_halted_cyc"], [
        count["de_no_dispatch_per_slot.no_ops_from_frontend"],
        count["de_src_op_disp.all"] - count["ex_ret_ops"], count["ex_ret_ops"],
        count["de_no_dispatch_per_slot.backend_stalls"]])


@x86_only
@pytest.mark.parametrize("cpuid, advised", [
    ("GenuineIntel-6-3F-2", True), ("AuthenticAMD-21-2-0", True), ("AuthenticAMD-23-1-1", False)])
def test_an_unknown_metric_without_a_table_names_the_variable(perf, workdir, cpuid, advised):
    env = {**add_pmu(workdir, "cpu", 4, INTEL_FORMATS), "PERF_CPUID": cpuid}
    message = perf("stat", "-M", "TopdownL1", "true", env=env, status=255).stderr
    assert "unknown metric 'TopdownL1'" in message
    assert ("PERF_EVENTS_PATH" in message) == advised


def test_no_counters_is_given_as_the_reason(perf, workdir):
    env = {"SYSFS_PATH": str(workdir)}
    message = perf("stat", "-M", "TopdownL1", "true", env=env, status=255).stderr
    assert "no hardware counters" in message and "PERF_EVENTS_PATH" not in message


# The scripted count grows with the code, so these stand in for the real codes.
ARM_EVENTS = {"cpu_cycles": 9000, "stall_slot": 9900, "stall_slot_frontend": 9800,
              "stall_slot_backend": 9700, "op_spec": 4000, "op_retired": 3000, "br_mis_pred": 1}


def add_arm_pmu(root, name, cpu, slots, midr=0x410fd810, events=ARM_EVENTS):
    env = add_pmu(root, name, 8 + cpu, {"event": "config:0-15"},
                  {event: f"event={code:#06x}" for event, code in events.items()},
                  **{"cpus": cpu, "caps/slots": f"{slots:#010x}"})
    write(root / f"devices/system/cpu/cpu{cpu}/regs/identification/midr_el1", f"{midr:#018x}")
    return {"SYSFS_PATH": env["SYSFS_PATH"]}


def arm_shares(counts, pmu, width, recovery=(0, 0), false_stalls=0, suffix=""):
    count = {event: counts.get(f"{pmu}/{event}/", 0) for event in ARM_EVENTS}
    cycles, useful = count["cpu_cycles"], count["op_retired"] / count["op_spec"]
    busy = 1 - (count["stall_slot"] - false_stalls * cycles) / (width * cycles)
    missed = count["br_mis_pred"] / cycles
    return shares(1, [
        (count["stall_slot_frontend"] - false_stalls * cycles) / (width * cycles)
        - recovery[0] * missed,
        (1 - useful) * busy + sum(recovery) * missed, useful * busy,
        count["stall_slot_backend"] / (width * cycles) - recovery[1] * missed], suffix)


@pytest.mark.parametrize("midr, width, recovery, false_stalls", [
    (0x410fd810, 5, (0, 0), 0), (0x411fd401, 8, (4, 0), 0), (0x410fd4f1, 8, (1, 3), 0),
    (0x410fd492, 5, (1, 3), 1), (0x410fd493, 5, (1, 3), 0), (0x6d0fd490, 5, (1, 3), 1)])
def test_arm64(arm, scripted, workdir, midr, width, recovery, false_stalls):
    env = {**scripted, **add_arm_pmu(workdir, "armv8_pmuv3_0", 0, width, midr)}
    counts, figures = top_down(arm, env)
    assert figures == arm_shares(counts, "armv8_pmuv3_0", width, recovery, false_stalls)
    assert ("armv8_pmuv3_0/br_mis_pred/" in counts) == any(recovery)


def test_big_and_little_cores_have_their_own_widths(arm, scripted, workdir):
    add_arm_pmu(workdir, "armv9_cortex_a520", 0, 3)
    env = {**scripted, **add_arm_pmu(workdir, "armv9_cortex_x4", 1, 10)}
    counts, figures = top_down(arm, env)
    assert figures == {**arm_shares(counts, "armv9_cortex_a520", 3, suffix=" [armv9_cortex_a520]"),
                       **arm_shares(counts, "armv9_cortex_x4", 10, suffix=" [armv9_cortex_x4]")}


@pytest.mark.parametrize("slots, events", [(0, ARM_EVENTS), (4, {"cpu_cycles": 0x11})])
def test_an_arm_core_that_cannot_count_slots_has_none(arm, workdir, slots, events):
    env = add_arm_pmu(workdir, "armv8_pmuv3_0", 0, slots, events=events)
    assert "unknown metric" in arm("stat", "-M", "TopdownL1", "true", env=env, status=255).stderr


def test_arm64_describes_only_the_events_that_the_kernel_lists(arm, workdir):
    env = add_arm_pmu(workdir, "armv8_pmuv3_0", 0, 0, events={"l1d_cache": 4, "cpu_cycles": 0x11})
    listed = json.loads(arm("list", "-j", "pmu", env=env).stdout)
    assert [(row["Topic"], row["EventName"], row["Encoding"]) for row in listed] == [
        ("cache", "l1d_cache", "armv8_pmuv3_0/event=0x0004/"),
        ("pipeline", "cpu_cycles", "armv8_pmuv3_0/event=0x0011/")]
    assert listed[0]["BriefDescription"] == "Accesses to the L1 data cache"


@x86_only
def test_the_options_choose_a_level(perf, scripted, workdir):
    splits = {"topdown-fetch-lat": ("tma_fetch_latency", "tma_fetch_bandwidth"),
              "topdown-br-mispredict": ("tma_branch_mispredicts", "tma_machine_clears"),
              "topdown-heavy-ops": ("tma_heavy_operations", "tma_light_operations"),
              "topdown-mem-bound": ("tma_memory_bound", "tma_core_bound")}
    parts = {name: f"event=0x00,umask={mask}" for name, mask in zip(splits, [134, 133, 132, 135])}
    env = {**scripted, **add_pmu(workdir, "cpu", 4, events={**P_CORE, **parts})}

    def rows(*options):
        return [*map(json.loads, perf("stat", "-j", *options, "true", env=env).stderr.splitlines())]

    assert rows("--topdown") == [top_down(perf, env)[1]]
    counted = [row for row in rows("--topdown", "--td-level=2", "--no-metric-only")
               if "event" in row]
    assert (len(counted), counted[0]["event"]) == (9, "cpu/slots/")
    counts = {row["event"][4:-1]: float(row["counter-value"]) for row in counted}
    slots = sum(counts[name] for name in SORTED)
    assert rows("--topdown", "--td-level=2") == [{
        name: f"{100 * max(0, value) / slots:.1f}" for whole, part in zip(SORTED, splits)
        for name, value in zip(splits[part], [counts[part], counts[whole] - counts[part]])}]
    assert "of level 3" in perf("stat", "--td-level=3", "true", env=env, status=255).stderr
