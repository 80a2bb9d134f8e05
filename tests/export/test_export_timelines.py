"""Waits, processes and losses in the formats that show time: Firefox's markers, and Perfetto."""
import json
from collections import Counter, defaultdict
from itertools import accumulate

from support import perfdata as pd
from support import places
from support.exports import export, exported_stacks, firefox_frames, firefox_name, message
from support.timelines import START, heap_of_four_seconds, server, with_summed_waits

SECOND = 10**9


def busy_server():
    timeline = server()
    timeline.at(1900, timeline.data.fork, 200)
    timeline.at(2600, timeline.data.exit, 200)
    timeline.at(3000, timeline.data.lost, 77)
    timeline.write()


def markers_of(thread):
    table = thread["markers"]
    for name, start, end, phase, data in zip(*(table[column] for column in (
            "name", "startTime", "endTime", "phase", "data"))):
        assert phase == (end is not None)
        if "cause" in data:
            data["cause"] = ";".join(firefox_name(thread, frame)
                                     for frame in firefox_frames(thread, data["cause"]["stack"]))
        yield thread["stringArray"][name], start, end, data


def test_firefox_has_waits_processes_and_losses_as_markers(perf):
    busy_server()
    done = perf("export", "--format", "firefox")
    document = json.loads(done.stdout)
    markers = {thread["tid"]: list(markers_of(thread)) for thread in document["threads"]}
    blocked = {"type": "Wait", "function": "lock", "cause": "main;serve;lock;[blocked]"}
    assert markers["101"] == [
        ("blocked", 1000, 1500, blocked), ("blocked", 1500, 2000, blocked),
        ("runnable", 2000, 3000, {**blocked, "cause": "main;serve;lock;[runnable]"}),
        ("Lost samples", 3000, None, {"type": "Loss", "count": 77})]
    assert [marker[:3] for marker in markers["102"]] == [("blocked", 0, 4000)]
    assert markers["200"] == [
        ("Process", 1900, 2600, {"type": "Process", "command": "node", "parent": "100"})]
    schemas = {schema["name"]: {field["key"] for field in schema["data"]}
               for schema in document["meta"]["markerSchema"]}
    assert all(set(data) - {"type", "cause"} <= schemas[data["type"]]
               for listed in markers.values() for *_, data in listed)
    assert "holds one event" not in done.stderr
    assert sum(exported_stacks(perf, "firefox").values()) == 3.5 * SECOND


def test_firefox_marks_summed_waits_as_instants(perf):
    with_summed_waits().write()
    document = json.loads(perf("export", "--format", "firefox").stdout)
    markers = list(markers_of(document["threads"][0]))[1:]
    assert [marker[1:3] for marker in markers if marker[2]] == [
        (199.999, 799.999), (999.999, 1899.999)]
    sums = [(name, round(time), data["count"], data["total"], data["function"])
            for name, time, end, data in markers if end is None]
    assert len(sums) == 6 and ("runnable", 1000, 40, 200, "serve") in sums
    schema, = (each for each in document["meta"]["markerSchema"] if each["name"] == "Sum")
    assert {field["key"] for field in schema["data"]} == set(markers[-1][3]) - {"type", "cause"}


def test_firefox_and_speedscope_weigh_the_heap_in_bytes(perf):
    heap_of_four_seconds().write()
    for event, kind, total in ("heap-peak", "bytes", 8 << 20), ("heap-count", "samples", 1505):
        thread, = json.loads(perf("export", "--format", "firefox", "-e", event).stdout)["threads"]
        assert (thread["samples"]["weightType"], sum(thread["samples"]["weight"])) == (kind, total)
    profiles = json.loads(perf("export", "--format", "speedscope").stdout)["profiles"]
    assert [each["unit"] for each in profiles] == ["nanoseconds", "bytes", "none", "bytes", "bytes"]


