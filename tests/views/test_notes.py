"""What qualifies a profile is in every output, and a command's arguments are in none."""
import gzip
import json
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from support import perfdata as pd
from support.exact_profiles import Binary, profile
from support.exports import Pprof, export, read_folded
from support.flames import page_text

COSTS = {"work": 30}


def recording(**details):
    return profile(Binary("app", ["main", "work"]), COSTS, **details)


def write_with_losses(path="perf.data", lost=10):
    data = recording()
    data.lost(lost)
    data.write(path)


def write_cut_off():
    Path("perf.data").write_bytes(recording().file_bytes(killed=True)[:-20])


def write_throttled():
    data = recording()
    data.record("THROTTLE", data.words([data.now, 1000, 1000]))
    data.write()


def write_with_cut_stacks():
    data = recording(stacks=True)
    for _ in range(30):
        data.sample(0x10, callchain=[pd.CONTEXT_USER, *[0x10] * 127])
    data.write()


# A way to write perf.data, options, and a part of the note.
FAULTS = {
    "lost": (write_with_losses, [], "10 samples (25.00%) were lost"),
    "cut-off": (write_cut_off, [], "kept "),
    "throttled": (write_throttled, [], "paused sampling 1 times"),
    "stacks": (write_with_cut_stacks, [], "% of the stacks are incomplete"),
    "kernel": (lambda: recording(exclude_kernel=1).write(), [], "does not measure the kernel"),
    "filters": (lambda: recording().write(), ["--comms", "app", "--time", "1,2"],
                "filtered by --comms app --time 1,2"),
}


def of_report(perf, *options):
    return json.loads(perf("report", "--json", *options).stdout)["notes"]


def of_page(perf, *options):
    return notes_in_page(perf("flamegraph", "-o", "-", *options).stdout)


def notes_in_page(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text, re.S)[1])["notes"]


def of_svg(perf, *options):
    text = perf("flamegraph", "--format", "svg", "-o", "-", *options).stdout
    return [line.text for line in ElementTree.fromstring(text) if line.get("class") == "caution"]


def of_pprof(perf, *options):
    pprof = Pprof(export(perf, "pprof", *options))
    return [pprof.strings[index] for index in pprof.fields[13]]


def of_speedscope(perf, *options):
    return re.findall(r" \[(.*?)\]", json.loads(export(perf, "speedscope", *options))["name"])


def of_firefox(perf, *options):
    sections = json.loads(export(perf, "firefox", *options))["meta"].get("extra", [])
    return [entry["value"] for section in sections for entry in section["entries"]]


OUTPUTS = {"json": of_report, "page": of_page, "svg": of_svg, "pprof": of_pprof,
           "speedscope": of_speedscope, "firefox": of_firefox}


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("fault", FAULTS)
def test_an_output_carries_the_note_even_with_quiet(perf, output, fault):
    write, options, note = FAULTS[fault]
    write()
    assert any(note in each for each in OUTPUTS[output](perf, "-q", *options))


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_sound_recording_has_no_notes(perf, output):
    recording().write()
    assert [note for note in OUTPUTS[output](perf) if "no call stacks" not in note] == []


@pytest.mark.parametrize("fault", ["lost", "cut-off", "throttled"])
def test_folded_has_a_line_of_no_weight_for_missing_records(perf, fault):
    write, _, note = FAULTS[fault]
    write()
    text = export(perf, "folded")
    first, = re.findall(r"^\[note\];([^;]*) 0$", text.decode(), re.M)
    assert note in first and len(read_folded(text)) == 1


def test_the_notes_of_many_recordings_name_the_worst(perf):
    Path("runs").mkdir()
    for name, lost in ("a", 1), ("b", 90), ("c", 10):
        write_with_losses(f"runs/{name}.data", lost)
    note, = of_pprof(perf, "-i", "runs")
    assert re.fullmatch(r"runs/b.data: 90 samples \(75.00%\) .* \(and the like in 2 more\)", note)


def test_a_comparison_says_which_side_a_note_is_of(perf):
    write_with_losses("old.data")
    recording(exclude_kernel=1).write()
    notes = "\n".join(of_page(perf, "--diff", "old.data", "-i", "perf.data", "--comms", "app"))
    assert re.search("^old: old.data: 10 samples", notes, re.M)
    assert re.search("^new: .* does not measure the kernel", notes, re.M)
    assert re.findall(".*filtered.*", notes) == ["filtered by --comms app"]


def test_a_note_holds_no_password_of_a_server(perf):
    write_with_losses()
    Path("ftp:/me:hunter2@host").mkdir(parents=True)
    Path("perf.data").rename("ftp:/me:hunter2@host/perf.data")
    note, = of_pprof(perf, "-i", "ftp://me:hunter2@host/perf.data")
    assert note.startswith("ftp://host/perf.data: 10 samples")


def test_a_page_has_the_warnings_of_recording_it(perf):
    notes = of_page(perf, "-e", "page-faults", "-F", "99999999", "--", "true")
    assert any("perf_event_max_sample_rate" in note for note in notes)


def test_no_output_holds_the_arguments_of_the_command(perf, program):
    command = ["sh", "-c", f"{program('split.c')} 30", "--password=hunter2"]
    outputs = [perf("flamegraph", "--format", form, "-o", "-", "--keep", "perf.data", "--",
                    *command, text=False).stdout for form in ("html", "svg")]
    assert b"<title>sh</title>" in outputs[0] and b"hunter2" in Path("perf.data").read_bytes()
    outputs.append(perf("flamegraph", "-o", "-", "--diff", "perf.data", "--", *command,
                        text=False).stdout)
    outputs += [export(perf, form) for form in ("folded", "speedscope", "firefox")]
    outputs.append(gzip.decompress(export(perf, "pprof")))
    assert [b"hunter2" in output for output in outputs] == [False] * 7


@pytest.mark.parametrize("options, title", [([], "old → SPLIT"), (["--title", "Mine"], "Mine")])
def test_a_verdict_page_holds_neither_arguments_nor_variables(perf, program, options, title):
    split = program("split.c")
    perf("compare", "-r3", "--warmup=0", "--html", "out.html", *options,
         f"KEY='a hunter2' {split} 10", f"{split} 10 # hunter2", status=None)
    page = page_text("out.html")
    assert "hunter2" not in page and f"<title>{title.replace('SPLIT', str(split))}<" in page
