"""Our own statement of the kernel's interface agrees with the system's header."""
import re
import subprocess
from pathlib import Path

from support.runner import ROOT

OURS = ROOT / "util/format/abi/perf-event.h"
SYSTEM = Path("/usr/include/linux/perf_event.h")


def code_of(header):
    return re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)


def members_of(header, struct):
    body = re.search(rf"^struct {struct} {{(.*?)^}};", code_of(header), re.S | re.M)[1]
    return set(re.findall(r"\b([a-z]\w*)\s*(?::\s*\d+\s*)?[,;]", body))


def printed_with(header, statements):
    Path("show.c").write_text(f"""
        #include <stdio.h>
        #include "{header}"
        static void show_bits(const char *name, const unsigned char *bytes, size_t size)
        {{
            printf("%s", name);
            for (size_t bit = 0; bit < 8 * size; bit++)
                if (bytes[bit / 8] >> bit % 8 & 1)
                    printf(" %zu", bit);
            puts("");
        }}
        int main(void) {{ {" ".join(statements)} }}""")
    subprocess.run(["gcc", "-w", "-iquote", ROOT / "util", "show.c", "-o", "show"], check=True)
    return subprocess.check_output(["./show"], text=True).splitlines()


def test_constants_have_the_kernels_values():
    ours, theirs = (set(re.findall(r"\bPERF_\w+", code_of(header))) for header in (OURS, SYSTEM))
    statements = [f'printf("{name} %llx\\n", (unsigned long long){name});'
                  for name in sorted(ours & theirs)]
    assert len(statements) > 140
    assert printed_with(OURS, statements) == printed_with(SYSTEM, statements)


def test_members_cover_the_kernels_bits():
    statements = [
        f'{{ static struct {struct} s = {{ .{member} = -1 }};'
        f' show_bits("{struct}.{member}", (void *)&s, sizeof(s)); }}'
        for struct in ("perf_event_attr", "perf_event_header", "perf_event_mmap_page")
        for member in sorted(members_of(OURS, struct) & members_of(SYSTEM, struct))]
    assert len(statements) > 55
    assert printed_with(OURS, statements) == printed_with(SYSTEM, statements)
