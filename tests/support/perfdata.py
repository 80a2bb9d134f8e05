"""Builds perf.data files byte by byte, independently of the code under test.

    data = Recording()                        # Recording(">") is big-endian
    data.event("cycles", sample_type=BASIC | CALLCHAIN)
    data.comm("app")
    data.mmap("/bin/app", 0x400000, 0x1000)
    data.sample(0x400010, callchain=[CONTEXT_USER, 0x400010, 0x400200])
    data.write("perf.data")                   # or pipe=True

Every record takes pid, tid, time, cpu and event. Left out, they are PID, the pid, a microsecond
after the record before, 0 and the first event.
"""
import struct
from pathlib import Path

PID = 100

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, _, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
BASIC = IP | TID | TIME | ID | CPU | PERIOD
FORMAT_ENABLED, FORMAT_RUNNING, FORMAT_ID, FORMAT_GROUP, FORMAT_LOST = 1, 2, 4, 8, 16
BRANCH_ANY, BRANCH_HW_INDEX = 1 << 3, 1 << 17
HARDWARE, SOFTWARE, TRACEPOINT = range(3)
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
(CONTEXT_HV, CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED, CONTEXT_GUEST_KERNEL,
 CONTEXT_GUEST_USER) = (2**64 - n for n in (32, 128, 512, 640, 2176, 2560))

RECORDS = {name: number for first, names in [
    (1, "MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START "
        "LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE "
        "AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED"),
    (64, "ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE "
         "AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV "
         "FEATURE COMPRESSED FINISHED_INIT COMPRESSED2 BPF_METADATA"),
] for number, name in enumerate(names.split(), first)}
FEATURES = {name: number for number, name in enumerate(
    "TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID TOTAL_MEM CMDLINE "
    "EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC AUXTRACE STAT "
    "CACHE SAMPLE_TIME MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED "
    "CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS CPU_DOMAIN_INFO E_MACHINE".split(), 1)}

ATTR_FIELDS = ("type size config sample_period sample_type read_format flags wakeup_events bp_type "
               "config1 config2 branch_sample_type sample_regs_user sample_stack_user clockid "
               "sample_regs_intr aux_watermark sample_max_stack").split()
ATTR_FLAGS = [(name, 2 if name == "precise_ip" else 1) for name in (
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all "
    "exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec "
    "use_clockid context_switch write_backward").split()]
BRANCH_FLAGS = [("mispredicted", 1), ("predicted", 1), ("in_transaction", 1), ("aborted", 1),
                ("cycles", 16), ("type", 4)]
MAGIC = 0x32454C4946524550
HEADER_SIZE = 104
ZSTD_FRAME_START = b"\x28\xb5\x2f\xfd\x00\x38"


def padded(text, alignment=8):
    raw = text.encode() if isinstance(text, str) else text
    return raw + bytes(alignment - len(raw) % alignment)


def zstd_stored(raw):
    return (len(raw) << 3).to_bytes(3, "little") + raw


def zstd_zeroes(count):
    """A block of four bytes that expands to as many as 128 KiB."""
    return (count << 3 | 2).to_bytes(3, "little") + b"\0"


class Event:
    def __init__(self, name, ids, attr):
        self.name, self.ids, self.attr = name, ids, attr

    def get(self, field):
        return self.attr.get(field, 0)


