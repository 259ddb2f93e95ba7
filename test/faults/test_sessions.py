"""Each allocation of heapsql_open_session fails in its turn. fail_sessions.c says what must hold."""
from support.samples import JVM_DUMP, FaultTest


class Sessions(FaultTest):
    def test_opening(self):
        turns, = self.drive("fail_sessions", "5", self.write("input", JVM_DUMP))
        self.assertGreater(turns, 0)
