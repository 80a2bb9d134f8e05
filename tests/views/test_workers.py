"""The number of threads changes no byte. CI also runs this file under ThreadSanitizer."""
import random
import re
import subprocess
from pathlib import Path

import pytest

from support import perfdata as pd
from support.exact_profiles import FUNCTION_SIZE, TEXT, Binary
from support.runner import PERF, SANITIZED, Runner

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


def write_busy_machine(path, with_stacks):
    """Many batches of samples, while threads are renamed and libraries replace each other."""
    chance = random.Random(7)
    libraries = [Binary(f"lib{name}.so", [f"{name}{n}" for n in range(300)]) for name in "abc"]
    data = pd.Recording()
    data.event("cpu-clock", type=pd.SOFTWARE,
               sample_type=pd.BASIC | pd.ADDR | pd.CALLCHAIN * with_stacks)
    counts, mapped = {}, {}
    for number in range(20000):
        pid = 100 + (number if number < 8 else chance.randrange(8))
        if pid not in mapped or chance.random() < 0.02:
            mapped[pid] = library = chance.choice(libraries)
            data.comm(f"name{chance.randrange(20)}", pid=pid)
            data.mmap(str(library.path), TEXT, 400 * FUNCTION_SIZE, TEXT, build_id=library.build_id,
                      pid=pid)
        chain = [TEXT + chance.randrange(310 * FUNCTION_SIZE) for _ in range(3)]
        data.sample(chain[0], 1 + number % 5, callchain=[pd.CONTEXT_USER, *chain], addr=chain[1],
                    pid=pid, cpu=number % 3)
        for name in mapped[pid].names[(chain[0] - TEXT) // FUNCTION_SIZE:][:1]:
            counts[name] = counts.get(name, 0) + 1
        if number % 3000 == 0:
            data.round()
    data.write(path)
    return counts


@pytest.mark.parametrize("with_stacks", [False, True])
def test_workers_see_the_machine_as_it_was_at_each_sample(perf, with_stacks):
    counts = write_busy_machine("perf.data", with_stacks)
    table = perf("report", "-q", "-g", "none", "--no-children", "-F", "sample,sym", "-s", "sym",
                 env={"PERF_WORKERS": "7"}).stdout
    rows = [line.split() for line in table.splitlines() if line and "0x" not in line]
    assert {name: int(count) for count, _, name in rows} == counts
    for command in ["report --stdio", "report --stdio -s pid,cpu,sym", "report --stdio -s dso",
                    "report --stdio --mem-mode", "script", "export --format firefox",
                    "export --format pprof -o -", "diff perf.data perf.data"]:
        assert len(outputs(perf, *command.split())) == 1, command


def test_warnings_and_late_events_do_not_depend_on_the_workers(perf):
    """A pipe without names, whose JIT reuses addresses and whose binaries are gone."""
    Path("root/tmp").mkdir(parents=True)
    Path("root/tmp/perf-100.map").write_text("".join(
        f"{0x10000 + 16 * (n % 200):x} 10 compiled{n}\n" for n in range(400)))
    data = pd.Recording()
    data.event(None, type=pd.SOFTWARE)
    data.mmap("//anon", 0x10000, 0x10000, pid=100)
    for number in range(1, 13):
        data.mmap(f"/gone/lib{number}.so", number << 20, 0x10000, pid=100)
    for number in range(12000):
        if number % 500 == 0:
            data.comm(f"thread{number % 7}", pid=100)
        data.sample((number % 13 << 20 or 0x10000) + number % 3200, pid=100)
        if number % 1000 == 0:
            data.round()
        if number == 6000:
            late = pd.Event(None, [77], {**data.events[0].attr, "config": 5})
            data.raw_record("ATTR", data.attr(late) + data.words(late.ids))
    Path("pipe").write_bytes(data.pipe_bytes())
    for command in ["report --stdio", "report --stdio -U", "script", "script --json"]:
        (text, errors), *others = outputs(perf, *command.split(), "--symfs", "root", "-i", "pipe")
        assert b"compiled399" in text and b"the later name is shown" in errors, command
        assert not others, command


def test_the_busiest_of_many_missing_binaries_are_named_first(perf):
    data = pd.Recording()
    data.event("cpu-clock", type=pd.SOFTWARE)
    for number in range(1, 21):
        data.mmap(f"/gone/lib{number}.so", number << 20, 0x10000)
        for _ in range(number):
            data.sample(number << 20)
    data.write("perf.data")
    named = re.findall(r"/gone/lib(\d+)", perf("report", "--stdio").stderr)
    assert named[:8] == [str(number) for number in range(20, 12, -1)]


@pytest.mark.skipif(SANITIZED, reason="sanitizers reserve terabytes")
def test_many_workers_fit_a_limit_on_address_space_and_end_on_a_closed_pipe(perf):
    write_busy_machine("perf.data", True)
    script = f"ulimit -v 600000; PERF_WORKERS=16 {PERF} report --stdio"
    limited = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=perf.env)
    assert limited.stdout == perf("report", "--stdio").stdout
    script = f"PERF_WORKERS=7 {PERF} script | head -1; exit ${{PIPESTATUS[0]}}"
    piped = subprocess.run(["bash", "-c", script], capture_output=True, env=perf.env)
    assert piped.returncode == 141
