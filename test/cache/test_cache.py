"""The saved index as a user meets it: where it is, when it is used, and when it must not be."""
import fcntl
import gzip
import json
import os
import resource
import stat
import subprocess
import time

from support import HEAPSQL, PATIENCE, ScratchTest, dumps
from support.archives import tar_of

MIB = 1 << 20
SIZE_SQL = "SELECT sum(retained_size) FROM heap_graph_retained_object WHERE dominator_id IS NULL"


def large_dump(length=1, cut=None):
    """It is in an archive, so that its index is worth saving though it has few objects. They lie in the
    middle of records that are passed over, where no sample of the file's bytes sees them."""
    dump = dumps.sample()
    dump.root(dump.array(dumps.INT, [0] * length))
    dump.array(dumps.INT, [0] * (100 - length))
    header, settings = dump.header(), 0x0e
    before, after = (dumps.record(settings, bytes(size)) for size in (6 * MIB, 7 * MIB))
    return tar_of({"heap.hprof": (header + before + bytes(dump)[len(header):] + after)[:cut]})


class CacheTest(ScratchTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / ".cache/heapsql"
        for name in ("HEAPSQL_CACHE", "HEAPSQL_CACHE_SIZE", "XDG_CACHE_HOME"):
            self.env.pop(name, None)
        self.write("dump", large_dump())

    def indexes(self, folder=None):
        return sorted((folder or self.cache).glob("*"))

    def listed(self, *arguments):
        done = self.heapsql("cache", *arguments, "--format", "ndjson")
        self.assertEqual(done.returncode, 0)
        return [os.path.basename(json.loads(line)["trace"]) for line in done.stdout.splitlines()]

    def answer(self, name="dump", *flags):
        return self.output(name, *flags, "-Q", SIZE_SQL)

    def fresh_answer(self, name="dump", *flags):
        self.env["HEAPSQL_CACHE"] = "off"
        answer = self.answer(name, *flags)
        del self.env["HEAPSQL_CACHE"]
        return answer

    def is_answered_from_index(self, name="dump"):
        """Loading an archive takes a temporary file, and an index does not."""
        self.env["TMPDIR"] = str(self.folder / "missing")
        done = self.heapsql(name, "-Q", SIZE_SQL)
        del self.env["TMPDIR"]
        return done.returncode == 0


class Place(CacheTest):
    def test_the_first_open_saves_a_private_index(self):
        self.assertFalse(self.is_answered_from_index())
        self.assertEqual(self.answer(), self.fresh_answer())
        index, = self.indexes()
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (self.cache, index)], [0o700, 0o600])
        self.assertEqual(sorted(os.listdir(self.folder)), [".cache", "dump"])
        self.assertTrue(self.is_answered_from_index())
        self.assertEqual(self.answer(), self.fresh_answer())

    def test_small_inputs_and_pipes_save_nothing(self):
        self.answer(self.write("small", bytes(dumps.sample())))
        self.output("-", "-Q", SIZE_SQL, stdin=large_dump())
        self.assertFalse(self.cache.exists())

    def test_variables_move_it_or_turn_it_off(self):
        self.fresh_answer()
        self.env["XDG_CACHE_HOME"] = str(self.folder / "xdg")
        self.answer()
        self.env["HEAPSQL_CACHE"] = "own/deep"
        self.answer()
        folders = self.cache, self.folder / "xdg/heapsql", self.folder / "own/deep"
        self.assertEqual([len(self.indexes(folder)) for folder in folders], [0, 1, 1])

    def test_listing_and_clearing_leave_other_files_alone(self):
        self.assertEqual(self.listed(), [])
        self.answer()
        self.answer(self.write("later", large_dump(2)))
        (self.cache / "notes.index").write_text("mine")
        self.assertEqual(self.listed(), ["later", "dump"])
        self.assertEqual(self.listed("clear"), ["later", "dump"])
        self.assertEqual(self.indexes(), [self.cache / "notes.index"])
        self.assert_refused(["cache", "empty"], "list or clear")

    def test_the_least_recently_used_goes_first(self):
        self.env["HEAPSQL_CACHE_SIZE"] = "30M"
        self.answer()
        self.answer(self.write("second", large_dump(2)))
        self.answer()
        self.answer(self.write("third", large_dump(3)))
        self.assertEqual(self.listed(), ["third", "dump"])
        self.env["HEAPSQL_CACHE_SIZE"] = "5M"
        self.assertEqual(self.answer("second"), self.fresh_answer("second"))
        self.assertEqual(self.indexes(), [])

    def test_a_cap_that_is_no_size_is_refused(self):
        self.env["HEAPSQL_CACHE_SIZE"] = "plenty"
        self.assert_refused(["top", "dump"], "HEAPSQL_CACHE_SIZE is 'plenty'")
        self.assertEqual(self.indexes(), [])

    def test_an_index_goes_with_its_dump(self):
        self.answer()
        (self.folder / "dump").unlink()
        self.answer(self.write("small", bytes(dumps.sample())))
        self.assertEqual(self.indexes(), [])


