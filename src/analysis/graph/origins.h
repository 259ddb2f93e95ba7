/* Whose a class or field is, by its name. `java.lang.Class<X>` and `X[]` are whoever X's is. */
#ifndef HS_ANALYSIS_GRAPH_ORIGINS_H
#define HS_ANALYSIS_GRAPH_ORIGINS_H

#include "base/bytes.h"

/* It comes with the JVM, Android's runtime or V8, or is an array of primitives. */
bool hs_is_runtime_name(struct hs_bytes name);

/* It is the runtime's or a common library's, and holds other people's data. So it is seldom the answer. */
bool hs_is_plumbing_name(struct hs_bytes name);

/* The runtime keeps its own data in it, unlike in a collection, which anyone may have made. */
bool hs_is_internal_name(struct hs_bytes name);

/* The runtime keeps in it what a program hands over, as in a ThreadLocal. */
bool hs_is_deposit_name(struct hs_bytes name);

#endif
