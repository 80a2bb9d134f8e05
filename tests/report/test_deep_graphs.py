"""A call graph shows at most 512 frames of a stack, and says where it leaves some out."""
import pytest

from support.exact_profiles import Binary, profile

LEFT_OUT = "[frames left out]"


def write(depth):
    names = [f"f{number}" for number in range(depth)]
    profile(Binary("app", names), {";".join(names): 1}).write()
    return names


def graphs(perf, *options):
    """For each row, its share with children and the frames of its graph."""
    found = {}
    for line in perf("report", "-q", "-s", "dso,sym", *options).stdout.splitlines():
        if "[.]" in line:
            frames = []
            found[line.split()[-1]] = line.split()[0], frames
        elif line.strip(" |"):
            frames.append(line.strip(" -"))
    return found


def test_a_stack_at_the_limit_is_whole(perf):
    names = write(512)
    found = graphs(perf)
    assert found["f0"][1] == names and found["f300"][1] == names[300:]


@pytest.mark.parametrize("order", ["caller", "callee"])
def test_a_deeper_stack_keeps_its_ends_and_every_row(perf, order):
    names = write(2000)
    way = names if order == "caller" else names[::-1]
    found = graphs(perf, "-g", order)
    assert {name: share for name, (share, _) in found.items()} == dict.fromkeys(names, "100.00%")
    assert found[way[10]][1] == [*way[10:256], LEFT_OUT, *way[-256:]]
    assert found[way[1000]][1] == [LEFT_OUT]
    assert found[way[-256]][1] == way[-256:]
    assert found[names[-1]][1] == [*way[:256], LEFT_OUT, *way[-256:]]


def test_folded_stacks_without_children_stay_whole(perf):
    names = write(2000)
    folded = perf("report", "-q", "--no-children", "-g", "folded,caller").stdout
    assert ";".join(names) + "\n" in folded
