"""The BPF programs in --header."""
import pytest

from support.perfdata import Recording

PROGRAMS, TYPES = 25, 26
STRINGS = b"\0first\0second\x1b\0"


def program(data, number, types, functions):
    """Each function is (type, address, size)."""
    count = len(functions)
    arrays = (data.words([address for _, address, _ in functions])
              + b"".join(data.pack("I", size) for _, _, size in functions)
              + b"".join(data.pack("II", 0, kind) for kind, _, _ in functions)
              + b"".join(bytes([0xA0 + index]) * 8 for index in range(count)))
    info = data.pack("4xI56x16s24xIIQQIIQ40xQ", number, b"short", count, count, 0, 8 * count,
                     types, 8, 12 * count, 20 * count)
    return data.pack("IIQ", len(info), len(arrays), 0) + info + arrays


def recording(order="<"):
    data = Recording(order)
    data.event()
    data.sample(0x1000)
    two_parameters = data.pack("III16x", 0, 13 << 24 | 2, 0)
    types = two_parameters + data.pack("III", 1, 12 << 24, 1) + data.pack("III", 7, 12 << 24, 1)
    blob = data.pack("HBBIIIII", 0xEB9F, 1, 0, 24, 0, len(types), len(types), len(STRINGS))
    blob += types + STRINGS
    data.features[TYPES] = data.pack("III", 1, 9, len(blob)) + blob
    data.features[PROGRAMS] = (data.pack("I", 2) + program(data, 5, 0, [(0, 0xC000, 72)])
                               + program(data, 6, 9, [(2, 0xD000, 10), (3, 0xE000, 20)]))
    return data


def bpf_lines(perf, data):
    text = perf("script", "--header-only", "-i", data.write()).stdout
    return [line for line in text.splitlines() if "bpf_prog" in line or "btf info" in line]


EXPECTED = [
    "# bpf_prog_info 5: bpf_prog_a0a0a0a0a0a0a0a0_short addr 0xc000 size 72",
    "# bpf_prog_info 6:",
    "# \tsub_prog 0: bpf_prog_a0a0a0a0a0a0a0a0_first addr 0xd000 size 10",
    "# \tsub_prog 1: bpf_prog_a1a1a1a1a1a1a1a1_second\\x1b addr 0xe000 size 20",
    "# btf info of id 9",
]


@pytest.mark.parametrize("order", "<>")
def test_programs_are_named_by_their_types(perf, order):
    assert bpf_lines(perf, recording(order)) == EXPECTED


def test_a_cut_program_is_left_out(perf):
    data = recording()
    data.features[PROGRAMS] = b"\xff" * 4 + data.features[PROGRAMS][4:-1]
    assert bpf_lines(perf, data) == [EXPECTED[0], EXPECTED[-1]]


def test_cut_types_leave_the_short_names(perf):
    data = recording()
    data.features[TYPES] = data.features[TYPES][:40]
    names = [line.split()[3] for line in bpf_lines(perf, data) if "sub_prog" in line]
    assert names == ["bpf_prog_a0a0a0a0a0a0a0a0_short", "bpf_prog_a1a1a1a1a1a1a1a1_F"]
