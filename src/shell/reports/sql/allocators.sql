-- Functions that only hand out memory. Bytes go to the first caller that is not one.
CREATE OR REPLACE PERFETTO MACRO report_is_allocator(name Expr) RETURNS Expr AS
report_plain!($name) REGEXP '(?x)
    ^operator\ new | ::operator\ new
  | (?:^|[_:.]) (?:x|z|s|v|pv|c)? (?:malloc|calloc|realloc|memalign) (?:x|0|_n|array|_internal|_impl|_aligned)? $
  | ^_* (?:libc_)? (?:valloc|pvalloc|aligned_alloc|mmap|mmap64|mremap|sbrk|x?strn?dup|g_strn?dup) $
  | :: (?:_M_|Raw|Aligned)? (?i:alloc|allocate|reallocate|malloc|realloc) (?:Aligned|Raw|_aligned|_static|_zeroed)? $
  | ^std::.*__(?:libcpp_allocate|libcpp_operator_new|allocate_at_least) $
  | ^(?:__rust_|__rdl_)(?:re)?alloc | ^alloc::(?:alloc|raw_vec):: | ^(?:je|tc|mi|scudo)_(?:new|.*alloc)
  | ^runtime\.(?:mallocgc|newobject|makeslice|growslice) $
  | ^art::HeapSampler:: | ^art::gc::Heap::.*Alloc | ^artAlloc | ^art_quick_alloc_';

-- Those that --skip adds.
CREATE OR REPLACE PERFETTO MACRO report_is_skipped(name Expr, library Expr) RETURNS Expr AS EXISTS (
  SELECT 1 FROM (VALUES (NULL)${skips})
  WHERE column1 NOT NULL AND (report_matches!(report_plain!($name), report_glob(column1))
    OR $name GLOB report_glob(column1) OR $library GLOB report_glob(column1))
);
