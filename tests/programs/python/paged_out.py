"""Makes a running function's name unreadable, as the kernel does while it moves a page."""
import ctypes
import mmap

from spent_time import spin

libc = ctypes.CDLL(None)
# A name of this length has pages of its own. Only the part after its last dot is compared.
NAME = "." * 251 + "known" + " " * (1 << 20)
PAGE = ctypes.c_void_p(id(NAME) // mmap.PAGESIZE * mmap.PAGESIZE)


def allow(protection):
    assert libc.mprotect(PAGE, mmap.PAGESIZE, protection) == 0


def while_hidden():
    allow(0)
    spin(0.1)
    allow(mmap.PROT_READ | mmap.PROT_WRITE)


def renamed():
    spin(0.2)
    while_hidden()


names = {field: NAME for field in ("co_name", "co_qualname") if hasattr(renamed.__code__, field)}
renamed.__code__ = renamed.__code__.replace(**names)
renamed()