class Faults(CacheTest):
    def test_a_dump_rewritten_with_the_same_name_size_and_time(self):
        before, path = self.answer(), self.folder / "dump"
        old = path.stat()
        with path.open("r+b") as file:
            file.write(large_dump(50))
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
        self.assertEqual(path.stat().st_size, old.st_size)
        self.assertEqual(self.answer(), self.fresh_answer())
        self.assertNotEqual(self.answer(), before)
        self.assertEqual(len(self.indexes()), 1)

    def test_a_series_is_never_answered_from_the_index_of_its_first_file(self):
        (self.folder / "day").mkdir()
        dump = dumps.sample()
        padded = bytes(dump) + dumps.record(0x0e, bytes(13 * MIB))
        first = self.write("day/1", gzip.compress(padded, 0))
        count = "SELECT count(*) FROM heap_graph"
        self.output(first, "-Q", count)
        self.assertTrue(self.is_answered_from_index(first))
        for number in 2, 3:
            last = self.write(f"day/{number}", bytes(dump))
            self.assertEqual(int(self.output("day", "-Q", count).split()[1]), number)
            self.assertEqual(int(self.output(first, last, "-Q", count).split()[1]), 2)
        self.assertEqual(int(self.output(first, "-Q", count).split()[1]), 1)

    def test_other_options(self):
        wide = "--jvm-references", "wide"
        self.assertNotEqual(self.answer(), self.answer("dump", *wide))
        self.assertEqual(self.answer(), self.fresh_answer())
        self.assertEqual(self.answer("dump", *wide), self.fresh_answer("dump", *wide))

    def test_an_index_of_other_sources_is_replaced(self):
        self.answer()
        index, = self.indexes()
        sources_place = 16 + 4096 + 8 * 8
        data = bytearray(index.read_bytes())
        data[sources_place] ^= 1
        index.write_bytes(data)
        self.assertFalse(self.is_answered_from_index())
        self.assertEqual(self.answer(), self.fresh_answer())
        self.assertTrue(self.is_answered_from_index())

    def test_an_index_that_others_can_write_is_not_read(self):
        self.answer()
        self.indexes()[0].chmod(0o666)
        self.assertFalse(self.is_answered_from_index())

    def test_damage_is_reported_every_time(self):
        self.write("dump", large_dump(cut=-100))
        first, second = (self.heapsql("check", "dump", "--max-size", "1G") for _ in range(2))
        self.assertTrue(self.is_answered_from_index())
        self.assertEqual(first.returncode, 3)
        self.assertIn(b"truncated_input", first.stderr)
        self.assertEqual((second.returncode, second.stdout, second.stderr), (3, first.stdout, first.stderr))

    def start(self, *arguments, **options):
        return subprocess.Popen([HEAPSQL, *arguments], cwd=self.folder, env=self.env, stdout=subprocess.PIPE,
                                text=True, **options)

    def test_several_processes_at_once(self):
        commands = [("report", "dump"), ("why", "dump", "int[]"), ("diff", "dump", "dump")] * 2
        self.env["HEAPSQL_CACHE"] = "off"
        expected = [self.output(*command) for command in commands]
        del self.env["HEAPSQL_CACHE"]
        for _ in range(3):
            running = [self.start(*command) for command in commands]
            self.assertEqual([each.communicate(timeout=PATIENCE)[0] for each in running], expected)
        self.assertTrue(self.is_answered_from_index())

    def test_an_index_that_is_being_written_is_left_alone(self):
        self.answer()
        index, = self.indexes()
        with index.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.truncate(MIB)
            self.assertEqual(self.answer(), self.fresh_answer())
            self.assertEqual(index.stat().st_size, MIB)
        self.answer()
        self.assertTrue(self.is_answered_from_index())

    def test_a_kill_in_the_middle(self):
        for _ in range(5):
            self.listed("clear")
            with self.start("report", "dump") as process:
                while not self.indexes() and process.poll() is None:
                    time.sleep(0.0005)
                process.kill()
            self.assertEqual(self.answer(), self.fresh_answer())
            self.assertTrue(self.is_answered_from_index())

    def test_a_full_disk(self):
        room = len(large_dump())  # Enough for the unpacked dump, and not for its index.

        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        process = self.start("dump", "-Q", SIZE_SQL, preexec_fn=limit_files)
        answer = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual((answer, process.returncode), (self.fresh_answer(), 0))
        self.assertEqual(self.indexes(), [])

    def test_a_folder_that_cannot_be_written(self):
        expected = self.fresh_answer()
        for folder in ("/proc/heapsql", "/proc", "dump", "dump/below"):
            self.env["HEAPSQL_CACHE"] = folder
            self.assertEqual(self.answer(), expected)
