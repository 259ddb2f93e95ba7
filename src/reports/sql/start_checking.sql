INCLUDE PERFETTO MODULE heapsql.suppressions;
