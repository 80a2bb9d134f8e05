"""A damaged file gives what can be read with a warning, or one line of error."""
import os
import re
import struct
import subprocess

import pytest

from support import examples, perfdata as p
from support.examples import APP_START
from support.reports import rows

NR_SAMPLES = 20


def numbered_samples():
    data = examples.started()
    for index in range(NR_SAMPLES):
        data.sample(APP_START + index)
    return data


def read(perf, contents, piped=False):
    """Returns the number of samples, or None after an error, and the messages."""
    with open("perf.data", "wb") as file:
        file.write(contents)
    source = {"input": contents} if piped else {}
    done = perf("report", "-i", "-" if piped else "perf.data", "-F", "sample,comm", status=None,
                text=False, **source)
    messages = done.stderr.decode()
    if done.returncode:
        assert (done.returncode, done.stdout, messages.count("\n")) == (255, b"", 1), messages
        assert ("standard input" if piped else "perf.data") in messages
        return None, messages
    return sum(int(row.split()[0]) for row in rows(done.stdout.decode())), messages


def patched(contents, offset, layout, value):
    changed = bytearray(contents)
    struct.pack_into("<" + layout, changed, offset, value)
    return bytes(changed)


@pytest.mark.parametrize("contents, cause", [
    (b"", "the file is empty"),
    (b"PERF", "not a perf.data file"),
    (b"# Samples: 4K of event 'cycles'\n", "not a perf.data file"),
    (b"\x1f\x8b\x08" + bytes(40), "gunzip"),
    (b"\x7fELF" + bytes(40), "it is a program"),
    (b"PERFILE2" + bytes(200), "damaged at offset 8"),
    (b"PERFILE2\x10" + bytes(7), "before it describes an event")])
@pytest.mark.parametrize("piped", [False, True])
def test_foreign_input(perf, contents, cause, piped):
    count, messages = read(perf, contents, piped)
    assert count is None and cause in messages


@pytest.mark.parametrize("path, cause", [
    ("perf.data", "No such file"), (".", "holds no recording"), ("/dev/null", "empty"),
    ("/dev/zero", "not a perf.data file")])
