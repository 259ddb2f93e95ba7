#include "importers/perfetto/interned.h"

#include "importers/perfetto/messages.h"

enum { ENTRY_IID = 1 };

/* In InternedData, by kind. */
static const uint8_t field_numbers[HS_INTERNED_KINDS] = {5, 16, 17, 18, 19, 6, 7};

struct hs_interned {
    struct hs_id_map places[HS_INTERNED_KINDS];
    HS_ARRAY(struct hs_bytes) entries;
};

static hs_status store_entry(struct hs_perfetto *importer, struct hs_sequence *sequence, size_t kind,
                             struct hs_bytes entry)
{
    struct hs_wire wire = hs_wire_open(entry);
    struct hs_wire_field iid;
    if (!hs_wire_seek(&wire, HS_VARINT(ENTRY_IID), &iid)) {
        hs_count(importer->store, HS_STAT_INTERNED_DATA_TOKENIZER_ERRORS);
        return hs_check_wire(importer, &wire, "InternedData");
    }
    if (!sequence->interned) {
        sequence->interned = hs_arena_alloc(importer->pool, &importer->lasting, sizeof *sequence->interned);
        if (!sequence->interned)
            return HS_NOMEM;
        if (sequence->epoch)
            sequence->epoch->interned = sequence->interned;
    }
    struct hs_interned *interned = sequence->interned;
    if (hs_id_map_get(&interned->places[kind], iid.value) != HS_NONE)
        return HS_OK;
    entry.data = hs_arena_copy(importer->pool, &importer->lasting, entry);
    if (!entry.data)
        return HS_NOMEM;
    HS_TRY(hs_id_map_put(importer->pool, &interned->places[kind], iid.value, interned->entries.count));
    return HS_PUSH(importer->pool, &interned->entries, entry);
}

hs_status hs_store_interned(struct hs_perfetto *importer, struct hs_sequence *sequence,
                            struct hs_bytes message)
{
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        for (size_t kind = 0; kind < HS_INTERNED_KINDS; kind++)
            if (field.tag == (uint32_t)HS_BYTES(field_numbers[kind]))
                HS_TRY(store_entry(importer, sequence, kind, field.bytes));
    return hs_check_wire(importer, &wire, "InternedData");
}

struct hs_bytes hs_find_interned(struct hs_perfetto *importer, const struct hs_epoch *epoch,
                                 enum hs_interned_kind kind, uint64_t iid)
{
    uint32_t place = epoch->interned ? hs_id_map_get(&epoch->interned->places[kind], iid) : HS_NONE;
    if (place != HS_NONE)
        return epoch->interned->entries.at[place];
    hs_count(importer->store, HS_STAT_INTERNED_DATA_TOKENIZER_ERRORS);
    return HS_ABSENT;
}
