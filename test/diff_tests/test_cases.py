"""Makes a test of each .test file in or under this folder. README.md describes the format."""
import difflib
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
HEAPSQL = os.environ.get("HEAPSQL", PROJECT / "build/heapsql")
PATIENCE = 120  # Seconds. Only a test that is failing waits this long.
HEADING = re.compile(r"^-- (trace(?: \S+)?|bytes|text|query|expect(?: error| warning)?)\n", re.MULTILINE)
LAYOUT = re.compile(r"(trace\b.*\n|bytes\n|text\n)+(query\n(expect error\n|expect\n(expect warning\n)?))+")


def run(command, stdin=b""):
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=PATIENCE)
    return done.returncode, done.stdout, done.stderr.decode(errors="backslashreplace")


def encode(text):
    code, data, complaint = run(["protoc-c", f"-I{PROJECT}", "--encode=hs.Trace",
                                 PROJECT / "protos/trace.proto"], text.encode())
    if code:
        raise AssertionError(f"the trace cannot be encoded:\n{complaint}")
    return data


def trace_part(heading, body):
    if heading == "bytes":
        return bytes.fromhex(re.sub(r"#.*", "", body))
    if heading == "text":
        return body.encode()
    shared = heading.removeprefix("trace").strip()
    return encode(((PROJECT / "test/data" / shared).read_text("utf-8") if shared else "") + body)


def check(heading, expected, query, answer):
    code, output, complaint = answer
    if code != (1 if heading == "expect error" else 0):
        raise AssertionError(f"exit code {code} from\n{query}{complaint}")
    if heading == "expect":
        wanted, got = (text.strip("\n").split("\n")
                       for text in (expected, output.decode(errors="backslashreplace")))
        if wanted != got:
            diff = difflib.unified_diff(wanted, got, "expected", "actual", lineterm="")
            raise AssertionError(f"wrong rows from\n{query}" + "\n".join(diff))
    elif not expected.strip() or not all(line in complaint for line in expected.splitlines()):
        raise AssertionError(f"expected on stderr:\n{expected}actual:\n{complaint}")


def run_case(path, scratch):
    parts = HEADING.split(path.read_text("utf-8"))
    headings, bodies = parts[1::2], parts[2::2]
    if not LAYOUT.fullmatch("".join(heading + "\n" for heading in headings)):
        raise AssertionError(f"the sections are out of order: {headings}")
    trace_file, query_file = scratch / "trace", scratch / "query.sql"
    sections, first_query = list(zip(headings, bodies)), headings.index("query")
    trace_file.write_bytes(b"".join(trace_part(*section) for section in sections[:first_query]))
    for heading, body in sections[first_query:]:
        if heading == "query":
            query = body
            query_file.write_text(query, "utf-8")
            answer = run([HEAPSQL, trace_file, "-q", query_file])
        else:
            check(heading, body, query, answer)


class Cases(unittest.TestCase):
    pass


def add_case(path):
    def test(_):
        with tempfile.TemporaryDirectory() as scratch:
            run_case(path, Path(scratch))

    setattr(Cases, f"test {path.relative_to(HERE)}", test)


for case in HERE.rglob("*.test"):
    add_case(case)

if __name__ == "__main__":
    unittest.main()