def test_no_recording_at_the_path(perf, path, cause):
    done = perf("report", "-i", path, status=255)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_a_file_cut_anywhere(perf):
    data = numbered_samples()
    contents, sample_size = data.file_bytes(), len(data.records[-1])
    start, size = p.data_section(contents)
    first_sample = start + size - NR_SAMPLES * sample_size
    in_records = [first_sample + 5 * sample_size + extra for extra in (-1, 0, 1, 7, 8, 9)]
    for length in [*range(1, len(contents), 53), start, start + size, len(contents) - 1,
                   *in_records]:
        count, messages = read(perf, contents[:length])
        if length < start + len(data.records[0]):
            assert count is None, length
        else:
            assert count == min(max(length - first_sample, 0) // sample_size, NR_SAMPLES), length
            assert "cut off" in messages and re.search(r"kept \d+ whole records", messages)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("kept_of_last", [1, 2, 8, 20])
def test_a_stream_cut_inside_a_record(perf, piped, kept_of_last):
    data = numbered_samples()
    data.records[-1] = data.records[-1][:kept_of_last]
    count, messages = read(perf, data.pipe_bytes(), piped)
    assert count == NR_SAMPLES - 1 and "the last record is cut off" in messages


@pytest.mark.parametrize("piped", [False, True])
def test_text_is_harmless_only_at_the_end_of_a_stream(perf, piped):
    data, text = numbered_samples(), b"[ perf record: Woken up 1 times to write data ]\n"
    assert read(perf, data.pipe_bytes() + text, piped) == (NR_SAMPLES, "")
    data.records.insert(-4, text * 10000)
    count, messages = read(perf, data.pipe_bytes(), piped)
    assert count == NR_SAMPLES - 4 and "no record has type" in messages


@pytest.mark.parametrize("compressed", [False, True])
def test_upstreams_killed_recording(perf, compressed):
    data = numbered_samples()
    if compressed:
        data.compress(piece=len(data.records[-1]))
    contents = data.file_bytes(killed=True)
    count, messages = read(perf, contents)
    assert count == NR_SAMPLES and "the recorder did not finish" in messages
    count, messages = read(perf, contents[:-3])
    assert count == NR_SAMPLES - 1 and re.search(r"\d+ of \d+ bytes \(9\d\.\d%\)", messages)


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("header", [bytes(8), b"\xff" * 8, struct.pack("<IHH", 9, 0, 7)])
def test_damage_between_records_is_located(perf, header, killed):
    data = numbered_samples()
    data.records.insert(-5, header)
    contents = data.file_bytes(killed)
    offset = p.data_section(contents)[0] + len(b"".join(data.records[:-6]))
    count, messages = read(perf, contents)
    assert count == NR_SAMPLES - 5 and f"at offset {offset}: no record has type" in messages


def test_a_sample_that_does_not_fit_its_event_is_counted(perf):
    data = examples.started(p.BASIC | p.CALLCHAIN)
    data.sample(APP_START)
    data.records[-1] = data.records[-1][:-8] + data.words([2**61])
    assert "no sample fits" in read(perf, data.file_bytes())[1]
    data.sample(APP_START)
    data.raw_record("SAMPLE")
    count, messages = read(perf, data.file_bytes())
    assert count == 1 and "skipped 2 damaged records" in messages


@pytest.mark.parametrize("offset", range(8, 72, 8))
@pytest.mark.parametrize("value", [0, 2**63, 2**64 - 1])
def test_a_wild_header_field_is_never_silently_wrong(perf, offset, value):
    count, messages = read(perf, patched(numbered_samples().file_bytes(), offset, "Q", value))
    assert count == NR_SAMPLES or (count is None and "offset" in messages)


def test_damaged_compressed_data(perf):
    data = numbered_samples()
    data.compress(piece=600)
    data.records[1] = data.compressed_record(b"\xff" * 40)
    count, messages = read(perf, data.file_bytes())
    assert 0 < count < NR_SAMPLES and "the compressed data is damaged" in messages


def test_limit_of_events(perf):
    data = p.Recording(attr_size=64)
    attr = data.encode("ATTR", data.attr(data.event()))
    assert "limit of 65536 events" in read(perf, data.words([p.MAGIC, 16]) + attr * 65537)[1]


def test_limit_of_event_ids(perf):
    data = p.Recording()
    data.event()
    data.round()
    contents = patched(data.file_bytes(), p.HEADER_SIZE + 8 + 128 + 8, "Q", 8 * (2**24 + 1))
    with open("perf.data", "wb") as sparse:
        sparse.write(contents)
        sparse.truncate(2**28)
    assert "limit of 16777216 event ids" in perf("report", status=255).stderr


def test_limit_of_attr_size(perf):
    contents = examples.two_events(attr_size=4104).file_bytes()
    assert "no event description is 4120 bytes long" in read(perf, contents)[1]


def test_limit_of_decompressed_size(perf):
    data = numbered_samples()
    data.raw_record("AUXTRACE", data.pack("QQQ4I", 2**40, 0, 0, 0, 0, 0, 0))
    data.compress(piece=60000)
    data.records = [data.compressed_record(data.records[0][8:] + p.zstd_zeroes(2**17) * 16000)]
    count, messages = read(perf, data.file_bytes())
    assert count == NR_SAMPLES and "limit of 256 MiB" in messages


@pytest.mark.parametrize("lost_bytes", [8, 100000])
def test_a_file_that_shrinks_while_it_is_read(perf, lost_bytes):
    data = numbered_samples()
    data.records += data.records[-1:] * 20000
    path = data.write()
    with perf.start("script", "-i", path, stdout=subprocess.PIPE) as script:
        script.stdout.read(1)
        os.truncate(path, path.stat().st_size - lost_bytes)
        messages = script.communicate()[1]
    assert script.returncode == 255 and "shrank while it was being read" in messages


def test_a_time_slice_of_the_longest_possible_recording(perf):
    data = numbered_samples()
    data.features["SAMPLE_TIME"] = data.words([1, 2**64 - 2])
    done = perf("report", "-i", data.write(), "-F", "sample,comm", "--time", "0%-100%")
    assert [row.split() for row in rows(done.stdout)] == [[str(NR_SAMPLES), "app"]]


def test_the_highest_cpu_and_the_deepest_stack(perf):
    data = examples.started(p.BASIC | p.CALLCHAIN)
    data.features["NRCPUS"] = data.pack("II", 2**32 - 1, 2**32 - 1)
    data.features["CPU_TOPOLOGY"] = data.pack("II", 0, 0)
    chain = [APP_START + depth % 4096 for depth in range(8180)]
    data.sample(APP_START, cpu=2**31 - 1, callchain=[p.CONTEXT_USER, *chain])
    done = perf("report", "-i", data.write(), "--header", "-I", "-s", "cpu", "--no-children")
    assert rows(done.stdout)[0].split() == ["100.00%", str(2**31 - 1)]
    assert len(perf("script", "-F", "ip").stdout.split()) == len(chain)


def test_records_that_break_the_promise_of_the_rounds_get_a_warning(perf):
    data = numbered_samples()
    data.round()
    data.round()
    data.sample(APP_START, time=5)
    count, messages = read(perf, data.file_bytes())
    assert count == NR_SAMPLES + 1 and "1 records came too late" in messages


@pytest.mark.parametrize("rule", [
    '"%s", __print_flags(REC->prio, "|", { 1 / 0, "a" })', '"%d", REC->prio ? : [', '"%d", (((((',
    '"%s", __get_str(', '"%d", ' + "(" * 200000, '"%d", nothing(REC->prio) + -', '"%d", REC->',
    '"%s", __print_hex(1 > 2, 4)', '"%s", __print_array(1 > 2, 1, 4)', '"%d", REC->comm"[1]',
    '"%s", __print_symbolic(REC->prio, { 1 % 0, "a" }, {', "\0"], ids=lambda rule: ascii(rule[:40]))
def test_a_damaged_print_rule_leaves_the_tracepoints_fields(perf, rule):
    text = examples.WAKEUP_FORMAT.split("print fmt: ")[0] + f"print fmt: {rule}\n"
    done = perf("script", "-i", examples.tracepoint(text).write())
    assert "comm=sleeper prio=120" in done.stdout


@pytest.mark.parametrize("length", range(0, 400, 37))
def test_a_cut_tracepoint_format_leaves_the_samples(perf, length):
    assert read(perf, examples.tracepoint(examples.WAKEUP_FORMAT[:length]).file_bytes())[0] == 1


def nested_compression(data):
    inner = data.compressed_record(p.ZSTD_FRAME_START + p.zstd_stored(data.records[-1]))
    return data.compressed_record(p.ZSTD_FRAME_START + p.zstd_stored(inner))


@pytest.mark.parametrize("last_record, cause", [
    (nested_compression, "a compressed record lies inside another"),
    (lambda data: data.encode("COMPRESSED2", data.words([1000, 0])), "claims more bytes"),
    (lambda data: data.compressed_record(p.ZSTD_FRAME_START + p.zstd_stored(bytes(64))),
     "the compressed data holds no valid record"),
    (lambda data: data.encode("TRACING_DATA", data.pack("II", 1 << 31, 0)), "limit of 1 GiB"),
    (lambda data: data.encode("TRACING_DATA", data.pack("II", 4096, 0)), "is cut off"),
    (lambda data: data.encode("AUXTRACE", data.words([4096, 0, 0, 0, 0])), "is cut off"),
    (lambda data: data.encode("ATTR", data.pack("II", 0, 4096)), "claims to be 4096 bytes long"),
])
def test_a_bad_last_record_leaves_the_samples_before_it(perf, last_record, cause):
    data = numbered_samples()
    data.records.append(last_record(data))
    count, messages = read(perf, data.pipe_bytes(), piped=True)
    assert count == NR_SAMPLES and cause in messages


def test_a_stream_without_events(perf):
    count, messages = read(perf, p.Recording().words([p.MAGIC, 16]), piped=True)
    assert count is None and "ends before it describes an event" in messages


def test_a_file_cut_inside_the_size_of_its_header(perf):
    count, messages = read(perf, b"PERFILE2\x68\0\0")
    assert count is None and "cut off at offset 11" in messages


def with_a_late_event():
    data = numbered_samples()
    data.raw_record("ATTR", data.attr(data.events[0]) + data.words([2000]))
    data.sample(APP_START, id=2000)
    return data


@pytest.mark.parametrize("make, command, cause", [
    (with_a_late_event, "inject", "describes events after its first records"),
    (with_a_late_event, "data repair", "an event is added after sampling has begun"),
    (examples.hardware_trace, "inject", "holds a hardware trace, which cannot be copied"),
    (lambda: examples.two_events(order=">"), "inject", "is in the other byte order"),
])
def test_what_cannot_be_copied_whole_is_not_copied(perf, make, command, cause):
    make().write(pipe=True)
    assert cause in perf(*command.split(), "-i", "perf.data", "-o", "copy", status=255).stderr
    assert os.listdir() == ["perf.data"]
