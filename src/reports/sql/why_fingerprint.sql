-- The objects whose root path has the fingerprint.
DROP TABLE IF EXISTS wanted;
CREATE TABLE wanted AS
SELECT group_concat(object_id) AS object_ids, NULL AS type_ids, object_id AS largest_id, max(retained_size)
FROM heap_dump AS d CROSS JOIN heap_graph_path_objects(d.upid, d.ts, :target)
CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
WHERE d.id = :dump;

SELECT object_ids NOT NULL AS found FROM wanted;
