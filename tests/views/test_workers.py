"""The number of threads changes no byte. CI also runs this file under ThreadSanitizer."""
import pytest

from support.runner import PERF, Runner

COMMANDS = [
    "report --stdio", "report --stdio --no-children -g none", "report --stdio -g none -s srcline",
    "report --json", "script", "script --no-inline", "script -F +srcline", "script --json",
    "export --format folded", "export --format pprof -o -", "flamegraph --format svg -o -",
    "annotate --stdio heavy",
]
MODES = {"none": [], "fp": ["-g"], "dwarf": ["--call-graph", "dwarf,2048"],
         "auto": ["--call-graph", "auto"], "off-cpu": ["--off-cpu"]}


@pytest.fixture(params=MODES)
def recording(request, once, program):
    """Of three programs at once, so that several binaries load while samples are read."""
    def make(path):
        Runner(PERF, path.parent)(
            "record", "-o", path, "-F", 8000, *MODES[request.param], "sh", "-c",
            '"$0" 8 & "$1" 60 & ls -lR /usr/include/linux; wait', program("inlined.cc", "-O2"),
            program("split.c"))

    return once(f"workers/{request.param}.data", make)


def outputs(perf, *arguments):
    runs = [perf(*arguments, env={"PERF_WORKERS": count}, text=False) for count in "127"]
    return {(done.stdout, done.stderr) for done in runs}


def test_one_two_and_seven_workers_give_the_same_bytes(perf, recording):
    for command in COMMANDS:
        (text, _), *others = outputs(perf, *command.split(), "-i", recording)
        assert len(text) > 200 and not others, command
    assert len(outputs(perf, "diff", recording, recording)) == 1
