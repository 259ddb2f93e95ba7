#include "importers/perfetto/callstacks.h"

#include "importers/perfetto/interned.h"
#include "importers/perfetto/messages.h"
#include "protos/stacks.pb-c.h"

enum { CALLSTACK_IID = 1, CALLSTACK_FRAME_IDS = 2 };
enum { PROFILE_STRINGS = 1, PROFILE_FRAMES = 2, PROFILE_CALLSTACKS = 3, PROFILE_MAPPINGS = 4 };

struct hs_epoch_stacks {
    struct hs_map places; /* By upid. */
    HS_ARRAY(struct hs_process_stacks *) processes;
    uint32_t synthetic_mapping; /* For frames without one. */
};

/* Where ids are looked up: in an epoch's interned data, or else in Android 10's lists. */
struct resolver {
    struct hs_perfetto *importer;
    struct hs_stack_rows *rows;
    struct hs_epoch *epoch;
    struct hs_listed_stacks *listed;
};

static hs_status fail(const struct resolver *resolver, enum hs_stat stat, uint32_t *row)
{
    hs_count(resolver->importer->store, stat);
    *row = HS_NONE;
    return HS_OK;
}

static hs_status remember(const struct resolver *resolver, struct hs_id_map *rows, uint64_t iid, uint32_t row)
{
    if (row == HS_NONE || hs_id_map_get(rows, iid) != HS_NONE)
        return HS_OK;
    return hs_id_map_put(resolver->importer->pool, rows, iid, row);
}

/* A string that is missing is counted, and absent. */
static hs_status find_string(const struct resolver *resolver, enum hs_interned_kind kind, uint64_t iid,
                             struct hs_bytes *text)
{
    struct hs_perfetto *importer = resolver->importer;
    *text = HS_ABSENT;
    if (resolver->listed) {
        uint32_t string = hs_id_map_get(&resolver->listed->strings, iid);
        if (string != HS_NONE || iid == 0)
            *text = iid && string ? hs_string_bytes(importer->store, string) : hs_text("");
    } else {
        struct hs_bytes entry = hs_find_interned(importer, resolver->epoch, kind, iid);
        const Hs__InternedString *string = NULL;
        if (entry.data)
            HS_TRY(hs_decode(importer, &hs__interned_string__descriptor, entry, &string));
        if (string)
            *text = hs_message_bytes(true, string->str);
    }
    if (!text->data)
        hs_count(importer->store, HS_STAT_STACKPROFILE_INVALID_STRING_ID);
    return HS_OK;
}

/* A missing part ends the path. */
static hs_status join_path(const struct resolver *resolver, const Hs__Mapping *mapping, hs_string *name)
{
    struct hs_buffer *path = hs_buffer_reset(&resolver->importer->text);
    for (size_t i = 0; i < mapping->n_path_string_ids; i++) {
        struct hs_bytes part;
        HS_TRY(find_string(resolver, HS_INTERNED_PATH_PART, mapping->path_string_ids[i], &part));
        if (!part.data)
            break;
        hs_buffer_add_text(path, "/");
        hs_buffer_add(path, part);
    }
    HS_TRY(path->status);
    struct hs_bytes joined = hs_buffer_bytes(path);
    return hs_intern(resolver->importer->store, hs_skip(joined, hs_starts_with(joined, "//")), name);
}

