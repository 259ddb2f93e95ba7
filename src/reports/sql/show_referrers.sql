SELECT owner_id AS id, referrer.class_name, field_name, is_weak, retained_size + retained_native_size AS retained_size,
  _report_java(ifnull(referrer.class_name, '?')
    || ifnull(iif(field_name GLOB '[[]*', ' at ', '.') || regexp_extract(field_name, '[^.]+$'), ''))
  || CASE WHEN depth IS NULL THEN ' (garbage)' WHEN is_weak THEN ' (weak)' ELSE '' END AS name,
  reference_count AS _all_rows
FROM heap_graph_referrers(:object) AS referrer CROSS JOIN heap_graph_retained_object AS owner ON owner.id = owner_id
LIMIT :limit;
