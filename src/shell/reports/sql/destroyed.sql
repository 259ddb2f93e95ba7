-- Objects whose life is over, but that are still reachable: Activities, Fragments, and what LeakCanary watches.
CREATE OR REPLACE PERFETTO FUNCTION report_flag(object_id LONG, field STRING) RETURNS BOOL AS
SELECT bool_value FROM heap_graph_object AS object
CROSS JOIN heap_graph_object_data AS data ON data.id = object.object_data_id
CROSS JOIN heap_graph_primitive AS field ON field.field_set_id = data.field_set_id
WHERE object.id = $object_id AND +field_name = $field;

WITH RECURSIVE
  class(id, base) AS (
    SELECT id, name FROM heap_graph_class
    WHERE name IN (
      'android.app.Activity', 'android.app.Fragment', 'androidx.fragment.app.Fragment',
      'android.support.v4.app.Fragment')
    UNION
    SELECT child.id, base FROM class CROSS JOIN heap_graph_class AS child ON child.superclass_id = class.id
  ),
  destroyed AS (
    SELECT object.* FROM class CROSS JOIN heap_graph_retained_object AS object ON object.type_id = class.id
    WHERE +upid = ${upid} AND +graph_sample_ts = ${ts} AND depth NOT NULL AND CASE base
      WHEN 'android.app.Activity' THEN report_flag(object.id, base || '.mDestroyed')
      -- A Fragment that has lived, and has lost its manager.
      ELSE report_flag(object.id, base || '.mCalled') AND NOT EXISTS (
        SELECT 1 FROM heap_graph_reference
        WHERE owner_id = object.id AND +field_name = base || '.mFragmentManager' AND owned_id NOT NULL)
    END
    UNION
    SELECT object.* FROM heap_graph_class AS class
    CROSS JOIN heap_graph_object AS watcher ON watcher.type_id = class.id
    CROSS JOIN heap_graph_reference ON owner_id = watcher.id
    CROSS JOIN heap_graph_retained_object AS object ON object.id = owned_id
    WHERE class.name IN ('leakcanary.KeyedWeakReference', 'com.squareup.leakcanary.KeyedWeakReference')
      AND +field_name = 'java.lang.ref.Reference.referent'
      AND +object.upid = ${upid} AND +object.graph_sample_ts = ${ts} AND depth NOT NULL
  )
SELECT class_name, count(*) AS instance_count, report_sum!(retained_size + retained_native_size) AS size,
  min(id) AS object_id, report_holding_field(min(id)) AS held_by,
  class_name || ' is destroyed, but still held' || ifnull(' through ' || report_holding_field(min(id)), '') || '.'
  AS summary,
  fingerprint, report_path(min(id)) AS path
FROM destroyed, heap_graph_object_path(id) GROUP BY fingerprint ORDER BY size DESC, fingerprint LIMIT ${limit};
