"""The dump that a recording adds for the moment at which a heap was largest."""
import signal
import statistics

from support.recorded import HELD, RecordTest, scene

DUMPS = """
SELECT is_peak, (SELECT ifnull(sum(size), 0) FROM heap_profile_allocation AS a
                 WHERE a.upid = d.upid AND a.heap_name = d.heap_name AND a.ts <= d.ts) AS live
FROM heap_profile_sampling AS d WHERE heap_name = '{}' ORDER BY upid, ts
"""


class Peaks(RecordTest):
    def dumps(self, heap="libc.malloc"):
        return self.rows(DUMPS.format(heap))

    def test_peak_is_exact_and_has_its_stacks(self):
        self.record_exactly(*scene("hills", "peaks.c"))
        self.assertEqual(self.dumps(), [(1, 300_007), (0, 57)])
        self.assertEqual(self.rows(f"{HELD} SELECT function, sum(size), sum(count) FROM held "
                                   "WHERE ts = (SELECT ts FROM heap_profile_sampling WHERE is_peak) "
                                   "AND function IN ('hills', 'highest_hill') GROUP BY 1 ORDER BY 1"),
                         [("highest_hill", 300_000, 3000), ("hills", 300_007, 3001)])

    def test_peak_survives_a_kill(self):
        done = self.try_record("--interval", "1", *scene("hills_then_kill", "peaks.c"))
        self.assertEqual(done.returncode, -signal.SIGKILL)
        self.assertEqual(self.dumps(), [(1, 300_007), (0, 57)])

    def test_peak_survives_an_exec(self):
        self.record_exactly(*scene("hills_then_exec", "peaks.c"))
        self.assertEqual(self.dumps(), [(1, 300_007), (0, 0), (0, 0)])

    def test_child_has_a_peak_of_its_own(self):
        self.record_exactly(*scene("hills_in_child", "peaks.c"))
        self.assertEqual(self.dumps(), [(1, 5_000_000), (0, 0), (1, 300_007), (0, 57)])

    def test_each_heap_has_a_peak_of_its_own(self):
        self.record_exactly("--mmap", *scene("mapped_hill", "peaks.c"))
        self.assertEqual(self.dumps(), [(1, 300_007), (0, 57)])
        self.assertEqual(self.dumps("mmap"), [(1, 1 << 20), (0, 0)])

    def test_timed_dumps_do_not_blur_the_peak(self):
        self.record_exactly("--every", "1ms", *scene("rising_hills", "peaks.c"))
        self.assertEqual(max(live for _, live in self.dumps()), 10_000_000)

    def test_heap_that_ends_at_its_highest_has_one_dump(self):
        self.record_exactly(*scene("only_growth", "peaks.c"))
        self.assertEqual(self.dumps(), [(0, 100_000)])

    def test_process_without_samples_has_a_dump(self):
        self.record(*scene("nothing", "peaks.c"))
        self.assertEqual(self.dumps(), [(0, 0)])

    def test_sampled_peak_is_not_the_luckiest_moment(self):
        peaks = []
        for _ in range(16):
            self.record(*scene("equal_hills", "peaks.c"))
            peaks.append(self.dumps()[0][1])
        # The mean has a standard deviation of 7,200. The highest of 1,000 sampled hills would be 300,000.
        self.assertAlmostEqual(statistics.mean(peaks), 200_000, delta=40_000)
