/* The names of Rust functions, without the hashes that change with every version of a crate. Both functions
 * append to `out`, and leave it as it was for any other name. */
#ifndef HS_ANALYSIS_STACKS_RUST_NAMES_H
#define HS_ANALYSIS_STACKS_RUST_NAMES_H

#include "base/buffer.h"

/* Takes both schemes: `_ZN…17h…E` and `_R…`. */
hs_status hs_demangle_rust(struct hs_bytes name, struct hs_buffer *out, bool *demangled);

/* For what other demanglers leave: `shop::load::h0123456789abcdef`, maybe with escapes such as `$LT$`, and
 * `shop[0123456789abcdef]::load`. */
hs_status hs_drop_rust_hashes(struct hs_bytes name, struct hs_buffer *out, bool *changed);

#endif
