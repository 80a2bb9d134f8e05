"""Facts about ELF files from binutils, and recordings with samples at chosen addresses in them."""
import re
import subprocess

from support.perfdata import Recording
from support.reports import samples_by

BASE = 0x10000000
PAGE = 4096


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout


def build_id(path):
    found = re.search(r"Build ID: (\w+)", run("readelf", "-n", path, stderr=subprocess.DEVNULL))
    return found and found[1]


def addresses(path):
    """The address of each symbol, by its name as the linker has it."""
    return {name: int(address, 16)
            for address, name in re.findall(r"^(\w+) \w (\S+)$", run("nm", path), re.M)}


def code_segment(path):
    """Its file offset, address and size."""
    found = re.search(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) R E", run("readelf", "-lW", path))
    return [int(number, 16) for number in found.groups()]


def recording_of(binary, link_addresses, path=None, data=None):
    """A sample at each address of the binary, which is mapped as the kernel would map it."""
    offset, address, size = code_segment(binary)
    first_page = address // PAGE * PAGE
    data = data or Recording()
    data.comm("app")
    length = -(-(address + size) // PAGE) * PAGE - first_page
    data.mmap(str(path or binary), BASE + first_page, length, offset // PAGE * PAGE,
              build_id=build_id(binary))
    for link_address in link_addresses:
        data.sample(BASE + link_address)
    return data


def names(tool, path="perf.data", *options):
    """The symbols that were sampled, with "?" for all that are shown as addresses."""
    return {"?" if re.fullmatch(r"(0x)?[0-9a-f]{16}", name) else name
            for name in samples_by(tool, path, "sym", *options)}


def warnings(tool, path="perf.data", *options):
    return tool("report", "-i", path, "--stdio", *options).stderr.splitlines()
