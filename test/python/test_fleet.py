"""heapsql.fleet on a cluster of two worker processes, on loopback."""
import csv
import importlib
import logging
import os
import signal
import tempfile
from concurrent.futures import ThreadPoolExecutor

import dask
import distributed

from support import ShellTest, cut_trace, heap_dump
from support.in_process import heapsql

fleet = importlib.import_module("heapsql.fleet")

OBJECTS = """
    CREATE PERFETTO VIEW big AS SELECT * FROM heap_graph_object WHERE self_size > 8;
    SELECT name, self_size FROM big JOIN heap_graph_class c ON c.id = type_id ORDER BY self_size"""


class Fleet(ShellTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.enterClassContext(dask.config.set({"distributed.scheduler.allowed-failures": 0,
                                               "temporary-directory": folder}))
        cluster = cls.enterClassContext(distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
            dashboard_address="127.0.0.1:0", worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False}, silence_logs=logging.CRITICAL))
        cls.client = cls.enterClassContext(distributed.Client(cluster))

    def paths(self, **traces):
        return [str(self.folder / self.write(name, data)) for name, data in traces.items()]

    def problems(self, frame):
        return [(os.path.basename(row.trace), row.trace_problem)
                for row in frame[frame.trace_problem.notna()].itertuples()]

    def test_the_rows_are_those_of_batch(self):
        paths = self.paths(foreign=b"SELECT 1;\n", cut=cut_trace(), no_rows=b"main;run 1\n",
                           **{f"dump{n}": heap_dump(class_name=b"Box%d" % n) for n in range(9)})
        paths += [paths[3], str(self.folder / "missing")]
        frame = fleet.query(self.client, paths, OBJECTS)
        self.assertEqual(self.problems(frame), [("foreign", "FormatError"), ("cut", "DamageWarning"),
                                                ("missing", "FileNotFoundError")])
        self.assertIn("truncated_input: 1", frame.trace_message[3])
        rows = frame[frame.trace_problem.isna()].drop(columns=["trace_problem", "trace_message"])
        self.assertEqual(len(rows), 22)
        batch = self.heapsql("batch", "-Q", OBJECTS, *paths).stdout.decode()
        self.assertEqual([list(rows.columns), *rows.astype(str).values.tolist()],
                         list(csv.reader(batch.splitlines())))

    def test_parameters_packages_and_limits_reach_the_workers(self):
        paths = [self.folder / "trace"]
        frame = fleet.query(self.client, paths, "INCLUDE PERFETTO MODULE team.a; SELECT n + ? AS n FROM a",
                            [2], packages={"team": {"a": "CREATE PERFETTO VIEW a AS SELECT 1 AS n"}},
                            threads=1)
        self.assertEqual((list(frame.n), frame.n.dtype), ([3], "int64"))
        self.assertEqual(self.problems(fleet.query(self.client, paths, "SELECT 1", memory_limit=1000)),
                         [("trace", heapsql.OutOfMemoryError.__name__)])

    def test_mappings_reach_the_workers_and_their_warnings_come_back(self):
        mapping = self.folder / self.write("mapping.txt", b"shop.Crate -> Box:\n")
        paths = self.paths(boxes=heap_dump(), bags=heap_dump(class_name=b"Bag"))
        frame = fleet.query(self.client, paths, "SELECT deobfuscated_name AS name FROM heap_graph_class",
                            mappings=mapping, symbols=self.folder)
        self.assertEqual((frame.name[0], self.problems(frame)), ("shop.Crate", [("bags", "SymbolWarning")]))

    def test_no_rows_at_all(self):
        self.assertEqual(list(fleet.query(self.client, [], OBJECTS)),
                         ["trace", "trace_problem", "trace_message"])
        frame = fleet.query(self.client, [self.folder / "trace"], "SELECT nonsense")
        self.assertEqual(self.problems(frame), [("trace", "SQLError")])
        self.assertRaises(TypeError, fleet.query, self.client, "trace", OBJECTS)

    def test_a_trace_whose_worker_is_killed_is_a_row(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        workers = self.client.run(os.getpid)
        with ThreadPoolExecutor() as pool:
            frame = pool.submit(fleet.query, self.client, [pipe], OBJECTS)
            with open(pipe, "wb"):  # It opens once a worker has begun to load it.
                reader, = (address for address, tasks in self.client.processing().items() if tasks)
                os.kill(workers[reader], signal.SIGKILL)
                self.assertEqual(self.problems(frame.result()), [("pipe", "KilledWorker")])
        self.client.wait_for_workers(2)