static hs_status add_mapping(const struct resolver *resolver, const Hs__Mapping *message, uint32_t *row)
{
    struct hs_perfetto *importer = resolver->importer;
    *row = HS_NONE;
    if (message->end < message->start)
        return fail(resolver, HS_STAT_STACKPROFILE_INVALID_MAPPING_ID, row);
    struct hs_bytes build_id = hs_text("");
    if (message->build_id)
        HS_TRY(find_string(resolver, HS_INTERNED_BUILD_ID, message->build_id, &build_id));
    if (!build_id.data)
        return HS_OK;
    struct hs_mapping mapping = {
        .exact_offset = (int64_t)message->exact_offset,
        .start_offset = (int64_t)message->start_offset,
        .start = (int64_t)message->start,
        .end = (int64_t)message->end,
        .load_bias = (int64_t)message->load_bias,
    };
    HS_TRY(hs_intern_build_id(importer->store, build_id, &mapping.build_id));
    HS_TRY(join_path(resolver, message, &mapping.name));

    if (!resolver->listed && message->start < message->end)
        return hs_add_mapping(importer->store, &mapping, row);
    /* Perfetto keeps Android 10's empty build id apart from none, and row ids must match. */
    uint64_t scope = hs_pair(importer->machine->id, resolver->listed && !build_id.size);
    return hs_share_mapping(&importer->trackers->stacks, scope, &mapping, row);
}

/* The decoded entry, or NULL and a count of `missing`. */
static hs_status decode_interned(const struct resolver *resolver, enum hs_interned_kind kind, uint64_t iid,
                                 const ProtobufCMessageDescriptor *type, enum hs_stat missing, void *out)
{
    struct hs_bytes entry =
        resolver->listed ? HS_ABSENT : hs_find_interned(resolver->importer, resolver->epoch, kind, iid);
    if (entry.data)
        return hs_decode(resolver->importer, type, entry, out);
    hs_count(resolver->importer->store, missing);
    return HS_OK;
}

static hs_status resolve_mapping(const struct resolver *resolver, uint64_t iid, uint32_t *row)
{
    *row = hs_id_map_get(&resolver->rows->mappings, iid);
    if (*row != HS_NONE)
        return HS_OK;
    const Hs__Mapping *mapping = NULL;
    HS_TRY(decode_interned(resolver, HS_INTERNED_MAPPING, iid, &hs__mapping__descriptor,
                           HS_STAT_STACKPROFILE_INVALID_MAPPING_ID, &mapping));
    if (mapping)
        HS_TRY(add_mapping(resolver, mapping, row));
    return remember(resolver, &resolver->rows->mappings, iid, *row);
}

static hs_status synthetic_mapping(const struct resolver *resolver, uint32_t *row)
{
    struct hs_epoch_stacks *stacks = resolver->epoch->stacks;
    if (stacks->synthetic_mapping == HS_NONE)
        HS_TRY(hs_add_synthetic_mapping(resolver->importer->store, "", &stacks->synthetic_mapping));
    *row = stacks->synthetic_mapping;
    return HS_OK;
}

/* An interned id of 0 means that there is no such string. *found stays as it is unless one is missing. */
static hs_status optional_string(const struct resolver *resolver, enum hs_interned_kind kind, uint64_t iid,
                                 hs_string *string, bool *found)
{
    struct hs_bytes text = HS_ABSENT;
    if (iid || resolver->listed) {
        HS_TRY(find_string(resolver, kind, iid, &text));
        *found &= text.data != NULL;
    }
    return hs_intern(resolver->importer->store, text, string);
}

static hs_status set_frame_type(struct hs_store *store, const Hs__Frame *frame, uint32_t row)
{
    static const char *const kinds[] = {NULL, "native", "kernel", "interpreted", "jit", "gc", "runtime"};
    struct hs_bytes type = HS_TEXT_FIELD(frame, kind_str);
    if (frame->has_kind)
        type = hs_text((unsigned)frame->kind < HS_COUNT(kinds) ? kinds[frame->kind] : NULL);
    return type.data ? hs_intern(store, type, &store->stacks.frames.at[row].type) : HS_OK;
}

