/* The allocations of a series. Each file's rows start from an empty heap, and have callsites of their own.
 * Those of a series say what changed from one file to the next. */
#ifndef HS_IMPORTERS_SERIES_PROFILE_ROWS_H
#define HS_IMPORTERS_SERIES_PROFILE_ROWS_H

#include "importers/series/moment.h"

/* Gives equal stacks of all the moments one callsite, and sums what each moment has allocated. */
hs_status hs_unify_stacks(struct hs_store *store, struct hs_pool *pool, hs_moments *moments);

/* False if the totals of `later` cannot have grown from those of `earlier`. */
bool hs_totals_go_on(const struct hs_moment *earlier, const struct hs_moment *later);

/* Rewrites the first dumps of each moment that has a previous one. */
hs_status hs_subtract_previous(struct hs_store *store, struct hs_pool *pool, const hs_moments *moments);

#endif
