-- The objects in the fields that the name stands for.
DROP TABLE IF EXISTS wanted_field;
CREATE TABLE wanted_field AS SELECT * FROM heap_graph_named_fields(:target)
WHERE :target GLOB '*.*' OR name GLOB '(*'; -- A variable of JavaScript may go without its scope.

DROP TABLE IF EXISTS wanted;
CREATE TABLE wanted AS
SELECT group_concat(object_id) AS object_ids, NULL AS type_ids, object_id AS largest_id, max(retained_size)
FROM heap_dump AS d CROSS JOIN heap_graph_field_targets(d.upid, d.ts, (SELECT group_concat(field_id) FROM wanted_field))
CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
WHERE d.id = :dump;

SELECT count(*) AS found FROM wanted_field;
