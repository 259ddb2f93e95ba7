/* Allocation events, summed by stack and class. Each stands for all that its thread has allocated since the
 * one before, and none says what was freed. */
#include "importers/jfr/state.h"
#include "importers/profiles/samples.h"

static hs_status add(struct hs_jfr *jfr, struct hs_jfr_value event, enum hs_jfr_source source,
                     const char *field)
{
    struct hs_jfr_run *run = &jfr->run;
    struct hs_jfr_allocated sum = {source};
    uint32_t *place;
    HS_TRY(hs_jfr_stack(jfr, event, &sum.callsite));
    HS_TRY(hs_jfr_class_name(jfr, hs_jfr_get(jfr->schema, event, "objectClass"), &sum.class_name));
    HS_TRY(hs_dict_slot(jfr->pool, &run->allocated_places,
                        HS_KEY(source, hs_pair(sum.callsite, sum.class_name)), &place));
    if (*place == HS_NONE) {
        HS_TRY(HS_PUSH(jfr->pool, &run->allocated, sum));
        *place = run->allocated.count - 1;
    }
    hs_accumulate(&run->allocated.at[*place].bytes, hs_jfr_integer(jfr->schema, event, field));
    run->allocated.at[*place].events++;
    return HS_OK;
}

hs_status hs_jfr_read_allocation_sample(struct hs_jfr *jfr, struct hs_jfr_value event)
{
    return add(jfr, event, HS_JFR_SAMPLES, "weight");
}

hs_status hs_jfr_read_new_tlab(struct hs_jfr *jfr, struct hs_jfr_value event)
{
    return add(jfr, event, HS_JFR_TLABS, "tlabSize");
}

hs_status hs_jfr_read_outside_tlab(struct hs_jfr *jfr, struct hs_jfr_value event)
{
    return add(jfr, event, HS_JFR_TLABS, "allocationSize");
}

static hs_status write_sum(struct hs_jfr *jfr, uint32_t dump, const struct hs_jfr_allocated *sum)
{
    struct hs_aggregates *aggregates = &jfr->store->aggregates;
    HS_TRY(hs_add_allocation(jfr->store, dump, sum->callsite, 0, sum->bytes));
    HS_TRY(HS_PUSH(
        &jfr->store->pool, &aggregates->samples,
        (struct hs_aggregate_sample){aggregates->profiles.count - 1, sum->callsite, (double)sum->bytes}));
    HS_TRY(hs_jfr_label_text(jfr, "class", sum->class_name));
    HS_TRY(hs_jfr_label_number(jfr, "pid", jfr->run.pid));
    return hs_jfr_label_number(jfr, "events", sum->events);
}

/* Samples are drawn from the same allocations as the TLAB events, so only one kind counts. */
hs_status hs_jfr_write_allocations(struct hs_jfr *jfr)
{
    const struct hs_jfr_run *run = &jfr->run;
    if (!run->allocated.count)
        return HS_OK;
    enum hs_jfr_source source = HS_JFR_TLABS;
    for (uint32_t i = 0; i < run->allocated.count; i++)
        source = HS_MIN(source, run->allocated.at[i].source);
    struct hs_profile_dump dump = {run->start_ts, run->end_ts, run->upid, .lacks_frees = true,
                                   .lacks_counts = true};
    uint32_t row;
    HS_TRY(hs_intern_text(jfr->store, "jfr.allocations", &dump.heap_name));
    HS_TRY(hs_track_profile_dump(&jfr->trackers->heap_profiles, dump, &row));
    HS_TRY(hs_add_aggregate_profile(
        jfr->store, "jfr", hs_text(source == HS_JFR_SAMPLES ? "allocation_samples" : "tlab_allocations"),
        hs_text("bytes")));
    for (uint32_t i = 0; i < run->allocated.count; i++)
        if (run->allocated.at[i].source == source)
            HS_TRY(write_sum(jfr, row, &run->allocated.at[i]));
    return HS_OK;
}
