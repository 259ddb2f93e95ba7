-- What to suggest, largest first.
SELECT name FROM (
  SELECT class_name AS name, retained_size AS size FROM heap_graph_retained_class
  WHERE class_name NOT GLOB 'java.lang.Class<*'
  UNION ALL
  SELECT report_plain(coalesce(deobfuscated_name, demangle(name), name)), 0 FROM stack_profile_frame
  UNION ALL
  SELECT report_plain(ifnull(demangle(name), name)), 0 FROM stack_profile_symbol
)
WHERE name <> '' GROUP BY name ORDER BY max(size) DESC, name;
