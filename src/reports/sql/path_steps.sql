SELECT id, text, name FROM heap_path_steps(:step_of);
