/* What the parts of the JFR importer share. */
#ifndef HS_IMPORTERS_JFR_STATE_H
#define HS_IMPORTERS_JFR_STATE_H

#include "importers/jfr/chunk.h"
#include "trackers/trackers.h"

/* A JVM may record its allocations in both ways at once. */
enum hs_jfr_source { HS_JFR_SAMPLES, HS_JFR_TLABS };

struct hs_jfr_allocated {
    enum hs_jfr_source source;
    uint32_t callsite;
    hs_string class_name;
    int64_t bytes, events;
};

/* The chunks of one JVM that follow each other. */
struct hs_jfr_run {
    int64_t pid, jvm_start; /* 0 unless the recording has them. */
    hs_string name;
    int64_t start_ts, end_ts;
    uint32_t upid;
    HS_ARRAY(struct hs_jfr_allocated) allocated;
    struct hs_dict allocated_places;
};

/* A damaged file may use one constant in several ways. */
enum hs_jfr_use { HS_JFR_AS_CLASS, HS_JFR_AS_METHOD, HS_JFR_AS_STACK, HS_JFR_USE_COUNT };

struct hs_jfr {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    uint32_t mapping;
    struct hs_buffer text;
    hs_u32_array frames;
    struct hs_jfr_run run;

    /* Of the current chunk. */
    struct hs_jfr_chunk chunk;
    struct hs_jfr_schema *schema;
    uint32_t (*made)[HS_JFR_USE_COUNT]; /* By constant: one more than the name or callsite that it became. */
    uint32_t old_objects;               /* Their row of aggregate_profile, or HS_NONE. */
};

/* names.c */

/* Interns jfr->text, or gives 0 if it is empty, and empties it. */
hs_status hs_jfr_intern(struct hs_jfr *jfr, hs_string *id);

/* Adds a class's name to jfr->text, as Java's source spells it. `name` is as the JVM does, and not in there.
 */
void hs_jfr_add_class_name(struct hs_jfr *jfr, struct hs_bytes name);

/* 0 if it has none. */
hs_status hs_jfr_class_name(struct hs_jfr *jfr, struct hs_jfr_value class, hs_string *name);

/* The event's stack, or one frame that says that it has none. */
hs_status hs_jfr_stack(struct hs_jfr *jfr, struct hs_jfr_value event, uint32_t *callsite);

/* Both label the last aggregate sample. Text that is 0 adds none. */
hs_status hs_jfr_label_text(struct hs_jfr *jfr, const char *key, hs_string text);
hs_status hs_jfr_label_number(struct hs_jfr *jfr, const char *key, int64_t number);

/* allocations.c */
hs_status hs_jfr_read_allocation_sample(struct hs_jfr *jfr, struct hs_jfr_value event);
hs_status hs_jfr_read_new_tlab(struct hs_jfr *jfr, struct hs_jfr_value event);
hs_status hs_jfr_read_outside_tlab(struct hs_jfr *jfr, struct hs_jfr_value event);
hs_status hs_jfr_write_allocations(struct hs_jfr *jfr);

/* old_objects.c */
hs_status hs_jfr_read_old_object(struct hs_jfr *jfr, struct hs_jfr_value event);

#endif
