"""usage: split.py WAY SECONDS. Spends 75% of that CPU time in heavy and 25% in light."""
import asyncio
import ctypes
import multiprocessing
import subprocess
import sys
import threading
import time

ROUND = 0.02
# ../spent-time.h says why no step counts for more.
LONGEST_STEP = 0.005


def heavy(seconds):
    while seconds > 0:
        start = time.thread_time()
        for _ in range(20000):  # heavy's line
            pass
        seconds -= min(time.thread_time() - start, LONGEST_STEP)
    return -seconds


def light(seconds):
    while seconds > 0:
        start = time.thread_time()
        for _ in range(20000):
            pass
        seconds -= min(time.thread_time() - start, LONGEST_STEP)
    return -seconds


def work(seconds):
    heavy_ahead = light_ahead = 0
    for _ in range(round(seconds / ROUND)):
        heavy_ahead = heavy(0.75 * ROUND - heavy_ahead)  # the call of heavy
        light_ahead = light(0.25 * ROUND - light_ahead)


def direct(seconds):
    work(seconds)


def run_and_join(runner):
    runner.start()
    runner.join()


def thread(seconds):
    run_and_join(threading.Thread(target=direct, args=[seconds]))


def fork(seconds):
    run_and_join(multiprocessing.get_context("fork").Process(target=direct, args=[seconds]))


def spawn(seconds):
    run_and_join(multiprocessing.get_context("spawn").Process(target=direct, args=[seconds]))


def child(seconds):
    subprocess.run([sys.executable, __file__, "direct", str(seconds)], check=True)


def produce(seconds):
    yield work(seconds)


def relay(seconds):
    yield from produce(seconds)


def generator(seconds):
    list(relay(seconds))


async def inner(seconds):
    await asyncio.sleep(0)
    work(seconds)


async def outer(seconds):
    await inner(seconds)


def coroutine(seconds):
    asyncio.run(outer(seconds))


def callback(seconds):
    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def compare(left, right):
        work(seconds)
        return 0

    ctypes.CDLL(None).qsort((ctypes.c_int * 2)(), 2, ctypes.sizeof(ctypes.c_int), compare)


def größe(seconds):
    work(seconds)


def descend(seconds, depth):
    return descend(seconds, depth - 1) if depth else work(seconds)


def deep(seconds):
    descend(seconds, 400)


def deeper(seconds):
    sys.setrecursionlimit(10000)
    descend(seconds, 2000)


def kernel(seconds):
    with open("/dev/urandom", "rb", buffering=0) as device:
        while seconds > 0:
            start = time.thread_time()
            device.read(1 << 18)
            seconds -= min(time.thread_time() - start, LONGEST_STEP)


def nap(seconds):
    time.sleep(seconds)


def on_request(seconds):
    print("ready", flush=True)
    sys.stdin.readline()
    work(seconds)
    print("done", flush=True)
    sys.stdin.readline()


if __name__ == "__main__":
    globals()[sys.argv[1]](float(sys.argv[2]))
