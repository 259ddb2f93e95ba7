-- Classes that hold other people's data, and so are seldom the answer.
CREATE OR REPLACE PERFETTO MACRO report_is_plumbing(name Expr) RETURNS Expr AS (
  $name REGEXP '^(java|javax|jdk|sun|com\.sun|libcore|dalvik|kotlin|kotlinx|scala|android\.util|androidx\.collection|com\.google\.common)\.|^\w+\['
);

-- The last field on an object's root path that is not plumbing: the one to look at in the source.
CREATE OR REPLACE PERFETTO FUNCTION report_holding_field(object_id LONG) RETURNS STRING AS
SELECT iif(owner GLOB 'java.lang.Class<*', 'static ', '') || field_name
FROM (
  SELECT step, field_name, lag(class_name) OVER (ORDER BY step) AS owner
  FROM (SELECT * FROM heap_graph_root_path($object_id) ORDER BY step DESC LIMIT 100)
)
WHERE field_name GLOB '*.*' AND field_name NOT GLOB '*.this$[0-9]' AND NOT report_is_plumbing!(field_name)
ORDER BY step DESC LIMIT 1;
