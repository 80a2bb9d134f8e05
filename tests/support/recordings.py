"""What a recording holds, by either tool's account or by walking its bytes."""
import re
import struct
from pathlib import Path

from support import perfdata
from support.reports import rows


def periods_by_event(tool, path):
    """The number of samples and the sum of periods of each event. The file must be whole."""
    done = tool("report", "-i", path, "--stdio", "--no-group", "--no-children", "-g", "none",
                "-F", "sample,period,comm")
    assert f"warning: {path}" not in done.stderr
    pieces = re.split(r"^# Samples: .* of events? '(.*)'$", done.stdout, flags=re.M)[1:]
    return {name: tuple(sum(int(row.split()[column]) for row in rows(table)) for column in (0, 1))
            for name, table in zip(pieces[::2], pieces[1::2])}


def count_samples(tool, path, **options):
    return len(tool("script", "-i", path, "-G", "-F", "tid", **options).stdout.split())


def whole_records(path):
    """(type, bytes) of each record that a little-endian file promises and holds."""
    contents = Path(path).read_bytes()
    offset, size = perfdata.data_section(contents)
    end, records = min(offset + size, len(contents)) if size else len(contents), []
    while offset + 8 <= end:
        kind, _, size = struct.unpack_from("<IHH", contents, offset)
        if size < 8 or offset + size > end:
            break
        records.append((kind, contents[offset:offset + size]))
        offset += size
    return records


def has_features(path):
    return any(Path(path).read_bytes()[72:perfdata.HEADER_SIZE])
