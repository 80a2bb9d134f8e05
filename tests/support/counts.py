"""Recordings of counts, as `perf stat record` writes them."""
from support.perfdata import Recording

PER_CPU, ALL = 0, 1
TOOL = 0xfffffffe


class Counts(Recording):
    def counted(self, name, **attr):
        return self.event(name, sample_type=0, sample_period=0, sample_id_all=0, **attr)

    def describe(self, cpus=(-1,), threads=((71, b"app"),), aggregation=ALL, interval=0):
        self.raw_record(73, self.words([len(threads)]) + b"".join(
            self.pack("q16s", *thread) for thread in threads))
        cpu_map = self.pack(f"HH{len(cpus)}h", 0, len(cpus), *cpus)
        self.raw_record(74, cpu_map + bytes(-len(cpu_map) % 8))
        self.raw_record(75, self.words([3, 0, aggregation, 1, interval, 2, 1]))

    def note(self, event, key, value):
        text = f"{key}\0{value}\0".encode()
        self.raw_record(78, self.words([0x45544f4e, event.ids[0]]) + text + bytes(-len(text) % 8))

    def reading(self, event, value, cpu=-1, thread=0, enabled=100, running=100):
        identity = event.ids[0] if event.ids else 0
        self.raw_record(76, self.pack("QiIQQQ", identity, cpu, thread, value, enabled, running))

    def end_round(self, time=10**9):
        self.raw_record(77, self.words([0, time]))


def two_sockets(**description):
    """CPU N has counted 10**N faults. Each socket is a node and has two cores and one L3."""
    data = Counts()
    faults = data.counted("faults", type=1, config=2)
    data.features["NRCPUS"] = data.pack("II", 4, 4)
    data.features["CPU_TOPOLOGY"] = data.pack("10I", 0, 0, 0, 0, 1, 0, 0, 1, 1, 1)
    data.features["NUMA_TOPOLOGY"] = data.pack("I", 2) + b"".join(
        data.pack("IQQ", node, 0, 0) + data.string(cpus) for node, cpus in [(0, "0-1"), (5, "2-3")])
    caches = [(2, "0"), (2, "1"), (2, "2-3"), (3, "0-1"), (3, "2-3")]
    data.features["CACHE"] = data.pack("II", 1, len(caches)) + b"".join(
        data.pack("4I", level, 64, 1, 1) + b"".join(map(data.string, ["Unified", "1K", cpus]))
        for level, cpus in caches)
    data.note(faults, "metric", "twice\t1\t2 * [faults]\t0")
    for cpu in range(4):
        data.note(faults, "cluster", f"{cpu} {min(cpu, 2)}")
    data.describe(range(4), [(-1, b"")], **description)
    for cpu in range(4):
        data.reading(faults, 10**cpu, cpu)
    data.end_round()
    return data
