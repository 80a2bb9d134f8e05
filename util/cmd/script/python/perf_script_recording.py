"""What perf has said of a recording so far, and the dictionaries that scripts get of a sample.

definitions.c writes the arguments of the define_ methods, and messages-samples.c a Sample.
"""
import functools
import os
import pickle
import struct
from typing import Any, BinaryIO, Dict, List, Optional, Tuple

Fields = Dict[str, Any]
# Its event, comm, numbers, leaf, stack, payload, and what few samples have.
Sample = Tuple[int, str, bytes, int, Tuple[int, ...], bytes, Optional[Fields]]
# Its start, end, binding and name.
Symbol = Tuple[int, int, int, str]

NUMBERS = struct.Struct("=15Q")
UNKNOWN = "[unknown]"
ASK_INSTRUCTION, ASK_LINE, ASK_SOURCE = range(3)


class Event:
    def __init__(self, name: str, attr: bytes, no_source: str, trace_name: str = "",
                 identifier: str = "", fields: Tuple[str, ...] = (),
                 common: Optional[Dict[str, Tuple[int, int]]] = None, order: Any = None) -> None:
        self.name, self.attr, self.no_source = name, attr, no_source
        self.trace_name, self.identifier, self.fields = trace_name, identifier, fields
        self.common, self.order = common or {}, order
        self.handler: object = None  # the latest that was called for it
        self.nr_parameters = 0


class Dso:
    def __init__(self, number: int, name: str, short_name: str, long_name: str,
                 build_id: str) -> None:
        self.number, self.name, self.build_id = number, name, build_id
        self.short_name, self.long_name = short_name, long_name


class Frame:
    """Its dictionaries are made once, and each sample gets copies, which a script may change."""
    __slots__ = ("ip", "address", "dso", "symbol", "offset", "location", "call", "sym")

    def __init__(self, ip: int, address: int, dso: Optional[Dso], mapping: Tuple[int, int, int],
                 symbol: Optional[Symbol], line: Optional[str]) -> None:
        self.ip, self.address, self.dso, self.symbol = ip, address, dso, symbol
        self.offset = address - symbol[0] if symbol else 0
        self.location: Fields = {}
        self.call: Fields = {"ip": ip}
        self.sym: Optional[Fields] = None
        if dso:
            self.location = {"dso": dso.name, "dso_bid": dso.build_id, "dso_map_start": mapping[0],
                             "dso_map_end": mapping[1], "map_pgoff": mapping[2]}
        if symbol:
            self.location.update(symbol=symbol[3], symoff=self.offset)
            self.sym = dict(zip(("start", "end", "binding", "name"), symbol))
            self.call.update(sym=None, sym_off=self.offset)
        if symbol and line:
            self.call["sym_srcline"] = line
        if symbol or dso:
            self.call["dso"] = self.dso_name()

    def dso_name(self) -> str:
        return self.dso.name if self.dso else UNKNOWN

    def label(self) -> str:
        return f"{self.symbol[3]}+{self.offset:#x}" if self.symbol else UNKNOWN


class Recording:
    def __init__(self) -> None:
        self.events: Dict[int, Event] = {}
        self.dsos: Dict[int, Dso] = {}
        self.frames: Dict[int, Frame] = {}
        self.settings: Dict[str, str] = {}
        self.syscalls: Dict[int, str] = {}
        self.has_hardware_trace = False
        self.sample: Optional[Sample] = None  # the one that a handler is called for
        self.answers: BinaryIO

    def define_recording(self, settings: Dict[str, str], syscalls: Dict[int, str],
                         has_hardware_trace: bool) -> None:
        self.settings, self.syscalls = settings, syscalls
        self.has_hardware_trace = has_hardware_trace

    def define_event(self, number: int, *details: Any) -> None:
        self.events[number] = Event(*details)

    def define_dso(self, number: int, *details: Any) -> None:
        self.dsos[number] = Dso(number, *details)

    def define_frame(self, number: int, ip: int, address: int, dso: int, *details: Any) -> None:
        self.frames[number] = Frame(ip, address, self.dsos.get(dso), *details)

    @functools.lru_cache(maxsize=1 << 16)
    def ask(self, question: int, dso: int, address: int) -> Any:
        os.write(self.answers.fileno(), struct.pack("=IIQ", question, dso, address))
        return pickle.load(self.answers)

    def ask_of_sample(self, question: int, without_code: Any) -> Any:
        leaf = self.frames[self.sample[3]] if self.sample else None
        if not leaf or not leaf.dso:
            return without_code
        return self.ask(question, leaf.dso.number, leaf.address)

    def callchain(self, stack: Tuple[int, ...]) -> List[Fields]:
        frames, chain = self.frames, []
        for number in stack:
            frame = frames[number]
            call = frame.call.copy()
            if frame.sym:
                call["sym"] = frame.sym.copy()
            chain.append(call)
        return chain

    def describe(self, sample: Sample, callchain: List[Fields]) -> Fields:
        number, comm, numbers, leaf, _, raw, rare = sample
        event = self.events[number]
        (sample_id, stream_id, pid, tid, cpu, ip, time, period, phys_addr, addr, weight, ins_lat,
         transaction, datasrc, cpumode) = NUMBERS.unpack(numbers)
        described = {
            "ev_name": event.name, "attr": event.attr,
            "sample": {
                "id": sample_id, "stream_id": stream_id, "pid": pid, "tid": tid, "cpu": cpu,
                "ip": ip, "time": time, "period": period, "phys_addr": phys_addr, "addr": addr,
                "values": [(0, 0, 0)], "weight": weight, "ins_lat": ins_lat,
                "transaction": transaction, "datasrc": datasrc, "datasrc_decode": event.no_source,
                "cpumode": cpumode},
            "raw_buf": raw, "comm": comm, **self.frames[leaf].location, "callchain": callchain,
            "brstack": [], "brstacksym": []}
        if rare:
            self.add_rare(described, rare)
        return described

    def add_rare(self, described: Fields, rare: Fields) -> None:
        for key, value in rare.items():
            if key == "branches":
                for branch in value:
                    self.add_branch(described, *branch)
            elif key == "data":
                described["sample"]["addr_correlates_sym"] = True
                for name, detail in self.frames[value].location.items():
                    described["sample"]["addr_" + name] = detail
            elif key in ("iregs", "uregs"):
                described[key] = value
            else:
                described["sample"][key] = value

    def add_branch(self, described: Fields, start: int, end: int, flags: int, cycles: int) -> None:
        source, target = self.frames[start], self.frames[end]
        missed, predicted = flags & 1 != 0, flags & 2 != 0
        in_transaction, aborted = flags & 4 != 0, flags & 8 != 0
        described["brstack"].append({
            "from": source.ip, "to": target.ip, "mispred": missed, "predicted": predicted,
            "in_tx": in_transaction, "abort": aborted, "cycles": cycles,
            "from_dsoname": source.dso_name(), "to_dsoname": target.dso_name()})
        described["brstacksym"].append({
            "from": source.label(), "to": target.label(),
            "pred": "M" if missed else "P" if predicted else "-",
            "in_tx": "X" if in_transaction else "-", "abort": "A" if aborted else "-"})


# Helpers such as Util.syscall_name() take no context, so there is one for the process.
current = Recording()
