"""The names that a tracepoint's format gives to numbers, and other helpers for handlers."""
from collections import defaultdict
from typing import Any, DefaultDict, Dict, Tuple

_flags: DefaultDict[Tuple[str, str], Dict[int, str]] = defaultdict(dict)
_symbols: DefaultDict[Tuple[str, str], Dict[int, str]] = defaultdict(dict)
_delimiters: Dict[Tuple[str, str], str] = {}

trace_flags = {0: "NONE", 1: "IRQS_OFF", 2: "IRQS_NOSUPPORT", 4: "NEED_RESCHED", 8: "HARDIRQ",
               16: "SOFTIRQ"}


def autodict() -> DefaultDict[Any, Any]:
    """A dictionary in which a missing key has another such as its value."""
    return defaultdict(autodict)


def define_flag_field(event_name: str, field_name: str, delim: str) -> None:
    _delimiters[event_name, field_name] = delim


def define_flag_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    _flags[event_name, field_name][value] = field_str


def define_symbolic_field(event_name: str, field_name: str) -> None:
    _symbols.setdefault((event_name, field_name), {})


def define_symbolic_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    _symbols[event_name, field_name][value] = field_str


def _name_bits(value: int, names: Dict[int, str], delimiter: str) -> str:
    if not value:
        return names.get(0, "")
    found = []
    for bits, name in sorted(names.items()):
        if bits and value & bits == bits:
            found.append(name)
            value ^= bits
    return (f" {delimiter} " if delimiter else "").join(found)


def flag_str(event_name: str, field_name: str, value: int) -> str:
    field = event_name, field_name
    return _name_bits(value, _flags[field], _delimiters.get(field, ""))


def symbol_str(event_name: str, field_name: str, value: int) -> str:
    return _symbols[event_name, field_name].get(value, "")


def trace_flag_str(value: int) -> str:
    return _name_bits(value, trace_flags, "|")


def taskState(state: int) -> str:
    return {0: "R", 1: "S", 2: "D", 64: "DEAD"}.get(state, "Unknown")


class EventHeaders:
    """Holds the arguments that every tracepoint's handler gets."""

    def __init__(self, common_cpu: int, common_secs: int, common_nsecs: int, common_pid: int,
                 common_comm: str, common_callchain: Any) -> None:
        self.cpu, self.secs, self.nsecs = common_cpu, common_secs, common_nsecs
        self.pid, self.comm, self.callchain = common_pid, common_comm, common_callchain

    def ts(self) -> int:
        return self.secs * 1_000_000_000 + self.nsecs

    def ts_format(self) -> str:
        return f"{self.secs}.{self.nsecs // 1000:06}"
