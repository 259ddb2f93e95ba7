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

-- 'stopped' or 'started' for one of Tomcat's loaders. The constant is known by its field, which a redacted dump has too.
CREATE PERFETTO FUNCTION _heap_tomcat_state(loader_id LONG) RETURNS STRING AS
SELECT iif(constant.field_name REGEXP '\.(STOPPED|DESTROYING|DESTROYED)$', 'stopped', 'started')
FROM heap_graph_reference AS state
CROSS JOIN heap_graph_reference AS constant ON constant.owner_id = _heap_target(state.owned_id, '<class>')
WHERE state.owner_id = $loader_id AND +state.field_name = 'org.apache.catalina.loader.WebappClassLoaderBase.state'
  AND +constant.owned_id = state.owned_id;

CREATE PERFETTO FUNCTION _heap_is_closed(loader_id LONG) RETURNS BOOL AS
SELECT coalesce(_heap_number(ucp, 'jdk.internal.loader.URLClassPath.closed'), _heap_number(ucp, 'sun.misc.URLClassPath.closed'), 0)
FROM (SELECT _heap_target($loader_id, 'java.net.URLClassLoader.ucp') AS ucp);

-- What to say after a loader's name.
CREATE PERFETTO FUNCTION _heap_loader_state(loader_id LONG) RETURNS STRING AS
SELECT CASE WHEN _heap_tomcat_state($loader_id) = 'stopped' THEN ' (stopped)' WHEN _heap_is_closed($loader_id) THEN ' (closed)' ELSE '' END;
