INCLUDE PERFETTO MODULE heapsql.baseline;
