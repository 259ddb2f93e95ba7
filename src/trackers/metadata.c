#include "trackers/metadata.h"

static hs_status set(struct hs_metadata_tracker *tracker, struct hs_fact fact, struct hs_metadata row)
{
    struct hs_store *store = tracker->store;
    row.machine = fact.machine;
    row.file = fact.file;
    HS_TRY(hs_intern(store, fact.name, &row.name));
    HS_TRY(hs_intern_text(store, fact.repeats ? "multi" : "single", &row.key_type));
    if (!fact.repeats) {
        uint32_t *existing;
        HS_TRY(hs_dict_slot(tracker->pool, &tracker->singles, HS_KEY(row.name, row.machine, row.file),
                            &existing));
        if (*existing != HS_NONE) {
            store->metadata.at[*existing] = row;
            return HS_OK;
        }
        *existing = store->metadata.count;
    }
    return HS_PUSH(&store->pool, &store->metadata, row);
}

hs_status hs_set_number(struct hs_metadata_tracker *tracker, struct hs_fact fact, int64_t number)
{
    return set(tracker, fact, (struct hs_metadata){.number = hs_integer(number)});
}

hs_status hs_set_text(struct hs_metadata_tracker *tracker, struct hs_fact fact, struct hs_bytes text)
{
    struct hs_metadata row = {0};
    HS_TRY(hs_intern(tracker->store, text, &row.text));
    return row.text ? set(tracker, fact, row) : HS_OK;
}
