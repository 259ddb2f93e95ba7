#include "importers/hprof/records.h"

const struct hs_plain_record hs_plain_records[UINT8_MAX + 1] = {
    [HS_HPROF_JNI_GLOBAL] = {2, 0, false, "JNI_GLOBAL"},
    [HS_HPROF_JNI_LOCAL] = {1, 2, true, "JNI_LOCAL"},
    [HS_HPROF_JAVA_FRAME] = {1, 2, true, "JAVA_FRAME"},
    [0x04] = {1, 1, true, "NATIVE_STACK"},
    [HS_HPROF_STICKY_CLASS] = {1, 0, false, "STICKY_CLASS"},
    [0x06] = {1, 1, true, "THREAD_BLOCK"},
    [0x07] = {1, 0, false, "MONITOR_USED"},
    [HS_HPROF_THREAD_OBJECT] = {1, 2, true, "THREAD_OBJECT"},
    [0x89] = {1, 0, false, "INTERNED_STRING"},
    [0x8a] = {1, 0, false, "FINALIZING"},
    [0x8b] = {1, 0, false, "DEBUGGER"},
    [0x8c] = {1, 0, false, "REFERENCE_CLEANUP"},
    [0x8d] = {1, 0, false, "VM_INTERNAL"},
    [0x8e] = {1, 2, true, "JNI_MONITOR"},
    [0x90] = {1, 0}, /* Marks an object as garbage. */
    [HS_HPROF_HEAP] = {1, 1},
    [0xff] = {1, 0, false, "UNKNOWN"},
};

/* Reads a u2 count at *offset, and moves past that many entries of a key, a type and perhaps a value. */
static bool skip_list(struct hs_window *window, uint64_t *offset, unsigned key_size, unsigned id_size,
                      bool has_values, struct hs_field_list *list)
{
    *list =
        (struct hs_field_list){*offset + 2, (uint32_t)hs_load_big_endian(hs_window_at(window, *offset), 2)};
    *offset = list->offset;
    for (uint32_t i = 0; i < list->count && *offset <= window->end; i++) {
        unsigned width = hs_value_width(hs_window_at(window, *offset)[key_size], id_size);
        if (!width && *offset + key_size < window->end)
            return false;
        *offset += key_size + 1 + (has_values ? width : 0);
    }
    return true;
}

struct hs_class_record hs_read_class_record(struct hs_window *window, uint64_t offset, unsigned id_size)
{
    uint64_t at = offset + hs_class_link_offset(HS_CLASS_LINK_COUNT, id_size) + 2 * (uint64_t)id_size;
    struct hs_class_record record = {.instance_size = hs_load_u4(hs_window_at(window, at))};
    struct hs_field_list constants;
    at += 4;
    if (skip_list(window, &at, 2, id_size, true, &constants) &&
        skip_list(window, &at, id_size, id_size, true, &record.statics) &&
        skip_list(window, &at, id_size, id_size, false, &record.fields))
        record.size = at - offset;
    return record;
}
