"""The clock by which test programs decide how long to work. ../spent-time.h gives the reason."""
import time

LONGEST_STEP = 0.005


def steps(seconds):
    """Yields until the loop's body has taken this much CPU time."""
    while seconds > 0:
        start = time.thread_time()
        yield
        seconds -= min(time.thread_time() - start, LONGEST_STEP)


def spin(seconds):
    for _ in steps(seconds):
        sum(range(20000))
