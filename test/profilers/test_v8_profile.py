"""V8's sampling heap profiles."""
import collections
import json

from profiled import ProfileTest
from support.profilers import V8_PROFILE

LEAK = """
globalThis.kept = [keepRows];  // V8 forgets where the functions of a collected script were.
function keepRows() { return new Array(20000).fill(1.5); }
function dropRows() { return new Array(20000).fill(2.5).length; }
for (let i = 0; i < process.argv[2]; i++) { kept.push(keepRows()); dropRows(); }
"""


def nodes(node):
    yield node
    for child in node["children"]:
        yield from nodes(child)


class V8Profile(ProfileTest):
    def record(self, rounds):
        self.write("leak.js", LEAK.encode())
        self.tool("node", "--no-opt", "--heap-prof", "--heap-prof-interval=4096",
                  f"--heap-prof-name={rounds}.heapprofile", "leak.js", str(rounds))
        return f"{rounds}.heapprofile"

    def test_a_real_profile_has_its_own_sums(self):
        name = self.record(50)
        sizes = collections.Counter()
        for node in nodes(json.loads((self.folder / name).read_text())["head"]):
            sizes[node["callFrame"]["functionName"]] += node["selfSize"]
        self.assertEqual(self.heap("report", name)["size"], sum(sizes.values()))
        self.assertEqual(next(iter(self.top(name).items())), ("keepRows", sizes["keepRows"]))
        self.assert_gate_tells(self.record(1), name, "keepRows")

    def test_the_inspectors_whole_answer(self):
        answer = self.write("answer", b'{"profile": ' + V8_PROFILE + b"}")
        self.assertEqual(self.top(answer), self.top(self.write("p", V8_PROFILE)))
        self.assertIn("only what is live", self.refusal("top", answer, "--total"))

    def test_names_and_lines(self):
        rows = self.heap("top", self.write("p", V8_PROFILE), "--by=stack")["rows"]
        script = "[anonymous:1] (app.js:1)"
        self.assertEqual([row["stack"] for row in rows],
                         [f"load (app.js:12) <- {script}", f"[PARSER] <- {script}", script])
        self.assertEqual(self.heap("report", "p")["summary"], "4.1 KiB live.")

    def test_any_layout_of_the_json(self):
        rewritten = json.dumps(json.loads(V8_PROFILE), sort_keys=True, indent=2)
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.assertEqual(self.top(self.write("p", rewritten.encode(encoding))),
                             {"load": 4096, "[PARSER]": 128, "[anonymous:1]": 16})

    def test_a_long_value(self):
        self.write("p", V8_PROFILE.replace(b'"samples"', b'"url":"' + b"x" * 3000000 + b'","samples"'))
        self.assertEqual(self.heap("report", "p")["size"], 4240)

    def test_a_cut_number_is_not_used(self):
        self.assertEqual(self.damage(V8_PROFILE[:V8_PROFILE.index(b"096")]), ["truncated_input"])
        self.assertEqual(self.rows("damaged", "SELECT size FROM heap_dump"), [(16,)])

    def test_damage(self):
        for data in (V8_PROFILE.replace(b":128", b":-128"), V8_PROFILE.replace(b":128", b':"128"'),
                     V8_PROFILE.replace(b":128", b":@"), V8_PROFILE * 2):
            self.assertEqual(self.damage(data), ["damaged_input"])

    def test_what_is_refused(self):
        deep = V8_PROFILE.replace(b'"samples":', b'"samples":' + b"[" * 10000)
        self.assertIn("nested more than 10000 deep", self.refusal("report", self.write("p", deep)))
        cpu = V8_PROFILE.replace(b"selfSize", b"hitCount")
        self.assertIn("other JSON", self.refusal("report", self.write("p", cpu)))
