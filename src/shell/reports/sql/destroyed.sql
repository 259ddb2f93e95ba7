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
  ),
  alike AS MATERIALIZED (
    SELECT class_name, count(*) AS instance_count, group_concat(id) AS ids, min(id) AS object_id, path.is_soft,
      holding_field AS held_by, fingerprint
    FROM destroyed, heap_graph_object_path(id) AS path GROUP BY fingerprint
  )
SELECT class_name, instance_count, retained_size + retained_native_size AS size, object_id, held_by, is_soft,
  class_name || ' is destroyed, but still held' || ifnull(' through ' || held_by, '') || '.'
  || iif(is_soft, ' Only soft references hold it.', '') AS summary,
  fingerprint, report_path(object_id) AS path, (SELECT count(*) FROM alike) AS _all_rows
FROM alike CROSS JOIN heap_graph_retained_set(ids, NULL) ORDER BY is_soft, size DESC, fingerprint LIMIT ${limit};
