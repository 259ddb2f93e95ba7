SELECT name, mapping_name, build_id, size, percent, _all_rows
FROM first_rows!(heap_profile_missing_symbols(:dump), size, :limit);
