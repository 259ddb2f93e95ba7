INCLUDE PERFETTO MODULE heapsql.suspects;
