SELECT EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'jfr') AS found;
