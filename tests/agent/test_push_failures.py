"""How perf export --push meets a store's errors, and how it keeps its secrets."""
import email.utils
import gzip
import time
from pathlib import Path

import pytest

from support import profiles
from support.store import DROP, HANG, TAKE, Answer, Store, make_certificate, partial_success

TOKEN = "glc_s3cr3t-t0ken"
BOTH = {("alpha",): 3000, ("beta",): 5000}


@pytest.fixture(autouse=True)
def recording(workdir):
    """It takes two requests as pprof, and one as OTLP."""
    data = profiles.flat({"copy": 3})
    data.sample(profiles.address("hash"), 5000, 1, pid=200)
    return data.write()


@pytest.fixture
def push(perf, store):
    def run(*options, to=store.url, seconds=100, **keywords):
        done = perf("export", "--push", to, "--push-timeout", seconds, *profiles.SYMBOLS, *options,
                    **keywords)
        assert TOKEN[:10] not in done.stderr + done.stdout
        return done.stderr

    return run


@pytest.mark.parametrize("form, answer", [
    ("pprof", 429), ("pprof", 500), ("pprof", DROP), ("otlp", 429), ("otlp", 502), ("otlp", 504)])
def test_a_retry_sends_only_what_the_store_lacks(push, store, form, answer):
    store.answers += [TAKE, answer] if form == "pprof" else [answer]
    assert push("--push-format", form) == ""
    assert store.totals("cycles", "process") == BOTH
    assert store.requests[-1].body == store.requests[-2].body


def test_a_pipe_is_retried_too(perf, store):
    store.answers += [503]
    perf("export", "--push", store.url, "--push-timeout=100", "-i", "-", text=False,
         input=profiles.flat({"copy": 3}).pipe_bytes())
    assert store.statuses == [503, 200] and store.total("cycles") == 3000


def test_a_store_that_hangs_is_given_up(push, store):
    store.always = HANG
    assert "no answer from the store" in push(seconds=0.05, status=255)
    assert not store.taken


def test_retries_are_bounded(push, store):
    store.always = Answer(503, "down for repairs")
    assert "503: down for repairs" in push(status=255)
    assert store.statuses == [503] * 4


def test_retry_after_is_waited_for(push, store):
    store.answers += [Answer(429, headers={"retry-after": "1"})]
    start = time.monotonic()
    push()
    assert time.monotonic() - start >= 1 and store.statuses == [429, 200, 200]


@pytest.mark.parametrize("is_date", [False, True])
def test_a_long_retry_after_ends_the_export(push, store, is_date):
    after = email.utils.formatdate(time.time() + 7200, usegmt=True) if is_date else "7200"
    store.answers += [Answer(429, headers={"Retry-After": after})]
    push(status=255)
    assert store.statuses == [429]


@pytest.mark.parametrize("form, status", [("pprof", 400), ("pprof", 413), ("otlp", 400),
                                          ("otlp", 500), ("otlp", 408)])
def test_a_refusal_is_not_repeated_and_spares_the_rest(push, store, form, status):
    store.answers += [Answer(status, "no \x1b[2Jway\nat all")]
    assert f"{status}: no \\x1b[2Jway\\x0aat all" in push("--push-format", form, status=255)
    assert store.statuses == [status] + [200] * (form == "pprof")


def test_a_refusal_outlasts_a_retry_of_the_rest(push, store):
    store.answers += [Answer(400, "bad label"), 503]
    assert "bad label" in push(status=255)
    assert store.totals("cycles", "process") == {("beta",): 5000}


@pytest.mark.parametrize("rejected, status", [(0, 0), (2, 255)])
def test_partial_success_is_told_and_not_repeated(push, store, rejected, status):
    store.answers += [partial_success(rejected, "mind the quota")]
    said = push("--push-format", "otlp", status=status)
    assert "mind the quota" in said and ("rejected 2" in said) == bool(rejected)
    assert len(store.requests) == 1


def test_after_a_wrong_token_otlp_risks_no_more_data(push, store):
    profiles.flat({"copy": 1}).write("second.data")
    store.required_headers["Authorization"] = "Bearer right"
    assert "check the token" in push("--push-format=otlp", "perf.data", "second.data", status=255)
    assert store.statuses == [401, 401] and gzip.decompress(store.requests[1].body) == b""
    store.required_headers.clear()
    store.answers += [403]
    push("--push-format", "otlp", "perf.data", "second.data", status=255)
    assert store.statuses[2:] == [403, 400, 200] and store.total("cycles") == 1000


def test_a_web_page_is_no_store(push, store):
    store.always = Answer(200, headers={"Content-Type": "text/html"}, body=b"<h1>Log in</h1>")
    assert "not a profile store" in push(status=255)


def test_a_redirect_is_not_followed(push, store):
    with Store() as other:
        store.always = Answer(307, headers={"Location": other.url + "/push.v1.PusherService/Push"})
        assert "redirects are not followed" in push(status=255, env={"PERF_PUSH_TOKEN": TOKEN})
        assert not other.connections


def test_the_address_may_have_a_prefix_or_the_whole_path(push):
    with Store(prefix="/profiles") as store:
        for ending in "", "/", "/push.v1.PusherService/Push":
            push(to=store.url + ending)
        assert store.statuses == [200] * 6


