-- Every holder of the wanted objects, or of those that would stay.
DROP TABLE IF EXISTS wanted_holder;
CREATE TABLE wanted_holder AS
SELECT holder.* FROM wanted CROSS JOIN heap_graph_named_holders(object_ids, type_ids,
  (SELECT group_concat(field_id) FROM wanted_cut), (SELECT group_concat(type_id) FROM wanted_cut), :most_paths) AS holder;

SELECT max(is_partial) AS is_partial FROM wanted_holder;
