SELECT EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'art_hprof') AS found,
  EXISTS (SELECT 1 FROM heap_graph_v8_snapshot) AS has_snapshot,
  EXISTS (SELECT 1 FROM stats WHERE name IN ('hprof_redacted', 'hprof_blanked_arrays') AND value) AS lacks_text;
