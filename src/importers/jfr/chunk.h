/* A recording is chunks that follow each other, and each can be read alone:
 *
 *   | header | record | record | ...        record:  | size | type | fields |
 *
 * Type 0 is the metadata, which describes all other types, and 1 holds constants. Either may follow the
 * events that need it. The header says where they are, but a cut file may have earlier ones, so all records
 * are walked. */
#ifndef HS_IMPORTERS_JFR_CHUNK_H
#define HS_IMPORTERS_JFR_CHUNK_H

#include "importers/content.h"
#include "importers/jfr/values.h"
#include "tables/store.h"

struct hs_jfr_chunk {
    struct hs_store *store;
    struct hs_content *file;
    uint64_t start, end; /* Of the header, and of the whole records. */
    uint64_t next;       /* Where to look for another chunk. */
    int64_t start_ts, end_ts, start_ticks, ticks_per_second;
    struct hs_jfr_schema schema; /* It has no types if the events cannot be read. */
};

bool hs_is_jfr_header(struct hs_bytes bytes);

/* The start of the next chunk from `offset` on, or the end of the file. */
uint64_t hs_find_jfr_chunk(struct hs_content *file, uint64_t offset);

/* Reads the header and the schema, and reports what is cut off or damaged. The first three members are set.
 */
hs_status hs_open_jfr_chunk(struct hs_jfr_chunk *chunk, struct hs_pool *pool);

/* Starts with *offset at 0. An event is borrowed until the next call, and may be damaged. */
bool hs_next_jfr_event(struct hs_jfr_chunk *chunk, uint64_t *offset, struct hs_jfr_value *event);

/* In nanoseconds since 1970. */
int64_t hs_jfr_time(const struct hs_jfr_chunk *chunk, int64_t ticks);

/* Counts a loss, and places it. */
hs_status hs_note_jfr_damage(struct hs_store *store, enum hs_stat stat, uint64_t offset, const char *message);

#endif
