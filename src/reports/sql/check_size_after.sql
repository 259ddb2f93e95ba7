SELECT heap_checked_size(:dump, :rules, :skip, :keep_allocators) AS checked_size;
