INCLUDE PERFETTO MODULE callstacks.stack_profile;

-- The stacks of all perf samples, whatever event took them: with page faults, where memory was first touched.
CREATE PERFETTO VIEW linux_perf_samples_summary_tree AS
SELECT * FROM __heapsql_sample_tree!(perf_sample);
