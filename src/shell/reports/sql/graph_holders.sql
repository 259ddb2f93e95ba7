-- Classes that hold other people's data, and so are seldom the answer.
CREATE OR REPLACE PERFETTO MACRO report_is_plumbing(name Expr) RETURNS Expr AS (
  $name REGEXP '^(java|javax|jdk|sun|com\.sun|libcore|dalvik|kotlin|kotlinx|scala|android\.util|androidx\.collection|com\.google\.common)\.|^\w+\['
);

-- The last field on an object's root path that is not plumbing: the one to look at in the source.
CREATE OR REPLACE PERFETTO FUNCTION report_holding_field(object_id LONG) RETURNS STRING AS
SELECT holding_field FROM heap_graph_object_path($object_id);
