"""--add-sql-package and --override-sql-package."""
from support import ShellTest

VIEW = b"CREATE PERFETTO VIEW v AS\nSELECT 'a\nb' AS s;\n"
ANSWER = '"s"\n"a\nb"\n'


class Packages(ShellTest):
    def module(self, path, data=VIEW):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        self.write(path, data)

    def include(self, key):
        return "-Q", f"INCLUDE PERFETTO MODULE {key}; SELECT s FROM v"

    def test_the_package_is_named_after_its_folder_or_as_told(self):
        self.module("a@b/team/leaks/top-10.sql")
        for folder, package in (("a@b/team", "team"), ("a@b/team//", "team"),
                                ("a@b/team/@our.sql", "our.sql")):
            self.assertEqual(self.output("trace", "--add-sql-package", folder,
                                         *self.include(package + ".leaks.top-10")), ANSWER)

    def test_packages_may_include_each_other(self):
        self.module("one/a.sql", b"INCLUDE PERFETTO MODULE two.*")
        self.module("two/deep/b.sql")
        self.assertEqual(self.output("trace", "--add-sql-package", "one", "--add-sql-package=two",
                                     *self.include("one.a")), ANSWER)

    def test_a_byte_order_mark_and_crlf_change_nothing(self):
        self.module("team/a.sql", b"\xef\xbb\xbf" + VIEW.replace(b"\n", b"\r\n"))
        self.assertEqual(self.output("trace", "--add-sql-package", "team", *self.include("team.a")), ANSWER)

    def test_other_files_are_left_out(self):
        self.module("team/a.sql")
        self.module("team/notes.txt", b"\0")
        self.module("team/a.old.sql")
        done = self.heapsql("trace", "--add-sql-package", "team", *self.include("team.*"))
        self.assertEqual((done.returncode, done.stdout.decode()), (0, ANSWER))
        self.assertRegex(done.stderr.decode(), r"\Aheapsql: team/a.old.sql: warning: skipped.*\n\Z")

    def test_only_an_override_takes_the_name_of_a_package(self):
        self.module("android/a.sql")
        self.assert_refused(("trace", "--add-sql-package", "android", "-Q", "SELECT 1"), "already a package")
        self.assertEqual(self.output("trace", "--override-sql-package", "android",
                                     *self.include("android.*")), ANSWER)

    def test_a_folder_that_cannot_be_a_package_is_refused(self):
        self.module("wide/a.sql", "SELECT 1".encode("utf-16-le"))
        self.module("team/a.sql")
        for folder, cause in (("missing", "No such file"), ("trace", "Not a directory"), ("wide", "UTF-16"),
                              ("", "No such file"), ("team@", "cannot be the name"),
                              ("team/.", "cannot be the name"), ("team@android.mine", "would overlap")):
            self.assert_refused(("trace", "--add-sql-package", folder, "-Q", "SELECT 1"), cause)
