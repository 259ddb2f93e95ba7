#include "importers/jfr/jfr.h"

#include <inttypes.h>

#include "importers/file.h"
#include "importers/jfr/state.h"
#include "importers/profiles/samples.h"

static hs_status read_data_loss(struct hs_jfr *jfr, struct hs_jfr_value event)
{
    hs_count(jfr->store, HS_STAT_JFR_DATA_LOSS);
    return hs_warn(jfr->store, HS_STAT_JFR_DATA_LOSS, HS_NULL,
                   "the JVM dropped %" PRId64 " bytes of events; raise -XX:FlightRecorderOptions:memorysize",
                   hs_jfr_integer(jfr->schema, event, "amount"));
}

static const struct {
    const char *name;
    hs_status (*read)(struct hs_jfr *jfr, struct hs_jfr_value event);
} readers[] = {
    {"jdk.ObjectAllocationSample", hs_jfr_read_allocation_sample},
    {"jdk.ObjectAllocationInNewTLAB", hs_jfr_read_new_tlab},
    {"jdk.ObjectAllocationOutsideTLAB", hs_jfr_read_outside_tlab},
    {"jdk.OldObjectSample", hs_jfr_read_old_object},
    {"jdk.DataLoss", read_data_loss},
};

static hs_status read_event(struct hs_jfr *jfr, struct hs_jfr_value event, bool *is_sound)
{
    *is_sound = event.type;
    for (size_t i = 0; event.type && i < HS_COUNT(readers); i++) {
        if (!hs_equal(event.type->name, hs_text(readers[i].name)))
            continue;
        struct hs_bytes rest = event.bytes;
        *is_sound = hs_jfr_take_value(jfr->schema, event.type, &rest);
        return *is_sound ? readers[i].read(jfr, event) : HS_OK;
    }
    return HS_OK;
}

/* Of the command line only the main class or jar is kept, since the rest may be secret. */
static hs_status identify(struct hs_jfr *jfr, struct hs_jfr_run *run)
{
    struct hs_jfr_value event;
    for (uint64_t offset = 0; hs_next_jfr_event(&jfr->chunk, &offset, &event);) {
        if (!event.type || !hs_equal(event.type->name, hs_text("jdk.JVMInformation")))
            continue;
        run->pid = (uint32_t)hs_jfr_integer(jfr->schema, event, "pid");
        run->jvm_start = hs_jfr_integer(jfr->schema, event, "jvmStartTime");
        hs_jfr_add_text(jfr->schema, event, "javaArguments", &jfr->text);
        jfr->text.bytes.count = (uint32_t)hs_find(hs_buffer_bytes(&jfr->text), " ");
        return hs_jfr_intern(jfr, &run->name);
    }
    return HS_OK;
}

static hs_status begin_run(struct hs_jfr *jfr, struct hs_jfr_run run)
{
    HS_TRY(hs_jfr_write_allocations(jfr));
    HS_TRY(hs_add_unknown_process(&jfr->trackers->processes, &run.upid));
    jfr->store->system.processes.at[run.upid].name = run.name;
    hs_set_unknown_pid(jfr->store, run.upid, (uint32_t)run.pid);
    jfr->run = run;
    return HS_OK;
}

/* A chunk that does not say which JVM it is from goes with the one before it. */
static hs_status join_run(struct hs_jfr *jfr)
{
    struct hs_jfr_run *run = &jfr->run;
    struct hs_jfr_run own = {.start_ts = jfr->chunk.start_ts, .end_ts = jfr->chunk.end_ts};
    HS_TRY(identify(jfr, &own));
    if (run->upid == HS_NONE || (own.jvm_start && (own.jvm_start != run->jvm_start || own.pid != run->pid)))
        return begin_run(jfr, own);
    run->start_ts = HS_MIN(run->start_ts, own.start_ts);
    run->end_ts = HS_MAX(run->end_ts, own.end_ts);
    return HS_OK;
}

static hs_status read_events(struct hs_jfr *jfr, struct hs_pool *pool)
{
    jfr->old_objects = HS_NONE;
    jfr->made = hs_alloc(pool, jfr->schema->constants.count + 1, sizeof *jfr->made);
    if (!jfr->made)
        return HS_NOMEM;
    HS_TRY(join_run(jfr));
    struct hs_jfr_value event;
    for (uint64_t offset = 0; jfr->schema->steps_left && hs_next_jfr_event(&jfr->chunk, &offset, &event);) {
        bool is_sound;
        HS_TRY(hs_check_cancelled(pool->env));
        HS_TRY(read_event(jfr, event, &is_sound));
        if (!is_sound)
            HS_TRY(hs_note_jfr_damage(jfr->store, HS_STAT_MALFORMED_MESSAGE, offset - event.bytes.size,
                                      "an event is damaged, and is skipped"));
    }
    if (jfr->schema->steps_left)
        return HS_OK;
    return hs_note_jfr_damage(jfr->store, HS_STAT_DAMAGED_INPUT, jfr->chunk.start,
                              "a chunk's values nest or repeat beyond reason, and the rest of it is skipped");
}

static hs_status read_chunk(struct hs_jfr *jfr, struct hs_content *file, uint64_t *offset)
{
    struct hs_pool pool = hs_pool_new(jfr->pool->env);
    jfr->chunk = (struct hs_jfr_chunk){jfr->store, file, *offset};
    hs_status status = hs_open_jfr_chunk(&jfr->chunk, &pool);
    if (status == HS_OK && jfr->schema->types.count)
        status = read_events(jfr, &pool);
    hs_pool_clear(&pool);
    *offset = jfr->chunk.next;
    return status;
}

static hs_status read_chunks(struct hs_jfr *jfr, struct hs_content *file)
{
    for (uint64_t offset = 0; offset < file->size;) {
        const uint64_t start = hs_find_jfr_chunk(file, offset);
        if (start > offset)
            HS_TRY(hs_note_jfr_damage(jfr->store, HS_STAT_DAMAGED_INPUT, offset,
                                      "bytes that are no chunk are skipped"));
        offset = start;
        if (offset < file->size)
            HS_TRY(read_chunk(jfr, file, &offset));
        HS_TRY(hs_progress(jfr->pool->env, HS_STAGE_BUILD, offset, file->size));
    }
    return hs_jfr_write_allocations(jfr);
}

bool hs_looks_like_jfr(struct hs_bytes start)
{
    return hs_is_jfr_header(start);
}

hs_status hs_import_jfr(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct hs_jfr jfr = {trackers,
                         trackers->store,
                         &file->pool,
                         .text = hs_buffer_new(&file->pool),
                         .run.upid = HS_NONE,
                         .schema = &jfr.chunk.schema};
    HS_TRY(hs_add_synthetic_mapping(jfr.store, HS_UNKNOWN_NAME, &jfr.mapping));
    HS_TRY(read_chunks(&jfr, &file->content));
    if (jfr.run.upid == HS_NONE)
        return hs_fail(
            file->pool.env, HS_FORMAT,
            "the JFR recording is cut off or damaged before the types of its events, as when a JVM is "
            "killed; before JDK 14 it writes them only when a chunk ends");
    /* One that does not name its JVM is joined to no other. */
    hs_mark_origin(&file->origin, HS_KEY((uint64_t)jfr.run.jvm_start,
                                         jfr.run.jvm_start ? (uint64_t)jfr.run.pid : file->trace_id));
    file->origin.lists_events = true;
    return HS_OK;
}
