"""Runs a perf binary in a clean environment."""
import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PERF = Path(os.environ.get("TESTED_PERF", ROOT / "perf"))
BUILD = Path(os.environ.get("TESTED_BUILD", ROOT / "build"))
COMMANDS = sorted(path.stem.removeprefix("builtin-") for path in ROOT.glob("builtin-*.c"))
SANITIZED = bool(os.environ.get("SANITIZE"))
SANITIZER_EXIT = 86


@functools.lru_cache(maxsize=None)
def find_upstream():
    path = Path(os.environ.get("UPSTREAM_PERF", "/usr/bin/perf"))
    if not path.exists():
        return None
    version = subprocess.run([path, "version"], capture_output=True, text=True).stdout
    return path if version.startswith("perf version 6.1.") and "fast" not in version else None


class Runner:
    def __init__(self, path, home):
        self.path = path
        self.env = {
            "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin",
            "HOME": str(home),
            "LC_ALL": "C",
            "PERF_CONFIG_NOSYSTEM": "1",
            "GCOV_ERROR_FILE": os.devnull,  # Other users cannot write the line counts.
            "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
            "TSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:halt_on_error=1",
        }

    def command(self, *arguments):
        return [str(self.path), *map(str, arguments)]

    def __call__(self, *arguments, status=0, env=None, prefix=(), text=True, **options):
        """Checks the exit status, unless status is None. prefix is a command to run it under."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("timeout", 120)
        done = subprocess.run(
            [*map(str, prefix), *self.command(*arguments)], env={**self.env, **(env or {})},
            stderr=subprocess.PIPE, errors="backslashreplace" if text else None, **options)
        assert done.returncode != SANITIZER_EXIT, done.stderr
        assert status is None or done.returncode == status, (done.args, done.stderr)
        return done

    def start(self, *arguments, env=None, prefix=(), **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stderr", subprocess.PIPE)
        options.setdefault("text", True)
        return subprocess.Popen([*map(str, prefix), *self.command(*arguments)],
                                env={**self.env, **(env or {})}, **options)
