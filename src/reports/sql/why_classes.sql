-- The classes that the name stands for, the largest root paths of their instances, and what those retain together.
DROP TABLE IF EXISTS wanted_class;
CREATE TABLE wanted_class AS SELECT * FROM heap_graph_named_classes(:dump, :target);

DROP TABLE IF EXISTS wanted_path;
CREATE TABLE wanted_path AS
SELECT *, retained_size + retained_native_size AS size, all_retained_size + all_retained_native_size AS all_size
FROM heap_graph_largest_class_paths((SELECT group_concat(type_id) FROM wanted_class), :most_paths);

SELECT count(*) AS found FROM wanted_class;
