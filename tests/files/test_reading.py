"""Every layout of perf.data gives the same, known profile."""
import os

import pytest

from support import examples, perfdata as p
from support.examples import APP_START
from support.recordings import periods_by_event
from support.reports import rows, samples_by

TWO_EVENTS = {"cycles": (3, 700), "instructions": (2, 2000)}
LAYOUTS = {"native": {}, "32-bit": {"long_size": 4}, "big-endian": {"order": ">"},
           "big-endian 32-bit": {"order": ">", "long_size": 4}}


def report(perf, data, *options, pipe=False):
    done = perf("report", "-i", data.write(pipe=pipe), "--symfs", ".", *options)
    return done.stdout


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_byte_orders_and_word_sizes(perf, layout, pipe):
    data = examples.two_events(**LAYOUTS[layout])
    data.features["E_MACHINE"] = data.pack("II", 62, 0)
    path = data.write(pipe=pipe)
    assert periods_by_event(perf, path) == TWO_EVENTS
    assert samples_by(perf, path, "comm") == {"app": 3, "child": 2}
    assert samples_by(perf, path, "dso") == {"app": 5}
    assert perf("buildid-list", "-i", path).stdout == f"{examples.BUILD_ID} {examples.APP}\n"
    assert "# hostname : synthetic\n" in perf("report", "-i", path, "--header-only").stdout


@pytest.mark.parametrize("example", examples.ALL)
def test_big_endian_reads_like_little_endian(perf, example):
    expected = report(perf, example(), "-n")
    assert rows(expected)
    assert report(perf, example(order=">"), "-n") == expected
    assert report(perf, example(order=">"), "-n", pipe=True) == expected


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("size", [64, 72, 80, 96, 104, 112, 120, 136, 144, 176, 4096])
def test_attr_sizes(perf, size, pipe):
    path = examples.two_events(attr_size=size).write(pipe=pipe)
    assert periods_by_event(perf, path) == TWO_EVENTS


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("kind", ["COMPRESSED", "COMPRESSED2"])
@pytest.mark.parametrize("order, piece", [("<", 1), ("<", 61), (">", 61), ("<", 60000)])
def test_records_straddle_compressed_records(perf, order, piece, kind, pipe):
    data = examples.two_events(order=order)
    data.compress(kind, piece)
    assert periods_by_event(perf, data.write(pipe=pipe)) == TWO_EVENTS


@pytest.mark.parametrize("order", "<>")
def test_a_compressed_record_that_expands_to_megabytes(perf, order):
    data = examples.two_events(order=order)
    padding = p.zstd_stored(data.pack("IHH", 40, 0, 60008)) + p.zstd_zeroes(60000)
    data.records = [data.compressed_record(
        p.ZSTD_FRAME_START + padding * 40 + p.zstd_stored(b"".join(data.records)))]
    assert periods_by_event(perf, data.write()) == TWO_EVENTS


@pytest.mark.parametrize("pipe", [False, True])
def test_either_mode_on_standard_input(perf, pipe):
    contents = examples.two_events().write("in", pipe).read_bytes()
    expected = perf("report", "-i", "in", text=False).stdout
    assert b"child" in expected
    for arguments in ["-i", "-"], []:
        assert perf("report", *arguments, input=contents, text=False).stdout == expected


def test_sample_fields_are_listed_in_upstreams_order(perf, upstream):
    data = examples.every_field()
    data.records.clear()
    data.round()
    data.events[0].attr["sample_type"] = 2**24 - 1 - p.TRANSACTION - p.READ
    data.write()
    assert perf("evlist", "-v").stdout == upstream("evlist", "-v").stdout


def test_oldest_magic(perf, workdir):
    (workdir / "old").write_bytes(b"PERFFILE" + examples.two_events().file_bytes()[8:])
    assert periods_by_event(perf, "old") == TWO_EVENTS


def test_unknown_records_and_features_are_skipped(perf):
    data = examples.two_events()
    data.records[3:3] = [data.encode(40, bytes(32)), data.encode(84, bytes(13)), data.encode(127)]
    data.features[200] = b"from the future"
    assert periods_by_event(perf, data.write()) == TWO_EVENTS


def test_period_comes_from_the_attr_when_samples_have_none(perf):
    data = examples.started(p.IP | p.TID, {"sample_period": 77, "sample_id_all": 0})
    data.sample(APP_START)
    data.sample(APP_START)
    assert periods_by_event(perf, data.write()) == {"cycles": (2, 154)}


