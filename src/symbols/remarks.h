/* The sentences that tell a user what became of a trace's binaries. */
#ifndef HS_SYMBOLS_REMARKS_H
#define HS_SYMBOLS_REMARKS_H

#include "symbols/symbolize.h"

/* heapsql_detail explains them. */
enum hs_detail { HS_TELL_DOUBTS, HS_TELL_MISSING, HS_TELL_EVERYTHING };

struct hs_remark {
    const char *text;
    bool is_warning;
};

typedef HS_ARRAY(struct hs_remark) hs_remarks;

hs_status hs_remark_on_symbols(struct hs_pool *pool, const struct hs_symbols *symbols,
                               const struct hs_places *places, enum hs_detail detail, hs_remarks *remarks);

#endif
