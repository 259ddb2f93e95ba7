/* The references that do not keep their target alive, as a table. */
#include "analysis/analysis_tables.h"
#include "analysis/derived.h"

struct reference {
    uint32_t id;
};

struct references {
    HS_ARRAY(struct reference) rows;
};

static hs_status compute(struct hs_derivation derivation, void *result)
{
    const struct hs_bits *unfollowed = &derivation.store->graph.unfollowed;
    for (uint32_t id = 0; (id = hs_bits_next(unfollowed, id, HS_NONE)) != HS_NONE; id++)
        HS_TRY(HS_PUSH(derivation.kept, &((struct references *)result)->rows, (struct reference){id}));
    return HS_OK;
}

static const struct hs_derived_kind kind = {sizeof(struct references), compute, "unfollowed"};

static const struct hs_column columns[] = {
    {"id", HS_INTEGER(struct reference, id), .sorted = true, .refers_to = &hs_reference_table},
};

const struct hs_table hs_unfollowed_table = {
    .name = "__heapsql_unfollowed_reference",
    HS_ROWS(struct references, rows),
    HS_COLUMNS(columns),
    .derived = &kind,
    .sized_like = &hs_class_table,
};
