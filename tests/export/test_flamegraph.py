"""perf flamegraph as a command, and the SVG. tests/page drives the HTML."""
import os
import re
import signal
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from support import perfdata, places, profiles
from support.exact_profiles import TEXT, Binary, profile
from support.flames import AWKWARD_NAMES, NEW, OLD, named, page_text, write
from support.timelines import irregular

SVG = "{http://www.w3.org/2000/svg}"


def frames(text):
    """Maps "all;main;parse" to the frame's element, with the nesting taken from the geometry."""
    found, spans = {}, []
    for group in ElementTree.fromstring(text).iter(SVG + "g"):
        x, y, width = (float(group[1].get(name)) for name in ("x", "y", "width"))
        callers = [path for path, left, right, top in spans
                   if abs(top - y) == 17 and left <= x + width / 2 <= right]
        path = ";".join(callers + [group[0].text.split("\n")[0]])
        spans.append((path, x, x + width, y))
        found[path] = group
    return found


def figures(text):
    return {path: group[0].text.split("\n")[-1] for path, group in frames(text).items()}


def svg(perf, *arguments):
    return perf("flamegraph", "--format", "svg", "-o", "-", *arguments).stdout


def test_svg_has_each_path_with_its_cost_and_width(perf):
    write(OLD)
    perf("flamegraph", "-o", "out.SVG")
    text = Path("out.SVG").read_text()
    assert figures(text) == {
        "all": "100 ms, 100.00%, 100 samples",
        "all;main": "100 ms, 100.00%, 100 samples",
        "all;main;draw": "50.0 ms, 50.00%, 50 samples",
        "all;main;draw;copy": "30.0 ms, 30.00%, 30 samples",
        "all;main;parse": "40.0 ms, 40.00%, 40 samples",
        "all;main;parse;copy": "10.0 ms, 10.00%, 10 samples",
        "all;main;parse;parse": "25.0 ms, 25.00%, 25 samples"}
    parse = frames(text)["all;main;parse"][1]
    assert (parse.get("x"), parse.get("width")) == ("600.0", "471.0")
    assert "<script" not in text


def test_inverted_svg_starts_from_self_costs(perf):
    write(OLD)
    found = figures(svg(perf, "--inverted"))
    assert found["all;copy"].startswith("40.0 ms") and found["all;parse"].startswith("30.0 ms")
    assert found["all;copy;draw;main"].startswith("30.0 ms")


def test_diff_colours_by_absolute_cost_and_matches_renamed_code(perf):
    write(OLD, "old.data", binary="old-app")
    write({path.replace("draw", "draw.isra.0"): cost for path, cost in NEW.items()},
          event="cpu-clock:pppH")
    text = svg(perf, "--diff", "old.data")
    colours = {path: bytes.fromhex(group[1].get("fill")[1:])
               for path, group in frames(text).items()}
    assert figures(text)["all;main;draw"] == "50.0 ms before, 150 ms after, +100 ms"
    assert figures(text)["all;main;parse;copy"] == "10.0 ms before, 0 after, −10.0 ms"
    assert colours["all;main;draw"] == bytes([248, 106, 92])
    assert colours["all;main;parse;copy"][2] > colours["all;main;parse;copy"][0] + 20
    assert colours["all;main;parse;parse"] == bytes([228, 229, 233])


def test_diff_matches_a_call_with_its_inlined_form(perf, program):
    write({"main;step": 10, "main;step;mix": 20}, "old.data")
    data, address = places.begin(program)
    for place, milliseconds in ("main>step", 30), ("main>step>mix", 60):
        data.sample(address[place], milliseconds * 10**6,
                    callchain=[perfdata.CONTEXT_USER, address[place]])
    data.write()
    assert figures(svg(perf, "--inline", "--diff", "old.data")) == {
        **dict.fromkeys(["all", "all;main", "all;main;step"],
                        "30.0 ms before, 90.0 ms after, +60.0 ms"),
        "all;main;step;mix": "20.0 ms before, 60.0 ms after, +40.0 ms"}


def test_folders_are_summed_alone_and_averaged_in_a_diff(perf):
    write(OLD, "runs/1/perf.data")
    write(NEW, "runs/2/perf.data")
    write(OLD)
    assert figures(svg(perf, "-i", "runs", "-i", "perf.data"))["all"].startswith("390 ms")
    assert figures(svg(perf, "--diff", "runs"))["all"] == "145 ms before, 100 ms after, −45.0 ms"