class Trace:
    """Reads by the rules of Perfetto's importer: an id must have been given before it is used."""

    def __init__(self, data):
        self.tables, self.tracks = defaultdict(dict), {}
        self.samples, self.slices, self.instants, self.open = [], [], [], {}
        self.sums, self.levels = [], []
        packets = [message(packet) for packet in message(data)[1]]
        assert [packet[13] for packet in packets] == [[1]] + [[2]] * (len(packets) - 1)
        assert all(packet[10] == [1] for packet in packets)
        self.event = message(message(message(packets[0][59][0])[12][0])[1][0])[10][0].decode()
        for packet in packets:
            for field, take in [(12, self.intern), (60, self.track), (66, self.sample),
                                (11, self.mark)]:
                for body in packet[field]:
                    take(message(body), *packet[8])
        assert not self.open

    def intern(self, tables):
        for table, entries in tables.items():
            for entry in map(message, entries):
                assert entry[1][0] and entry[1][0] not in self.tables[table]
                self.tables[table][entry[1][0]] = entry

    def text(self, table, ids):
        return "".join(self.tables[table][each][2][0].decode() for each in ids)

    def frames(self, stack):
        for frame in (self.tables[6][each] for each in self.tables[7][stack][2]):
            mapping = self.tables[19][frame[3][0]]
            assert frame[4] and mapping[2][0] in self.tables[16]
            yield (self.text(5, frame[2]), self.text(17, mapping[7]), self.text(18, frame[5]),
                   *frame[6])

    def names(self, stack):
        return ";".join(frame[0] for frame in self.frames(stack))

    def track(self, track):
        assert track[1][0] not in self.tracks
        process, thread = ([message(body) for body in track[field]] for field in (3, 4))
        self.tracks[track[1][0]] = (
            (process[0][1][0], process[0][6][0].decode()) if process else
            (thread[0][1][0], thread[0][2][0], thread[0][5][0].decode()) if thread else
            track[2][0].decode())

    def sample(self, sample, time):
        self.samples.append((time, sample[2][0], sample[3][0], sample[4][0], sample[6][0]))

    def mark(self, event, time):
        track, (kind,) = self.tracks[event[11][0]], event[9]
        if kind == 1:
            assert track not in self.open
            self.open[track] = (event[23][0].decode(), self.names(event[56][0]), time)
        elif kind == 2:
            self.slices.append((track, *self.open.pop(track), time))
        elif kind == 4:
            self.levels.append((track, time, *event[30]))
        elif event[4]:
            figures = {each[10][0].decode(): each[3][0] for each in map(message, event[4])}
            self.sums.append((event[23][0].decode(), self.names(event[56][0]), time, figures))
        else:
            self.instants.append((track, event[23][0].decode(), time))


def test_both_have_a_counter_of_the_live_heap(perf):
    heap_of_four_seconds().write()
    expected = [(1, 1), (2, 2), (1000, 4), (1001, 8), (2000, 4), (3000, 1)]
    levels = Trace(export(perf, "perfetto")).levels
    assert {track for track, *_ in levels} == {"Live heap"}
    assert list({(time - START) // 10**6: size >> 20 for _, time, size in levels}.items()) == [
        *expected, (4000, 1)]
    document = json.loads(perf("export", "--format", "firefox").stdout)
    counter, = document["counters"]
    assert counter["pid"] == document["threads"][counter["mainThreadIndex"]]["pid"]
    assert list(accumulate(counter["samples"]["count"])) == [size for *_, size in levels]
    assert counter["samples"]["time"] == [(time - levels[0][1]) / 10**6 for _, time, _ in levels]


def test_perfetto_has_samples_waits_and_notes(perf):
    busy_server()
    trace = Trace(export(perf, "perfetto"))
    assert trace.event == "cpu-clock"
    assert set(trace.tracks.values()) == {
        "Notes", (100, "node"), (200, "node"), (100, 100, "node"), (100, 101, "worker"),
        (100, 102, "idler"), (200, 200, "node")}
    assert Counter((tid, trace.names(stack)) for _, _, tid, stack, _ in trace.samples) == {
        (100, "main;sweep"): 1000, (101, "main;serve;parse"): 1000,
        (101, "main;serve;parse;copy"): 1000, (200, "main;serve;copy"): 500}
    assert trace.samples == sorted(trace.samples, key=lambda sample: sample[0])
    assert [sample[-1] for sample in trace.samples] == [10**6 * n for n in range(1, 3501)]
    assert ((100, 101, "worker"), "runnable", "main;serve;lock;[runnable]", START + 2 * SECOND,
            START + 3 * SECOND) in trace.slices
    assert sum(end - start for *_, start, end in trace.slices) == 9 * SECOND
    assert ("Notes", "77 samples lost", START + 3 * SECOND) in trace.instants
    assert any("were lost while recording" in text for _, text, _ in trace.instants)


def test_perfetto_has_summed_waits_as_instants(perf):
    with_summed_waits().write()
    trace = Trace(export(perf, "perfetto"))
    assert [stack for _, _, stack, *_ in trace.slices] == [
        "main;poll;[blocked]", "main;sweep;[blocked]"]
    assert len(trace.sums) == 6 and ("runnable, summed", "main;serve;[runnable]", START + SECOND,
                                     {"waits": 40, "total_ns": SECOND // 5}) in trace.sums


def test_perfetto_has_binaries_lines_and_inlined_calls(perf, program, workdir):
    data, address = places.begin(program)
    data.sample(address["main>step"], callchain=[pd.CONTEXT_USER, address["main>step"]])
    data.write()
    trace = Trace(export(perf, "perfetto"))
    assert [(name, "/" + binary, path.rpartition("/")[2], line)
            for name, binary, path, line in trace.frames(trace.samples[0][3])] == [
                ("main", str(workdir / "app"), "places.c", 30),
                ("step", str(workdir / "app"), "places.c", 12)]


def test_perfetto_refuses_times_that_cannot_be_compared(perf):
    for path, host in ("a.data", "one"), ("b.data", "other"):
        data = pd.Recording()
        data.features["HOSTNAME"] = data.string(host)
        data.sample(0x1000)
        data.write(path)
    done = perf("export", "--format", "perfetto", "a.data", "b.data", status=255)
    assert "all from one machine" in done.stderr and not done.stdout
