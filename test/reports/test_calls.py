"""Cumulative bytes, lines, ranking and calls in heapsql top, against sums over the stacks themselves."""
import random
from collections import Counter

from support import encode_trace
from support.reporting import ReportTest, graph, pick, profile, quoted


def random_stacks(seed):
    chance = random.Random(seed)
    return {";".join(chance.choices(["a", "b", "c", "d", "malloc"], k=chance.randint(1, 7))):
            chance.randint(1, 999) for _ in range(60)}


def without_allocators(stack):
    frames = stack.split(";")
    while len(frames) > 1 and frames[-1] == "malloc":
        frames.pop()
    return frames


def symbols(frames):
    """Each frame of profile(), in order, as its functions from the outermost: a name and a line."""
    def lines(functions):
        return " ".join(f'lines {{ function_name: {quoted(name)} source_file_name: "src/app.c" '
                        f'line_number: {line} }}' for name, line in functions)

    addresses = " ".join(f"address_symbols {{ address: {address} {lines(reversed(functions))} }}"
                         for address, functions in enumerate(frames, 1))
    return f'packet {{ module_symbols {{ path: "/libapp.so" build_id: "\\xab\\xcd" {addresses} }} }}'


class Calls(ReportTest):
    def top(self, *flags, keys=("name", "size", "cumulative_size")):
        return pick(self.heap("top", "trace", "-n", "all", *flags)["rows"], *keys)

    def test_recursion_counts_once(self):
        for seed in range(6):
            stacks = random_stacks(seed)
            own, cumulative, counts, callers, callees = (Counter() for _ in range(5))
            for stack, size in stacks.items():
                frames = without_allocators(stack)
                calls = {call for call in zip(frames, frames[1:]) if call[0] != call[1]}
                own[frames[-1]] += size
                cumulative.update(dict.fromkeys(frames, size))
                counts.update(set(frames))
                callers.update({caller: size for caller, callee in calls if callee == "a"})
                callees.update({callee: size for caller, callee in calls if caller == "a"})
            collapsed = "".join(f"{stack} {size}\n" for stack, size in stacks.items()).encode()
            for is_collapsed in False, True:
                self.write("trace", collapsed) if is_collapsed else self.trace(profile(stacks))
                self.assertEqual(
                    self.top("--sort", "cumulative",
                             keys=("name", "size", "cumulative_size", "cumulative_count")),
                    [(name, own[name], size, None if is_collapsed else counts[name])
                     for name, size in cumulative.most_common()])
                heap = self.heap("top", "trace", "--calls", "a")
                self.assertEqual((heap["cumulative_size"], heap["self_size"]), (cumulative["a"], own["a"]))
                self.assertEqual(dict(pick(heap["callers"], "name", "size")), callers)
                self.assertEqual(dict(pick(heap["callees"], "name", "size")), callees)

    def test_groups_and_patterns(self):
        self.trace(profile({"main;ui::A::f(int);libz.so!zip;ui::A::g();malloc": 8, "main;ui::A::f(char)": 2}))
        self.assertEqual(self.top("--by", "library", "--sort", "cumulative"),
                         [("libapp.so", 10, 10), ("libz.so", 0, 8)])
        self.assertEqual(self.top("--by", "class"), [("ui::A", 10, 10)])
        heap = self.heap("top", "trace", "--calls", "A::f")
        self.assertEqual(pick(heap["callers"] + heap["callees"], "name", "size"), [("main", 10), ("zip", 8)])
        heap = self.heap("top", "trace", "--calls", "malloc", "--keep-allocators")
        self.assertEqual(pick(heap["callers"], "name"), ["ui::A::g()"])
        sql = self.write("calls.sql", self.output("top", "trace", "--calls", "zip", "--show-sql").encode())
        self.assertIn('"callee","ui::A::g()"', self.output("trace", "-q", sql))

    def test_lines_and_inlined_calls(self):
        self.trace(profile({"w;x": 5, "w;y": 7, "w;x;z": 1}),
                   symbols([[("main", 1)], [("load", 10)], [("load", 20), ("malloc", 90)]]))
        self.assertEqual(self.top("--by", "line", "--sort", "cumulative"),
                         [("main (app.c:1)", 0, 13), ("load (app.c:20)", 7, 7), ("load (app.c:10)", 5, 6),
                          ("z", 1, 1)])
        self.assertEqual(self.top("--by", "line", keys=("source_file", "line_number"))[0], ("src/app.c", 20))
        self.assertEqual(self.top(), [("load", 12, 13), ("z", 1, 1)])

    def test_ranking_by_count(self):
        self.trace(profile({"few": 900, "many": 1}, {"few": 900, "many": 2}))
        self.assertEqual(self.top("--sort", "count", keys=("name", "count")), [("many", 2), ("few", 1)])
        self.assertEqual(self.top("--sort", "count", "--by", "stack", keys=("stack",)), ["many", "few"])
        self.assertEqual(self.heap("top", "trace", "--sort", "count", "-n", "1")["rows_not_shown"],
                         {"rows": 1, "size": 900})
        self.trace(graph({"few": ("Few", 1, 900), "many": ("Many", 9, 1)}))
        self.assertEqual(self.top("--sort", "count", keys=("name",)), ["Many", "Few"])

    def test_questions_without_an_answer(self):
        self.write("graph", encode_trace(graph({"few": ("Few", 1, 900)})))
        self.write("collapsed", b"main;a 5\n")
        self.trace(profile({"main;a": 5}))
        for arguments, cause in [(["collapsed", "--sort", "count"], "no counts"),
                                 (["collapsed", "--by", "line"], "no line numbers"),
                                 (["trace", "--calls", "absent"], "no function"),
                                 (["trace", "--calls", "a", "--by", "class"], "no other --by"),
                                 (["trace", "--sort", "cumulative", "--by", "stack"], "does not go with"),
                                 (["trace", "--sort", "name"], "size, count or cumulative")]:
            self.assert_refused(["top", *arguments], cause)
        self.assert_refused(["diff", "trace", "--by", "line"], "not 'line'")
        self.assertIn("no profile", self.refusal("top", "graph", "--calls", "a"))
