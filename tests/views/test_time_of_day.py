"""--time with times of day, and the reference to them that recordings hold."""
import random
import time
from datetime import datetime, timedelta, timezone

import pytest

from support.perfdata import Recording
from support.recorder import PIPES, wait_until, without_privileges
from support.reports import rows

SECOND = 10**9
BERLIN = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}


def write(start="2026-12-31T14:03:09+01:00", step=1, count=6, path="perf.data"):
    """Sample number n is n steps after the start, and has the address n + 1."""
    data = Recording()
    times = [(500 + step * n) * SECOND for n in range(count)]
    for number, when in enumerate(times):
        data.sample(number + 1, time=when)
    data.features["SAMPLE_TIME"] = data.words([times[0], times[-1]])
    if start:
        wall = int(datetime.fromisoformat(start).timestamp()) * SECOND
        data.features["CLOCK_DATA"] = data.pack("IIQQ", 1, 1, wall, times[0])
    data.write(path)


def chosen(perf, span):
    return [int(ip, 16) - 1 for ip in
            perf("script", "-F", "ip", "--time", span, env=BERLIN).stdout.split()]


def refusal(perf, span):
    return perf("script", "--time", span, env=BERLIN, status=255).stderr


def test_the_ways_to_type_a_span(perf):
    write()
    for span in ["14:03:10,14:03:12.5", " 14:03:09.001 , 14:03:12 ", "2:03:10 PM,2:03:12pm",
                 "2026-12-31T14:03:10,14:03:12", "2026-12-31 14:03:10, 2026-12-31 14:03:12",
                 "13:03:10Z,13:03:12 UTC", "2026-12-31 08:03:10-05:00,15:03:12 +0200",
                 "14:03:10,14:03:10 14:03:11,14:03:12"]:
        assert chosen(perf, span) == [1, 2, 3], span
    assert chosen(perf, "14:03:13,") == [4, 5]
    assert chosen(perf, ",14:03:09") == [0]
    assert chosen(perf, "0:00,23:59") == [0, 1, 2, 3, 4, 5]


def test_mistakes(perf):
    write()
    for span, message in [("14:63,", "not a time of day"), ("14:03:10x,", "not a time of day"),
                          ("10:03-10:04", "a span is START,STOP"),
                          ("14:03:10,5", "the other is not"), ("14:04,14:03", "before it starts"),
                          ("2026-02-30T14:03,", "no time"), ("2026-03-29T02:30,", "no time")]:
        assert message in refusal(perf, span), span
    write(start=None)
    assert "does not relate its clock" in refusal(perf, "14:03,")


def test_midnight_and_times_that_come_twice(perf):
    write("2026-12-31T23:59:57+01:00")
    assert chosen(perf, "23:59:59,0:00:01") == [2, 3, 4]
    write(step=6 * 3600)
    assert "give the date" in refusal(perf, "15:00,")
    assert chosen(perf, "2027-01-01T15:00,") == [5]
    write("2026-10-25T01:45:00+02:00", step=1800)
    assert "more than once" in refusal(perf, "2026-10-25T02:30,")
    assert chosen(perf, "02:30+01:00,") == [4, 5]


def test_random_moments_find_their_samples(perf):
    chance = random.Random(3)
    for _ in range(10):
        start = datetime.fromtimestamp(chance.randrange(10**9, 2 * 10**9), timezone.utc)
        write(start.isoformat(), step=3600, count=20)
        number = chance.randrange(20)
        zone = timezone(timedelta(minutes=15 * chance.randrange(-48, 49)))
        typed = (start + timedelta(hours=number)).astimezone(zone).isoformat()
        assert chosen(perf, f"{typed},{typed}") == [number], (start, typed)


def test_each_reader_takes_it(perf):
    write()
    write(path="other")
    for command in ["report --stdio -q", "diff perf.data other", "export --format folded -o -"]:
        by_day, by_seconds, whole = (
            perf(*command.split(), *span, env=BERLIN).stdout
            for span in (["--time", "14:03:10,14:03:12"], ["--time", "501,503"], []))
        assert by_day == by_seconds != whole, command
    by_day, by_seconds = (perf("diff", "--time", span, "perf.data", "other", env=BERLIN).stdout
                          for span in ("14:03:10,14:03:12;14:03:12,", "501,503:503,"))
    assert by_day == by_seconds


@pytest.mark.parametrize("options", ["", "-k boottime", "-m 128"])
def test_a_killed_recording_knows_the_time_of_day(perf, upstream, options):
    def samples():
        return rows(perf("script", "-F", "tod", status=None).stdout)

    perf.env["TZ"] = upstream.env["TZ"] = "UTC0"
    before = time.time()
    recorder = perf.start("record", "-o", "perf.data", *options.split(), "sh", "-c",
                          "seq 300000 | sha1sum; read line", prefix=without_privileges(), **PIPES)
    wait_until(samples)
    recorder.kill()
    after = time.time()
    recorder.communicate()
    for text in samples():
        assert before < datetime.fromisoformat(text.strip() + "+00:00").timestamp() < after
    assert rows(upstream("script", "-F", "tod").stdout) == samples()
