"""perf data repair writes a file that upstream opens, and destroys nothing."""
import os

import pytest

from support import examples, perfdata as p
from support.recordings import count_samples, periods_by_event, whole_records
from support.reports import samples_by
from support.runner import ROOT

CORPUS = ROOT.parent / "shared/corpus/files"


def repair(perf, contents):
    with open("in", "wb") as file:
        file.write(contents)
    return perf("data", "repair", "-i", "in", "-o", "out")


def script(tool, path, *options):
    return tool("script", "-i", path, "--symfs", ".", *options).stdout


@pytest.mark.parametrize("kind", [None, "COMPRESSED", "COMPRESSED2"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("pipe", [False, True])
def test_newer_and_foreign_files_open_in_upstream(perf, upstream, pipe, order, kind):
    data = examples.two_events(order=order, attr_size=136)
    data.raw_record("BPF_METADATA", bytes(64))
    data.record(40)
    data.features["E_MACHINE"] = data.pack("II", 62, 0)
    if kind:
        data.compress(kind, 99)
    done = repair(perf, data.pipe_bytes() if pipe else data.file_bytes())
    assert done.stderr == "[ perf data repair: wrote 10 records (5 samples) to out ]\n"
    assert periods_by_event(upstream, "out") == {"cycles": (3, 700), "instructions": (2, 2000)}
    assert upstream("buildid-list", "-i", "out").stdout == f"{examples.BUILD_ID} {examples.APP}\n"
    assert "# hostname : synthetic\n" in upstream("report", "-i", "out", "--header-only").stdout
    assert os.stat("out").st_mode & 0o777 == 0o600
    assert os.stat("out").st_mtime_ns == os.stat("in").st_mtime_ns


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("example", examples.ALL)
def test_the_profile_is_unchanged(perf, example, order):
    repair(perf, example(order=order).file_bytes())
    assert script(perf, "out") == script(perf, "in") != ""


def test_killed_and_cut_files(perf, upstream):
    data = examples.two_events()
    assert "did not finish" in repair(perf, data.file_bytes(killed=True)[:-1]).stderr
    assert count_samples(upstream, "out") == 4
    start, size = p.data_section(data.file_bytes())
    assert "cut off" in repair(perf, data.file_bytes()[:start + size - 1]).stderr
    assert count_samples(upstream, "out") == count_samples(upstream, "out.old") == 4


def test_tracepoints_whose_formats_were_lost(perf, upstream):
    done = repair(perf, examples.tracepoint().file_bytes(killed=True))
    assert "formats of some tracepoints are missing" in done.stderr
    assert count_samples(upstream, "out") == 1
    assert "format lost" in script(upstream, "out")


def test_deferred_chains_become_ordinary_ones(perf, upstream):
    done = repair(perf, examples.deferred_chains().file_bytes())
    assert "1 samples lack the user half" in done.stderr
    addresses = script(upstream, "out", "-F", "ip").split()
    assert [int(address, 16) & 0xFF for address in addresses] == [10, 1, 2, 20, 1, 2, 40]


def test_damaged_samples_are_left_out(perf, upstream):
    data = examples.two_events()
    data.sample(0, id=4242)
    data.raw_record("SAMPLE", data.words([1000]))
    assert "left out 2 damaged records" in repair(perf, data.file_bytes()).stderr
    assert count_samples(upstream, "out") == 5


def test_hardware_trace_is_kept(perf, workdir):
    data = examples.hardware_trace()
    assert "warning" not in repair(perf, data.pipe_bytes()).stderr
    assert b"".join(data.records) in (workdir / "out").read_bytes()


def test_a_folder_becomes_one_file(perf, upstream):
    perf("data", "repair", "-i", examples.write_threads_folder("threads"), "-o", "out")
    assert samples_by(upstream, "out", "comm") == {"app": 1, "renamed": 1}
    assert p.RECORDS["FINISHED_ROUND"] not in dict(whole_records("out"))


def test_from_a_pipe_to_a_pipe(perf, upstream, workdir):
    done = perf("data", "repair", "-i", "-", "-o", "-", input=examples.two_events().file_bytes(),
                text=False)
    (workdir / "out").write_bytes(done.stdout)
    assert count_samples(upstream, "out") == 5


@pytest.mark.parametrize("source, target, cause, prefix", [
    ("good", "good", "is the input itself", ()),
    ("good", "link", "is the input itself", ()),
    ("out.old", "out", "under the name of the input", ()),
    ("threads", "threads/data.0", "inside the input", ()),
    ("foreign", "out", "not a perf.data file", ()),
    ("no-records", "out", "no record can be read", ()),
    ("good", "out", "File too large", ("prlimit", "--fsize=1800")),
    ("good", "/dev/full", "No space left", ()),
    ("good", "missing/out", "No such file", ())])
def test_a_failure_changes_no_file(perf, workdir, source, target, cause, prefix):
    def all_files():
        return {path: path.read_bytes() for path in workdir.rglob("*") if path.is_file()}

    contents = examples.two_events().write("good").read_bytes()
    for name, text in [("out", b"precious"), ("out.old", contents), ("foreign", b"text"),
                       ("no-records", contents[:p.data_section(contents)[0] + 4])]:
        (workdir / name).write_bytes(text)
    os.symlink("good", "link")
    examples.write_threads_folder("threads")
    before = all_files()
    done = perf("data", "repair", "-i", source, "-o", target, status=255, prefix=prefix)
    assert cause in done.stderr and done.stderr.count("\n") == 1
    assert all_files() == before


@pytest.mark.parametrize("arguments, message", [
    ("convert -o x", "with --to-json"), ("", "a subcommand is needed"),
    ("repiar", "'repair'"), ("repair", "with -o"), ("repair in out", "unexpected argument 'in'")])
def test_usage_mistakes(perf, arguments, message):
    assert message in perf("data", *arguments.split(), status=129).stderr


@pytest.mark.parametrize("name", ["lpd-sleep.compressed2.data", "lpd-fibo.compressed2.piped.data",
                                  "lpd-sleep.data", "quipper-piped.hw_and_sw-3.4.data"])
def test_public_recordings(perf, upstream, name):
    if not (CORPUS / name).exists():
        pytest.skip("the corpus of public recordings is absent")
    perf("data", "repair", "-f", "-i", CORPUS / name, "-o", "out")
    expected = perf("script", "-f", "-i", CORPUS / name, "-G", "-F", "tid").stdout.split()
    assert count_samples(upstream, "out") == len(expected) > 0
