"""For a script that sets perf_db_export_mode: samples as the rows of related tables."""
import sys
from typing import Any, Dict, Hashable, Optional, Tuple

from perf_script_recording import NUMBERS, Frame, Recording, Sample
from perf_script_runner import Handlers

MACHINE = 1


def signed(number: int, bits: int = 64) -> int:
    """Databases have no unsigned integers."""
    return number - (number >> bits - 1 << bits)


class Comm:
    def __init__(self, name: str, start: int, is_exec: bool) -> None:
        self.name, self.start, self.is_exec = name, start, is_exec


class Thread:
    def __init__(self, pid: int, tid: int) -> None:
        self.pid, self.tid = pid, tid
        self.comm = Comm(f":{tid}" if tid else "swapper", 0, False)
        self.program: Optional[Comm] = None  # its name at the latest exec, or else its first

    def rename(self, comm: Comm) -> None:
        self.comm = comm
        if comm.is_exec or not self.program:
            self.program = comm


class Tables(Handlers):
    """A row is given once, before the first that refers to it. Ids count from 1, and 0 is none."""

    def __init__(self, recording: Recording, script: Dict[str, Any]) -> None:
        if script.get("perf_db_export_calls"):
            sys.exit("perf_db_export_calls is not supported: it needs a decoded hardware trace; "
                     "set perf_db_export_callchains for the samples' stacks")
        super().__init__(recording, script)
        self.with_stacks = bool(script.get("perf_db_export_callchains"))
        self.ids: Dict[str, Dict[Hashable, int]] = {}
        self.threads: Dict[int, Thread] = {}
        self.nr_samples = self.nr_switches = 0

    def row(self, table: str, key: Hashable, *columns: Any) -> int:
        ids = self.ids.setdefault(table, {})
        if key not in ids:
            ids[key] = len(ids) + 1
            self.call(table + "_table", ids[key], *columns)
        return ids[key]

    def begin(self) -> None:
        super().begin()
        self.call("branch_type_table", 0, "no branch")
        self.call("machine_table", MACHINE, -1, "")

    def thread(self, pid: int, tid: int) -> Thread:
        return self.threads.get(tid) or self.threads.setdefault(tid, Thread(pid, tid))

    def comm(self, pid: int, tid: int, name: str, time: int, is_exec: bool) -> None:
        self.thread(pid, tid).rename(Comm(name, time, is_exec))

    def fork(self, pid: int, tid: int, parent_tid: int, time: int) -> None:
        parent = self.threads.get(parent_tid)
        self.threads[tid] = Thread(pid, tid)
        if parent and parent.program:
            self.threads[tid].rename(Comm(parent.comm.name, time, False))

    def comm_row(self, comm: Comm, thread: int) -> int:
        return self.row("comm", comm, comm.name, thread, comm.start, int(comm.is_exec))

    def thread_rows(self, pid: int, tid: int) -> Tuple[int, int]:
        """The ids of the thread and of its program's name."""
        leader, thread = self.thread(pid, pid), self.thread(pid, tid)
        own_id = len(self.ids.get("thread", ())) + 1
        leader_id = self.row("thread", leader, MACHINE, own_id, pid, pid)
        program = self.comm_row(leader.program or leader.comm, leader_id)
        self.row("comm_thread", (program, leader_id), program, leader_id)
        thread_id = self.row("thread", thread, MACHINE, leader_id, pid, tid)
        self.row("comm_thread", (program, thread_id), program, thread_id)
        self.comm_row(thread.comm, thread_id)
        return thread_id, program

    def code_rows(self, frame: Frame) -> Tuple[int, int, int]:
        """The ids of the DSO and the symbol, and the offset in that."""
        dso, dso_id = frame.dso, 0
        if dso:
            dso_id = self.row("dso", dso, MACHINE, dso.short_name, dso.long_name, dso.build_id)
        elif not frame.symbol:
            return 0, 0, 0
        symbol = frame.symbol or (frame.address, frame.address, 0, "unknown")
        return dso_id, self.row("symbol", (dso_id, symbol), dso_id, signed(symbol[0]),
                                signed(symbol[1]), *symbol[2:]), frame.offset

    def path_row(self, stack: Tuple[int, ...]) -> int:
        path = self.row("call_path", None, 0, 0, 0)
        for number in reversed(stack):
            frame = self.recording.frames[number]
            step = path, self.code_rows(frame)[1], 0 if frame.symbol else signed(frame.ip)
            path = self.row("call_path", step, *step)
        return path

    def sample(self, sample: Sample) -> None:
        recording = self.recording
        recording.sample = number, _, numbers, leaf, stack, _, rare = sample
        (sample_id, stream_id, pid, tid, cpu, ip, time, period, _, addr, weight, ins_lat,
         transaction, datasrc, _) = map(signed, NUMBERS.unpack(numbers))
        event = self.row("evsel", number, recording.events[number].name)
        thread = self.thread_rows(signed(pid, 32), signed(tid, 32))
        code = self.code_rows(recording.frames[leaf])
        path = self.path_row(stack) if stack and self.with_stacks else 0
        data = (0, 0, 0)
        if rare and "data" in rare:
            data = self.code_rows(recording.frames[rare["data"]])
        self.nr_samples += 1
        self.call("sample_table", self.nr_samples, event, MACHINE, *thread, *code, ip, time,
                  signed(cpu, 32), *data, addr, period, weight, transaction, datasrc, 0, 0, path,
                  0, 0, 0, sample_id, stream_id, ins_lat)

    def switch(self, time: int, cpu: int, pid: int, tid: int, other_pid: int, other_tid: int,
               is_out: bool, is_preempted: bool) -> None:
        if not tid and not other_tid:
            return
        own = self.thread_rows(pid, tid)
        other = self.thread_rows(other_pid, other_tid) if other_tid != -1 else (0, 0)
        self.nr_switches += 1
        self.call("context_switch_table", self.nr_switches, MACHINE, time, cpu,
                  *(own + other if is_out else other + own), is_out | is_preempted << 1)
