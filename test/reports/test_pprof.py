"""pprof files as their producers write them."""
import gzip
import itertools
import json
import subprocess

from support import ShellTest, field
from support.reporting import pick

GO = ["alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"]
TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, TIME, DURATION, PERIOD, DEFAULT_TYPE = (
    1, 2, 3, 4, 5, 6, 9, 10, 12, 14)
ORDERS = {
    "by number": [TYPE, SAMPLE, LOCATION, FUNCTION, STRING, TIME, DURATION, PERIOD, DEFAULT_TYPE],
    "as Go": [PERIOD, TYPE, SAMPLE, LOCATION, FUNCTION, TIME, STRING],
    "samples first": [SAMPLE, TYPE, LOCATION, FUNCTION, STRING, TIME],
    "strings first": [STRING, FUNCTION, LOCATION, TYPE, SAMPLE, TIME],
}


def message(*values):
    """Fields 1, 2, 3 and so on. A list is a repeated field."""
    return b"".join(field(number, item) for number, value in enumerate(values, 1)
                    for item in (value if isinstance(value, list) else [value] if value else []))


def pprof(types, samples, time=0, duration=0, default="", order="by number", name_field=2):
    """`samples` maps stacks such as `outer;inner` to their values."""
    stacks = {stack: stack.split(";")[::-1] if stack else [] for stack in samples}
    names = list(dict.fromkeys(itertools.chain(*stacks.values())))
    strings = list(dict.fromkeys(["", *names, *(word for name in types for word in name.split("/"))]))
    ids = range(1, len(names) + 1)
    records = {
        TYPE: [message(*map(strings.index, name.split("/"))) for name in types],
        SAMPLE: [message([strings.index(name) for name in stacks[stack]], values)
                 for stack, values in samples.items()],
        LOCATION: [message(id, 0, 0, message(id)) for id in ids],
        FUNCTION: [field(1, id) + field(name_field, id) for id in ids],
        STRING: [string.encode() for string in strings],
        TIME: [time] if time else [], DURATION: [duration], PERIOD: [1],
        DEFAULT_TYPE: [strings.index(default)],
    }
    return b"".join(field(number, record) for number in ORDERS[order] for record in records[number])


class PprofTest(ShellTest):
    def call(self, data, *arguments):
        self.write("heap.pb", data)
        return self.heapsql(*arguments)

    def rows(self, data, sql):
        result = self.call(data, "heap.pb", "--strict", "--format", "json", "-Q", sql)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [tuple(row.values()) for row in json.loads(result.stdout)]

    def heaps(self, data):
        return self.rows(data, """SELECT heap_name, has_frees, unreleased_size, unreleased_count, total_size
            FROM heap_profile_total JOIN heap_profile_sampling USING (upid, heap_name, ts) ORDER BY id""")

    def top(self, data, *flags):
        result = self.call(data, "top", "heap.pb", "--format", "json", *flags)
        return [row for row in pick(json.loads(result.stdout)["heaps"][0]["rows"], "name", "size") if row[1]]


