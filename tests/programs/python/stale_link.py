"""
For Python 3.11, which can make a frame the current one before it has linked it to its caller.
This holds that moment, with the old link leading to a generator that is not running. Then a
generator really is a thread's outermost frame.
"""
import _thread
import ctypes
import sys

from spent_time import spin

FRAME_IN_FRAME_OBJECT, FRAME_IN_GENERATOR, LINK_IN_FRAME = 24, 80, 48


def bystander():
    yield


def spin_with_link_to(generator):
    frame = ctypes.c_void_p.from_address(id(sys._getframe()) + FRAME_IN_FRAME_OBJECT).value
    link = ctypes.c_void_p.from_address(frame + LINK_IN_FRAME)
    caller = link.value
    link.value = id(generator) + FRAME_IN_GENERATOR
    spin(0.1)
    link.value = caller


def outermost(done):
    spin(0.1)
    yield done.release()


suspended = bystander()
next(suspended)
spin_with_link_to(suspended)
lock = _thread.allocate_lock()
lock.acquire()
_thread.start_new_thread(list, (outermost(lock),))
lock.acquire()
