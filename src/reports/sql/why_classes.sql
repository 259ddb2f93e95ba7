-- The classes that the name stands for, their instances by root path, and what those retain together.
DROP TABLE IF EXISTS wanted_class;
CREATE TABLE wanted_class AS SELECT * FROM heap_graph_named_classes(:dump, :target);

DROP TABLE IF EXISTS wanted_path;
CREATE TABLE wanted_path AS
SELECT class.name AS class_name, instance_count, retained_size + retained_native_size AS size,
  example_object_id AS object_id, is_soft, fingerprint
FROM heap_dump AS dump, (SELECT DISTINCT name, key FROM wanted_class WHERE count) AS class
CROSS JOIN heap_graph_class_paths(key) AS path
WHERE dump.id = :dump AND path.upid = dump.upid AND graph_sample_ts = ts;

DROP TABLE IF EXISTS wanted_set;
CREATE TABLE wanted_set AS
SELECT retained_size + retained_native_size AS size, retained_soft_size AS soft_size
FROM heap_graph_retained_set(NULL, (SELECT group_concat(type_id) FROM wanted_class));

SELECT count(*) AS found FROM wanted_class;
