-- The classes that the name stands for, and the largest root paths of their instances.
DROP TABLE IF EXISTS wanted_class;
CREATE TABLE wanted_class AS SELECT * FROM heap_graph_named_classes(:dump, :target);

DROP TABLE IF EXISTS wanted_path;
CREATE TABLE wanted_path AS
SELECT *, retained_size + retained_native_size AS size, all_retained_size + all_retained_native_size AS all_size
FROM heap_graph_largest_class_paths((SELECT group_concat(type_id) FROM wanted_class), :most_paths);

DROP TABLE IF EXISTS wanted;
CREATE TABLE wanted AS SELECT NULL AS object_ids, group_concat(type_id) AS type_ids FROM wanted_class;

SELECT count(*) AS found FROM wanted_class;
