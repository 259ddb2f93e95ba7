WITH
  cut AS MATERIALIZED (
    SELECT group_concat(field_id) AS field_ids, group_concat(type_id) AS gone_ids,
      iif(count(DISTINCT name) > 4, count(DISTINCT name) || ' fields and classes',
        (SELECT group_concat(name, ' and ') FROM (SELECT DISTINCT _report_java(name) AS name FROM wanted_cut))) AS names
    FROM wanted_cut
  ),
  effect AS MATERIALIZED (
    SELECT names, freed_member_count AS freed_count, freed_size + freed_native_size AS freed_size,
      kept_member_count AS kept_count, kept_size + kept_native_size AS kept_size,
      all_freed_size + all_freed_native_size AS all_freed_size
    FROM wanted CROSS JOIN cut CROSS JOIN heap_graph_without(object_ids, type_ids, field_ids, gone_ids)
  )
SELECT other_path_count, freed_count, freed_size, kept_count, kept_size, all_freed_size,
  iif(member_count,
    'Without ' || names || ', '
    || CASE
      WHEN NOT kept_count THEN 'all of that would be freed'
      WHEN freed_count THEN _report_counted(freed_count, 'instance') || ' and ' || _report_bytes(freed_size) || ' of that would be freed'
      WHEN freed_size THEN _report_bytes(freed_size) || ' of that would be freed'
      ELSE 'nothing of that would be freed'
    END
    || iif(all_freed_size > freed_size, '; the whole heap would shrink by ' || _report_bytes(all_freed_size), '') || '.'
    || iif(kept_count, ' ' || _report_counted(kept_count, 'instance') || ' and ' || _report_bytes(kept_size) || ' would stay.', ''),
    NULL) AS held
FROM effect CROSS JOIN wanted_group;
