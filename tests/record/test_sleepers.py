"""A thread that is read through /proc has the stack that the kernel's sample gives."""
from support.hosts import x86_only
from support.sleepers import assert_shapes_agree

pytest_plugins = ["support.recorder_fixtures"]


@x86_only
def test_frames_are_recovered_or_cut_and_never_guessed(perf, program, background):
    assert_shapes_agree(perf, background, program("asleep.cc", "-O0"))
