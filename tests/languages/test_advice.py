"""What is said of incomplete stacks and missing names fits the program's runtime."""
import pytest

from support.binaries import warnings
from support.perfdata import BASIC, CALLCHAIN, CONTEXT_USER, PID, Recording

RUNTIME, CODE = 0x7F1000000000, 0x7F0000000000
CUT = 0x7FFFDEAD00000000
COPY_ENDED, NO_UNWIND_DATA, PAGE_ABSENT, ALTERNATE_STACK = 1, 2, 4, 6
HOW_TO_NAME = {
    "python3.11": "--runtimes python", "libpython3.13.so.1.0": "--runtimes python",
    "libjvm.so": "-XX:+DumpPerfMapAtExit",
    "node (deleted)": "--perf-basic-prof", "libnode.so.108": "--perf-basic-prof",
    "libruby-3.1.so.3.1": "--yjit-perf", "php-fpm8.2": "opcache.jit_debug=16",
    "libcoreclr.so": "DOTNET_PerfMapEnabled=1"}


def advice(perf, runtime, chains, prepare=None):
    """The warnings for 30 samples of each chain, in a child of the runtime's process."""
    data = Recording()
    data.event(sample_type=BASIC | CALLCHAIN, sample_max_stack=65535)
    data.mmap(f"/missing/{runtime}", RUNTIME, 4096)
    data.fork(PID + 1)
    if prepare:
        prepare(data)
    data.mmap("//anon", CODE, 4096, pid=PID + 1)
    for chain in chains * 30:
        data.sample(chain[0], callchain=[CONTEXT_USER, *chain], pid=PID + 1)
    data.write()
    return warnings(perf, "perf.data", "--symfs", ".")


def cut_stacks(perf, runtime, **options):
    chains = [[CODE, CUT + reason]
              for reason in (COPY_ENDED, NO_UNWIND_DATA, PAGE_ABSENT, ALTERNATE_STACK)]
    lines = advice(perf, runtime, chains, **options)
    assert sum("incomplete" in line for line in lines) == len(chains)
    return "\n".join(lines)


@pytest.mark.parametrize("runtime", HOW_TO_NAME)
def test_no_compiler_flags_for_a_runtime(perf, runtime):
    text = cut_stacks(perf, runtime)
    assert " -f" not in text and "build" not in text
    assert {flag for flag in HOW_TO_NAME.values() if flag in text} == {HOW_TO_NAME[runtime]}
    assert ("-XX:+PreserveFramePointer" in text) == (runtime == "libjvm.so")


def test_compiler_flags_for_native_programs(perf):
    assert "-fasynchronous-unwind-tables" in cut_stacks(perf, "node_exporter")
    assert "-fasynchronous-unwind-tables" in cut_stacks(
        perf, "python3.11", prepare=lambda data: data.comm("cc1", is_exec=True, pid=PID + 1))


def test_a_runtime_that_is_listed_after_its_code(perf):
    def attach(data):
        data.mmap("//anon", CODE, 4096, pid=PID + 2)
        data.mmap("/missing/libcoreclr.so", RUNTIME, 4096, pid=PID + 2)
        data.sample(CODE, callchain=[CONTEXT_USER, CODE], pid=PID + 2)

    (line,) = advice(perf, "app", [], attach)
    assert "DOTNET_PerfMapEnabled=1" in line


@pytest.mark.parametrize("runtime", ["python3.11", "libruby-3.1.so.3.1", "php-fpm8.2"])
def test_one_line_for_stacks_of_the_interpreter_alone(perf, runtime):
    (line,) = (line for line in advice(perf, runtime, [[RUNTIME]]) if "interpreter" in line)
    assert HOW_TO_NAME[runtime] in line
    for chains in [[RUNTIME, CODE]], [[RUNTIME]] + [[0x1000]] * 9:
        assert not [line for line in advice(perf, runtime, chains) if "interpreter" in line]