class Recording:
    """records (a list of bytes) and features (bytes by name or number) may be edited freely."""

    def __init__(self, order="<", attr_size=128, long_size=8):
        self.order, self.attr_size, self.long_size = order, attr_size, long_size
        self.events, self.records, self.features = [], [], {}
        self.build_ids, self.groups, self.formats = [], [], []
        self.now = 10**9

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def bit_fields(self, layout, values):
        word = position = 0
        for name, width in layout:
            shift = position if self.order == "<" else 64 - position - width
            word |= int(values.get(name, 0)) << shift
            position += width
        return word

    def string(self, text):
        """As features hold one: data.features["HOSTNAME"] = data.string("box")."""
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def event(self, name="cycles", ids=None, **attr):
        """attr takes the fields and flags of struct perf_event_attr. A name of None stores none."""
        attr = {"sample_type": BASIC, "sample_period": 1000, "sample_id_all": 1, **attr}
        self.events.append(Event(name, [1000 + len(self.events)] if ids is None else ids, attr))
        return self.events[-1]

    def tracepoint(self, name, config, format_text, **attr):
        """format_text is the tracepoint's format file, with config as its ID."""
        self.formats.append((name.split(":")[0], format_text))
        return self.event(name, **{"type": TRACEPOINT, "config": config,
                                   "sample_type": BASIC | RAW, "sample_period": 1, **attr})

    def group(self, leader, count, name="{anon_group}"):
        self.groups.append(self.string(name) + self.pack("II", self.events.index(leader), count))

    def build_id(self, path, build_id, cpumode=USER, pid=-1):
        """Lists a binary in the header. build_id is hex."""
        raw = bytes.fromhex(build_id)
        self.build_ids.append((self.pack("i20sB3x", pid, raw, len(raw)) + padded(path, 64),
                               cpumode | 1 << 15))

    def encode(self, kind, body=b"", misc=0):
        return self.pack("IHH", RECORDS.get(kind, kind), misc, 8 + len(body)) + body

    def raw_record(self, kind, body=b"", misc=0, payload=b""):
        """Appends a record without a sample id. A payload lies outside the record's size."""
        self.records.append(self.encode(kind, body, misc) + payload)

    def identity(self, pid=PID, tid=None, time=None, cpu=0, event=None, id=None):
        event = event or (self.events[0] if self.events else self.event())
        self.now = self.now + 1000 if time is None else max(self.now, time)
        identifier = self.pack("Q", (event.ids or [0])[0] if id is None else id)
        return event, {TID: self.pack("ii", pid, pid if tid is None else tid),
                       TIME: self.pack("Q", self.now if time is None else time),
                       ID: identifier, STREAM_ID: identifier, CPU: self.pack("II", cpu, 0),
                       IDENTIFIER: identifier}

    def record(self, kind, body=b"", misc=0, with_tid=False, **who):
        """Appends one of the kernel's records, with its sample id."""
        event, fields = self.identity(**who)
        wanted = event.get("sample_type") if event.get("sample_id_all") else 0
        trailer = b"".join(value for field, value in fields.items() if wanted & field)
        self.raw_record(kind, (fields[TID] if with_tid else b"") + body + trailer, misc)

    def comm(self, name, is_exec=False, **who):
        self.record("COMM", padded(name), is_exec << 13, with_tid=True, **who)

    def mmap(self, path, start, length, offset=0, cpumode=USER, build_id=None, version=2,
             protection=5, flags=2, inode=0, device=0, **who):
        body, misc = self.words([start, length, offset]), cpumode
        if build_id:
            body += self.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
            misc |= 1 << 14
        elif version == 2:
            body += self.pack("IIQQ", 0, device, inode, 0)
        if version == 2:
            body += self.pack("II", protection, flags)
        self.record("MMAP2" if version == 2 else "MMAP", body + padded(path), misc, with_tid=True,
                    **who)

    def kernel_mmap(self, start=0xFFFFFFFF81000000, length=1 << 24, cpumode=KERNEL, pid=-1):
        name = "[kernel.kallsyms]_text" if cpumode == KERNEL else "[guest.kernel.kallsyms]_text"
        self.mmap(name, start, length, start, cpumode, version=1, pid=pid, tid=0, time=0)

    def fork(self, pid, parent=PID, tid=None, parent_tid=None, time=None, kind="FORK", **who):
        time = self.now + 1000 if time is None else time
        body = self.pack("iiiiQ", pid, parent, tid or pid, parent_tid or parent, time)
        self.record(kind, body, pid=pid, tid=tid, time=time, **who)

    def exit(self, pid=PID, parent=1, **who):
        self.fork(pid, parent, kind="EXIT", **who)

    def cgroup(self, number, path, **who):
        self.record("CGROUP", self.words([number]) + padded(path), **who)

    def lost(self, count, **who):
        self.record("LOST", self.words([self.events[0].ids[0], count]), **who)

    def jit_names(self, lines, pid=PID, tag=b"JITNAMES", **who):
        event, fields = self.identity(pid, **who)
        sample_id = b"".join(fields[field] for field in fields if event.get("sample_type") & field)
        self.raw_record("BPF_EVENT", self.pack("HHi", 0, len(sample_id), pid) + tag
                        + sample_id + padded(lines) + sample_id, USER)

    def arguments(self, *words, files=(), **who):
        lines = "".join(f"{'f' if word in files else '-'}{word}\n" for word in words)
        self.jit_names(lines, tag=b"ARGUMENT", **who)

    def switch(self, out, **who):
        self.record("SWITCH", misc=out << 13, **who)

    def deferred_callchain(self, cookie, chain, **who):
        self.record("CALLCHAIN_DEFERRED", self.words([cookie, len(chain), *chain]), USER, **who)

    def round(self):
        self.raw_record("FINISHED_ROUND")

    def counts(self, read_format, counts):
        times = [1] * bin(read_format & (FORMAT_ENABLED | FORMAT_RUNNING)).count("1")
        entries = [[value] + event.ids[:1] * bool(read_format & FORMAT_ID)
                   + [0] * bool(read_format & FORMAT_LOST) for event, value in counts]
        if read_format & FORMAT_GROUP:
            return self.words([len(entries), *times, *sum(entries, [])])
        return self.words(entries[0][:1] + times + entries[0][1:])

    def branches(self, branch_type, branches):
        words = [len(branches)] + [0] * bool(branch_type & BRANCH_HW_INDEX)
        for source, target, *flags in branches:
            words += [source, target, self.bit_fields(BRANCH_FLAGS, flags[0] if flags else {})]
        return self.words(words)

    def sample(self, ip, period=1000, cpumode=USER, callchain=(), addr=0, counts=(), raw=b"",
               branches=(), registers=(), stack=b"", weight=0, data_source=0, cgroup=0,
               **who):
        """counts holds (event, value); branches holds (from, to[, {"cycles": 3, ...}])."""
        event, fields = self.identity(**who)
        wanted = event.get("sample_type")
        raw += bytes(-(len(raw) + 4) % 8)
        sampled_registers = self.words([self.long_size // 4, *registers] if registers else [0])
        layout = [
            (IDENTIFIER, fields[ID]), (IP, ip), (TID, fields[TID]), (TIME, fields[TIME]),
            (ADDR, addr), (ID, fields[ID]), (STREAM_ID, fields[ID]), (CPU, fields[CPU]),
            (PERIOD, period),
            (READ, wanted & READ and self.counts(event.get("read_format"), counts)),
            (CALLCHAIN, self.words([len(callchain), *callchain])),
            (RAW, self.pack("I", len(raw)) + raw),
            (BRANCH_STACK, self.branches(event.get("branch_sample_type"), branches)),
            (REGS_USER, sampled_registers),
            (STACK_USER, stack and self.words([len(stack)]) + stack), (STACK_USER, len(stack)),
            (WEIGHT | WEIGHT_STRUCT, weight), (DATA_SRC, data_source), (TRANSACTION, 0),
            (REGS_INTR, sampled_registers), (PHYS_ADDR, addr), (CGROUP, cgroup),
            (DATA_PAGE_SIZE, 4096), (CODE_PAGE_SIZE, 4096)]
        self.raw_record("SAMPLE", b"".join(
            value if isinstance(value, bytes) else self.pack("Q", value)
            for field, value in layout if wanted & field), cpumode)

    def compressed_record(self, chunk, kind="COMPRESSED"):
        if kind == "COMPRESSED2":
            chunk = self.words([len(chunk)]) + chunk + bytes(-len(chunk) % 8)
        return self.encode(kind, chunk)

    def compress(self, kind="COMPRESSED", piece=1000):
        """Wraps the records so far as upstream does: in one zstd stream that never ends, with
        records that straddle the wrappers. Its blocks are stored, which needs no library."""
        plain = b"".join(self.records)
        pieces = [plain[start:start + piece] for start in range(0, len(plain), piece)]
        self.records = [
            self.compressed_record(ZSTD_FRAME_START * (index == 0) + zstd_stored(part), kind)
            for index, part in enumerate(pieces)]
        self.features["COMPRESSED"] = self.pack("5I", 0, 1, 1, 1, 528384)

    def attr(self, event):
        values = {**event.attr, "size": self.attr_size,
                  "flags": self.bit_fields(ATTR_FLAGS, event.attr)}
        unknown = set(values) - set(ATTR_FIELDS) - set(dict(ATTR_FLAGS))
        assert not unknown, unknown
        whole = self.pack("IIQQQQQIIQQQQIiQIH", *(values.get(name, 0) for name in ATTR_FIELDS))
        return whole.ljust(self.attr_size, b"\0")[:self.attr_size]

    def tracing_data(self):
        def sized(text):
            raw = text.encode() if isinstance(text, str) else text
            return self.words([len(raw)]) + raw

        page = "".join(f"\tfield: u64 {name};\toffset:{8 * index};\tsize:8;\tsigned:0;\n"
                       for index, name in enumerate(["timestamp", "commit", "overwrite", "data"]))
        return (b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", self.long_size, 4096)
                + b"header_page\0" + sized(page) + b"header_event\0" + sized("")
                + self.pack("II", 0, len(self.formats))
                + b"".join(system.encode() + b"\0" + self.pack("I", 1) + sized(text)
                           for system, text in self.formats) + self.pack("IIQ", 0, 0, 0))

    def all_features(self):
        features = {"HOSTNAME": self.string("synthetic"), "OSRELEASE": self.string("0.0-synthetic"),
                    "ARCH": self.string("x86_64"), "NRCPUS": self.pack("II", 4, 4)}
        if all(event.name for event in self.events):
            features["EVENT_DESC"] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(event) + self.pack("I", len(event.ids)) + self.string(event.name)
                + self.words(event.ids) for event in self.events)
        if self.groups:
            features["GROUP_DESC"] = self.pack("I", len(self.groups)) + b"".join(self.groups)
        if self.build_ids:
            features["BUILD_ID"] = b"".join(self.encode(0, *entry) for entry in self.build_ids)
        if self.formats:
            features["TRACING_DATA"] = self.tracing_data()
        if any(event.get("sample_type") & BRANCH_STACK for event in self.events):
            features["BRANCH_STACK"] = b""
        features.update(self.features)
        return dict(sorted((FEATURES.get(name, name), payload)
                           for name, payload in features.items() if payload is not None))

    def pipe_bytes(self):
        parts = [self.words([MAGIC, 16])]
        parts += [self.encode("ATTR", self.attr(e) + self.words(e.ids)) for e in self.events]
        features = self.all_features()
        tracing = features.pop(FEATURES["TRACING_DATA"], b"")
        tracing += bytes(-len(tracing) % 8)
        features.pop(FEATURES["BUILD_ID"], None)
        features.setdefault(32, b"")
        parts += [self.encode("FEATURE", self.words([number]) + payload)
                  for number, payload in features.items()]
        if tracing:
            parts.append(self.encode("TRACING_DATA", self.pack("II", len(tracing), 0)) + tracing)
        parts += [self.encode("BUILD_ID", *entry) for entry in self.build_ids]
        return b"".join(parts + self.records)

    def file_bytes(self, killed=False):
        """killed gives what upstream leaves after kill -9: no data size and nothing after it."""
        ids, attrs = bytearray(), bytearray()
        for event in self.events:
            attrs += self.attr(event) + self.words([HEADER_SIZE + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        start, data = HEADER_SIZE + len(ids) + len(attrs), b"".join(self.records)
        features = self.all_features()
        table, payloads = b"", b""
        for payload in features.values():
            offset = start + len(data) + 16 * len(features) + len(payloads)
            table += self.words([offset, len(payload)])
            payloads += payload
        bits, width = sum(1 << number for number in features), 8 * self.long_size
        header = self.words([MAGIC, HEADER_SIZE, self.attr_size + 16, HEADER_SIZE + len(ids),
                             len(attrs), start, 0 if killed else len(data), 0, 0])
        header += b"".join(self.pack("Q" if width == 64 else "I", bits >> shift & 2**width - 1)
                           for shift in range(0, 256, width))
        return header + ids + attrs + data + (b"" if killed else table + payloads)

    def write(self, path="perf.data", pipe=False):
        Path(path).write_bytes(self.pipe_bytes() if pipe else self.file_bytes())
        return Path(path)


def data_section(contents):
    """The offset and size of the records of a little-endian file."""
    return struct.unpack_from("<QQ", contents, 40)
