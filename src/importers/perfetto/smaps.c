/* SmapsPacket: a process's memory map, as a list of entries or as packed parallel lists. */
#include "importers/perfetto/payloads.h"
#include "protos/system.pb-c.h"

static hs_status add_row(struct hs_store *store, struct hs_smaps_entry row, struct hs_bytes path)
{
    static const char deleted[] = " (deleted)";
    row.is_deleted = hs_ends_with(path, deleted);
    HS_TRY(hs_intern(store, path, &row.path));
    HS_TRY(hs_intern(store, hs_head(path, path.size - (row.is_deleted ? strlen(deleted) : 0)),
                     &row.path_trimmed));
    return HS_PUSH(&store->pool, &store->system.smaps, row);
}

static hs_status add_entry(struct hs_store *store, struct hs_smaps_entry row, const Hs__SmapsEntry *entry)
{
    row.size_kb = (int64_t)entry->size_kb;
    row.swap_kb = (int64_t)entry->swap_kb;
    row.locked_kb = (int64_t)entry->locked_kb;
    row.pss_kb = (int64_t)entry->proportional_resident_kb;
    row.private_dirty_kb = (int64_t)entry->private_dirty_kb;
    row.private_clean_kb = (int64_t)entry->private_clean_resident_kb;
    row.shared_dirty_kb = (int64_t)entry->shared_dirty_resident_kb;
    row.shared_clean_kb = (int64_t)entry->shared_clean_resident_kb;
    row.start_address = (int64_t)entry->start_address;
    row.module_timestamp = (int64_t)entry->module_timestamp;
    row.protection_flags = (int32_t)entry->protection_flags;
    HS_TRY(hs_intern(store, HS_TEXT_FIELD(entry, file_name), &row.file_name));
    HS_TRY(hs_intern(store, HS_TEXT_FIELD(entry, module_debugid), &row.module_debugid));
    HS_TRY(hs_intern(store, HS_TEXT_FIELD(entry, module_debug_path), &row.module_debug_path));
    return add_row(store, row, HS_TEXT_FIELD(entry, path));
}

static hs_status add_packed(struct hs_store *store, struct hs_smaps_entry row, const Hs__PackedSmaps *packed)
{
#define LIST(name)                                                                                           \
    {                                                                                                        \
        packed->name, packed->n_##name, &row.name                                                            \
    }
    const struct {
        const uint64_t *values;
        size_t count;
        int64_t *member;
    } lists[] = {
        LIST(size_kb),         LIST(rss_kb),          LIST(anonymous_kb),     LIST(swap_kb),
        LIST(shared_clean_kb), LIST(shared_dirty_kb), LIST(private_clean_kb), LIST(private_dirty_kb),
        LIST(locked_kb),       LIST(pss_kb),          LIST(pss_dirty_kb),     LIST(swap_pss_kb),
    };
#undef LIST
    bool is_aggregated = packed->n_aggregate_count > 0;
    size_t count = is_aggregated ? packed->n_aggregate_count : packed->n_name_id;
    bool agrees = !is_aggregated || packed->n_string_table == count;
    for (size_t list = 0; list < HS_COUNT(lists); list++) {
        agrees &= !lists[list].count || lists[list].count == count;
        count = lists[list].count ? HS_MIN(count, lists[list].count) : count;
    }
    for (size_t i = 0; i < count; i++) {
        size_t name = is_aggregated ? i : packed->name_id[i];
        if (name >= packed->n_string_table) {
            agrees = false;
            break;
        }
        row.aggregate_count = is_aggregated ? packed->aggregate_count[i] : 1;
        for (size_t list = 0; list < HS_COUNT(lists); list++)
            *lists[list].member = lists[list].count ? (int64_t)lists[list].values[i] : 0;
        HS_TRY(add_row(store, row, hs_message_bytes(true, packed->string_table[name])));
    }
    *hs_stat(store, HS_STAT_SMAPS_PARSER_ERRORS) += !agrees;
    return HS_OK;
}

hs_status hs_replay_smaps(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__SmapsPacket, hs__smaps_packet__descriptor, smaps, payload->bytes);
    struct hs_smaps_entry row = {.ts = payload->ts, .aggregate_count = 1};
    HS_TRY(hs_mention_pid(importer, smaps->pid, &row.upid));
    if (smaps->packed_entries)
        return add_packed(importer->store, row, smaps->packed_entries);
    for (size_t i = 0; i < smaps->n_entries; i++)
        HS_TRY(add_entry(importer->store, row, smaps->entries[i]));
    return HS_OK;
}
