INCLUDE PERFETTO MODULE heapsql.names;

-- Functions that only hand out memory. Bytes go to the first caller that is not one.
CREATE PERFETTO MACRO _report_is_allocator(name Expr) RETURNS Expr AS
_report_plain!($name) REGEXP '(?x)
    ^operator\ new | ::operator\ new
  | (?:^|[_:.]) (?:x|z|s|v|pv|c)? (?:malloc|calloc|realloc|memalign) (?:x|0|_n|array|_internal|_impl|_aligned)? $
  | ^_* (?:libc_)? (?:valloc|pvalloc|aligned_alloc|mmap|mmap64|mremap|sbrk|x?strn?dup|g_strn?dup) $
  | :: (?:_M_|Raw|Aligned)? (?i:alloc|allocate|reallocate|malloc|realloc) (?:Aligned|Raw|_aligned|_static|_zeroed)? $
  | ^std::.*__(?:libcpp_allocate|libcpp_operator_new|allocate_at_least) $
  | ^(?:__rustc::)?(?:__rust_|__rdl_|__rg_)(?:re)?alloc | ^alloc::(?:alloc|raw_vec):: | ^_rjem_
  | ^(?:je|tc|mi|scudo)_(?:new|.*alloc)
  | ^runtime\.(?:mallocgc|newobject|makeslice|growslice) $
  | ^art::HeapSampler:: | ^art::gc::Heap::.*Alloc | ^artAlloc | ^art_quick_alloc_'
OR _report_is_rust_library!($name);

-- Rust's standard library, through which its programs allocate. C++ has namespaces called std and core too, so
-- the modules are listed, and a name with parameters is not Rust's.
CREATE PERFETTO MACRO _report_is_rust_library(name Expr) RETURNS Expr AS
$name REGEXP '(?x) ^(?!.*\)(?:\ const)?$) (?:
    [<&]* (?:mut\ |dyn\ )? (?:
        alloc::(?:alloc|borrow|boxed|collections|ffi|fmt|raw_vec|rc|slice|str|string|sync|vec)
      | core::(?:alloc|array|cell|clone|convert|fmt|iter|ops::function|option|result|slice|str)
      | std::(?:alloc|collections|ffi|fs|io|path|sync|sys|sys_common)
      | hashbrown ) ::
    # A method of a built-in type or of any type, and one that only the library implements.
  | <(?:&(?:mut\ )?)? (?:[[(].*|str|char|[iuf](?:\d+|size)|[A-Z]) (?:>|\ as\ (?:alloc|core|std)::.*>) ::
  | <.*\ as\ (?: alloc::(?:vec|string|slice|boxed):: | <\[ | core::alloc:: | core::fmt::Write>::write_fmt
                | core::iter::traits::iterator::Iterator>::collect ) )';

-- The same by its source, for inlined functions of which the debug information has only the last name.
CREATE PERFETTO MACRO _report_is_rust_source(file Expr) RETURNS Expr AS
$file GLOB '*.rs' AND $file REGEXP '(?:^|/)(?:library/(?:alloc|core|std)|hashbrown-[\d.]+)/src/';

-- What jemalloc's profiler leaves at the inner end of its stacks.
CREATE PERFETTO MACRO _report_is_jemalloc(name Expr) RETURNS Expr AS
$name REGEXP '^(?:prof_(?:backtrace|tctx_create|alloc_prep)|imalloc|irallocx|do_(?:rallocx|realloc))\w*$';

-- The same in its own profiles, where all of a shared jemalloc is the allocator.
CREATE PERFETTO MACRO _report_is_jemalloc_part(name Expr, library Expr) RETURNS Expr AS
$library GLOB 'libjemalloc*' OR _report_is_jemalloc!($name) OR _report_plain!($name) REGEXP '(?x) (?:^|\ ) (?:
    je_\w+ | prof_\w*(?:backtrace|tctx|alloc)\w* | malloc_default | newImpl | alignedNewImpl | fallback_impl | fallbackNewImpl
  ) (?:\.[\w.]+)? $';

-- Valgrind gives an inlined function neither its namespace nor its source's folder. These are the files through which
-- the C++ and Rust libraries allocate.
CREATE PERFETTO MACRO _report_is_inlined_allocator(name Expr, file Expr) RETURNS Expr AS
$file REGEXP '^(?:new_allocator|allocator|alloc_traits|stl_vector)\.h$' AND $name REGEXP '^(?:_M_)?allocate$'
OR $file REGEXP '(?x) ^(?: alloc | mod | raw_vec | vec | string | boxed | rc | sync | slice | str | fmt | option | result
  | function | iterator | map | set | spec_\w+ )\.rs$' AND $name REGEXP '^[\w{}#]+(?:<|$)'
OR $file REGEXP '^src/(?:raw/(?:mod|alloc)|raw|map|set|table|rustc_entry)\.rs$' -- hashbrown's.
  AND $name REGEXP '^UnknownInlinedFun$|^\w+<.*alloc::alloc::Global';

-- The name that such a function of the C++ library would have with its namespace. NULL for any other.
CREATE PERFETTO MACRO _report_name_in_std(name Expr, file Expr) RETURNS Expr AS
iif($file REGEXP '(?x) ^(?: (?: stl_\w+ | std_\w+ | basic_string | new_allocator | alloc_traits | allocated_ptr | hashtable\w*
  | unordered_(?:map|set) | shared_ptr\w* | unique_ptr | invoke )\.h | \w+\.tcc )$' AND $name REGEXP '^[^:<(]+(?:[<(]|$)',
  'std::' || $name, NULL);

-- Those that the patterns in a JSON array add.
CREATE PERFETTO MACRO _report_is_skipped(name Expr, name_in_std Expr, library Expr, skip Expr) RETURNS Expr AS EXISTS (
  SELECT 1 FROM json_each($skip)
  WHERE _report_matches!(_report_plain!($name), _report_glob(value))
    OR $name GLOB _report_glob(value) OR $name_in_std GLOB _report_glob(value) OR $library GLOB _report_glob(value)
);
