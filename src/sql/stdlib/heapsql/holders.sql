INCLUDE PERFETTO MODULE heapsql.instances;

-- The fields that the name stands for: itself, or else those that it is the last part of or a pattern for. It may be
-- written as in a path: with `static` before it, brackets after it, or a class that only inherits it.
CREATE PERFETTO FUNCTION heap_graph_named_fields(name STRING) RETURNS TABLE(field_id LONG, name STRING) AS
WITH RECURSIVE
  wanted AS MATERIALIZED (
    SELECT bare, _report_glob(bare) AS pattern FROM (SELECT regexp_replace_simple($name, '^static |[][{}]+$', '') AS bare)
  ),
  matched AS MATERIALIZED (
    SELECT id, name, bare IN (name, raw_name) AS is_exact FROM wanted CROSS JOIN heap_graph_declared_field
    WHERE is_exact OR name GLOB pattern OR name GLOB '*[.$]' || pattern
      OR name GLOB '*$$Lambda?*' AND _report_matches!(regexp_replace_simple(name, '(?<=\$\$Lambda).*(?=\.)', ''), pattern)
  ),
  heir AS MATERIALIZED (
    SELECT _report_glob(regexp_replace_simple(bare, '\.[^.]*$', '')) AS pattern, regexp_extract(bare, '\.[^.]*$') AS member
    FROM wanted WHERE bare GLOB '*.*' AND NOT EXISTS (SELECT 1 FROM matched)
  ),
  ancestor(id, field) AS (
    SELECT superclass_id, NULL FROM heir CROSS JOIN heap_graph_class
    WHERE '.' || ifnull(deobfuscated_name, name) GLOB '*[.$]' || pattern
    UNION
    SELECT superclass_id, ifnull(deobfuscated_name, name) || member
    FROM ancestor CROSS JOIN heap_graph_class USING (id) CROSS JOIN heir
    WHERE field IS NULL OR field NOT IN (SELECT name FROM heap_graph_declared_field)
  )
SELECT id AS field_id, name FROM matched WHERE is_exact = (SELECT max(is_exact) FROM matched)
UNION ALL
SELECT id, name FROM heap_graph_declared_field WHERE name IN (SELECT field FROM ancestor);

-- What one name stands for in `why --without`: classes that have instances, or else fields, or else a class object.
CREATE PERFETTO FUNCTION heap_graph_named_cut(dump_id LONG, name STRING)
RETURNS TABLE(field_id LONG, type_id LONG, name STRING) AS
WITH matched AS MATERIALIZED (
  SELECT NULL AS field_id, type_id, base_name AS name, iif(is_stand_in, 0, 2) AS closeness
  FROM heap_graph_named_classes($dump_id, $name)
  UNION ALL
  SELECT field_id, NULL, name, 1 FROM heap_graph_named_fields($name)
)
SELECT field_id, type_id, name FROM matched WHERE closeness = (SELECT max(closeness) FROM matched);

-- The rows of heap_graph_holders, each with a name for people.
CREATE PERFETTO FUNCTION heap_graph_named_holders(object_ids STRING, type_ids STRING, without_field_ids STRING,
  without_type_ids STRING, max_width LONG)
RETURNS TABLE(level LONG, name STRING, field_name STRING, is_static BOOL, root_type STRING, class_name STRING, count LONG,
  object_id LONG, sibling_count LONG, is_partial BOOL) AS
SELECT level,
  iif(root_type IS NULL, iif(is_static AND field_name NOT GLOB '(module *', 'static ', '') || field_name,
    'root: ' || _heap_root(example_object_id) || ' (' || _report_java(ifnull(class_name, '?')) || ')')
  || CASE
    WHEN is_open THEN ' …'
    WHEN holder_count > $max_width AND $max_width >= 0 THEN printf(' (%d of its %,d holders follow)', $max_width, holder_count)
    WHEN is_repeat AND NOT holder_count THEN ' (held as in another branch)'
    ELSE ''
  END AS name,
  field_name, is_static, root_type, class_name, object_count AS count, example_object_id AS object_id, sibling_count,
  is_partial
FROM heap_graph_holders($object_ids, $type_ids, $without_field_ids, $without_type_ids, $max_width);
