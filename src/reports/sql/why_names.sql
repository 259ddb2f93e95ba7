-- What to suggest, largest first.
SELECT name FROM (
  SELECT class_name AS name, retained_size AS size FROM heap_graph_retained_class
  WHERE class_name NOT GLOB 'java.lang.Class<*'
  UNION ALL
  SELECT _report_plain!(label), 0 FROM (SELECT DISTINCT label FROM _heap_function)
)
WHERE name <> :target GROUP BY name ORDER BY max(size) DESC, name;
