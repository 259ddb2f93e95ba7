INCLUDE PERFETTO MODULE heapsql.instances;