class SampleTypes(PprofTest):
    def test_each_producer_has_its_heaps_and_only_live_bytes_have_frees(self):
        for types, heaps in [
            (GO, [("inuse_space", 1, 40, 3, 900)]),
            (GO[:2], [("alloc_space", 0, 900, 9, 900)]),
            (["objects/count", "space/bytes"], [("inuse_space", 1, 900, 9, 900)]),
            (["alloc-samples/count", "alloc-space/bytes", "cpu-time/nanoseconds", "heap-space/bytes"],
             [("heap-space", 1, 40, None, 40), ("alloc-space", 0, 900, 9, 900)]),
            (["heap-live-samples/count", "heap-live-size/bytes"], [("heap-live-size", 1, 900, 9, 900)]),
            (["inuse-objects/count", "inuse-space/bytes"], [("inuse-space", 1, 900, 9, 900)]),
            (["alloc_in_new_tlab_objects/count", "alloc_in_new_tlab_bytes/bytes"],
             [("alloc_in_new_tlab_bytes", 0, 900, 9, 900)]),
            (["allocations/bytes"], [("allocations", 0, 9, None, 9)]),
            (["allocations/count"], []),
        ]:
            with self.subTest(types):
                self.assertEqual(self.heaps(pprof(types, {"main": [9, 900, 3, 40][:len(types)]})), heaps)

    def test_the_default_type_tells_an_allocation_profile_of_tcmalloc(self):
        for default, heap in ("space", ("inuse_space", 1)), ("objects", ("alloc_space", 0)):
            data = pprof(["objects/count", "space/bytes"], {"main": [1, 8]}, default=default)
            self.assertEqual(self.heaps(data), [(*heap, 8, 1, 8)])

    def test_counts_of_allocated_objects_do_not_stand_in_for_live_ones(self):
        data = pprof(GO[:2] + GO[3:], {"main;load": [9, 900, 40]})
        for sql in ["count FROM heap_profile_allocation", "total_count FROM heap_profile_total",
                    "self_unreleased_count FROM heap_profile_function",
                    "cumulative_total_count FROM heap_profile_flame_tree",
                    "self_count FROM heap_profile_stack_tree(1, 'inuse_space', 0, 'unreleased', '')"]:
            self.assertEqual(self.rows(data, "SELECT DISTINCT " + sql), [(None,)], sql)
        result = self.call(data, "convert", "collapsed", "--count", "heap.pb")
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(b"has only bytes", result.stderr)

    def test_an_export_claims_no_more_than_its_profile(self):
        for number, types in enumerate([GO, GO[:2], GO[1:2], GO[3:]]):
            data = pprof(types, {"main": [9, 900, 3, 40][:len(types)]})
            self.call(data, "convert", "profile", "heap.pb", "--output-dir", str(number))
            [exported] = (self.folder / str(number)).iterdir()
            self.assertEqual(self.heaps(exported.read_bytes()), self.heaps(data))


class Locations(PprofTest):
    def test_a_function_may_have_only_a_system_name(self):
        self.assertEqual(self.top(pprof(GO[3:], {"main;_Z4loadv": [8]}, name_field=3)), [("load()", 8)])

    def test_a_sample_may_have_no_stack(self):
        data = pprof(GO[3:], {"": [8], "main": [1]})
        self.assertEqual(self.rows(data, "SELECT CAST(sum(value) AS INT) FROM aggregate_sample"), [(9,)])

    def test_locations_at_one_address_keep_their_own_lines(self):
        data = pprof(GO[3:], {"leaky;innocent;alloc": [0]}) + field(MAPPING, message(1))
        for id, caller, size in (8, 3, 900), (9, 2, 1):
            data += field(LOCATION, message(id, 1, 0, [message(1), message(caller)]))
            data += field(SAMPLE, message(id, size))
        self.assertEqual(sorted(self.call(data, "convert", "collapsed", "heap.pb").stdout.splitlines()),
                         [b"innocent;alloc 1", b"leaky;alloc 900"])

    def test_an_id_that_is_defined_twice_is_damage(self):
        data = pprof(GO[3:], {"main": [8]}) + field(FUNCTION, message(1, 2))
        self.assertEqual(self.call(data, "heap.pb", "--strict", "-Q", "SELECT 1").returncode, 3)

    def test_a_mapping_without_bounds_has_the_addresses_of_its_file(self):
        (self.folder / "app.c").write_text("void grow(void) {} int main(void) { grow(); }")
        for build_id, limit in itertools.product(["0xc0ffee00", "none"], [2 ** 64 - 1, 0]):
            subprocess.check_call(["cc", "-no-pie", f"-Wl,--build-id={build_id}", "app.c", "-o", "app"],
                                  cwd=self.folder)
            symbols = subprocess.check_output(["nm", "app"], cwd=self.folder, text=True).splitlines()
            [address] = [int(line.split()[0], 16) for line in symbols if line.endswith(" grow")]
            strings = [b"", b"inuse_space", b"bytes", b"/srv/app", b"c0ffee00"]
            mapping = message(1, 0, limit, 0, 3, 0 if build_id == "none" else 4)
            data = message(message(1, 2), message(1, 64), mapping, message(1, 1, address), [], strings)
            self.assertEqual(self.top(data, "--symbols", "app"), [("grow", 64)], (build_id, limit))


