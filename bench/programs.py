"""Real programs that allocate much, for the benchmarks that record them."""
import sys

PARSE_LIBRARY = """
import ast, pathlib
files = sorted(pathlib.Path(ast.__file__).parent.glob("*.py"))[:60]
print(sum(len(ast.dump(ast.parse(file.read_bytes()))) for file in files))
"""
GROUP_ROWS = """
CREATE TABLE t AS SELECT value AS id, printf('%x-%s', value * 2654435761 % 100003, hex(value)) AS name
  FROM generate_series(1, 400000);
CREATE INDEX by_name ON t(name);
SELECT count(*), sum(length(names))
  FROM (SELECT group_concat(upper(name)) AS names FROM t GROUP BY id % 50000);
"""
INDEX_WORDS = """
my %index;
for my $line (1 .. 400000) { push @{$index{$_}}, "line $line" for map { "w" . $line * $_ % 200003 } 1 .. 5 }
print scalar(keys %index), "\\n";
"""
# Each is one process and one line, because heaptrack follows no children and cannot store a line break.
CASES = {
    "python3": [sys.executable, "-c", "; ".join(PARSE_LIBRARY.strip().splitlines())],
    "sqlite3": ["sqlite3", ":memory:", GROUP_ROWS.replace("\n", " ")],
    "perl": ["perl", "-e", INDEX_WORDS.replace("\n", " ")],
}
