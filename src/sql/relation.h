/* A declared table over its source, with what queries have learned about its columns. */
#ifndef HS_SQL_RELATION_H
#define HS_SQL_RELATION_H

#include "sql/database.h"
#include "tables/index.h"

struct hs_column_state {
    struct hs_reader reader;
    struct hs_index index;
    bool has_index, is_integer_in_memory;
    unsigned scans;  /* Look-ups that were answered without the index. */
    double distinct; /* An estimate; 0 until it is needed. */
};

struct hs_relation {
    struct hs_database *database;
    const struct hs_table *table;
    const void *source;
    struct hs_pool *pool; /* Holds `columns`, and indexes that are not shared. */
    uint32_t row_count;
    unsigned argument_count; /* Of a table function, whose relation has no source and is never opened. */
    bool is_shared;          /* Every session has these rows, so the indexes are parts of the trace. */
    bool is_pending;         /* It has no source yet, and `row_count` is a guess. */
    struct hs_column_state *columns; /* NULL until the table is first used. */
};

/* Makes the columns ready. It does nothing the second time. */
hs_status hs_relation_open(struct hs_relation *relation);

/* Computes a derived table, unless that is done. */
hs_status hs_relation_compute(struct hs_relation *relation);

/* Builds the column's index, unless it has one. */
hs_status hs_relation_index(struct hs_relation *relation, unsigned column);

/* To be called after cells were read: gives the failure of any of those reads, or else `status`. */
static inline hs_status hs_relation_check_reads(const struct hs_relation *relation, hs_status status)
{
    hs_status failure = relation->table->reads_files
                            ? hs_take_read_failure(relation->database->store->graph.values.files)
                            : HS_OK;
    return failure == HS_OK ? status : failure;
}

/* About how many different values the column has; at least 1. */
double hs_relation_distinct(struct hs_relation *relation, unsigned column);

#endif
