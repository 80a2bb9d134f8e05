"""Runs the user's script as __main__, and calls its handlers for perf's messages."""
import os
import pickle
import select
import signal
import sys
from types import ModuleType, TracebackType
from typing import Any, BinaryIO, Callable, Dict, List, Optional, Tuple

from perf_script_recording import Recording, Sample, current

Handler = Callable[..., Any]


def count_parameters(handler: Handler) -> int:
    code = getattr(handler, "__code__", None)
    return int(code.co_argcount) - hasattr(handler, "__self__") if code else 0


class Handlers:
    """A method for each message. A script may define a handler at any time."""

    def __init__(self, recording: Recording, script: Dict[str, Any]) -> None:
        self.recording, self.script = recording, script

    def call(self, name: str, *arguments: Any) -> None:
        handler = self.script.get(name)
        if callable(handler):
            handler(*arguments)

    def begin(self) -> None:
        self.call("trace_begin")

    def define_names(self, function: str, *arguments: Any) -> None:
        """The function is Core's, which the script may have imported by name or as a module."""
        define = self.script.get(function) or getattr(sys.modules.get("Core"), function, None)
        if define:
            define(*arguments)

    def sample(self, sample: Sample) -> None:
        handler = self.script.get("process_event")
        if callable(handler):
            recording = self.recording
            recording.sample = sample
            handler(recording.describe(sample, recording.callchain(sample[4])))

    def tracepoint(self, sample: Sample, common: Tuple[int, ...], values: Tuple[Any, ...]) -> None:
        recording, script = self.recording, self.script
        event = recording.events[sample[0]]
        own = script.get(event.trace_name) or script.get(event.identifier)
        handler = own if callable(own) else script.get("trace_unhandled")
        if not callable(handler):
            return
        recording.sample = sample
        callchain = recording.callchain(sample[4]) if sample[4] else []
        if handler is not event.handler:
            event.handler, event.nr_parameters = handler, count_parameters(handler)
        if handler is own:
            arguments = (event.trace_name, recording) + common + (sample[1], callchain) + values
        else:
            fields: Dict[str, Any] = dict(
                zip(("common_cpu", "common_s", "common_ns", "common_pid"), common))
            fields.update(common_comm=sample[1], common_callchain=callchain)
            fields.update(zip(event.fields, values))
            arguments = (event.trace_name, recording, fields)
        if event.nr_parameters == len(arguments) + 1:
            handler(*arguments, recording.describe(sample, callchain))
        else:
            handler(*arguments)

    def switch(self, time: int, cpu: int, pid: int, tid: int, other_pid: int, other_tid: int,
               is_out: bool, is_preempted: bool) -> None:
        self.call("context_switch", time, cpu, pid, tid, other_pid, other_tid, -1, is_out,
                  is_preempted, 0, -1)

    def comm(self, pid: int, tid: int, name: str, time: int, is_exec: bool) -> None:
        """Only the tables follow threads."""

    def fork(self, pid: int, tid: int, parent_tid: int, time: int) -> None:
        """Likewise."""

    def text(self, text: str) -> None:
        sys.stdout.write(text)


def load(path: str) -> Dict[str, Any]:
    script = ModuleType("__main__")
    script.__file__ = path
    sys.modules["perf_script_loader"], sys.modules["__main__"] = sys.modules["__main__"], script
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    vars(script)["perf_script_context"] = current
    exec(code, vars(script))
    return vars(script)


def leave_first_interrupt_to_perf() -> None:
    """It ends the messages, so that trace_end() still gives the results."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT,
                      lambda *_: signal.signal(signal.SIGINT, signal.default_int_handler))


def run(messages: BinaryIO, path: str) -> None:
    current.define_recording(*pickle.load(messages))
    script = load(path)
    handlers = Handlers(current, script)
    if script.get("perf_db_export_mode"):
        from perf_script_tables import Tables
        handlers = Tables(current, script)
    takers = {name: getattr(owner, name) for owner in (current, handlers) for name in dir(owner)}
    leave_first_interrupt_to_perf()
    handlers.begin()
    while True:
        try:
            batch = pickle.load(messages)
        except (EOFError, pickle.UnpicklingError):
            sys.exit("perf ended before the recording did, so trace_end() is not called")
        if batch is None:
            break
        for kind, arguments in batch:
            takers[kind](*arguments)
    current.sample = None
    handlers.call("trace_end")
    sys.stdout.flush()


def has_lost_its_reader() -> bool:
    output = select.poll()
    output.register(1, 0)
    return bool(output.poll(0))


def without_our_frames(trace: Optional[TracebackType]) -> Optional[TracebackType]:
    while trace and trace.tb_frame.f_code.co_filename.startswith("<perf "):
        trace = trace.tb_next
    return trace


def main(messages: BinaryIO, answers: int, words: List[str]) -> None:
    os.set_inheritable(messages.fileno(), False)
    os.set_inheritable(answers, False)
    current.answers = open(answers, "rb")
    sys.argv = words
    try:
        run(messages, words[0])
    except (Exception, KeyboardInterrupt) as error:
        if isinstance(error, BrokenPipeError) and has_lost_its_reader():
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.kill(os.getpid(), signal.SIGPIPE)
        trace = without_our_frames(error.__traceback__)
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(130 if isinstance(error, KeyboardInterrupt) else 1)
