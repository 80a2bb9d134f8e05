"""Mounts that only one command sees."""
import os
import subprocess

import pytest


def in_private_mounts(script):
    """A prefix that runs the script, and then the command as "$@", in a mount namespace."""
    if os.geteuid() or subprocess.run(["unshare", "-m", "true"], capture_output=True).returncode:
        pytest.skip("needs root, and a mount namespace of its own")
    return ["unshare", "-m", "sh", "-c", script, "sh"]
