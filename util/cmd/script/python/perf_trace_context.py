"""What a handler can ask about the sample that it was called for."""
from typing import Optional, Tuple

import perf_script_recording as _recording

perf_script_context = _recording.current


def _common_field(context: _recording.Recording, name: str) -> int:
    if not context.sample:
        return -1
    event = context.events[context.sample[0]]
    if name not in event.common:
        return -1
    offset, size = event.common[name]
    return int.from_bytes(context.sample[5][offset:offset + size], event.order)


def common_pc(context: _recording.Recording) -> int:
    return _common_field(context, "common_preempt_count")


def common_flags(context: _recording.Recording) -> int:
    return _common_field(context, "common_flags")


def common_lock_depth(context: _recording.Recording) -> int:
    return _common_field(context, "common_lock_depth")


def perf_sample_insn(context: _recording.Recording) -> Optional[bytes]:
    code: Optional[bytes] = context.ask_of_sample(_recording.ASK_INSTRUCTION, None)
    return code


def perf_sample_srcline(context: _recording.Recording) -> Tuple[Optional[str], int]:
    file, line = context.ask_of_sample(_recording.ASK_LINE, (None, 0))
    return file, line


def perf_sample_srccode(context: _recording.Recording) -> Tuple[Optional[str], int, Optional[str]]:
    file, line, text = context.ask_of_sample(_recording.ASK_SOURCE, (None, 0, None))
    return file, line, text


def perf_set_itrace_options(context: _recording.Recording, options: str) -> int:
    if context.has_hardware_trace:
        raise NotImplementedError("decoding the recording's hardware trace is not supported")
    return 0


def perf_config_get(name: str) -> Optional[str]:
    return perf_script_context.settings.get(name.lower())
