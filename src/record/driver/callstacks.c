#include "record/driver/callstacks.h"

enum {
    INTERNED_FUNCTION_NAMES = 5,
    INTERNED_FRAMES = 6,
    INTERNED_CALLSTACKS = 7,
    INTERNED_BUILD_IDS = 16,
    INTERNED_PATHS = 17,
    INTERNED_MAPPINGS = 19,
};
enum { ENTRY_ID = 1, STRING_TEXT = 2, CALLSTACK_FRAMES = 2, FRAME_NAME = 2, FRAME_MAPPING = 3, FRAME_PC = 4 };
enum {
    MAPPING_BUILD_ID = 2,
    MAPPING_START = 4,
    MAPPING_END = 5,
    MAPPING_LOAD_BIAS = 6,
    MAPPING_PATH = 7,
    MAPPING_EXACT_OFFSET = 8,
};

struct callstacks callstacks_new(struct hs_pool *pool)
{
    struct hs_buffer empty = hs_buffer_new(pool);
    return (struct callstacks){
        .pool = pool, .definitions = empty, .entry = empty, .message = empty, .stack = empty};
}

/* `fields` are those of an entry of InternedData, but for its id. It is emptied. */
static uint32_t intern(struct callstacks *callstacks, struct hs_strings *known, uint32_t kind,
                       struct hs_buffer *fields)
{
    uint32_t known_count = known->entries.count;
    hs_string id;
    must(fields->status);
    must(hs_strings_add(callstacks->pool, known, hs_buffer_bytes(fields), &id));
    if (id > known_count) {
        hs_wire_add_integer(&callstacks->entry, ENTRY_ID, id);
        hs_buffer_add(&callstacks->entry, hs_buffer_bytes(fields));
        move_nested(&callstacks->definitions, kind, &callstacks->entry);
    }
    hs_buffer_reset(fields);
    return id;
}

static uint32_t intern_text(struct callstacks *callstacks, struct hs_strings *known, uint32_t kind,
                            struct hs_bytes text)
{
    hs_wire_add_bytes(&callstacks->message, STRING_TEXT, text);
    return intern(callstacks, known, kind, &callstacks->message);
}

/* Readers put a slash before the path. */
static uint32_t intern_mapping(struct callstacks *callstacks, const struct module_record *module,
                               struct hs_bytes path)
{
    uint32_t build_id =
        intern_text(callstacks, &callstacks->build_ids, INTERNED_BUILD_IDS,
                    hs_head(hs_bytes_at(module->build_id, LONGEST_BUILD_ID), module->build_id_size));
    uint32_t path_id =
        intern_text(callstacks, &callstacks->paths, INTERNED_PATHS, hs_skip(path, hs_starts_with(path, "/")));
    struct hs_buffer *mapping = &callstacks->message;
    hs_wire_add_integer(mapping, MAPPING_BUILD_ID, build_id);
    hs_wire_add_integer(mapping, MAPPING_START, module->start);
    hs_wire_add_integer(mapping, MAPPING_END, module->end);
    hs_wire_add_integer(mapping, MAPPING_LOAD_BIAS, module->start - module->base - module->file_offset);
    hs_wire_add_integer(mapping, MAPPING_PATH, path_id);
    hs_wire_add_integer(mapping, MAPPING_EXACT_OFFSET, module->file_offset);
    return intern(callstacks, &callstacks->mappings, INTERNED_MAPPINGS, mapping);
}

static uint32_t intern_frame(struct callstacks *callstacks, struct hs_bytes name, uint32_t mapping,
                             uint64_t pc)
{
    uint32_t name_id = intern_text(callstacks, &callstacks->function_names, INTERNED_FUNCTION_NAMES, name);
    hs_wire_add_integer(&callstacks->message, FRAME_NAME, name_id);
    hs_wire_add_integer(&callstacks->message, FRAME_MAPPING, mapping);
    hs_wire_add_integer(&callstacks->message, FRAME_PC, pc);
    return intern(callstacks, &callstacks->frames, INTERNED_FRAMES, &callstacks->message);
}

static uint32_t intern_frame_in_no_file(struct callstacks *callstacks, struct hs_bytes name,
                                        const char *place, uint64_t pc)
{
    return intern_frame(callstacks, name,
                        intern_mapping(callstacks, &(struct module_record){0}, hs_text(place)), pc);
}

/* The address is in the newest module that holds it and was recorded before its stack. */
static uint32_t intern_address(struct callstacks *callstacks, const struct ledger_view *ledger,
                               const hs_u32_array *modules, uint32_t stack, uint64_t address)
{
    uint32_t earlier = 0;
    for (uint32_t end = modules->count; earlier < end;) {
        uint32_t middle = earlier + (end - earlier) / 2;
        if (modules->at[middle] < stack)
            earlier = middle + 1;
        else
            end = middle;
    }
    for (uint32_t i = earlier; i--;) {
        struct hs_bytes body =
            ledger_view_body(ledger, modules->at[i], RECORD_MODULE, sizeof(struct module_record));
        const struct module_record *module = (const struct module_record *)body.data;
        if (module && address >= module->start && address < module->end)
            return intern_frame(callstacks, hs_text(""),
                                intern_mapping(callstacks, module, hs_skip(body, sizeof *module)),
                                address - module->base);
    }
    return intern_frame_in_no_file(callstacks, hs_text(""), "[unknown]", address);
}

uint32_t callstacks_intern(struct callstacks *callstacks, const struct ledger_view *ledger,
                           const hs_u32_array *modules, uint32_t stack, uint32_t tag)
{
    struct hs_bytes body =
        ledger_view_body(ledger, stack, RECORD_STACK, sizeof(struct stack_record) + sizeof(uint64_t));
    const struct stack_record *record = (const struct stack_record *)body.data;
    if (!record)
        return 0;
    if (record->layout != callstacks->layout) {
        hs_free(callstacks->pool, callstacks->frame_of_address.entries);
        callstacks->frame_of_address = (struct hs_map){0};
        callstacks->layout = record->layout;
    }
    struct hs_bytes tag_text = ledger_view_body(ledger, tag, RECORD_TAG, 1);
    if (tag_text.data)
        hs_wire_add_integer(&callstacks->stack, CALLSTACK_FRAMES,
                            intern_frame_in_no_file(callstacks, tag_text, "[tag]", 0));
    const uint64_t *returns = (const uint64_t *)(record + 1);
    for (size_t i = (body.size - sizeof *record) / sizeof *returns; i--;) {
        uint64_t address = returns[i] - 1; /* Inside the call. */
        uint32_t frame = hs_map_get(&callstacks->frame_of_address, address);
        if (frame == HS_NONE) {
            frame = intern_address(callstacks, ledger, modules, stack, address);
            must(hs_map_put(callstacks->pool, &callstacks->frame_of_address, address, frame));
        }
        hs_wire_add_integer(&callstacks->stack, CALLSTACK_FRAMES, frame);
    }
    return intern(callstacks, &callstacks->stacks, INTERNED_CALLSTACKS, &callstacks->stack);
}
