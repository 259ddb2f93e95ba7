"""record --guard."""
import signal

from support.recorded import RecordTest, built, scene


def function_at(column):
    return ("(SELECT s.name FROM stack_profile_callsite AS c "
            "JOIN stack_profile_frame AS f ON f.id = frame_id JOIN stack_profile_symbol AS s "
            f"USING (symbol_set_id) WHERE c.id = {column}_callsite_id) AS {column}")


ERRORS = (f"SELECT kind, size, offset, {', '.join(map(function_at, ['allocation', 'free', 'found']))} "
          "FROM heap_error")


class Guard(RecordTest):
    def check(self, name, *flags):
        return self.try_record("--guard", *flags, *scene(name, "mistakes.c"))

    def test_each_error_is_stored(self):
        cases = {
            "overrun": ("overrun", 10, 12, "make_block", "drop_block", "drop_block"),
            "underrun": ("underrun", 10, -1, "make_block", "drop_block", "drop_block"),
            "overrun_never_freed": ("overrun", 10, 10, "make_block", None, None),
            "overrun_in_child": ("overrun", 10, 10, "make_block", None, None),
            "write_after_free": ("write_after_free", 10, 4, "make_block", "drop_block", None),
            "write_after_realloc": ("write_after_free", 10, 0, "make_block", "write_after_realloc", None),
            "double_free": ("double_free", 10, None, "make_block", "drop_block", "double_free"),
            "free_inside_block": ("invalid_free", 10, 2, "make_block", None, "free_inside_block"),
            "free_no_block": ("invalid_free", None, None, None, None, "free_no_block"),
        }
        for name, error in cases.items():
            with self.subTest(name):
                done = self.check(name)
                self.assertEqual(done.returncode, 2)
                self.assertRegex(done.stderr, f"^heapsql: {error[0].replace('_', ' ')}: ")
                self.assertEqual(self.rows(ERRORS), [error])

    def test_error_is_printed_with_both_stacks(self):
        self.assertRegex(self.check("write_after_free").stderr,
                         r"\Aheapsql: write after free: offset 4 of a block of 10 bytes at 0x\w+, in .*\n"
                         r"  allocated by:\n    make_block .*mistakes.c:\d+\n"
                         r"    write_after_free .*\n(    .*\n)+"
                         r"  freed by:\n    drop_block .*\n(    .*\n)+\Z")

    def test_block_is_checked_as_it_leaves_the_quarantine(self):
        self.assertEqual(self.check("push_through_quarantine", "--quarantine", "256k").returncode, 2)
        self.assertEqual(self.rows(ERRORS),
                         [("write_after_free", 10, 4, "make_block", "drop_block", "push_through_quarantine")])

    def test_failing_program_keeps_its_status_and_its_errors(self):
        for name, status in ("overrun_then_failure", 7), ("overrun_then_crash", -signal.SIGABRT):
            done = self.check(name)
            self.assertEqual(done.returncode, status)
            self.assertIn("overrun: offset 12", done.stderr)

    def test_repeats_are_shown_once_and_stored_up_to_a_limit(self):
        complaints = self.check("many_overruns").stderr
        self.assertEqual(complaints.count("allocated by"), 1)
        self.assertIn("and 999 more like it", complaints)
        self.assertIn("1500 heap errors in all", complaints)
        self.assertEqual(self.rows("SELECT count() FROM heap_error"), [(1000,)])

    def test_clean_programs_raise_no_alarm(self):
        for command in [*map(scene, ["every_function", "threads", "fork_beside_threads", "exec_again"]),
                        [built("operators.cc")]]:
            with self.subTest(command):
                self.record("--guard", "--quarantine", "1M", *command)
                self.assertEqual(self.rows(ERRORS), [])

    def test_profile_leaves_out_the_guards(self):
        self.record_exactly("--guard", *scene("every_function"))
        self.assertEqual(self.held("every_function"), (1023, 10))
