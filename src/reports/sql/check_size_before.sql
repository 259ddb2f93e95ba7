SELECT _heap_earlier_checked_size(:before, :rules, :skip, :keep_allocators) AS checked_size;
