"""Each allocation of an export fails in its turn. fail_exports.c says what must hold."""
from support.samples import APP, COLLAPSED, FaultTest

ONLY_KIND, ALLOC, JAVA_HEAP = range(3)
BINARY, TEXT, JSON = range(3)


class Exports(FaultTest):
    def fail_each(self, data, form, variant=0, *, stride=199, skipped=0):
        turns, = self.drive("fail_exports", str(stride), self.write("input", data), form, str(variant),
                            str(skipped))
        self.assertGreater(turns, 0)

    def test_stacks(self):
        for form in ("pprof", "collapsed"):
            for data, kind in ((APP, ALLOC), (APP, JAVA_HEAP), (COLLAPSED, ONLY_KIND)):
                with self.subTest(form=form, kind=kind):
                    self.fail_each(data, form, kind)

    def test_a_database(self):
        self.fail_each(COLLAPSED, "sqlite", skipped=10)

    def test_a_bundle(self):
        self.fail_each(APP, "bundle")

    def test_metrics(self):
        for encoding in (BINARY, JSON):
            with self.subTest(encoding):
                self.fail_each(APP, "metrics", encoding, stride=997, skipped=2)
