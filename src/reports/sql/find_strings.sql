INCLUDE PERFETTO MODULE heapsql.search;

-- The strings that match.
DROP TABLE IF EXISTS wanted_string;
CREATE TABLE wanted_string AS SELECT * FROM heap_graph_search(:dump, :target);
