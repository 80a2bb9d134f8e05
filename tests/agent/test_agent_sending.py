"""The agent's queue, before a store that is slow, away or unwilling."""
import os
import re
import signal
from pathlib import Path

import pytest

from support.agents import (QUICKLY, await_new_pieces, await_sending, child_of, is_finished,
                            running, service, total_period, unsent)
from support.recorder import wait_until
from support.store import HANG, TAKE, Answer, Store, make_certificate

both_formats = pytest.mark.parametrize("form", ["pprof", "otlp"])


@pytest.fixture
def app(program):
    with service(program("errands.c")) as started:
        yield started


def watching(perf, app, store, *options, **keywords):
    return running(perf, *QUICKLY, "-p", app.process.pid, "--push", store.url,
                   "--push-timeout", 600, *options, **keywords)


def functions(store):
    return {name for stack in store.stacks("cpu") for name in stack} & {"first", "second"}


@both_formats
def test_totals_are_those_of_report_whatever_the_store_first_says(perf, app, store, form):
    store.answers += [Answer(429, headers={"Retry-After": "1"}), 503]
    with watching(perf, app, store, "--push-format", form, "--label", "zone=a") as agent:
        app.run("a")
        await_new_pieces()
        app.run("b")
        await_sending()
        said = agent.stop()
    assert store.statuses[:3] == [429, 503, 200] and "takes intervals again" in said
    assert store.total("cpu", zone="a") == total_period(perf, "d") > 0
    assert functions(store) == {"first", "second"} and not unsent()


def test_a_store_that_hangs_does_not_hold_up_sampling(perf, app, store):
    store.answers += [HANG]
    with watching(perf, app, store) as agent:
        app.run("a")
        store.wait_until(lambda: store.requests)
        app.run("b")
        await_new_pieces(5)
        assert len(store.requests) == 1
        store.stop()
        store.start()
        await_sending()
        assert "lost" not in agent.stop()
    assert store.total("cpu") == total_period(perf, "d") and functions(store) == {"first", "second"}


@both_formats
def test_an_outage_across_a_restart(perf, app, store, form):
    store.stop()
    with watching(perf, app, store, "--push-format", form) as agent:
        app.run("a")
        await_new_pieces()
        wait_until(lambda: "are tried again" in agent.said)
        agent.kill()
    wait_until(lambda: is_finished("d/unsent"))
    store.start()
    with watching(perf, app, store, "--push-format", form) as agent:
        app.run("b")
        await_sending()
        agent.stop()
    assert store.total("cpu") == total_period(perf, "d") and functions(store) == {"first", "second"}
    assert not unsent()


def test_what_is_refused_is_dropped_and_said(perf, app, store):
    store.always = Answer(400, "too old")
    with watching(perf, app, store) as agent:
        app.run("a")
        await_sending()
        store.always = TAKE
        app.run("b")
        await_sending()
        said = agent.stop()
    dropped = re.findall(r"dropped the interval (\S+): .*too old.*; (\d+) were refused", said)
    assert [int(count) for _, count in dropped] == list(range(1, store.statuses.count(400) + 1))
    assert store.total("cpu") + sum(total_period(perf, f"d/{name}") for name, _ in dropped) == \
        total_period(perf, "d")
    assert functions(store) == {"second"}


def test_what_outlasts_the_bound_is_counted(perf, app, store):
    store.stop()
    with watching(perf, app, store, "--keep", "1s") as agent:
        app.run("a")
        wait_until(lambda: "unsent intervals to keep" in agent.said)
        said = agent.stop()
    made, waiting, dropped = map(int, re.search(
        r"in (\d+) pieces to d; (\d+) wait to be sent, and (\d+) were dropped", said).groups())
    assert dropped == sum(map(int, re.findall(r"dropped (\d+) unsent", said))) > 0
    assert waiting == len(unsent()) and made >= waiting + dropped


def test_a_bad_certificate_keeps_all_until_it_is_mended(perf, app):
    with Store(tls=True) as store:
        with watching(perf, app, store, "--push-ca", make_certificate("other")) as agent:
            app.run("a")
            wait_until(lambda: "certificate" in agent.said)
            agent.stop()
        assert not store.requests and unsent()
        with watching(perf, app, store, "--push-ca", store.certificate) as agent:
            await_sending()
            agent.stop()
        assert store.total("cpu") == total_period(perf, "d") and functions(store) == {"first"}


def test_what_was_recorded_without_push_never_leaves(perf, program, store):
    perf("agent", "--dir", "d", *QUICKLY, program("errands.c"), "aa")
    perf("agent", "--dir", "d", *QUICKLY, "--push", store.url, program("errands.c"), "bb")
    assert functions(store) == {"second"}


def test_secrets_and_arguments_stay_where_they_are(perf, program, store):
    store.required_headers = {"Authorization": "Bearer s3cret-token"}
    done = perf("agent", "--dir", "d", *QUICKLY, "-v", "--push", store.url, "--off-cpu", "sh", "-c",
                f"env; {program('errands.c')} aa", "private-argument",
                env={"PERF_PUSH_TOKEN": "s3cret-token"})
    assert functions(store) == {"first"} and store.total("off_cpu")
    assert "s3cret" not in done.stdout + done.stderr + perf("report", "-D", "-i", "d").stdout
    assert not any(b"s3cret" in path.read_bytes() for path in Path("d").glob("**/*")
                   if path.is_file())
    assert not any(b"private-argument" in request.plain for request in store.requests)


@pytest.mark.parametrize("deaths", [1, 2])
def test_a_sender_that_dies_is_replaced_and_drops_only_what_killed_it_twice(perf, app, store,
                                                                            deaths):
    store.answers += [HANG] * deaths
    with watching(perf, app, store) as agent:
        app.run("a")
        for death in range(deaths):
            store.wait_until(lambda: len(store.requests) > death)
            os.kill(child_of(child_of(agent.process.pid)), signal.SIGKILL)
        await_new_pieces()
        app.run("b")
        await_sending()
        said = agent.stop()
    assert ("the sender died of it (Killed)" in said) == (deaths == 2)
    assert (store.total("cpu") == total_period(perf, "d")) == (deaths == 1)
    assert "second" in functions(store)


def test_the_command_outlives_the_senders(perf, store):
    with running(perf, *QUICKLY, "--push", store.url, "sleep", 600) as agent:
        try:
            supervisor = child_of(agent.process.pid)
            # As systemctl kill sends it.
            for pid in supervisor, child_of(supervisor):
                os.kill(pid, signal.SIGUSR2)
            await_sending()
            assert "sender" not in agent.said
            os.kill(supervisor, signal.SIGKILL)
            wait_until(lambda: "is gone" in agent.said)
            await_new_pieces()
        finally:
            assert agent.stop().count("is gone") == 1
