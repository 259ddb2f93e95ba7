SELECT id, text, name FROM heap_short_path_steps(:step_of);
