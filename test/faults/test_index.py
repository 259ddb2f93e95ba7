"""A reopened trace equals a fresh one. reopen_index.c and fail_index.c say what must hold."""
import gzip
import shutil

from support import snapshots
from support.archives import tar_of, zip_of
from support.samples import ANDROID_DUMP, APP, COLLAPSED, COMPRESSORS, HEAP_TEXT, JVM_DUMP, PPROF, FaultTest

MAPPING = b"""shop.Renamed -> java.lang.String:
    byte[] letters -> value
shop.Picture -> android.graphics.Bitmap:
"""
FORMATS = {
    "trace": APP, "cut trace": APP[:-40], "jvm": JVM_DUMP, "android": ANDROID_DUMP, "pprof": PPROF,
    "collapsed": COLLAPSED, "heap text": HEAP_TEXT, "zstd": COMPRESSORS["zstd"](APP),
    "snapshot": bytes(snapshots.sample()), "gzip snapshot": gzip.compress(bytes(snapshots.sample())),
    "tar": tar_of({"a.hprof": JVM_DUMP, "b.hprof.gz": gzip.compress(ANDROID_DUMP), "c": APP}),
    "zip": zip_of({"a.hprof": JVM_DUMP, "mapping.txt": MAPPING}),
}


class Index(FaultTest):
    def reopenings(self, data, *more):
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        count, = self.drive("reopen_index", self.write("input", data), self.write("mapping", MAPPING), *more)
        return count

    def test_every_format(self):
        for name, data in FORMATS.items():
            with self.subTest(name):
                self.assertEqual(self.reopenings(data), 9)

    def test_damage_anywhere(self):
        self.assertGreater(self.reopenings(gzip.compress(JVM_DUMP), "damaged"), 9)

    def test_allocations(self):
        turns, = self.drive("fail_index", "50", self.write("input", gzip.compress(JVM_DUMP)))
        self.assertGreater(turns, 0)