static hs_status add_frame(const struct resolver *resolver, const Hs__Frame *frame, uint32_t *row)
{
    struct hs_stack_tracker *tracker = &resolver->importer->trackers->stacks;
    *row = HS_NONE;
    bool is_synthetic = !frame->mapping_id && !resolver->listed;
    uint32_t mapping;
    HS_TRY(is_synthetic ? synthetic_mapping(resolver, &mapping)
                        : resolve_mapping(resolver, frame->mapping_id, &mapping));
    bool found = mapping != HS_NONE;
    hs_string name = 0;
    struct hs_source_place place = {0};
    if (found)
        HS_TRY(optional_string(resolver, HS_INTERNED_FUNCTION_NAME, frame->function_name_id, &name, &found));
    if (found && !resolver->listed) {
        place.line = HS_CELL_FIELD(frame, line_number);
        HS_TRY(
            optional_string(resolver, HS_INTERNED_SOURCE_PATH, frame->source_path_iid, &place.file, &found));
    }
    if (!found)
        return HS_OK;
    HS_TRY(is_synthetic ? hs_track_synthetic_frame(tracker, mapping, name, place, row)
                        : hs_track_frame(tracker, mapping, (int64_t)frame->rel_pc, name, place, row));
    return set_frame_type(resolver->importer->store, frame, *row);
}

static hs_status resolve_new_frame(const struct resolver *resolver, uint64_t iid, uint32_t *row)
{
    const Hs__Frame *frame = NULL;
    HS_TRY(decode_interned(resolver, HS_INTERNED_FRAME, iid, &hs__frame__descriptor,
                           HS_STAT_STACKPROFILE_INVALID_FRAME_ID, &frame));
    if (frame)
        HS_TRY(add_frame(resolver, frame, row));
    return remember(resolver, &resolver->rows->frames, iid, *row);
}

/* Stacks that come one after another mostly begin alike, and that part needs no look-ups. */
static hs_status add_callstack(const struct resolver *resolver, struct hs_bytes message, uint32_t *callsite)
{
    struct hs_perfetto *importer = resolver->importer;
    struct hs_stack_rows *rows = resolver->rows;
    HS_TRY(hs_check_cancelled(importer->pool->env));
    *callsite = HS_NONE;
    struct hs_varints frame_ids = hs_wire_varints(message, CALLSTACK_FRAME_IDS);
    uint64_t iid;
    for (uint32_t depth = 0; hs_varints_next(&frame_ids, &iid); depth++) {
        if (depth < rows->previous.count && rows->previous.at[depth].frame_id == iid) {
            *callsite = rows->previous.at[depth].callsite;
            continue;
        }
        rows->previous.count = depth;
        uint32_t frame = hs_id_map_get(&rows->frames, iid);
        if (frame == HS_NONE)
            HS_TRY(resolve_new_frame(resolver, iid, &frame));
        if (frame == HS_NONE) {
            *callsite = HS_NONE;
            return HS_OK;
        }
        HS_TRY(hs_track_call(&importer->trackers->stacks, frame, callsite));
        HS_TRY(HS_PUSH(importer->pool, &rows->previous, (struct hs_stack_step){iid, *callsite}));
    }
    if (hs_varints_damaged(&frame_ids))
        HS_TRY(hs_report_malformed(importer, "Callstack"));
    return *callsite == HS_NONE ? fail(resolver, HS_STAT_STACKPROFILE_EMPTY_CALLSTACK, callsite) : HS_OK;
}

hs_status hs_process_stacks(struct hs_perfetto *importer, struct hs_epoch *epoch, uint32_t upid,
                            struct hs_process_stacks **stacks)
{
    if (!epoch->stacks) {
        epoch->stacks = hs_arena_alloc(importer->pool, &importer->lasting, sizeof *epoch->stacks);
        if (!epoch->stacks)
            return HS_NOMEM;
        epoch->stacks->synthetic_mapping = HS_NONE;
    }
    uint32_t place = hs_map_get(&epoch->stacks->places, upid);
    if (place != HS_NONE) {
        *stacks = epoch->stacks->processes.at[place];
        return HS_OK;
    }
    *stacks = hs_arena_alloc(importer->pool, &importer->lasting, sizeof **stacks);
    if (!*stacks)
        return HS_NOMEM;
    (*stacks)->epoch = epoch;
    HS_TRY(hs_map_put(importer->pool, &epoch->stacks->places, upid, epoch->stacks->processes.count));
    return HS_PUSH(importer->pool, &epoch->stacks->processes, *stacks);
}

