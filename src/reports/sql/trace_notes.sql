SELECT * FROM heap_trace_notes(:shown_dumps);
