"""A profile store on loopback, which speaks Pyroscope's push protocol and OTLP/HTTP.

    with Store() as store:                    # Store(tls=True) leaves store.certificate
        store.answers += [429, HANG, Answer(503, headers={"Retry-After": "1"})]
        perf("export", "--push", store.url)   # after those, it takes what is valid
        store.totals("cpu", "process")        # {("app",): nanoseconds}
        store.stacks("cpu", process="app")    # {("main", "work"): nanoseconds}

store.always answers while the list is empty. stop() and start() keep the port and the data.
"""
import gzip
import json
import socket
import ssl
import subprocess
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.store_formats import OtlpDecoder, Refusal, read_otlp, read_pyroscope, require

PYROSCOPE, OTLP = "/push.v1.PusherService/Push", "/v1development/profiles"
MEDIA_TYPES = {PYROSCOPE: "application/proto", OTLP: "application/x-protobuf"}
# TAKE is the usual handling. HANG lasts until the client leaves. DROP closes the connection.
TAKE, HANG, DROP = "take", "hang", "drop"


@dataclass
class Answer:
    """Nothing is stored. text goes in the protocol's error message, unless there is a body."""
    status: int
    text: str = "scripted"
    headers: dict = field(default_factory=dict)
    body: bytes = None


@dataclass
class Request:
    path: str
    headers: object
    body: bytes
    connection: int
    status: int = None
    plain: bytes = b""  # all that it carried, unpacked
    read_rows: object = None
    rows: list = None


def text_field(number, text):
    """A short field of a protocol buffer."""
    raw = text.encode() if isinstance(text, str) else text
    assert len(raw) < 128
    return bytes([number << 3 | 2, len(raw)]) + raw


def partial_success(rejected, text):
    return Answer(200, headers={"Content-Type": MEDIA_TYPES[OTLP]},
                  body=text_field(1, bytes([8, rejected]) + text_field(2, text)))


def make_certificate(name, host="IP:127.0.0.1"):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2", "-subj", "/CN=store",
                    "-addext", f"subjectAltName={host}", "-keyout", f"{name}.key", "-out",
                    f"{name}.pem"], check=True, capture_output=True)
    return Path(f"{name}.pem").resolve()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        try:
            super().handle()
        except OSError:
            pass  # The client left, or refused the certificate.

    def do_POST(self):
        store, size = self.server.store, int(self.headers["Content-Length"])
        request = Request(self.path, self.headers, self.rfile.read(size), self.client_address)
        if len(request.body) < size:
            return
        answer = store.receive(request)
        if answer in (HANG, DROP):
            self.close_connection = True
            if answer == HANG:
                self.rfile.read(1)
            return
        headers, body = {}, answer.body
        if body is None and self.path.endswith(OTLP):
            headers, body = {"Content-Type": MEDIA_TYPES[OTLP]}, text_field(2, answer.text)
        elif body is None:
            headers = {"Content-Type": "application/json"}
            body = json.dumps({"code": "unknown", "message": answer.text}).encode()
        self.send_response(answer.status)
        for name, value in {**headers, **answer.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class Store:
    def __init__(self, tls=False, certified_for="IP:127.0.0.1", prefix=""):
        self.answers, self.always, self.required_headers = [], TAKE, {}
        self.requests, self.connections, self.changed = [], [], threading.Condition()
        self.decoder, self.server, self.prefix = OtlpDecoder(), None, prefix
        # Bound but not listening, it keeps the port from other tests while the store is stopped.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.certificate = tls and make_certificate(f"store-{self.port}", certified_for)
        self.url = f"http{'s' * tls}://127.0.0.1:{self.port}{prefix}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        self.reservation.close()
        self.decoder.close()

    def start(self):
        server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler, bind_and_activate=False)
        server.store, server.daemon_threads = self, False
        server.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        server.socket.bind(server.server_address)
        server.server_activate()
        if self.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate, self.certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True,
                                                do_handshake_on_connect=False)
        accept = server.get_request
        server.get_request = lambda: self.note_connection(*accept())
        self.server = server
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def note_connection(self, connection, address):
        """Its number stands for its address."""
        self.connections.append(connection)
        return connection, len(self.connections)

    def stop(self):
        """It stops reading, so a request that it has taken still gets its answer."""
        if not self.server:
            return
        self.server.shutdown()
        for connection in self.connections:
            try:
                socket.socket.shutdown(connection, socket.SHUT_RD)
            except OSError:
                pass  # It is closed already.
        self.server.server_close()
        self.server = None

    def take(self, request):
        path, headers, body = request.path.removeprefix(self.prefix), request.headers, request.body
        require(path in MEDIA_TYPES and request.path == self.prefix + path, "not found", 404)
        require(all(headers[name] == value for name, value in self.required_headers.items()),
                "no such token or tenant", 401)
        require(headers["Content-Type"] == MEDIA_TYPES[path], "unsupported type", 415)
        body = gzip.decompress(body) if headers["Content-Encoding"] == "gzip" else body
        request.plain, request.read_rows = (
            read_otlp(self.decoder, body, time.time_ns()) if path == OTLP
            else read_pyroscope(body, time.time_ns()))
        return Answer(200, headers={"Content-Type": MEDIA_TYPES[path]}, body=b"")

    def receive(self, request):
        with self.changed:
            answer = self.answers.pop(0) if self.answers else self.always
            try:
                answer = self.take(request) if answer == TAKE else answer
            except Refusal as refusal:
                answer = Answer(refusal.status, str(refusal))
            answer = Answer(answer) if isinstance(answer, int) else answer
            request.status = getattr(answer, "status", None)
            self.requests.append(request)
            self.changed.notify_all()
        return answer

    def wait_until(self, condition, timeout=120):
        """Tests condition() after each request."""
        with self.changed:
            assert self.changed.wait_for(condition, timeout), self.statuses

    @property
    def statuses(self):
        return [request.status for request in self.requests]

    @property
    def taken(self):
        return [request for request in self.requests if request.read_rows]

    def rows(self, kind=None, **labels):
        """Of one sample type, such as cpu, off_cpu or alloc_space, and with these labels."""
        rows = []
        for request in self.taken:
            request.rows = request.read_rows() if request.rows is None else request.rows
            rows += request.rows
        return [row for row in rows
                if kind in (None, row.type) and labels.items() <= row.labels.items()]

    def total(self, kind, **labels):
        return sum(row.value for row in self.rows(kind, **labels))

    def totals(self, kind, *keys, **labels):
        totals = Counter()
        for row in self.rows(kind, **labels):
            totals[tuple(row.labels.get(key) for key in keys)] += row.value
        return totals

    def stacks(self, kind, **labels):
        stacks = Counter()
        for row in self.rows(kind, **labels):
            stacks[row.stack] += row.value
        return stacks
