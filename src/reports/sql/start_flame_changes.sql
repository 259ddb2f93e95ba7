INCLUDE PERFETTO MODULE heapsql.flame_changes;