def test_a_store_on_loopback_is_reached_without_a_proxy(push, store):
    with Store() as proxy:
        push(env={"http_proxy": proxy.url, "ALL_PROXY": proxy.url})
        assert not proxy.connections and store.statuses == [200, 200]


def test_the_certificate_is_verified(push):
    with Store(tls=True) as store, Store(tls=True, certified_for="DNS:other.test") as misnamed:
        for target, options in [(store, []), (store, ["--push-ca", make_certificate("stranger")]),
                                (misnamed, ["--push-ca", misnamed.certificate])]:
            assert "cannot verify the store's certificate" in push(*options, to=target.url,
                                                                   status=255)
            assert not target.requests
        push("--push-ca", store.certificate, to=store.url)
        assert store.totals("cycles", "process") == BOTH


def test_a_store_that_was_stopped_is_reached_again(push, store):
    store.stop()
    assert "no answer from the store" in push(status=255)
    store.start()
    push()
    assert store.totals("cycles", "process") == BOTH


LINES = f"# Production\nAuthorization: Bearer {TOKEN}\n\n  X-Scope-OrgID :team-a \n"


@pytest.mark.parametrize("contents, environment", [
    (LINES.encode(), {}), (LINES.rstrip().encode(), {}), (LINES.encode("utf-16"), {}),
    (LINES.replace("\n", "\r\n").encode("utf-8-sig"), {}), (None, {"PERF_PUSH_HEADERS": LINES}),
    (b"X-Scope-OrgID: team-a", {"PERF_PUSH_TOKEN": TOKEN + "\r\n"})])
def test_headers_as_people_save_them(push, store, contents, environment):
    store.required_headers = {"Authorization": f"Bearer {TOKEN}", "X-Scope-OrgID": "team-a"}
    Path("headers").write_bytes(contents or b"")
    push("-v", *["--push-headers", "headers"] * bool(contents), env=environment)
    assert store.statuses == [200, 200]


@pytest.mark.parametrize("status, shown", [(400, "400: bad [hidden] of a team"),
                                           (401, "401; check")])
def test_a_secret_that_the_store_repeats_is_hidden(push, store, status, shown):
    store.always = Answer(status, f"bad {TOKEN} of a team")
    assert shown in push(status=255, env={"PERF_PUSH_TOKEN": TOKEN, "PERF_PUSH_HEADERS": "T: te"})


@pytest.mark.parametrize("contents, variable, said", [
    (TOKEN, None, "line 1 is not a header"), ("\n\n", None, "has no headers"),
    (f"Bearer {TOKEN}: x", None, "not a header's name"), ("A: 1\nB:", None, "line 2: the header"),
    (f"A: {TOKEN}\x0bx", None, "not printable"), ("content-length: 0", None, "is set by perf"),
    ("authorization: x", TOKEN, "given already"), ("A: 1", f"{TOKEN}\r\nX: 1", "PERF_PUSH_TOKEN"),
    ("A: " + "x" * 20000, None, "16384 bytes")], ids=range(9))
def test_a_bad_header_is_refused_without_being_shown(push, store, contents, variable, said):
    Path("headers").write_text(contents)
    assert said in push("--push-headers", "headers", env={"PERF_PUSH_TOKEN": variable or ""},
                        status=129)
    assert not store.connections


@pytest.mark.parametrize("address, said", [
    (f"http://me:{TOKEN}@STORE", "cannot hold a login"), (f"http://STORE/?key={TOKEN}", "a query"),
    ("STORE", "must start with"), ("ftp://STORE", "must start with"), ("file:///x", "must start"),
    ("http://", "names no host"), ("http://STORE/a b", "a space"), ("http://STORE00", "port")])
def test_a_bad_address_is_refused_without_being_shown(push, store, address, said):
    assert said in push(to=address.replace("STORE", f"127.0.0.1:{store.port}"), status=129)
    assert not store.connections


@pytest.mark.parametrize("options, said", [
    (["--label", "zone"], "not KEY=VALUE"), (["--label", "zone="], "has no value"),
    (["--label", "a.b=c"], "does not take"), (["--label", "1a=c"], "does not take"),
    (["--label", "__name__=c"], "store's own"), (["--label=a=1", "--label=a=2"], "twice"),
    (["--label=host=1", "--label=host.name=2"], "twice"), (["--label", "a=\udcff"], "UTF-8"),
    (["--label", "a=" + "x" * 2049], "2048"),
    ([f"--label=l{n}=v" for n in range(21)], "at most 20"),
    (["--push-format", "json"], "pprof or otlp"), (["--push-timeout", "0"], "seconds"),
    (["--push-headers", "missing"], "missing"), (["--push-ca", "kallsyms"], "https"),
    (["--push-headers", f"Authorization: Bearer {TOKEN}"], "the name of a file"),
    (["--format", "pprof"], "writes no file"), (["-o", "out"], "writes no file")])
def test_a_bad_option_is_refused_before_anything_is_sent(push, store, options, said):
    assert said in push(*options, status=129)
    assert not store.connections


def test_without_push_its_options_are_errors(perf):
    assert "--label needs --push" in perf("export", "--format", "folded", "--label", "a=b",
                                          status=129).stderr
