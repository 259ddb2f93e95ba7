-- Each class of a table with an `id` column, and all classes that extend it, directly or not.
CREATE PERFETTO MACRO android_heap_graph_class_find_descendants(ancestor_class_ids TableOrSubquery)
RETURNS TableOrSubquery AS (
  -- UNION rather than UNION ALL: a damaged dump can make a class its own ancestor.
  WITH RECURSIVE __heapsql_descendant(id, ancestor_class_id) AS (
    SELECT id, id FROM $ancestor_class_ids
    UNION
    SELECT subclass.id, ancestor_class_id
    FROM __heapsql_descendant AS found
    JOIN heap_graph_class AS subclass ON subclass.superclass_id = found.id
  )
  SELECT found.id, ancestor_class_id, ancestor.name AS ancestor_class_name
  FROM __heapsql_descendant AS found
  JOIN heap_graph_class AS ancestor ON ancestor.id = ancestor_class_id
);
