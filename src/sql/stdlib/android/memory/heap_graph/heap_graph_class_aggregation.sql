INCLUDE PERFETTO MODULE android.memory.heap_graph.dominator_tree;

-- Sizes by class and dump. Instances that other instances of the class dominate are counted once.
CREATE PERFETTO VIEW android_heap_graph_class_aggregation AS
SELECT
  upid,
  graph_sample_ts,
  type_id,
  class_name AS type_name,
  (class_name GLOB 'java.*' AND class_name NOT GLOB 'java.lang.Class<*>')
    OR class_name GLOB 'j$.*'
    OR class_name GLOB 'kotlinx.coroutines.*'
    OR class_name GLOB 'kotlinx.atomicfu.*'
    OR class_name GLOB 'android.util.*Array*'
    OR substr(class_name, 1, instr(class_name, '['))
      IN ('boolean[', 'byte[', 'char[', 'short[', 'int[', 'long[', 'float[', 'double[') AS is_libcore_or_array,
  object_count AS obj_count,
  self_size AS size_bytes,
  native_size AS native_size_bytes,
  reachable_count AS reachable_obj_count,
  reachable_size AS reachable_size_bytes,
  reachable_native_size AS reachable_native_size_bytes,
  retained_count AS dominated_obj_count,
  retained_size AS dominated_size_bytes,
  retained_native_size AS dominated_native_size_bytes
FROM __heapsql_retained_class
ORDER BY upid, graph_sample_ts, type_id;