hs_status hs_resolve_callstack(struct hs_perfetto *importer, struct hs_process_stacks *stacks, uint64_t iid,
                               uint32_t *callsite)
{
    *callsite = hs_id_map_get(&stacks->rows.callsites, iid);
    if (*callsite != HS_NONE)
        return HS_OK;
    struct resolver resolver = {importer, &stacks->rows, stacks->epoch, NULL};
    struct hs_bytes entry = hs_find_interned(importer, stacks->epoch, HS_INTERNED_CALLSTACK, iid);
    if (!entry.data)
        return fail(&resolver, HS_STAT_STACKPROFILE_INVALID_CALLSTACK_ID, callsite);
    HS_TRY(add_callstack(&resolver, entry, callsite));
    return remember(&resolver, &stacks->rows.callsites, iid, *callsite);
}

static hs_status list_string(const struct resolver *resolver, struct hs_bytes bytes)
{
    HS_DECODE_OR_RETURN(resolver->importer, Hs__InternedString, hs__interned_string__descriptor, string,
                        bytes);
    hs_string text;
    HS_TRY(hs_intern(resolver->importer->store, HS_TEXT_FIELD(string, str), &text));
    return remember(resolver, &resolver->listed->strings, string->iid, text);
}

static hs_status list_mapping(const struct resolver *resolver, struct hs_bytes bytes)
{
    HS_DECODE_OR_RETURN(resolver->importer, Hs__Mapping, hs__mapping__descriptor, mapping, bytes);
    uint32_t row;
    HS_TRY(add_mapping(resolver, mapping, &row));
    return remember(resolver, &resolver->rows->mappings, mapping->iid, row);
}

static hs_status list_frame(const struct resolver *resolver, struct hs_bytes bytes)
{
    HS_DECODE_OR_RETURN(resolver->importer, Hs__Frame, hs__frame__descriptor, frame, bytes);
    uint32_t row;
    HS_TRY(add_frame(resolver, frame, &row));
    return remember(resolver, &resolver->rows->frames, frame->iid, row);
}

static hs_status list_callstack(const struct resolver *resolver, struct hs_bytes bytes)
{
    struct hs_wire wire = hs_wire_open(bytes);
    struct hs_wire_field iid;
    if (!hs_wire_seek(&wire, HS_VARINT(CALLSTACK_IID), &iid))
        iid.value = 0;
    uint32_t callsite;
    HS_TRY(add_callstack(resolver, bytes, &callsite));
    return remember(resolver, &resolver->rows->callsites, iid.value, callsite);
}

hs_status hs_read_listed_stacks(struct hs_perfetto *importer, struct hs_listed_stacks *listed,
                                struct hs_bytes packet)
{
    /* Each list needs those before it, whatever their order in the packet. */
    static const struct {
        uint32_t tag;
        hs_status (*read)(const struct resolver *, struct hs_bytes);
    } lists[] = {
        {HS_BYTES(PROFILE_STRINGS), list_string},
        {HS_BYTES(PROFILE_MAPPINGS), list_mapping},
        {HS_BYTES(PROFILE_FRAMES), list_frame},
        {HS_BYTES(PROFILE_CALLSTACKS), list_callstack},
    };
    struct resolver resolver = {importer, &listed->rows, NULL, listed};
    for (size_t i = 0; i < HS_COUNT(lists); i++) {
        struct hs_wire wire = hs_wire_open(packet);
        for (struct hs_wire_field field; hs_wire_seek(&wire, lists[i].tag, &field);)
            HS_TRY(lists[i].read(&resolver, field.bytes));
    }
    return HS_OK;
}

void hs_forget_listed_stacks(struct hs_perfetto *importer, struct hs_listed_stacks *listed)
{
    hs_id_map_clear(importer->pool, &listed->strings);
    hs_id_map_clear(importer->pool, &listed->rows.mappings);
    hs_id_map_clear(importer->pool, &listed->rows.frames);
    hs_id_map_clear(importer->pool, &listed->rows.callsites);
    listed->rows.previous.count = 0;
}
