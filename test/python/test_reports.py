"""Reports, symbols and sessions from Python. test/parity holds their JSON to the program's."""
import gc
import json
import subprocess
import sys
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import numpy
import pandas

from support import PATIENCE, ScratchTest, counting, cut_trace, heap_dump, sample_app, scratch_folder
from support.binaries import compile_program, profile as nameless_profile
from support.in_process import heapsql
from support.reporting import MIB, encode, graph, profile

GROWING = encode(profile({"main;grow": MIB, "main;idle": 64}, {"main;grow": 3 * MIB, "main;idle": 64}))
ENDLESS = {"endless": counting("count(*)")}


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


class Reports(ScratchTest):
    def load(self, data=GROWING, name="trace"):
        return self.enterContext(heapsql.load(self.folder / self.write(name, data)))

    def test_text_and_other_forms_are_the_programs(self):
        trace = self.load(sample_app())
        self.assertEqual(str(trace.report()), self.output("report", "trace"))
        self.assertEqual(trace.top(by="stack", limit=2).render("markdown", wide=True),
                         self.output("top", "trace", "--by", "stack", "-n2", "-W", "--format", "markdown"))
        self.assertEqual(trace.report().render("html"), self.output("report", "trace", "--html", "-"))

    def test_each_section_is_a_frame_of_what_the_json_has(self):
        report = self.load(sample_app()).report()
        document = report.to_dict()
        lists = [section for section in report.sections if section.key]
        self.assertLessEqual({"contents", "suspects", "classes", "functions"}, {each.key for each in lists})
        for section in lists:
            owner = document if section.heap_index is None else document["heaps"][section.heap_index]
            expected = [tuple(row[name] for name in section.columns) for row in owner[section.key]]
            frame = section.to_pandas()
            self.assertEqual((tuple(frame.columns), list(section.rows)), (section.columns, expected))
            self.assertEqual([tuple(None if pandas.isna(value) else value for value in row)
                              for row in frame.itertuples(index=False)], expected)

    def test_a_list_has_the_rows_of_every_heap_and_says_whose_they_are(self):
        report = self.load(sample_app()).report(page=True)
        heaps = report.to_dict()["heaps"]
        suspects = report.to_pandas("suspects")
        self.assertEqual(list(zip(suspects.heap_index, suspects["size"])),
                         [(i, row["size"]) for i, heap in enumerate(heaps) for row in heap["suspects"]])
        self.assertEqual((set(suspects.heap_index), str(suspects["size"].dtype)), ({0, 1}, "int64"))
        facts = report.to_pandas("heaps")
        self.assertEqual((list(facts["size"]), set(facts.columns) - {*heaps[0], *heaps[1]}),
                         ([heap["size"] for heap in heaps], {"heap_index"}))
        self.assertRaisesRegex(KeyError, "no list 'rows' among heaps, contents", report.to_pandas, "rows")

    def test_the_main_list_is_that_of_the_row_forms(self):
        dumps = encode(graph({"a": ("Box", 2, 9000)}), graph({"a": ("Box", 9, 9000)}, second=2))
        for trace, target in (self.load(), "grow"), (self.load(dumps), "Box"):
            for report in (trace.report(), trace.top(), trace.why(target), trace.diff(),
                           trace.diff(by="stack"), trace.check(max_size=1)):
                column = "value" if report.command == "check" else "size"
                rows = [json.loads(line)[column] for line in report.render("ndjson").splitlines()]
                self.assertTrue(rows)
                self.assertEqual([None if pandas.isna(value) else value
                                  for value in report.to_pandas()[column]], rows, report.command)

    def test_keywords_are_the_flags(self):
        trace = self.load()
        top = trace.top(process=numpy.int64(7), heap="libc.malloc", dump=1, skip="grow", limit=1)
        self.assertEqual([(section.rows[0].name, section.rows[0].size, section.rows_not_shown)
                          for section in top.sections if section.key == "rows"], [("main", MIB, 1)])
        self.assertEqual(list(trace.top(skip=["grow", "idle"]).to_pandas().name), ["main"])

    def test_a_verdict(self):
        trace = self.load()
        with self.assertWarns(heapsql.DamageWarning):
            damaged = self.load(cut_trace(), "cut")
        for verdict, exit_code in [(trace.check(max_size="4MB"), 0), (trace.check(max_size=MIB), 2),
                                   (trace.check(max_size=0), 2), (trace.check(max_growth="50%"), 2),
                                   (trace.check(max_growth=0, baseline=trace), 0),
                                   (damaged.check(max_size=MIB), 3)]:
            self.assertEqual((verdict.exit_code, verdict.passed, bool(verdict)),
                             (exit_code, not exit_code, not exit_code), verdict)
        self.assertIn("<failure", trace.check(max_size=1).render("junit"))

    def test_suppressions_and_assertions_are_files_or_named_texts(self):
        trace = self.load()
        rules = self.folder / self.write("rules", "# Known.\r\ngrow\r\n".encode("utf-16"))
        for suppressions in (rules, str(rules), [rules], {"known": "grow"}):
            self.assertTrue(trace.check(max_size=MIB, suppressions=suppressions))
        script = self.folder / self.write("a.sql", "SELECT 1 WHERE 0; -- é\rSELECT 'é' AS x".encode("utf-16"))
        self.assertIn("x = é", str(trace.check(assertions=script)))
        self.assertEqual([bool(trace.check(assertions={"rows": f"SELECT 1 WHERE {n}"})) for n in (0, 1)],
                         [True, False])

    def test_mistakes_are_named_and_leave_the_trace_usable(self):
        trace = self.load()
        for call, error, message in [
                (lambda: trace.why("gorw"), heapsql.NotFoundError, "gorw"),
                (lambda: trace.top(process="other"), LookupError, "no heap that matches"),
                (lambda: trace.top(by="colour"), heapsql.MisuseError, "not 'colour'"),
                (lambda: trace.top(limit=1.5), TypeError, "limit is an int or a str"),
                (lambda: trace.why("a\0b"), ValueError, "null"),
                (lambda: trace.check(max_size=-1), heapsql.MisuseError, "needs a size"),
                (lambda: trace.check(baseline=trace), heapsql.MisuseError, "needs --max-growth"),
                (lambda: trace.check(assertions={"a": "SELECT no"}), heapsql.SQLError, "no such column"),
                (lambda: trace.check(suppressions="grow"), FileNotFoundError, "grow"),
                (lambda: trace.check(assertions=self.folder / "trace"), heapsql.FormatError, "not text"),
                (lambda: trace.diff("before"), TypeError, "not str"),
                (lambda: trace.top().render("junit"), heapsql.MisuseError, "no such form"),
                (lambda: trace.top().render("pdf"), ValueError, "not 'pdf'")]:
            with self.subTest(message):
                self.assertRaisesRegex(error, message, call)
        self.assertEqual(trace.top().to_pandas().name[0], "grow")

    def test_a_closed_trace_is_refused(self):
        trace, closed = self.load(), self.load()
        closed.close()
        self.assertRaisesRegex(heapsql.MisuseError, "closed", closed.report)
        self.assertRaisesRegex(heapsql.MisuseError, "closed", trace.diff, closed)

    def test_a_report_outlives_its_trace_and_does_not_hold_it(self):
        trace = heapsql.load(GROWING)
        reports, reference = [trace.report(), trace.report(page=True)], weakref.ref(trace)
        del trace
        gc.collect()
        self.assertIsNone(reference())
        self.assertEqual([("grow" in str(report), '"layout":"flame"' in report.render("html"))
                          for report in reports], [(True, False), (True, True)])

    def test_a_notebook_gets_one_sandboxed_frame(self):
        report = self.load(heap_dump(class_name=b"\"'></iframe><img src=x>")).report()
        tags = Tags(report._repr_html_()).found
        self.assertEqual([tag for tag, _ in tags], ["div", "iframe"])
        frame = tags[1][1]
        self.assertEqual((frame["sandbox"], frame["srcdoc"]), ("allow-scripts", report.render("html")))
        self.assertIn('"layout":"flame"', frame["srcdoc"])
        self.assertNotIn("img", [tag for tag, _ in Tags(frame["srcdoc"]).found])

    def test_pandas_is_imported_only_for_a_frame(self):
        self.write("trace", GROWING)
        script = ("import heapsql, sys; report = heapsql.load('trace').report(); "
                  "report.sections, report.to_dict(), report._repr_html_(); print('pandas' in sys.modules)")
        self.assertEqual(subprocess.check_output([sys.executable, "-c", script], cwd=self.folder), b"False\n")


