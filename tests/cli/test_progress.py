"""The progress bar, while a recording trickles in."""
import os
import pty
import select
import subprocess

from support.perfdata import Recording

ERASE = b"\r\x1b[K"


def test_a_terminal_gets_a_bar_that_is_erased(perf):
    data = Recording()
    data.event()
    data.sample(0x1000)
    start = data.pipe_bytes()
    data.round()
    screen, terminal = pty.openpty()
    command = perf.command("script", "-F", "hw:", "-i", "-")
    with subprocess.Popen(command, env=perf.env, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=terminal, bufsize=0) as script:
        script.stdin.write(start)
        for _ in range(300):
            script.stdin.write(data.records[-1] * 1000)
            if select.select([screen], [], [], 0.1)[0]:
                break
        assert script.communicate()[0] == b"" and script.returncode == 0
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert shown.startswith(ERASE + b"Reading ") and ERASE in shown[1:]
    assert b"Reading" not in shown.rpartition(ERASE)[2]
