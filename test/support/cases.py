"""Reads the .test files of test/diff_tests, whose README.md describes the format."""
import re

from . import PROJECT, data_text, encode_trace

CASES = PROJECT / "test/diff_tests"
HEADING = re.compile(r"^-- (trace(?: \S+)?|bytes|text|query|expect(?: error| warning)?)\n", re.MULTILINE)
LAYOUT = re.compile(r"(trace\b.*\n|bytes\n|text\n)+(query\n(expect error\n|expect\n(expect warning\n)?))+")


def trace_part(heading, body):
    if heading == "bytes":
        return bytes.fromhex(re.sub(r"#.*", "", body))
    if heading == "text":
        return body.encode()
    shared = heading.removeprefix("trace").strip()
    return encode_trace(data_text(shared) if shared else "", body)


def read_case(path):
    """Gives each heading with its body, and the trace."""
    parts = HEADING.split(path.read_text("utf-8"))
    headings, bodies = parts[1::2], parts[2::2]
    if not LAYOUT.fullmatch("".join(heading + "\n" for heading in headings)):
        raise AssertionError(f"the sections are out of order: {headings}")
    sections = list(zip(headings, bodies))
    return sections, b"".join(trace_part(*section) for section in sections[:headings.index("query")])
