/* The built-in macros that graphs.scan needs, and that no macro body could express. Each appends what stands
 * for its one argument, in which macros have been expanded. */
#ifndef HS_SQL_FUNCTIONS_SCAN_MACROS_H
#define HS_SQL_FUNCTIONS_SCAN_MACROS_H

#include "base/buffer.h"

/* __heapsql_quote!(a 'b') is 'a ''b'''. */
void hs_quote_tokens(struct hs_bytes tokens, struct hs_buffer *out);

/* __heapsql_scan_columns!((a, b)) is id, a, b. */
void hs_list_scan_columns(struct hs_bytes list, struct hs_buffer *out);

/* __heapsql_scan_aliases!((a, b)) is c0 AS id, c1 AS a, c2 AS b. */
void hs_list_scan_aliases(struct hs_bytes list, struct hs_buffer *out);

#endif
