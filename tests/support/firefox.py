"""Drives headless Firefox through its Marionette protocol, since Debian has no geckodriver."""
import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

PATIENCE_SECONDS = 180
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True,
               "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False}


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[])

    def wait_until(self, condition):
        self.send("ExecuteAsyncScript", args=[], script=(
            f"const check = () => {condition} ? arguments[0]() : setTimeout(check, 5); check()"))

    def drag(self, start, end):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end)]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [
            moves[0], {"type": "pointerDown", "button": 0},
            moves[1], {"type": "pointerUp", "button": 0}]}])


@contextlib.contextmanager
def firefox(folder):
    program = shutil.which("firefox-esr") or pytest.skip("firefox-esr is not on PATH")
    Path(folder, "user.js").write_text("".join(
        f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
    port, deadline = Path(folder, "MarionetteActivePort"), time.monotonic() + PATIENCE_SECONDS
    with subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile",
                           folder, "about:blank"], stdin=subprocess.DEVNULL,
                          env={"HOME": str(folder), "PATH": os.environ["PATH"]}) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            with socket.create_connection(("127.0.0.1", int(port.read_text())),
                                          PATIENCE_SECONDS) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
