"""The JDK that $TESTED_JDK names, or else the one in the PATH."""
import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

CHOSEN = os.environ.get("TESTED_JDK")
JAVAC = shutil.which("javac", path=CHOSEN and f"{CHOSEN}/bin")
JDK = Path(JAVAC or "/").resolve().parent.parent
NEEDS_JAVA = [pytest.mark.skipif(not JAVAC, reason="no JDK is installed"),
              pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs x86-64")]


def java_with(once, *sources):
    """The start of a command that can run their classes."""
    classes = once(f"java/{sources[0].stem}",
                   lambda path: subprocess.run([JAVAC, "-d", path, *sources], check=True))
    return [JDK / "bin/java", "-XX:-UsePerfData", "-cp", classes]
