SELECT level, name, field_name, is_static, root_type, class_name, count, object_id, is_partial, sibling_count AS _all_rows
FROM wanted_holder ORDER BY rowid;
