-- The findings that grew most, in words.
SELECT finding.growth, finding.count - finding.before_count AS count_growth, finding.before_size, finding.size,
  finding.count, iif(finding.before_count, NULL, 'new') AS status, object_id, held_by,
  iif(parent_id IS NULL, '', ifnull(held_by || ': ', '')) || report_java(
    CASE
      WHEN added > 0 THEN printf('%,d %s %s', added, iif(added = instance_count, 'new', 'more'), class_name)
        || ifnull(', holding ' || nullif(report_grown_content(main_id), class_name), '')
        || iif(parent_id IS NULL AND added > 1, ', with no single owner. A typical path follows', '')
      ELSE iif(instance_count = 1, 'one ', printf('%,d of ', instance_count)) || class_name || ' grew'
    END) || '.' AS summary,
  fingerprint, report_path(object_id) AS path, _all_rows, _all_size
FROM (
  SELECT *, ifnull(field, report_holding_field(object_id)) AS held_by FROM (
    SELECT *, count(*) OVER () AS _all_rows, total(growth) OVER () AS _all_size
    FROM report_finding ORDER BY growth DESC, id LIMIT ${limit})
) AS finding
CROSS JOIN report_holder AS main ON main.id = main_id
CROSS JOIN heap_graph_object_path(object_id)
ORDER BY finding.growth DESC, finding.id;
