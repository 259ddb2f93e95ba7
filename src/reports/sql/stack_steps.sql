SELECT id, text, name FROM heap_stack_steps(:step_of, :skip, :keep_allocators);