def test_a_recording_compared_with_itself_is_pointed_out(perf):
    write(OLD)
    assert "perf.data is on both sides" in perf("flamegraph", "--diff", "./perf.data").stderr


def test_jit_frames_are_marked_and_lose_their_folders(perf):
    data = perfdata.Recording()
    data.mmap("//anon", 0x700000, 4096)
    data.sample(0x700010)
    data.write()
    name = "JS:*render /srv/app/view.js:7:3"
    os.mkdir("tmp")
    Path(f"tmp/perf-{perfdata.PID}.map").write_text(f"700000 100 {name}\n")
    frame = frames(svg(perf, "--symfs", ".", "--jit-tiers"))[f"all;{name}"]
    assert (frame.get("class"), frame[2].text) == ("jit", "JS:*render view.js:7:3")


def test_names_stay_text_in_svg(perf):
    named(AWKWARD_NAMES)
    text = svg(perf, "--kallsyms", "kallsyms", "--title", "</text>&\x1b")
    assert set(frames(text)) == {"all", *(f"all;{name}".replace("\uffff", "\ufffd")
                                          for name in AWKWARD_NAMES)}
    assert ElementTree.fromstring(text).find(SVG + "text").text == "</text>&\\x1b"


@pytest.mark.parametrize("name, label", [
    ("std::map<int,std::less<int>>::find", "std::map<>::find"),
    ("outer::" * 30 + "find", "outer::" * 24 + "find"),
    ("ö" * 200, "ö" * 175 + "…"),
], ids=["template", "namespaces", "cut"])
def test_labels_are_shortened_to_fit(perf, name, label):
    named([name])
    assert frames(svg(perf, "--kallsyms", "kallsyms"))[f"all;{name}"][2].text == label


def test_events_filters_and_thread_names(perf):
    profiles.mixed("cycles", "instructions").write()
    done = perf("flamegraph", *profiles.SYMBOLS, "-o", "out.svg")
    assert "only 'cycles' is drawn, of 2 events" in done.stderr
    found = frames(svg(perf, *profiles.SYMBOLS, "-e", "instructions"))
    assert [found[path].get("class") for path in
            ("all;beta", "all;beta;start", "all;beta;[libbeta.so]")] == [
                "command", "kernel", "unknown"]
    assert "all;start" in frames(svg(perf, *profiles.SYMBOLS, "--comms", "beta"))


def test_many_thread_names_are_gathered(perf):
    data = profile(Binary("app", ["main"]), {"main": 5000}, stacks=True)
    address = (1 << 24) + TEXT + 8
    for number in range(10000):
        name = f"pool-{number}" if number % 4 else "".join(chr(97 + int(n)) for n in str(number))
        data.fork(perfdata.PID, tid=1000 + number)
        data.comm(name, tid=1000 + number)
        data.sample(address, 10**6, callchain=[perfdata.CONTEXT_USER, address], tid=1000 + number)
    data.write()
    found = figures(svg(perf))
    assert {path: text.split(", ")[-1] for path, text in found.items() if "main" in path} == {
        "all;app;main": "5000 samples", "all;pool-*;main": "7500 samples",
        "all;[other threads];main": "2500 samples"}


def test_a_page_says_what_it_merged(perf):
    irregular(seed=3).write()
    assert "to keep the page small" not in perf("flamegraph", "--wall").stderr + page_text()
    whole = os.path.getsize("flamegraph.html")
    perf("flamegraph", "--wall", "--max-detail", 1000)
    assert '["[merged]"' in page_text() and "share one time" in page_text()
    assert os.path.getsize("flamegraph.html") < whole


def test_a_page_holds_source_text_only_when_asked(perf, program):
    data, address = places.begin(program)
    data.sample(address["parse"], callchain=[perfdata.CONTEXT_USER, address["parse"]])
    data.write()
    perf("flamegraph")
    assert '"places.c"' in page_text() and "PLACE(3)" not in page_text()
    perf("flamegraph", "--source")
    assert "PLACE(3);" in page_text() and "PLACE(0)" not in page_text()


