"""Made-up sysfs trees, and the attrs that `perf stat -vv` asks the kernel for."""
import re

INTEL_FORMATS = {
    "event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "any": "config:21",
    "inv": "config:23", "cmask": "config:24-31", "offcore_rsp": "config1:0-63",
    "ldlat": "config1:0-15", "frontend": "config1:0-23",
}
AMD_FORMATS = {
    "event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18", "inv": "config:23",
    "cmask": "config:24-31",
}
# No kernel has this many PMUs, so it answers "no such event" rather than counting something else.
ATOM_TYPE = 1000

EVENT_FIELDS = (
    "type", "config", "config1", "config2", "bp_type", "pinned", "exclusive", "precise_ip",
    "exclude_user", "exclude_kernel", "exclude_hv", "exclude_idle", "exclude_host", "exclude_guest")


def add_pmu(root, name, number, formats=INTEL_FORMATS, events=(), **files):
    """Returns the environment that makes perf read the tree."""
    folder = root / "devices" / name
    contents = {"type": number, **files, **{f"format/{k}": v for k, v in formats.items()},
                **{f"events/{k}": v for k, v in dict(events).items()},
                "../system/cpu/online": "0"}
    for path, text in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"{text}\n")
    (root / "bus/event_source/devices").mkdir(parents=True, exist_ok=True)
    (root / "bus/event_source/devices" / name).symlink_to(folder)
    return {"SYSFS_PATH": str(root), "PERF_CPUID": "GenuineIntel-6-55-4"}


def hybrid_machine(root):
    add_pmu(root, "cpu_core", 4, cpus="0")
    return {**add_pmu(root, "cpu_atom", ATOM_TYPE, cpus="1"), "PERF_CPUID": "GenuineIntel-6-97-2"}


def requested_attrs(stderr):
    """Each attr that -vv printed, with those of its EVENT_FIELDS that are not 0."""
    blocks = re.findall(r"^perf_event_attr:\n((?:  .*\n)*)", stderr, re.M)
    return [{name: int(value, 0) for name, value in re.findall(r"(\w+)(?: })? +(\S+)$", block, re.M)
             if name in EVENT_FIELDS} for block in blocks]


def attrs_of(perf, events, env=None, option="-e", status=0):
    return requested_attrs(
        perf("stat", "-vv", "-x;", option, events, "true", env=env, status=status).stderr)
