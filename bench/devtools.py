"""Drives headless Chromium through its debugging pipe, which needs no library."""
import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from typing import IO, Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,900",
         "--remote-debugging-pipe"]


class Tab:
    def __init__(self, commands: IO[bytes], answers: IO[bytes]):
        self.commands, self.answers = commands, answers
        self.session: dict[str, str] = {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Page.enable")

    def receive(self) -> Any:
        return json.loads(b"".join(iter(lambda: self.answers.read(1) or b"\0", b"\0")))

    def send(self, method: str, **parameters: object) -> Any:
        message = {"id": 1, "method": method, "params": parameters, **self.session}
        self.commands.write(json.dumps(message).encode() + b"\0")
        self.commands.flush()
        while "id" not in (answer := self.receive()):
            pass
        if "error" in answer or "exceptionDetails" in answer["result"]:
            raise SystemExit(f"Chromium refused {method}: {answer}")
        return answer["result"]

    def open(self, address: str) -> None:
        self.send("Page.navigate", url=address)
        while self.receive().get("method") != "Page.loadEventFired":
            pass

    def evaluate(self, script: str) -> Any:
        return self.send("Runtime.evaluate", expression=script, awaitPromise=True,
                         returnByValue=True)["result"].get("value")


@contextlib.contextmanager
def chromium() -> Iterator[Tab]:
    """It reads descriptor 3 and writes 4, and quits when they close."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", *FLAGS,
             f"--user-data-dir={folder}", *["--no-sandbox"] * (os.geteuid() == 0)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        yield Tab(process.stdin, process.stdout)
