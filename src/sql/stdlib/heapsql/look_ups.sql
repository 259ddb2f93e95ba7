-- One object's fields, by the declaring class's name and their own.
CREATE PERFETTO FUNCTION _heap_target(object_id LONG, field STRING) RETURNS LONG AS
SELECT owned_id FROM heap_graph_reference WHERE owner_id = $object_id AND +field_name = $field;

CREATE PERFETTO FUNCTION _heap_number(object_id LONG, field STRING) RETURNS LONG AS
SELECT coalesce(bool_value, int_value, long_value) FROM heap_graph_object AS object
CROSS JOIN heap_graph_object_data AS data ON data.id = object.object_data_id
CROSS JOIN heap_graph_primitive AS field ON field.field_set_id = data.field_set_id
WHERE object.id = $object_id AND +field_name = $field;

CREATE PERFETTO FUNCTION _heap_text(string_id LONG) RETURNS STRING AS
SELECT value_string FROM heap_graph_object AS object
CROSS JOIN heap_graph_object_data AS data ON data.id = object.object_data_id WHERE object.id = $string_id;