def test_open_hands_the_page_to_the_browser(perf, workdir):
    def started(**env):
        perf("flamegraph", "--open", "-o", "./-a page.html", env=env)
        deadline = time.monotonic() + 60
        while not Path("asked").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        asked = Path("asked").read_text().splitlines()
        os.remove("asked")
        return asked

    write(OLD)
    os.mkdir("bin")
    for name in "xdg-open", "browser", "sudo":
        Path("bin", name).write_text(
            f'#!/bin/sh\nprintf "%s\\n" {name} "$@" >new; /bin/mv new asked')
        Path("bin", name).chmod(0o755)
    page, path = str(workdir / "-a page.html"), {"PATH": str(workdir / "bin")}
    assert started(**path, DISPLAY=":9") == ["xdg-open", page]
    assert started(**path, BROWSER="browser") == ["browser", page]
    assert started(**path, BROWSER="browser", SUDO_USER="ann") == (
        ["sudo", "-u", "ann", "--"] * (os.geteuid() == 0) + ["browser", page])
    for env, message in [({}, "no display"), ({"BROWSER": "absent"}, "cannot run absent")]:
        assert message in perf("flamegraph", "--open", env={**path, **env}, status=255).stderr
        os.remove("flamegraph.html")


def test_a_recording_without_stacks_is_drawn_with_a_warning(perf):
    write({"main": 3})
    assert "has no call stacks" in perf("flamegraph").stderr
    assert "has no call stacks" in Path("flamegraph.html").read_text()


@pytest.mark.parametrize("arguments, status, message", [
    (["-o", "out.png"], 129, "ends in neither .html nor .svg"),
    (["--format", "png"], 129, "html or svg, not 'png'"),
    (["-e", "a", "-e", "b"], 129, "only once"),
    (["--open", "-o", "-"], 129, "--open needs a file"),
    (["--source", "-o", "out.svg"], 129, "not an SVG"),
    (["--source", "--diff", "user.data"], 129, "cannot be given with --diff"),
    (["-F", "99"], 129, "need a command"),
    (["perf.data"], 129, "name it with -i"),
    (["-i", "perf.data", "true"], 129, "-i cannot be given with a command"),
    (["-e", "cycles"], 255, "no samples of an event 'cycles'"),
    (["--comms", "nobody"], 255, "no samples"),
    (["-i", "absent"], 255, "absent"),
    (["--diff", "absent", "touch", "ran"], 255, "cannot open absent"),
    (["-o", "absent/out.html", "touch", "ran"], 255, "cannot write absent/out.html"),
    (["--diff", "user.data"], 255, "no samples of 'cpu-clock', but of 'cpu-clock:u'"),
    (["--format", "svg", "-o", "perf.data"], 255, "is a recording"),
])
def test_a_failure_is_explained_and_destroys_nothing(perf, workdir, arguments, status, message):
    write(OLD)
    write(OLD, "user.data", event="cpu-clock:u", exclude_kernel=1)
    Path("flamegraph.html").write_text("earlier")
    before = {path: path.read_bytes() for path in workdir.iterdir()}
    assert message in perf("flamegraph", *arguments, status=status).stderr
    assert {path: path.read_bytes() for path in workdir.iterdir() if path.is_file()} == before


def test_a_command_is_recorded_without_frame_pointers_and_drawn(perf, program):
    os.mkdir("scratch")
    script = f"echo hello; {program('inlined.cc', '-fomit-frame-pointer')}; exit 3"
    done = perf("flamegraph", "--inline", "--format=svg", "-o-", "--", "sh", "-c", script,
                status=3, env={"TMPDIR": "scratch"})
    assert any(path.endswith(";main;outermost;middle (inlined);innermost (inlined)")
               for path in frames(done.stdout))
    assert "hello" in done.stderr and not os.listdir("scratch") and not os.path.exists("perf.data")


def test_an_interrupted_command_is_drawn_and_can_be_kept(perf, program):
    script = f"{program('inlined.cc', '-fomit-frame-pointer')}; kill -INT $PPID; exec sleep 60"
    perf("flamegraph", "--keep", "kept.data", "-o", "out.svg", "sh", "-c", script,
         status=-signal.SIGINT)
    found = figures(Path("out.svg").read_text())
    assert found == figures(svg(perf, "-i", "kept.data"))
    assert any(re.search(r";outermost$", path) for path in found)


def test_a_failed_comparison_leaves_the_page_alone(perf):
    Path("out.html").write_text("earlier")
    perf("compare", "--html", "out.html", "true", "false", status=2)
    assert Path("out.html").read_text() == "earlier"
    perf("compare", "--html", "absent/out.html", "touch ran", "true", status=2)
    assert not os.path.exists("ran")


@pytest.mark.parametrize("options", [["--comms", "nobody"], ["--comms", "nobody", "-C", "0"]])
def test_messages_leave_out_the_path_of_a_recording_that_is_gone(perf, options):
    done = perf("flamegraph", *options, "--", "true", status=255)
    assert "no samples to show in the command's recording" in done.stderr
    assert "perf-flamegraph-" not in done.stderr