class SeveralProfiles(PprofTest):
    FIRST = {"main;cache": [4, 400, 4, 400], "main;parse": [2, 20, 1, 10]}
    SECOND = {"start;leak": [1, 7, 1, 7], "main;parse": [5, 50, 3, 30]}
    HEAPS = [("inuse_space", 1, 410, 5, 420), ("inuse_space", 1, 37, 4, 457)]

    def test_they_are_dumps_of_one_heap_whatever_the_order_of_their_fields(self):
        for order, times in itertools.product(ORDERS, [(0, 0), (5, 5), (10, 20)]):
            with self.subTest(order=order, times=times):
                data = (pprof(GO, self.FIRST, times[0], order=order)
                        + pprof(GO, self.SECOND, times[1], order=order))
                self.assertEqual(self.heaps(data), self.HEAPS)
                self.assertEqual(self.top(data), [("parse", 30), ("leak", 7)])

    def test_their_writers_may_differ(self):
        for first, second in itertools.permutations(["by number", "as Go", "samples first"], 2):
            with self.subTest(first=first, second=second):
                data = pprof(GO, self.FIRST, order=first) + pprof(GO, self.SECOND, order=second)
                self.assertEqual(self.heaps(data), self.HEAPS)

    def test_those_that_cannot_be_told_apart_do_not_pass_for_one(self):
        data = pprof(GO, self.FIRST, order="as Go") + pprof(GO, self.SECOND, order="strings first")
        self.assertEqual(self.call(data, "heap.pb", "--strict", "-Q", "SELECT 1").returncode, 3)

    def test_they_are_put_in_order_of_time(self):
        data = gzip.compress(pprof(GO, self.SECOND, 20)) + gzip.compress(pprof(GO, self.FIRST, 10))
        self.assertEqual(self.heaps(data), self.HEAPS)

    def test_allocations_add_up_only_if_each_profile_has_its_own_period(self):
        for duration, total in (0, 30), (5, 50):
            data = b"".join(pprof(GO[1:2], {"main": [size]}, size, duration) for size in (20, 30))
            self.assertEqual(self.heaps(data)[-1], ("alloc_space", 0, total, None, total))

    def test_one_that_is_cut_before_its_strings_is_reported_and_adds_nothing(self):
        for order in "by number", "as Go":
            second = pprof(GO, self.SECOND, order=order)
            data = pprof(GO, self.FIRST, order=order) + second[:second.index(field(STRING, b""))]
            self.assertEqual(self.top(data), [("cache", 400), ("parse", 10)])
            self.assertIn(b"cut off", self.call(data, "heap.pb", "-Q", "SELECT 1").stderr)

    def test_a_string_or_a_time_that_comes_twice_starts_no_profile(self):
        data = pprof(GO, self.FIRST, 10) + field(STRING, b"") + field(TIME, 20)
        self.assertEqual(self.heaps(data), self.HEAPS[:1])


class BesideTheHeaps(PprofTest):
    def test_the_times_of_a_profile_with_a_heap_can_be_chosen(self):
        data = pprof(["cpu-time/nanoseconds", "heap-space/bytes"], {"spin": [5, 0], "leak": [0, 8]})
        self.assertEqual(self.top(data), [("leak", 8)])
        self.assertEqual(self.top(data, "--heap", "cpu-time"), [("spin", 5)])

    def test_collapsed_stacks_that_are_all_0_pass(self):
        done = self.call(b"main;tidy 0\n", "check", "heap.pb", "--heap", "samples", "--max-size", "1MB")
        self.assertEqual(done.returncode, 0, done.stdout)