def test_leader_sampling_counts_each_members_increase(perf):
    assert periods_by_event(perf, examples.leader_sampling().write()) == {
        "cycles": (3, 60), "instructions": (2, 12)}


def test_deferred_call_chains_join_their_samples(perf):
    done = perf("script", "-i", examples.deferred_chains().write(), "-F", "ip", "--symfs", ".")
    stacks = [[int(address, 16) & 0xFF for address in sample.split()]
              for sample in done.stdout.split("\n\n") if sample.strip()]
    assert stacks == [[10, 1, 2], [20, 1, 2], [40]]


def test_a_mapping_from_a_later_round_precedes_its_samples(perf):
    data = examples.started()
    data.round()
    data.sample(0x900000, time=data.now + 20)
    data.round()
    data.mmap("/opt/late.so", 0x900000, 0x1000, time=data.now - 10, cpu=1)
    data.round()
    assert samples_by(perf, data.write(), "dso") == {"late.so": 1}


def test_a_threads_folder_is_merged_by_time(perf):
    folder = examples.write_threads_folder("threads")
    assert samples_by(perf, folder, "comm") == {"app": 1, "renamed": 1}
    assert "name its folder" in perf("report", "-i", folder / "data", status=255).stderr
    (folder / "data.0").unlink()
    assert "parts up to data.1 are missing" in perf("report", "-i", folder).stderr


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_upstreams_threads_folder(perf, upstream, program, options):
    upstream("record", "-o", "folder", "--threads", "--no-bpf-event", "-N", "-e", "cpu-clock",
             *options, program("split.c"), 60)
    assert os.path.isdir("folder")
    expected = samples_by(upstream, "folder", "dso")
    assert expected["split"] > 50
    assert samples_by(perf, "folder", "dso") == expected
    perf("data", "repair", "-i", "folder", "-o", "single")
    assert samples_by(upstream, "single", "dso") == expected


@pytest.mark.parametrize("pipe", [False, True])
def test_hardware_trace_is_skipped_with_one_line(perf, pipe):
    done = perf("report", "-i", examples.hardware_trace().write(pipe=pipe), "-n", "-s", "comm")
    assert [row.split() for row in rows(done.stdout)] == [["100.00%", "2", "app"]]
    assert done.stderr == ("perf: warning: perf.data: skipped 2000 bytes of hardware trace (such "
                           "as Intel PT), which is not decoded\n")


def test_samples_that_name_no_event_get_a_warning(perf):
    data = examples.started(p.IP | p.TID)
    data.sample(APP_START, event=data.event("instructions", sample_type=p.IP | p.TID))
    assert "do not say which event" in perf("report", "-i", data.write()).stderr


@pytest.mark.parametrize("command", [
    "report --header -I --group", "report -v -s comm,pid,dso,sym", "report -D", "evlist -g",
    "script --header --show-mmap-events --show-task-events", "buildid-list", "diff perf.data",
    "evlist -v", "script --json", "report --json"])
def test_names_never_reach_the_terminal_as_controls(perf, command):
    evil = b"EVIL\x1b]0;x\x07\xc2\x9b\x9b\r\x7f"
    data = p.Recording()
    data.group(data.event(evil, sample_type=p.BASIC | p.CALLCHAIN), 2, evil)
    data.event(evil + b"2", sample_type=p.BASIC | p.CALLCHAIN)
    for feature in "HOSTNAME", "OSRELEASE", "VERSION", "ARCH", "CPUDESC", "CPUID":
        data.features[feature] = data.string(evil)
    data.features["CMDLINE"] = data.pack("I", 1) + data.string(evil)
    data.features["PMU_MAPPINGS"] = data.pack("II", 1, 4) + data.string(evil)
    data.build_id(b"/" + evil, examples.BUILD_ID)
    data.comm(evil)
    data.mmap(b"/" + evil, APP_START, 0x1000)
    data.record("KSYMBOL", data.pack("QIHH", 2**64 - 4096, 64, 1, 0) + p.padded(evil))
    data.sample(APP_START, callchain=[p.CONTEXT_USER, APP_START])
    data.sample(2**64 - 4096, cpumode=p.KERNEL)
    data.write()
    data.write("perf.data.old")
    done = perf(*command.split(), text=False)
    assert b"EVIL" in done.stdout
    text = (done.stdout + done.stderr).decode()
    assert not [c for c in text if not c.isprintable() and c not in "\n\t"]
