#include "sql/relation.h"

#include <stdio.h>

#include "analysis/derived.h"
#include "tables/trace.h"

enum { SAMPLES = 128, GUESSED_DISTINCT = 16 };

static void read_source(struct hs_relation *relation)
{
    const struct hs_table *table = relation->table;
    relation->is_pending = false;
    relation->row_count = hs_row_count(table, relation->source);
    for (unsigned i = 0; i < table->column_count; i++) {
        struct hs_reader reader = hs_reader_open(table, i, relation->source);
        relation->columns[i] = (struct hs_column_state){
            .reader = reader,
            .index = hs_index_of_sorted(reader, relation->row_count),
            .has_index = table->columns[i].sorted,
            .is_integer_in_memory = table->columns[i].type == HS_TYPE_INTEGER && !table->reads_files,
        };
    }
}

hs_status hs_relation_open(struct hs_relation *relation)
{
    const struct hs_table *table = relation->table;
    if (relation->columns)
        return HS_OK;
    HS_ALLOC_OR_RETURN(relation->pool, relation->columns, table->column_count);
    relation->is_pending = table->derived || !relation->source;
    if (relation->is_pending)
        relation->row_count = hs_row_count(table->sized_like, relation->database->store);
    else
        read_source(relation);
    return HS_OK;
}

hs_status hs_relation_compute(struct hs_relation *relation)
{
    if (!relation->is_pending)
        return HS_OK;
    HS_TRY(hs_derive(relation->database->store, relation->table->derived, &relation->source));
    read_source(relation);
    return HS_OK;
}

struct indexing {
    const struct hs_relation *relation;
    unsigned column;
};

static hs_status build_index(struct hs_pool *kept, void *context, const void **part)
{
    const struct indexing *indexing = context;
    const struct hs_relation *relation = indexing->relation;
    const struct hs_store *store = relation->database->store;
    bool is_interned = hs_is_interned(store, &relation->table->columns[indexing->column]);
    struct hs_index *index;
    HS_ALLOC_OR_RETURN(kept, index, 1);
    hs_status status = hs_index_build(kept, relation->columns[indexing->column].reader, relation->row_count,
                                      is_interned ? store : NULL, index);
    index->column = (struct hs_reader){0}; /* Each session reads with its own. */
    *part = index;
    return hs_relation_check_reads(relation, status);
}

static hs_status get_index(struct hs_relation *relation, unsigned column, const void **index)
{
    enum { LONGEST_NAME = 256 };
    struct indexing indexing = {relation, column};
    if (relation->is_shared) {
        char name[LONGEST_NAME];
        snprintf(name, sizeof name, "%s.%s", relation->table->name, relation->table->columns[column].name);
        return hs_saved_trace_part(relation->database->store, name,
                                   (struct hs_layout_of_image){sizeof(struct hs_index), hs_image_index},
                                   build_index, &indexing, index);
    }
    struct hs_pool kept = hs_pool_new(relation->pool->env);
    hs_status status = build_index(&kept, &indexing, index);
    if (status == HS_OK)
        hs_pool_adopt(relation->pool, &kept);
    hs_pool_clear(&kept);
    return status;
}

hs_status hs_relation_index(struct hs_relation *relation, unsigned column)
{
    struct hs_column_state *state = &relation->columns[column];
    if (state->has_index)
        return HS_OK;
    const void *index;
    HS_TRY(get_index(relation, column, &index));
    state->index = *(const struct hs_index *)index;
    state->index.column = state->reader;
    state->has_index = true;
    return HS_OK;
}

/* Values that a sample holds only once stand for many that it missed; those it holds twice do not. */
static double sample_distinct(const struct hs_reader *reader, uint32_t row_count)
{
    uint32_t count = HS_MIN(row_count, SAMPLES);
    int64_t values[SAMPLES];
    for (uint32_t i = 0; i < count; i++) {
        struct hs_cell cell = hs_read(reader, (uint32_t)((uint64_t)i * row_count / count));
        values[i] = cell.present ? cell.value : INT64_MIN;
    }
    double distinct = 0;
    double singles = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned copies = 0;
        for (uint32_t j = 0; j < count; j++)
            copies += values[j] == values[i];
        distinct += 1.0 / copies;
        singles += copies == 1;
    }
    return count ? distinct + singles * singles / count * ((double)row_count / count - 1) : 0;
}

double hs_relation_distinct(struct hs_relation *relation, unsigned column)
{
    struct hs_column_state *state = &relation->columns[column];
    const struct hs_column *declared = &relation->table->columns[column];
    if (state->distinct > 0)
        return state->distinct;
    if (declared->layout == HS_LAYOUT_ROW_NUMBER)
        state->distinct = relation->row_count;
    else if (declared->refers_to)
        state->distinct =
            HS_MIN(relation->row_count, hs_row_count(declared->refers_to, relation->database->store));
    else if (declared->needs_reach)
        state->distinct = 2; /* Most objects are reachable, and that is not worth a search to find out. */
    else if (relation->is_pending || relation->table->reads_files)
        state->distinct = HS_MIN(relation->row_count, GUESSED_DISTINCT);
    else
        state->distinct = sample_distinct(&state->reader, relation->row_count);
    state->distinct = HS_MAX(state->distinct, 1);
    return state->distinct;
}