class Threads(ScratchTest):
    def test_a_session_works_and_is_cancelled_apart_from_its_trace(self):
        trace = self.enterContext(heapsql.load(GROWING))
        session = self.enterContext(trace.session())
        with ThreadPoolExecutor() as pool:
            verdict = pool.submit(session.check, assertions=ENDLESS)
            self.assertEqual(trace.top().to_pandas().name[0], "grow")
            while not verdict.done():
                session.cancel()
                threading.Event().wait(0.01)
        self.assertRaises(heapsql.CancelledError, verdict.result)
        trace.close()
        self.assertEqual(session.top().to_pandas().name[0], "grow")

    def test_threads_compare_in_opposite_ways(self):
        small, large = heapsql.load(b"main 10\n"), heapsql.load(b"main 30\n")
        with ThreadPoolExecutor(4) as pool:
            diffs = pool.map(heapsql.Trace.diff, [small, large] * 4, [large, small] * 4, timeout=PATIENCE)
            self.assertEqual([diff.to_dict()["heaps"][0]["growth"] for diff in diffs], [-20, 20] * 4)


class Names(ScratchTest):
    @classmethod
    def setUpClass(cls):
        cls.binaries = scratch_folder(cls.addClassCleanup)
        cls.addresses = compile_program(cls.binaries / "app", "-g")

    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")
        self.mapping = self.folder / self.write("mapping.txt", b"shop.Crate -> Box:\n")

    def test_symbols(self):
        for symbols in (self.binaries, [str(self.folder), self.binaries / "app"]):
            with heapsql.load(nameless_profile(self.addresses), symbols=symbols) as trace:
                self.assertIn("app::Cache::reserve", str(trace.top()))

    def test_mappings(self):
        for mappings in (self.mapping, [self.mapping], {"com.example.app": self.mapping}):
            with heapsql.load(heap_dump(), mappings=mappings) as trace:
                self.assertEqual(list(trace.top().to_pandas().name), ["shop.Crate"])

    def test_doubts_are_warnings(self):
        for source, options, message in [
                (nameless_profile(self.addresses, "ffff"), {"symbols": self.binaries}, "is not used"),
                (nameless_profile(self.addresses), {"symbols": self.folder}, "no symbols were found"),
                (b"main 1\n", {"mappings": {"com.other": self.mapping}}, "com.other matches nothing")]:
            with self.subTest(message):
                with self.assertWarnsRegex(heapsql.SymbolWarning, message) as caught:
                    heapsql.load(source, **options)
                self.assertEqual(caught.filename, __file__)

    def test_wrong_paths_are_refused_before_the_load(self):
        dump = self.folder / self.write("dump", heap_dump())
        for options, error, message in [({"symbols": self.folder / "absent"}, FileNotFoundError, "absent"),
                                        ({"mappings": self.folder / "absent"}, FileNotFoundError, "absent"),
                                        ({"mappings": dump}, heapsql.FormatError, "dump: ")]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                heapsql.load(b"", **options)
