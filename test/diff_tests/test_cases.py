"""Makes a test of each .test file in or under this folder. README.md describes the format."""
import difflib
import unittest

from support import ScratchTest
from support.cases import CASES, read_case


def check(heading, expected, query, answer):
    code, output = answer.returncode, answer.stdout
    complaint = answer.stderr.decode(errors="backslashreplace")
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


class Cases(ScratchTest):
    def run_case(self, path):
        sections, trace = read_case(path)
        self.write("trace", trace)
        for heading, body in sections:
            if heading == "query":
                query = body
                answer = self.heapsql("trace", "-q", self.write("query.sql", query.encode()))
            elif heading.startswith("expect"):
                check(heading, body, query, answer)


def add_case(path):
    setattr(Cases, f"test {path.relative_to(CASES)}", lambda self: self.run_case(path))


for case in CASES.rglob("*.test"):
    add_case(case)

if __name__ == "__main__":
    unittest.main()
